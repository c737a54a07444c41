import random

import model
import numpy as np
import pytest

import guinote
from guinote import InputWarning, Policy
from guinote.analysis.commands.what_if.arms import parse_arms
from guinote.engine.messages import speaking

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


def what_if(*changes, **options):
    return guinote.what_if(*changes, **{"policy": "casual", "weaker": "greedy", "games": 20_000} | options)


@pytest.mark.parametrize(
    ("changes", "arms"),
    [
        (["ultimas=0,10,20"], [{"ultimas": 0}, {"ultimas": 10}, {"ultimas": 20}]),
        (["Últimas=0..12:5,50"], [{"ultimas": value} for value in (0, 5, 10, 50)]),
        (["ultimas=0", "ultimas=0,1"], [{"ultimas": 0}, {"ultimas": 1}]),
        ([{"ultimas": range(2), "must-beat": "sí"}], [{"ultimas": value, "must_beat": True} for value in (0, 1)]),
        (["card_points=11/10/4/3/2,1/1/1/1/1"], [{"card_points": (11, 10, 4, 3, 2)}, {"card_points": (1,) * 5}]),
        ([{"card_points": [1, 1, 1, 1, 1]}], [{"card_points": (1,) * 5}]),
    ],
)
def test_ways_to_give_arms(changes, arms):
    assert parse_arms(changes) == arms


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["ultimas=0,500"], "0 to 200"),
        (["swap_seven=often"], "never, scoring, any"),
        (["ultimaz=0"], "Did you mean 'ultimas'"),
        (["ultimas"], "KEY=VALUE"),
        (["ultimas=30..0"], "must go upwards"),
        (["ultimas=0..30:0"], "must go upwards"),
        (["ultimas=0..x"], "not a range"),
        (["ultimas=0..99999999999"], "limit is 500"),
        (["ultimas=0..200", "veinte=0..200"], "limit is 500"),
        (["ultimas=0,veinte=0"], "space between options"),
        (["ultimas=0", "--plot", "chart.txt"], ".png"),
        (["players=2", "--policy", "casual+greedy", "--plot", "chart.png"], "four players"),
    ],
)
def test_impossible_arms_are_refused(cli, folder, changes, message):
    assert message in cli("what-if", *changes).refusal()
    assert not list(folder.iterdir())


def test_the_value_in_force_changes_exactly_nothing():
    result = what_if("ultimas=10", policy="random")
    unchanged, same = result.arms
    assert (unchanged.set, same.set) == ({}, {"ultimas": 10})
    assert same.levels == unchanged.levels
    assert {change.value for change in same.changes.values()} == {0}
    assert not result.warnings
    assert "nothing changes" in str(result)


def test_each_measure_is_that_of_the_games_under_those_rules():
    before, after = (guinote.simulate("casual", "casual", rules={"ultimas": n}, games=20_000) for n in (10, 0))
    unchanged, arm = what_if(ultimas=0).arms
    duel = guinote.compare("casual", "greedy", rules={"ultimas": 0}, games=20_000)
    assert arm.levels["edge"].value == pytest.approx(duel.win_rate.value - 0.5)
    assert arm.levels["mano_wins"].value == (after.winner == 0).mean()
    assert arm.levels["winner_changes"].value == (before.winner != after.winner).mean()
    assert arm.changes["vueltas"].value == pytest.approx((after.deals > 1).mean() - (before.deals > 1).mean())
    assert arm.changes["mano_wins"].half_width < unchanged.levels["mano_wins"].half_width  # the pairing pays


def test_no_ultimas_moves_the_vueltas_as_the_plain_model_says():
    policies = [model.Policy.bundled("casual")] * 2

    def vueltas(ultimas, seed):
        return len(model.play_game(model.make_rules("basic", ultimas=ultimas), policies, random.Random(seed)).deals) > 1

    moves = [vueltas(0, seed) - vueltas(10, seed) for seed in range(200)]
    change = what_if(ultimas=0).arms[1].changes["vueltas"]
    assert change.value == pytest.approx(np.mean(moves), abs=3 * np.std(moves) / len(moves) ** 0.5)


@pytest.mark.parametrize(("ultimas", "direction"), [(0, "up"), (30, "down")])
def test_the_sentence_follows_the_figures(ultimas, direction):
    assert f"games with vueltas {direction} from" in what_if(ultimas=ultimas).to_dict()["summary"]


def test_the_sentence_names_the_arm_with_the_largest_effect():
    assert str(what_if(ultimas=[9, 30])).startswith("The largest effect is with ultimas=30: ")


def test_only_a_policy_that_does_not_read_the_option_is_warned_of():
    rule = '[[play]]\nwhen = "ultimas > 0"\navoid = "highest(hand & trumps)"'
    reader = Policy.from_toml(f'extends = "casual"\n{rule}', "reader")
    with pytest.warns(InputWarning, match="^greedy does not read ultimas"):
        what_if(ultimas=0, policy=reader, games=10)
    assert not what_if(ultimas=0, policy=reader, weaker=reader, games=10).warnings


def test_the_command_gives_a_grid_and_its_chart(cli, folder):
    command = ("what-if", "ultimas=0,20", "players=2,4", "--games", 2000, "--json", "--plot", "a chart.svg")
    result = cli(*command, "--jobs", 1).json()
    assert [arm["set"] for arm in result["arms"]] == [
        {},
        *({"ultimas": u, "players": p} for u in (0, 20) for p in (2, 4)),
    ]
    assert result["arms"] == cli(*command, "--jobs", 2).json()["arms"]
    assert "Change in " in (folder / "a chart.svg").read_text(encoding="utf-8")


def test_an_own_measure_is_what_measure_gives_under_each_arm():
    asked = {"when": "leading and trick == 10", "policy": "casual", "games": 3000}
    result = what_if(ultimas=0, measure=["card & trumps", "vueltas"], **asked)
    before, after = (guinote.measure("card & trumps", rules={"ultimas": n}, **asked).mean.value for n in (10, 0))
    assert result.arms[1].levels["card & trumps"].value == pytest.approx(after)
    assert result.arms[1].changes["card & trumps"].value == pytest.approx(after - before)
    assert result.arms[1].levels["vueltas"] == what_if(ultimas=0, games=3000).arms[1].levels["vueltas"]
    assert "(vueltas)" in set(result.to_frame().measure)


def test_an_own_measure_has_no_level_where_its_condition_never_holds():
    result = what_if(players=2, measure="takes_trick", when="position == 3", games=200)
    assert "takes_trick" in result.arms[0].levels.keys() - result.arms[1].levels.keys()
    assert "never came up" in str(result)


def test_a_sweep_of_two_options_has_their_columns_and_a_heat_map():
    result = what_if(ultimas=[0, 20, 30], must_beat=[False, True], games=2000)
    frame = result.to_frame()
    assert list(frame.columns[-3:]) == ["change_high", "ultimas", "must_beat"]
    assert set(frame.ultimas[frame.arm == "unchanged"]) == {10}
    assert result._chart().cells["30"]["true"].value == 100 * result.arms[-1].changes["vueltas"].value


def test_the_summary_and_warnings_are_those_of_the_json_in_any_language():
    with speaking("es"):
        result = what_if(figures="caballo", games=500)
        assert result.summary == result.to_dict()["summary"] == "With figures=caballo, nothing changes."
        assert str(result).startswith("Con figures=caballo no cambia nada.")
    assert result.warnings[0].startswith("figures only exchanges the names")
