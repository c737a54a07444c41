/** What a review found: the chart of the chance of winning, and each decision in words. */

import { button, h, svg } from "../dom.js";
import { interval, number, percent, t, theCard } from "../words.js";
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
    svg("text", { x: Math.min(x(vueltas) + 4, RIGHT - 34), y: 129 }, t("felt.vueltas")),
  ];

  /** @param {MouseEvent} event */
  function goToNearest(event) {
    const box = chart.getBoundingClientRect();
    const away = (/** @type {number} */ step) => Math.abs(x(step) - (WIDTH * (event.clientX - box.left)) / box.width);
    go(line.map(({ step }) => step).sort((a, b) => away(a) - away(b))[0]);
  }

  const about = { viewBox: `0 0 ${WIDTH} 134`, class: "chart", role: "img", "aria-label": t("review.chart") };
  const chart = svg("svg", { ...about, onclick: goToNearest }, levels, divide, [
    svg("path", { class: "now", d: `M${x(now)} 4V120` }),
    svg("polyline", { points: line.map(({ step, chance }) => `${x(step)},${y(chance)}`).join(" ") }),
    ...decisions.map(({ step, chance, mark }) =>
      svg("circle", { class: mark ?? "sound", cx: x(step), cy: y(chance), r: mark ? 5 : 2.5 }),
    ),
  ]);
  return chart;
}

/** @type {(decision: Decision, trump: string) => HTMLElement} */
export function judged({ played, best, declaration, cost, chance, mark, reasons }, trump) {
  const figures = { cost: number(100 * cost.value, 1), interval: interval(cost), chance: percent(chance) };
  const clear = cost.low > 0;
  const words = declaration
    ? t(clear ? "review.passed" : "review.passed_close", { what: declarationName(declaration, trump), ...figures })
    : t(played === best ? "review.best" : clear ? "review.better" : "review.close", {
        card: theCard(best),
        ...figures,
      });
  return h("div", { class: `judged ${mark ?? "sound"}` }, [
    h("p", {}, mark && h("b", {}, `${t(`mark.${mark}`)}. `), words),
    ...reasons.map((reason) => h("p", { class: "faint" }, withChips(reason))),
  ]);
}

/** A marked decision in a list. @type {(decision: Decision, story: Story, now: number, go: () => unknown) => Node} */
export function markLink({ step, played, best, declaration, cost, mark }, { steps }, now, go) {
  const { deal, trick, trump } = steps[step].view;
  const when = h("small", {}, t(deal > 1 ? "review.trick_vueltas" : "review.trick", { trick }));
  const what = declaration
    ? [t("review.not_made", { what: declarationName(declaration, trump) })]
    : [chip(played), ` ${t("review.instead")} `, chip(best)];
  const parts = [h("span", {}, h("b", {}, t(`mark.${mark}`)), when), h("span", {}, what)];
  return button([...parts, h("b", {}, `−${number(100 * cost.value, 1)}`)], go, {
    class: `judged ${mark}`,
    "aria-current": step === now && "step",
    "data-key": `mark-${step}-${played}`,
  });
}

/** What was given away, beside what luck gave. @param {Review} review */
export const totals = ({ total_cost, luck }) =>
  h("div", { class: "totals" }, [
    h("p", {}, h("b", {}, number(Math.max(100 * total_cost, 0))), t("review.cost")),
    h("p", {}, h("b", {}, luck < 0 ? "−" : "+", number(Math.abs(100 * luck))), t("review.luck")),
  ]);
