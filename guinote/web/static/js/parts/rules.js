/** The form for the rules of a table: a preset, and any options that differ from it. */

import { button, h, redraw } from "../dom.js";
import { recall, remember } from "../memory.js";
import { t, valueName } from "../words.js";
import { field, segments, select, textInput } from "./controls.js";

/** The rules last chosen on any screen. @returns {Options} */
export const myRules = () => recall("rules", { preset: "aragon" });

/** Every option's value. @type {(rules: Options, about: About) => Options} */
export const inFull = (rules, about) => ({ ...about.presets[String(rules.preset)]?.options, ...rules });

/** Such as "Aragón, 4 players". @type {(rules: Options, about: About) => string} */
export function rulesName(rules, about) {
  const changes = Object.keys(rules).filter((name) => name !== "preset" && name !== "players");
  const name = t("rules.name", { preset: valueName(rules.preset), players: String(inFull(rules, about).players) });
  return changes.length ? t("rules.changed", { name }) : name;
}

/** @type {(name: string, option: RuleOption, value: Value, set: (value: Value) => unknown) => HTMLElement} */
function control(name, option, value, set) {
  if (option.choices) {
    return select(
      option.choices.map((each) => /** @type {const} */ ([each, valueName(each)])),
      value,
      set,
      name,
    );
  }
  const range = option.high ? { type: "number", min: option.low, max: option.high } : {};
  return textInput(valueName(value), (text) => set(/^\d+$/.test(text) ? Number(text) : text), name, range);
}

/**
 * @param {About} about
 * @param {(rules: Options) => unknown} changed
 * @param {Options} rules to start from
 */
export function rulesForm(about, changed, rules = myRules()) {
  const [basics, options] = [h("div", { class: "fields" }), h("div", { class: "options" })];

  /** @param {Options} wanted */
  function set(wanted) {
    const preset = about.presets[String(wanted.preset)]?.options ?? {};
    rules = Object.fromEntries(
      Object.entries(wanted).filter(
        ([name, value]) => !(name in preset) || valueName(value) !== valueName(preset[name]),
      ),
    );
    remember("rules", rules);
    changed(rules);
  }

  /** @param {Options} wanted */
  function reset(wanted) {
    set(wanted);
    draw();
  }

  function draw() {
    const { players, ...values } = inFull(rules, about);
    const presets = Object.keys(about.presets).map((name) => /** @type {const} */ ([name, valueName(name)]));
    const tables = /** @type {[Value, string][]} */ ([
      [4, t("rules.four")],
      [2, t("rules.two")],
    ]);
    redraw(
      basics,
      segments(t("rules.players"), tables, players, (count) => reset({ ...rules, players: count }), "players"),
      field(
        t("rules.preset"),
        select(presets, rules.preset, (preset) => reset({ preset, players }), "preset"),
        about.presets[String(rules.preset)]?.description,
      ),
    );
    redraw(
      options,
      Object.entries(about.options)
        .filter(([name]) => name !== "players")
        .map(([name, option]) =>
          field(
            option.meaning,
            control(name, option, values[name], (value) => set({ ...rules, [name]: value })),
          ),
        ),
      button(t("rules.reset"), () => reset({ preset: rules.preset, players }), { "data-key": "reset" }),
    );
  }

  draw();
  return h("div", { class: "rules" }, basics, h("details", {}, h("summary", {}, t("rules.house")), options));
}

/** The same form, folded under the name of its rules. @type {typeof rulesForm} */
export function foldedRules(about, changed, rules = myRules()) {
  const name = h("summary", {}, t("rules.folded", { name: rulesName(rules, about) }));
  const form = rulesForm(
    about,
    (wanted) => {
      name.textContent = t("rules.folded", { name: rulesName(wanted, about) });
      changed(wanted);
    },
    rules,
  );
  return h("div", {}, h("details", {}, name, form));
}
