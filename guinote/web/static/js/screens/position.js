/** A position from memory, tapped in. The URL holds all of it, so the address bar is its link. */

import { api, reasonOf, recall, remember } from "../api.js";
import { button, download, fill, h, redraw } from "../dom.js";
import { card, pile, wholeDeck } from "../parts/cards.js";
import { alertBox, checkbox, copyable, field, fold, segments, select, textInput } from "../parts/controls.js";
import { DECK, SUITS, suitSign } from "../parts/deck.js";
import { reasoning, verdict } from "../parts/advice.js";
import { JobPanel } from "../parts/job.js";
import { foldedRules, inFull, myRules } from "../parts/rules.js";
import { cardName, suitName, t, tc, ungrouped } from "../words.js";

const PILES = ["hand", "pinta", "table", "gone"];
const OTHERS = ["next", "partner", "previous"];
const EXAMPLE = "preset=aragon&trick=8&hand=3o+12c+4e&pinta=5o&gone=1o+12o+7o+1e+1c&ours=54&theirs=40";

/** @returns {Record<string, string>} */
const pileNames = () => ({
  hand: t("My hand"),
  pinta: tc("field", "Pinta"),
  table: tc("field", "Table"),
  gone: tc("field", "Gone"),
});

/** @returns {Record<string, string>} */
const pileHelp = () => ({
  hand: t("Tap the cards in your hand. Those that you leave out count as any card."),
  pinta: t("Tap the pinta, or any trump if it has been drawn."),
  table: t("Tap the cards of this trick in the order played. None, if you lead."),
  gone: t("Tap the cards that you remember from earlier tricks."),
});

/** @type {(players: number) => Record<string, string>} */
const lackLabels = (players) => ({
  next: players === 2 ? t("My rival has no") : t("The player on my right has no"),
  partner: t("My partner has no"),
  previous: t("The player on my left has no"),
});

