/** The games that can be reviewed: those played here, and records opened from a file. */

import { api, reasonOf } from "../api.js";
import { button, fill, h } from "../dom.js";
import { alertBox, field, textInput } from "../parts/controls.js";
import { language, t } from "../words.js";

/** A saved game, as a link to where it goes on or is reviewed. @param {Listed} game */
export function gameLink(game) {
  const state = game.won === null ? "unfinished" : game.won ? "won" : "lost";
  const when = new Date(1000 * game.saved).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const what = game.name ?? t("library.against", { players: game.players, rival: game.rival });
  return h(
    "a",
    { class: "saved", href: `#/${game.won === null && game.name === null ? "play" : "review"}/${game.id}` },
    h("span", {}, what, h("small", {}, when)),
    h("span", { class: state }, h("b", {}, game.score.join(" – ")), h("small", {}, t(`library.${state}`))),
  );
}

/** @param {Visit} visit */
export async function library({ root }) {
  const opened = h("div", { "aria-live": "polite" });

  /** @type {(file: File, number?: string) => Promise<void>} */
  async function open(file, number) {
    try {
      const answer = await api("records", { name: file.name, text: await textOf(file), number });
      if (answer.id) location.hash = `#/review/${answer.id}`;
      else askWhich(file, answer.count);
    } catch (error) {
      opened.querySelector(".alert")?.remove();
      opened.append(alertBox(reasonOf(error)));
    }
  }

  /** @type {(file: File, count: number) => void} */
  function askWhich(file, count) {
    let number = "1";
    const input = textInput(number, (text) => (number = text), "number", { type: "number", min: 1, max: count });
    fill(
      opened,
      field(t("library.which", { count }), input),
      button(t("library.open_it"), () => open(file, number)),
    );
  }

  const chooser = h("input", {
    type: "file",
    onchange: () => {
      const file = chooser.files?.[0];
      fill(opened);
      if (file) open(file);
      chooser.value = "";
    },
  });
  /** @type {Listed[]} */
  const games = await api("games");
  fill(
    root,
    h("h1", {}, t("library.title")),
    h("p", {}, t("library.intro")),
    h("label", { class: "button file" }, t("library.open"), chooser),
    opened,
    h("h2", {}, t("library.saved")),
    games.length ? games.map(gameLink) : h("p", { class: "faint" }, t("library.none")),
  );
}

/** Windows may have saved it in UTF-16. More than the server takes is not read. @param {File} file */
async function textOf(file) {
  const bytes = new Uint8Array(await file.slice(0, 8_000_000).arrayBuffer());
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}
