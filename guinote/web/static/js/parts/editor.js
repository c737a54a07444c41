/** An editor for a policy's TOML, which has it checked as it is typed and marks the line at fault. */

import { api, reasonOf } from "../api.js";
import { button, download, fill, h } from "../dom.js";
import { namesUnder, t } from "../words.js";
import { alertBox, warningBoxes } from "./controls.js";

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
      "aria-label": t("editor.label", { name }),
      "aria-describedby": verdict.id,
      "data-key": name,
      autocapitalize: "off",
      autocomplete: "off",
      spellcheck: "false",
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
      problem.error ? alertBox(problem.error) : h("p", { class: "fine" }, t("editor.fine")),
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
    button(t("download", { file }), () => download(file, area.value)),
  );
}

/** The commonest words of the language, to look up. */
export function glossary() {
  const words = namesUnder("word").flatMap((word) => [
    h("dt", { class: "code" }, word),
    h("dd", {}, t(`word.${word}`)),
  ]);
  return h("details", {}, [
    h("summary", {}, t("editor.words")),
    h("dl", { class: "words" }, words),
    h("p", { class: "faint" }, t("editor.signs")),
  ]);
}
