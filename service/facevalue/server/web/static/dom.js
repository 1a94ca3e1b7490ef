export const byId = (id) => document.getElementById(id);

// Leaves out children that are false, null or empty, so that a condition can stand among them.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

export function showText(node, text) {
  if (node.textContent !== (text || "")) node.textContent = text || ""; // or it is read aloud again
  node.hidden = !text;
}

// Gives `list` one copy of the template for each key, and returns them. A key keeps its row, and so
// the focus. The focus of a row that goes passes to the row that takes its place.
export function rowsFor(list, keys, template) {
  const [old, focused] = [[...list.children], document.activeElement];
  const fresh = (key) => Object.assign(byId(template).content.firstElementChild.cloneNode(true), { key });
  const rows = keys.map((key) => old.find((row) => row.key === key) ?? fresh(key));
  if (rows.length === old.length && rows.every((row, place) => row === old[place])) return rows;
  list.replaceChildren(...rows);
  const place = old.findIndex((row) => row.contains(focused));
  if (place >= 0) (focused.isConnected ? focused : (rows[place] ?? rows.at(-1))?.querySelector(".remove"))?.focus({ preventScroll: true });
  return rows;
}

export function placeBox(node, box, frame) {
  Object.assign(node.style, {
    left: `${(100 * box.x) / frame.width}%`,
    top: `${(100 * box.y) / frame.height}%`,
    width: `${(100 * box.width) / frame.width}%`,
    height: `${(100 * box.height) / frame.height}%`,
  });
}

export function placeOnTrack(track, low, middle, high) {
  Object.assign(track.querySelector(".interval").style, { left: `${low}%`, width: `${high - low}%` });
  track.querySelector(".dot").style.left = `${middle}%`;
}
