"""What `cantar`, `counting` and `ultimas` find, and the sentences in which they say it."""

import math
import random
import re

import model
import pytest

import guinote
from guinote.engine.table import Table
from guinote.reports import NAMES, writing
from guinote.reports.experiments.deals import first_deals
from guinote.reports.experiments.lab import Setting, bundled
from guinote.reports.experiments.variants import unannounced

OURS = ("cantar", "counting", "ultimas")
MODEL_GAMES = 350


def text(folder, name):
    return (folder / "out" / f"{name}.md").read_text("utf-8")


def figures(folder):
    return writing.loaded((folder / "out" / "figures.json").read_text("utf-8"))


def agrees(estimate, outcomes):
    """Whether the mean of the model's outcomes is within three standard errors of ours."""
    mean = sum(outcomes) / len(outcomes)
    variance = sum((each - mean) ** 2 for each in outcomes) / (len(outcomes) - 1)
    return abs(mean - estimate.value) < 3 * math.sqrt(variance / len(outcomes) + (estimate.half_width / 2) ** 2)


@pytest.fixture(scope="module")
def headlines(tmp_path_factory):
    out = tmp_path_factory.mktemp("book")
    return guinote.report("cantar", "ultimas", out=out, rules="basic", players=2, policy="casual", games=50_000).reports


@pytest.fixture(scope="module")
def model_games():
    """The plain model's games on the same shuffles: as the rules are, without the cuarenta, and without últimas."""
    policies = [model.Policy.bundled("casual")] * 2
    tables = [model.make_rules("basic", players=2, **change) for change in ({}, {"cuarenta": 0}, {"ultimas": 0})]
    return [[model.play_game(rules, policies, random.Random(seed)) for rules in tables] for seed in range(MODEL_GAMES)]


@pytest.mark.slow
def test_the_plain_model_finds_the_same_worth_for_the_cuarenta(headlines, model_games):
    sung = [(game, bare, game.results[0]["cuarenta"]) for game, bare, _ in model_games]
    gains = [(game.winner == singer) - (bare.winner == singer) for game, bare, singer in sung if singer is not None]
    assert agrees(headlines["cantar"]["cuarenta_points_alone"], gains)
    assert not agrees(headlines["cantar"]["veinte_points_alone"], gains)


def test_the_plain_model_finds_the_same_worth_over_whole_games(headlines, model_games):
    def gain(game, bare, _):
        singer = next((deal["cuarenta"] for deal in game.results if deal["cuarenta"] is not None), None)
        return None if singer is None else (game.winner == singer) - (bare.winner == singer)

    found, gains = headlines["cantar"], [gain(*games) for games in model_games]
    assert agrees(found["cuarenta_points_when_sung"], [each for each in gains if each is not None])
    assert agrees(found["cuarenta_points_a_game"], [(each or 0) / 2 for each in gains])


def test_the_plain_model_finds_the_ultimas_changing_as_many_winners(headlines, model_games):
    assert agrees(headlines["ultimas"]["winner_changes"], [game.winner != bare.winner for game, _, bare in model_games])


@pytest.mark.parametrize(("language", "words"), [("en", "the últimas are worth nothing"), ("es", "no valen nada")])
def test_with_no_bonus_the_ultimas_are_worth_nothing(folder, language, words):
    book = guinote.report("ultimas", rules="basic", options={"ultimas": 0}, policy="casual", games=400, lang=language)
    assert book.reports["ultimas"]["winner_changes"].value == 0
    assert words in text(folder, "ultimas")


def test_a_cante_of_no_points_is_worth_nothing_and_the_other_still_counts(folder):
    book = guinote.report("cantar", rules="basic", options={"veinte": 0}, policy="casual", games=8000)
    assert book.reports["cantar"]["veinte_points_alone"].value == 0
    assert re.search(r"the cuarenta is worth \d\d wins in 100, and a veinte 0\.0", str(book))


def test_a_memory_is_worth_nothing_to_one_who_never_uses_it(folder):
    book = guinote.report("counting", rules="basic", policy="casual", games=2000)
    assert book.reports["counting"]["full_memory_gain"].value == 0
    assert "Start with the trumps" not in text(folder, "counting")


def test_counting_pays_one_who_uses_it(folder):
    book = guinote.report("counting", rules="basic", players=2, policy="counter", games=20_000)
    assert book.reports["counting"]["counting_trumps_gain"].low > 0
    assert "Start with the trumps" in text(folder, "counting")


def test_one_side_gets_both_top_trumps_as_often_as_chance_says(folder):
    guinote.report("cantar", "hands", rules="fournier", options={"tute": False}, policy="casual", games=20_000)
    cantar, hands = (each["figures"] for each in reversed(figures(folder).values()))
    assert cantar["people"]["top_trumps"]["ours"].value == pytest.approx(19 / 39, abs=0.02)
    assert hands["grid"]["0"]["1"].high < hands["grid"]["3+"]["1"].low


def test_a_net_that_is_not_told_of_a_change_of_points_plays_the_same_first_deal():
    usual = Setting(guinote.Rules.preset("aragon"), bundled("master")).table()
    same, changed, told = (
        first_deals(table, 1, range(100), 0).deals.trace.card[:, :1]
        for table in (usual, unannounced(usual, ultimas=0), Table(usual.rules.replace(ultimas=0), usual.sides))
    )
    assert (changed == same).all()
    assert (told != same).any()


@pytest.mark.parametrize(("language", "policy"), [("en", "counter+casual"), ("es", "mine.py:choose")])
def test_a_handful_of_games_of_any_policy_gives_honest_pages(folder, language, policy):
    (folder / "mine.py").write_text("def choose(view):\n    return sorted(view.legal)[0]\n")
    book = guinote.report(*OURS, rules="fournier", policy=policy, games=2, lang=language, jobs=1)
    assert not book.failed
    assert all(each.half_width > 0.05 for named in book.reports.values() for each in named.values())
    assert not any(re.search(r"\b(nan|inf)\b|[{}]", text(folder, name)) for name in (*OURS, "index"))


@pytest.mark.slow
@pytest.mark.parametrize("table", [{}, {"rules": "fournier", "players": 2, "policy": "casual", "lang": "es"}])
def test_a_whole_draft_says_so_on_each_page_and_gives_only_checked_advice(folder, table):
    book = guinote.report(games=600, **table)
    assert not book.failed
    for name in ("index", *NAMES, "method"):
        assert re.search("^> (This is a draft|Esto es un borrador)", text(folder, name), re.MULTILINE)
        assert not re.search(r"\b(nan|inf)\b|[{}]", text(folder, name))
    assert not re.search("Which small card hardly|Entre las pequeñas", text(folder, "leads"))
