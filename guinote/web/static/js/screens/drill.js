/** Drills: the person's own mistakes when they are due, and fresh problems. */

import { api, reasonOf } from "../api.js";
import { button, fill, h } from "../dom.js";
import { reasoning } from "../parts/advice.js";
import { chip, dutyText, handBox, handCard, spread } from "../parts/cards.js";
import { alertBox } from "../parts/controls.js";
import { DECK } from "../parts/deck.js";
import { felt, scoreboard, tableBox } from "../parts/felt.js";
import { JobPanel } from "../parts/job.js";
import { myRules } from "../parts/rules.js";
import { capital, fromNow, listOf, t, theCard, tn } from "../words.js";

/** The parts of the game, for fresh problems. */
export const topics = () => ({
  leading: t("Leading, with a stock"),
  following: t("Take, trump or duck"),
  arrastre: t("The arrastre"),
  vueltas: t("The vueltas"),
});

/** The book's chapter on a turn. @param {View} view */
const chapterOn = ({ deal, arrastre, table }) =>
  deal > 1 ? "vueltas" : arrastre ? "trumps" : table.length ? "tricks" : "leads";

/** @param {DrillCounts} counts */
export function drillsToCome({ due, total, next }) {
  if (due) return tn("{count} drill is waiting for you.", "{count} drills are waiting for you.", due);
  if (total && next) return t("You have done them all. The next comes back {when}.", { when: fromNow(next) });
  return t("There are none yet. The clear mistakes of your finished games will come back here as problems.");
}

/** With a `topic`, fresh problems; else those that are due. @param {Visit} visit */
export async function drill(visit) {
  const { root, id, query, signal } = visit;
  const [topic, panel] = [Object.keys(topics()).find((each) => each === query.get("topic")), new JobPanel(signal)];
  if (topic && !id) {
    fill(root, h("h1", {}, t("Looking for a problem")), panel.node);
    return panel.run("drills", { rules: myRules(), topic }, (made) => {
      location.replace(`#/drill/${made.id}?topic=${encodeURIComponent(topic)}`);
      return [];
    });
  }
  /** @type {DrillCounts & {drill: Drill | null}} */
  const { drill: problem, ...counts } = await api(id ? `drills/${id}` : "drills");
  if (!problem) {
    const back = h("a", { class: "button", href: "#/progress" }, t("Back to your progress"));
    return fill(root, h("h1", {}, t("Drills")), h("p", {}, drillsToCome(counts)), back);
  }
  const { view, illegal, moves, gone } = problem;
  const [table, hand, said] = [tableBox(), handBox(), h("div", { class: "comment", "aria-live": "polite" })];
  const question = h("p", { class: "asked" }, view.table.length ? t("What do you play?") : t("What do you lead?"));
  const left = !topic && h("div", { class: "tally" }, tn("{count} to do", "{count} to do", counts.due));
  let chosen = "";

  /** @param {string[]} accepted */
  function drawHand(accepted) {
    const cards = view.hand.map((name) => {
      const why = dutyText(illegal[name], view);
      const classes = [accepted.includes(name) && "best", name === chosen && !accepted.includes(name) && "wrong"];
      const tap = () => chosen || (why ? fill(said, h("p", { class: "urgent" }, why)) : answer(name));
      return handCard(name, tap, { playable: !why && !chosen, why, classes });
    });
    spread(hand, cards).classList.toggle("live", !chosen);
  }

  function another() {
    if (topic) return (location.hash = `#/drill?topic=${encodeURIComponent(topic)}`);
    dispatchEvent(new Event("hashchange"));
  }

  /** @param {string} name */
  async function answer(name) {
    chosen = name;
    try {
      /** @type {{accepted: string[], played: string | null, next: number}} */
      const { accepted, played, next } = await api(`drills/${problem?.id}`, { moves, card: name });
      const [right, cards] = [accepted.includes(name), listOf(accepted.map(theCard))];
      const good = capital(tn("{cards} is the card.", "{cards} are all good.", accepted.length, { cards }));
      const past = played ? t("In the game you played {card}.", { card: theCard(played) }) : "";
      drawHand(accepted);
      fill(said, [
        h("div", { class: `judged ${right ? "sound" : "blunder"}` }, [
          h("p", {}, h("b", {}, right ? t("Right!") : t("Not that one.")), ` ${good}`),
          h("p", { class: "faint" }, `${past} ${t("It comes back {when}.", { when: fromNow(next) })}`),
        ]),
        button(t("Next problem"), another, { class: "primary wide", id: "another" }),
      ]);
      said.scrollIntoView({ block: "nearest" });
      panel.run(`drills/${problem?.id}/reasons`, { moves }, (advice) => [
        reasoning(advice, view.trump),
        h("p", {}, h("a", { href: `#/book/${chapterOn(view)}` }, t("Read the chapter on this"))),
      ]);
    } catch (error) {
      chosen = "";
      fill(said, alertBox(reasonOf(error)));
    }
  }

  drawHand([]);
  fill(said, question);
  fill(table, felt(view, problem));
  const out = DECK.filter((name) => gone.includes(name)).map(chip);
  fill(root, [
    h("h1", { class: "unseen" }, t("Drills")),
    h(
      "section",
      {},
      h("div", { class: "board" }, scoreboard(view.score, problem, left || undefined), table, hand),
      said,
    ),
    h(
      "section",
      {},
      out.length > 0 && h("p", { class: "gone" }, h("small", {}, t("Already played:")), out),
      panel.node,
    ),
  ]);
}