/** With no position in the URL, it is the last one worked on. Its rules are its own. @param {Visit} visit */
export function position({ root, query: given, about, signal }) {
  const query = given.toString() ? given : new URLSearchParams(recall("position", ""));
  const panel = new JobPanel(signal);
  const [picker, facts, shared] = [h("div", { class: "picker" }), h("div", { class: "fields" }), h("div")];
  const ask = button(t("Advise me"), advise, { class: "primary", id: "advise" });
  const isRule = (/** @type {string} */ key) => key === "preset" || Object.hasOwn(about.options, key);
  /** @type {Options} */
  let rules = query.has("preset")
    ? Object.fromEntries([...query].filter(([key]) => isRule(key)).map(([key, text]) => [key, parsed(text)]))
    : myRules();
  let into = "hand";
  const folds = { more: ["vueltas", "leader", "sung", ...OTHERS].some((key) => query.has(key)) };

  /** Cards, or suits. @param {string} key */
  const listed = (key) =>
    (query.get(key) ?? "").split(" ").filter((name) => (PILES.includes(key) ? [...DECK, "?"] : SUITS).includes(name));
  const size = (/** @type {string} */ option) => Number(inFull(rules, about)[option]) || 4;
  const trick = () => Number(query.get("trick") ?? 1);
  const handSize = () => Math.min(size("hand_size"), 40 / size("players") - trick() + 1);
  const others = () => (size("players") === 2 ? ["next"] : OTHERS);
  const afterTrick = () => size("players") === 4 && trick() > 1 && !listed("table").length;

  /** If the partner has led, a cante in the hand could have been sung just before. */
  function couldHaveSung() {
    const { figures, partner_sings } = inFull(rules, about);
    const pair = (/** @type {string} */ suit) =>
      [12, figures === "caballo" ? 11 : 10].every((rank) => listed("hand").includes(rank + suit));
    const unsung = SUITS.some((suit) => pair(suit) && !listed("sung").includes(suit));
    return Boolean(partner_sings) && unsung && size("players") === 4 && trick() > 1 && listed("table").length === 2;
  }

  function askAboutCante() {
    note("table", "");
    note("leader", "partner");
    folds.more = true;
    advise();
  }

  /** @type {(key: string, value: string) => void} */
  function note(key, value) {
    if (value) query.set(key, value);
    else query.delete(key);
    for (const old of [...query.keys()].filter(isRule)) query.delete(old);
    for (const [name, each] of Object.entries(rules)) query.set(name, String(each));
    history.replaceState(null, "", `#/position?${query}`);
    remember("position", String(query));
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
    for (const other of PILES) {
      if (![into, other].includes("pinta") && other !== into && listed(other).includes(name))
        note(other, toggled(other, name));
    }
    note(into, into === "pinta" && !listed(into).includes(name) ? name : toggled(into, name));
    if (into === "hand" && listed("hand").length === handSize() && !query.has("pinta")) into = "pinta";
    draw();
  }

  /** The keys of a position file. Cards of the hand that are not named are unknown. */
  function described() {
    const hand = listed("hand");
    const lacks = others()
      .filter((who) => listed(who).length)
      .map((who) => [who, listed(who).join(" ")]);
    const scored = query.has("ours") && query.has("theirs");
    return {
      rules,
      trick: trick(),
      pinta: listed("pinta")[0],
      hand: [...hand, ...Array(Math.max(handSize() - hand.length, 0) || 0).fill("?")].join(" "),
      ...Object.fromEntries(
        ["table", "gone", "sung"].filter((key) => listed(key).length).map((key) => [key, listed(key).join(" ")]),
      ),
      score: scored ? ["ours", "theirs"].map((side) => parsed(ungrouped(query.get(side) ?? ""))) : undefined,
      leader: (afterTrick() && query.has("leader") && "partner") || undefined,
      vueltas: query.has("vueltas") || undefined,
      lacks: lacks.length ? Object.fromEntries(lacks) : undefined,
    };
  }

  /** What the form itself can see is wrong. */
  function fault() {
    const [hand, table, gone] = [handSize(), size("players") - 1, size("players") * (trick() - 1)];
    if (!listed("hand").length) return t("Tap at least one card of your hand.");
    if (!listed("pinta").length) return t("Tap the pinta, so that trumps are known.");
    if (listed("hand").length > hand)
      return t("Too many cards in your hand: at this trick you hold {hand}. Take some out, or change the trick.", {
        hand,
      });
    if (listed("table").length > table)
      return t("Too many cards on the table: at your turn there are at most {table}.", { table });
    if (listed("gone").length > gone)
      return t(
        "Too many cards are gone: by this trick only {gone} have been played. Take some out, or change the trick.",
        { gone },
      );
    if (["ours", "theirs"].some((side) => !/^\d{1,4}$/.test(ungrouped(query.get(side) ?? "0"))))
      return t("Write each side's points as a whole number, such as 54.");
    if (query.has("ours") !== query.has("theirs"))
      return t("Give both sides' points, or neither. If a side has none, put 0.");
    return (
      query.has("vueltas") &&
      !query.has("ours") &&
      t("In the vueltas the score decides everything: give both sides' points.")
    );
  }

  function advise() {
    const wrong = fault();
    into = ["hand", "pinta"].find((key) => !listed(key).length) ?? into;
    draw();
    if (wrong) return fill(panel.node, alertBox(wrong));
    const trump = listed("pinta")[0].slice(-1);
    return panel.run("position/advice", described(), (/** @type {Advice} */ advice) => {
      requestAnimationFrame(() => panel.reveal());
      const cante = button(t("And the cante, before my partner led?"), askAboutCante, { class: "wide", id: "cante" });
      return [h("h2", {}, verdict(advice, trump)), couldHaveSung() && cante, reasoning(advice, trump)];
    });
  }

  async function save() {
    const wrong = fault();
    if (wrong) return fill(shared, alertBox(wrong));
    try {
      download(`${tc("file name", "position")}.toml`, (await api("position/toml", described())).toml);
    } catch (error) {
      fill(shared, alertBox(reasonOf(error)));
    }
  }

  function link() {
    note("trick", String(trick()));
    fill(shared, copyable(t("The link to this position"), location.href));
  }

  /** @type {(key: string, label: string) => HTMLElement} */
  const suitsRow = (key, label) =>
    h(
      "div",
      { class: "suits", role: "group", "aria-label": label },
      h("span", {}, label),
      SUITS.map((suit) =>
        button(suitSign(suit), () => set(key, toggled(key, suit)), {
          "aria-label": suitName(suit),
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
          pileNames()[key] + (key !== "pinta" && listed(key).length ? ` (${listed(key).length})` : ""),
        ]),
    );
    const deck = wholeDeck(tap, (name) => {
      const where = PILES.filter((key) => listed(key).includes(name));
      return {
        "aria-pressed": String(where.includes(into)),
        class: where.length > 0 && "used",
        "aria-label": [cardName(name), ...where.map((key) => pileNames()[key])].join(", "),
      };
    });
    const laid = PILES.filter((key) => key !== "gone").map((key) => {
      const unknown = key === "hand" ? Math.max(handSize() - listed(key).length, 0) || 0 : 0;
      const cards = [...listed(key), ...Array(unknown).fill("?")].map((name) => card(name));
      return pile(key, pileNames()[key], cards);
    });
    const tricks = Array.from(
      { length: 40 / size("players") },
      (_, index) => /** @type {const} */ ([index + 1, t("Trick {trick}", { trick: index + 1 })]),
    );
    const whichTrick = select(tricks, trick(), (each) => set("trick", String(each)), "trick");
    whichTrick.setAttribute("aria-label", t("Which trick this is"));
    redraw(
      picker,
      h("div", { class: "laid" }, laid, whichTrick),
      segments(
        t("Where the cards that you tap go"),
        piles,
        into,
        (key) => {
          into = key;
          draw();
        },
        "pile",
      ),
      h("p", { class: "faint" }, pileHelp()[into]),
      deck,
    );
    redraw(
      facts,
      h(
        "div",
        { class: "pair" },
        Object.entries({ ours: t("Our points"), theirs: t("Their points") }).map(([side, label]) =>
          field(
            label,
            textInput(query.get(side) ?? "", (text) => note(side, text.trim()), side, { inputmode: "numeric" }),
          ),
        ),
      ),
      fold(t("Vueltas, cantes and missing suits"), folds, "more", [
        checkbox(
          t("We are in the vueltas"),
          query.has("vueltas"),
          (value) => set("vueltas", value ? "1" : ""),
          "vueltas",
        ),
        afterTrick() &&
          checkbox(
            t("My partner has just taken a trick, and has yet to lead"),
            query.has("leader"),
            (value) => set("leader", value ? "partner" : ""),
            "leader",
          ),
        suitsRow("sung", t("Already sung")),
        ...others().map((who) => suitsRow(who, lackLabels(size("players"))[who])),
      ]),
    );
  }

  remember("position", String(query));
  draw();
  fill(
    root,
    h(
      "section",
      {},
      h("h1", {}, t("What should I play?")),
      h(
        "p",
        {},
        t("Tap in your hand, the pinta and whatever you remember."),
        h("br"),
        h("a", { href: `#/position?${EXAMPLE}` }, t("See an example")),
        " · ",
        h("a", { href: "#/position?trick=1" }, t("Start again")),
      ),
      picker,
    ),
    h(
      "section",
      {},
      facts,
      foldedRules(about, rules, (wanted) => {
        rules = wanted;
        set("trick", String(Math.min(trick(), 40 / size("players"))));
      }),
      h(
        "div",
        { class: "actions" },
        ask,
        button(t("Link"), link, { id: "link" }),
        button(t("Download"), save, { id: "toml" }),
      ),
      shared,
      panel.node,
    ),
  );
  if (listed("hand").length && listed("pinta").length) advise();
}

/** A value in a URL, as the number or truth that it spells. @type {(text: string) => Value} */
const parsed = (text) => (/^(0|[1-9]\d{0,8}|true|false)$/.test(text) ? JSON.parse(text) : text);
