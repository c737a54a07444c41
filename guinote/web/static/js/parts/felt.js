/** The table: seats, stock, pinta, the tricks taken and the one in progress; and the score above it. */

import { h } from "../dom.js";
import { capital, cardName, placeOf, seatName, suitName, t, tc, theCard, tn, who } from "../words.js";
import { card, chip } from "./cards.js";
import { back, suitSign } from "./deck.js";

/** The place for a `felt`. It tells the styles its size, since iOS 15 has no container queries. */
export function tableBox() {
  const box = h("div", { class: "table" });
  new ResizeObserver(([{ contentRect }]) => {
    box.style.setProperty("--across", `${contentRect.width / 100}px`);
    box.style.setProperty("--down", `${contentRect.height / 100}px`);
    box.classList.toggle("broad", contentRect.width > 520);
  }).observe(box);
  return box;
}

/** So many backs, each of which knows its `--place` among them. @type {(count: number, from: number) => Node[]} */
const backs = (count, from) =>
  Array.from({ length: count }, (_, place) => {
    const one = h("i");
    one.style.setProperty("--place", String(from + place));
    return one;
  });

/** @type {(seat: number, view: View, at: Seating, open?: string[]) => HTMLElement} */
function seatAt(seat, view, at, open) {
  const place = placeOf(seat, at);
  const cantes = view.sung
    .filter((cante) => cante.seat === seat)
    .map(({ suit }) =>
      h(
        "span",
        { class: "cante", role: "img", "aria-label": t("Sang in {suit}", { suit: suitName(suit) }) },
        String(at.rules[suit === view.trump ? "cuarenta" : "veinte"]),
        suitSign(suit),
      ),
    );
  if (place === "me") return h("div", { class: "seat me" }, h("div", { class: "cantes" }, cantes));
  const count = view.held[seat];
  const held = {
    class: "backs",
    role: "img",
    "aria-label": tn("{count} card in hand", "{count} cards in hand", count),
  };
  return h(
    "div",
    { class: `seat ${place} ${view.turn === seat ? "to-move" : ""}` },
    h("b", {}, seatName(seat, at)),
    open ? h("div", { class: "shown" }, open.map(chip)) : h("div", held, backs(count, (1 - count) / 2)),
    h("div", { class: "cantes" }, cantes),
  );
}

/** Where every card is dealt, the pinta is the dealer's, and all have seen it. @type {(view: View, at: Seating) => Node} */
function stockOf(view, at) {
  if (view.pinta) {
    const label = t("Pinta: {card}. Cards on top of it: {count}.", { card: cardName(view.pinta), count: view.stock });
    const top = view.stock > 0 && h("span", { class: "card stack" }, back(), h("b", {}, view.stock));
    return h("div", { class: "stock", role: "img", "aria-label": label }, card(view.pinta, "pinta"), top);
  }
  if (view.turned && Number(at.rules.hand_size) * Number(at.rules.players) === 40) {
    const { seat, card: name } = view.turned;
    const holder = seat === at.seat ? t("Pinta: yours") : t("Pinta: {seat}", { seat: seatName(seat, at) });
    return h("div", { class: "trumps turned" }, card(name), holder);
  }
  return trumps(view.trump);
}

/** @param {string} suit */
export const trumps = (suit) =>
  h("div", { class: "trumps" }, suitSign(suit), t("Trumps: {suit}", { suit: suitName(suit) }));

/** @param {Viewpoint} at */
const sideNames = (at) =>
  at.rules.players === 2 ? [tc("seat", "You"), seatName(1 - at.seat, at)] : [tc("side", "Us"), tc("side", "Them")];

/** Each side's tricks, face down under its score. @type {(view: View, at: Seating) => (Node | false)[]} */
const tricksTaken = (view, at) =>
  view.taken.map((count, side) => {
    const label = tn("{count} trick", "{count} tricks", count);
    const about = {
      class: `taken ${side ? "theirs" : "ours"}`,
      role: "img",
      "aria-label": `${sideNames(at)[side]}: ${label}`,
    };
    return count > 0 && h("div", about, h("div", {}, backs(Math.min(count, 6), 0)), label);
  });

/**
 * @param {View} view
 * @param {Seating} at
 * @param {{hands?: string[][] | null, arriving?: string, taker?: number}} more open hands, the card that has just been
 *   played, and the seat that takes the trick
 */
export function felt(view, at, { hands, arriving, taker } = {}) {
  const plays = view.table.map(({ seat, card: name }) => {
    const classes = [placeOf(seat, at), name === arriving && "arriving", seat === taker && "takes"].filter(Boolean);
    const node = card(name, `played ${classes.join(" ")}`);
    node.setAttribute("aria-label", `${seatName(seat, at)}: ${cardName(name)}`);
    return node;
  });
  const stage = h(
    "div",
    { class: "stage" },
    h("span", {}, t("Trick {trick} of {tricks}", { trick: view.trick, tricks: view.tricks })),
    view.deal > 1 && h("b", {}, t("Vueltas")),
    view.arrastre && h("b", {}, t("Arrastre")),
  );
  const seats = view.held.map((_, seat) => seatAt(seat, view, at, hands?.[seat]));
  const trick = h("div", { class: "trick" }, plays);
  return h("div", { class: "felt" }, stockOf(view, at), stage, tricksTaken(view, at), seats, trick);
}

