/** Cards as the page shows them: whole, small, inside a sentence, in a hand, or all forty to choose from. */

import { button, h, redraw } from "../dom.js";
import { cardName, suitName, t } from "../words.js";
import { back, DECK, face, suitSign } from "./deck.js";

/** A card to look at. `?` is one that is not known. @type {(name: string, classes?: string) => HTMLElement} */
export const card = (name, classes = "") =>
  h(
    "span",
    {
      class: `card ${classes}`,
      role: "img",
      "data-card": name,
      "aria-label": name === "?" ? t("any card") : cardName(name),
    },
    name === "?" ? back() : face(name),
  );

/** Its number and sign, for where a whole card would be too small to read. @param {string} name */
export const chip = (name) =>
  h(
    "span",
    { class: `chip suit-${name.slice(-1)}`, role: "img", "aria-label": cardName(name) },
    parseInt(name),
    suitSign(name.slice(-1)),
  );

/** A sentence of the engine's, with each card that it names as a chip. @param {string} text */
export const withChips = (text) =>
  text.split(/\b((?:1[0-2]|[1-7])[oceb])\b/).map((part, place) => (place % 2 ? chip(part) : part));

/** Some cards under a label. @type {(key: string, label: string, cards: Node[]) => HTMLElement} */
export const pile = (key, label, cards) =>
  h("div", { class: `pile of-${key}` }, h("small", {}, label), h("div", {}, cards));

/** The forty, a suit a row.
 * @type {(tap: (name: string) => unknown, state: (name: string) => import("../dom.js").Attributes) => HTMLElement} */
export const wholeDeck = (tap, state) =>
  h(
    "div",
    { class: "deck" },
    DECK.map((name) => button(chip(name), () => tap(name), { "data-key": name, ...state(name) })),
  );

/** A hand to play from, along which the arrow keys go. */
export const handBox = () =>
  h("div", {
    class: "hand",
    role: "group",
    "aria-label": t("Your hand"),
    onkeydown: ({ key, target }) =>
      (key === "ArrowLeft" ? target.previousSibling : key === "ArrowRight" ? target.nextSibling : null)?.focus(),
  });

/** Lay cards out in a `.hand`. @type {(hand: HTMLElement, cards: HTMLElement[]) => HTMLElement} */
export function spread(hand, cards) {
  hand.style.setProperty("--n", String(cards.length));
  hand.style.setProperty("--gaps", String(Math.ceil(cards.length / 2) - 1));
  hand.classList.toggle("many", cards.length > 7);
  cards.forEach((each, place) => each.style.setProperty("--place", String(place - (cards.length - 1) / 2)));
  redraw(hand, cards);
  return hand;
}

/**
 * A card of a hand that is played from.
 * @param {string} name
 * @param {(event: MouseEvent) => unknown} tap
 * @param {{playable: boolean, why?: string, classes?: unknown[], badge?: string}} state `why` it may not be played
 */
export const handCard = (name, tap, { playable, why, classes = [], badge }) =>
  button([face(name), badge && h("b", { class: "badge" }, badge)], tap, {
    class: ["card", why && "illegal", ...classes].filter(Boolean).join(" "),
    "data-card": name,
    "data-key": name,
    title: why,
    "aria-label": cardName(name),
    "aria-disabled": String(!playable),
  });

/** Why a card may not be played, if it may not. @type {(duty: Duty | undefined, view: View) => string | undefined} */
export function dutyText(duty, view) {
  if (!duty) return undefined;
  const suit = suitName(view.table[0].card.slice(-1));
  return {
    follow: t("In the arrastre you must follow suit, and you have {suit}.", { suit }),
    beat: t("In the arrastre you must beat the trick, and you can."),
    trump: t("You have no {suit}, so in the arrastre you must trump.", { suit }),
  }[duty];
}
