/** The header, and the router: the part of the URL after # names the screen. */

import { api, connect, reasonOf, Refusal } from "./api.js";
import { button, fill, h } from "./dom.js";
import { alertBox } from "./parts/controls.js";
import { ask } from "./screens/ask.js";
import { book } from "./screens/book.js";
import { drill } from "./screens/drill.js";
import { entry, newEntry } from "./screens/entry.js";
import { game } from "./screens/game.js";
import { home } from "./screens/home.js";
import { library } from "./screens/library.js";
import { position } from "./screens/position.js";
import { progress } from "./screens/progress.js";
import { review } from "./screens/review.js";
import { capital, chooseLanguage, language, languages, t, tc } from "./words.js";

const tabs = () => ({
  play: tc("tab", "Play"),
  review: tc("tab", "Review"),
  progress: tc("tab", "Progress"),
  position: tc("tab", "Position"),
  ask: tc("tab", "Ask"),
  book: tc("tab", "Book"),
});

/** @typedef {(visit: Visit) => unknown} Screen */
/** Each address's tab, its screen, and its screen when an id follows.
 * @type {Map<string, [keyof ReturnType<typeof tabs>, Screen, Screen?]>} */
const SCREENS = new Map([
  ["play", ["play", home, game]],
  ["review", ["review", library, review]],
  ["enter", ["review", newEntry, entry]],
  ["progress", ["progress", progress]],
  ["drill", ["progress", drill]],
  ["position", ["position", position]],
  ["ask", ["ask", ask]],
  ["book", ["book", book]],
]);

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();

/** @param {string} tab */
function drawHeader(tab) {
  const links = Object.entries(tabs()).map(([name, label]) =>
    h("a", { href: `#/${name}`, "aria-current": name === tab && "page" }, label),
  );
  const next = languages[(languages.indexOf(language) + 1) % languages.length];
  const label = `${next.toUpperCase()}: ${capital(new Intl.DisplayNames(next, { type: "language" }).of(next) ?? "")}`;
  const change = button(next.toUpperCase(), () => switchTo(next), { id: "language", lang: next, "aria-label": label });
  fill(header, h("span", { class: "brand" }, "Guiñote"), h("nav", {}, links), change);
}

/** @param {string} chosen */
async function switchTo(chosen) {
  const { scrollY } = window;
  chooseLanguage(chosen);
  await show(true);
  scrollTo(0, scrollY);
}

async function show(connecting = !languages.length) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, query] = location.hash.slice(2).split(/\?(.*)/);
  const [name, id = ""] = path.split("/");
  const [tab, plain, withId] = SCREENS.get(name) ?? ["play", home];
  const screen = (id && withId) || plain;
  const root = h("div", { class: `screen ${screen.name}` }, h("p", { class: "loading" }, t("One moment…")));
  fill(main, root);
  try {
    if (connecting) await connect();
    if (signal.aborted) return;
    drawHeader(tab);
    document.title = `${tabs()[tab]} · Guiñote`;
    const about = await api("about");
    if (!signal.aborted) await screen({ root, id, query: new URLSearchParams(query), about, signal });
  } catch (error) {
    root.className = "screen";
    const gone = error instanceof Refusal && error.status === 404;
    const onward = gone
      ? h("a", { class: "button", href: `#/${tab}` }, t("Go back"))
      : button(t("Try again"), () => show());
    fill(root, alertBox(reasonOf(error)), onward);
  }
}

// The token has become a cookie by now, and must not travel with a link that is copied.
if (location.search) history.replaceState(null, "", `/${location.hash}`);
addEventListener("hashchange", () => {
  main.focus();
  scrollTo(0, 0);
  show();
});
show();
