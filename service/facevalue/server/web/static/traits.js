// The traits that the user wants, and why any of them was refused.

import { byId, element, onSubmit } from "./dom.js";

const TOO_LONG = "That is too long. Say it in a few words.";
let [wanted, defaults, limits, refusals] = [[], [], null, []];
let descriptions = new Map();
let leaders = []; // the first that is still wanted ranks photos, and advice is for it
let onChange;
const leaderMenus = document.querySelectorAll("select.leader");

export const traits = () => wanted;
export const traitsLeaderFirst = () => [...new Set([...leaders.filter((each) => wanted.includes(each)).slice(0, 1), ...wanted])];

const bare = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ");

// Which way a listed trait's scale runs, or how other words were understood if not as typed.
export function meaningOf({ trait, read_as }) {
  return descriptions.get(bare(trait)) || (bare(read_as) !== bare(trait) && `Read as “${read_as}”.`);
}

export const inYears = ({ read_as }) => read_as === "age in years";

export function listenForTraits(action) {
  onChange = action;
  for (const menu of leaderMenus) {
    menu.onchange = () => {
      if (!menu.value) byId("trait").focus();
      lead(menu.value);
      onChange();
    };
  }
  onSubmit("trait-form", () => {
    refusals = [];
    add(byId("trait").value.split(/[,，、]/).map((each) => each.trim()).filter(Boolean));
    byId("trait").value = "";
  });
}

export function setUpTraits(listed, modelLimits) {
  [defaults, limits] = [listed.default_traits, modelLimits];
  descriptions = new Map(listed.traits.map(({ name, description }) => [bare(name), description]));
  byId("trait-names").replaceChildren(...listed.traits.map(({ name }) => element("option", { value: name })));
  want([...defaults, ...wanted]);
}

export function lead(trait) {
  leaders = [...wanted.filter((each) => bare(each) === bare(trait)), ...leaders.filter((each) => wanted.includes(each))];
  fillMenus();
}

function fillMenus() {
  for (const menu of leaderMenus) {
    menu.replaceChildren(...wanted.map((value) => element("option", { value }, value)), element("option", { value: "" }, "another trait…"));
    menu.value = traitsLeaderFirst()[0];
  }
}

export function removeTrait(trait) {
  want(wanted.filter((each) => each !== trait));
  onChange();
}

// Says whether the list changed, and so whether asking again can help.
export function refuseTraits(refused) {
  const before = JSON.stringify(wanted);
  refusals.push(...refused);
  want(wanted.filter((trait) => !refused.some((each) => each.trait === trait)));
  return JSON.stringify(wanted) !== before;
}

function add(texts) {
  want([...wanted, ...texts]);
  onChange(texts);
}

function want(texts) {
  const { traits: most = Infinity, text_length: longest = Infinity } = limits ?? {};
  const distinct = texts.filter((text, place) => texts.findIndex((each) => bare(each) === bare(text)) === place);
  const fitting = distinct.filter((text) => text.length <= longest);
  refusals.push(...distinct.filter((text) => text.length > longest).map((text) => ({ trait: `${text.slice(0, 30)}…`, reason: TOO_LONG })));
  wanted = fitting.length ? fitting.slice(0, most) : defaults;
  fillMenus();
  const over = fitting.length > most && element("p", {}, `Only ${most} traits fit at once, so “${fitting[most]}” and any after it were left out.`);
  byId("trait-problem").replaceChildren(...refusals.map(explain), over || "");
}

function explain(refusal) {
  const { trait, reason, suggestions = [] } = refusal;
  const choose = (name) => {
    refusals = refusals.filter((each) => each !== refusal);
    byId("trait").focus();
    add([name]);
  };
  const buttons = suggestions.filter((name) => !wanted.includes(name)).map((name) => element("button", { type: "button", onclick: () => choose(name) }, name));
  return element("p", {}, `“${trait}”: ${reason}`, buttons.length && " Try: ", ...buttons);
}
