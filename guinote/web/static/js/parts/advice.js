/** Win rates as bars, and the advice on a position. */

import { h, svg } from "../dom.js";
import { capital, inHundred, interval, percent, t, theCard } from "../words.js";
import { card, chip, withChips } from "./cards.js";
import { declarationName } from "./felt.js";

/** An estimate and its interval, on a scale from 0 to `most`. @type {(rate: Estimate, most?: number) => Element} */
export function track({ value, low, high }, most = 1) {
  const x = (/** @type {number} */ each) => Math.max((100 * each) / most, 0);
  return svg("svg", { viewBox: "0 0 100 10", preserveAspectRatio: "none", "aria-hidden": "true" }, [
    svg("rect", { class: "track", width: 100, height: 10 }),
    svg("rect", { class: "value", width: x(value), height: 10 }),
    most === 1 && svg("path", { class: "half", d: "M50 0v10" }),
    svg("path", { class: "range", d: `M${x(low)} 5H${x(high)}` }),
  ]);
}

/** A rate from 0 to 1, with its interval. @type {(label: Node | string, rate: Estimate, note?: string) => Element} */
export function bar(label, rate, note) {
  const small = h("small", {}, interval(rate), note && ` · ${note}`);
  const figures = h("p", {}, h("b", {}, percent(rate.value, 1)), small);
  return h("div", { class: "bar" }, h("div", { class: "label" }, label), h("div", {}, figures, track(rate)));
}

/** What to do, in a sentence or two. @type {(advice: Advice, trump: string) => string} */
export function verdict({ declare, wins, best, win_rate }, trump) {
  const sentences = declare.map((each) => {
    const what = declarationName(each, trump);
    return each.made ? t("{what}: yes.", { what }) : t("{what}: not now.", { what });
  });
  if (wins) sentences.push(t("That wins the game."));
  if (win_rate) {
    const words = { card: best ? theCard(best) : "", chance: percent(win_rate.value) };
    sentences.push(
      best ? t("Play {card}: it wins {chance} of games.", words) : t("From here you win {chance} of games.", words),
    );
  }
  return sentences.join(" ");
}

/** A rule's name, which opens its chapter. @param {Pick<BookRule, "name" | "chapter">} rule */
export const ruleName = ({ name, chapter }) =>
  h("a", { href: `#/book/${chapter}` }, t("“{text}”", { text: capital(name) }));

/** @param {BookRule | null | undefined} rule */
export const ruleQuote = (rule) =>
  rule &&
  h("p", { class: "rule" }, [
    `${rule.holds ? t("The book's rule:") : t("Here is an exception to the book's rule:")} `,
    ruleName(rule),
    " → ",
    chip(rule.card),
  ]);

/** What each declaration and card is worth, and why. @type {(advice: Advice, trump: string) => HTMLElement} */
export function reasoning(advice, trump) {
  const gains = (advice.wins ? [] : advice.declare).map(({ gain, ...declared }) => {
    const words = { what: declarationName(declared, trump), gain: inHundred(gain.value), interval: interval(gain) };
    return h(
      "p",
      {},
      t("{what}: doing it now, and not waiting for another chance, gains {gain} games in 100{interval}.", words),
    );
  });
  const cards = advice.cards.flatMap(({ card: name, win_rate, cost, reason }, place) => {
    const close = cost.high > 0 ? t("not clearly worse") : t("as good");
    const worse = cost.low > 0 ? t("costs {cost} games in 100", { cost: inHundred(cost.value) }) : close;
    const note = place ? worse : advice.best ? t("the best") : "";
    return [bar(card(name), win_rate, note), reason && h("p", { class: "reason" }, withChips(reason))];
  });
  const legend = cards.length > 0 && h("p", { class: "faint" }, t("Games won with each card, with the 95% interval."));
  return h("div", {}, ruleQuote(advice.rule), gains, legend, cards, notes(advice.notes));
}

/** @param {string[]} texts */
export const notes = (texts) => texts.map((text) => h("p", { class: "note" }, text));
