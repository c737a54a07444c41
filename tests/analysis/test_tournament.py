import math
from itertools import combinations

import numpy as np
import pytest

import guinote
from guinote.analysis.commands.tournament import parse_entrants
from guinote.analysis.experiments.ratings import cross_table, cycles, ratings
from guinote.analysis.stats.samples import Sample

MINE = '[params]\nlate = 3\n[[play]]\nwhen = "tricks_left > late"\navoid = "trumps"'


def round_robin(rates, games, luck=None):
    """A sample in which each pair has its rate. Pairs that share their `luck` win on the same shuffles."""
    luck = np.arange(games) / games if luck is None else luck
    won = np.broadcast_to(luck, (len(rates), games)) < np.array(rates)[:, None]
    return Sample.of(games, [{str(pair): row for pair, row in enumerate(won)}])


def expected(elos):
    return [1 / (1 + 10 ** ((b - a) / 400)) for a, b in combinations(elos, 2)]


def test_ratings_recover_the_strengths_behind_the_rates():
    elos = [300, 20, -70, -250]
    assert [rating.value for rating in ratings(round_robin(expected(elos), 100_000), 4)] == pytest.approx(elos, abs=0.1)


@pytest.mark.parametrize("rows", [1, 3], ids=["shared shuffles", "independent"])
def test_rating_intervals_respect_what_the_pairs_share(rows):
    rng, elos = np.random.default_rng(0), [80, 0, -80]
    found = [ratings(round_robin(expected(elos), 200, rng.random((rows, 200))), 3)[0].estimate() for _ in range(500)]
    assert 0.93 <= np.mean([not rating.excludes(80) for rating in found]) <= 0.975


def test_a_clean_sweep_has_finite_ratings_and_wide_intervals():
    found = [rating.estimate() for rating in ratings(round_robin([1, 1, 1], 1000), 3)]
    assert found[0].value > found[1].value > found[2].value
    assert all(100 < rating.half_width < math.inf for rating in found)


@pytest.mark.parametrize(
    ("rates", "games", "found"),
    [([0.6, 0.4, 0.6], 1000, [(0, 1, 2)]), ([0.6, 0.4, 0.6], 20, []), ([0.6, 0.6, 0.6], 1000, [])],
)
def test_only_a_sure_cycle_is_noted(rates, games, found):
    assert cycles(cross_table(round_robin(rates, games), 3)) == found


@pytest.mark.parametrize("games", [2, 10])
def test_a_few_games_give_intervals_that_are_wide_but_not_absurd(games):
    rng, elos = np.random.default_rng(0), [200, 0, -200]
    samples = (round_robin(expected(elos), games, rng.random((3, games))) for _ in range(300))
    found = [ratings(sample, 3)[0].estimate() for sample in samples]
    assert np.mean([not rating.excludes(200) for rating in found]) >= 0.95
    assert 150 < guinote.tournament("casual", "random", games=games).ratings["casual"].half_width < 400


def test_an_anchor_is_at_zero_and_joins_if_it_is_absent():
    plain = guinote.tournament("casual", "greedy", "random", games=4000)
    anchored = guinote.tournament("casual", "greedy", anchor="random", games=4000)
    assert anchored.ratings == guinote.tournament("casual", "greedy", "random", anchor="random", games=4000).ratings
    assert (anchored.to_dict()["anchor"], anchored.ratings["random"]) == ("random", guinote.Estimate(0, 0, 0))
    gap = plain.ratings["casual"].value - plain.ratings["random"].value
    assert anchored.ratings["casual"].value == pytest.approx(gap)


def test_a_unit_is_that_of_compare_and_of_the_ratings():
    asked = {"unit": "match", "rules": "aragon", "games": 4000}
    result, duel = (
        guinote.tournament("greedy", "casual", **asked),
        guinote.compare("casual", "greedy", **asked).win_rate,
    )
    assert result.win_rates["casual"]["greedy"].value == pytest.approx(duel.value)
    assert result.win_rates["casual"]["greedy"].half_width == pytest.approx(duel.half_width, rel=0.05)
    assert result.ratings["casual"].value == pytest.approx(200 * math.log10(duel.value / (1 - duel.value)), abs=1)
    assert "the matches won by the row" in str(result)


def test_each_cell_is_the_comparison_of_that_pair():
    result = guinote.tournament("random", "casual", "greedy", games=4000, seed=3)
    assert list(result.ratings) == ["casual", "greedy", "random"]
    for a, b in ("casual", "greedy"), ("casual", "random"):
        duel = guinote.compare(a, b, games=4000, seed=3)
        assert result.win_rates[a][b].to_dict() == pytest.approx(duel.win_rate.to_dict())


def test_folders_and_sweeps(folder):
    (folder / "ideas").mkdir()
    for name in "b.toml", "a.toml", "notes.txt", "run.py":
        (folder / "ideas" / name).write_text(MINE)
    names = [
        each.name
        for each in parse_entrants(["ideas", ["../" + folder.name + "/ideas/a.toml:late=1..5:2,forget=0.5"]], 40)
    ]
    assert names == ["a", "b", *(f"a:late={late},forget=0.5" for late in (1, 3, 5))]
    assert [each.name for each in parse_entrants(["casual:slip=0..0.1:0.1"], 40)] == [
        "casual:slip=0",
        "casual:slip=0.1",
    ]


def test_policies_of_one_name_stay_apart(cli):
    result = cli("tournament", "casual", "casual", "random", "--games", 1000, "--json").json()
    assert set(result["ratings"]) == {"casual", "casual (2)", "random"}


@pytest.mark.parametrize(
    ("entrants", "message"),
    [
        (["casual"], "at least two"),
        (["casual", "."], "no .toml policy"),
        (["casual:forget=0..1:0.001"], "limit is 40"),
        (["casual"] * 41, "is 40"),
        (["casual:nope=1..2"], "nope"),
    ],
)
def test_bad_entrants_are_refused(cli, folder, entrants, message):
    assert message in cli("tournament", *entrants).refusal()
