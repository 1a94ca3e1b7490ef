// Each trait's score: for the average viewer, then for the chosen one, then once the photo is altered.

import { byId, element, placeOnTrack, rowsFor, showText } from "./dom.js";
import { whole } from "./numbers.js";
import { inYears, meaningOf, removeTrait, traits } from "./traits.js";

const SCORES_AT_A_GLANCE = 4;

// Each argument is a list of impressions, or is missing. `average` comes only with a chosen viewer.
export function showScores({ seen, average, altered }) {
  const all = traits().map((trait) => {
    const [now, before, after] = [seen, average, altered].map((list) => list?.find((each) => each.trait === trait));
    return { trait, now, before: movedFrom(before, now), after: now && !now.withheld && after };
  });
  rowsFor(byId("scores"), traits(), "score-row").forEach((row, place) => fill(row, all[place]));

  const moved = all.some(({ before }) => before);
  byId("legend").hidden = !moved && !altered;
  byId("legend-average").hidden = !moved;
  byId("legend-seen").textContent = moved ? "your viewer" : "as it is";
  byId("legend-altered").hidden = !altered;
  showText(byId("viewer-effect"), average && !moved && "This viewer changes none of these scores.");

  const glance = seen ? all.slice(0, SCORES_AT_A_GLANCE) : [];
  byId("glance").replaceChildren(...glance.map((each) =>
    element("div", {}, element("b", {}, ...numbers(each.after ? { ...each, before: null } : each), each.now?.withheld && "–"), element("small", {}, each.trait))));
}

// The average viewer's impression, if the chosen viewer's shows as another number.
export const movedFrom = (average, seen) => average && seen && !seen.withheld && whole(average.score) !== whole(seen.score) && average;

// As "51 → 55 → 60".
export function numbers({ now, before, after }) {
  if (!now || now.withheld) return [];
  return [
    before && element("span", { className: "average" }, `${whole(before.score)} → `),
    whole(now.score),
    after && element("span", { className: "altered" }, ` → ${after.withheld ? "not given" : whole(after.score)}`),
    inYears(now) && " years",
  ].filter(Boolean);
}

function fill(row, scores) {
  const { trait, now, before, after } = scores;
  const part = (selector) => row.querySelector(selector);
  part("strong").textContent = trait;
  Object.assign(part(".remove"), { ariaLabel: `Remove ${trait}`, hidden: traits().length < 2, onclick: () => remove(trait) });
  part(".number").replaceChildren(...numbers(scores));
  showText(part(".reading"), now && meaningOf(now));
  part(".notes").textContent = now ? notes(scores) : "";
  part(".track").hidden = Boolean(now?.withheld);
  for (const [selector, each] of [[".interval", now], [".dot", now], [".dot.average", before], [".dot.altered", after]]) {
    part(selector).hidden = !each || Boolean(each.withheld);
    if (each) part(selector).style.left = `${each.score}%`;
  }
  if (now) placeOnTrack(part(".track"), now.low, now.score, now.high);
}

function remove(trait) {
  removeTrait(trait);
  if (traits().length < 2) byId("trait").focus(); // the last trait has no button to take the focus
}

function notes({ now, before }) {
  if (now.withheld) return "Not given for a face that looks like a child’s.";
  return [
    `likely ${whole(now.low)}–${whole(now.high)}${inYears(now) ? " years" : ""}`,
    `above ${now.percentile}% of faces`,
    now.basis === "inferred" && "inferred",
    before && `${whole(before.score)} to ${whole(now.score)} for this viewer’s ${now.demographics_used.join(" and ")}`,
  ].filter(Boolean).join(" · ");
}
