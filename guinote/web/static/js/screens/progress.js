/** How the person plays, over all their games: their level and its trend, their drills, and a copy of it all. */

import { api, reasonOf } from "../api.js";
import { fill, h, redraw, svg } from "../dom.js";
import { ruleName, track } from "../parts/advice.js";
import { alertBox, field, fileButton, select } from "../parts/controls.js";
import { rulesName } from "../parts/rules.js";
import { inHundred, interval, listOf, number, quoted, t, tc, tn } from "../words.js";
import { drillsToCome, topics } from "./drill.js";
import { textOf } from "./library.js";

const PIECE = 700_000; // characters of a copy in one request, which stays under the server's limit once escaped

/** @param {Visit} visit */
export async function progress({ root, about, signal }) {
  const [level, drills, loaded] = [h("section"), h("div"), h("div", { "aria-live": "polite" })];
  /** @type {Progress} */
  let found = await api("progress");
  let chosen = 0;

  function draw() {
    const { tables, waiting, uncounted } = found;
    const names = tables.map(({ rules }, place) => /** @type {const} */ ([place, rulesName(rules, about)]));
    const choose = (/** @type {number} */ place) => {
      chosen = place;
      draw();
    };
    const table = tables[chosen] ?? tables[0];
    const notes = [
      waiting && tn("{count} game is being reviewed…", "{count} games are being reviewed…", waiting),
      uncounted &&
        tn(
          "{count} game does not count, since it had or may have had hints or take-backs.",
          "{count} games do not count, since they had or may have had hints or take-backs.",
          uncounted,
        ),
    ];
    redraw(
      level,
      h("h1", {}, t("Your progress")),
      tables.length > 1 && field(t("At which table"), select(names, chosen, choose, "table")),
      table
        ? levelAt(table, about)
        : h("p", {}, t("Finish a game without hints or take-backs, and your level will be here.")),
      notes.map((note) => note !== 0 && h("p", { class: "note" }, note)),
    );
    const start =
      found.drills.due > 0 && h("a", { class: "button primary wide", href: "#/drill", id: "drill" }, t("Do them now"));
    redraw(drills, h("p", {}, drillsToCome(found.drills)), start);
  }

  async function refresh() {
    const now = await api("progress").catch(() => found);
    if (JSON.stringify(now) === JSON.stringify(found)) return;
    found = now;
    draw();
  }

  /** @param {File} file */
  async function load(file) {
    const counts = { added: 0, known: 0, unread: 0 };
    fill(loaded, h("p", { class: "faint" }, t("One moment…")));
    for (const text of pieces(await textOf(file, 500_000_000))) {
      const more = await api("copy", { text });
      for (const key of /** @type {const} */ (["added", "known", "unread"])) counts[key] += more[key];
      if (!counts.added && !counts.known) break;
    }
    const { added, known, unread } = counts;
    const said = [
      tn("{count} game was loaded.", "{count} games were loaded.", added),
      known && tn("{count} was here already.", "{count} were here already.", known),
      unread && tn("{count} is damaged, and was left out.", "{count} are damaged, and were left out.", unread),
    ];
    const none = t("That file is no copy of saved games. Choose one that was downloaded here.");
    fill(loaded, added + known ? h("p", { class: "fine" }, said.filter(Boolean).join(" ")) : alertBox(none));
    await refresh();
  }

  const fresh = Object.entries(topics()).map(([topic, label]) =>
    h("a", { class: "button", href: `#/drill?topic=${topic}` }, label),
  );
  draw();
  fill(
    root,
    level,
    h("section", {}, [
      h("h2", {}, t("Your mistakes, again")),
      drills,
      h("h2", {}, t("Fresh problems")),
      h("div", { class: "pair" }, fresh),
      h("h2", {}, t("A copy of it all")),
      h(
        "p",
        { class: "faint" },
        t("One file holds your games, your progress and your drills. Loading one deletes nothing."),
      ),
      h("div", { class: "pair" }, [
        h("a", { class: "button", href: "/api/copy", download: "", id: "copy" }, t("Download a copy")),
        fileButton(
          t("Load a copy"),
          (file) => load(file).catch((error) => fill(loaded, alertBox(reasonOf(error)))),
          "load",
        ),
      ]),
      loaded,
    ]),
  );
  const watching = setInterval(() => found.waiting && refresh(), 3000);
  signal.addEventListener("abort", () => clearInterval(watching));
}

/** Whole lines. @param {string} text */
function* pieces(text) {
  for (let start = 0; start < text.length;) {
    const end = text.indexOf("\n", start + PIECE) + 1 || text.length;
    yield text.slice(start, Math.min(end, start + 1.5 * PIECE));
    start = end;
  }
}

