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
from guinote.web.app import STATIC, build_app
from guinote.web.guards import Access
from guinote.web.play.games import Game, SavedGame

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
        self.texts = json.loads((STATIC / "texts" / f"{language}.json").read_text("utf-8"))
        self.tab = tab = context.new_page()
        tab.on("console", lambda message: self.trouble.append(message.text))
        tab.on("pageerror", lambda error: self.trouble.append(str(error)))
        tab.on("dialog", lambda dialog: (self.trouble.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda request: site.url in request.url or self.trouble.append(request.url))

    def go(self, place="", **remembered):
        self.tab.goto(f"{self.site.url}?token=key#/{place}")
        for key, value in remembered.items():
            self.tab.evaluate(
                "([key, value]) => localStorage.setItem(key, value)", [f"guinote.{key}", json.dumps(value)]
            )

    def see(self, selector):
        """Wait for something, and check that the page has not grown sideways."""
        found = self.tab.locator(selector).first
        found.wait_for(timeout=240_000)  # the first answer may wait for the kernel to be compiled
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return found

    def control(self, key):
        return self.tab.locator(f'[data-key="{key}"]')

    def press(self, text):
        self.tab.get_by_text(self.texts[text], exact=True).first.click()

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
    with browser.new_context(**device, reduced_motion="reduce") as context:
        visitor = Visitor(context, site, device["locale"][:2])
        yield visitor
    assert visitor.trouble == []


def eventful(rules, seed):
    """The record that `Visitor.move` would make, if it has vueltas, a cante of the visitor's and a card not allowed."""
    table = {"rules": rules.to_dict(), "rival": "casual", "partner": "casual"}
    game, bound = Game(SavedGame(id="", seed=seed, mano=seed % rules.players, **table)), False
    list(game.others())
    while (view := game.state.view(0)).winner is None:
        bound |= 0 < len(view.legal) < len(view.hand)
        game.declare(view.declarations[0]) if view.declarations else game.play(view.legal[0])
    sang = any(move.seat == 0 and move.declaration and move.declaration.suit for move in game.state.moves)
    return game.state.to_record() if sang and bound and len(view.deals) > 1 else None


@pytest.mark.parametrize("players", [2, 4])
def test_a_whole_game_with_a_cante_and_vueltas(visitor, site, players):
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
    assert visitor.texts["felt.vueltas"] in tab.inner_text(".stage")
    record = json.loads(visitor.downloaded("#download"))
    assert record == eventful(rules, site.seed)
    assert [int(text) for text in tab.locator(".side > b").all_inner_texts()] == guinote.replay(record).to_dict()[
        "score"
    ]
    tab.click("#next")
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


def test_each_of_ten_cards_is_wide_enough_to_tap(visitor):
    visitor.go(pace=0, rules={"preset": "fournier"}, rival="casual", partner="casual")
    visitor.see("#start").click()
    assert len(visitor.hand()) == 10
    covered = """cards => cards.filter(card => {
        const {x, y} = card.getBoundingClientRect();
        return document.elementFromPoint(x + 44, y + 40).closest(".card") !== card;
    }).length"""
    assert visitor.tab.locator(".hand .card").evaluate_all(covered) == 0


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
    record = guinote.show(
        "random", "casual", game=1, rules={"preset": "aragon", "hand_size": 3, "target": 51}
    ).to_dict()
    visitor.go("review", pace=0, rival="casual", partner="casual")
    file = {"name": MARKUP, "mimeType": "application/json", "buffer": json.dumps(record).encode()}
    visitor.see(".file input").set_input_files(file)
    tab = visitor.tab
    visitor.see(".chart")
    assert tab.locator(".chart circle").count() > 3
    assert visitor.texts["review.pending"] not in tab.inner_text(".comment")
    visitor.see(".marks button").click()
    assert visitor.texts["card.the"].split()[0] in visitor.see(".comment .judged").inner_text()
    assert tab.locator(".hand .chosen").count() == tab.locator(".hand .best").count() == 1
    hand = tab.locator(".hand .card").evaluate_all("cards => cards.map(card => card.dataset.card)")
    said = tab.inner_text(".comment")
    visitor.control("next").click()
    assert tab.inner_text(".comment") != said
    visitor.control("previous").click()
    visitor.control("open").check()
    assert tab.locator(".felt .shown").count() == 3
    tab.click("#play-on")
    assert visitor.hand() == hand
    visitor.press("tab.review")
    assert MARKUP in visitor.see(".screen.library:has(.saved)").inner_text()


def test_a_position_is_tapped_in_advised_linked_and_downloaded(visitor, site):
    visitor.go("position")
    visitor.see(".deck")
    visitor.control("trick").select_option("8")
    for key in ("3o", "12c", "4e", "5o", "pile-table", "3e", "2e", "pile-gone", "1o", "more", "next-o"):
        visitor.control(key).click()
    visitor.control("trick").select_option("9")
    visitor.tab.click("#advise")
    assert visitor.see(".job .alert").inner_text() == visitor.texts["position.crowded_hand"].format(most=2)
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


@pytest.mark.parametrize("kind", ["spot", "what_if", "compare"])
def test_each_kind_of_question_is_answered(visitor, kind):
    visitor.go(f"ask/{kind}")
    visitor.control("more").click()
    visitor.control("games").fill("2k")
    visitor.tab.click("#ask")
    headline = visitor.see(".job h2").inner_text()
    assert not {"`", "="} & set(headline)
    rate = visitor.see(".job figure .bar b").inner_text()
    visitor.press("answer.table")
    assert rate[:2] in visitor.see(".job table").inner_text()
    assert (visitor.tab.locator(".example .takes").count() > 1) == (kind == "spot")
    assert visitor.see(".job code").inner_text().startswith(f"guinote {kind.replace('_', '-')} ")
    visitor.tab.reload()
    assert visitor.see(".job h2").inner_text() == headline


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
    with visitor.tab.expect_response("**/cancel") as cancelled:
        visitor.press("job.cancel")
    assert cancelled.value.json()["state"] == "cancelled"
    visitor.press("tab.book")
    visitor.see("#write")
