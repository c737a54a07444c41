/** What each kind of question needs beyond a plain control for each argument: examples, editors and lists. */

import { button, h } from "../dom.js";
import { quoted, t, tc, ungrouped } from "../words.js";
import { AS_TYPED, field, fold, playerChoices, remover, select, textInput } from "./controls.js";
import { editor, glossary } from "./editor.js";
import { inFull, myRules, valueName } from "./rules.js";

/** @returns {Record<string, QuestionForm>} */
export const questionForms = () => ({
  spot: {
    title: t("A spot"),
    intro: t("When this comes up, what should I play? Each choice is played out with the same hidden cards."),
    drawn: ["when", "choices", "declare", "by"],
    start: () => ({ example: "small_trick", when: "leading", choices: ["trumps", "plain"], declare: "", by: "" }),
    fields: spotFields,
    question(draft) {
      const { when, choices, declare } = spotOf(draft);
      return { when, by: draft.by.trim() || undefined, ...(declare ? { declare } : { choices }) };
    },
    reworded: (text, { choices = [] }) =>
      choices.includes(text) ? setName(text) : text.replace(/\x60(.+?)\x60/g, (_, code) => quoted(setName(code))),
  },
  what_if: {
    title: t("What if…?"),
    intro: t("What would another rule do to the game? The same shuffles are played with it and without."),
    drawn: ["changes"],
    start: () => ({ changes: [["ultimas", "0, 20"]] }),
    fields: whatIfFields,
    question: (/** @type {{changes: string[][]}} */ { changes }) => ({
      changes: changes.map(([name, values]) => `${name}=${values.split(/[,;]/).map(ungrouped).filter(Boolean)}`),
    }),
  },
  compare: {
    title: t("Compare"),
    intro: t("Which of two ways of playing wins more? Each shuffle is played twice, with the sides exchanged."),
    drawn: ["a", "b"],
    start: () => ({ a: "", b: "casual", texts: { a: samplePolicy(), b: 'extends = "expert"\n' } }),
    fields: (form) => [sideFields("a", form), sideFields("b", form), !(form.draft.a && form.draft.b) && glossary()],
    question: (draft) =>
      Object.fromEntries(
        ["a", "b"].map((side) => [side, draft[side] || { name: ownName(side), text: draft.texts[side] }]),
      ),
    reworded: (text) => text.replace(new RegExp(`\\b${ownName("a")}\\b`, "g"), quoted(tc("player", "Mine"))),
  },
  event: {
    title: t("An event"),
    intro: t("Which format finds the best pair, and how long does it take? The pairs range from casual to masters."),
    drawn: [],
    start: () => ({ pairs: "16" }),
    fields: () => [],
    question: () => ({}),
  },
});

/** @returns {Record<string, {title: string, meaning: string, when: string, choices: string[], declare?: string}>} */
const examples = () => ({
  small_trick: {
    title: t("Spend a trump on a small trick?"),
    meaning: t(
      "There are still cards to draw. You play last, and the other side is taking a trick of under 10 points.",
    ),
    when: "last and not partner_winning and not arrastre and points(table) < 10",
    choices: ["winners & trumps", "plain - winners"],
  },
  arrastre_lead: {
    title: t("What to lead in the arrastre?"),
    meaning: t("You lead in the arrastre, and hold a trump, an As of another suit and a smaller card."),
    when: "leading and arrastre",
    choices: ["trumps", "aces & plain", "plain - brescas"],
  },
  first_lead: {
    title: t("What to lead while we draw?"),
    meaning: t(
      "You lead while there are cards to draw, and hold a trump, a bresca of another suit and a smaller card.",
    ),
    when: "leading and not arrastre",
    choices: ["brescas & plain", "plain - brescas", "trumps"],
  },
  load: {
    title: t("Load my partner with a rival to come?"),
    meaning: t("There are still cards to draw. Your partner is winning the trick, but a rival has yet to play."),
    when: "partner_winning and not last and not arrastre",
    choices: ["brescas & plain", "plain - brescas"],
  },
  swap: {
    title: t("Does swapping the 7 pay?"),
    meaning: t("Whenever you may swap the 7: now, or not yet?"),
    when: "true",
    choices: [],
    declare: "swap",
  },
  sing: {
    title: t("Sing as soon as I can?"),
    meaning: t("Whenever you may sing: now, or not yet?"),
    when: "true",
    choices: [],
    declare: "sing",
  },
});

/** A set of cards in a player's words, if an example has it. @param {string} cards */
const setName = (cards) =>
  new Map([
    ["winners & trumps", t("take it with a trump")],
    ["plain - winners", t("let it go with no trump")],
    ["trumps", t("a trump")],
    ["plain", t("any card but a trump")],
    ["aces & plain", t("an As that is no trump")],
    ["brescas & plain", t("a bresca that is no trump")],
    ["plain - brescas", t("neither a trump nor a bresca")],
  ]).get(cards) ?? cards;

/** The draft holds the user's own spot, which choosing an example leaves as it is. @param {any} draft */
const spotOf = (draft) => examples()[draft.example] ?? draft;

/** @type {(kind: string, name: string, about: About) => string} */
const labelOf = (kind, name, about) => about.questions[kind].find((each) => each.name === name)?.label ?? name;

