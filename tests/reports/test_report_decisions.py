"""Sayings, chapters and habits as single decisions: verdicts, examples, and the commands that repeat them."""

import csv
import re
import shlex
from html import unescape

import pytest

import guinote
from guinote import Estimate
from guinote.reports.decisions import rows
from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.pricing import SECOND, verdict
from guinote.reports.maxims.definition import bundled_decisions, bundled_paths
from guinote.reports.render.voice import catalogue

CHAPTERS = ("cantar", "ultimas", "leads", "trumps", "vueltas", "swap", "signals")
TRUMP_IT = """claim = "Trump a poor trick."
when = "not arrastre and not leading and not partner_winning and not winners & plain and points(table) < 10"
follow = "winners"
against = "plain"
"""


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def details(page):
    """The HTML of each row that opens, in order."""
    return re.findall(
        r'<details id="[^"]+"><summary>\n<span class="subject">.*?</details>', page.read_text("utf-8"), re.S
    )


def command(detail):
    return shlex.split(unescape(re.findall("<code>guinote (.*?)</code>", detail, re.S)[-1]))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sayings")
    book = guinote.report("maxims", out=folder, rules="aragon", policy="casual", games=20_000, seed=5, jobs=1)
    assert set(book.reports["maxims"]) == {path.stem for path in bundled_paths()}
    return folder


def test_each_saying_prints_the_command_that_gives_its_figures(out, cli):
    sayings = zip(table(out / "maxims-answer-2.csv"), map(command, details(out / "maxims.html")), strict=True)
    spots = [(row, words) for row, words in sayings if words[0] == "spot"]
    assert len(spots) == len(bundled_decisions())
    for row, words in spots[::3]:
        found = cli(*words, "--json", "--jobs", 1).json()
        assert found["arises"]["value"] == pytest.approx(float(row["Times a game"]), rel=1e-5)
        for group in found["groups"]:
            follow, against = (choice["win_rate"]["value"] for choice in group["choices"])
            if printed := row["Vueltas" if group["by"] else "First deal"]:
                assert follow - against == pytest.approx(float(printed), rel=1e-5)


def test_each_habit_is_a_policy_file_that_gains_what_the_index_says(out, cli, monkeypatch):
    monkeypatch.chdir(out)
    habits = table(out / "index-habits.csv")
    gains = [float(row["Games in 100"]) for row in habits]
    assert gains == sorted(gains, reverse=True)
    for gain, detail in zip(gains, details(out / "index.html"), strict=True):
        assert cli(*command(detail), "--json").json()["win_rate"]["value"] - 0.5 == pytest.approx(gain, rel=1e-5)
    fresh = cli(*command(details(out / "index.html")[0])[:-4], "--games", 20_000, "--seed", 77, "--json").json()
    assert fresh["win_rate"]["high"] - 0.5 > float(habits[0]["Games in 100 (low)"]) > 0
    assert fresh["win_rate"]["low"] - 0.5 < float(habits[0]["Games in 100 (high)"])


def test_an_example_marks_two_cards_of_the_hand_and_is_a_case_of_its_saying(out):
    examples = {re.search('id="(.*?)"', each)[1]: each for each in details(out / "maxims.html") if "You hold" in each}
    assert len(examples) == len(bundled_decisions())
    assert all(each.count(" marked") == 2 for each in examples.values())
    trumps = re.search(r"Trumps are (\w+)", examples["lead-trumps"])[1]
    follow, against = re.findall(r'class="card (\w+)"', examples["lead-trumps"].partition("Following it you")[2])
    assert follow == trumps != against


@pytest.mark.parametrize(
    ("value", "margin", "better", "same"),
    [
        (0.03, 0.01, "true", "false"),
        (-0.03, 0.01, "false", "false"),
        (0.03, 0.02, "undecided", "undecided"),  # clear of zero alone, but not among many verdicts
        (0.003, 0.001, "small", "true"),
        (0.0, 0.02, "undecided", "undecided"),
    ],
)
def test_a_verdict_follows_the_figure(value, margin, better, same):
    gain, wide = (Estimate(value, value - half, value + half) for half in (margin, 1.65 * margin))
    assert (verdict(gain, wide, "better"), verdict(gain, wide, "same")) == (better, same)


def test_a_saying_can_be_false_in_the_first_deal_and_true_in_the_vueltas(folder):
    (folder / "mine.toml").write_text(TRUMP_IT)
    book = guinote.report("mine.toml", rules="aragon", policy="expert", games=100_000, jobs=1)
    assert "“Trump a poor trick”: false in the first deal, true in the vueltas." in str(book)


def test_a_second_net_that_disagrees_is_named(folder, monkeypatch):
    def page():
        guinote.report("mine.toml", rules="aragon", games=4000, jobs=1)
        return (folder / "out" / "maxims.md").read_text("utf-8")

    (folder / "mine.toml").write_text(TRUMP_IT.replace("< 10", ">= 10 and vueltas"))
    assert "agrees in sign wherever" in page()
    real = rows.Price.gain

    def contrary(price, *arguments):
        gain = real(price, *arguments)
        return Estimate(-gain.value, -gain.high, -gain.low) if gain and price.setting.side.name == SECOND else gain

    monkeypatch.setattr(rows.Price, "gain", contrary)
    assert "finds the opposite sign for “Trump a poor trick”" in page()


def test_every_bundled_decision_has_its_words_and_no_words_are_left_over():
    decisions = [*bundled_decisions(), *(each for name in CHAPTERS for each in chapter(name))]
    words = catalogue("en")["decisions"]
    assert set(words) - {"narrowed", "phrases", "cases"} == {each.name for each in decisions}
    assert set(words["cases"]) == {each.case for each in decisions if each.case}


def test_each_number_of_players_has_its_page_and_links_stay_at_that_table(folder):
    guinote.report("swap", policy="casual", games=400, jobs=1)
    four, two = ((folder / "out" / f"index{ending}.md").read_text("utf-8") for ending in ("", "-2p"))
    assert all(link in four for link in ("(index-2p.md)", "(swap.md)"))
    assert all(link in two for link in ("(index.md)", "(swap-2p.md)"))
    assert "--set players=2" in (folder / "out" / "swap-2p.md").read_text("utf-8")
