"""What has one meaning is accepted; all else is refused in the user's own terms, in each language."""

import json
import pickle
import re
import shutil
import warnings
from pathlib import Path

import pytest
from hypothesis import example, given, strategies as st

import guinote
from guinote import InputError, Policy, Rules
from guinote.engine import limits
from guinote.engine.compiler.checker import check_expression
from guinote.engine.compiler.expressions import Source
from guinote.engine.errors import dissected
from guinote.engine.game.cards import DECK, card_name, parse_cards
from guinote.engine.game.rules import OPTIONS, as_rules, largest_number
from guinote.engine.messages import LANGUAGES, speaking
from guinote.engine.policy import sources
from guinote.engine.policy.naming import bundled_side, policy_from_text, side
from guinote.engine.policy.policy import blind_to, overlaid, words_read
from guinote.engine.records.format import parse_record

SAVED = Path(__file__).parents[1] / "compatibility"
NET = Path(sources.__file__).parent / "bundled" / "master-4.npz"
POINTS = {1: 12, 3: 9, 12: 5, 10: 4, 11: 1}


@pytest.mark.parametrize(
    "text",
    [
        "[card_points]\n11 = 1\n1 = 12\n3 = 9\n12 = 5\n10 = 4\n7 = 0",
        "card_points = { As = 12, tres = 9, rey = 5, caballo = 1, sota = 4 }",
        "card_points = 12/9/5/4/1",
        "```toml\ncard_points = [12, 9, 5, 4, 1]\n```\n",
        '{"card_points": [12, 9, 5, 4, 1]}',
    ],
)
def test_card_points_in_a_file(folder, text):
    (folder / "r.toml").write_text(text)
    assert as_rules("r.toml").card_points == (12, 9, 5, 4, 1)


def test_card_points_as_a_dict_name_the_real_cards():
    assert Rules(card_points=POINTS).card_points == (12, 9, 5, 4, 1)
    assert Rules(card_points=POINTS, figures="caballo").card_points == (12, 9, 5, 1, 4)


@pytest.mark.parametrize(
    ("points", "problem"),
    [({11, 10, 4, 3, 2}, "no order"), ({1: 11}, "each of"), (POINTS | {"as": 3}, "once"), (POINTS | {7: 1}, "unknown")],
)
def test_card_points_without_one_meaning(points, problem):
    with pytest.raises(InputError, match=problem):
        Rules(card_points=points)


def test_the_largest_number_follows_the_ranges_of_the_options():
    assert largest_number() == 1_000 + 4 * 5 * 50 + 5 * 200


def test_y_between_cards():
    assert parse_cards("as de oros, 3c y Rey de bastos") == parse_cards("1o 3c and 12b") == parse_cards("1o 3c 12b")


def test_a_decimal_comma():
    plain = side("expert:forget=0.2,memory=cards").hash
    assert side("expert:forget=0,2,memory=cards").hash == side("expert:memory=cards,forget=0,2").hash == plain
    assert Policy.from_toml("extends = expert\nforget = 0,2\nmemory = cards").hash == plain


@pytest.mark.filterwarnings("ignore::guinote.InputWarning")
def test_an_overridden_param_counts_once(folder):
    params = "[params]\n" + "".join(f"p{number} = 1\n" for number in range(limits.POLICY_NAMES))
    (folder / "parent.toml").write_text(params)
    assert len(Policy.from_toml(f'extends = "parent.toml"\n{params}')._recipe.params) == limits.POLICY_NAMES
    with pytest.raises(InputError, match="too many params"):
        Policy.from_toml('extends = "parent.toml"\n[params]\none_more = 1')


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("C:/a+b/mine.toml", "mine"),
        ("C:/a+b/mine.toml:memory=none", "mine:memory=none"),
        ("C:/a+b/mine.toml+casual", "mine+casual"),
        ("casual:memory=full+C:/a+b/mine.toml", "casual:memory=full+mine"),
    ],
)
def test_a_plus_in_a_path(folder, spec, name):
    home = Path("C:/a+b") if Path("C:/").drive == "" else pytest.skip("C: is a real drive here")
    home.mkdir(parents=True)
    (home / "mine.toml").write_text('extends = "casual"')
    assert side(spec).name == name
    with pytest.raises(InputError, match=re.escape("a+b/other.toml: there is no such file")):
        side("C:/a+b/other.toml")


KINDS = {
    "a policy": SAVED / "parent.toml",
    "a rules file": SAVED / "rules.toml",
    "a position": SAVED / "position.toml",
    "a maxim": SAVED / "maxim.toml",
    "a record of play": SAVED / "records.jsonl",
    "a net": NET,
    "a Python program": Path(__file__),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("read", "due"), [(side, "a policy"), (as_rules, "a rules file")])
