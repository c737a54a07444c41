/** The first screen: sit down with one tap, or set the table first. */

import { api, reasonOf, recall, remember } from "../api.js";
import { button, fill, h } from "../dom.js";
import { card } from "../parts/cards.js";
import { alertBox, field, playerField, select } from "../parts/controls.js";
import { inFull, keepRules, myRules, rulesForm, rulesName } from "../parts/rules.js";
import { t, tc } from "../words.js";
import { PACES } from "./game.js";
import { gameLink } from "./library.js";

/** Who plays with and against the user, where they have chosen. */
export const lineup = () => ({ partner: recall("partner", "") || undefined, rival: recall("rival", "") || undefined });

/** @param {Visit} visit */
export async function home({ root, about }) {
  const [summary, trouble, help] = [h("p", { class: "faint" }), h("div"), h("div")];
  const [partner, rival] = Object.entries({ partner: t("Your partner"), rival: t("Against") }).map(([role, label]) =>
    playerField(label, role, about, recall(role, ""), (name) => {
      remember(role, name);
      describe();
    }),
  );
  const start = button(tc("tab", "Play"), sitDown, { class: "primary big", id: "start" });

  function describe() {
    const [rules, against] = [rulesName(myRules(), about), about.players[lineup().rival ?? ""]?.label];
    summary.textContent = against ? t("{rules}, against “{rival}”", { rules, rival: against }) : rules;
    partner.hidden = inFull(myRules(), about).players === 2;
    fill(
      help,
      howToPlay(inFull(myRules(), about)).map((sentences) => h("p", {}, sentences.filter(Boolean).join(" "))),
    );
  }

  async function sitDown() {
    if (start.disabled) return;
    start.disabled = true;
    scrollTo(0, 0);
    fill(
      trouble,
      h("p", { class: "loading" }, t("Shuffling. The very first time, the engine takes a minute to get ready.")),
    );
    try {
      location.hash = `#/play/${(await api("games", { rules: myRules(), ...lineup() })).id}?new`;
    } catch (error) {
      start.disabled = false;
      fill(trouble, alertBox(reasonOf(error)));
    }
  }

  /** @type {Listing} */
  const { unfinished } = await api("games/list", {});
  /** @type {[number, string][]} */
  const paces = [
    [PACES.slow, tc("pace", "Slow")],
    [PACES.normal, tc("pace", "Normal")],
    [PACES.fast, tc("pace", "Fast")],
  ];
  const pace = select(paces, recall("pace", PACES.normal), (each) => remember("pace", each), "pace");
  const fan = ["1e", "11b", "1o", "10c", "12c"].map((name) => card(name));
  describe();
  fill(root, [
    h("div", { class: "hero" }, [
      h("div", { class: "fan", "aria-hidden": "true" }, fan),
      h("h1", {}, "Guiñote"),
      h("p", {}, t("Play, see where you went wrong, and find out what works.")),
      start,
      summary,
      trouble,
    ]),
    unfinished.length > 0 &&
      h(
        "section",
        {},
        h("h2", {}, t("Go on with a game")),
        unfinished.map((each) => gameLink(each, about, true)),
      ),
    h("details", { class: "panel", id: "setup" }, [
      h("summary", {}, t("Players, rules and pace")),
      rulesForm(about, myRules(), (rules) => {
        keepRules(rules);
        describe();
      }),
      h("div", { class: "fields" }, [
        partner,
        rival,
        field(t("Pace of the others' cards"), pace),
        button(tc("tab", "Play"), sitDown, { class: "primary" }),
      ]),
    ]),
    h("details", { class: "panel", id: "help" }, h("summary", {}, t("How to play")), help),
  ]);
}

/** The sentences of each paragraph, under the rules in force. @param {Options} rules */
function howToPlay(rules) {
  const figures = [tc("rank", "Sota"), tc("rank", "Caballo")];
  const [fourth, fifth] = rules.figures === "caballo" ? figures.reverse() : figures;
  const points = String(rules.card_points).split(/\D+/);
  const ranks = [tc("rank", "As"), tc("rank", "Tres"), tc("rank", "Rey"), fourth, fifth];
  const numbers = Object.fromEntries(Object.entries(rules).map(([name, value]) => [name, String(value)]));
  const words = {
    ...numbers,
    figure: fourth,
    cards: ranks.map((rank, place) => `${rank} (${points[place]})`).join(", "),
  };
  const stock = Number(rules.hand_size) * Number(rules.players) < 40;
  return [
    [
      t("The first side to {target} points wins the game.", words),
      t("If neither gets there in one deal, another is dealt: the vueltas, which stop as soon as one does."),
    ],
    [
      t("From the strongest, with their points: {cards}, and then 7, 6, 5, 4 and 2, worth nothing.", words),
      t("The last trick is worth {ultimas}.", words),
    ],
    [
      t(
        "The card turned up, the pinta, sets trumps. The highest trump takes a trick, or else the highest card of the suit led.",
      ),
      stock && t("While there are cards to draw, play whatever you like."),
    ],
    [
      rules.partner_sings && rules.players === 4
        ? t("After your side takes a trick, you may sing.")
        : t("After you take a trick, you may sing."),
      t("The Rey and {figure} of a suit are worth {veinte}, or {cuarenta} in trumps.", words),
      rules.cantes_per_trick === "one" && t("You may sing only once after each trick."),
      !rules.sing_in_arrastre && t("There is no singing in the arrastre."),
      rules.tute && t("Four of either of those figures in one hand are tute, and win the game."),
      stock && rules.swap_seven === "any" && t("You may then also swap the 7 of trumps for the pinta."),
      stock &&
        rules.swap_seven === "scoring" &&
        t("You may then also swap the 7 of trumps for a pinta that has points."),
    ],
    rules.arrastre
      ? [
          stock
            ? t("Once nothing is left to draw, in the arrastre, you must follow suit, or else trump.")
            : t("All the cards are dealt, so the arrastre starts at once: you must follow suit, or else trump."),
          rules.must_beat && t("You must beat the trick if you can."),
          rules.undertrump && t("You must trump even if your trump cannot win."),
          rules.partner_exempt && rules.players === 4 && t("You need not beat or trump your partner's trick."),
          t("Cards that you may not play are dimmed: tap one to see why."),
        ]
      : [t("There is no duty to follow suit, even at the end.")],
    [t("Tap a card to play it, and the table to hurry the others. On a keyboard, use the arrow keys and Enter.")],
  ];
}
