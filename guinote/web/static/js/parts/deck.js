/** The faces of the forty cards, laid out from the pieces in deck.svg. */

import { svg } from "../dom.js";

export const SUITS = ["o", "c", "e", "b"];
export const DECK = SUITS.flatMap((suit) => [1, 2, 3, 4, 5, 6, 7, 10, 11, 12].map((number) => `${number}${suit}`));

/** @typedef {[x: number, y: number, scale: number, turn?: number]} Pip */

/** @type {(xs: number[], ys: number[], scale: number) => Pip[]} */
const grid = (xs, ys, scale) => ys.flatMap((y) => xs.map((x) => /** @type {Pip} */ ([x, y, scale])));

/** Swords and clubs in the lower half of a card point down. @type {(xs: number[], scale: number) => Pip[]} */
const opposed = (xs, scale) =>
  xs.flatMap(
    (x) =>
      /** @type {Pip[]} */ ([
        [x, 155 - 60 * scale - 4, scale],
        [x, 155 + 60 * scale + 4, scale, 180],
      ]),
  );

/** @type {Record<number, Pip[]>} */
const ROUND = {
  2: grid([100], [94, 216], 1.55),
  3: [
    [136, 70, 1.25],
    [100, 155, 1.25],
    [64, 240, 1.25],
  ],
  4: grid([59, 141], [100, 210], 1.2),
  5: [...grid([57, 143], [88, 222], 1.05), [100, 155, 1.05]],
  6: grid([60, 140], [88, 165, 242], 0.98),
  7: [...grid([55, 145], [80, 168, 232], 0.9), [100, 124, 0.9]],
};

/** @type {Record<number, Pip[]>} */
const LONG = {
  2: [
    [68, 160, 1.7],
    [132, 150, 1.7, 180],
  ],
  3: [
    [48, 165, 1.4],
    [100, 155, 1.4, 180],
    [152, 145, 1.4],
  ],
  4: opposed([68, 132], 1.02),
  5: [...opposed([52, 148], 0.86), [100, 155, 0.95]],
  6: opposed([50, 100, 150], 0.86),
  7: [...opposed([40, 160], 0.8), ...opposed([100], 0.72).map(apart), [100, 155, 0.72, 90]],
};

/** Makes room in the middle for the seventh. @type {(pip: Pip) => Pip} */
function apart([x, y, scale, turn]) {
  return [x, y + 26 * Math.sign(y - 155), scale, turn];
}

/** @type {Record<string, Record<number, Pip[]>>} */
const PIPS = {
  o: ROUND,
  c: {
    ...ROUND,
    3: [[100, 92, 1.3], ...grid([58, 142], [212], 1.3)],
    5: [...grid([54, 146], [88, 226], 0.98), [100, 157, 0.98]],
    7: [...grid([72, 128], [86, 236], 0.92), ...grid([45, 100, 155], [161], 0.92)],
  },
  e: LONG,
  b: {
    ...LONG,
    3: [
      [76, 174, 1.6, -24],
      [124, 174, 1.6, 24],
      [100, 150, 1.85],
    ],
  },
};

/** Each suit's ink, its figures' clothes, and where their hand holds its sign. */
const LOOKS = /** @type {Record<string, {ink: string, fill: string, color: string, held: Pip}>} */ ({
  o: { ink: "#7a4d00", fill: "#e9a616", color: "#7b3f98", held: [48, 116, 1.02] },
  c: { ink: "#ab1f17", fill: "#cf2f24", color: "#2f7f8a", held: [48, 117, 1] },
  e: { ink: "#174f91", fill: "#2c74c4", color: "#cf2f24", held: [48, 115, 0.95] },
  b: { ink: "#1d6326", fill: "#3c9a3f", color: "#d9731a", held: [48, 116, 0.98] },
});

/** Clubs are green, but brown down the middle so that they can be counted. Other signs have their own colours. */
const WOODS = ["#3c9a3f", "#b9772a"];

/** @type {(id: string, more?: import("../dom.js").Attributes) => Element} */
const piece = (id, more = {}) => svg("use", { href: `/static/deck.svg#${id}`, ...more });

/** @type {(suit: string, pip: Pip, wood?: string) => Element} */
const sign = (suit, [x, y, scale, turn = 0], wood = WOODS[0]) =>
  piece(`sign-${suit}`, { fill: wood, transform: `translate(${x} ${y}) rotate(${turn}) scale(${scale})` });

/** The frame tells the suit by its breaks: none for oros, then one, two and three. @param {string} suit */
function frame(suit) {
  const breaks = SUITS.indexOf(suit);
  const stretch = (178 - 16 * breaks) / (breaks + 1);
  const edge = `h${stretch}${`m16 0h${stretch}`.repeat(breaks)}`;
  const d = `M11 11${edge}M11 299${edge}M11 11v288M189 11v288`;
  return svg("path", { d, fill: "none", stroke: "#2b2118", "stroke-width": 2.2, "stroke-linecap": "square" });
}

/** @type {(number: number, suit: string) => Element[]} */
function picture(number, suit) {
  if (number === 1) return [piece(`ace-${suit}`)];
  if (number < 10) return PIPS[suit][number].map((pip) => sign(suit, pip, WOODS[pip[0] === 100 ? 1 : 0]));
  const { fill, color, held } = LOOKS[suit];
  const grip = [sign(suit, held), piece("hand")];
  // The rider holds his sign above the horse's head.
  const raised = number === 11 ? "translate(34 -11) scale(.72)" : null;
  return [piece(`figure-${number}`, { fill, color }), svg("g", { transform: raised }, grip)];
}

/** @type {(...children: Element[]) => Element} */
const blank = (...children) =>
  svg(
    "svg",
    { viewBox: "0 0 200 310", "aria-hidden": "true" },
    svg("rect", { x: 1, y: 1, width: 198, height: 308, rx: 14, fill: "#fffcf2", stroke: "#8d8676", "stroke-width": 2 }),
    children,
  );

/** The face of a card such as `12o`. @param {string} name */
export function face(name) {
  const [number, suit] = [parseInt(name), name.slice(-1)];
  const index = svg("text", { x: 16, y: 48, class: "index", fill: LOOKS[suit].ink }, number);
  return blank(frame(suit), ...picture(number, suit), index);
}

export const back = () => blank(piece("back"));

/** A suit's sign alone, to stand in a line of text. @param {string} suit */
export const suitSign = (suit) =>
  svg(
    "svg",
    { viewBox: "-36 -36 72 72", class: "sign", "aria-hidden": "true" },
    sign(suit, "oc".includes(suit) ? [0, 0, 1] : [0, 0, 0.72, 40]),
  );
