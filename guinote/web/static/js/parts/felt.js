/** The table: seats, stock, pinta and the trick in progress, and the score above it. */

import { h } from "../dom.js";
import { capital, cardName, placeOf, t, theCard } from "../words.js";
import { card, chip } from "./cards.js";
import { back, suitSign } from "./deck.js";

/** @type {(seat: number, view: View, at: Seating, open?: string[]) => HTMLElement} */
function seatAt(seat, view, at, open) {
  const place = placeOf(seat, at);
  const cantes = view.sung
    .filter((cante) => cante.seat === seat)
    .map(({ suit }) =>
      h(
        "span",
        { class: "cante", role: "img", "aria-label": t("felt.sang", { suit: t(`suit.${suit}`) }) },
        String(at.rules[suit === view.trump ? "cuarenta" : "veinte"]),
        suitSign(suit),
      ),
    );
  if (place === "me") return h("div", { class: "seat me" }, h("div", { class: "cantes" }, cantes));
  const backs = Array.from({ length: view.held[seat] }, () => h("i"));
  return h(
    "div",
    { class: `seat ${place} ${view.turn === seat ? "to-move" : ""}` },
    h("b", {}, t(`seat.${place}`)),
    open
      ? h("div", { class: "shown" }, open.map(chip))
      : h("div", { class: "backs", role: "img", "aria-label": t("felt.holds", { count: view.held[seat] }) }, backs),
    h("div", { class: "cantes" }, cantes),
  );
}

/** @param {View} view */
function stockOf(view) {
  const suit = t(`suit.${view.trump}`);
  if (!view.pinta) return h("div", { class: "trumps" }, suitSign(view.trump), t("felt.trumps", { suit }));
  const label = t("felt.stock", { card: cardName(view.pinta), count: view.stock });
  return h(
    "div",
    { class: "stock", role: "img", "aria-label": label },
    card(view.pinta, "pinta"),
    view.stock > 0 && h("span", { class: "card pile" }, back(), h("b", {}, view.stock)),
  );
}

/**
 * @param {View} view
 * @param {Seating} at
 * @param {{hands?: string[][], arriving?: string, taker?: number}} more open hands, the card that has just been played,
 *   and the seat that takes the trick
 */
export function felt(view, at, { hands, arriving, taker } = {}) {
  const plays = view.table.map(({ seat, card: name }) => {
    const place = placeOf(seat, at);
    const node = card(name, `played ${place} ${name === arriving ? "arriving" : ""} ${seat === taker ? "takes" : ""}`);
    node.setAttribute("aria-label", `${t(`seat.${place}`)}: ${cardName(name)}`);
    return node;
  });
  const stage = h(
    "div",
    { class: "stage" },
    h("span", {}, t("felt.trick", { trick: view.trick, tricks: view.tricks })),
    view.deal > 1 && h("b", {}, t("felt.vueltas")),
    view.arrastre && h("b", {}, t("felt.arrastre")),
  );
  const seats = view.held.map((_, seat) => seatAt(seat, view, at, hands?.[seat]));
  return h(
    "div",
    { class: `felt players-${at.rules.players}` },
    stockOf(view),
    stage,
    seats,
    h("div", { class: "trick" }, plays),
  );
}

/** Players count to 50 as malas, and from there as buenas. @type {(points: number, rules: Options) => string} */
const counted = (points, rules) =>
  rules.target === 101 && points > 50 && points < 101
    ? t(points === 51 ? "score.buena" : "score.buenas", { points: points - 50 })
    : "";

/** @type {(view: View, at: Seating, between?: Node) => HTMLElement} */
export function scoreboard(view, at, between) {
  const names = at.rules.players === 2 ? ["score.me", "score.rival"] : ["score.us", "score.them"];
  const [ours, theirs] = view.score.map((points, side) =>
    h(
      "div",
      { class: "side" },
      h("b", {}, points),
      h("span", {}, t(names[side]), h("small", {}, counted(points, at.rules))),
    ),
  );
  return h("div", { class: "scoreboard" }, ours, between, theirs);
}

/** What happened, in a sentence. @type {(frame: Frame, at: Seating) => string} */
export function told(frame, at) {
  const place = placeOf(frame.seat, at);
  const kind =
    frame.event === "cante" && frame.suit === frame.view.trump
      ? "cuarenta"
      : frame.event === "deal" && frame.view.deal > 1
        ? "vueltas"
        : frame.ultimas
          ? "ultimas"
          : frame.event;
  return capital(
    t(`told.${kind}.${place === "me" ? "me" : "other"}`, {
      who: t(`who.${place}`),
      card: frame.card ? theCard(frame.card) : "",
      suit: t(`suit.${frame.suit ?? frame.view.trump}`),
      points: t(frame.points ? "told.points" : "told.no_points", { points: frame.points ?? 0 }),
      ultimas: frame.ultimas ?? 0,
    }),
  );
}

/** A declaration as an order: "Sing the cuarenta". @type {(declared: Declaration, trump: string) => string} */
export const declarationName = ({ kind, suit }, trump) =>
  t(`declare.${kind === "cante" && suit === trump ? "cuarenta" : kind}`, { suit: t(`suit.${suit ?? trump}`) });
