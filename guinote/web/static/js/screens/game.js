/** A game in progress. The server answers a move with all that followed it, which is shown at a person's pace. */

import { api, reasonOf, Refusal, sleep } from "../api.js";
import { button, fill, h, redraw } from "../dom.js";
import { recall } from "../memory.js";
import { card, spread } from "../parts/cards.js";
import { warningBoxes } from "../parts/controls.js";
import { face } from "../parts/deck.js";
import { declarationName, felt, scoreboard, told } from "../parts/felt.js";
import { reasoning, verdict } from "../parts/advice.js";
import { JobPanel } from "../parts/job.js";
import { cardName, percent, placeOf, t } from "../words.js";
import { downloadRecord } from "./review.js";

/** Milliseconds from one card to the next. */
export const PACES = { slow: 1200, normal: 750, fast: 350 };
/** How many of those each event stays in sight. */
const BEATS = { deal: 1.6, card: 1, trick: 1.5, swap: 2.6, cante: 2.6, tute: 3, draw: 0.6 };

/** @param {Visit} visit */
export async function game({ root, id, query, signal }) {
  const fresh = query.has("new");
  history.replaceState(null, "", `#/play/${id}`);
  const screen = new GameScreen(root, signal, await api(`games/${id}${fresh ? "/opening" : ""}`));
  await screen.unfold();
}

class GameScreen {
  #score = h("div");
  #table = h("div", { class: "table", onclick: () => this.#hurry() });
  #status = h("div", { class: "status", role: "status" });
  #offers = h("div", { class: "offers" });
  #hand = h("div", { class: "hand", role: "group", "aria-label": t("game.hand"), onkeydown: moveFocus });
  #tools = h("div", { class: "tools" });
  #dialog = h("dialog", { onclick: ({ target }) => target instanceof HTMLDialogElement && target.close() });
  #busy = true;
  #hurry = () => {};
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
    const prompt = h("div", { class: "prompt" }, this.#status, this.hint.node);
    fill(
      root,
      h("h1", { class: "unseen" }, t("tab.play")),
      this.#score,
      h("div", { class: "middle" }, this.#table, this.#offers),
      prompt,
      this.#hand,
      this.#tools,
      this.#dialog,
    );
    // The focus moves on to the next choice, which a key held down must not make.
    root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    // Another tab or a phone may have played meanwhile.
    document.addEventListener("visibilitychange", () => document.hidden || this.#catchUp(), { signal });
  }

  /** Show each frame in turn, and then wait for the user. */
  async unfold() {
    const { frames } = this.state;
    for (const [index, frame] of frames.entries()) {
      const { event, seat, view } = frame;
      this.#draw(view, {
        arriving: event === "card" ? frame.card : undefined,
        taker: event === "trick" ? seat : undefined,
      });
      if (event !== "draw") this.#say(told(frame, this.state));
      if (["swap", "cante", "tute"].includes(event) || (event === "deal" && view.deal > 1)) {
        this.#table.append(h("p", { class: "shout", "aria-hidden": "true" }, told(frame, this.state)));
      }
      const leadsToMe = index === frames.length - 1 && ["card", "draw"].includes(event);
      await this.#pause(leadsToMe ? 0.45 : BEATS[event]);
      if (event === "trick") {
        this.#table.querySelector(".trick")?.classList.add("swept", placeOf(seat, this.state));
        await this.#pause(0.45);
      }
      if (this.signal.aborted) return;
    }
    this.#rest();
    if (this.state.warnings.length) this.#open(warningBoxes(this.state.warnings));
  }

