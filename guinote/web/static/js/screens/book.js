/** The way to the strategy book, which is written on this machine the first time that it is wanted. */

import { button, fill, h } from "../dom.js";
import { JobPanel } from "../parts/job.js";
import { language, t } from "../words.js";

/** @param {Visit} visit */
export function book({ root, about, signal }) {
  const link = h("a", { class: "button primary", href: `/book/${language}/index.html` }, t("book.open"));
  const panel = new JobPanel(signal);
  const write = button(
    t("book.write"),
    async () => {
      write.hidden = true;
      write.hidden = await panel.run("book", {}, () => [link]);
    },
    { class: "primary", id: "write" },
  );
  fill(
    root,
    h("h1", {}, t("book.title")),
    h("p", {}, t("book.intro")),
    h("p", { class: "faint" }, t("book.quick")),
    about.book ? link : write,
    panel.node,
  );
}