/** @type {(table: TableProgress, about: About) => (Node | false)[]} */
function levelAt({ rules, games, level, broken, trend }, about) {
  return [
    ...(level ? ladder(level, about) : []),
    h(
      "p",
      { class: "faint" },
      tn("From {count} game: {rules}.", "From {count} games: {rules}.", games, { rules: rulesName(rules, about) }),
    ),
    h("h2", {}, t("The rules that cost you most")),
    ...broken.map(({ games: count, cost, ...rule }) => {
      const words = { cost: inHundred(cost) };
      const said = tn(
        "Broken in {count} game, it has cost you {cost} in every 100 played.",
        "Broken in {count} games, it has cost you {cost} in every 100 played.",
        count,
        words,
      );
      return h(
        "div",
        { class: "judged mistake broken" },
        h("p", { class: "rule" }, ruleName(rule)),
        h("p", { class: "faint" }, said),
      );
    }),
    !broken.length && h("p", {}, t("None stands out clearly so far.")),
    h("h2", {}, t("Are you getting better?")),
    ...(trend
      ? [h("p", {}, trendText(trend.change)), trendChart(trend.points)]
      : [h("p", {}, t("That takes ten games to begin to tell."))]),
  ];
}

/** The person among the bundled players.
 * @type {(level: Level, about: About) => (Node | false)[]} */
function ladder({ loss, marks, like, also_like }, about) {
  const tooSoon = t("It is too soon to tell your level.");
  // With an interval that says nothing, the players' order is chance too.
  if (loss.low <= 0 && loss.high >= 1)
    return [h("h2", { id: "level" }, tooSoon), h("p", {}, t("Finish a few more games without hints or take-backs."))];
  const label = (/** @type {string} */ name) => about.players[name]?.label ?? name;
  const ranked = Object.entries(marks).sort(([, a], [, b]) => a.value - b.value);
  const [lowest, highest] = [ranked[0][1], ranked[ranked.length - 1][1]];
  const [player, others] = [label(like), listOf(also_like.map((name) => quoted(label(name))))];
  const headline = () => {
    if (also_like.length === ranked.length - 1) return tooSoon;
    if (loss.low > highest.high) return t("You have yet to reach the level of “{player}”.", { player });
    if (loss.high < lowest.low) return t("You give away even less than “{player}”.", { player });
    return t("Your level is nearest that of “{player}”.", { player });
  };
  const unsure = also_like.length > 0 && also_like.length < ranked.length - 1;
  const rows = [
    { name: tc("seat", "You"), rate: loss },
    ...ranked.map(([name, rate]) => ({ name: label(name), rate })),
  ];
  const most = 1.5 * Math.max(loss.value, highest.value, 0.01);
  const rungs = rows
    .sort((a, b) => a.rate.value - b.rate.value)
    .map(({ name, rate }) =>
      h(
        "div",
        { class: `rung ${rate === loss ? "own" : ""}` },
        h("span", {}, name),
        track(rate, most),
        h("b", {}, inHundred(Math.max(rate.value, 0))),
      ),
    );
  const words = { loss: inHundred(Math.max(loss.value, 0)), interval: interval(loss) };
  return [
    h("h2", { id: "level" }, headline()),
    h("p", {}, t("Your choices give away {loss} games in 100{interval}.", words)),
    unsure && h("p", {}, t("More games are needed to tell you from {others}.", { others })),
    h(
      "figure",
      { class: "ladder" },
      rungs,
      h(
        "figcaption",
        { class: "faint" },
        t("What each player would have given away in your own turns. Less is better."),
      ),
    ),
  ];
}

/** @param {Estimate} change from the earlier half of the games to the later */
function trendText({ value, low, high }) {
  const size = value < 0 ? { value: -value, low: -high, high: -low } : { value, low, high };
  const words = { change: inHundred(size.value), interval: interval(size) };
  if (high < 0) return t("Yes: in the later half of your games you give away {change} fewer in 100{interval}.", words);
  if (low > 0) return t("No: in the later half of your games you give away {change} more in 100{interval}.", words);
  return t("There is no clear change between your earlier and later games. Chance alone moves the line this much.");
}

/** @param {Trend["points"]} points */
function trendChart(points) {
  const [games, top] = [
    points[points.length - 1].games,
    Math.ceil(10 * Math.max(...points.map(({ loss }) => loss), 0.01)) / 10,
  ];
  const x = (/** @type {number} */ game) => 38 + (305 * (game - points[0].games)) / (games - points[0].games);
  const y = (/** @type {number} */ loss) => 112 - (88 * Math.max(loss, 0)) / top;
  const title = t("Games in 100 given away: lower is better");
  const levels = [0, top / 2, top].flatMap((loss) => [
    svg("path", { class: "grid", d: `M30 ${y(loss)}H350` }),
    svg("text", { x: 26, y: y(loss) + 3.5, "text-anchor": "end" }, number(100 * loss)),
  ]);
  const dots = points.map((each) => ({ cx: x(each.games), cy: y(each.loss), r: 3, class: "sound" }));
  return svg("svg", { viewBox: "0 0 360 134", class: "chart", role: "img", "aria-label": title }, levels, [
    svg("text", { x: 30, y: 14 }, title),
    svg("text", { x: 30, y: 128 }, t("your first games")),
    svg("text", { x: 350, y: 128, "text-anchor": "end" }, t("your latest")),
    svg("polyline", { points: dots.map(({ cx, cy }) => `${cx},${cy}`).join(" ") }),
    ...dots.map((dot) => svg("circle", dot)),
  ]);
}
