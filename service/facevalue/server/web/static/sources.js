// The ways that photos arrive from files: picked, dropped or pasted.

import { byId } from "./dom.js";

// `onFiles` is also told whether they join the photos already there.
export function listenForFiles(onFiles) {
  const take = (files, adding = false) => files.length && onFiles([...files], adding);

  for (const [button, input, adding] of [["pick", "file", false], ["add", "more-files", true]]) {
    byId(button).onclick = () => byId(input).click();
    byId(input).onchange = ({ target }) => {
      take(target.files, adding);
      target.value = "";
    };
  }
  byId("invitation").onclick = byId("pick").onclick;
  document.onpaste = (event) => void take(event.clipboardData.files);
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    event.preventDefault();
    document.ondragleave();
    take(event.dataTransfer.files);
  };
}
