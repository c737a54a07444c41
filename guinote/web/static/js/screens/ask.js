/** Questions answered by playing many games: a spot, a what-if, or two policies compared. */

import { button, fill, h, redraw } from "../dom.js";
import { recall, remember } from "../memory.js";
import { field, policyField, segments, select, textInput } from "../parts/controls.js";
import { editor, glossary } from "../parts/editor.js";
import { bar } from "../parts/advice.js";
import { JobPanel } from "../parts/job.js";
import { foldedRules, inFull, myRules } from "../parts/rules.js";
import { t, valueName } from "../words.js";

const SPOTS = {
  small_trick: {
    when: "last and not partner_winning and not arrastre and points(table) < 10",
    choices: ["winners & trumps", "plain"],
  },
  arrastre_lead: { when: "leading and arrastre", choices: ["trumps", "aces & plain", "plain - brescas"] },
  first_lead: { when: "leading and not arrastre", choices: ["brescas & plain", "plain - brescas", "trumps"] },
  load: { when: "partner_winning and not last and not arrastre", choices: ["brescas & plain", "plain - brescas"] },
  swap: { when: "true", choices: [], declare: "swap" },
};

/**
 * A form draws the fields of a draft, which it changes in place, and says what to send.
 * @typedef {{about: About, draft: any, refresh: () => void}} Drafting
 * @typedef {{start: () => object, fields: (form: Drafting) => (Node | false)[], question: (draft: any) => object}} Form
 */

/** @type {Record<string, Form>} */
const FORMS = {
  spot: {
    start: () => ({
      example: "small_trick",
      ...structuredClone(SPOTS.small_trick),
      declare: "",
      by: "",
      policy: "master",
    }),
    fields: spotFields,
    question: ({ when, choices, declare, by, policy }) => ({
      when,
      policy,
      by: by.trim() || undefined,
      ...(declare ? { declare } : { choices }),
    }),
  },
  what_if: {
    start: () => ({ changes: [["ultimas", "0, 20"]], policy: "expert", weaker: "casual" }),
    fields: whatIfFields,
    question: ({ changes, policy, weaker }) => ({
      changes: changes.map((/** @type {string[]} */ change) => change.join("=").replace(/,\s+/g, ",")),
      policy,
      weaker,
    }),
  },
  compare: {
    start: () => ({ a: "", b: "casual", texts: { a: t("ask.sample_policy"), b: 'extends = "expert"\n' } }),
    fields: (form) => [sideFields("a", form), sideFields("b", form), glossary()],
    question: (draft) =>
      Object.fromEntries(
        ["a", "b"].map((side) => [side, draft[side] || { name: t(`ask.name_${side}`), text: draft.texts[side] }]),
      ),
  },
};

/** @type {(draft: any, key: string) => (value: unknown) => unknown} */
const setter = (draft, key) => (value) => (draft[key] = value);

/** @param {Drafting} form */
function spotFields({ about, draft, refresh }) {
  const examples = Object.keys(SPOTS).map((name) => /** @type {const} */ ([name, t(`spot.${name}`)]));
  const kinds = ["", "swap", "sing"].map((kind) => /** @type {const} */ ([kind, t(`ask.between_${kind || "cards"}`)]));
  /** @param {object} changes */
  const change = (changes) => {
    Object.assign(draft, changes);
    refresh();
  };
  /** @type {string[]} */
  const choices = draft.choices;
  const own = () => {
    draft.example = "";
    menu.selectedIndex = examples.length;
  };
  const menu = select(
    [...examples, ["", t("spot.own")]],
    draft.example,
    (example) =>
      change({
        example,
        ...(example && { declare: "", ...structuredClone(SPOTS[/** @type {keyof SPOTS} */ (example)]) }),
      }),
    "example",
  );
  const when = h(
    "textarea",
    {
      class: "code",
      rows: 2,
      "data-key": "when",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: (event) => (draft.when = event.target.value),
    },
    draft.when,
  );
  return [
    field(t("ask.example"), menu),
    h(
      "div",
      { class: "fields", oninput: own },
      field(t("ask.when"), when),
      field(
        t("ask.between"),
        select(
          kinds,
          draft.declare,
          (declare) => change({ declare, choices: choices.length ? choices : ["trumps", "plain"] }),
          "declare",
        ),
      ),
      !draft.declare &&
        choices.map((cards, index) =>
          h(
            "div",
            { class: "removable" },
            field(
              t("ask.choice", { number: index + 1 }),
              textInput(cards, (text) => (choices[index] = text), `choice-${index}`, { class: "code" }),
            ),
            choices.length > 2 &&
              remover(() => change({ example: "", choices: choices.filter((_, each) => each !== index) })),
          ),
        ),
    ),
    !draft.declare &&
      button(t("ask.add_choice"), () => change({ example: "", choices: [...choices, "hand"] }), { "data-key": "add" }),
    field(t("ask.by"), textInput(draft.by, setter(draft, "by"), "by", { class: "code", placeholder: "vueltas" })),
    policyField("policy", about, draft.policy, setter(draft, "policy")),
    glossary(),
  ];
}

/** @param {() => unknown} remove */
const remover = (remove) => button("×", remove, { "aria-label": t("ask.remove") });

