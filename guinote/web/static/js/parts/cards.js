/** Cards as the page shows them: whole, small, or inside a sentence. */

import { h, redraw } from "../dom.js";
import { cardName, t } from "../words.js";
import { back, face, suitSign } from "./deck.js";

/** A card to look at. `?` is one that is not known. @type {(name: string, classes?: string) => HTMLElement} */
export const card = (name, classes = "") =>
  h(
    "span",
    {
      class: `card ${classes}`,
      role: "img",
      "data-card": name,
      "aria-label": name === "?" ? t("card.unknown") : cardName(name),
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

/** Lay cards out in a `.hand`. @type {(hand: HTMLElement, cards: HTMLElement[]) => HTMLElement} */
export function spread(hand, cards) {
  hand.style.setProperty("--n", String(cards.length));
  hand.style.setProperty("--gaps", String(Math.ceil(cards.length / 2) - 1));
  hand.classList.toggle("many", cards.length > 7);
  redraw(hand, cards);
  return hand;
}
