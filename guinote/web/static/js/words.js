/** The page's two languages (i18n): its texts, and the names of cards, seats and numbers. */

import { recall, remember } from "./memory.js";

const LANGUAGES = ["en", "es"];
// Whoever reads one of Spain's other languages is better served by Spanish than by English.
const NEAREST = /** @type {Record<string, string>} */ ({ an: "es", ca: "es", eu: "es", gl: "es" });

export let language =
  [recall("language", ""), ...navigator.languages]
    .map((tag) => NEAREST[tag.split("-")[0]] ?? tag.split("-")[0])
    .find((tag) => LANGUAGES.includes(tag)) ?? "en";

/** @type {Record<string, string>} */
let texts = {};

export async function loadTexts() {
  texts = await (await fetch(`/static/texts/${language}.json`)).json();
  document.documentElement.lang = language;
}

export async function switchLanguage() {
  language = language === "es" ? "en" : "es";
  remember("language", language);
  await loadTexts();
}

/** @type {(key: string, values?: Record<string, string | number>) => string} */
export function t(key, values = {}) {
  if (!(key in texts)) console.error(`No text for ${key}`);
  return (texts[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** What follows `area.` in the keys of the texts. @param {string} area */
export const namesUnder = (area) =>
  Object.keys(texts).flatMap((key) => (key.startsWith(area + ".") ? [key.slice(area.length + 1)] : []));

/** A rule option's value in words, where the page has any for it. @param {Value} value */
export const valueName = (value) => texts[`value.${value}`] ?? (Array.isArray(value) ? value.join("/") : String(value));

/** A bundled policy in a menu: its name, and what it is if the page has a word for that. @param {string} name */
export const playerName = (name) => (`player.${name}` in texts ? `${name}: ${t(`player.${name}`)}` : name);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Such as "rey de oros". @param {string} card */
export const cardName = (card) => t("card", { rank: t(`rank.${parseInt(card)}`), suit: t(`suit.${card.slice(-1)}`) });

/** Such as "el rey de oros" or "la sota de copas". @param {string} card */
export const theCard = (card) => t(parseInt(card) === 10 ? "card.the_sota" : "card.the", { card: cardName(card) });

/** Where a seat is, seen from mine. Play goes to the right. @type {(seat: number, from: Seating) => string} */
export function placeOf(seat, from) {
  const places = from.rules.players === 2 ? ["me", "rival"] : ["me", "right", "partner", "left"];
  return places[(seat - from.seat + places.length) % places.length];
}

/** @type {(value: number, decimals?: number) => string} */
export const number = (value, decimals = 0) =>
  value.toLocaleString(language, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** @type {(rate: number, decimals?: number) => string} */
export const percent = (rate, decimals = 0) => t("percent", { number: number(100 * rate, decimals) });

/** The 95% interval of a rate, to follow its value; nothing if it is exact. @param {Estimate} rate */
export const interval = ({ low, high }) =>
  low < high ? ` ${t("interval", { low: number(100 * low, 1), high: number(100 * high, 1) })}` : "";