/** @param {Drafting} form */
function whatIfFields({ about, draft, refresh }) {
  /** @type {string[][]} */
  const changes = draft.changes;
  const names = Object.keys(about.options).map((name) => /** @type {const} */ ([name, t(`option.${name}`)]));

  /** A change worth asking about. @param {string} name */
  function suggested(name) {
    const [option, now] = [about.options[name], inFull(myRules(), about)[name]];
    if (option.choices) return [name, String(option.choices.find((each) => each !== now))];
    return [name, option.high ? String(Math.min(2 * Number(now) || 30, option.high)) : "5/4/3/2/1"];
  }

  /** @type {(index: number, ...instead: string[][]) => void} */
  function replace(index, ...instead) {
    changes.splice(index, 1, ...instead);
    refresh();
  }

  const rows = changes.map(([name, values], index) => {
    const { choices, meaning } = about.options[name];
    const set = (/** @type {string} */ text) => (changes[index][1] = text);
    const control = choices
      ? select(
          choices.map((each) => /** @type {const} */ ([String(each), valueName(each)])),
          values,
          set,
          `values-${index}`,
        )
      : textInput(values, set, `values-${index}`);
    return h(
      "div",
      { class: "removable" },
      h(
        "div",
        { class: "fields" },
        field(
          t("ask.option"),
          select(names, name, (other) => replace(index, suggested(other)), `option-${index}`),
          meaning,
        ),
        field(
          t("ask.values", { now: valueName(inFull(myRules(), about)[name]) }),
          control,
          !choices ? t("ask.values_help") : "",
        ),
      ),
      changes.length > 1 && remover(() => replace(index)),
    );
  });
  return [
    ...rows,
    button(t("ask.add_change"), () => replace(changes.length, suggested("must_beat")), { "data-key": "add" }),
    policyField("policy", about, draft.policy, setter(draft, "policy")),
    policyField("weaker", about, draft.weaker, setter(draft, "weaker")),
  ];
}

/** @type {(side: string, form: Drafting) => HTMLElement} */
function sideFields(side, { about, draft, refresh }) {
  const names = Object.keys(about.policies).map((name) => /** @type {const} */ ([name, name]));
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
    !draft[side] && editor(t(`ask.name_${side}`), draft.texts[side], setter(draft.texts, side)),
  );
}

/** @param {Answer} answer */
function answered({ headline, rows: [header, ...rows], notes, bars }) {
  /** An estimate's interval goes under its value, where a phone has room for it. @param {string} text */
  const split = (text) => text.split(/ (?=\(.*\)$)/).map((part, index) => (index ? h("small", {}, part) : part));
  const body = rows.map(([first, ...cells]) =>
    cells.some(Boolean)
      ? h(
          "tr",
          {},
          h("th", { scope: "row" }, first.trim()),
          cells.map((cell) => h("td", {}, split(cell))),
        )
      : h("tr", {}, h("th", { class: "group", colspan: header.length }, first)),
  );
  return [
    h("h2", {}, headline),
    ...bars.map(({ label, estimate }) => bar(label, estimate)),
    Boolean(header) &&
      h(
        "div",
        { class: "scrolls", tabindex: 0 },
        h(
          "table",
          {},
          h(
            "tr",
            {},
            header.map((cell) => h("th", { scope: "col" }, split(cell))),
          ),
          body,
        ),
      ),
    ...notes.map((note) => h("p", { class: "note" }, note)),
  ];
}

/** @param {Visit} visit */
export function ask({ root, id, about, signal }) {
  const kind = Object.hasOwn(FORMS, id) ? id : "spot";
  const form = FORMS[kind];
  const draft = { games: "", ...form.start(), ...recall(`draft.${kind}`, {}) };
  const [fields, panel] = [h("div", { class: "fields" }), new JobPanel(signal)];
  const keep = () => remember(`draft.${kind}`, draft);

  function refresh() {
    keep();
    redraw(
      fields,
      form.fields({ about, draft, refresh }),
      field(
        t("ask.games"),
        textInput(draft.games, setter(draft, "games"), "games", { placeholder: t("ask.games_usual") }),
      ),
    );
  }

  /** The question is remembered, so that a reload finds its job or its answer. @param {object} question */
  async function run(question) {
    remember(`asked.${kind}`, question);
    const good = await panel.run(`questions/${kind}`, question, answered);
    if (!good && JSON.stringify(recall(`asked.${kind}`, {})) === JSON.stringify(question))
      remember(`asked.${kind}`, null);
  }

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const running = run({ ...form.question(draft), rules: myRules(), games: draft.games.trim() || undefined });
    panel.node.scrollIntoView({ block: "center" });
    await running;
    panel.node.scrollIntoView({ block: "nearest" });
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
        { class: "fields", novalidate: true, onsubmit: submit, oninput: keep, onchange: keep },
        fields,
        foldedRules(about, refresh),
        h("button", { class: "primary", id: "ask" }, t("ask.submit")),
      ),
    ),
    h("section", {}, panel.node),
  );
  const earlier = recall(`asked.${kind}`, {});
  if (Object.keys(earlier).length) run(earlier);
}