  /** A tap on the table cuts it short. @param {number} beats */
  #pause(beats) {
    return Promise.race([sleep(beats * this.pace), new Promise((resolve) => (this.#hurry = () => resolve(null)))]);
  }

  /** @param {string} [remark] said in place of whose turn it is */
  #rest(remark) {
    const { view, offers, frames } = this.state;
    this.#busy = false;
    this.#draw(view);
    const last = frames.at(-1);
    const before = last?.event === "card" && last.seat !== this.state.seat ? told(last, this.state) : "";
    const turn =
      view.winner !== null ? "" : t(offers.length ? "game.declare" : view.table.length ? "game.turn" : "game.lead");
    this.#say(remark ?? [before, turn].join(" "), Boolean(remark));
    if (view.winner !== null) this.#table.append(this.#ending());
    const first =
      this.#table.querySelector("button") ??
      this.#offers.querySelector("button") ??
      this.#hand.querySelector("button[aria-disabled=false]");
    const adrift = document.activeElement?.matches("body, main, .hand *");
    if (adrift && first instanceof HTMLElement) first.focus({ preventScroll: true });
  }

  /** @param {string} text */
  #say(text, urgent = false) {
    fill(this.#status, h("p", { class: urgent && "urgent" }, text));
  }

  /** @param {View} view @param {Parameters<typeof felt>[2]} [more] */
  #draw(view, more) {
    const { games, cotos, offers, rules, can_undo } = this.state;
    const waiting = !this.#busy && view.winner === null;
    // The tally already counts this game, which must not be given away while its last cards are shown.
    if (!this.#busy || !this.state.ends) {
      this.tally = h(
        "div",
        { class: "tally" },
        h("span", {}, t("score.games", { ours: games[0], theirs: games[1], of: String(rules.games_per_coto) })),
        h("span", {}, t("score.cotos", { ours: cotos[0], theirs: cotos[1], of: String(rules.cotos_to_win) })),
      );
    }
    fill(this.#score, scoreboard(view, this.state, this.tally));
    fill(this.#table, felt(view, this.state, more));
    redraw(
      this.#offers,
      waiting &&
        offers.length > 0 && [
          ...offers.map((offer) =>
            button(declarationName(offer, view.trump), () => this.#move("declare", offer), { class: "primary" }),
          ),
          button(t("declare.pass"), () => this.#move("pass")),
        ],
    );
    this.#hand.classList.toggle("live", waiting && !offers.length);
    spread(
      this.#hand,
      view.hand.map((name) => this.#inHand(name, waiting)),
    );
    this.#held = view.hand;
    /** @type {(key: string, enabled: boolean, act: () => unknown) => HTMLElement} */
    const tool = (key, enabled, act) =>
      button(t(`game.${key}`), () => enabled && act(), { "aria-disabled": String(!enabled), "data-key": key });
    redraw(
      this.#tools,
      tool("hint", waiting, () => this.#askHint()),
      tool("last", view.last !== null, () => this.#showLast(view)),
      tool("undo", can_undo && !this.#busy, () => this.#move("undo")),
    );
  }

  /** @param {string} name @param {boolean} waiting */
  #inHand(name, waiting) {
    const duty = waiting && this.state.illegal[name];
    const why = duty && t(`duty.${duty}`, { suit: t(`suit.${this.state.view.table[0].card.slice(-1)}`) });
    const priced = this.#advice?.cards.find((each) => each.card === name);
    const playable = waiting && !why && !this.state.offers.length;
    const classes = [
      "card",
      why && "illegal",
      name === this.#advice?.best && "best",
      !this.#held.includes(name) && "drawn",
    ];
    return button(
      [face(name), priced && h("b", { class: "badge" }, percent(priced.win_rate.value))],
      (event) => {
        if (why) this.#say(why, true);
        else if (playable && event.detail < 2) this.#move("card", { card: name });
        else if (waiting && !playable) this.#say(t("game.declare_first"), true);
      },
      {
        class: classes.filter(Boolean).join(" "),
        "data-card": name,
        "data-key": name,
        title: why,
        "aria-label": cardName(name),
        "aria-disabled": String(!playable),
      },
    );
  }

  /** The version lets the server refuse a move made on a table that has changed. @param {string} move */
  async #move(move, details = {}) {
    if (this.#busy) return;
    this.#busy = true;
    this.#hand.classList.remove("live");
    fill(this.#offers);
    this.#advice = null;
    this.hint.clear();
    try {
      this.state = await api(`games/${this.state.id}/moves`, { version: this.state.version, move, ...details });
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) {
        this.state = await api(`games/${this.state.id}`).catch(() => this.state);
      }
      return this.#rest(reasonOf(error));
    }
    await this.unfold();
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
      const why = button(t("game.why"), () => this.#open([h("h2", {}, words), reasoning(advice, view.trump)]), {
        id: "why",
      });
      return [h("div", { class: "hint" }, h("p", {}, words), why)];
    });
  }

  /** @param {View} view */
  #showLast({ last }) {
    const plays = last?.plays.map(({ seat, card: name }) =>
      h(
        "figure",
        {},
        card(name, seat === last.winner ? "takes" : ""),
        h("figcaption", {}, t(`seat.${placeOf(seat, this.state)}`), seat === last.winner && h("b", {}, t("game.took"))),
      ),
    );
    this.#open([h("h2", {}, t("game.last")), h("div", { class: "last" }, plays)]);
  }

  /** @param {Node[]} contents */
  #open(contents) {
    fill(
      this.#dialog,
      h(
        "div",
        {},
        contents,
        button(t("close"), () => this.#dialog.close(), { class: "close" }),
      ),
    );
    this.#dialog.showModal();
    this.#dialog.scrollTop = 0;
  }

  #ending() {
    const { id, view, seat, ends, rules } = this.state;
    const outcome = `${view.winner === seat % 2 ? "won" : "lost"}.${rules.players}`;
    const trouble = (/** @type {unknown} */ error) => this.#say(reasonOf(error), true);
    const next = button(
      t(ends === "match" ? "end.again" : "end.next"),
      async () => {
        next.disabled = true;
        await api(`games/${id}/next`, {}).then((made) => (location.hash = `#/play/${made.id}?new`), trouble);
        next.disabled = false;
      },
      { class: "primary", id: "next" },
    );
    return h(
      "div",
      { class: "ending", role: "alert" },
      h("h2", {}, t(`end.${outcome}`, { what: t(`end.${ends}`) })),
      h("p", {}, t("end.score", { ours: view.score[0], theirs: view.score[1] })),
      Math.min(...view.score) >= Number(rules.target) && h("small", {}, t(`end.both.${rules.both_reach}`)),
      next,
      h("a", { class: "button", href: `#/review/${id}` }, t("end.review")),
      button(t("end.download"), () => downloadRecord(id).catch(trouble), { id: "download" }),
    );
  }
}

/** The arrow keys go along the hand. @param {KeyboardEvent} event */
function moveFocus({ key, target }) {
  if (!(target instanceof Element)) return;
  const next = key === "ArrowLeft" ? target.previousSibling : key === "ArrowRight" ? target.nextSibling : null;
  if (next instanceof HTMLElement) next.focus();
}
