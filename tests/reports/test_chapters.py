"""The shipped book: that its prose is tied to its figures, in every language."""

import re

import book
import pytest

from guinote import Estimate
from guinote.engine.messages import LANGUAGES
from guinote.reports import NAMES, chapters, site, writing

FIGURES = book.STORED.read_text("utf-8")
REPORTS = writing.loaded(FIGURES)


@pytest.fixture(scope="module")
def editions():
    return {language: book.edition(language, FIGURES) for language in LANGUAGES}


def rewritten(name, change):
    """A page, with each of its estimates changed."""

    def changed(each):
        if isinstance(each, dict):
            return {key: changed(inner) for key, inner in each.items()}
        return [*map(changed, each)] if isinstance(each, list) else change(each) if isinstance(each, Estimate) else each

    page = writing.Page(name, REPORTS[name]["about"], changed(REPORTS[name]["figures"]), bool)
    page.chart = page.drawn = lambda *_, **__: ""
    return page, page.text()


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_is_shipped_is_what_the_figures_give(editions, language):
    folder, files = site.shipped_folder(language), editions[language].files
    assert {path.name for path in (*folder.glob("*.md"), *folder.glob("*.svg"))} == files.keys()
    stale = [name for name in files if name.endswith(".md") and (folder / name).read_text("utf-8") != files[name]]
    assert not stale, "run tools/book.py"


def test_every_language_makes_every_check_and_the_figures_bear_each_out(editions):
    for name, page in editions[LANGUAGES[0]].pages.items():
        stated = {
            *chapters.tip_names(name),
            *chapters.claims().get(name, {}).get("claims", ()),
            *chapters.positions(name),
        }
        assert (page.asked, page.unmet) == (stated, set()), name
        assert all(edition.pages[name].asked == stated for edition in editions.values()), name


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("game", "primer", "luck", "rules", "ladder")])
def test_with_figures_that_settle_nothing_a_chapter_gives_no_advice(name):
    page, text = rewritten(name, lambda each: Estimate(each.value, each.value - 1, each.value + 1))
    assert page.unmet == page.asked
    assert "**" not in text and "###" not in text
    assert all(chapters.tips()[tip]["label"][:12] in text for tip in chapters.tip_names(name))


@pytest.mark.parametrize(
    "doubt",
    [
        {"second": Estimate(-0.001, -0.01, 0.01)},
        {"learners": {"casual": Estimate(0.001, -0.01, 0.01), "primer": Estimate(-0.02, -0.03, -0.01)}},
        {"gain": Estimate(-0.05, -0.06, -0.04)},
    ],
)
def test_a_tip_falls_to_a_second_net_or_to_simple_players(doubt):
    tip = REPORTS["leads"]["figures"]["tips"]["lead-no-trump"]
    assert writing.is_sound(tip, "better") and not writing.is_sound(tip | doubt, "better")


def test_each_position_has_a_twin_with_another_answer():
    for name in NAMES:
        positions = [*chapters.positions(name).values()]
        assert all(one["answer"] != twin["answer"] for one, twin in zip(positions[::2], positions[1::2], strict=True))
    assert len(chapters.positions("problems")) == 20


def test_the_site_links_only_to_itself():
    pages = site.shipped_pages()
    for address, (language, _) in pages.items():
        html = site.shipped_page(address)
        assert f'<html lang="{language}">' in html and not re.search(r'src="(?!data:)', html)
        for link in re.findall(r'<a href="([^"]+)"', html):
            target = site.shipped_folder(language) / link.replace(".html", ".md")
            assert target.is_file(), (address, link)
    assert site.shipped_page("../../README.html") is None
