/** The answer to a question: its finding, its rates as bars, examples as cards, and the whole table. */

import { h } from "../dom.js";
import { capital, number, t } from "../words.js";
import { bar } from "./advice.js";
import { card, chip } from "./cards.js";
import { suitSign } from "./deck.js";

/** @typedef {(text: string) => string} Wording */

/** @type {(answer: Answer, worded: Wording) => (Node | false)[]} */
export function answered({ headline, rows, notes, charts, examples }, worded) {
  const [finding, rest] = worded(headline).split(/(?<=\.) (?=\p{Lu})(.*)/su);
  const figures = Object.entries(charts).map(([name, bars]) =>
    h(
      "figure",
      {},
      h("figcaption", {}, t(`chart.${name}`)),
      bars.map(({ label, rate, change }) => bar(plainly(worded(label)), rate, change ? moved(change) : "")),
    ),
  );
  return [
    h("h2", {}, finding),
    Boolean(rest) && h("p", {}, rest),
    ...figures,
    rows.length > 1 &&
      h("details", { open: !figures.length }, h("summary", {}, t("answer.table")), table(rows, worded)),
    ...notes.map((note) => h("p", { class: "note" }, worded(note))),
    ...examples.map((each) => example(each, worded)),
  ];
}

/** A label needs no quotation marks. @param {string} text */
const plainly = (text) => text.replace(/[«»“”]/g, "");

/** @param {Estimate} change */
const moved = ({ value, low, high }) =>
  t(low > 0 ? "answer.up" : high < 0 ? "answer.down" : "answer.level", { points: number(Math.abs(100 * value), 1) });

/** @type {(rows: string[][], worded: Wording) => Node} */
function table([header, ...rows], worded) {
  /** An estimate's interval goes under its value, where a phone has room for it. @param {string} text */
  const split = (text) => text.split(/ (?=\(.*\)$)/).map((part, index) => (index ? h("small", {}, part) : part));
  const head = header.map((cell) => h(cell ? "th" : "td", { scope: Boolean(cell) && "col" }, split(cell)));
  const body = rows.map(([first, ...cells]) =>
    cells.some(Boolean)
      ? [h("th", { scope: "row" }, plainly(worded(first.trim()))), ...cells.map((cell) => h("td", {}, split(cell)))]
      : [h("th", { class: "group", colspan: header.length }, capital(first))],
  );
  const lines = [head, ...body].map((cells) => h("tr", {}, cells));
  return h("div", { class: "scrolls", tabindex: 0 }, h("table", {}, lines));
}

/** @type {(example: Answer["examples"][0], worded: Wording) => Node} */
function example({ hand, table: played, trump, plays }, worded) {
  /** @type {(key: string, cards: Node[]) => Node} */
  const pile = (key, cards) =>
    h("div", { class: `pile of-${key}` }, h("small", {}, t(`position.${key}`)), h("div", {}, cards));
  const held = hand.map((name) => card(name, plays.some((play) => play[1] === name) ? "takes" : ""));
  return h("figure", { class: "example" }, [
    h("figcaption", {}, t("answer.example")),
    h("div", { class: "laid" }, [
      played.length > 0 &&
        pile(
          "table",
          played.map((name) => card(name)),
        ),
      h("div", { class: "trumps" }, suitSign(trump), t("felt.trumps", { suit: t(`suit.${trump}`) })),
      pile("hand", held),
    ]),
    ...plays.map(([choice, name]) => h("p", {}, chip(name), ` ${worded(choice)}`)),
  ]);
}
