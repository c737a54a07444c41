"""Presets, options, and the numbers typed on a command line."""

import dataclasses

import model
import numpy as np
import pytest

from guinote import InputError, Rules
from guinote.engine.game.rules import PRESETS, as_rules, parse_settings
from guinote.engine.inputs.spelling import parse_fraction, parse_games, parse_seed
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_are_those_of_the_plain_model(preset):
    assert Rules.preset(preset) == Rules(**vars(model.make_rules(preset)))


def test_the_default_is_basic():
    assert as_rules(None) == Rules() == Rules.preset("basic")


def test_rules_are_frozen_values():
    rules = Rules.preset("aragon", players=2, card_points=[11, 10, 4, 2, 3])
    assert {rules: "found"}[as_rules(rules.to_dict())] == "found"
    assert rules.replace(players=4).players == 4
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.players = 4


def test_rules_are_named_after_the_nearest_preset():
    rules = Rules.preset("aragon", players=2, card_points="1/1/1/1/1")
    assert str(rules) == "aragon, players=2, card_points=1/1/1/1/1"
    assert repr(rules) == "Rules.preset('aragon', players=2, card_points=(1, 1, 1, 1, 1))"


@pytest.mark.parametrize(
    ("setting", "changes"),
    [
        ("últimas=20", {"ultimas": 20}),
        ("must-beat=sí", {"must_beat": True}),
        ("MUST_BEAT = Yes", {"must_beat": True}),
        ("tute=no", {"tute": False}),
        ("next-dealer=Last-Trick", {"next_dealer": "last_trick"}),
        ("target=1_000", {"target": 1000}),
        ("card_points=11/10/4/2/3", {"card_points": (11, 10, 4, 2, 3)}),
    ],
)
def test_settings_as_people_type_them(setting, changes):
    assert parse_settings([setting]) == changes


def test_numpy_values_become_plain_ones():
    values = Rules(players=np.int64(2), ultimas=np.float64(5), tute=np.True_).to_dict()
    assert [repr(values[name]) for name in ("players", "ultimas", "tute")] == ["2", "5", "True"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rules", "aragn"], "unknown preset 'aragn'. Did you mean 'aragon'?"),
        (["--rules", "missing.toml"], "missing.toml: there is no such file"),
        (["--set", "ultmas=1"], "unknown option 'ultmas'. Did you mean 'ultimas'?"),
        (["--set", "ultimas"], "KEY=VALUE"),
        (["--set", "ultimas=201"], "ultimas: '201' is not allowed: it must be a whole number from 0 to 200"),
        (["--set", "ultimas=1.5"], "whole number"),
        (["--set", "target=1.000"], "ambiguous"),
        (["--set", "tute=maybe"], "true or false"),
        (["--set", "swap_seven=always"], "never, scoring, any"),
        (["--set", "swap_seven=“any”"], "curly quotes"),
        (["--set", "card_points=1/1/1/1/0"], "add up to 5 or more"),
        (["--set", "card_points=11/10/4/3"], "five numbers"),
        (["--players", "3"], "players: '3' is not allowed: it must be one of 2, 4"),
    ],
)
def test_bad_flags_are_refused(cli, flags, message):
    assert message in cli("rules", *flags).refusal()


@pytest.mark.parametrize("options", [{"ultimas": True}, {"tute": 2}, {"players": [2]}, {"card_points": 30}, {"x": 1}])
def test_bad_values_from_python_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Rules.preset("basic", **options)


@pytest.mark.parametrize(
    "text", ["2M", "2m", "2000k", "2e6", "2_000_000", "2.000.000", "2,000,000", "2 000 000", "0.002G", 2e6, 2_000_000]
)
def test_two_million_games(text):
    assert parse_games(text) == 2_000_000


@pytest.mark.parametrize("text", ["1.000", "1,000", "250.000", "1.500k"])
def test_a_point_that_may_be_a_thousand_is_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        parse_games(text)


@pytest.mark.parametrize("text", ["0", "-5", "1.5", "1e13", "1e999", "9" * 5000, "many", "", "nan", float("inf"), True])
def test_impossible_counts(text):
    with pytest.raises(InputError, match=r"games: .* whole number from 1 to"):
        parse_games(text)


def test_seeds_are_exact_up_to_the_largest():
    assert parse_seed(str(2**63 - 1)) == 2**63 - 1
    for seed in (-1, 2**63, 10**5000):
        with pytest.raises(InputError, match="seed"):
            parse_seed(seed)


@pytest.mark.parametrize("text", [0.2, "0.2", ".2", "0,2", "20%"])
def test_a_fifth(text):
    assert parse_fraction(text) == 0.2


@pytest.mark.parametrize("preset", PRESETS)
def test_the_printed_rules_file_gives_the_preset(cli, folder, preset):
    (folder / "house.toml").write_text(cli("rules", preset).out, encoding="utf-8")
    assert as_rules("house.toml") == Rules.preset(preset)


def test_flags_change_a_rules_file(cli, folder):
    (folder / "house").write_text('preset = "aragon"\nultimas = 20\nveinte = 5')
    found = cli("rules", "house", "--set", "ultimas=30", "--players", "2", "--json").json()
    assert found == Rules.preset("aragon", players=2, ultimas=30, veinte=5).to_dict()


def test_the_listing_has_every_preset_and_option(cli):
    assert "hand_size 6 6 10 2 to 10" in " ".join(cli("rules").out.split())
    assert cli("rules", "--json").json()["fournier"]["tute"] is True


def test_under_fournier_the_last_tricks_winner_deals_only_the_vueltas():
    games = {
        dealer: play(Table(Rules.preset("fournier", next_dealer=dealer), (side("casual"),) * 2), 1, range(200))
        for dealer in (Rules.preset("fournier").next_dealer, "last_trick")
    }
    fournier, last_trick = games.values()
    assert (fournier["fingerprint"] == last_trick["fingerprint"]).all()
    assert set(fournier["next_mano"][fournier["deals"] == 1]) == {1} < set(last_trick["next_mano"])
