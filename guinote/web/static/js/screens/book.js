/** The way to the strategy book, which is written on this machine the first time that it is wanted. */

import { button, fill, h } from "../dom.js";
import { JobPanel } from "../parts/job.js";
import { language, t } from "../words.js";

/** @param {Visit} visit */
export function book({ root, about, signal }) {
  const link = h("a", { class: "button primary", href: `/book/${language}/index.html` }, t("Read the book"));
  const panel = new JobPanel(signal);
  const write = button(
    t("Write the book"),
    async () => {
      write.hidden = true;
      write.hidden = await panel.run("book", {}, () => [link]);
    },
    { class: "primary", id: "write" },
  );
  fill(
    root,
    h("h1", {}, t("The strategy book")),
    h(
      "p",
      {},
      t("What is a cante worth? Does counting trumps pay? Are the old sayings true? The book answers by playing."),
    ),
    about.book ? link : write,
    panel.node,
  );
}
