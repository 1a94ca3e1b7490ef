// Who is looking. A field that is not valid is explained and left out; it blocks nothing.

import { byId, element, onSubmit, showText } from "./dom.js";

const OLDEST_AGE = 125;
const form = byId("viewer");
const inWords = (value) => value.replace(/[-_]/g, " ");
const given = () => [...form.elements].filter((control) => control.value && control.validity.valid);

export const viewer = () => Object.fromEntries(given().map(({ name, value }) => [name, value]));

export function setUpViewer(fields, onChange) {
  byId("who").hidden = !fields.length;
  form.replaceChildren(...fields.map(controlFor));
  form.onchange = () => {
    describe();
    onChange();
  };
  onSubmit("viewer", form.onchange);
}

function controlFor({ name, values }) {
  const options = ["", ...values].map((value) => element("option", { value }, inWords(value) || "any"));
  const number = { name, type: "number", step: "any", placeholder: "any", ...(name === "age" && { min: 0, max: OLDEST_AGE }) };
  const control = values.length ? element("select", { name }, ...options) : element("input", number);
  return element("label", {}, name === "age" ? "age, in years" : inWords(name), control);
}

function describe() {
  const controls = [...form.elements];
  for (const control of controls) control.ariaInvalid = !control.validity.valid;
  const faults = controls.filter((control) => !control.validity.valid).map(({ name, min, max }) =>
    `The viewer’s ${inWords(name)} must be a number${max && ` from ${min} to ${max}`}, so it is left out.`);
  showText(byId("viewer-problem"), faults.join(" "));
  const chosen = given().map(({ name, type, value }) => (type === "number" ? `${inWords(name)} ${value}` : inWords(value)));
  byId("viewer-shown").textContent = `(${chosen.join(", ") || "the average viewer, unless you say"})`;
}
