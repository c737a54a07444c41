"""Every page of the shipped book, in a real browser. Run by `make browser`."""

import re
import shutil

import book
import pytest

from guinote.reports import site

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Open a page on a small phone. Anything that it asks for or logs fails the tests."""
    from playwright.sync_api import sync_playwright

    folder, trouble = tmp_path_factory.mktemp("site"), []
    book.write_site(folder)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 360, "height": 640})
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url[:80]))

        def go(address):
            tab.goto((folder / address).as_uri())
            return tab

        yield go
    assert not trouble


def test_every_page_fits_a_phone_and_shows_its_pictures(visit):
    for address in site.shipped_pages():
        tab = visit(address)
        tab.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert tab.evaluate("[...document.images].every((image) => image.naturalWidth > 0)"), address


def test_a_problems_answer_opens_on_a_tap(visit):
    fold = visit("es/problems.html").locator("details").first
    assert not fold.locator("img").is_visible()
    fold.locator("summary").click()
    assert fold.locator("img").is_visible()


@pytest.mark.parametrize("address", ["primer.html", "es/primer.html"])
def test_the_rules_print_on_one_sheet(visit, address):
    pages = re.findall(
        rb"/Type\s*/Page\b", visit(address).pdf(format="A4", margin=dict.fromkeys(("top", "bottom"), "1.5cm"))
    )
    assert len(pages) == 1
