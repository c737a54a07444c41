/** Questions answered by playing many games: a spot, a what-if, or two policies compared. */

import { fill, h, redraw } from "../dom.js";
import { recall, remember } from "../memory.js";
import { answered } from "../parts/answer.js";
import { field, fold, policyField, segments, textInput } from "../parts/controls.js";
import { JobPanel } from "../parts/job.js";
import { foldedRules, myRules } from "../parts/rules.js";
import { compare } from "../questions/compare.js";
import { spot } from "../questions/spot.js";
import { whatIf } from "../questions/what_if.js";
import { t } from "../words.js";

/** @type {Record<string, QuestionForm>} */
const FORMS = { spot, what_if: whatIf, compare };

/** @param {Visit} visit */
export function ask({ root, id, about, signal }) {
  const kind = Object.hasOwn(FORMS, id) ? id : "spot";
  const form = FORMS[kind];
  /** @type {Record<string, any>} */
  const draft = { games: "", ...form.start(), ...recall(`draft.${kind}`, {}) };
  const [fields, panel] = [h("div", { class: "fields" }), new JobPanel(signal)];
  const keep = () => remember(`draft.${kind}`, draft);

  function refresh() {
    keep();
    const games = textInput(draft.games, (text) => (draft.games = text), "games", {
      placeholder: t("ask.games_usual"),
    });
    const players = form.players.map((key) => policyField(key, about, draft[key], (name) => (draft[key] = name)));
    redraw(
      fields,
      form.fields({ about, draft, refresh }),
      fold(t(players.length ? "ask.more" : "ask.more_games"), draft, "more", [
        ...players,
        field(t("ask.games"), games),
      ]),
    );
  }

  /** The question is remembered, so that a reload finds its job or its answer. @param {object} question */
  async function run(question) {
    remember(`asked.${kind}`, question);
    const good = await panel.run(`questions/${kind}`, question, (answer) =>
      answered(answer, (text) => form.reworded(text, question, about)),
    );
    if (!good && JSON.stringify(recall(`asked.${kind}`, {})) === JSON.stringify(question))
      remember(`asked.${kind}`, null);
  }

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const running = run({ ...form.question(draft), rules: myRules(), games: draft.games.trim() || undefined });
    panel.reveal();
    await running;
    if (!signal.aborted) panel.reveal();
  }

  const kinds = Object.keys(FORMS).map((name) => /** @type {const} */ ([name, t(`ask.${name}`)]));
  refresh();
  fill(
    root,
    h(
      "section",
      {},
      h("h1", {}, t("ask.title")),
      segments(t("ask.title"), kinds, kind, (name) => (location.hash = `#/ask/${name}`), "kind"),
      h("p", {}, t(`ask.${kind}_intro`)),
      h(
        "form",
        { id: "question", class: "fields question", novalidate: true, onsubmit: submit, oninput: keep, onchange: keep },
        fields,
        foldedRules(about, refresh),
      ),
    ),
    h("section", {}, h("button", { class: "primary", id: "ask", form: "question" }, t("ask.submit")), panel.node),
  );
  const earlier = recall(`asked.${kind}`, {});
  if (Object.keys(earlier).length) run(earlier);
}
