/** The header, and the router: the part of the URL after # names the screen. */

import { api, reasonOf } from "./api.js";
import { button, fill, h } from "./dom.js";
import { alertBox } from "./parts/controls.js";
import { ask } from "./screens/ask.js";
import { book } from "./screens/book.js";
import { game } from "./screens/game.js";
import { home } from "./screens/home.js";
import { library } from "./screens/library.js";
import { position } from "./screens/position.js";
import { review } from "./screens/review.js";
import { language, loadTexts, switchLanguage, t } from "./words.js";

/** Each tab's screen, and its screen when an id follows. @type {Record<string, ((visit: Visit) => unknown)[]>} */
const TABS = { play: [home, game], review: [library, review], position: [position], ask: [ask], book: [book] };

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();

/** @param {string} tab */
function drawHeader(tab) {
  const links = Object.keys(TABS).map((name) =>
    h("a", { href: `#/${name}`, "aria-current": name === tab && "page" }, t(`tab.${name}`)),
  );
  const other = language === "es" ? "en" : "es";
  const change = button(other.toUpperCase(), () => switchLanguage().then(show), {
    id: "language",
    lang: other,
    "aria-label": `${other.toUpperCase()}: ${t("language.other")}`,
  });
  fill(header, h("span", { class: "brand" }, "Guiñote"), h("nav", {}, links), change);
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, query] = location.hash.slice(2).split(/\?(.*)/);
  const [name, id = ""] = path.split("/");
  const tab = Object.hasOwn(TABS, name) ? name : "play";
  const screen = TABS[tab][id ? 1 : 0] ?? TABS[tab][0];
  const root = h("div", { class: `screen ${screen.name}` }, h("p", { class: "loading" }, t("loading")));
  drawHeader(tab);
  document.title = `${t(`tab.${tab}`)} · Guiñote`;
  fill(main, root);
  try {
    const about = await api("about");
    if (!signal.aborted) await screen({ root, id, query: new URLSearchParams(query), about, signal });
  } catch (error) {
    root.className = "screen";
    fill(root, alertBox(reasonOf(error)), button(t("retry"), show));
  }
}

// The token has become a cookie by now, and must not travel with a link that is copied.
if (location.search) history.replaceState(null, "", `/${location.hash}`);
await loadTexts();
addEventListener("hashchange", () => {
  main.focus();
  scrollTo(0, 0);
  show();
});
show();
