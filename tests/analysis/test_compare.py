import subprocess
import sys

import numpy as np
import pytest

import guinote
from guinote import Policy, Rules
from guinote.analysis.experiments.stopping import checkpoints
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play


def careless(name, chance):
    rule = f'[[play]]\nname = "{name}"\nwhen = "chance({chance})"\ncard = "random(legal)"'
    return Policy.from_toml(f'extends = "casual"\n{rule}', name)


def untimed(result):
    return {**result, "timing": None}


def test_the_figures_are_those_of_the_games_from_both_sides():
    table = Table(Rules(), (side("casual"), side("greedy")))
    halves = [play(table, 7, range(20_000), mano) for mano in (0, 1)]
    won = np.mean([half["winner"] == 0 for half in halves], axis=0)
    result = guinote.compare("casual", "greedy", games="40k", seed=7)
    assert result.win_rate.value == pytest.approx(won.mean())
    assert result.win_rate.half_width == pytest.approx(1.96 * won.std() / 20_000**0.5, rel=1e-3)
    assert result.points_margin.value == pytest.approx(np.mean([h["points_0"] - h["points_1"] for h in halves]))


def test_exchanging_the_policies_mirrors_the_result():
    one, other = (guinote.compare(*pair, games=2000) for pair in (("casual", "random"), ("random", "casual")))
    assert (one.win_rate.low, one.points_margin.value) == pytest.approx(
        (1 - other.win_rate.high, -other.points_margin.value)
    )


@pytest.mark.parametrize("flags", [(), ("--unit", "match"), ("--precision", "0.4%"), ("--until-decided",)])
def test_jobs_leave_no_mark(cli, flags):
    command = ("compare", "casual", "casual:sing=false", "--games", "100k", "--json", *flags)
    assert untimed(cli(*command, "--jobs", 1).json()) == untimed(cli(*command, "--jobs", 3).json())


def test_json_says_how_it_was_obtained(cli):
    result = cli("compare", "casual", "greedy", "--games", 101, "--seed", 5, "--players", 2, "--json").json()
    assert (result["games"], result["seed"], result["rules"]["players"]) == (102, 5, 2)
    assert result["policies"] == [{"name": name, "hash": side(name).hash} for name in ("casual", "greedy")]
    assert result["version"] == guinote.__version__
    assert set(result["win_rate"]) == set(result["points_margin"]) == {"value", "low", "high"}
    assert "verdict" not in result


@pytest.mark.parametrize("policy", ["random", "casual+random"])
def test_a_policy_against_itself_is_even_by_construction(policy):
    result = guinote.compare(policy, policy, games=1000)
    assert result.win_rate.low < result.win_rate.value == 0.5 < result.win_rate.high
    assert "by construction" in str(result)


@pytest.mark.parametrize("unit", ["game", "coto", "match"])
@pytest.mark.parametrize("games", [2, 4, 10, 2000])
def test_tiny_samples_and_long_matches_give_honest_intervals(unit, games):
    rules = Rules.preset("aragon", games_per_coto=20, cotos_to_win=20, target=1000)
    for seed, pair in enumerate([("casual", "random"), ("random", "casual"), ("casual", "casual")]):
        rate = guinote.compare(*pair, rules=rules, games=games, unit=unit, seed=seed).win_rate
        assert 0 <= rate.low <= rate.value <= rate.high <= 1
        assert rate.half_width > (0.1 if games < 10 else 0)


def test_intervals_cover_a_long_runs_value():
    sides = side("casual"), side("greedy")
    truth = guinote.compare(*sides, games="500k", unit="coto", seed=0)
    runs = [guinote.compare(*sides, games=200, unit="coto", seed=seed, jobs=1) for seed in range(1, 301)]
    assert 0.92 <= np.mean([not run.win_rate.excludes(truth.win_rate.value) for run in runs]) <= 0.98
    assert 0.92 <= np.mean([not run.points_margin.excludes(truth.points_margin.value) for run in runs]) <= 0.98


