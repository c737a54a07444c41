"""A missing message fails here; and `--lang` on the command line."""

import ast
import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from string import Formatter

import pytest

from guinote.analysis.output.rule_names import shown
from guinote.cli import translation
from guinote.cli.app import COMMANDS, build_app
from guinote.engine.messages import LANGUAGES, TEXTS, speaking
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.engine.policy.sources import BUNDLED

ROOT = TEXTS.parents[1]
OTHERS = LANGUAGES[1:]


@cache
def catalogue(language):
    """Each entry by its dotted key. One with `one` and `other` is one entry."""

    def flat(key, entry):
        if isinstance(entry, dict) and entry.keys() != {"one", "other"}:
            return {k: v for name, inner in entry.items() for k, v in flat(f"{key}.{name}", inner).items()}
        return {key: entry}

    files = (TEXTS / language).glob("*.toml")
    return {k: v for path in files for k, v in flat(path.stem, tomllib.loads(path.read_text("utf-8"))).items()}


def is_help(key):
    """These have their English in the commands' declarations."""
    return key.startswith(("help.", "help_"))


def fields(entry):
    if isinstance(entry, dict):
        return {"count", *fields(entry["one"]), *fields(entry["other"])}
    if not isinstance(entry, str):
        return set()
    return {re.match(r"\w*", name)[0] for _, name, _, _ in Formatter().parse(entry) if name is not None}


@cache
def nodes():
    paths = [
        path for package in ("guinote", "engine", "analysis", "reports") for path in (ROOT / package).rglob("*.py")
    ]
    return [(path.relative_to(ROOT), node) for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def calls(*names):
    for path, node in nodes():
        if isinstance(node, ast.Call) and ast.unparse(node.func) in names:
            yield path, node


def patterns(node):
    """What a literal may be, with * for each field of an f-string."""
    if isinstance(node, ast.IfExp):
        return patterns(node.body) + patterns(node.orelse)
    if isinstance(node, ast.JoinedStr):
        return ["".join(part.value if isinstance(part, ast.Constant) else "*" for part in node.values)]
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def under(pattern, keys):
    return [key for key in keys if fnmatchcase(key, pattern) or fnmatchcase(key, f"{pattern}.*")]


@pytest.mark.parametrize("language", OTHERS)
def test_the_languages_have_the_same_keys_and_fields(language):
    english, other = (
        {key: fields(v) for key, v in catalogue(each).items() if not is_help(key)} for each in ("en", language)
    )
    assert other == english


def test_every_key_in_the_source_exists_and_is_given_its_fields():
    entries, faults = catalogue(OTHERS[0]), []
    for path, call in calls("message", "say", "lookup"):
        if path.parts[0] == "reports" and ast.unparse(call.func) == "say":  # the book has a catalogue of its own
            continue
        given = {keyword.arg for keyword in call.keywords}
        for key in patterns(call.args[0]) if call.args else ():
            if not (key in entries or under(key, entries)):
                faults.append(f"{path}:{call.lineno}: no {key}")
            elif key in entries and ast.unparse(call.func) != "lookup" and None not in given:
                faults += [f"{path}:{call.lineno}: {key} needs {name}" for name in fields(entries[key]) - given]
    assert not faults


def test_no_key_is_unused():
    keys = {key for key in catalogue(OTHERS[0]) if not re.match(r"help_|help\.params", key)}
    literals = {each for _, node in nodes() for each in patterns(node) if re.fullmatch(r"\w+\.[\w.*-]+", each)}
    tables = {each for each in literals - keys if not each.endswith(".")}
    assert not sorted(keys - literals - {key for pattern in tables for key in under(pattern, keys)})


def test_no_error_or_warning_is_an_english_literal():
    worded = (
        "InputError",
        "InputWarning",
        "error_at",
        "located",
        "warn",
        "warnings.warn",
        "print_error",
        "print_warning",
    )
    found = [
        f"{path}:{call.lineno}"
        for path, call in calls(*worded, "print_text", "print_aside")
        for argument in call.args
        for part in ([argument.left, argument.right] if isinstance(argument, ast.BinOp) else [argument])
        if any(re.search(r"[A-Za-z]{2,} [A-Za-z*]|\* [A-Za-z]{2,}", text) for text in patterns(part))
    ]
    assert not found


def test_commands_print_nothing_past_the_frame():
    found = [
        f"{path}:{call.lineno}" for path, call in calls("print") if not any(k.arg == "file" for k in call.keywords)
    ]
    found += [
        f"{path}:{n.lineno}" for path, n in nodes() if isinstance(n, ast.Attribute) and ast.unparse(n) == "sys.stdout"
    ]
    assert not [place for place in found if place.startswith("guinote/cli/commands")]


@pytest.mark.parametrize("language", OTHERS)
@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_parameter_has_its_help(cli, language, name):
    with speaking(language):
        command = build_app().commands[name.replace("_", "-")]
        own = translation.own_texts(command)
        assert own.get("help")
        assert not [each.name for each in command.params if not (each.hidden or translation.param_help(command, each))]
        assert own.get("params", {}).keys() <= {each.name for each in command.params}
    done = cli(command.name, "--help", "--lang", language)
    assert done.status == 0 and "--lang" in done.out
    assert not re.search(r"Usage|Options|Arguments|default:|required|\bthe\b", done.out)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("--lang es", "falta la orden"),
        ("", "Órdenes:"),
        ("compar", "no existe la orden 'compar'. ¿Querías decir 'compare'?"),
        ("compare a", "falta B"),
        ("tune casual", "falta --out"),
        ("compare a b c", "sobra 'c'"),
        ("compare a b --jsn", "¿Querías decir '--json'?"),
        ("compare a b --jobs x", "el valor de --jobs no es válido"),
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


def test_reports_own_flag_has_the_same_default(cli, monkeypatch):
    def report(*_, lang, **__):
        raise SystemExit(7 if lang == "es" else 8)

    monkeypatch.setattr("guinote.report", report)
    monkeypatch.setenv("GUINOTE_LANG", "es")
    assert [cli("report").status, cli("report", "--lang", "en").status] == [7, 8]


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
