"""The page in a real browser, on a phone in Spanish and on a desktop in English. Run by `make browser`."""

import itertools
import json
import shutil
import socket
import threading
import tomllib
from types import SimpleNamespace

import pytest
import uvicorn

import guinote
from guinote.engine.messages import translations
from guinote.engine.records.saved import SavedGame
from guinote.web.app import build_app
from guinote.web.games import LiveGame
from guinote.web.guards import Access

pytestmark = pytest.mark.browser

DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 640}, "locale": "es-ES", "has_touch": True, "color_scheme": "dark"},
    "desktop": {"viewport": {"width": 1280, "height": 800}, "locale": "en-GB"},
}
MARKUP = '<img src=x onerror="alert(1)">'
WAITING = ".hand.live, .offers button, .ending"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server on the loopback. Its next game is dealt from `seed`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}/", seed=0)
        app = build_app(Access("127.0.0.1", "key"), tmp_path_factory.mktemp("state"), 1, seeds=lambda: site.seed)
        site.services = app.state.services
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield site
        server.should_exit = True
        thread.join()


class Visitor:
    """A tab. Whatever it logs, pops up or asks of another site is trouble."""

    def __init__(self, context, site, language):
        self.context, self.site, self.trouble = context, site, []
        self.text = translations(language).gettext
        self.tab = tab = context.new_page()
        tab.on("console", lambda message: self.trouble.append(message.text))
        tab.on("pageerror", lambda error: self.trouble.append(str(error)))
        tab.on("dialog", lambda dialog: (self.trouble.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda request: site.url in request.url or self.trouble.append(request.url))

    def go(self, place="", **remembered):
        for key, value in remembered.items():
            self.site.services.store.keep_setting(key, value)
        self.tab.goto(f"{self.site.url}?token=key#/{place}")

    def see(self, selector):
        """Wait for something, and check that the page has not grown sideways."""
        found = self.tab.locator(selector).first
        found.wait_for(timeout=240_000)  # the first answer may wait for the kernel to be compiled
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return found

    def control(self, key):
        return self.tab.locator(f'[data-key="{key}"]')

    def press(self, text):
        self.tab.get_by_text(self.text(text), exact=True).first.click()

    def downloaded(self, selector):
        with self.tab.expect_download() as download:
            self.tab.click(selector)
        return download.value.path().read_text("utf-8")

    def hand(self):
        self.see(WAITING)
        return self.tab.locator(".hand .card").evaluate_all("cards => cards.map(card => card.dataset.card)")

    def sit_down(self, players=4):
        self.go(pace=0)
        self.see("#setup summary").click()
        self.control(f"players-{players}").click()
        for role in ("rival", "partner")[: players // 2]:
            self.control(role).select_option("casual")
        self.see("#start").click()

    def move(self):
        """Make the first declaration offered, or play the first legal card. False if the game is over."""
        self.see(WAITING)
        choices = self.tab.locator(".offers button, .hand [aria-disabled=false]")
        if not choices.count():
            return False
        if self.tab.viewport_size["width"] < 600:
            choices.first.click(position={"x": 15, "y": 25})
        else:
            assert choices.first.evaluate("choice => choice === document.activeElement")
            self.tab.keyboard.press("Enter")
        return True


@pytest.fixture(params=DEVICES)
def visitor(request, browser, site):
    device = DEVICES[request.param]
    (site.services.store.folder / "settings.json").unlink(missing_ok=True)
    with browser.new_context(**device, reduced_motion="reduce") as context:
        visitor = Visitor(context, site, device["locale"][:2])
        yield visitor
    assert visitor.trouble == []


def eventful(rules, seed):
    """The record that `Visitor.move` would make, if it has vueltas, a cante of the visitor's and a card not allowed."""
    table = {"rules": rules.to_dict(), "rival": "casual", "partner": "casual"}
    game, bound = LiveGame(SavedGame(id="0" * 16, seed=seed, mano=seed % rules.players, **table)), False
    list(game.others())
    while (view := game.state.view(0)).winner is None:
        bound |= 0 < len(view.legal) < len(view.hand)
        game.declare(view.declarations[0]) if view.declarations else game.play(view.legal[0])
    sang = any(move.seat == 0 and move.declaration and move.declaration.suit for move in game.state.moves)
    return game.state.to_record() if sang and bound and len(view.deals) > 1 else None


def test_a_whole_game_with_a_cante_and_vueltas(visitor, site):
    players = 4 if visitor.tab.viewport_size["width"] < 600 else 2
    rules = guinote.Rules.preset("aragon", players=players)
    site.seed = next(seed for seed in itertools.count() if eventful(rules, seed))
    visitor.sit_down(players)
    tab, explained = visitor.tab, False
    while visitor.move():
        visitor.see(WAITING)
        if not explained and (dimmed := tab.locator(".illegal").first).count():
            hand = visitor.hand()
            dimmed.dispatch_event("click")
            assert "arrastre" in visitor.see(".status .urgent").inner_text()
            tab.reload()
            assert visitor.hand() == hand
            explained = True
    assert explained
    assert "Vueltas" in tab.inner_text(".stage")
    record = site.services.store.load(tab.url.rpartition("/")[2]).played().to_record()
    assert record == eventful(rules, site.seed)
    assert [int(text) for text in tab.locator(".side > b").all_inner_texts()] == record["score"]
    assert tab.inner_text(".ending p").split(" · ")[0].endswith(f" {record['score'][record['winner']]}")
    tab.click("nav a:first-child")
    visitor.see(".home .saved").click()
    visitor.see("#next").click()
    visitor.see(".hand.live")
    assert ("1–0", "0–1")[record["winner"]] in tab.inner_text(".tally")


def test_one_tap_sits_down_and_the_tools_work(visitor):
    visitor.go(pace=0)
    visitor.see("#start").click()
    tab, dealt = visitor.tab, visitor.hand()
    assert "token" not in tab.url
    assert tab.evaluate("document.documentElement.scrollHeight <= innerHeight")
    visitor.move()
    assert visitor.hand() != dealt
    visitor.control("last").click()
    assert tab.locator("dialog .card").count() == 4
    tab.click("dialog .close")
    visitor.control("undo").click()
    visitor.see('[data-key=undo][aria-disabled="true"]')
    assert visitor.hand() == dealt
    visitor.control("hint").click()
    visitor.see("#why").click()
    assert tab.locator(".hand .badge").count() == tab.locator("dialog .bar").count() == len(dealt)
    tab.click("dialog .close")
    named = tab.locator(".hand .card").first.get_attribute("aria-label")
    tab.click("#language")
    visitor.see(f'.hand.live .card:first-child:not([aria-label="{named}"])')
    assert visitor.hand() == dealt


def test_ten_cards_and_the_tools_can_be_tapped_on_a_small_phone_with_large_text(visitor):
    visitor.tab.set_viewport_size({"width": 375, "height": 553})
    visitor.go(pace=0, rules={"preset": "fournier"}, rival="casual", partner="casual")
    visitor.tab.evaluate("document.documentElement.style.fontSize = '150%'")
    visitor.see("#start").click()
    assert len(visitor.hand()) == 10
    hint = visitor.control("hint").bounding_box()
    assert hint["y"] + hint["height"] <= 553
    visitor.see(".turned .card")
    covered = """cards => cards.filter(card => {
        const {x, y} = card.getBoundingClientRect();
        return document.elementFromPoint(x + 44, y + 40).closest(".card") !== card;
    }).length"""
    assert visitor.tab.locator(".hand .card").evaluate_all(covered) == 0


def test_taps_that_hurry_the_others_do_not_answer_an_offer(visitor, site):
    def offered_at_once(seed):
        game = LiveGame(SavedGame(id="0" * 16, seed=seed, mano=seed % 4, rules=rules, rival="casual", partner="casual"))
        list(game.others())
        game.play(game.state.view(0).legal[0])
        return game.state.view(0).declarations

    rules = guinote.Rules.preset("aragon").to_dict()
    site.seed = next(filter(offered_at_once, itertools.count()))
    visitor.go(pace=300, rival="casual", partner="casual")
    visitor.see("#start").click()
    visitor.move()
    drum = """async () => {
        for (let late = 0; late < 3; await new Promise(resolve => setTimeout(resolve, 100))) {
            const offer = document.querySelector(".offers :last-child");
            late += Boolean(offer);
            const tap = new MouseEvent("click", {bubbles: true, detail: 1});
            (offer ?? document.querySelector(".felt")).dispatchEvent(tap);
        }
    }"""
    visitor.tab.evaluate(drum)
    assert site.services.store.load(visitor.tab.url.rpartition("/")[2]).version == 1


def test_a_double_tap_or_a_stale_tab_plays_one_card(visitor, site):
    site.seed = 0
    visitor.sit_down()
    dealt = visitor.hand()
    stale = Visitor(visitor.context, site, "en")
    stale.tab.goto(visitor.tab.url)
    assert stale.hand() == dealt
    visitor.tab.locator(".hand .card").last.dblclick(delay=40)
    after = visitor.hand()
    assert set(dealt) - set(after) == {dealt[-1]}
    stale.tab.locator(".hand .card").first.dispatch_event("click")
    stale.see(".status .urgent")
    assert stale.hand() == after
    assert ["409" in each for each in stale.trouble] == [True]


def test_a_record_is_reviewed_and_played_on(visitor, tmp_path):
    record = guinote.show("random", "casual", game=1, rules={"preset": "aragon", "hand_size": 3}).to_dict()
    visitor.go("review", pace=0, rival="casual", partner="casual")
    file = {"name": MARKUP, "mimeType": "application/json", "buffer": json.dumps(record).encode()}
    visitor.see(".file input").set_input_files(file)
    tab = visitor.tab
    visitor.see(".chart")
    assert tab.locator(".chart circle").count() > 3
    assert visitor.text("Going over your choices…") not in tab.inner_text(".comment")
    visitor.see(".marks button").click()
    assert visitor.text("the {rank} of {suit}").split()[0] in visitor.see(".comment .judged").inner_text()
    assert tab.locator(".hand .chosen").count() == tab.locator(".hand .best").count() == 1
    hand = tab.locator(".hand .card").evaluate_all("cards => cards.map(card => card.dataset.card)")
    said = tab.inner_text(".comment")
    visitor.control("next").click()
    assert tab.inner_text(".comment") != said
    visitor.control("previous").click()
    visitor.control("open").check()
    assert tab.locator(".felt .shown").count() == 3
    assert json.loads(visitor.downloaded("#download"))["deals"] == record["deals"]
    tab.click("#play-on")
    assert visitor.hand() == hand
    tab.click('nav a[href="#/review"]')
    row = visitor.see(".row:has-text('onerror')")
    assert MARKUP in row.inner_text()
    row.locator("button").click()
    tab.click("#delete")
    row.wait_for(state="detached")


def test_a_real_game_is_entered_and_corrected(visitor):
    visitor.go("review")
    visitor.see("#enter").click()
    visitor.control("mano-1").click()
    visitor.control("name-1").fill("<i>Ana")
    visitor.tab.click("#begin")
    for key in ("1o", "3o", "2c", "4c", "5e", "6b", "12e", "7b", "undo", "12c", "5c", "6c"):
        visitor.see(".entering:not(.busy)")
        visitor.control(key).click()
    visitor.see(".of-hand button")
    assert "<i>Ana" in visitor.tab.inner_text(".fallen")
    assert visitor.tab.locator(".deck button:enabled").count() == 6
    assert visitor.tab.evaluate("document.documentElement.scrollHeight <= innerHeight")
    visitor.tab.click('.of-hand [data-card="2c"]')
    visitor.see('[data-key=declare][aria-disabled="false"]').click()
    visitor.control("cante 0 o").click()
    visitor.see(".side b:text-is('24')")
    assert visitor.control("12o").is_disabled()


def test_a_fresh_problem_is_answered_and_a_copy_is_loaded(visitor):
    visitor.go("progress")
    visitor.see('a[href$="topic=arrastre"]').click()
    visitor.see(".hand [aria-disabled=false]").click(position={"x": 15, "y": 25})
    visitor.see(".job .reason")
    assert visitor.tab.locator(".hand .best").count() > 0
    visitor.tab.click('nav a[href="#/progress"]')
    copy = {"name": "copy", "mimeType": "text/plain", "buffer": visitor.downloaded("#copy").encode()}
    visitor.control("load").set_input_files(copy)
    assert " 0 " in f" {visitor.see('.fine').inner_text()}"


def test_a_position_is_tapped_in_advised_linked_and_downloaded(visitor, site):
    visitor.go("position")
    visitor.see(".deck")
    visitor.control("trick").select_option("8")
    for key in ("3o", "12c", "4e", "5o", "pile-table", "3e", "2e", "pile-gone", "1o", "more", "next-o"):
        visitor.control(key).click()
    visitor.control("trick").select_option("9")
    visitor.tab.click("#advise")
    assert " 2. " in visitor.see(".job .alert").inner_text()
    visitor.control("trick").select_option("8")
    visitor.tab.click("#advise")
    verdict = visitor.see(".job h2").inner_text()
    position = tomllib.loads(visitor.downloaded("#toml"))
    assert position == {
        "rules": {"preset": "aragon", "players": 4},
        "trick": 8,
        "hand": "3o 12c 4e",
        "pinta": "5o",
        "table": "3e 2e",
        "gone": "1o",
        "lacks": {"next": "o"},
    }
    visitor.tab.click("#link")
    link = visitor.see(".copyable code").inner_text()
    visitor.tab.goto("about:blank")
    visitor.tab.goto(link)
    assert visitor.see(".job h2").inner_text() == verdict
    visitor.control("rules").click()
    visitor.control("preset").select_option("basic")
    visitor.control("ours").fill("30")
    visitor.tab.click("nav a:first-child")
    assert "Aragón" in visitor.see(".hero .faint").inner_text()
    visitor.tab.click('nav a[href="#/position"]')
    assert " 0." in visitor.see(".job .alert").inner_text()


@pytest.mark.parametrize("kind", ["spot", "what_if", "compare"])
def test_each_kind_of_question_is_answered(visitor, kind):
    visitor.go(f"ask/{kind}")
    visitor.control("more").click()
    visitor.control("games").fill("2.000")
    visitor.tab.click("#ask")
    headline = visitor.see(".job h2").inner_text()
    assert not {"`", "="} & set(headline)
    rate = visitor.see(".job figure .bar b").inner_text()
    visitor.control("all-figures").click()
    assert rate[:2] in visitor.see(".job table").inner_text()
    assert visitor.see(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert (visitor.tab.locator(".example .takes").count() > 1) == (kind == "spot")
    visitor.press("To repeat it in a terminal")
    assert visitor.see(".job code").inner_text().startswith(f"guinote {kind.replace('_', '-')} ")
    visitor.tab.reload()
    assert visitor.see(".job h2").inner_text() == headline
    visitor.control("games").fill("3000")
    assert visitor.tab.inner_text(".job") == ""


def test_an_example_leaves_ones_own_spot_as_it_is(visitor):
    visitor.go("ask/spot")
    visitor.control("adopt").click()
    visitor.control("when").fill("vueltas")
    visitor.control("example").select_option("load")
    visitor.control("example").select_option("")
    assert visitor.control("when").input_value() == "vueltas"
    assert visitor.control("when").get_attribute("autocorrect") == "off"


def test_the_book_opens_at_once(visitor):
    visitor.go("book/nochapter")
    visitor.see("iframe").content_frame.locator('a[href="leads.html"]').first.click()
    visitor.see("iframe").content_frame.locator("img").first.wait_for()
    visitor.see("#other").click()
    visitor.see("#write")


def test_the_editor_marks_an_error_in_place(visitor):
    visitor.go("ask/compare")
    visitor.see(".editor .fine")
    visitor.tab.fill(".editor textarea", f"extends = 'casual'\n[[play]]\nname = '{MARKUP}'\ncard = 'trump'\n")
    assert MARKUP in visitor.see(".editor .alert").inner_text()
    assert visitor.tab.text_content(".faulty") == "card = 'trump'"


def test_a_long_question_shows_its_progress_and_is_cancelled(visitor):
    visitor.go("ask/spot")
    visitor.control("more").click()
    visitor.control("games").fill("50M")
    visitor.tab.click("#ask")
    visitor.see("progress[value]")
    with visitor.tab.expect_event("requestfailed"):
        visitor.tab.route("**/jobs/*", lambda route: route.abort(), times=1)
    with visitor.tab.expect_response("**/cancel") as cancelled:
        visitor.control("cancel").click()
    assert cancelled.value.json()["state"] == "cancelled"
    assert ["ERR_FAILED" in each for each in visitor.trouble] == [True]
    visitor.trouble.clear()
