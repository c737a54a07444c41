import random

import model
import numpy as np
import pytest

import guinote
from guinote import InputWarning, Policy
from guinote.analysis.commands.what_if.arms import parse_arms
from guinote.engine.compiler.programs import _kept_code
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
    assert [variant.set for variant in parse_arms(changes, guinote.Rules())] == arms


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
        (["rules=aragon,fornier"], "Did you mean 'fournier'"),
        (["rules=aragon,absent.toml"], "absent.toml"),
        (["ultimas=0", "--unit", "set"], "unknown unit"),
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


def test_the_sentence_is_one_short_line_on_the_arm_with_the_largest_effect():
    summary = what_if(ultimas=[9, 30]).summary
    assert summary.startswith("The largest effect is with ultimas=30: ")
    assert len(summary) < 100


def test_skill_and_luck_are_named_only_where_three_matchups_agree():
    result = guinote.what_if("target=151", policy="expert", weaker="casual", games=20_000)
    edges = result.arms[1].edges
    assert list(edges) == ["expert against casual", "casual against greedy", "expert against greedy"]
    assert edges["expert against casual"] == result.arms[1].changes["edge"]
    assert edges["expert against casual"].high < 0 < edges["casual against greedy"].low
    assert result.arms[1].rewards == "disputed"
    assert "counts for more" not in result.summary
    for change, reward in (("players=2", "skill"), ("hand_size=10", "luck")):
        result = guinote.what_if(change, policy="expert", games=20_000)
        assert result.arms[1].rewards == reward
        assert result.summary.startswith(f"With {change} {reward} counts for more")


@pytest.mark.parametrize(("change", "policy"), [("ultimas=0", "master"), ("cuarenta=40,200", "expert")])
def test_the_default_players_are_at_home_in_every_arm(change, policy):
    result = guinote.what_if(change, games=100)
    assert [each["name"] for each in result.to_dict()["policies"]] == [policy, f"{policy}:slip=0.2"]
    assert any("expert" in warning and "master" in warning for warning in result.warnings) == (policy == "expert")


@pytest.mark.parametrize(
    "policy",
    [
        "casual:slip=0.5",
        "casual+greedy",
        lambda view: view.legal[0] if not view.winners else view.winners[0],
        Policy.from_toml('extends = "casual"\n[params]\nslip = 3\n[[play]]\nwhen = "trick > slip"\navoid = "aces"'),
    ],
    ids=["slips already", "partnership", "Python", "has a param of that name"],
)
def test_the_default_rival_is_the_same_policy_with_more_slips(policy):
    better, weaker = guinote.what_if(ultimas=0, policy=policy, games=2, jobs=1)._sides
    for ours, theirs in zip(better.policies, weaker.policies, strict=True):
        assert 1 - theirs._strategy.mind.slip == pytest.approx(0.8 * (1 - ours._strategy.mind.slip))


def test_whole_sets_of_rules_agree_with_separate_runs(cli, folder):
    (folder / "Pueblo.toml").write_text('preset = "aragon"\nultimas = 20')
    asked = ("--players", 2, "--games", 2000, "--json")
    players = ("--policy", "casual", "--weaker", "greedy")
    arms = cli("what-if", "rules=Fournier,Pueblo.toml", *players, *asked).json()["arms"]
    assert [arm["set"] for arm in arms] == [{}, {"rules": "fournier"}, {"rules": "Pueblo.toml"}]
    for arm in arms[1:]:
        alone = cli("what-if", "veinte=20", "--rules", arm["set"]["rules"], *players, *asked).json()
        assert arm["rules"] == alone["rules"]
        assert arm["levels"] | {"winner_changes": 0} == alone["arms"][0]["levels"] | {"winner_changes": 0}


def test_sets_of_rules_make_a_grid_with_options():
    result = what_if(rules=["aragon", {"target": 81}], ultimas=[0, 20], games=200)
    assert result.arms[-1].rules == guinote.Rules(target=81, ultimas=20)
    assert list(result.to_frame()["rules"].unique()) == ["basic", "aragon", "basic, target=81"]
    assert list(result._chart().cells) == ["0", "20"]


def test_the_length_of_a_coto_picks_its_unit_and_hides_what_cannot_change():
    result = what_if("games_per_coto=1,2", rules="aragon")
    unchanged, one, two = result.arms
    rules = {"preset": "aragon", "games_per_coto": 2}
    duel = guinote.compare("casual", "greedy", unit="coto", rules=rules, games=20_000).win_rate
    assert (result.unit, result.warnings) == ("coto", ())
    assert (two.levels["edge"].value, two.levels["edge"].low) == pytest.approx((duel.value - 0.5, duel.low - 0.5))
    assert two.changes["edge"].value == pytest.approx(two.levels["edge"].value - unchanged.levels["edge"].value)
    lengths = [arm.levels["games"].value for arm in (one, two, unchanged)]
    assert lengths == pytest.approx([1, 2.5, 4.125], abs=0.02)
    assert "luck counts for more" in result.summary
    assert "No single game changes." in str(result)
    assert "vueltas" not in str(result)
    assert what_if("cotos_to_win=3", games=200).unit == "match"
    assert [what_if(next_dealer=way, rules="aragon", games=2).unit for way in ("vueltas", "rotates")] == [
        "coto",
        "game",
    ]
    assert "--unit match" in what_if("cotos_to_win=3", unit="coto", games=200).warnings[0]


def test_a_sweep_of_numbers_compiles_each_table_once_and_plays_each_value():
    rule = '[[play]]\nwhen = "our_need < target - veinte - ultimas"\ncard = "highest(legal)"'
    reader = Policy.from_toml(f'extends = "casual"\n{rule}', "reader")
    compiled = _kept_code.cache_info().misses
    arms = what_if("target=81..119:2", "veinte=0,40", policy=reader, games=200).arms
    assert _kept_code.cache_info().misses - compiled <= 4
    for arm in arms[1], arms[-1]:
        spelled = rule.replace("target - veinte - ultimas", str(arm.rules.target - arm.rules.veinte - 10))
        duel = guinote.compare(Policy.from_toml(f'extends = "casual"\n{spelled}'), "greedy", rules=arm.rules, games=200)
        assert arm.levels["edge"].value == pytest.approx(duel.win_rate.value - 0.5)


def test_only_a_policy_that_does_not_read_the_option_is_warned_of():
    rule = '[[play]]\nwhen = "ultimas > 0"\navoid = "highest(hand & trumps)"'
    reader = Policy.from_toml(f'extends = "casual"\n{rule}', "reader")
    with pytest.warns(InputWarning, match="^greedy does not read ultimas"):
        what_if(ultimas=0, policy=reader, games=10)
    assert not what_if(ultimas=0, policy=reader, weaker=reader, games=10).warnings


def test_the_command_gives_a_grid_and_its_chart(cli, folder):
    command = (
        "what-if",
        "ultimas=0,20",
        "players=2,4",
        "--policy",
        "expert",
        "--games",
        2000,
        "--json",
        "--plot",
        "a chart.svg",
    )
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
