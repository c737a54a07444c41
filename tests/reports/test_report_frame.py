"""The book's frame: its messages, number formats and writers."""

import csv
import io
import re
from string import Formatter
from xml.etree import ElementTree

import pytest

from guinote import Estimate, Rules
from guinote.analysis.output.charts import Forest
from guinote.engine.game.cards import parse_cards
from guinote.reports.questions import NAMES
from guinote.reports.render import writers
from guinote.reports.render.page import Cards, Code, Column, Fold, Link, Page, Section, Sheet, Term
from guinote.reports.render.voice import UNITS, Voice, catalogue, trend
from guinote.reports.study.grid import Grid

EN, ES = Voice("en"), Voice("es")


def near(value, margin=0.001):
    return Estimate(value, value - margin, value + margin)


def messages(table, path=""):
    for key, entry in table.items():
        yield from messages(entry, f"{path}{key}.") if isinstance(entry, dict) else [(path + key, entry)]


def blanks(message):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(str(message)) if name is not None}


def test_every_report_has_its_texts():
    assert set(catalogue("en")) == {*NAMES, "common", "index", "where", "decisions", "own"}


def test_every_blank_has_a_known_format():
    formats = {spec.removesuffix("±") for _, text in messages(catalogue("en")) for _, spec in blanks(text)}
    assert formats <= {"", *UNITS, *EN.lookup("phrasings")}


def test_a_missing_message_is_an_error():
    with pytest.raises(KeyError, match="no message 'nonsense'"):
        ES.within("cantar")("nonsense")


@pytest.mark.parametrize(
    ("value", "unit", "english", "spanish"),
    [
        (0.8755, "exact_rate", "87.55%", "87,55\xa0%"),
        (0.012, "gain", "+1.2", "+1,2"),
        (-0.012, "gain", "−1.2", "−1,2"),
        (-0.012, "size", "1.2", "1,2"),
        (-0.0001, "gain", "0.0", "0,0"),
        (1_700_000, "count", "1,700,000", "1.700.000"),
    ],
)
def test_numbers_are_written_as_the_language_writes_them(value, unit, english, spanish):
    assert (EN.number(value, unit), ES.number(value, unit)) == (english, spanish)


def test_an_interval_is_never_nothing_and_a_lopsided_one_shows_its_ends():
    assert EN.interval(near(0.5, 0.00001), "rate") == "±0.1"
    assert EN.interval(Estimate(0, 0, 0.3), "rate") == "0.0% to 30.0%"


@pytest.mark.parametrize(
    ("gain", "direction", "words"),
    [
        (near(0.032), "up", "wins 3.2 more games in 100"),
        (near(-0.032), "down", "loses 3.2 more games in 100"),
        (near(0.002), "same", "changes next to nothing (+0.2 games in 100)"),
        (near(0.01, 0.02), "unclear", "has no clear effect (+1.0 in 100, give or take 2.0)"),
    ],
)
def test_words_follow_the_figure(gain, direction, words):
    assert trend(gain) == direction
    assert EN.format("{:effect}", gain) == words


@pytest.mark.parametrize(
    ("rules", "options", "policy", "cells"),
    [
        (None, {}, None, 12),
        (None, {"players": 2}, None, 6),
        (None, {"ultimas": 0}, "counter", 4),
        (None, {}, "counter+casual", 2),
        ("fournier", {}, None, 3),
        (Rules.preset("aragon", players=2), {"ultimas": 0}, "counter", 1),
    ],
)
def test_each_choice_replaces_its_part_of_the_grid(rules, options, policy, cells):
    settings = Grid.chosen(rules, options, policy).settings
    assert len(settings) == cells
    assert all(getattr(each.rules, name) == value for each in settings for name, value in options.items())


def written(*blocks):
    page = Page(answer="An answer.", chart=None, sections=[Section("part", "A part", blocks)])
    return writers.files(writers.Leaf("cantar", EN.within("cantar"), page, []))


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "=1+1", "$x^$", "[a](b) | *c* {0} {{ 7*7 }} &amp;"])
def test_the_users_text_stays_text(text):
    from markdown_it import MarkdownIt
    from markupsafe import escape

    chart = Forest(text, "axis", {text: {text: near(0.5)}})
    table = Sheet(text, [Column(text), Column("rate", "rate")], [[text, near(0.5)], [Link(text, "#part"), None]])
    files = written(text, chart, table, Term(text, [text]), Fold(text, [Code(text)]))

    assert files["cantar.html"].count(escape(text)) == 13
    rendered = MarkdownIt("js-default", {"html": True}).render(files["cantar.md"])
    assert f"<p>{escape(text)}</p>" in rendered
    assert f"<td>{escape(text)}</td>" in rendered
    assert "<script" not in files["cantar.html"] + rendered
    assert list(ElementTree.fromstring(files["cantar-part.svg"]).itertext()).count(text) == 3
    for name in ("cantar-part.csv", "cantar-part-2.csv"):
        cell = list(csv.reader(io.StringIO(files[name])))[1][0]
        assert cell == ("'=1+1" if text == "=1+1" else text)


def test_control_characters_reach_no_file():
    text = "a\x00b\x1b[31m\u202ec"
    files = written(text, Forest(text, "axis", {text: {"": near(0.5)}}), Fold(text, [Code(text)]))
    assert not any(re.search("[\x00\x1b\u202e]", content) for name, content in files.items() if ".png" not in name)


def test_a_table_is_saved_with_the_ends_of_its_intervals():
    table = Sheet("Caption", [Column("Card"), Column("Wins", "rate")], [[Cards(parse_cards("1o")), near(0.5, 0.25)]])
    assert written(table)["cantar-part.csv"] == "\ufeffCard,Wins,Wins (low),Wins (high)\n1o,0.5,0.25,0.75\n"


def test_a_chart_is_also_a_png():
    files = written(Forest("Title", "axis", {"row": {"": near(0.5)}}))
    assert files["cantar-part.png"].startswith(b"\x89PNG")
    assert 'href="cantar-part.png"' in files["cantar.html"]


def test_cards_are_drawn_and_named():
    page = written(Cards(parse_cards("12c 1o"), marked=parse_cards("1o")))["cantar.html"]
    assert '<span class="card copas" role="img" aria-label="Rey of copas">12' in page
    assert '<span class="card oros marked"' in page


def test_a_csv_header_is_in_one_language_and_repeats_no_name():
    columns = [Column(heading, "rate") for heading in ("Las 40", "…y gana", "As y tres", "…y gana")]
    page = Page(answer="", chart=None, opening=[Sheet("", columns, [[0.5, near(0.5), 0.5, 0.5]])])
    header = writers.files(writers.Leaf("cantar", ES.within("cantar"), page, []))["cantar-answer.csv"].splitlines()[0]
    wins = "Las 40: …y gana"
    assert header == f"\ufeffLas 40,{wins},{wins} (mínimo),{wins} (máximo),As y tres,As y tres: …y gana"
