// Several photos side by side, best first, with the reasons.

import { showAdvice, worth } from "./advice.js";
import { byId, rowsFor, showText } from "./dom.js";
import { chance, whole } from "./numbers.js";
import { inWords } from "./problems.js";
import { movedFrom, numbers } from "./scores.js";
import { drawThumbnail } from "./thumbnail.js";
import { meaningOf } from "./traits.js";

const HEADLINES = {
  clear: "Use photo 1",
  likely: "Photo 1 is probably best",
  toss_up: "No clear winner",
  too_few: "Nothing to compare",
};

// Without a `comparison`, the photos wait where they are.
export function showRanking(photos, { comparison, average }, actions) {
  const shown = [...byId("ranking").children].map(({ key }) => key).filter((photo) => photos.includes(photo));
  const ranking = comparison?.ranking ?? [...new Set([...shown, ...photos])].map((photo) => ({ photo }));
  const [top] = ranking;
  const contested = Boolean(comparison) && comparison.verdict !== "too_few";
  const entries = ranking.map((entry, index) => {
    const now = entry.face?.impressions[0];
    // Photos that are set aside compete only where all are.
    const placed = Boolean(now) && !now.withheld && (!entry.set_aside?.length || top.set_aside?.length > 0);
    const usual = average?.ranking.find(({ photo }) => photo === entry.photo).face?.impressions[0];
    return { ...entry, place: placed && index + 1, chance: placed && contested && chance(entry.chance_best), now: placed && now, usual };
  });

  byId("verdict").hidden = !comparison;
  byId("headline").textContent = HEADLINES[comparison?.verdict];
  byId("summary").textContent = comparison?.summary;
  showText(byId("ranked-reading"), top.face && meaningOf(top.face.impressions[0]));
  showAdvice(byId("top-advice"), top.face?.advice);

  const order = entries.map(({ photo }) => photo);
  byId("lineup").lastElementChild.hidden = !contested;
  rowsFor(byId("lineup").firstElementChild, order, "lineup-photo").forEach((button, index) => {
    fillButton(button, entries[index], actions);
    showText(button.querySelector(".share"), entries[index].chance);
  });
  rowsFor(byId("ranking"), order, "ranked-photo").forEach((row, index) => fillRow(row, entries[index], actions));
}

export function focusPhoto(photo) {
  [...byId("ranking").children].find((row) => row.key === photo)?.querySelector(".open").focus({ preventScroll: true });
}

function fillButton(button, entry, actions) {
  button.onclick = () => actions.open(entry.photo);
  button.classList.toggle("unplaced", Boolean(entry.summary) && !entry.place);
  showText(button.querySelector(".place"), entry.place && String(entry.place));
  drawThumbnail(button.querySelector("canvas"), entry);
}

function fillRow(row, entry, actions) {
  const { photo, now, usual, problem, behind_best: gap } = entry;
  const part = (selector) => row.querySelector(selector);
  fillButton(part(".open"), entry, actions);
  part(".open").ariaLabel = `Look at ${photo.file.name}`;
  Object.assign(part(".remove"), { ariaLabel: `Remove ${photo.file.name}`, onclick: () => actions.remove(photo) });
  part(".name").textContent = photo.file.name;
  part(".number").replaceChildren(...numbers({ now, before: movedFrom(usual, now) }));
  showText(part(".chance"), entry.chance && `${entry.chance} chance it is best`);
  showText(part(".standing"), problem ? inWords(problem) : entry.summary);
  showText(part(".gap"), entry.place && gap && likelyGap(gap));
  // A score that is set aside cannot be trusted, nor can its reasons: say how to mend the photo.
  const lines = entry.place ? entry.reasons : entry.face?.advice?.tips.filter(({ fixes }) => fixes);
  part(".reasons").replaceChildren(...(lines ?? []).map(({ text, points = 0 }) => worth(text, points)));
  showText(part(".crowd"), entry.faces_found > 1 && `The largest of its ${entry.faces_found} faces is ranked.`);
}

function likelyGap({ low, high }) {
  const [from, to] = [low, high].map((points) => whole(Math.abs(points)));
  return `Likely ${from}${low <= -0.5 ? " ahead" : ""} to ${to} ${high <= -0.5 ? "ahead" : "behind"}.`;
}
