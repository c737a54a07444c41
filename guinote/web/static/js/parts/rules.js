/** The form for the rules of a table: a preset, and any options that differ from it. */

import { recall, remember } from "../api.js";
import { button, h, redraw } from "../dom.js";
import { t, tc, ungrouped } from "../words.js";
import { field, segments, select, textInput } from "./controls.js";

/** The house rules. @returns {Options} */
export const myRules = () => recall("rules", { preset: "aragon" });

/** @param {Options} rules */
export const keepRules = (rules) => remember("rules", rules);

/** Every option's value. @type {(rules: Options, about: About) => Options} */
export const inFull = (rules, about) => ({ ...about.presets[String(rules.preset)]?.options, ...rules });

/** A value as it is typed. @param {Value} value */
const typed = (value) => (Array.isArray(value) ? value.join("/") : String(value));

/** @type {(option: RuleOption, value: Value) => string} */
export const valueName = (option, value) => option.choices?.find(([each]) => each === value)?.[1] ?? typed(value);

/** The options that differ from a preset. @type {(rules: Options, preset: string, about: About) => Options} */
const changesFrom = (rules, preset, about) =>
  Object.fromEntries(
    Object.entries(rules).filter(([name, value]) => typed(value) !== typed(about.presets[preset]?.options[name])),
  );

/** Such as "Aragón, 4 players", by the preset that they name or else the nearest.
 * @type {(rules: Options, about: About) => string} */
export function rulesName(rules, about) {
  const changes = (/** @type {string} */ preset) =>
    Object.keys(changesFrom(rules, preset, about)).filter((name) => name !== "preset" && name !== "players").length;
  const presets = Object.keys(about.presets).sort((a, b) => changes(a) - changes(b));
  const preset = presets.find((name) => name === rules.preset) ?? presets[0];
  const names = { preset: about.presets[preset].label, players: String(inFull(rules, about).players ?? 4) };
  return changes(preset)
    ? t("{preset}, {players} players, house rules", names)
    : t("{preset}, {players} players", names);
}

/** @type {(name: string, option: RuleOption, value: Value, set: (value: Value) => unknown) => HTMLElement} */
function control(name, option, value, set) {
  if (option.choices) return select(option.choices, value, set, name);
  const read = (/** @type {string} */ text) => (/^\d+$/.test(ungrouped(text)) ? Number(ungrouped(text)) : text);
  return textInput(typed(value), (text) => set(read(text)), name, { inputmode: option.high ? "numeric" : "text" });
}

/** @type {(about: About, rules: Options, changed: (rules: Options) => unknown) => HTMLElement} */
export function rulesForm(about, rules, changed) {
  const [basics, options] = [h("div", { class: "fields" }), h("div", { class: "options" })];
  const set = (/** @type {Options} */ wanted) => changed((rules = changesFrom(wanted, String(wanted.preset), about)));

  /** @param {Options} wanted */
  function reset(wanted) {
    set(wanted);
    draw();
  }

  function draw() {
    const { players, ...values } = inFull(rules, about);
    const presets = Object.entries(about.presets).map(([name, { label }]) => /** @type {const} */ ([name, label]));
    const tables = /** @type {[Value, string][]} */ ([
      [4, t("Four, in pairs")],
      [2, t("Two players")],
    ]);
    redraw(
      basics,
      segments(about.options.players.label, tables, players, (count) => reset({ ...rules, players: count }), "players"),
      field(
        tc("field", "Rules"),
        select(presets, rules.preset, (preset) => reset({ preset, players }), "preset"),
        about.presets[String(rules.preset)]?.description,
      ),
    );
    const others = Object.entries(about.options).filter(([name]) => name !== "players");
    redraw(
      options,
      others.map(([name, option]) => {
        const label = h("span", {}, option.label, option.meaning !== option.label && h("small", {}, option.meaning));
        const input = control(name, option, values[name], (value) => set({ ...rules, [name]: value }));
        return h("label", { class: "field" }, label, input);
      }),
      button(t("Undo the house rules"), () => reset({ preset: rules.preset, players }), { "data-key": "reset" }),
    );
  }

  draw();
  return h("div", { class: "rules" }, basics, h("details", {}, h("summary", {}, t("House rules")), options));
}

/** The same form, folded under the name of its rules. @type {typeof rulesForm} */
export function foldedRules(about, rules, changed) {
  const title = (/** @type {Options} */ each) => t("Rules: {name}", { name: rulesName(each, about) });
  const name = h("summary", { "data-key": "rules" }, title(rules));
  const form = rulesForm(about, rules, (wanted) => {
    name.textContent = title(wanted);
    changed(wanted);
  });
  return h("div", {}, h("details", {}, name, form));
}
