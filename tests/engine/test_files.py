"""Files as people save them."""

import codecs
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from guinote import InputError, Policy, Rules
from guinote.engine import limits
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.files import parse_toml
from guinote.engine.policy.naming import side

STORED = Path(__file__).parents[1] / "compatibility"
RULES = '# Peña del Ebro\npreset = "Aragón"\n\nultimas = 20\n'
POLICY = 'description = "Últimas"\nextends = "counter"\nwithout = ["keep the top trump for the últimas"]\n'
SAVED = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "decomposed accents": lambda text: text.replace("ú", "u\u0301").replace("Ú", "U\u0301").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", " \n\t\n  ")).encode(),
    "no-break spaces": lambda text: text.replace(" = ", "\xa0=\xa0").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_means_the_same_however_it_is_saved(tmp_path, way):
    path = tmp_path / "mi peña.toml"
    path.write_bytes(SAVED[way](RULES))
    assert as_rules(path) == Rules.preset("aragon", ultimas=20)
    path.write_bytes(SAVED[way](POLICY))
    [policy] = side(path).policies
    assert (policy.name, policy.description, policy.hash) == ("mi peña", "Últimas", Policy.from_toml(POLICY).hash)


def test_keys_may_have_accents_and_one_word_needs_no_quotes():
    text = "Preset = Aragón  # ours\núltimas = 20\nmust-beat = No\ntute = sí\nundertrump = True"
    expected = Rules.preset("aragon", ultimas=20, must_beat=False, tute=True, undertrump=True)
    assert as_rules(parse_toml(text, "house.toml")) == expected


def test_json_may_be_typed_loosely():
    assert parse_toml("// ours\n{preset: 'aragon', ultimas: 20,} // since May", "f") == {
        "preset": "aragon",
        "ultimas": 20,
    }


def test_strings_and_comments_are_left_as_they_are():
    text = 'a = "x = sí" # it\'s ñ\nb = """\nú = y\n"z" = \\"""w"""\nc = \'k = v\\\'\nd = true'
    assert parse_toml(text, "f") == {"a": "x = sí", "b": 'ú = y\n"z" = """w', "c": "k = v\\", "d": True}


BROKEN = {
    "line 2: curly quotes": "tute = true\npreset = “aragon”".encode(),
    "'1.000' is ambiguous": b"target = 1.000",
    "line 1: `ultimas: 20` is not valid TOML": b"ultimas: 20",
    "Give each key once": b"ultimas = 1\nultimas = 2\n",
    "'ultimas' is given twice": "ultimas = 1\núltimas = 2".encode(),
    "Did you mean 'ultimas'": b"ultima = 20",
    "not a text file": b"PK\x03\x04\x14\x00\x00\x00",
    "(RTF). Save it as plain text": b"{\\rtf1\\ansi\\ansicpg1252\n\\f0 ultimas = 20}",
    "line 2: there is an invisible character (U+200B ZERO WIDTH SPACE) after 'ulti'": "\nulti\u200bmas = 20".encode(),
    "U+00AD SOFT HYPHEN": 'preset = "ara\xadgon"'.encode(),
    "line 2, column 1": b'{"tute": true\n"ultimas": 20}',
    "too large": b"#" * (limits.FILE_BYTES + 1),
    "nested too deeply": b"a = " + b"[" * 100_000,
    "too many dots": b"a" + b".a" * 100_000 + b" = 1",
    "too many digits": b"target = " + b"9" * 100_000,
    "a huge number": b"target = 0x" + b"f" * 100_000,
    "Unterminated string": b'a = "' + b'\\"' * 100_000,
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(cli, folder, cause):
    (folder / "house.toml").write_bytes(BROKEN[cause])
    message = cli("rules", "house.toml").refusal()
    assert message.startswith("Error: house.toml") and cause in message and len(message) < 400


@pytest.mark.parametrize("command", ["rules", "policies"])
def test_an_empty_file_is_warned_of(cli, folder, command):
    (folder / "mine.toml").touch()
    done = cli(command, "mine.toml")
    assert done.status == 0 and done.err.startswith("Warning: mine.toml is empty")


def test_a_folder_is_not_a_file(cli, folder):
    assert "this is a folder" in cli("rules", folder).refusal()


@given(st.lists(st.sampled_from([*"=\n\"'[]{}.,#\\ 1añ“", "true", '"""', "tute", "preset", "1.000"])).map("".join))
def test_any_text_is_rules_or_a_clear_error(text):
    try:
        assert isinstance(as_rules(parse_toml(text, "house.toml")), Rules)
    except InputError as error:
        assert str(error).endswith((".", "?"))


def test_a_stored_rules_file_still_means_the_same():
    expected = Rules.preset("aragon", players=2, tute=True, swap_seven="any", card_points=(11, 10, 4, 2, 3), minimum=30)
    assert as_rules(STORED / "rules.toml") == expected


def test_a_stored_policy_file_still_means_the_same():
    [policy] = side(STORED / "policy.toml").policies
    assert [play.name for play in policy._strategy.plays] == ["keep the top trump", "gamble", "win"]
    assert policy.hash == "e24890dd5bb4"
