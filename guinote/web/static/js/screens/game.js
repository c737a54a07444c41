/** A game in progress. The server answers a move with all that followed it, which is shown at a person's pace. */

import { api, reasonOf, recall, Refusal, sleep } from "../api.js";
import { button, fill, h, redraw } from "../dom.js";
import { reasoning, verdict } from "../parts/advice.js";
import { dutyText, handBox, handCard, spread } from "../parts/cards.js";
import { Popup, tool, warningBoxes } from "../parts/controls.js";
import { declarationName, felt, finalScore, lastTrick, outcome, scoreboard, tableBox, told } from "../parts/felt.js";
import { JobPanel } from "../parts/job.js";
import { percent, placeOf, t, tc, theCard } from "../words.js";

/** Milliseconds from one card to the next. */
export const PACES = { slow: 1200, normal: 750, fast: 350 };
/** How many of those each event stays in sight. */
const BEATS = { deal: 1.6, card: 1, trick: 1.5, swap: 2.6, cante: 2.6, tute: 3, draw: 0.6 };
/** Milliseconds. A tap that comes this soon after one that hurried the others is meant to hurry them too. */
const DRUMMING = 700;

/** @param {Visit} visit */
export async function game({ root, id, query, signal }) {
  const fresh = query.has("new");
  history.replaceState(null, "", `#/play/${id}`);
  const screen = new GameScreen(root, signal, await api(`games/${id}${fresh ? "/opening" : ""}`));
  await screen.unfold();
}

class GameScreen {
  #score = h("div");
  #table = tableBox();
  #status = h("div", { class: "status", role: "status" });
  #offers = h("div", { class: "offers" });
  #hand = handBox();
  #tools = h("div", { class: "tools" });
  #popup = new Popup();
  #busy = true;
  #hurry = () => {};
  #hurried = -Infinity;
  /** @type {Advice | null} */
  #advice = null;
  /** @type {string[]} */
  #held = [];