/** @param {Drafting} form */
function spotFields({ about, draft, refresh }) {
  /** @param {object} changes */
  function change(changes) {
    Object.assign(draft, changes);
    refresh();
  }

  const titles = Object.entries(examples()).map(([name, { title }]) => /** @type {const} */ ([name, title]));
  const menu = select(
    [...titles, ["", t("A question of my own")]],
    draft.example,
    (example) => change({ example }),
    "example",
  );
  const { when, choices, declare = "", meaning } = spotOf(draft);
  const chosen = field(t("Start from an example"), menu, meaning);
  if (draft.example) {
    const adopt = () => change({ example: "", when, choices, declare });
    return [chosen, button(t("Make it my own question, and change it"), adopt, { "data-key": "adopt" })];
  }
  /** @type {[string, string][]} */
  const kinds = [
    ["", t("which card to play")],
    ["swap", t("whether to swap the 7")],
    ["sing", t("whether to sing")],
  ];
  const decided = (/** @type {string} */ kind) =>
    change({ declare: kind, choices: choices.length ? choices : ["trumps", "plain"] });
  const sets = /** @type {string[]} */ (draft.choices).map((cards, index, all) => {
    const input = textInput(cards, (text) => (all[index] = text), `choice-${index}`, { class: "code" });
    const remove = all.length > 2 && remover(() => change({ choices: all.filter((_, each) => each !== index) }));
    return h("div", { class: "removable" }, field(t("Choice {number}", { number: index + 1 }), input), remove);
  });
  const add = button(t("Add a choice"), () => change({ choices: [...choices, "hand"] }), { "data-key": "add" });
  const typing = { class: "code", rows: 2, "data-key": "when", ...AS_TYPED };
  const condition = h("textarea", { ...typing, oninput: (event) => (draft.when = event.target.value) }, when);
  const by = textInput(draft.by, (text) => (draft.by = text), "by", { class: "code", placeholder: "vueltas" });
  return [
    chosen,
    field(labelOf("spot", "when", about), condition),
    field(labelOf("spot", "declare", about), select(kinds, declare, decided, "declare")),
    ...(declare ? [] : [...sets, add]),
    fold(labelOf("spot", "by", about), draft, "splitting", [field(t("A number or a condition"), by)]),
    glossary(),
  ];
}

/** @param {Drafting} form */
function whatIfFields({ about, draft, refresh }) {
  /** @type {string[][]} */
  const changes = draft.changes;
  const presets = Object.entries(about.presets).map(
    ([name, { label }]) => /** @type {[Value, string]} */ ([name, label]),
  );
  /** @type {About["options"]} */
  const options = { rules: { label: t("All the rules at once"), meaning: "", choices: presets }, ...about.options };
  /** @type {Options} */
  const now = { ...inFull(myRules(), about), rules: myRules().preset };
  const names = Object.entries(options).map(([name, { label }]) => /** @type {const} */ ([name, label]));

  /** A change worth asking about. @param {string} name */
  function suggested(name) {
    const { choices, high } = options[name];
    if (choices) return [name, String(choices.find(([each]) => each !== now[name])?.[0])];
    return [name, high ? String(Math.min(2 * Number(now[name]) || 30, high)) : "5/4/3/2/1"];
  }

  /** @type {(index: number, ...instead: string[][]) => void} */
  function replace(index, ...instead) {
    changes.splice(index, 1, ...instead);
    refresh();
  }

  const rows = changes.map(([name, values], index) => {
    const { choices, meaning } = options[name];
    const set = (/** @type {string} */ text) => (changes[index][1] = text);
    const menu = choices?.map(([each, label]) => /** @type {const} */ ([String(each), label]));
    const which = select(names, name, (other) => replace(index, suggested(other)), `option-${index}`);
    const fields = h("div", { class: "fields" }, [
      field(labelOf("what_if", "changes", about), which, meaning),
      field(
        t("Change it to (now: {now})", { now: valueName(options[name], now[name]) }),
        menu ? select(menu, values, set, `values-${index}`) : textInput(values, set, `values-${index}`),
        menu ? "" : t("One value, or several with commas between them."),
      ),
    ]);
    return h("div", { class: "removable" }, fields, changes.length > 1 && remover(() => replace(index)));
  });
  const another = () => replace(changes.length, suggested("must_beat"));
  return [...rows, button(t("Change another rule too"), another, { "data-key": "add" })];
}

const samplePolicy = () =>
  [
    'extends = "casual"\n',
    "[[play]]",
    `name = ${JSON.stringify(tc("sample", "cash an ace"))}`,
    'when = "arrastre and leading"',
    'card = "highest(aces & plain)"\n',
  ].join("\n");

/** It names a file too. @param {string} side */
const ownName = (side) => (side === "a" ? tc("file name", "mine") : tc("file name", "other"));

/** @type {(side: string, form: Drafting) => HTMLElement} */
function sideFields(side, { about, draft, refresh }) {
  const choose = (/** @type {string} */ name) => {
    draft[side] = name;
    refresh();
  };
  const menu = select([["", t("One that I write")], ...playerChoices(about)], draft[side], choose, side);
  return h("div", { class: "fields" }, [
    field(labelOf("compare", side, about), menu, about.players[draft[side]]?.description),
    !draft[side] && editor(ownName(side), draft.texts[side], (text) => (draft.texts[side] = text)),
  ]);
}
