/** The form for comparing two policies, each bundled or written on the spot. */

import { h } from "../dom.js";
import { field, select } from "../parts/controls.js";
import { editor, glossary } from "../parts/editor.js";
import { playerName, t } from "../words.js";

/** @type {QuestionForm} */
export const compare = {
  start: () => ({ a: "", b: "casual", texts: { a: t("ask.sample_policy"), b: 'extends = "expert"\n' } }),
  fields: (form) => [sideFields("a", form), sideFields("b", form), !(form.draft.a && form.draft.b) && glossary()],
  players: [],
  question: (draft) =>
    Object.fromEntries(
      ["a", "b"].map((side) => [side, draft[side] || { name: t(`ask.name_${side}`), text: draft.texts[side] }]),
    ),
  reworded: (text) => text,
};

/** @type {(side: string, form: Drafting) => HTMLElement} */
function sideFields(side, { about, draft, refresh }) {
  const names = Object.keys(about.policies).map((name) => /** @type {const} */ ([name, playerName(name)]));
  const menu = select(
    [["", t("ask.own")], ...names],
    draft[side],
    (name) => {
      draft[side] = name;
      refresh();
    },
    side,
  );
  return h(
    "div",
    { class: "fields" },
    field(t(`ask.side_${side}`), menu, about.policies[draft[side]]),
    !draft[side] && editor(t(`ask.name_${side}`), draft.texts[side], (text) => (draft.texts[side] = text)),
  );
}
