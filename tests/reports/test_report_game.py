"""What `luck`, `hands`, `rules` and `ladder` find about the game itself."""

import csv
import math
import random
import re

import model
import numpy as np
import pytest

import guinote
from guinote import Estimate
from guinote.analysis.experiments.skill import games_to_show, rating_gap, same_cards_win
from guinote.analysis.stats.samples import Sample
from guinote.engine.game.rules import OPTIONS

OURS = ("luck", "hands", "maxims", "rules", "leads", "trumps", "vueltas", "swap", "signals", "lessons")


def text(folder, name):
    return (folder / "out" / f"{name}.md").read_text("utf-8")


def rows(folder, name):
    with (folder / "out" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def pairs(*results):
    """The sample of duplicate pairs, each given as whether side 0 won its first game and its second."""
    return Sample.of(len(results), [{"won": sitting} for sitting in np.array(results).T])


def test_the_same_cards_win_where_the_sides_split_a_pair():
    assert same_cards_win(pairs((1, 0), (0, 1), (0, 1), (1, 1), (0, 0))).value == 3 / 5


def test_after_the_games_needed_the_better_side_leads_19_times_in_20():
    from scipy.stats import binom

    games = round(games_to_show(Estimate(0.55, 0.54, 0.56)).value) | 1
    assert binom.sf(games // 2, games, 0.55) == pytest.approx(0.95, abs=0.002)
    assert games_to_show(Estimate(0.51, 0.49, 0.53)) is None


def test_winning_ten_games_to_one_is_400_points_and_a_sweep_is_finite():
    assert rating_gap(pairs(*[(1, 1)] * 9000, *[(1, 0)] * 2000)).value == pytest.approx(400, abs=0.1)
    assert math.isfinite(rating_gap(pairs((1, 1), (1, 1))).high)


@pytest.fixture(scope="module")
def hands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hands")
    book = guinote.report("hands", out=folder / "out", rules="aragon", policy="casual", games=60_000)
    return folder, book.reports["hands"]


@pytest.mark.slow
def test_the_plain_model_values_a_hand_alike(hands):
    rules, policies, rng = model.make_rules("aragon"), [model.Policy.bundled("casual")] * 2, random.Random(1)
    dealt = [
        ({card[:-1] for card in hand if card[-1] == game.deals[0]["pinta"][-1]}, seat % 2 == game.winner)
        for game in (model.play_game(rules, policies, rng) for _ in range(600))
        for seat, hand in enumerate(game.deals[0]["hands"])
    ]
    bare, ace, no_ace = (
        np.array([won for trumps, won in dealt if kind(trumps)])
        for kind in (lambda trumps: not trumps, lambda trumps: "1" in trumps, lambda trumps: "1" not in trumps)
    )
    # Each error is three standard ones, widened because the hands of one game share its winner.
    bare_error, ace_error = (3.6 * won.std() / math.sqrt(len(won)) for won in (bare, ace))
    assert hands[1]["win_with_no_trumps"].value == pytest.approx(bare.mean(), abs=bare_error)
    assert hands[1]["ace_of_trumps_adds"].value == pytest.approx(ace.mean() - no_ace.mean(), abs=ace_error)
    assert bare.mean() + bare_error < 0.5


def test_the_worth_of_all_forty_cards_adds_up_to_nothing(hands):
    worth = rows(hands[0], "hands-cards")
    assert len(worth) == 20
    assert max(worth, key=lambda row: float(row["value"]))["row"] == "As"
    total = sum(
        float(row["value"]) * (3 if row["series"] == "Plain" else 0.9) for row in worth
    )  # a trump may be the pinta
    assert total == pytest.approx(0, abs=0.02)


def test_more_trumps_win_more_and_a_high_pinta_is_worth_having(hands):
    by_trumps = [float(row["value"]) for row in rows(hands[0], "hands-answer") if row["series"] == "Trumps"]
    assert by_trumps[0] < by_trumps[1] < 0.5 < by_trumps[2] < by_trumps[3] < by_trumps[4]
    ace, *_, blank = rows(hands[0], "hands-pinta")
    assert float(ace["low"]) > float(blank["high"]) + 0.1


def test_luck_agrees_with_compare_and_a_match_tells_more_than_a_game(folder):
    found = guinote.report("luck", rules="basic", players=2, policy="greedy", games=8000).reports["luck"]
    duel = guinote.compare("casual", "greedy", rules=guinote.Rules(players=2), games=2000)
    assert found["better_side_wins"] == duel.win_rate
    assert "Here casual beats greedy" in text(folder, "luck")
    game, coto, match = (float(row["value"]) for row in rows(folder, "luck-answer"))
    assert game < coto < match


def test_luck_says_which_table_rewards_skill(folder):
    found = guinote.report("luck", policy="casual", games=40_000).reports["luck"]
    for name in ("better_side_wins", "slips_cost"):
        assert found[f"{name}/basic/2/casual"].low > found[f"{name}/basic/4/casual"].value
    assert "skill counts for more with two" in text(folder, "luck")


def test_rules_tries_every_option_and_agrees_with_what_if(folder):
    found = guinote.report("rules", rules="aragon", policy="counter", games=24_000).reports["rules"]
    tried = {name.removeprefix("edge_change/").partition("=")[0] for name in found}
    assert tried == set(OPTIONS) - {"games_per_coto", "cotos_to_win", "figures"}
    with pytest.warns(guinote.InputWarning):
        arm = guinote.what_if(players=2, policy="counter", rules="aragon", games=2000).arms[1]
    assert found["edge_change/players=2"] == arm.changes["edge"]
    assert re.search(r"“Two players” stretches a game to 2\d tricks", text(folder, "rules"))


def test_the_ladder_rates_the_users_policy_among_the_bundled_ones(folder):
    (folder / "mine.toml").write_text('extends = "greedy"')
    guinote.report("ladder", rules="basic", policy="mine.toml", games=24_000)
    rating = {row["row"]: float(row["value"]) for row in rows(folder, "ladder-answer")}
    assert len(rating) == 10
    assert rating["random"] < rating["greedy"] < rating["casual"] < rating["expert"] == 0
    assert rating["mine"] == pytest.approx(rating["greedy"], abs=0.01)
    assert {"master", "champion"} < set(rating)


def test_the_same_command_gives_the_same_files_on_any_number_of_cores(folder):
    for jobs in (1, 2):
        guinote.report("leads", "hands", out=str(jobs), rules="aragon", policy="casual", games=3000, jobs=jobs)
    first, second = ({path.name: path.read_bytes() for path in (folder / jobs).iterdir()} for jobs in "12")
    assert first == second


@pytest.mark.filterwarnings("ignore:master was not trained")
@pytest.mark.parametrize(
    ("language", "rules", "policy"),
    [
        ("en", {"preset": "fournier"}, "counter+casual"),
        ("es", {"players": 2, "hand_size": 2, "target": 1}, "mine.py:choose"),
    ],
)
def test_a_handful_of_games_at_any_table_gives_honest_pages(folder, language, rules, policy):
    (folder / "mine.py").write_text("def choose(view):\n    return sorted(view.legal)[0]\n")
    book = guinote.report(*OURS, rules=rules, policy=policy, games=2, lang=language, jobs=1)
    assert not book.failed
    assert all(each.half_width > 0.05 for named in book.reports.values() for each in named.values())
    assert not any(re.search(r"\b(nan|inf)\b|[{}]", text(folder, name)) for name in OURS)
