// One photo: its picture, its face boxes, and the altered copy to the right of a divider.

import { byId, placeBox, rowsFor } from "./dom.js";

const [stage, divider] = [byId("stage"), byId("compare")];
let drawn = null;

export function showPicture(picture) {
  stage.hidden = !picture;
  if (!picture || picture === drawn) return;
  drawn = picture;
  Object.assign(byId("before"), { width: picture.width, height: picture.height }).getContext("2d").drawImage(picture, 0, 0);
  stage.style.setProperty("--shape", picture.width / picture.height);
}

export function showFaces(answer, chosen, onChoose) {
  const faces = answer?.faces ?? [];
  rowsFor(byId("boxes"), [...faces.keys()], "face-box").forEach((row, number) => {
    placeBox(row, faces[number].box, answer.frame);
    Object.assign(row.firstElementChild, {
      ariaLabel: `Face ${number + 1}`,
      ariaPressed: number === chosen,
      // A small face's button is larger than its box, and may cover its neighbour's.
      onclick: (event) => onChoose(event.detail ? nearestBox(event) : number),
    });
  });
  byId("faces").hidden = faces.length < 2;
  if (faces.length < 2) return;
  const unseen = answer.faces_found > faces.length ? `, the largest of ${answer.faces_found}` : "";
  byId("face-shown").textContent = `Face ${chosen + 1} of ${faces.length}${unseen}`;
  byId("previous-face").onclick = () => onChoose((chosen + faces.length - 1) % faces.length);
  byId("next-face").onclick = () => onChoose((chosen + 1) % faces.length);
}

function nearestBox({ clientX, clientY }) {
  const gaps = [...byId("boxes").children].map((row) => {
    const { x, y, width, height } = row.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY) - width / 2;
  });
  return gaps.indexOf(Math.min(...gaps));
}

// `url` is null when nothing is altered. The divider starts afresh, `percent` of the way across.
export function showAltered(url, percent) {
  if (url && byId("after").hidden) moveDivider(percent);
  if (url) byId("after").src = url;
  byId("after").hidden = byId("compare-row").hidden = !url;
  stage.classList.toggle("split", Boolean(url));
}

function moveDivider(percent) {
  divider.value = percent;
  divider.ariaValueText = `before on the left ${divider.value}%, after on the right`;
  stage.style.setProperty("--split", `${divider.value}%`);
}

divider.oninput = () => moveDivider(divider.value);
