"""`--lang` on the command line."""

import re

import pytest

from guinote.analysis.output.rule_names import shown
from guinote.cli.flags import COMMANDS
from guinote.engine.messages import LANGUAGES, speaking
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.engine.policy.sources import BUNDLED

OTHERS = LANGUAGES[1:]


@pytest.mark.parametrize("language", OTHERS)
@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_parameter_has_its_help(cli, language, name):
    done = cli(name, "--help", "--lang", language)
    assert done.status == 0 and "--lang" in done.out
    assert not re.search(r"Usage|Options|Arguments|default:|required|\bthe\b", done.out)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("", "Comandos:"),
        ("compar", "no existe el comando 'compar'. ¿Querías decir 'compare'?"),
        ("compare a", "falta B"),
        ("tune casual", "falta --out"),
        ("compare a b c", "sobra 'c'"),
        ("compare a b --jsn", "¿Querías decir '--json'?"),
        ("compare casual casual --jobs x", "--jobs: 'x' no "),
        ("compare a b --seed --json", "le falta su valor"),
        ("compare a b --games", "le falta su valor"),
        ("compare a b --json=1", "no lleva valor"),
    ],
)
def test_a_usage_error_is_in_spanish(cli, monkeypatch, line, problem):
    monkeypatch.setenv("GUINOTE_LANG", "es")
    assert problem in cli(*line.split()).refusal()


@pytest.mark.parametrize(
    ("usual", "before", "after", "ending"),
    [
        ("", "", "", "Games: 2,000."),
        ("es_ES.UTF-8", "", "", "Partidas: 2.000."),
        ("es", "", "--lang en", "Games: 2,000."),
        ("en", "", "--lang=ES", "Partidas: 2.000."),
        ("", "--lang es", "", "Partidas: 2.000."),
    ],
)
def test_the_flag_comes_before_the_environment(cli, monkeypatch, usual, before, after, ending):
    monkeypatch.setenv("GUINOTE_LANG", usual)
    done = cli(*before.split(), "compare", "casual", "greedy", "--games", 2000, *after.split())
    assert ending in done.out and not done.err
    assert bool(re.search(r"\d,\d% \(\d+,\d a ", done.out)) == ending.startswith("Partidas")


def test_an_unknown_language_is_refused_or_draws_a_warning(cli, monkeypatch):
    assert "unknown language 'fr'" in cli("rules", "--lang", "fr").refusal()
    monkeypatch.setenv("GUINOTE_LANG", "fr")
    assert "GUINOTE_LANG is 'fr'" in cli("rules").err


@pytest.mark.parametrize(
    "line",
    [
        "compare casual greedy --until-decided --games 400",
        "tournament casual greedy:peek=true --games 40",
        "what-if ultimas=0 --policy casual --games 40",
        "ablate casual --games 40",
        "tune casual:worth_a_trump=0 --against casual --out tuned.toml --games 4000",
        "show casual greedy",
        "policies",
        "rules",
    ],
)
def test_json_is_the_same_in_every_language(cli, folder, line):
    english, *others = (re.sub(r'"seconds": .*', "", cli(*line.split(), "--json", "--lang", x).out) for x in LANGUAGES)
    assert english and all(other == english for other in others)


@pytest.mark.parametrize("language", OTHERS)
def test_every_bundled_rule_has_a_name_of_its_own_in_each_language(language):
    players = [player_of(side(policy).policies[0]) for policy in BUNDLED]
    names = {name for player in players for name in player.reasons.values()}
    with speaking(language):
        assert len({shown(name) for name in names} - names) == len(names)


@pytest.mark.parametrize("line", ["show casual greedy", "ablate casual --games 40"])
def test_bundled_rules_are_shown_in_spanish(cli, line):
    out = cli(*line.split(), "--lang", "es").out
    assert "echar la carta más baja" in out and "lowest" not in out
