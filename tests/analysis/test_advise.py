"""Advice on recorded and typed positions, and that nobody who plays fair looks at a hidden card."""

import json
import random
from pathlib import Path

import cases
import model
import pytest
from hypothesis import given, settings, strategies as st
from positions import random_position, rearranged, typed
from random_tables import random_options

import guinote
from guinote import InputError
from guinote.analysis.commands.advise.asking import asked
from guinote.engine.policy.naming import side
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.records.format import parse_record
from guinote.engine.records.positions import parse_position
from guinote.engine.records.referee import decline_all, refereed

POSITION = {
    "rules": "aragon",
    "seat": 3,
    "hand": "1o 3o 12c 10c 4e 2b",
    "pinta": "12o",
    "tricks": ["4c 1c 2c 5e", "3e 2e"],
    "cantes": [{"after": 1, "seat": 3, "suit": "c"}],
}


def findings(advice):
    return advice.win_rate, advice.cards, advice.holders


def test_open_hands_give_every_stored_margin(cli, folder):
    endings = cases.load("endings")
    Path("endings.jsonl").write_text("\n".join(json.dumps(case["record"]) for case in endings))
    done = cli("advise", "endings.jsonl", "--open", "--json")
    assert [json.loads(line)["cards"] for line in done.out.splitlines()] == [
        {card: {"margin": margin} for card, margin in case["margins"].items()} for case in endings
    ]


def test_open_hands_give_the_models_margins_under_random_rules():
    rng, solved = random.Random(2), 0
    while solved < 12:
        record = random_position(random_options(rng), rng)
        game = model.replay(record)
        if game.arrastre and not game.vueltas and 2 < sum(map(len, game.hands)) <= 10:
            cards = guinote.advise(record, open=True).cards
            assert {card: figures["margin"] for card, figures in cards.items()} == model.margins(game)
            solved += 1


def test_open_hands_need_a_record_in_the_arrastre_of_a_first_deal():
    records = [case["record"] for case in cases.load("words")]
    vueltas = next(record for record in records if len(record["deals"]) > 1)
    early = next(record for record in records if len(record["deals"]) == 1 and not model.replay(record).arrastre)
    for position, message in [(POSITION, "whole record"), (vueltas, "in the vueltas"), (early, "left to draw")]:
        with pytest.raises(InputError, match=message):
            guinote.advise(position, open=True)


def test_a_finished_game_has_no_card_to_choose():
    with pytest.raises(InputError, match="side 1 has won"):
        guinote.advise(cases.load("games")[-1])


def test_the_advice_as_json(cli):
    advice = cli(
        "advise", Path(__file__).parents[1] / "compatibility" / "position.toml", "--games", 2000, "--json"
    ).json()
    rates = {card: figures["win_rate"] for card, figures in advice["cards"].items()}
    assert set(rates) == model.cards(POSITION["hand"])
    assert all(0 < rate["low"] < rate["value"] < rate["high"] < 1 for rate in rates.values())
    assert advice["win_rate"] == rates[advice["best"]] == max(rates.values(), key=lambda rate: rate["value"])
    assert advice["cards"]["1o"]["cost"]["low"] > 0  # it trumps the partner's trick


def test_the_advice_does_not_depend_on_the_jobs():
    one, two = (guinote.advise(POSITION, games=3000, jobs=jobs) for jobs in (1, 2))
    assert findings(one) == findings(two)


def test_a_card_that_reaches_the_target_wins_for_certain():
    position = POSITION | {"tricks": ["1c 2c 4c"], "cantes": [], "carried": [95, 95], "hand": "1o 3o 12c 10c 4e 2b"}
    cards = guinote.advise(position, games=200).cards
    assert [cards[card]["win_rate"].value for card in ("1o", "3o", "2b")] == [1, 1, 0]
    assert 0.95 < cards["1o"]["win_rate"].low < 1


@pytest.mark.parametrize("seat", [0, 3])
def test_how_good_is_this_hand(seat):
    good, bad = (
        guinote.advise({"rules": "aragon", "seat": seat, "hand": hand, "pinta": "2o"}, games=500)
        for hand in ("1o 3o 12o 10o 1c 1e", "2c 4c 2e 4e 2b 4b")
    )
    assert good.win_rate.low > 0.9
    assert bad.win_rate.high < 0.4
    assert len(good.cards) == (6 if seat == 0 else 0)
    assert len(good.to_frame()) == (6 if seat == 0 else 1)


def test_any_real_position_can_be_typed():
    rng = random.Random(1)
    for _ in range(80):
        record = random_position(random_options(rng) | {"swap_seven": rng.choice(["any", "scoring"])}, rng)
        game, position = model.replay(record), parse_position(typed(record), "typed", {}, Path())
        decline_all(state := asked(position, "typed", None).state)
        assert set(state.legal) == game.legal()
        assert state.score[position.seat % 2] == game.score[game.to_play % 2]


@pytest.fixture(scope="module")
def lookalikes():
    """Pairs of records between which the player to move could not tell."""
    rng, tables = random.Random(4), [{"preset": "aragon"}, {"preset": "fournier", "players": 2}]
    records = [random_position(rules, rng) for rules in tables for _ in range(12)]
    return [(record, rearranged(record, rng)) for record in records]


def test_hidden_cards_never_change_the_advice(lookalikes):
    for record, other in lookalikes:
        first, *same = map(findings, guinote.advise([record, other, typed(record)], games=16))
        assert same == [first, first]


def chosen(player, record):
    """The card that a side plays where the record stops."""
    return refereed(parse_record(record, "record", {}), "record").suggestion(player).card


