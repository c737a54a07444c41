"""The page's texts and names, which come from the one catalogue."""

import re

import pytest
from sitting import ok, served

from guinote.analysis.output import rule_names
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game.rules import OPTIONS
from guinote.engine.messages import LANGUAGES
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.web import tasks, wording

SCRIPTS = "\n".join(path.read_text("utf-8") for path in wording.STATIC.glob("js/**/*.js"))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(tmp_path_factory.mktemp("state")) as client:
        yield client


def test_the_page_is_handed_every_text_that_its_scripts_name(client):
    answer = ok(client.get("/api/texts", headers={"Accept-Language": "fr-FR,es-ES;q=0.9,en"}))
    named = {
        *re.findall(r'\btn?\(\s*"(.+?)"', SCRIPTS),
        *map("\4".join, re.findall(r'\btc\("(.+?)", "(.+?)"', SCRIPTS)),
    }
    assert answer["language"] == "es"
    assert len(named) > 300
    assert named <= answer["texts"].keys()
    assert answer["texts"]["{count} trick"] == {"one": "{count} baza", "other": "{count} bazas"}
    assert ok(client.get("/api/texts"))["texts"] == {}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_book_has_every_chapter_that_the_page_links_to(client, language):
    place = ok(client.get("/api/about", headers={"Accept-Language": language}))["book"]
    rules = player_of(side("primer").policies[0]).reasons.values()
    chapters = {"index", *re.findall(r'"(\w+)"', SCRIPTS.partition("const chapterOn")[2].partition(";")[0])}
    for chapter in chapters | {tasks.rule_view(name)["chapter"] for name in rules}:
        assert f'<html lang="{language}">' in client.get(f"/book/{place}{chapter}.html").text


def test_an_option_with_no_label_is_shown_by_its_meaning(client, monkeypatch):
    monkeypatch.delitem(rule_names._OPTIONS, "tute")
    options = ok(client.get("/api/about"))["options"]
    assert (options["tute"]["label"], options["target"]["label"]) == (str(OPTIONS["tute"].meaning), "Points to win")


def test_a_commands_text_loses_its_code():
    text = "With must_beat=true, casual wins. Run guinote train --from casual. Try --by."
    assert wording.in_words(text, ["casual"]) == "With “Duty to beat: yes”, “Casual” wins. Try “Split the answer by”."


def test_the_glossary_has_only_words_of_the_language():
    glossary = SCRIPTS.partition("const meanings = {")[2].partition("};")[0]
    assert set() < set(re.findall(r"^ +(\w+): t\(", glossary, re.MULTILINE)) <= {*WORDS, *FUNCTIONS}
