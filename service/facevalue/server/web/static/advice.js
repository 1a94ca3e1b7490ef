// What a retake could change, and what each change or difference is worth.

import { element } from "./dom.js";
import { signed } from "./numbers.js";

export function showAdvice(section, advice) {
  section.hidden = !advice;
  if (!advice) return;
  section.querySelector("p").textContent = advice.summary;
  section.querySelector("ul").replaceChildren(...advice.tips.map(({ text, gain }) => worth(text, Math.max(gain, 0))));
}

// A list item: the sentence, and its points unless they round to none.
export function worth(text, points) {
  const size = Math.round(Math.abs(points));
  const shown = size && `${signed(points, 0)} ${size > 1 ? "points" : "point"}`;
  return element("li", {}, `${text} `, shown && element("b", { className: points < 0 ? "cost" : "gain" }, shown));
}
