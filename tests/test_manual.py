"""What can be checked of the manual without running its examples, which `make manual` does."""

import re

import pytest
from reference import PAGES, PARTS, ROOT, refreshed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
class TestEachPage:
    def test_its_generated_parts_are_up_to_date(self, page):
        text = page.read_text(encoding="utf-8")
        assert text == refreshed(text), "run `python tools/reference.py`"

    def test_its_links_lead_to_files(self, page):
        targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_generated_part_is_on_some_page():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert set(re.findall(r"<!-- generated: (\w+) -->", text)) == set(PARTS)


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
