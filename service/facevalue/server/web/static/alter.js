// The sliders that alter a face, and the altered photo that they give.

import { byId, showText } from "./dom.js";
import { metres, signed } from "./numbers.js";
import { showAltered } from "./stage.js";

const [NEAREST, FURTHEST] = [0.3, 3];
// In face widths. The divider starts beside the face, so that all of the change shows.
const DIVIDER_GAP = 0.2;
const [trust, distance, download] = ["trust", "distance", "download"].map(byId);
let target = null; // the photo and the face that the sliders stand for
let result = null; // the altered photo on show, and the options that made it

// A face keeps its settings while another is looked at.
const settings = () => (target.photo.alterations[target.number] ??= {});

export function warpOptions() {
  if (!target || !(settings().trust_shift || settings().distance_m)) return null;
  return { ...settings(), face: target.number, format: target.photo.transparent ? "png" : "jpeg" };
}

// Only a new face moves the sliders: a finger may be on them when an answer comes.
export function aimSliders(photo, answer) {
  byId("alter").hidden = !answer;
  if (answer && target?.photo === photo && target.number === photo.face) return;
  target = answer && { photo, number: photo.face, face: answer.faces[photo.face], frame: answer.frame };
  showWarp(null);
  if (target) placeSliders();
}

export const shownWarp = () => result?.warp;
export const warpIsCurrent = () => Boolean(result) && result.options === JSON.stringify(warpOptions());

export function showWarp(warp, options) {
  if (result) URL.revokeObjectURL(result.url);
  result = warp && { warp, options: JSON.stringify(options), url: URL.createObjectURL(warp.image) };
  download.hidden = !warpIsCurrent();
  if (target) labelSliders();
  if (!warp) return showAltered(null);
  const { photo, face: { box }, frame } = target;
  showAltered(result.url, Math.max(0, (100 * (box.x - DIVIDER_GAP * box.width)) / frame.width));
  download.href = result.url;
  download.download = `${photo.file.name.replace(/\.[^.]*$/, "")}-altered.${options.format === "png" ? "png" : "jpg"}`;
}

export function listenToSliders(onChange) {
  trust.oninput = () => set({ trust_shift: Number(trust.value) || undefined });
  distance.oninput = () => set({ distance_m: NEAREST * (FURTHEST / NEAREST) ** (distance.value / 100) });
  trust.onchange = distance.onchange = onChange;
  byId("reset").onclick = () => {
    set({ trust_shift: undefined, distance_m: undefined });
    placeSliders();
    showWarp(null);
    onChange();
  };
}

function set(changes) {
  Object.assign(settings(), changes);
  download.hidden = !warpIsCurrent();
  labelSliders();
}

function placeSliders() {
  const { trust_shift = 0, distance_m = target.face.distance.meters } = settings();
  trust.value = trust_shift;
  distance.value = (100 * Math.log(distance_m / NEAREST)) / Math.log(FURTHEST / NEAREST);
  labelSliders();
}

function labelSliders() {
  const { trust_shift, distance_m } = settings();
  const short = warpIsCurrent() ? shortfalls() : {};
  trust.ariaValueText = trust_shift ? signed(trust_shift) : "as it is";
  distance.ariaValueText = distance_m ? metres(distance_m) : "as it is";
  byId("trust-shown").textContent = short.shift ? `only ${short.shift}` : trust.ariaValueText;
  byId("distance-shown").textContent = short.distance ? `only ${short.distance}` : distance.ariaValueText;
  showText(byId("reached"), [
    short.shift && `This face had room for only ${short.shift} of the ${trust.ariaValueText}.`,
    short.distance && `This photo allowed a change only as far as ${short.distance}, not ${distance.ariaValueText}.`,
  ].filter(Boolean).join(" "));
}

// How far the altered photo went, in words, where that is not as far as was asked.
function shortfalls() {
  const { reached_shifts, reached_distance_m } = result.warp;
  const ifShort = (reached, asked, inWords) => asked && Number.isFinite(reached) && inWords(reached) !== inWords(asked) && inWords(reached);
  return {
    shift: ifShort(reached_shifts?.trustworthy, settings().trust_shift, signed),
    distance: ifShort(reached_distance_m, settings().distance_m, metres),
  };
}