def played_out(table, count, races):
    """The share of `count` cotos or matches that side 0 wins, each game led by the seat that the last one named."""
    most = int(np.prod([2 * length - 1 for length in races]))
    by_mano = [play(table, 99, range(count * most), mano) for mano in range(table.rules.players)]
    winners, next_manos = ([games[column].tolist() for games in by_mano] for column in ("winner", "next_mano"))
    fresh = iter(range(count * most))

    def contest(races, mano):
        if not races:
            game = next(fresh)
            return winners[mano][game], next_manos[mano][game]
        score = [0, 0]
        while max(score) < races[-1]:
            winner, mano = contest(races[:-1], mano)
            score[winner] += 1
        return winner, mano

    return np.mean([contest(races, number % table.rules.players)[0] == 0 for number in range(count)])


@pytest.mark.parametrize("next_dealer", ["rotates", "last_trick", "vueltas"])
@pytest.mark.parametrize("options", [{}, {"players": 2, "target": 1}], ids=["usual", "mano matters"])
@pytest.mark.parametrize(("unit", "races"), [("coto", (3,)), ("match", (3, 2))])
def test_the_chain_agrees_with_contests_played_out(next_dealer, options, unit, races):
    table = Table(
        Rules.preset("aragon", next_dealer=next_dealer, **options), (side("casual"), side("casual:sing=false"))
    )
    found = guinote.compare(*table.sides, rules=table.rules, games="200k", unit=unit).win_rate
    assert played_out(table, 5000, races) == pytest.approx(found.value, abs=3 * 0.5 / 5000**0.5 + found.half_width)


def test_precision_stops_soon_after_it_is_reached():
    result = guinote.compare("casual", "greedy", precision="0.5%")
    assert 0.0047 < result.win_rate.half_width <= 0.005
    assert result.win_rate == guinote.compare("casual", "greedy", games=result.games).win_rate


def test_games_caps_a_precision():
    result = guinote.compare("casual", "greedy", precision=0.001, games=1000)
    assert result.games == 1000
    assert "stopped short of a precision of 0.1%" in str(result)


@pytest.mark.parametrize(
    ("a", "b", "games", "verdict"),
    [
        ("casual", "random", None, "a"),
        ("random", "casual", None, "b"),
        ("casual", "casual", None, "too close to matter"),
        (careless("one", 0.2), careless("other", 0.2), 500, "undecided"),
    ],
)
def test_verdicts(a, b, games, verdict):
    result = guinote.compare(a, b, games=games, until_decided=True)
    assert result.verdict == result.to_dict()["verdict"] == verdict
    assert result.games < 5000


def test_equals_are_seldom_told_apart():
    sides = careless("one", 0.2), careless("other", 0.2)
    runs = [guinote.compare(*sides, games=6000, until_decided=True, seed=seed, jobs=1) for seed in range(60)]
    assert sum(run.verdict in ("a", "b") for run in runs) <= 3


def test_checkpoints_do_not_depend_on_the_limit():
    assert checkpoints(10**6)[:20] == checkpoints(10**9)[:20]
    assert checkpoints(30) == [30]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--unit", "cotto"), "Did you mean 'coto'"),
        (("--precision", "0"), "precision"),
        (("--precision", "5"), "precision"),
        (("--games", "0"), "games"),
        (("--jobs", "0"), "jobs"),
        (("--seed", "-1"), "seed"),
    ],
)
def test_bad_flags_are_refused(cli, flags, message):
    assert message in cli("compare", "casual", "greedy", *flags).refusal()


def test_comparing_loads_no_library_that_it_does_not_need():
    code = "import guinote, sys; str(guinote.compare('casual', 'greedy', games=4000)); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "matplotlib", "scipy.stats", "distributed"} & set(modules)


def test_the_command_draws_its_answer(cli, folder):
    headline = cli("compare", "casual", "random", "--games", 200, "--plot", "duel.svg").out.partition(" of games")[0]
    assert headline.startswith("casual wins") and headline in (folder / "duel.svg").read_text(encoding="utf-8")
