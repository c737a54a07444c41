/** The first screen: sit down with one tap, or set the table first. */

import { api, reasonOf } from "../api.js";
import { button, fill, h } from "../dom.js";
import { recall, remember } from "../memory.js";
import { card } from "../parts/cards.js";
import { alertBox, field, policyField, select } from "../parts/controls.js";
import { inFull, myRules, rulesForm, rulesName } from "../parts/rules.js";
import { t } from "../words.js";
import { PACES } from "./game.js";
import { gameLink } from "./library.js";

/** Who plays with and against the user. */
export const company = () => ({ partner: recall("partner", "master"), rival: recall("rival", "master") });

/** @param {Visit} visit */
export async function home({ root, about }) {
  const [summary, trouble] = [h("p", { class: "faint" }), h("div")];
  const [partner, rival] = /** @type {const} */ (["partner", "rival"]).map((role) =>
    policyField(role, about, company()[role], (name) => {
      remember(role, name);
      describe();
    }),
  );
  const start = button(t("home.play"), sitDown, { class: "primary big", id: "start" });

  function describe() {
    summary.textContent = t("home.table", { rules: rulesName(myRules(), about), rival: company().rival });
    partner.hidden = inFull(myRules(), about).players === 2;
  }

  async function sitDown() {
    if (start.disabled) return;
    start.disabled = true;
    scrollTo(0, 0);
    fill(trouble, h("p", { class: "loading" }, t("home.shuffling")));
    try {
      location.hash = `#/play/${(await api("games", { rules: myRules(), ...company() })).id}?new`;
    } catch (error) {
      start.disabled = false;
      fill(trouble, alertBox(reasonOf(error)));
    }
  }

  /** @type {Listed[]} */
  const saved = await api("games");
  const unfinished = saved.filter((each) => each.won === null && each.name === null).slice(0, 3);
  const paces = Object.entries(PACES).map(([name, pace]) => /** @type {const} */ ([pace, t(`pace.${name}`)]));
  describe();
  fill(
    root,
    h(
      "div",
      { class: "hero" },
      h(
        "div",
        { class: "fan", "aria-hidden": "true" },
        ["1e", "11b", "1o", "10c", "12c"].map((name) => card(name)),
      ),
      h("h1", {}, "Guiñote"),
      h("p", {}, t("home.motto")),
      start,
      summary,
      trouble,
    ),
    unfinished.length > 0 && h("section", {}, h("h2", {}, t("home.resume")), unfinished.map(gameLink)),
    h(
      "details",
      { class: "panel", id: "setup" },
      h("summary", {}, t("home.setup")),
      rulesForm(about, describe),
      h(
        "div",
        { class: "fields" },
        partner,
        rival,
        field(
          t("pace"),
          select(paces, recall("pace", PACES.normal), (pace) => remember("pace", pace), "pace"),
        ),
        button(t("home.play"), sitDown, { class: "primary" }),
      ),
    ),
    h(
      "details",
      { class: "panel" },
      h("summary", {}, t("home.how")),
      ["aim", "cards", "tricks", "cantes", "arrastre", "keys"].map((part) => h("p", {}, t(`how.${part}`))),
    ),
  );
}
