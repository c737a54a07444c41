/** A real game, entered by touch: the hand, the pinta, and each card as it fell. The server says what is possible. */

import { api, reasonOf, recall, Refusal, remember } from "../api.js";
import { button, fill, h, redraw } from "../dom.js";
import { card, pile, wholeDeck } from "../parts/cards.js";
import { alertBox, field, Popup, segments, textInput, tool } from "../parts/controls.js";
import { finalScore, outcome, scoreboard, told, trumps } from "../parts/felt.js";
import { foldedRules, inFull, myRules } from "../parts/rules.js";
import { capital, seatName, t, tc, tn, who } from "../words.js";

/** Who played, when, and who led first. Names go round the table from the person's own. @param {Visit} visit */
export function newEntry({ root, about }) {
  const [fields, trouble] = [h("div", { class: "fields" }), h("div")];
  const names = recall("names", ["", "", "", ""]);
  let [rules, mano] = [myRules(), 0];
  let date = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString().slice(0, 10);
  const seats = () => [...Array(inFull(rules, about).players === 2 ? 2 : 4).keys()];

  function draw() {
    const labels = seats().map((seat) => seatName(seat, { seat: 0, rules: inFull(rules, about) }));
    const name = (/** @type {number} */ seat) =>
      textInput(names[seat], (text) => (names[seat] = text), `name-${seat}`, {
        maxlength: 20,
        autocapitalize: "words",
      });
    const choose = (/** @type {number} */ seat) => {
      mano = seat;
      draw();
    };
    mano %= labels.length;
    redraw(fields, [
      h("b", {}, t("Who led the first trick?")),
      segments(t("Who led the first trick?"), [...labels.entries()], mano, choose, "mano"),
      h("b", {}, t("Names, if you like")),
      h("div", { class: "pair" }, ...labels.map((label, seat) => field(label, name(seat)))),
      field(
        tc("field", "Date"),
        textInput(date, (text) => (date = text), "date", { type: "date" }),
      ),
    ]);
  }

  async function begin() {
    const { length } = seats();
    const table = {
      rules,
      date,
      seat: (length - mano) % length,
      names: seats().map((seat) => names[(seat + mano) % length].trim()),
    };
    remember("names", names);
    try {
      if (!date) throw new Refusal(t("Say on which day it was played."), 400);
      location.hash = `#/enter/${(await api("entries", table)).id}`;
    } catch (error) {
      fill(trouble, alertBox(reasonOf(error)));
    }
  }

  draw();
  fill(root, [
    h("h1", {}, t("Enter a real game")),
    h(
      "p",
      {},
      t("Tap in your hand, the pinta and each card as it fell. You can stop at any trick, and review up to there."),
    ),
    fields,
    foldedRules(about, rules, (wanted) => {
      rules = wanted;
      draw();
    }),
    button(tc("entry", "Start"), begin, { class: "primary wide", id: "begin" }),
    trouble,
  ]);
}

/** @param {Visit} visit */
export async function entry({ root, id }) {
  /** @type {Entry} */
  let state = await api(`entries/${id}`);
  let busy = false;
  const [screen, popup] = [h("div", { class: "entering" }), new Popup()];

  /** @param {string} what */
  async function tap(what) {
    if (busy) return;
    busy = true;
    screen.classList.add("busy");
    let trouble = "";
    try {
      state = await api(`entries/${id}`, { version: state.version, tap: what });
    } catch (error) {
      trouble = reasonOf(error);
      state = await api(`entries/${id}`).catch(() => state);
    }
    busy = false;
    screen.classList.remove("busy");
    draw(trouble);
  }

  /** @param {View} view @param {string[]} taps */
  function offerDeclarations(view, taps) {
    const buttons = taps.map((each) => {
      const [event, seat, suit] = /** @type {[Frame["event"], string, string?]} */ (each.split(" "));
      const frame = { event, seat: Number(seat), suit, card: suit ? undefined : state.pinta, view };
      const choose = () => {
        popup.node.close();
        tap(each);
      };
      return button(told(frame, state), choose, { "data-key": each });
    });
    popup.open(h("h2", {}, t("After this trick")), h("div", { class: "fields" }, buttons));
  }

  function draw(trouble = "") {
    const { view, wanted, options, hand } = state;
    const declarations = options.filter((each) => /^(swap|cante) /.test(each));
    const possible = (/** @type {string} */ name) => options.includes(`${wanted} ${name}`);
    const stage = view ? t("Trick {trick} of {tricks}", { trick: view.trick, tricks: view.tricks }) : "";
    const between = h("div", { class: "tally" }, state.deal > 1 && h("b", {}, t("Vueltas")), h("span", {}, stage));
    const held = hand.map((name) =>
      possible(name) && wanted === "played" ? button(card(name), () => tap(`played ${name}`)) : card(name),
    );
    const review = () => (location.hash = `#/review/${id}`);
    redraw(screen, [
      scoreboard(state.score, state, between),
      h("div", { class: "laid" }, view && onTable(view, state), pile("hand", t("My hand"), held)),
      h("p", { class: `asked ${trouble && "urgent"}`, role: "status" }, trouble || asked(state)),
      wanted
        ? wholeDeck(
            (name) => tap(`${wanted} ${name}`),
            (name) => ({ disabled: !possible(name) }),
          )
        : h(
            "div",
            { class: "hero" },
            view && finalScore(view, state),
            button(t("Review the game"), review, { class: "primary big" }),
          ),
      h("div", { class: "tools" }, [
        tool(t("Take back"), "undo", state.taps > 0, () => tap("undo")),
        wanted &&
          tool(
            t("Cante or swap"),
            "declare",
            declarations.length > 0,
            () => view && offerDeclarations(view, declarations),
          ),
        wanted && tool(t("Stop here"), "stop", Boolean(view?.last) || state.deal > 1, review),
      ]),
    ]);
  }

  draw();
  fill(root, h("h1", { class: "unseen" }, t("Enter a real game")), screen, popup.node);
}

/** The pinta, and this trick; or the last, until the next is led. @type {(view: View, at: Seating) => Node[]} */
function onTable(view, at) {
  const { plays, winner } = view.table.length || !view.last ? { plays: view.table, winner: null } : view.last;
  const cards = plays.map(({ seat, card: name }) =>
    pile("seat", seatName(seat, at), [card(name, seat === winner ? "takes" : "")]),
  );
  const pinta = view.pinta ? pile("pinta", tc("field", "Pinta"), [card(view.pinta)]) : trumps(view.trump);
  return [h("div", { class: "fallen" }, cards), pinta];
}

/** @param {Entry} state */
function asked(state) {
  const { wanted, view, hand, rules } = state;
  const left = Number(rules.hand_size) - hand.length;
  if (wanted === "dealt") return tn("Tap your first hand: {count} to go.", "Tap your first hand: {count} to go.", left);
  if (wanted === "pinta" || !view) return t("Tap the pinta.");
  if (wanted === "drew") return t("Which card did you draw?");
  if (view.turn === null) return outcome(view, state);
  if (view.turn === state.seat) return t("Which card did you play?");
  return capital(t("Which card did {who} play?", { who: who(view.turn, state) }));
}
