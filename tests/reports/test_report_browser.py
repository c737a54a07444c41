"""Every page, in both languages, in a real browser. Run by `make browser`."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import guinote
from guinote.engine.messages import LANGUAGES
from guinote.reports.questions import NAMES

pytestmark = pytest.mark.browser

PAGES = ["index", *NAMES, "index-2p", "maxims-2p"]
CLAIMS = ("<script>alert(1)</script>", "=1+1", "$x^$", "W" * 150)
MAXIM = """claim = '{}'
origin = "A test"
[[follow.play]]
name = "lead a trump"
when = "leading"
card = "lowest(trumps)"
[against]
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module", params=LANGUAGES)
def book(request, tmp_path_factory):
    """The folder of the whole book, with some awkward maxims of a user's."""
    folder = tmp_path_factory.mktemp(request.param)
    files = [folder / f"mine{number}.toml" for number in range(len(CLAIMS))]
    for file, claim in zip(files, CLAIMS, strict=True):
        file.write_text(MAXIM.format(claim))
    assert not guinote.report(*NAMES, *files, out=folder, lang=request.param, quick=True).failed
    return folder


@pytest.fixture
def visit(browser, book):
    """Open a page with everything unfolded. Anything that it asks for, logs or pops up fails the test."""
    tab, trouble = browser.new_page(), []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url[:80]))

    def go(name, width=360):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((book / f"{name}.html").as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return tab

    yield go
    tab.close()
    assert trouble == []


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_and_its_charts_show(visit, name, width):
    tab = visit(name, width)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    too_wide = "sheets => sheets.filter(each => each.scrollWidth > each.clientWidth).map(each => each.ariaLabel)"
    assert tab.eval_on_selector_all(".sheet", too_wide) == []
    charts = tab.eval_on_selector_all("img", "charts => charts.map(each => each.naturalWidth > 0 && each.alt != '')")
    assert charts or name == "lessons"  # a quick run may find nothing to draw there
    assert all(charts)


@pytest.mark.parametrize("name", PAGES)
def test_no_link_is_broken(visit, name):
    for link in map(urlsplit, visit(name).eval_on_selector_all("a", "links => links.map(each => each.href)")):
        assert link.scheme == "file"
        target = Path(url2pathname(link.path)).read_bytes()
        assert not link.fragment or f'id="{link.fragment}"'.encode() in target


def test_a_users_claim_shows_as_text(visit):
    shown = visit("maxims").inner_text("main")
    assert all(claim in shown for claim in CLAIMS)


def test_dark_is_for_the_screen_and_never_for_print(visit):
    tab = visit("index")

    def brightness(**media):
        tab.emulate_media(**media)
        return tab.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    assert brightness(color_scheme="light") > 200
    assert brightness(color_scheme="dark") < 50
    assert brightness(color_scheme="dark", media="print") == 255
