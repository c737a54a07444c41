/** Questions answered by playing many games, and their answers. The server says which arguments each one takes. */

import { recall, remember } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { bar, notes } from "../parts/advice.js";
import { card, chip, pile } from "../parts/cards.js";
import { field, fold, playerField, segments, select, textInput } from "../parts/controls.js";
import { trumps } from "../parts/felt.js";
import { JobPanel } from "../parts/job.js";
import { questionForms } from "../parts/questions.js";
import { foldedRules, keepRules, myRules } from "../parts/rules.js";
import { capital, inHundred, t, tc, ungrouped } from "../words.js";

/** @param {Visit} visit */
export function ask({ root, id, about, signal }) {
  const forms = questionForms();
  const kind = [id, recall("question", "")].find((name) => Object.keys(forms).includes(name)) ?? "spot";
  const form = forms[kind];
  /** @type {Record<string, any>} */
  const draft = { ...form.start(), ...recall(`draft.${kind}`, {}) };
  const [fields, panel] = [h("div", { class: "fields" }), new JobPanel(signal)];
  const others = about.questions[kind].filter(({ name }) => !form.drawn.includes(name));
  /** The question that the panel is about. It is remembered, so that a reload finds its job or its answer. */
  let asked = JSON.stringify(recall(`asked.${kind}`, {}));

  function question() {
    const given = others.map(({ name }) => [name, ungrouped(String(draft[name] ?? "")) || undefined]);
    return { ...Object.fromEntries(given), ...form.question(draft), rules: myRules() };
  }

  /** An answer never stays under another question than its own. */
  function changed() {
    remember(`draft.${kind}`, draft);
    if (asked !== JSON.stringify(question())) panel.clear();
  }

  /** @param {Control} control */
  function controlFor({ name, label, player, choices }) {
    const set = (/** @type {string} */ value) => (draft[name] = value);
    if (player) return playerField(label, name, about, draft[name] ?? "", set);
    if (choices.length) return field(label, select(choices, draft[name], set, name));
    return field(label, textInput(draft[name] ?? "", set, name, { placeholder: t("the usual number") }));
  }

  function refresh() {
    const own = form.fields({ about, draft, refresh });
    const rest = others.map(controlFor);
    redraw(fields, own, own.length ? fold(t("More choices"), draft, "more", rest) : rest);
    changed();
  }

  async function run() {
    const mine = question();
    const text = (asked = JSON.stringify(mine));
    remember(`asked.${kind}`, mine);
    const worded = (/** @type {string} */ each) => form.reworded?.(each, mine) ?? each;
    const good = await panel.run(`questions/${kind}`, mine, (answer) => answered(answer, worded));
    if (!good && asked === text) remember(`asked.${kind}`, null);
  }

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const running = run();
    panel.reveal();
    await running;
    if (!signal.aborted && panel.node.hasChildNodes()) panel.reveal();
  }

  const kinds = Object.entries(forms).map(([name, { title }]) => /** @type {const} */ ([name, title]));
  const rules = foldedRules(about, myRules(), (wanted) => {
    keepRules(wanted);
    refresh();
  });
  const listeners = { onsubmit: submit, oninput: changed, onchange: changed };
  remember("question", kind);
  refresh();
  fill(
    root,
    h("section", {}, [
      h("h1", {}, tc("tab", "Ask")),
      segments(tc("tab", "Ask"), kinds, kind, (name) => (location.hash = `#/ask/${name}`), "kind"),
      h("p", {}, form.intro),
      h("form", { id: "question", class: "fields question", novalidate: true, ...listeners }, fields, rules),
    ]),
    h("section", {}, h("button", { class: "primary wide", id: "ask", form: "question" }, t("Find out")), panel.node),
  );
  if (asked === JSON.stringify(question())) run();
}

/** @typedef {(text: string) => string} Wording */

/** Its finding, its rates as bars, examples as cards, and the whole table.
 * @type {(answer: Answer, worded: Wording) => (Node | false)[]} */
function answered(answer, worded) {
  const figures = answer.charts.map(([title, bars]) =>
    h(
      "figure",
      {},
      h("figcaption", {}, title),
      bars.map(({ label, rate, change }) => bar(capital(unquoted(worded(label))), rate, change ? moved(change) : "")),
    ),
  );
  const all = [answer.rows.length > 1 && table(answer.rows, worded), ...notes(answer.notes.map(worded))];
  return [
    h("h2", { class: answer.headline.length > 100 && "long" }, worded(answer.headline)),
    ...answer.more.map((text) => h("p", {}, worded(text))),
    ...figures,
    h("details", { open: !figures.length }, h("summary", { "data-key": "all-figures" }, t("All the figures")), all),
    ...answer.examples.map((each) => example(each, worded)),
  ];
}

/** A label needs no quotation marks. @param {string} text */
const unquoted = (text) => text.replace(/[«»“”]/g, "");

/** @param {Estimate} change */
function moved({ value, low, high }) {
  const points = inHundred(Math.abs(value));
  return low > 0 ? t("up {points}", { points }) : high < 0 ? t("down {points}", { points }) : t("no clear change");
}

/** @type {(rows: string[][], worded: Wording) => Node} */
function table([header, ...rows], worded) {
  /** An estimate's interval goes under its value, where a phone has room for it. @param {string} text */
  const split = (text) => text.split(/ (?=\(.*\)$)/).map((part, index) => (index ? h("small", {}, part) : part));
  const head = header.map((cell) =>
    h(cell ? "th" : "td", { scope: Boolean(cell) && "col" }, split(unquoted(worded(cell)))),
  );
  const body = rows.map(([first, ...cells]) =>
    cells.some(Boolean)
      ? [h("th", { scope: "row" }, unquoted(worded(first.trim()))), ...cells.map((cell) => h("td", {}, split(cell)))]
      : [h("th", { class: "group", colspan: header.length }, capital(first))],
  );
  const lines = [head, ...body].map((cells) => h("tr", {}, cells));
  return h("div", { class: "scrolls", tabindex: 0 }, h("table", {}, lines));
}

/** @type {(example: Answer["examples"][0], worded: Wording) => Node} */
function example({ hand, table: played, trump, plays }, worded) {
  const held = hand.map((name) => card(name, plays.some((play) => play[1] === name) ? "takes" : ""));
  const fallen = played.map((name) => card(name));
  return h("figure", { class: "example" }, [
    h("figcaption", {}, t("An example from these games")),
    h("div", { class: "laid" }, [
      fallen.length > 0 && pile("table", tc("field", "Table"), fallen),
      trumps(trump),
      pile("hand", t("My hand"), held),
    ]),
    ...plays.map(([choice, name]) => h("p", {}, chip(name), ` ${worded(choice)}`)),
  ]);
}
