/** A game gone over card by card, with its chart, marks and reasons. */

import { api, reasonOf } from "../api.js";
import { button, download, fill, h, redraw } from "../dom.js";
import { card, spread } from "../parts/cards.js";
import { alertBox, checkbox, field, select } from "../parts/controls.js";
import { felt, scoreboard, told } from "../parts/felt.js";
import { JobPanel } from "../parts/job.js";
import { chanceChart, judged, markLink, totals } from "../parts/judgements.js";
import { placeOf, t } from "../words.js";
import { company } from "./home.js";

/** @param {string} id */
export async function downloadRecord(id) {
  download("game.json", `${JSON.stringify(await api(`games/${id}/record`))}\n`);
}

/** @param {Visit} visit */
export async function review({ root, id, query, signal }) {
  /** @type {Story} */
  const story = await api(`games/${id}/steps`, { seat: query.get("seat") });
  const panel = new JobPanel(signal);
  const screen = new ReviewScreen(root, story, panel.node);
  screen.go(query.has("step") ? Number(query.get("step")) : (screen.ownTurns[0] ?? 0));
  addEventListener("keydown", (event) => screen.press(event), { signal });

  async function judge() {
    screen.pending = true;
    const done = await panel.run(`games/${id}/review`, { seat: story.seat }, (result) => screen.findings(result));
    screen.pending = false;
    if (!done) panel.node.append(button(t("retry"), judge));
  }

  await judge();
}

class ReviewScreen {
  #board = h("div", { class: "board" });
  #comment = h("div", { class: "comment", "aria-live": "polite" });
  #chart = h("div");
  #marks = h("div", { class: "marks" });
  #trouble = h("div");
  #pending = h("p", { class: "faint" }, t("review.pending"));
  #slider = h("input", { type: "range", "aria-label": t("review.slider") });
  #onward = button(t("review.play_on"), () => this.#playOn(), { id: "play-on" });
  #now = 0;
  #openHands = false;
  /** @type {Review | null} */
  #review = null;

  /** @param {HTMLElement} root @param {Story} story @param {Node} findings */
  constructor(root, story, findings) {
    const { id, steps, seat } = (this.story = story);
    this.ownTurns = [...steps.keys()].filter((step) => steps[step].card && steps[step].view.turn === seat);
    this.#slider.max = String(steps.length - 1);
    this.#slider.oninput = () => this.go(this.#slider.valueAsNumber);
    /** @type {(key: string, sign: string, to: () => number) => HTMLElement} */
    const stepper = (key, sign, to) =>
      button(sign, () => this.go(to()), {
        "aria-label": t(`review.${key}`),
        title: t(`review.${key}`),
        "data-key": key,
      });
    const steppers = h("div", { class: "stepper" }, [
      stepper("my_previous", "«", () => this.ownTurns.findLast((step) => step < this.#now) ?? 0),
      stepper("previous", "‹", () => this.#now - 1),
      this.#slider,
      stepper("next", "›", () => this.#now + 1),
      stepper("my_next", "»", () => this.ownTurns.find((step) => step > this.#now) ?? steps.length),
    ]);
    const seats = steps[0].hands.map(
      (_, each) =>
        /** @type {const} */ ([each, t("review.seat", { seat: each, place: t(`seat.${placeOf(each, story)}`) })]),
    );
    const reseat = (/** @type {number} */ each) => (location.hash = `#/review/${id}?seat=${each}&step=${this.#now}`);
    const save = button(t("end.download"), () => downloadRecord(id).catch((error) => this.#complain(error)));
    fill(root, [
      h("h1", { class: "unseen" }, t("library.title")),
      h(
        "section",
        {},
        this.#board,
        steppers,
        this.#comment,
        h("div", { class: "actions" }, this.#onward),
        this.#trouble,
      ),
      h("section", {}, [
        findings,
        checkbox(t("review.open_hands"), false, (open) => this.#showHands(open), "open"),
        field(t("review.whose"), select(seats, seat, reseat, "seat")),
        h("div", { class: "actions" }, save),
      ]),
    ]);
  }

  /** On a phone the progress bar is out of sight, so the wait is also told under the table. @param {boolean} value */
  set pending(value) {
    this.#pending.hidden = !value;
  }

  /** Show the table as one card is played. @param {number} step */
  go(step) {
    const { story } = this;
    const now = Math.max(0, Math.min(Math.trunc(step) || 0, story.steps.length - 1));
    this.#now = this.#slider.valueAsNumber = now;
    const { view, hands, card: played, after } = story.steps[now];
    const decisions = this.#review?.decisions.filter((decision) => decision.step === now) ?? [];
    const table = played && view.turn !== null ? [...view.table, { seat: view.turn, card: played }] : view.table;
    const more = {
      hands: this.#openHands ? hands : undefined,
      taker: after.find(({ event }) => event === "trick")?.seat,
    };
    const isBetter = (/** @type {string} */ name) => decisions.some(({ best, cost }) => best === name && cost.low > 0);
    const hand = view.hand.map((name) => card(name, name === played ? "chosen" : isBetter(name) ? "best" : ""));
    fill(this.#board, [
      scoreboard(view, story),
      h("div", { class: "table" }, felt({ ...view, table }, story, more)),
      spread(h("div", { class: "hand" }), hand),
    ]);
    const events = after.filter(({ event }) => event !== "draw").map((frame) => told(frame, story));
    const judgements = decisions.map((decision) => judged(decision, view.trump));
    fill(this.#comment, h("p", {}, played ? events.join(" ") : ending(view, story)), judgements, this.#pending);
    this.#onward.hidden = view.winner !== null;
    if (!this.#review) return;
    fill(
      this.#chart,
      chanceChart(this.#review, story, now, (nearest) => this.go(nearest)),
    );
    const marked = this.#review.decisions.filter(({ mark }) => mark);
    const links = marked.map((decision) => markLink(decision, story, now, () => this.#visit(decision.step)));
    redraw(this.#marks, links.length ? links : h("p", { class: "fine" }, t("review.flawless")));
  }

  /** @param {KeyboardEvent} event */
  press({ key, target, altKey }) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (by && !typing && !altKey) this.go(this.#now + by);
  }

  /** @param {Review} result */
  findings(result) {
    this.#review = result;
    this.go(this.#now);
    const notes = result.notes.map((note) => h("p", { class: "note" }, note));
    return [h("h2", {}, t("review.chart")), this.#chart, totals(result), this.#marks, ...notes];
  }

  /** From a control below the board, which a phone has scrolled past. @param {number} step */
  #visit(step) {
    this.go(step);
    this.#board.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} open */
  #showHands(open) {
    this.#openHands = open;
    this.#visit(this.#now);
  }

  async #playOn() {
    const { id, seat } = this.story;
    try {
      location.hash = `#/play/${(await api(`games/${id}/forks`, { step: this.#now, seat, ...company() })).id}?new`;
    } catch (error) {
      this.#complain(error);
    }
  }

  /** @param {unknown} error */
  #complain(error) {
    fill(this.#trouble, alertBox(reasonOf(error)));
  }
}

/** @type {(view: View, at: Seating) => string} */
function ending({ winner }, { seat, rules }) {
  if (winner === null) return t("review.stops");
  return t(`end.${winner === seat % 2 ? "won" : "lost"}.${rules.players}`, { what: t("end.game") });
}