/** Players count to 50 as malas, and from there as buenas. @type {(points: number, rules: Options) => string} */
const counted = (points, rules) =>
  rules.target === 101 && points > 50 && points < 101 ? tn("{count} buena", "{count} buenas", points - 50) : "";

/** @type {(score: number[], at: Seating, between?: Node) => HTMLElement} */
export function scoreboard(score, at, between) {
  const [ours, theirs] = score.map((points, side) =>
    h(
      "div",
      { class: "side" },
      h("b", {}, points),
      h("span", {}, sideNames(at)[side], h("small", {}, counted(points, at.rules))),
    ),
  );
  return h("div", { class: "scoreboard" }, ours, between, theirs);
}

/** The cards of the trick before, each over its player. @type {(last: View["last"], at: Seating) => Node} */
export const lastTrick = (last, at) =>
  h(
    "div",
    { class: "last" },
    last?.plays.map(({ seat, card: name }) =>
      h(
        "figure",
        {},
        card(name, seat === last.winner ? "takes" : ""),
        h("figcaption", {}, seatName(seat, at), seat === last.winner && h("b", {}, t("took it"))),
      ),
    ),
  );

/** What happened, in a sentence. @type {(frame: Frame, at: Seating) => string} */
export function told({ event, seat, view, ...frame }, at) {
  const words = {
    who: who(seat, at),
    card: frame.card ? theCard(frame.card) : "",
    suit: suitName(frame.suit ?? view.trump),
    points: frame.points ? tn("{count} point", "{count} points", frame.points) : t("no points"),
    ultimas: frame.ultimas ?? 0,
  };
  const sentences = {
    deal: [t("Trumps are {suit}. You are mano.", words), t("Trumps are {suit}. The lead is with {who}.", words)],
    vueltas: [t("Vueltas! Trumps are {suit}, and you lead.", words), t("Vueltas! Trumps are {suit}.", words)],
    card: [t("You play {card}.", words), t("{who} plays {card}.", words)],
    trick: [t("You take the trick: {points}.", words), t("{who} takes the trick: {points}.", words)],
    ultimas: [
      t("You take the last trick: {points}, and {ultimas} for últimas.", words),
      t("{who} takes the last trick: {points}, and {ultimas} for últimas.", words),
    ],
    swap: [t("You swap the 7 for {card}.", words), t("{who} swaps the 7 for {card}.", words)],
    cante: [t("You sing veinte in {suit}.", words), t("{who} sings veinte in {suit}.", words)],
    cuarenta: [t("You sing the cuarenta!"), t("{who} sings the cuarenta!", words)],
    tute: [t("You sing tute!"), t("{who} sings tute!", words)],
    draw: ["", ""],
  };
  const special = frame.suit === view.trump ? "cuarenta" : event === "deal" && view.deal > 1 ? "vueltas" : null;
  return capital(sentences[special ?? (frame.ultimas ? "ultimas" : event)][Number(seat !== at.seat)]);
}

/** Who has won. @type {(view: View, at: Seating, ends?: Game["ends"]) => string} */
export function outcome({ winner }, { seat, rules }, ends) {
  const what = { game: t("the game"), coto: t("the coto"), match: t("the match") }[ends ?? "game"];
  if (winner === seat % 2)
    return rules.players === 2 ? t("You win {what}!", { what }) : t("Your side wins {what}!", { what });
  return rules.players === 2 ? t("Your rival wins {what}.", { what }) : t("They win {what}.", { what });
}

/** The final score, the winners' first, and what decided it if the points did not.
 * @type {(view: View, at: Seating) => (Node | false)[]} */
export function finalScore(view, at) {
  const { rules } = at;
  const sides = view.score.map((points, side) => `${sideNames(at)[side]} ${points}`);
  const both = view.tute === null && Math.min(...view.score) >= Number(rules.target);
  const decided = [
    view.tute !== null && told({ event: "tute", seat: view.tute, view }, at),
    both && rules.both_reach === "ultimas" && t("Both sides got there, so the last trick decides."),
    both && rules.both_reach === "higher" && t("Both sides got there, so the higher total decides."),
    both &&
      rules.minimum &&
      t("But a side with under {minimum} without its cantes loses.", { minimum: +rules.minimum }),
  ].filter(Boolean);
  const line = (view.winner === at.seat % 2 ? sides : sides.reverse()).join(" · ");
  return [h("p", {}, line), decided.length > 0 && h("small", {}, decided.join(" "))];
}

/** A declaration as an order: "Sing the cuarenta". @type {(declared: Declaration, trump: string) => string} */
export function declarationName({ kind, suit }, trump) {
  if (suit) return suit === trump ? t("Sing the cuarenta") : t("Sing veinte in {suit}", { suit: suitName(suit) });
  return kind === "swap" ? t("Swap the 7") : t("Sing tute");
}
