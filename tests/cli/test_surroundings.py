"""The public names, and the command line in awkward surroundings."""

import os
import resource
from pathlib import Path

import pytest

import guinote
from guinote.cli.flags import COMMANDS
from guinote.engine.kernel.jit.cache import CompilationError

pytestmark = pytest.mark.slow  # they start processes

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_the_public_names():
    types = {name for name in guinote.__all__ if isinstance(getattr(guinote, name), type)}
    others = {"CARDS", "batched", "card_array", "declares", "env", "estimate", "legal_cards", "trick_winner"}
    assert set(guinote.__all__) - types == {*(name.replace("-", "_") for name in COMMANDS), *others}
    assert {"Comparison", "Estimate", "InputError", "InputWarning", "Policy", "Rules"} <= types
    assert all(getattr(guinote, name).__doc__ for name in guinote.__all__)


def test_version(shell):
    assert shell("--version").out == f"guinote {guinote.__version__}\n"


def test_the_shell_completes_commands(shell):
    words = {"_GUINOTE_COMPLETE": "complete_bash", "COMP_WORDS": "guinote pol", "COMP_CWORD": "1"}
    assert shell(env=words).out.split() == ["policies"]


def test_an_ascii_locale_gets_the_nearest_letters_and_can_name_any_file(shell, folder):
    (folder / "mi peña.toml").write_text('description = "últimas ± 1"', encoding="utf-8")
    done = shell("policies", "mi peña.toml", env=ASCII)
    assert (done.status, done.out) == (0, 'description = "ultimas +- 1"\n')


def test_an_ascii_locale_reads_accents_in_arguments_and_in_files(shell, folder):
    (folder / "guiñote.toml").write_text('extends = "casual"')
    (folder / "peña.toml").write_text('extends = "guiñote.toml"', encoding="utf-8")
    flags = ("--rules", "Aragón", "--set", "últimas=0", "--set", "tute=sí", "--games", 10, "--json")
    result = shell("compare", "peña.toml", "random", *flags, env=ASCII).json()
    assert result["rules"] == guinote.Rules.preset("aragon", ultimas=0, tute=True).to_dict()
    assert result["policies"][0]["name"] == "peña"


@pytest.mark.parametrize(("closed", "rows"), [(1, 0), (2, 3)], ids=["stdout", "stderr"])
def test_a_closed_stream_does_not_spoil_the_other(shell, closed, rows):
    done = shell("simulate", "casual", "random", "--games", 2, preexec_fn=lambda: os.close(closed))
    assert (done.status, len(done.out.splitlines())) == (0, rows)


def test_a_closed_pipe_ends_the_command_quietly(shell):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = shell("rules", stdout=pipe)
    assert (done.status, done.err) == (1, "")


def test_output_that_finds_no_room_is_a_failure_with_one_message(shell, folder):
    with open("rules.txt", "w") as file:
        done = shell("rules", stdout=file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert (done.status, done.err) == (1, "Error: File too large.\n")


def test_a_users_own_modules_shadow_nothing(shell, folder):
    for name in ("analysis", "engine", "reports"):
        (folder / f"{name}.py").write_text("raise SystemExit('shadowed')")
    assert shell("compare", "casual", "random", "--games", 100, "--json").json()["games"] == 100


def test_a_terminal_is_sent_no_escape_from_a_file(cli, folder):
    (folder / "mine.toml").write_text('[[play]]\nname = "\\u001b[2J[red]x[/red]"\navoid = "nothing"')
    assert '("\\x1b[2J[red]x[/red]")' in cli("policies", "mine.toml").refusal()


def test_a_failed_compilation_is_a_message(cli, monkeypatch):
    def fail():
        raise CompilationError("The engine could not be compiled.")

    monkeypatch.setattr("guinote.analysis.parallel.pools.prepare", fail)
    done = cli("compare", "casual", "random")
    assert (done.status, done.err) == (1, "Error: The engine could not be compiled.\n")


def test_a_result_that_had_to_go_elsewhere_is_printed_and_is_a_failure(cli, folder, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", locked)
    done = cli("compare", "casual", "random", "--games", 100, "--plot", "chart.svg")
    assert (done.status, "casual wins" in done.out, "chart (2).svg" in done.err) == (1, True, True)
    assert [path.name for path in folder.iterdir()] == ["chart (2).svg"]


@pytest.mark.parametrize(
    "line", ["compare --games 2 --jobs 1", "compare --games 2 --jobs 2", "simulate --games 2 --jobs 1", "show"]
)
def test_what_a_policy_prints_stays_out_of_the_json(shell, folder, line):
    (folder / "mine.py").write_text("print('loading')\ndef choose(view):\n    print('hm')\n    return min(view.legal)")
    done = shell(*line.split(), "mine.py:choose", "casual", "--json")
    assert done.json() and "loading" in done.err and "hm" in done.err
