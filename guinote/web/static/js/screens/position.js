/** A position from memory, tapped in. The URL holds all of it, so the address bar is its link. */

import { api, reasonOf } from "../api.js";
import { button, download, fill, h, redraw } from "../dom.js";
import { card, chip } from "../parts/cards.js";
import { alertBox, checkbox, copyable, field, fold, segments, select, textInput } from "../parts/controls.js";
import { NUMBERS, SUITS, suitSign } from "../parts/deck.js";
import { reasoning, verdict } from "../parts/advice.js";
import { JobPanel } from "../parts/job.js";
import { foldedRules, inFull, myRules } from "../parts/rules.js";
import { cardName, t } from "../words.js";

const PILES = ["hand", "pinta", "table", "gone"];
const OTHERS = ["next", "partner", "previous"];
const DECK = SUITS.flatMap((suit) => NUMBERS.map((number) => `${number}${suit}`));
const EXAMPLE = "preset=aragon&trick=8&hand=3o+12c+4e&pinta=5o&gone=1o+12o+7o+1e+1c&ours=54&theirs=40";

/** @param {Visit} visit */
export function position({ root, query, about, signal }) {
  const panel = new JobPanel(signal);
  const [picker, facts, shared] = [h("div", { class: "picker" }), h("div", { class: "fields" }), h("div")];
  const ask = button(t("position.ask"), advise, { class: "primary", id: "advise" });
  const isRule = (/** @type {string} */ key) => key === "preset" || Object.hasOwn(about.options, key);
  /** @type {Options} */
  let rules = query.has("preset")
    ? Object.fromEntries([...query].filter(([key]) => isRule(key)).map(([key, text]) => [key, parsed(text)]))
    : myRules();
  let pile = "hand";
  const folds = { more: ["vueltas", "sung", ...OTHERS].some((key) => query.has(key)) };

  /** Cards, or suits. @param {string} key */
  const listed = (key) =>
    (query.get(key) ?? "").split(" ").filter((name) => (PILES.includes(key) ? [...DECK, "?"] : SUITS).includes(name));
  const size = (/** @type {string} */ option) => Number(inFull(rules, about)[option]) || 4;
  const trick = () => Number(query.get("trick") ?? 1);
  const handSize = () => Math.min(size("hand_size"), 40 / size("players") - trick() + 1);
  const others = () => (size("players") === 2 ? ["next"] : OTHERS);

  /** @type {(key: string, value: string) => void} */
  function note(key, value) {
    if (value) query.set(key, value);
    else query.delete(key);
    for (const old of [...query.keys()].filter(isRule)) query.delete(old);
    for (const [name, each] of Object.entries(rules)) query.set(name, String(each));
    history.replaceState(null, "", `#/position?${query}`);
    panel.clear();
    fill(shared);
  }

  /** @type {(key: string, value: string) => void} */
  function set(key, value) {
    note(key, value);
    draw();
  }

  /** @type {(key: string, name: string) => string} */
  const toggled = (key, name) =>
    (listed(key).includes(name) ? listed(key).filter((each) => each !== name) : [...listed(key), name]).join(" ");

  /** A card is in one pile only, but the pinta may since have been drawn or played. @param {string} name */
  function tap(name) {
    const into = pile;
    for (const other of PILES) {
      if (![into, other].includes("pinta") && other !== into && listed(other).includes(name))
        note(other, toggled(other, name));
    }
    note(into, into === "pinta" && !listed(into).includes(name) ? name : toggled(into, name));
    if (into === "hand" && listed("hand").length === handSize() && !query.has("pinta")) pile = "pinta";
    draw();
  }

  /** The keys of a position file. Cards of the hand that are not named are unknown. */
  function described() {
    const hand = listed("hand");
    const lacks = others()
      .filter((who) => listed(who).length)
      .map((who) => [who, listed(who).join(" ")]);
    const scored = query.has("ours") || query.has("theirs");
    return {
      rules,
      trick: trick(),
      pinta: listed("pinta")[0],
      hand: [...hand, ...Array(Math.max(handSize() - hand.length, 0) || 0).fill("?")].join(" "),
      ...Object.fromEntries(
        ["table", "gone", "sung"].filter((key) => listed(key).length).map((key) => [key, listed(key).join(" ")]),
      ),
      score: scored ? ["ours", "theirs"].map((side) => parsed(query.get(side) ?? "0")) : undefined,
      vueltas: query.has("vueltas") || undefined,
      lacks: lacks.length ? Object.fromEntries(lacks) : undefined,
    };
  }

  function advise() {
    const missing = ["hand", "pinta"].find((key) => !listed(key).length);
    if (missing) {
      pile = missing;
      draw();
      return fill(panel.node, alertBox(t(`position.needs_${missing}`)));
    }
    const most = /** @type {Record<string, number>} */ ({ hand: handSize(), table: size("players") - 1 });
    const crowded = Object.keys(most).find((key) => listed(key).length > most[key]);
    if (crowded) return fill(panel.node, alertBox(t(`position.crowded_${crowded}`, { most: most[crowded] })));
    const trump = listed("pinta")[0].slice(-1);
    return panel.run("position/advice", described(), (/** @type {Advice} */ advice) => {
      requestAnimationFrame(() => panel.reveal());
      return [h("h2", {}, verdict(advice, trump)), reasoning(advice, trump)];
    });
  }

  async function save() {
    try {
      download("position.toml", (await api("position/toml", described())).toml);
    } catch (error) {
      fill(shared, alertBox(reasonOf(error)));
    }
  }

  function link() {
    note("trick", String(trick()));
    fill(shared, copyable(t("position.link"), location.href));
  }

  /** @type {(key: string, label: string) => HTMLElement} */
  const suitsRow = (key, label) =>
    h(
      "div",
      { class: "suits", role: "group", "aria-label": label },
      h("span", {}, label),
      SUITS.map((suit) =>
        button(suitSign(suit), () => set(key, toggled(key, suit)), {
          "aria-label": t(`suit.${suit}`),
          "aria-pressed": String(listed(key).includes(suit)),
          "data-key": `${key}-${suit}`,
        }),
      ),
    );

  function draw() {
    const piles = PILES.map(
      (key) =>
        /** @type {const} */ ([
          key,
          t(`position.${key}`) + (key !== "pinta" && listed(key).length ? ` (${listed(key).length})` : ""),
        ]),
    );
    const deck = DECK.map((name) => {
      const where = PILES.filter((key) => listed(key).includes(name));
      return button(chip(name), () => tap(name), {
        "aria-pressed": String(where.includes(pile)),
        class: where.length > 0 && "used",
        "data-key": name,
        "aria-label": [cardName(name), ...where.map((key) => t(`position.${key}`))].join(", "),
      });
    });
    const laid = PILES.filter((key) => key !== "gone").map((key) => {
      const unknown = key === "hand" ? Math.max(handSize() - listed(key).length, 0) || 0 : 0;
      const cards = [...listed(key), ...Array(unknown).fill("?")].map((name) => card(name));
      return h("div", { class: `pile of-${key}` }, h("small", {}, t(`position.${key}`)), h("div", {}, cards));
    });
    const tricks = Array.from(
      { length: 40 / size("players") },
      (_, index) => /** @type {const} */ ([index + 1, t("review.trick", { trick: index + 1 })]),
    );
    const whichTrick = select(tricks, trick(), (each) => set("trick", String(each)), "trick");
    whichTrick.setAttribute("aria-label", t("position.trick"));
    redraw(
      picker,
      h("div", { class: "laid" }, laid, whichTrick),
      segments(
        t("position.piles"),
        piles,
        pile,
        (key) => {
          pile = key;
          draw();
        },
        "pile",
      ),
      h("p", { class: "faint" }, t(`position.help_${pile}`)),
      h("div", { class: "deck" }, deck),
    );
    redraw(
      facts,
      h(
        "div",
        { class: "pair" },
        ["ours", "theirs"].map((side) =>
          field(
            t(`position.${side}`),
            textInput(query.get(side) ?? "", (text) => note(side, text), side, { type: "number", min: 0 }),
          ),
        ),
      ),
      fold(t("position.more"), folds, "more", [
        checkbox(t("position.vueltas"), query.has("vueltas"), (value) => set("vueltas", value ? "1" : ""), "vueltas"),
        suitsRow("sung", t("position.sung")),
        ...others().map((who) => suitsRow(who, t(`position.lacks_${size("players") === 2 ? "rival" : who}`))),
      ]),
    );
  }

  draw();
  fill(
    root,
    h(
      "section",
      {},
      h("h1", {}, t("position.title")),
      h(
        "p",
        {},
        t("position.intro"),
        h("br"),
        h("a", { href: `#/position?${EXAMPLE}` }, t("position.example")),
        " · ",
        h("a", { href: "#/position" }, t("position.clear")),
      ),
      picker,
    ),
    h(
      "section",
      {},
      facts,
      foldedRules(
        about,
        (wanted) => {
          rules = wanted;
          set("trick", String(Math.min(trick(), 40 / size("players"))));
        },
        rules,
      ),
      h(
        "div",
        { class: "actions" },
        ask,
        button(t("position.share"), link, { id: "link" }),
        button(t("position.save"), save, { id: "toml" }),
      ),
      shared,
      panel.node,
    ),
  );
  if (listed("hand").length && listed("pinta").length) advise();
}

/** A value in a URL, as the number or truth that it spells. @type {(text: string) => Value} */
const parsed = (text) => (/^(0|[1-9]\d{0,8}|true|false)$/.test(text) ? JSON.parse(text) : text);