def test_a_files_kind_is_told_by_its_content(folder, kind, read, due):
    shutil.copy(KINDS[kind], "file.txt")
    if kind == due or (kind, due) == ("a net", "a policy"):
        assert read("file.txt") == read(KINDS[kind]) or read("file.txt").hash == read(KINDS[kind]).hash
    else:
        with pytest.raises(InputError, match=f"^file.txt: this is {kind}, where {due} is needed"):
            read("file.txt")


@pytest.mark.parametrize(
    ("spoil", "english", "spanish"),
    [
        (lambda deal: deal.pop("hands"), "r, deal 1: `hands` is missing", "r, reparto 1: falta `hands`"),
        (
            lambda deal: deal["hands"][2].append("9o"),
            "r, deal 1, hand of seat 2: '9o'",
            "r, reparto 1, mano del asiento 2",
        ),
        (lambda deal: deal["tricks"].insert(1, 7), "r, deal 1, trick 2: 7 is not", "r, reparto 1, baza 2: 7 no"),
    ],
)
def test_places_are_in_the_users_terms(spoil, english, spanish):
    record = json.loads((SAVED / "records.jsonl").read_text().splitlines()[0])
    spoil(record["deals"][0])
    with pytest.raises(InputError) as caught:
        parse_record(record, "r", {})
    assert str(caught.value).startswith(english)
    with speaking("es"):
        assert str(caught.value).startswith(spanish)


def test_an_error_is_data_that_travels():
    with pytest.raises(InputError) as caught:
        Policy.from_toml('[[play]]\nname = "r"\navoid = "brescsa"', "mía")
    [place], problem = dissected(caught.value)
    assert place.values["places"][1].values["number"] == 1 and "brescsa" in str(problem)
    with speaking("es"):
        said = str(pickle.loads(pickle.dumps(caught.value)))
    assert said == "mía, regla 1 (\"r\"): no existe el nombre 'brescsa' en `brescsa`. ¿Querías decir 'brescas'?"


def test_what_is_bundled_is_described_in_each_language():
    def descriptions():
        return [*guinote.policies().values(), *guinote.rules().values(), *(str(o.meaning) for o in OPTIONS.values())]

    english = descriptions()
    with speaking("es"):
        assert not set(descriptions()) & set(english)


@pytest.mark.parametrize("line", ['extends = "{}.toml"', 'net = "{}.npz"', 'extends = "{}"'])
def test_barred_files_are_neither_read_nor_seen(folder, line):
    for name in ("here", "here.toml", "here.npz"):
        (folder / name).write_text("")
    for name in ("here", "gone"):
        with pytest.raises(InputError, match="no file can be named"):
            policy_from_text(line.format(name), "mine")
        with pytest.raises(InputError, match="no file can be named"):
            bundled_side(f"casual+{name}")
    assert bundled_side("casual+expert:memory=none") == side("casual+expert:memory=none")


def test_blindness_is_to_a_word_and_not_to_its_letters():
    policy = Policy.from_toml('[let]\nruffed = "aces"\n[[play]]\navoid = "(ruffed | PAIRS) & next-holds"')
    blind = blind_to(policy, ["pairs", "next_holds", "ruffed"])
    assert words_read(blind) == {"aces", "hand"}
    assert "pairs" in words_read(overlaid(blind, {"play": [{"avoid": "pairs"}]}, "later"))


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


def result_or_refusal(read, text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return read(text)
    except InputError as error:
        for language in LANGUAGES:
            with speaking(language):
                assert str(error)
    return None


@given(texts("1", "12", "9", "o", "c", "e", "rey", " de ", "copas", " y ", " ", ",", "“"))
def test_any_text_is_cards_or_refused(text):
    cards = result_or_refusal(parse_cards, text) or []
    assert set(cards) <= set(DECK) and parse_cards(" y ".join(map(card_name, cards))) == cards


@given(texts("casual", "casual:", "+", ":", "=", ",", "memory=", "forget=0,2", "sing=", "none", "/", "~", ".py", "\0"))
@example("\0.py")
@example("~.py")
def test_any_text_is_a_policys_name_or_refused(text):
    found = result_or_refusal(side, text)
    assert found is None or len(found.policies) in (1, 2)


@given(
    texts("hand", "trick", "count(", "chance(", "(", ")", " and ", "not ", "&", "|", "-", "==", ">", "1", "0.5", ",")
)
def test_any_text_is_an_expression_or_refused(text):
    found = result_or_refusal(lambda text: check_expression(Source(text, "here"), None), text)
    assert found is None or found.kind


@pytest.mark.parametrize(("read", "name"), [(side, "casual"), (as_rules, "aragon")])
def test_a_name_with_a_full_stop_is_not_taken_for_a_file(read, name):
    with pytest.raises(InputError, match=f"Did you mean '{name}'"):
        read(f"{name}.")
