/** Form controls and notices that several screens use. */

import { button, fill, h } from "../dom.js";
import { t } from "../words.js";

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

/** What a phone must not correct. */
export const AS_TYPED = { autocapitalize: "off", autocomplete: "off", autocorrect: "off", spellcheck: "false" };

/** @type {(value: string, set: (value: string) => unknown,
 *  key: string, more?: Attributes) => HTMLInputElement} */
export const textInput = (value, set, key, more = {}) =>
  h("input", {
    value,
    "data-key": key,
    oninput: (event) => set(event.target.value),
    ...AS_TYPED,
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

/** The bundled players, for a menu. @param {About} about */
export const playerChoices = (about) =>
  Object.entries(about.players).map(([name, { label }]) => /** @type {const} */ ([name, label]));

/**
 * A menu of players, in which "" leaves the choice to the server.
 * @type {(label: string, key: string, about: About, chosen: string, choose: (name: string) => unknown) => HTMLElement}
 */
export function playerField(label, key, about, chosen, choose) {
  const described = (/** @type {string} */ name) => about.players[name]?.description ?? "";
  const help = h("span", {}, described(chosen));
  const menu = select(
    [["", t("The usual one for these rules")], ...playerChoices(about)],
    chosen,
    (name) => {
      help.textContent = described(name);
      choose(name);
    },
    key,
  );
  return field(label, menu, help);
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
export const remover = (remove) => button("×", remove, { "aria-label": t("Remove") });

/** It scrolls into sight, unless it is about what is being typed. @param {string} text */
export function alertBox(text, scrolls = true) {
  const box = h("p", { class: "alert", role: "alert" }, text);
  if (scrolls) requestAnimationFrame(() => box.scrollIntoView({ block: "nearest" }));
  return box;
}

/** A button that is always there to be focused. @type {(label: string, key: string, enabled: boolean,
 *  act: () => unknown) => HTMLElement} */
export const tool = (label, key, enabled, act) =>
  button(label, () => enabled && act(), { "aria-disabled": String(!enabled), "data-key": key });

/** A button that opens a file. @type {(label: string, open: (file: File) => unknown, key: string) => HTMLElement} */
export function fileButton(label, open, key) {
  const chooser = h("input", {
    type: "file",
    "data-key": key,
    onchange: () => {
      if (chooser.files?.[0]) open(chooser.files[0]);
      chooser.value = "";
    },
  });
  return h("label", { class: "button file" }, label, chooser);
}

/** Something shown over the screen until it is closed. */
export class Popup {
  /** @type {HTMLDialogElement} */
  node = h("dialog", { onclick: ({ target }) => target === this.node && this.node.close() });

  /** @param {(Node | false | Node[])[]} contents */
  open(...contents) {
    const close = button(t("Close"), () => this.node.close(), { class: "close" });
    fill(this.node, h("div", {}, ...contents, close));
    this.node.showModal();
    this.node.scrollTop = 0;
  }
}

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
  const copy = button(t("Copy"), async () => {
    getSelection()?.selectAllChildren(code);
    const copied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    copy.textContent = copied ? t("Copied") : t("Selected");
  });
  return h("div", { class: "copyable" }, label && h("small", {}, label), code, copy);
}
