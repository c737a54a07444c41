/** Form controls and notices that several screens use. */

import { button, h } from "../dom.js";
import { playerName, t } from "../words.js";

/** @typedef {import("../dom.js").Attributes} Attributes */

/** @type {(label: string, control: HTMLElement, help?: string | Node) => HTMLElement} */
export const field = (label, control, help) =>
  h("label", { class: "field" }, h("span", {}, label), control, help && h("small", {}, help));

/**
 * @template T
 * @param {(readonly [T, string])[]} choices each value and its label
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 * @param {string} key
 */
export function select(choices, chosen, choose, key) {
  const options = choices.map(([value, label]) =>
    h("option", { value: String(value), selected: value === chosen }, label),
  );
  return h("select", { "data-key": key, onchange: (event) => choose(choices[event.target.selectedIndex][0]) }, options);
}

/**
 * A row of buttons, one of which is pressed.
 * @template T
 * @param {string} label
 * @param {(readonly [T, string])[]} choices
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 * @param {string} key
 */
export function segments(label, choices, chosen, choose, key) {
  const buttons = choices.map(([value, name]) =>
    button(name, () => choose(value), { "aria-pressed": String(value === chosen), "data-key": `${key}-${value}` }),
  );
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/** A line of text that a phone must not correct. @type {(value: string, set: (value: string) => unknown,
 *  key: string, more?: Attributes) => HTMLInputElement} */
export const textInput = (value, set, key, more = {}) =>
  h("input", {
    value,
    "data-key": key,
    oninput: (event) => set(event.target.value),
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
    ...more,
  });

/** @type {(label: string, checked: boolean, set: (value: boolean) => unknown, key: string) => HTMLElement} */
export const checkbox = (label, checked, set, key) =>
  h(
    "label",
    { class: "check" },
    h("input", { type: "checkbox", checked, "data-key": key, onchange: (event) => set(event.target.checked) }),
    label,
  );

/** @type {(key: string, about: About, chosen: string, choose: (name: string) => unknown) => HTMLElement} */
export function policyField(key, about, chosen, choose) {
  const help = h("span", {}, about.policies[chosen]);
  const names = Object.keys(about.policies).map((name) => /** @type {const} */ ([name, playerName(name)]));
  const menu = select(
    names,
    chosen,
    (name) => {
      help.textContent = about.policies[name];
      choose(name);
    },
    key,
  );
  return field(t(`policy.${key}`), menu, help);
}

/** Fields under a heading that opens. `state[key]` holds whether it is open, so that it can be drawn again.
 * @type {(label: string, state: Record<string, unknown>, key: string, fields: (Node | false)[]) => HTMLElement} */
export const fold = (label, state, key, fields) =>
  h(
    "details",
    { open: Boolean(state[key]), ontoggle: (event) => (state[key] = event.target.open) },
    h("summary", { "data-key": key }, label),
    h("div", { class: "fields" }, fields),
  );

/** @param {() => unknown} remove */
export const remover = (remove) => button("×", remove, { "aria-label": t("ask.remove") });

/** @param {string} text */
export const alertBox = (text) => h("p", { class: "alert", role: "alert" }, text);

/** @param {string[]} [texts] */
export const warningBoxes = (texts = []) => texts.map((text) => h("p", { class: "warning" }, text));

/** Text to copy. Over plain http a phone has no clipboard, so there it is only selected.
 * @type {(label: string, text: string) => HTMLElement} */
export function copyable(label, text) {
  // A line must not break inside a flag.
  const code = h(
    "code",
    {},
    text.split(/(--[a-z]+)/).map((part, place) => (place % 2 ? h("span", {}, part) : part)),
  );
  const copy = button(t("copy"), async () => {
    getSelection()?.selectAllChildren(code);
    const copied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    copy.textContent = t(copied ? "copy.done" : "copy.selected");
  });
  return h("div", { class: "copyable" }, h("small", {}, label), code, copy);
}
