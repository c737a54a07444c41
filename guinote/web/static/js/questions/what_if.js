/** The form for a what-if: rules to change, and the values to try. */

import { button, h } from "../dom.js";
import { field, remover, select, textInput } from "../parts/controls.js";
import { inFull, myRules } from "../parts/rules.js";
import { t, valueName } from "../words.js";

/** @type {QuestionForm} */
export const whatIf = {
  start: () => ({ changes: [["ultimas", "0, 20"]], policy: "expert", weaker: "casual" }),
  fields,
  players: ["policy", "weaker"],
  question: ({ changes, policy, weaker }) => ({
    changes: changes.map((/** @type {string[]} */ change) => change.join("=").replace(/,\s+/g, ",")),
    policy,
    weaker,
  }),
  reworded: (text, _, about) =>
    text.replace(/\b(\w+)=([\w/]+)/g, (whole, name, value) =>
      Object.hasOwn(about.options, name) ? t("quoted", { text: `${t(`option.${name}`)}: ${valueName(value)}` }) : whole,
    ),
};

/** @param {Drafting} form */
function fields({ about, draft, refresh }) {
  /** @type {string[][]} */
  const changes = draft.changes;
  const names = Object.keys(about.options).map((name) => /** @type {const} */ ([name, t(`option.${name}`)]));

  /** A change worth asking about. @param {string} name */
  function suggested(name) {
    const [option, now] = [about.options[name], inFull(myRules(), about)[name]];
    if (option.choices) return [name, String(option.choices.find((each) => each !== now))];
    return [name, option.high ? String(Math.min(2 * Number(now) || 30, option.high)) : "5/4/3/2/1"];
  }

  /** @type {(index: number, ...instead: string[][]) => void} */
  function replace(index, ...instead) {
    changes.splice(index, 1, ...instead);
    refresh();
  }

  const rows = changes.map(([name, values], index) => {
    const { choices, meaning } = about.options[name];
    const set = (/** @type {string} */ text) => (changes[index][1] = text);
    const control = choices
      ? select(
          choices.map((each) => /** @type {const} */ ([String(each), valueName(each)])),
          values,
          set,
          `values-${index}`,
        )
      : textInput(values, set, `values-${index}`);
    return h(
      "div",
      { class: "removable" },
      h(
        "div",
        { class: "fields" },
        field(
          t("ask.option"),
          select(names, name, (other) => replace(index, suggested(other)), `option-${index}`),
          meaning,
        ),
        field(
          t("ask.values", { now: valueName(inFull(myRules(), about)[name]) }),
          control,
          !choices ? t("ask.values_help") : "",
        ),
      ),
      changes.length > 1 && remover(() => replace(index)),
    );
  });
  return [
    ...rows,
    button(t("ask.add_change"), () => replace(changes.length, suggested("must_beat")), { "data-key": "add" }),
  ];
}