  /** @param {HTMLElement} root @param {AbortSignal} signal @param {Game} state */
  constructor(root, signal, state) {
    this.signal = signal;
    this.state = state;
    this.pace = recall("pace", PACES.normal);
    this.hint = new JobPanel(signal);
    root.style.setProperty("--pace", `${this.pace}ms`);
    const middle = h("div", { class: "middle" }, this.#table, this.#offers);
    middle.addEventListener("click", (event) => this.#tapped(event), { capture: true });
    const prompt = h("div", { class: "prompt" }, this.#status, this.hint.node);
    const title = h("h1", { class: "unseen" }, tc("tab", "Play"));
    fill(root, title, this.#score, middle, prompt, this.#hand, this.#tools, this.#popup.node);
    // The focus moves on to the next choice, which a key held down must not make.
    root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    // Another tab or a phone may have played meanwhile.
    document.addEventListener("visibilitychange", () => document.hidden || this.#catchUp(), { signal });
  }

  /** Show each frame in turn, and then wait for the user. @param {string} [laid] a card that is on the table already */
  async unfold(laid) {
    const { frames } = this.state;
    for (const [index, frame] of frames.entries()) {
      const { event, seat, view } = frame;
      this.#draw(view, {
        arriving: event === "card" && frame.card !== laid ? frame.card : undefined,
        taker: event === "trick" ? seat : undefined,
      });
      if (event !== "draw") this.#say(told(frame, this.state));
      if (["swap", "cante", "tute"].includes(event) || (event === "deal" && view.deal > 1)) {
        this.#table.append(h("p", { class: "shout", "aria-hidden": "true" }, told(frame, this.state)));
      }
      const leadsToMe = index === frames.length - 1 && ["card", "draw"].includes(event);
      await this.#pause(leadsToMe ? 0.45 : BEATS[event]);
      if (event === "trick") {
        const ours = ["me", "partner"].includes(placeOf(seat, this.state));
        this.#table.querySelector(".trick")?.classList.add("swept", ours ? "ours" : "theirs");
        await this.#pause(0.45);
      }
      if (this.signal.aborted) return;
    }
    this.#rest();
    if (this.state.warnings.length) this.#popup.open(warningBoxes(this.state.warnings));
  }

  /** A tap on the table cuts it short. @param {number} beats */
  #pause(beats) {
    return Promise.race([sleep(beats * this.pace), new Promise((resolve) => (this.#hurry = () => resolve(null)))]);
  }

  /** A button that has appeared under a drumming finger is not pressed by it. @param {MouseEvent} event */
  #tapped(event) {
    if (!this.#busy && (!event.detail || event.timeStamp - this.#hurried > DRUMMING)) return;
    event.stopPropagation();
    event.preventDefault();
    this.#hurried = event.timeStamp;
    this.#hurry();
  }

  /** @param {string} [remark] said in place of whose turn it is */
  #rest(remark) {
    const { view, offers, frames } = this.state;
    this.#busy = false;
    this.#draw(view);
    const last = frames.at(-1);
    const before = last?.event === "card" && last.seat !== this.state.seat ? told(last, this.state) : "";
    const play = view.table.length ? t("Your turn.") : t("Your lead.");
    const turn = offers.length ? t("The trick is your side's. Anything to declare?") : play;
    this.#say(remark ?? (view.winner === null ? `${before} ${turn}` : ""), remark && "urgent");
    if (view.winner !== null) this.#table.append(this.#ending());
    const first =
      this.#table.querySelector("button") ??
      this.#offers.querySelector("button") ??
      this.#hand.querySelector("button[aria-disabled=false]");
    const adrift = document.activeElement?.matches("body, main, .hand *");
    if (adrift && first instanceof HTMLElement) first.focus({ preventScroll: true });
  }

  /** @param {string} text @param {string} [tone] */
  #say(text, tone) {
    fill(this.#status, h("p", { class: tone }, text));
  }

  /** @param {View} view @param {Parameters<typeof felt>[2]} [more] */
  #draw(view, more) {
    const { games, cotos, offers, rules, can_undo } = this.state;
    const waiting = !this.#busy && view.winner === null;
    // The tally already counts this game, which must not be given away while its last cards are shown.
    if (!this.#busy || !this.state.ends) {
      this.tally = h("div", { class: "tally" }, [
        h("span", {}, t("Games {score} (to {most})", { score: games.join("–"), most: +rules.games_per_coto })),
        h("span", {}, t("Cotos {score} (to {most})", { score: cotos.join("–"), most: +rules.cotos_to_win })),
      ]);
    }
    fill(this.#score, scoreboard(view.score, this.state, this.tally));
    fill(this.#table, felt(view, this.state, more));
    const declare = (/** @type {Declaration} */ offer) =>
      button(declarationName(offer, view.trump), () => this.#move("declare", offer), { class: "primary" });
    const pass = button(t("Not now"), () => this.#move("pass"));
    redraw(this.#offers, waiting && offers.length > 0 && [...offers.map(declare), pass]);
    this.#hand.classList.toggle("live", waiting && !offers.length);
    spread(
      this.#hand,
      view.hand.map((name) => this.#inHand(name, waiting)),
    );
    this.#held = view.hand;
    const showLast = () => this.#popup.open(h("h2", {}, t("Last trick")), lastTrick(view.last, this.state));
    redraw(
      this.#tools,
      tool(t("Hint"), "hint", waiting, () => this.#askHint()),
      tool(t("Last trick"), "last", view.last !== null, showLast),
      tool(t("Take back"), "undo", can_undo && !this.#busy, () => this.#move("undo")),
    );
  }

  /** @param {string} name @param {boolean} waiting */
  #inHand(name, waiting) {
    const why = waiting ? dutyText(this.state.illegal[name], this.state.view) : undefined;
    const priced = this.#advice?.cards.find((each) => each.card === name);
    const playable = waiting && !why && !this.state.offers.length;
    const classes = [name === this.#advice?.best && "best", !this.#held.includes(name) && "drawn"];
    const tap = (/** @type {MouseEvent} */ event) => {
      if (why) this.#say(why, "urgent");
      else if (playable && event.detail < 2) this.#move("card", { card: name });
      else if (waiting && !playable) this.#say(t("First answer with the buttons on the table."), "urgent");
    };
    return handCard(name, tap, { playable, why, classes, badge: priced && percent(priced.win_rate.value) });
  }

  /**
   * A card is laid down at once. The version lets the server refuse a move made on a table that has changed.
   * @param {string} move
   * @param {{card?: string, kind?: string}} details
   */
  async #move(move, details = {}) {
    if (this.#busy) return;
    const [{ id, version, view, seat }, { card }] = [this.state, details];
    [this.#busy, this.#advice] = [true, null];
    this.hint.clear();
    const table = card ? [...view.table, { seat, card }] : view.table;
    const turn = card && table.length < view.held.length ? (seat + 1) % view.held.length : null;
    this.#draw({ ...view, table, turn, hand: view.hand.filter((each) => each !== card) }, { arriving: card });
    this.#say(t("The others are thinking…"), "loading");
    try {
      const landed = sleep(card ? 0.4 * this.pace : 0);
      [this.state] = await Promise.all([api(`games/${id}/moves`, { version, move, ...details }), landed]);
    } catch (error) {
      if (error instanceof Refusal && error.status === 409)
        this.state = await api(`games/${id}`).catch(() => this.state);
      return this.#rest(reasonOf(error));
    }
    await this.unfold(card);
  }

  async #catchUp() {
    /** @type {Game} */
    const now = await api(`games/${this.state.id}`).catch(() => this.state);
    if (this.#busy || now.version <= this.state.version) return;
    [this.state, this.#advice] = [now, null];
    this.hint.clear();
    this.#rest();
  }

  #askHint() {
    const { id, version, view } = this.state;
    this.#say("");
    this.hint.run(`games/${id}/hint`, { version }, (/** @type {Advice} */ advice) => {
      this.#advice = advice;
      this.#draw(view);
      const words = verdict(advice, view.trump);
      const explain = () => this.#popup.open(h("h2", {}, words), reasoning(advice, view.trump));
      const { rule } = advice;
      const byRule =
        rule?.card === advice.best &&
        !advice.declare.length &&
        t("Play {card}: “{rule}”.", { card: theCard(rule.card), rule: rule.name });
      return [
        h(
          "div",
          { class: "hint" },
          h("p", { class: byRule && "quoting" }, byRule || words),
          button(t("Why?"), explain, { id: "why" }),
        ),
      ];
    });
  }

  #ending() {
    const { id, view, ends, kind, helped } = this.state;
    const trouble = (/** @type {unknown} */ error) => this.#say(reasonOf(error), "urgent");
    const next = button(
      ends === "match" ? t("Play again") : t("Next game"),
      async () => {
        next.disabled = true;
        await api(`games/${id}/next`, {}).then((made) => (location.hash = `#/play/${made.id}?new`), trouble);
        next.disabled = false;
      },
      { class: "primary", id: "next" },
    );
    if (helped && kind === "played")
      this.#say(t("With hints or take-backs, a game does not count for your level."), "faint");
    return h(
      "div",
      { class: "ending", role: "alert" },
      h("h2", {}, outcome(view, this.state, ends)),
      finalScore(view, this.state),
      next,
      h("a", { class: "button", href: `#/review/${id}` }, t("Review the game")),
    );
  }
}
