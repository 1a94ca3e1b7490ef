// What went wrong, in words for people. The server's own are written for programmers.

import { byId } from "./dom.js";

const WORDS = {
  no_face: "No face was found in the image. Try a photo in which the face is larger, lit, and turned towards the camera.",
  invalid_image: "This file is not a photo that we can read, or it is damaged. Try a JPEG, PNG or HEIC copy.",
  too_large: "This photo is too large. Try a smaller copy.",
  too_large_together: "These photos are too large to compare at once. Remove some, or try smaller copies.",
  unsupported_warp: "This face cannot be altered in that way. Try a smaller change, or a photo that faces the camera.",
  unauthenticated: "That key was not accepted.",
  forbidden: "This server does not answer at this address. Open it as localhost, or ask whoever runs it.",
  overloaded: "The server is busy.",
  deadline_exceeded: "That took too long. The connection may be slow.",
  unreachable: "The server could not be reached.",
  no_camera: "The camera is not available. Allow it in the browser (it needs HTTPS or localhost), or choose a photo.",
};
const LASTING = ["no_face", "invalid_image", "too_large", "too_large_together", "unsupported_warp", "unauthenticated", "no_camera"];
const FOR_PROGRAMMERS = /[`_/{]|\w\.\w|warp|shift/;

export function inWords({ code, detail }) {
  if (code === "unsupported_warp" && !FOR_PROGRAMMERS.test(detail)) return detail;
  return WORDS[code] ?? "Something went wrong.";
}

// `place` is "problem", at the top of the page, or "alter-problem", which lies over the page and so moves no slider.
export function showProblem(problem, place = "problem") {
  if (problem instanceof Error) reportError(problem);
  if (problem.code === "unauthenticated") {
    const retried = Boolean(byId("key").value);
    byId("key-form").hidden = false;
    byId("key").focus();
    if (!retried) return;
    place = "problem";
  }
  byId(place).querySelector("span").textContent = inWords(problem);
  byId(place).querySelector("button").hidden = LASTING.includes(problem.code);
  byId(place).hidden = false;
}

export function clearProblems() {
  byId("problem").hidden = byId("alter-problem").hidden = true;
}
