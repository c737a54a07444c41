"""A command's flags, errors, warnings and repeating line all follow from its function."""

import os
import pickle
import shlex
from typing import Annotated

import pytest

import guinote
from guinote.analysis.request import Arg, command, command_of, shell_line, whole
from guinote.cli import flags
from guinote.engine.errors import relabelled
from guinote.engine.messages import message

HELP = message("Print JSON.")


@command(HELP)
def party(
    *field: Annotated[str, Arg(HELP, flag="--field")],
    size: Annotated[int, Arg(HELP, "N")] = 12,
    rounds: Annotated[int | str, Arg(HELP, "N", whole(1, 9))] = 1,
    infer: Annotated[bool, Arg(HELP)] = True,
    by: Annotated[list[str] | None, Arg(HELP, many=True)] = None,
):
    return field, size, rounds, infer, by


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("", ((), 12, 1, True, None)),
        ("--field a b --size 3 --rounds 2 --no-infer --by x --by y", (("a", "b"), 3, 2, False, ["x", "y"])),
        ("--infer --size=3 --size 3", ((), 3, 1, True, None)),
    ],
)
def test_a_function_gives_its_flags_and_the_line_that_repeats_it(line, passed):
    declared = command_of(party)
    given = flags.parse(declared, line.split())
    assert declared.run(given) == passed
    assert declared.run(flags.parse(declared, shlex.split(declared.line(given))[2:])) == passed


@pytest.mark.parametrize(
    "line",
    ["compare casual greedy --games 10 --games 20", "rules --lang en --lang=es", "rules --players 2 --players 4"],
)
def test_a_flag_given_twice_is_refused(cli, line):
    assert f"{line.split()[-1].partition('=')[0] if '=' in line else line.split()[-2]} " in cli(*line.split()).refusal()


def test_a_switch_cannot_be_both_on_and_off():
    with pytest.raises(guinote.InputError, match="--infer is given twice"):
        flags.parse(command_of(party), ["--infer", "--no-infer"])


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("compare casual greedy --set Target=0", "--set Target: '0' is not"),
        ("compare casual greedy --players 3", "--players: '3' is not"),
        ("compare casual greedy --games many", "--games: 'many' is not"),
        ("compare casual greedy --precision 7", "--precision: '7' is not"),
        ("ablate casual --against nobody", "--against: unknown policy"),
        ("compare casual greedy --rules club.toml", "club.toml: target: 0 is not"),
    ],
)
def test_an_error_names_what_was_typed(cli, folder, words, start):
    (folder / "club.toml").write_text("target = 0")
    assert cli(*words.split()).refusal().startswith(f"Error: {start}")


def test_an_error_has_its_field_and_value_as_data():
    with pytest.raises(guinote.InputError) as caught:
        guinote.compare("casual", "greedy", rules={"target": 0})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.field, error.value) == ("target", 0)
    assert str(relabelled(error, "Points to win")).startswith("Points to win: 0 is not allowed")


def test_a_condition_that_starts_with_a_minus_is_no_flag():
    spot = command_of(guinote.spot)
    given = {"when": "-trick > -3 and hand & aces", "choices": ["aces", "blanks"], "by": "-trick"}
    words = shlex.split(spot.line(given | {"rules": {"preset": "aragon", "ultimas": 0}}))
    assert flags.parse(spot, words[2:]) == given | {"by": ["-trick"], "rules": "aragon", "set": ["ultimas=0"]}


@pytest.mark.parametrize("system", ["posix", "nt"])
def test_a_line_is_quoted_as_every_shell_reads_it(monkeypatch, system):
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", system)
        plain, odd = shell_line(["a&b", "x != 1", "ultimas=0,20", "peña.toml"]), shell_line(['a"&', "C:\\my dir\\"])
    assert plain == '"a&b" "x != 1" "ultimas=0,20" peña.toml'
    assert odd == {"posix": "'a\"&' 'C:\\my dir\\'", "nt": '"a\\"&" "C:\\my dir\\\\"'}[system]


@pytest.mark.parametrize(
    "line", ["compare casual greedy --games 10", "show casual greedy", "simulate casual greedy --games 2"]
)
def test_a_warning_is_in_the_json_in_english(cli, line):
    done = cli(*line.split(), "--players", 2, "--set", "partner_sings=no", "--json", "--lang", "es")
    assert done.json()["warnings"] == ["partner_sings changes nothing with two players, as there is no partner."]
    assert done.err.count("Aviso") == 1


def test_a_setting_is_judged_under_the_rules_that_are_named(cli):
    assert "no pinta is left to take" in cli("rules", "fournier", "--set", "swap_seven=any").err


def test_a_warning_is_in_the_result_every_time():
    for _ in range(2):
        with pytest.warns(guinote.InputWarning) as heard:
            result = guinote.compare("casual:memory=none,forget=0.1", "greedy", games=10)
        assert result.warnings == (str(heard[0].message),)
    assert guinote.compare("casual", "greedy", games=10).warnings == ()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--help", 0),
        ("compare bad.toml casual", 2),
        ("simulate casual bad.toml", 2),
        ("what-if ultimas=0 --policy bad.toml", 2),
        ("spot leading aces blanks --rules bad.toml", 2),
        ("report --policy bad.toml", 2),
    ],
)
def test_help_and_an_error_in_a_file_load_no_heavy_library(shell, folder, arguments, status):
    (folder / "bad.toml").write_text('sing = "trumpz"')
    done = shell(*arguments.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert (
        done.status == status
        and "guinote.cli" in imported
        and not imported & {"jinja2", "matplotlib", "numba", "numpy", "pandas", "pyarrow", "scipy"}
    )


def test_a_short_comparison_loads_only_what_it_uses(shell):
    done = shell("compare", "expert", "casual", "--games", 1000, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "expert wins" in done.out and "numpy" in imported
    assert not imported & {"babel", "joblib", "matplotlib", "numba", "pandas", "rich.console", "scipy", "typer"}