@pytest.mark.parametrize("name", BUNDLED)
def test_hidden_cards_change_the_card_of_the_oracle_alone(name, lookalikes):
    player = side(f"{name}:worlds=16" if name == "champion" else name)
    changes = sum(chosen(player, record) != chosen(player, other) for record, other in lookalikes)
    assert (changes > 0) == (name == "oracle")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hand": "1o 3o 12c 10c 4e 1c"}, "1c is already in trick 1"),
        ({"tricks": ["4c 1c 2c 5e", "3e 4c"]}, "trick 2: 4c is already in trick 1"),
        ({"hand": "1o 3o 12c 10c 4e"}, "`hand` has 5 cards"),
        ({"hand": "12o 3o 12c 10c 4e 2b"}, "12o: it is the pinta"),
        ({"hand": "1o 3o 12c 11c 4e 2b"}, "10c, but it is neither"),
        ({"tricks": ["4c 1c 2c", "3e 2e"]}, "trick 1: a trick has 4 cards"),
        ({"tricks": ["4c 1c 2c 5e", "3e"]}, "seat 2 is to play"),
        ({"tricks": ["4c 1c 2c 5e", "3e 9e"]}, "no 8 or 9"),
        ({"cantes": [{"after": 1, "seat": 1, "suit": "c"}]}, "seat 1 had it"),
        ({"cantes": [{"after": 1, "seat": 2, "suit": "e"}]}, "trick 1, seat 2: cannot sing"),
        ({"cantes": [{"after": 2, "seat": 3, "suit": "c"}]}, "trick 2: it is not finished"),
        ({"cantes": [{"after": 3, "seat": 3, "suit": "c"}]}, "after trick 3"),
        ({"swap": {"after": 1, "seat": 1}, "rules": "basic"}, "`swap_seven` is never"),
        ({"swap": {"after": 1, "seat": 3}}, "12o, but it is neither"),
        ({"carried": [101, 0]}, "would have won"),
        ({"carried": [95, 35]}, "ended the game"),
        ({"carried": [32, 48]}, "add the 50 malas: [82, 48] or [32, 98]"),
        ({"carried": [70, 65]}, "adds up to 135, and no deal ends so"),
        ({"hand": "1o 3o 12c 10c ? ? ?"}, "`hand` has 7 cards"),
        ({"rules": {"players": 2}}, "no seat 3"),
        ({"hnad": "1o"}, "Did you mean 'hand'?"),
    ],
)
def test_an_impossible_position_says_what_is_wrong(change, message):
    with pytest.raises(InputError) as refusal:
        guinote.advise(POSITION | change, games=1)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("tricks", "hand", "message"),
    [
        (
            ["1c 2e 4c 5c", "3c 6c 7c 11c"],
            "2o 4o 5o 6o 7o 2b 4b 5b",
            "trick 2: seat 1 cannot have 6c: its card in trick 1",
        ),
        (["1c 2e 4e 5e"], "2o 4o 5o 6o 7o 2b 4b 5b 6b", "nobody can be holding"),
    ],
)
def test_a_revoke_is_found_without_seeing_the_hands(tricks, hand, message):
    with pytest.raises(InputError, match=message):
        guinote.advise({"rules": "fournier", "seat": 0, "hand": hand, "pinta": "12b", "tricks": tricks})


def test_a_position_as_a_person_types_it(folder):
    (folder / "club").mkdir()
    (folder / "club" / "house.toml").write_text('preset = "Aragón"', encoding="utf-8")
    text = """Seat = 3
hand = "As de oros, 3O, Rc, sota de copas, 4e y 2b"
pinta = "rey de oros"
rules = "house.toml"
tricks = [["4c", "1c", "2c", "5e"], "3e, 2e"]

[[cantes]]  # ¡veinte!
after = 1
seat = 3
suit = "Copas"
"""
    (folder / "club" / "mine.txt").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    assert findings(guinote.advise("club/mine.txt", games=50)) == findings(guinote.advise(POSITION, games=50))


@settings(max_examples=150)
@given(st.randoms(use_true_random=True), st.sampled_from(["hand", "tricks", "swap", "cantes", "pinta"]))
def test_a_mistyped_position_is_refused_or_has_a_legal_deal(rng, key):
    position = typed(rng.choice(cases.load("words"))["record"])
    card, declared = rng.choice(sorted(model.DECK)), {"after": rng.randint(1, 6), "seat": rng.randrange(4)}
    tricks = [trick.split() for trick in position["tricks"]] or [[]]
    wrong = rng.choice(tricks)
    wrong[:1] = [card]
    position[key] = {
        "hand": [card, *position["hand"][1:]],
        "tricks": tricks,
        "swap": declared,
        "cantes": [*position["cantes"], declared | {"suit": card[-1]}],
        "pinta": card,
    }[key]
    try:
        known, state, _ = asked(parse_position(position, "typed", {}, Path()), "typed", None)
    except InputError:
        return
    assert set(known.cards.names_of(known.named)) == set(position["hand"]) == set(state.hand(known.seat))


def test_both_kinds_of_advice_draw_themselves(folder):
    ending = guinote.advise(cases.load("endings")[0]["record"], open=True)
    assert "10 behind" in str(ending)
    for result in (ending, guinote.advise(POSITION, games=100)):
        result.plot("advice.svg")
        assert all(card in Path("advice.svg").read_text(encoding="utf-8") for card in result.to_frame().card)


def test_a_mistake_in_a_file_is_refused_without_loading_the_kernel(shell, folder):
    Path("position.toml").write_text('seat = 0\nhand = "1o 9c"')
    for command in ("advise", "replay"):
        imports = shell(command, "position.toml", env={"PYTHONPROFILEIMPORTTIME": "1"}).refusal()
        assert "pydantic" in imports
        assert "numba" not in imports
