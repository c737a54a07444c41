/** Building DOM nodes. A string is always a text node, so users' text can never become markup. */

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes `onclick` and the like are listeners; false, null and undefined are left out
 * @param {(Child | Child[])[]} children
 */
function built(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value || value === 0 || value === "") node.setAttribute(name, String(value));
  }
  return fill(node, ...children);
}

/**
 * Replace a node's children.
 * @template {Element} E
 * @param {E} node
 * @param {(Child | Child[])[]} children
 */
export function fill(node, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  node.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
  return node;
}

/**
 * Replace a node's children, and give the focus back to the new control with the same `data-key`.
 * @param {Element} node
 * @param {(Child | Child[])[]} children
 */
export function redraw(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  fill(node, ...children);
  const same = key && node.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/**
 * An HTML element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => built(document.createElement(tag), attributes, children);

/**
 * An SVG element.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {Child | Child[]} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/**
 * Have the browser save a text as a file.
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
