/** What a review found: the chart of the chance of winning, and each decision in words. */

import { button, h, svg } from "../dom.js";
import { inHundred, interval, number, percent, t, tc, theCard } from "../words.js";
import { ruleQuote } from "./advice.js";
import { chip, withChips } from "./cards.js";
import { declarationName } from "./felt.js";

const [WIDTH, LEFT, RIGHT] = [360, 40, 350];

/**
 * From before the deal to the end, with a dot after each decision. A tap goes to the nearest.
 * @type {(review: Review, story: Story, now: number, go: (step: number) => unknown) => Element}
 */
export function chanceChart({ decisions, before }, { steps, seat }, now, go) {
  const last = steps.length - 1;
  const x = (/** @type {number} */ step) => LEFT + ((RIGHT - LEFT) * (step + 1)) / (last + 1);
  const y = (/** @type {number} */ chance) => 116 - 106 * chance;
  const { winner } = steps[last].view;
  const line = [{ step: -1, chance: before }, ...decisions];
  if (winner !== null) line.push({ step: last, chance: Number(winner === seat % 2) });
  const levels = [0, 0.5, 1].flatMap((level) => [
    svg("path", { class: "grid", d: `M${LEFT} ${y(level)}H${RIGHT}` }),
    svg("text", { x: LEFT - 4, y: y(level) + 3.5, "text-anchor": "end" }, percent(level)),
  ]);
  const vueltas = steps.findIndex(({ view }) => view.deal > 1);
  const divide = vueltas > 0 && [
    svg("path", { class: "grid", d: `M${x(vueltas)} 10V130` }),
    svg("text", { x: Math.min(x(vueltas) + 4, RIGHT - 34), y: 129 }, t("Vueltas")),
  ];

  /** @param {MouseEvent} event */
  function goToNearest(event) {
    const box = chart.getBoundingClientRect();
    const away = (/** @type {number} */ step) => Math.abs(x(step) - (WIDTH * (event.clientX - box.left)) / box.width);
    go(line.map(({ step }) => step).sort((a, b) => away(a) - away(b))[0]);
  }

  const about = { viewBox: `0 0 ${WIDTH} 134`, class: "chart", role: "img", "aria-label": t("Your chance of winning") };
  const chart = svg("svg", { ...about, onclick: goToNearest }, levels, divide, [
    svg("path", { class: "now", d: `M${x(now)} 4V120` }),
    svg("polyline", { points: line.map(({ step, chance }) => `${x(step)},${y(chance)}`).join(" ") }),
    ...decisions.map(({ step, chance, mark }) =>
      svg("circle", { class: mark ?? "sound", cx: x(step), cy: y(chance), r: mark ? 5 : 2.5 }),
    ),
  ]);
  return chart;
}

/** @param {NonNullable<Decision["mark"]>} mark */
const markName = (mark) =>
  ({ inaccuracy: tc("mark", "Inaccuracy"), mistake: tc("mark", "Mistake"), blunder: tc("mark", "Blunder") })[mark];

/** @type {(decision: Decision, trump: string) => string} */
function sentence({ played, best, declaration, cost, chance }, trump) {
  const words = {
    what: declaration ? declarationName(declaration, trump) : "",
    card: best ? theCard(best) : "",
    cost: inHundred(cost.value),
    interval: interval(cost),
    chance: percent(chance),
  };
  if (declaration && cost.low > 0) return t("{what}: you passed, and that cost {cost} games in 100{interval}.", words);
  if (declaration) return t("{what}: you passed, and that was not clearly worse.", words);
  if (played === best) return t("The best card. It wins {chance} of games.", words);
  if (cost.low > 0) return t("Better was {card}, which wins {cost} more games in 100{interval}.", words);
  return t("A sound card: {card} is not clearly better.", words);
}

/** @type {(decision: Decision, trump: string) => HTMLElement} */
export function judged(decision, trump) {
  const { mark, reasons, rule } = decision;
  return h("div", { class: `judged ${mark ?? "sound"}` }, [
    rule && mark && h("p", {}, h("b", {}, markName(mark))),
    ruleQuote(rule),
    h("p", {}, !rule && mark && h("b", {}, `${markName(mark)}. `), sentence(decision, trump)),
    ...reasons.map((reason) => h("p", { class: "faint" }, withChips(reason))),
  ]);
}

/** A marked decision in a list. @type {(decision: Decision, story: Story, now: number, go: () => unknown) => Node} */
export function markLink({ step, played, best, declaration, cost, mark }, { steps }, now, go) {
  const { deal, trick, trump } = steps[step].view;
  const when = h("small", {}, deal > 1 ? t("Vueltas, trick {trick}", { trick }) : t("Trick {trick}", { trick }));
  const what = declaration
    ? [t("{what}: passed", { what: declarationName(declaration, trump) })]
    : [chip(played), ` ${t("instead of")} `, chip(best)];
  const parts = [h("span", {}, h("b", {}, mark && markName(mark)), when), h("span", {}, what)];
  return button([...parts, h("b", {}, `−${inHundred(cost.value)}`)], go, {
    class: `judged ${mark}`,
    "aria-current": step === now && "step",
    "data-key": `mark-${step}-${played}`,
  });
}

/** What was given away, beside what luck gave. @param {Review} review */
export const totals = ({ total_cost, luck }) =>
  h("div", { class: "totals" }, [
    h("p", {}, h("b", {}, number(Math.max(100 * total_cost, 0))), t("games in 100 given away by your choices")),
    h(
      "p",
      {},
      h("b", {}, luck < 0 ? "−" : "+", number(Math.abs(100 * luck))),
      t("games in 100 from the luck of your cards"),
    ),
  ]);
