/** The strategy book that comes with guinote, and one written on this machine for the house rules. */

import { button, fill, h } from "../dom.js";
import { JobPanel } from "../parts/job.js";
import { myRules, rulesName } from "../parts/rules.js";
import { t } from "../words.js";

/** The id is a chapter, or "own". @param {Visit} visit */
export function book({ root, id, about, signal }) {
  /** @type {(address: string, other: string, label: string) => void} */
  function read(address, other, label) {
    root.classList.add("reading");
    fill(
      root,
      h("iframe", { src: `/book/${address}.html`, title: t("The strategy book") }),
      h("a", { href: other, id: "other" }, label),
    );
  }

  const chapter = about.chapters.includes(id) ? id : "index";
  if (id !== "own") return read(about.book + chapter, "#/book/own", t("Write one for your own rules"));
  const [panel, back] = [new JobPanel(signal), t("Back to the usual book")];

  async function write() {
    start.hidden = true;
    await panel.run("book", { rules: myRules() }, ({ folder }) => {
      read(`own/${folder}/index`, "#/book", back);
      return [];
    });
    start.hidden = false;
  }

  const start = button(t("Write it, or open it if it is written"), write, { class: "primary wide", id: "write" });
  fill(root, [
    h("h1", {}, t("A book for your own rules")),
    h("p", {}, t("Rules: {name}", { name: rulesName(myRules(), about) })),
    h(
      "p",
      {},
      t(
        "This computer plays the book's games again under them, which takes some minutes. It is a draft from fewer games, so its margins are wider.",
      ),
    ),
    start,
    panel.node,
    h("p", {}, h("a", { href: "#/book" }, back)),
  ]);
}
