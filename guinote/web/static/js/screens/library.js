/** The saved games: those played here, entered by touch, or opened from a file. */

import { api, reasonOf } from "../api.js";
import { button, fill, h } from "../dom.js";
import { alertBox, field, fileButton, Popup, textInput } from "../parts/controls.js";
import { rulesName } from "../parts/rules.js";
import { language, listOf, number, t, tn } from "../words.js";

/** @type {(game: ListedGame, about: About) => string} */
function titleOf(game, about) {
  const rivals = (game.names ?? []).filter((name, seat) => name && (seat - game.seat) % 2);
  const rival = about.players[game.rival]?.label ?? game.rival;
  if (game.kind === "entered")
    return rivals.length ? t("Against {names}", { names: listOf(rivals) }) : t("A real game");
  return (
    game.name ??
    (game.kind === "replayed" ? t("Played on against “{rival}”", { rival }) : t("Against “{rival}”", { rival }))
  );
}

/** A saved game, as a link to its review; or to its table, if it is unfinished or its match is to `resume`.
 * @type {(game: Listed, about: About, resume?: boolean) => HTMLElement} */
export function gameLink(game, about, resume = false) {
  const saved = new Date(1000 * game.time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  if (game.kind === "damaged") {
    return h(
      "div",
      { class: "saved" },
      h("span", {}, t("A damaged game, which cannot be opened"), h("small", {}, saved)),
    );
  }
  const when = game.date ? new Date(`${game.date}T12:00`).toLocaleDateString(language, { dateStyle: "medium" }) : saved;
  const screen =
    game.goes_on && (resume || game.won === null) ? (game.kind === "entered" ? "enter" : "play") : "review";
  const details = [
    [...game.games, ...game.cotos].some(Boolean) &&
      ["played", "replayed"].includes(game.kind) &&
      t("games {games}, cotos {cotos}", { games: game.games.join("–"), cotos: game.cotos.join("–") }),
    game.helped && t("with hints or take-backs"),
    game.loss !== null && t("{loss} in 100 given away", { loss: number(Math.max(100 * game.loss, 0)) }),
  ].filter(Boolean);
  const [state, label] = game.won === null ? ["", t("unfinished")] : game.won ? ["won", t("won")] : ["lost", t("lost")];
  const lines = [`${when} · ${rulesName(game.rules, about)}`, details.join(" · ")].map((line) => h("small", {}, line));
  return h(
    "a",
    { class: "saved", href: `#/${screen}/${game.id}` },
    h("span", {}, titleOf(game, about), lines),
    h("span", { class: state }, h("b", {}, game.score.join(" – ")), h("small", {}, label)),
  );
}

/** @param {Visit} visit */
export async function library({ root, about }) {
  const [opened, list, popup] = [h("div", { "aria-live": "polite" }), h("div"), new Popup()];
  const more = button(t("Show older games"), () => showMore().catch(complain), { id: "more" });

  /** @param {unknown} error */
  function complain(error) {
    opened.querySelector(".alert")?.remove();
    opened.append(alertBox(reasonOf(error)));
  }

  /** @type {(file: File, which?: string) => Promise<void>} */
  async function open(file, which) {
    if (!which) fill(opened);
    const answer = await api("records", { name: file.name, text: await textOf(file), number: which });
    if (answer.id) return void (location.hash = `#/review/${answer.id}`);
    let chosen = "1";
    const input = textInput(chosen, (text) => (chosen = text), "number", { inputmode: "numeric" });
    const question = tn(
      "The file has {count} game. Which one?",
      "The file has {count} games. Which one?",
      answer.count,
    );
    const go = button(t("Open it"), () => open(file, chosen || "1").catch(complain));
    fill(opened, h("div", { class: "fields" }, field(question, input), go));
  }

  /** @param {Listed} game */
  function row(game) {
    async function remove() {
      popup.node.close();
      await api(`games/${game.id}/delete`, {}).then(() => node.remove(), complain);
    }
    const confirm = () =>
      popup.open(
        h("h2", {}, t("Delete this game for good?")),
        h("p", {}, t("Its review and its drills go with it.")),
        button(t("Delete it"), remove, { class: "primary wide", id: "delete" }),
      );
    const node = h(
      "div",
      { class: "row" },
      gameLink(game, about),
      button("×", confirm, { "aria-label": t("Delete this game") }),
    );
    return node;
  }

  async function showMore() {
    /** @type {Listing} */
    const { games, total } = await api("games/list", { skip: list.childElementCount });
    list.append(...games.map(row));
    more.hidden = list.childElementCount >= total;
  }

  await showMore();
  fill(root, [
    h("h1", {}, t("Review a game")),
    h("p", {}, t("Go over a game card by card, and see what each choice cost, judged only by what you could know.")),
    h("div", { class: "actions" }, [
      h("a", { class: "button primary", href: "#/enter", id: "enter" }, t("Enter a real game")),
      fileButton(t("Open a file"), (file) => open(file).catch(complain), "open"),
    ]),
    opened,
    h("h2", {}, t("Your games")),
    list.childElementCount ? list : h("p", { class: "faint" }, t("There are none yet. Play one, and it will be here.")),
    more,
    popup.node,
  ]);
}

/** Windows may have saved it in UTF-16. @param {File} file @param {number} most bytes to read */
export async function textOf(file, most = 8_000_000) {
  const bytes = new Uint8Array(await file.slice(0, most).arrayBuffer());
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}
