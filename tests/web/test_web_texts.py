"""The page's texts and names, which come from the one catalogue."""

import re
from urllib.parse import urljoin

import pytest
from sitting import ok, served

from guinote.analysis.output import rule_names
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.messages import LANGUAGES
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.reports import site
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


def test_the_book_is_served_in_a_players_words(client):
    for address, (language, _) in site.shipped_pages().items():
        page = client.get(f"/book/{address}").text.partition("<main>")[2]
        text = re.sub("<.*?>", "", page)
        code = (
            r"guinote [a-z]|--[a-z]|slip=|\.json|\.toml|\b(master|expert|greedy|oracle|aragon|peeks|English|Español)\b"
        )
        assert not re.findall(code, text), address
        assert language == "en" or not re.findall(r"\b(casual|counter|basic|primer:)", text), address
        for link in re.findall(r'href="(\w[^"#:]*|\.[^"#]*)["#]', page):
            assert urljoin(address, link) in site.shipped_pages(), address
    assert "El primer reparto" in client.get("/book/es/game.html").text


def test_house_rules_are_named_in_words():
    assert rule_names.rules_name(Rules.preset("aragon", must_beat=False)) == "Aragón; Duty to beat: no"


@pytest.mark.parametrize("change", ["ultimas=", "ultimas=-5"])
def test_a_change_with_no_good_value_is_refused_without_its_key(client, change):
    refused = client.post("/api/questions/what_if", json={"changes": [change]})
    assert refused.json()["error"].startswith("The rule to change: Write what to change it to")
