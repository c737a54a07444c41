/** An editor for a policy's TOML, which has it checked as it is typed and marks the line at fault. */

import { api, reasonOf } from "../api.js";
import { button, download, fill, h } from "../dom.js";
import { t } from "../words.js";
import { alertBox, AS_TYPED, warningBoxes } from "./controls.js";

const PAUSE = 500;

/**
 * @param {string} name of the policy, and of its file
 * @param {string} text
 * @param {(text: string) => unknown} changed
 */
export function editor(name, text, changed) {
  // The text is also laid out behind the textarea, which gives it its height, its line numbers and the mark.
  const behind = h("div", { class: "lines", "aria-hidden": "true" });
  const verdict = h("div", { id: `verdict-${name}`, "aria-live": "polite" });
  const area = h(
    "textarea",
    {
      "aria-label": t("The text of your way of playing"),
      "aria-describedby": verdict.id,
      "data-key": name,
      ...AS_TYPED,
      oninput: typed,
    },
    text,
  );
  let timer = 0;

  /** @param {number | null} faulty */
  function layOut(faulty) {
    fill(
      behind,
      area.value.split("\n").map((line, index) => h("div", { class: index + 1 === faulty && "faulty" }, line)),
    );
  }

  async function check() {
    const checked = area.value;
    /** @type {Problem} */
    const problem = await api("policy", { name, text: checked }).catch((error) => ({
      error: reasonOf(error),
      line: null,
      warnings: [],
    }));
    if (checked !== area.value) return;
    layOut(problem.line);
    area.setAttribute("aria-invalid", String(Boolean(problem.error)));
    fill(
      verdict,
      problem.error ? alertBox(problem.error, false) : h("p", { class: "fine" }, t("It is well written.")),
      warningBoxes(problem.warnings),
    );
  }

  function typed() {
    changed(area.value);
    layOut(null);
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE);
  }

  layOut(null);
  check();
  const file = `${name}.toml`;
  return h(
    "div",
    { class: "editor" },
    h("div", { class: "sheet" }, behind, area),
    verdict,
    button(t("Download {file}", { file }), () => download(file, area.value)),
  );
}

/** The commonest words of the language, to look up. */
export function glossary() {
  const meanings = {
    trumps: t("the trumps"),
    plain: t("the cards that are not trumps"),
    aces: t("the aces; likewise threes, reyes, sotas, caballos and sevens"),
    brescas: t("the aces and threes"),
    blanks: t("the cards worth nothing"),
    hand: t("my cards"),
    table: t("the cards of this trick"),
    led: t("the suit led"),
    winners: t("my cards that would take the trick so far"),
    masters: t("my cards that are the highest left in their suit"),
    pairs: t("my cantes still to sing"),
    unseen: t("the cards that I have not seen"),
    leading: t("I lead"),
    last: t("I play last"),
    partner_winning: t("my partner holds the trick"),
    arrastre: t("nothing is left to draw"),
    vueltas: t("we are in the vueltas"),
    trick: t("which trick this is, from 1"),
    our_points: t("my side's points"),
    their_points: t("the other side's points"),
    count: t("how many cards, as in count(hand & trumps)"),
    points: t("their points, as in points(table)"),
    highest: t("the highest, as in highest(winners)"),
    lowest: t("the lowest, as in lowest(plain)"),
  };
  const words = Object.entries(meanings).flatMap(([word, text]) => [
    h("dt", { class: "code" }, word),
    h("dd", {}, text),
  ]);
  const signs = t(
    "Join sets of cards with & (in both), | (in either) and - (without), and conditions with and, or and not.",
  );
  return h("details", {}, [
    h("summary", {}, t("The most useful words")),
    h("dl", { class: "words" }, words),
    h("p", { class: "faint" }, signs),
  ]);
}
