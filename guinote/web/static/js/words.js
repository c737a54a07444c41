/** The page's texts, which are English here and translated by the server's catalogue; and names and numbers. */

/** @typedef {Record<string, string | number>} Blanks */

// Whoever reads one of Spain's other languages is better served by Spanish than by English.
const NEAREST = /** @type {Record<string, string>} */ ({ an: "an,es", ca: "ca,es", eu: "eu,es", gl: "gl,es" });
const CHOICE = /(?:^|; )guinote-language=(\w+)/;

/** Until the server has answered, all those that would do, the best first. */
export let language = [document.cookie.match(CHOICE)?.[1] ?? [], navigator.languages]
  .flat()
  .map((tag) => NEAREST[tag.split("-")[0]] ?? tag)
  .join();
/** @type {string[]} */
export let languages = [];
/** @type {Texts["texts"]} */
let texts = {};

/** @param {Texts} answer */
export function useTexts(answer) {
  ({ language, languages, texts } = answer);
  document.documentElement.lang = language;
}

/** The choice is this browser's own, unlike the settings. @param {string} chosen */
export function chooseLanguage(chosen) {
  language = chosen;
  document.cookie = `guinote-language=${chosen}; Path=/; SameSite=Lax; Max-Age=31536000`;
}

/** @type {(text: string, values: Blanks) => string} */
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** The text must be a literal, for tools/catalogue.py to find. @type {(text: string, values?: Blanks) => string} */
export const t = (text, values = {}) => filled(String(texts[text] ?? text), values);

/** A text whose English is also used in another sense. @type {(context: string, text: string) => string} */
export const tc = (context, text) => String(texts[`${context}\u0004${text}`] ?? text);

/** A text whose form a `count` chooses. @type {(one: string, other: string, count: number, values?: Blanks) => string} */
export function tn(one, other, count, values = {}) {
  const forms = texts[one];
  const text = typeof forms === "object" ? (forms[new Intl.PluralRules(language).select(count)] ?? forms.other) : null;
  return filled(text ?? (count === 1 ? one : other), { count: number(count), ...values });
}

/** @param {string[]} items */
export const listOf = (items) => new Intl.ListFormat(language === "en" ? "en-GB" : language).format(items);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const quoted = (text) => t("“{text}”", { text });

/** @param {string} suit */
export const suitName = (suit) => [t("oros"), t("copas"), t("espadas"), t("bastos")]["oceb".indexOf(suit)];

/** @param {string} card */
function rankName(card) {
  const low = [tc("rank", "As"), tc("rank", "2"), tc("rank", "Tres"), tc("rank", "4"), tc("rank", "5")];
  const high = [tc("rank", "6"), tc("rank", "7"), "", "", tc("rank", "Sota"), tc("rank", "Caballo"), tc("rank", "Rey")];
  return [...low, ...high][parseInt(card) - 1];
}

/** Such as "rey de oros". @param {string} card */
export const cardName = (card) => t("{rank} of {suit}", { rank: rankName(card), suit: suitName(card.slice(-1)) });

/** Such as "el rey de oros" or "la sota de copas". @param {string} card */
export function theCard(card) {
  const names = { rank: rankName(card), suit: suitName(card.slice(-1)) };
  return parseInt(card) === 10 ? t("the Sota of {suit}", names) : t("the {rank} of {suit}", names);
}

/** Where a seat is, seen from mine. Play goes to the right. @type {(seat: number, from: Viewpoint) => Place} */
export function placeOf(seat, from) {
  /** @type {Place[]} */
  const places = from.rules.players === 2 ? ["me", "rival"] : ["me", "right", "partner", "left"];
  return places[(seat - from.seat + places.length) % places.length];
}

/** A seat's label. @type {(seat: number, from: Viewpoint) => string} */
export function seatName(seat, from) {
  const sides = { left: tc("seat", "Left"), right: tc("seat", "Right"), rival: tc("seat", "Rival") };
  const names = { me: tc("seat", "You"), partner: tc("seat", "Partner"), ...sides };
  return (seat !== from.seat && from.names?.[seat]) || names[placeOf(seat, from)];
}

/** Another seat, in a sentence. @type {(seat: number, from: Viewpoint) => string} */
export function who(seat, from) {
  const sides = { left: t("the rival on your left"), right: t("the rival on your right"), rival: t("your rival") };
  return from.names?.[seat] || { me: "", partner: t("your partner"), ...sides }[placeOf(seat, from)];
}

/** @type {(value: number, decimals?: number) => string} */
export const number = (value, decimals = 0) =>
  value.toLocaleString(language, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** What was typed, without the marks between thousands: "10.000" is "10000". @param {string} text */
export const ungrouped = (text) => text.trim().replace(/^\d{1,3}([.,\s]\d{3})+$/, (all) => all.replace(/\D/g, ""));

/** Only what is certain is 0% or 100%. @type {(rate: number, decimals?: number) => string} */
export function percent(rate, decimals = 0) {
  const edge = Math.min(rate, 1 - rate);
  if (edge > 0 && edge < 0.005) [rate, decimals] = [Math.min(Math.max(rate, 0.001), 0.999), 1];
  return t("{number}%", { number: number(100 * rate, decimals) });
}

/** A share of games, as so many in 100. @param {number} rate */
export const inHundred = (rate) => number(100 * rate, 1);

/** The 95% interval of a rate, to follow its value; nothing if it is exact. @param {Estimate} rate */
export const interval = ({ low, high }) =>
  low < high ? ` ${t("({low} to {high})", { low: inHundred(low), high: inHundred(high) })}` : "";

/** A moment to come, such as "in 3 days". @param {number} time in seconds since 1970 */
export function fromNow(time) {
  const minutes = Math.max((1000 * time - Date.now()) / 60_000, 1);
  /** @type {[Intl.RelativeTimeFormatUnit, number]} */
  const [unit, size] = minutes < 60 ? ["minute", 1] : minutes < 23 * 60 ? ["hour", 60] : ["day", 24 * 60];
  return new Intl.RelativeTimeFormat(language).format(Math.round(minutes / size), unit);
}
