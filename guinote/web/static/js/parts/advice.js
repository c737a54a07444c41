/** Win rates as bars, and the advice on a position. */

import { h, svg } from "../dom.js";
import { interval, number, percent, t, theCard } from "../words.js";
import { card, withChips } from "./cards.js";
import { declarationName } from "./felt.js";

/** A rate from 0 to 1, with its interval. @type {(label: Node | string, rate: Estimate, note?: string) => Element} */
export function bar(label, rate, note) {
  const track = svg("svg", { viewBox: "0 0 100 10", preserveAspectRatio: "none", "aria-hidden": "true" }, [
    svg("rect", { class: "track", width: 100, height: 10 }),
    svg("rect", { class: "value", width: 100 * rate.value, height: 10 }),
    svg("path", { class: "half", d: "M50 0v10" }),
    svg("path", { class: "range", d: `M${100 * rate.low} 5H${100 * rate.high}` }),
  ]);
  const small = h("small", {}, interval(rate), note && ` · ${note}`);
  const figures = h("p", {}, h("b", {}, percent(rate.value, 1)), small);
  return h("div", { class: "bar" }, h("div", { class: "label" }, label), h("div", {}, figures, track));
}

/** What to do, in a sentence or two. @type {(advice: Advice, trump: string) => string} */
export function verdict({ declare, best, win_rate }, trump) {
  const sentences = declare.map((each) =>
    t(each.made ? "advice.declare" : "advice.decline", { what: declarationName(each, trump) }),
  );
  if (win_rate) {
    const chance = percent(win_rate.value);
    sentences.push(best ? t("advice.play", { card: theCard(best), chance }) : t("advice.chance", { chance }));
  }
  return sentences.join(" ");
}

/** What each declaration and card is worth, and why. @type {(advice: Advice, trump: string) => HTMLElement} */
export function reasoning(advice, trump) {
  const gains = advice.declare.map(({ gain, ...declared }) => {
    const what = declarationName(declared, trump);
    return h("p", {}, t("advice.gain", { what, gain: number(100 * gain.value, 1), interval: interval(gain) }));
  });
  const cards = advice.cards.flatMap(({ card: name, win_rate, cost, reason }, place) => {
    const worse = cost.low > 0 ? "advice.costs" : cost.high > 0 ? "advice.close" : "advice.same";
    const note = place ? t(worse, { cost: number(100 * cost.value, 1) }) : advice.best ? t("advice.best") : "";
    return [bar(card(name), win_rate, note), reason && h("p", { class: "reason" }, withChips(reason))];
  });
  const legend = cards.length > 0 && h("p", { class: "faint" }, t("advice.bars"));
  return h(
    "div",
    {},
    gains,
    legend,
    cards,
    advice.notes.map((note) => h("p", { class: "note" }, note)),
  );
}
