/** A game gone over card by card, with its chart, marks and reasons. */

import { api, reasonOf } from "../api.js";
import { button, download, fill, h, redraw } from "../dom.js";
import { notes } from "../parts/advice.js";
import { card, spread } from "../parts/cards.js";
import { alertBox, checkbox, field, select } from "../parts/controls.js";
import { felt, outcome, scoreboard, tableBox, told } from "../parts/felt.js";
import { JobPanel } from "../parts/job.js";
import { chanceChart, judged, markLink, totals } from "../parts/findings.js";
import { seatName, t, tc } from "../words.js";
import { lineup } from "./home.js";

/** @param {string} id */
async function downloadRecord(id) {
  download(`${tc("file name", "game")}.json`, `${JSON.stringify(await api(`games/${id}/record`))}\n`);
}

/** @param {Visit} visit */
export async function review({ root, id, query, signal }) {
  /** @type {Story} */
  const story = await api(`games/${id}/steps`, { seat: query.get("seat") });
  const panel = new JobPanel(signal, false);
  const screen = new ReviewScreen(root, story, panel.node);
  screen.go(query.has("step") ? Number(query.get("step")) : (screen.ownTurns[0] ?? 0));
  addEventListener("keydown", (event) => screen.press(event), { signal });

  async function judge() {
    screen.pending = true;
    const done = await panel.run(`games/${id}/review`, { seat: story.seat }, (result) => screen.findings(result));
    screen.pending = false;
    if (!done) panel.node.append(button(t("Try again"), judge));
  }

  await judge();
}

class ReviewScreen {
  #board = h("div", { class: "board" });
  #table = tableBox();
  #comment = h("div", { class: "comment", "aria-live": "polite" });
  #chart = h("div");
  #marks = h("div", { class: "marks" });
  #trouble = h("div");
  #pending = h("p", { class: "faint" }, t("Going over your choices…"));
  #slider = h("input", { type: "range", "aria-label": t("Card of the game") });
  #onward = button(t("Play on from here"), () => this.#playOn(), { id: "play-on" });
  #now = 0;
  #noting = 0;
  #openHands = false;
  /** @type {Review | null} */
  #review = null;

  /** @param {HTMLElement} root @param {Story} story @param {Node} findings */
  constructor(root, story, findings) {
    const { id, steps, seat, kind } = (this.story = story);
    this.ownTurns = [...steps.keys()].filter((step) => steps[step].card && steps[step].view.turn === seat);
    this.#slider.max = String(steps.length - 1);
    this.#slider.oninput = () => this.go(this.#slider.valueAsNumber);
    /** @type {(key: string, sign: string, label: string, to: () => number) => HTMLElement} */
    const stepper = (key, sign, label, to) =>
      button(sign, () => this.go(to()), { "aria-label": label, title: label, "data-key": key });
    const steppers = h("div", { class: "stepper" }, [
      stepper(
        "my_previous",
        "«",
        t("Your previous turn"),
        () => this.ownTurns.findLast((step) => step < this.#now) ?? 0,
      ),
      stepper("previous", "‹", t("Previous card"), () => this.#now - 1),
      this.#slider,
      stepper("next", "›", t("Next card"), () => this.#now + 1),
      stepper(
        "my_next",
        "»",
        t("Your next turn"),
        () => this.ownTurns.find((step) => step > this.#now) ?? steps.length,
      ),
    ]);
    const seats = steps[0].view.held.map((_, each) => /** @type {const} */ ([each, seatName(each, story)]));
    const entering = h("a", { class: "button", href: `#/enter/${id}` }, t("Go on entering it, or correct it"));
    const reseat = (/** @type {number} */ each) => (location.hash = `#/review/${id}?seat=${each}&step=${this.#now}`);
    const save = button(t("Download the game"), () => downloadRecord(id).catch((error) => this.#complain(error)), {
      id: "download",
    });
    fill(root, [
      h("h1", { class: "unseen" }, t("Review a game")),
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
        kind !== "entered" && checkbox(t("Show everyone's cards"), false, (open) => this.#showHands(open), "open"),
        kind !== "entered" && field(t("Whose game to review"), select(seats, seat, reseat, "seat")),
        h("div", { class: "actions" }, kind === "entered" && entering, save),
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
    clearTimeout(this.#noting);
    // Safari allows only so many changes of address, and a slider makes many.
    const address = `#/review/${story.id}?seat=${story.seat}&step=${now}`;
    this.#noting = setTimeout(() => this.#board.isConnected && history.replaceState(null, "", address), 400);
    const { view, hands, card: played, after } = story.steps[now];
    const decisions = this.#review?.decisions.filter((decision) => decision.step === now) ?? [];
    const table = played && view.turn !== null ? [...view.table, { seat: view.turn, card: played }] : view.table;
    const more = {
      hands: this.#openHands ? hands : undefined,
      taker: after.find(({ event }) => event === "trick")?.seat,
    };
    const isBetter = (/** @type {string} */ name) => decisions.some(({ best, cost }) => best === name && cost.low > 0);
    const hand = view.hand.map((name) => card(name, name === played ? "chosen" : isBetter(name) ? "best" : ""));
    this.#table.classList.toggle("open", this.#openHands);
    fill(this.#board, [
      scoreboard(view.score, story),
      fill(this.#table, felt({ ...view, table }, story, more)),
      spread(h("div", { class: "hand" }), hand),
    ]);
    const events = after.filter(({ event }) => event !== "draw").map((frame) => told(frame, story));
    const ending = view.winner === null ? t("The game stops here.") : outcome(view, story);
    const judgements = decisions.map((decision) => judged(decision, view.trump));
    fill(this.#comment, h("p", {}, played ? events.join(" ") : ending), judgements, this.#pending);
    this.#onward.hidden = view.winner !== null || story.kind === "entered";
    if (!this.#review) return;
    fill(
      this.#chart,
      chanceChart(this.#review, story, now, (nearest) => this.go(nearest)),
    );
    const marked = this.#review.decisions.filter(({ mark }) => mark);
    const links = marked.map((decision) => markLink(decision, story, now, () => this.#visit(decision.step)));
    const over = story.steps[story.steps.length - 1].view.winner !== null;
    const clean = over ? t("No clear mistake in the whole game.") : t("No clear mistake so far.");
    const none = this.#review.decisions.length ? clean : t("There is no choice of yours to judge yet.");
    redraw(this.#marks, links.length ? links : h("p", { class: "fine" }, none));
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
    return [h("h2", {}, t("Your chance of winning")), this.#chart, totals(result), this.#marks, ...notes(result.notes)];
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
      location.hash = `#/play/${(await api(`games/${id}/forks`, { step: this.#now, seat, ...lineup() })).id}?new`;
    } catch (error) {
      this.#complain(error);
    }
  }

  /** @param {unknown} error */
  #complain(error) {
    fill(this.#trouble, alertBox(reasonOf(error)));
  }
}
