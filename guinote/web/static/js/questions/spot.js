/** The form for a spot. An example is asked and answered in a player's words, and its code is one tap away. */

import { button, h } from "../dom.js";
import { field, fold, remover, select, textInput } from "../parts/controls.js";
import { glossary } from "../parts/editor.js";
import { t } from "../words.js";

/** @type {Record<string, {when: string, choices: string[], declare?: string}>} */
const EXAMPLES = {
  small_trick: {
    when: "last and not partner_winning and not arrastre and points(table) < 10",
    choices: ["winners & trumps", "plain - winners"],
  },
  arrastre_lead: { when: "leading and arrastre", choices: ["trumps", "aces & plain", "plain - brescas"] },
  first_lead: { when: "leading and not arrastre", choices: ["brescas & plain", "plain - brescas", "trumps"] },
  load: { when: "partner_winning and not last and not arrastre", choices: ["brescas & plain", "plain - brescas"] },
  swap: { when: "true", choices: [], declare: "swap" },
  sing: { when: "true", choices: [], declare: "sing" },
};

/** The sets of cards that have a name in the texts. */
const NAMED = new Map([
  ["winners & trumps", "winning_trump"],
  ["plain - winners", "losing_plain"],
  ["trumps", "trump"],
  ["plain", "plain"],
  ["aces & plain", "plain_ace"],
  ["brescas & plain", "plain_bresca"],
  ["plain - brescas", "small_plain"],
]);

/** @param {string} cards */
const nameOf = (cards) => (NAMED.has(cards) ? t(`cards.${NAMED.get(cards)}`) : cards);

/** @param {string} example */
const draftOf = (example) => ({ example, ...(example && { declare: "", ...structuredClone(EXAMPLES[example]) }) });

/** @type {QuestionForm} */
export const spot = {
  start: () => ({ ...draftOf("small_trick"), by: "", policy: "master" }),
  fields,
  players: ["policy"],
  question: ({ when, choices, declare, by, policy }) => ({
    when,
    policy,
    by: by.trim() || undefined,
    ...(declare ? { declare } : { choices }),
  }),
  reworded: (text, { choices = [] }) =>
    choices.includes(text) ? nameOf(text) : text.replace(/`(.+?)`/g, (_, code) => t("quoted", { text: nameOf(code) })),
};

/** @param {Drafting} form */
function fields(form) {
  const { draft, refresh } = form;
  const examples = Object.keys(EXAMPLES).map((name) => /** @type {const} */ ([name, t(`spot.${name}`)]));
  const meaning = h("span", {}, draft.example && t(`spot_when.${draft.example}`));
  const menu = select(
    [...examples, ["", t("spot.own")]],
    draft.example,
    (example) => {
      Object.assign(draft, draftOf(example), !example && { editing: true });
      refresh();
    },
    "example",
  );

  function own() {
    [draft.example, meaning.textContent] = ["", ""];
    menu.selectedIndex = examples.length;
  }

  const by = textInput(draft.by, (text) => (draft.by = text), "by", { class: "code", placeholder: "vueltas" });
  return [
    field(t("ask.example"), menu, meaning),
    fold(t("ask.edit"), draft, "editing", [
      h("div", { class: "fields", oninput: own }, codeFields(form)),
      field(t("ask.by"), by),
      glossary(),
    ]),
  ];
}

/** @param {Drafting} form */
function codeFields({ draft, refresh }) {
  const kinds = ["", "swap", "sing"].map((kind) => /** @type {const} */ ([kind, t(`ask.between_${kind || "cards"}`)]));
  /** @type {string[]} */
  const choices = draft.choices;

  /** @param {object} changes */
  function change(changes) {
    Object.assign(draft, { example: "" }, changes);
    refresh();
  }

  const when = h(
    "textarea",
    {
      class: "code",
      rows: 2,
      "data-key": "when",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: (event) => (draft.when = event.target.value),
    },
    draft.when,
  );
  const between = select(
    kinds,
    draft.declare,
    (declare) => change({ declare, choices: choices.length ? choices : ["trumps", "plain"] }),
    "declare",
  );
  const sets = choices.map((cards, index) =>
    h(
      "div",
      { class: "removable" },
      field(
        t("ask.choice", { number: index + 1 }),
        textInput(cards, (text) => (choices[index] = text), `choice-${index}`, { class: "code" }),
      ),
      choices.length > 2 && remover(() => change({ choices: choices.filter((_, each) => each !== index) })),
    ),
  );
  const add = button(t("ask.add_choice"), () => change({ choices: [...choices, "hand"] }), { "data-key": "add" });
  return [field(t("ask.when"), when), field(t("ask.between"), between), ...(draft.declare ? [] : [...sets, add])];
}
