"""Cards as people write them, and the rules of a trick asked from Python."""

import cases
import pytest
from hypothesis import given, strategies as st

import guinote
from guinote import InputError, Rules
from guinote.engine.game.cards import DECK, card_map, card_name, parse_card, parse_cards

ARAGON = Rules.preset("aragon")


def names(text):
    return " ".join(map(card_name, parse_cards(text)))


def legal(hand, trick, rules=ARAGON):
    return " ".join(guinote.legal_cards(hand.split(), trick=trick.split(), trump="o", rules=rules))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("1O", "1o"),
        ("As de oros", "1o"),
        ("Ro", "12o"),
        ("rey de copas", "12c"),
        ("Se Cb Cc Ab", "10e 11b 11c 1b"),
        ("1o,3c, 12e ;7b", "1o 3c 12e 7b"),
        ("As de oros rey de copas, SOTA DE ESPADAS 7 de bastos", "1o 12c 10e 7b"),
        ("  10o\t11o\n12o ", "10o 11o 12o"),
        (["Tres de Bastos", "2E"], "3b 2e"),
        ("", ""),
    ],
)
def test_spellings(text, meant):
    assert names(text) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8o", "no 8 or 9"),
        ("nueve de copas", "no 8 or 9"),
        ("13o", "'13o' is not a card"),
        ("1o 10", "'10' is not a card"),
        ("1o3c", "'1o3c' is not a card"),
        ("“1o”", "curly quotes"),
        ("1o As de oros", "1o appears twice"),
        ([1], "1 is not a card"),
        (None, "not a list of cards"),
    ],
)
def test_what_is_not_a_card_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_cards(text)


PIECES = st.sampled_from(["1", "0", "2", "8", "o", "C", "e", "b", "as", "rey", " de ", "oros", " ", ",", "é", "\n"])


@given(st.one_of(st.text(max_size=12), st.lists(PIECES, max_size=8).map("".join)))
def test_any_text_is_cards_or_a_clear_error(text):
    try:
        cards = parse_cards(text)
    except InputError as error:
        assert any(cause in str(error) for cause in ("not a card", "twice", "curly", "invisible"))
    else:
        assert parse_cards(map(card_name, cards)) == cards


def test_every_card_reads_back():
    assert [parse_card(card_name(card)) for card in DECK] == list(DECK)


def test_kernel_cards_move_trumps_to_the_top_and_keep_the_other_suits_in_order():
    copas = 1
    assert [card_name(card_map(copas, "sota").real[card]) for card in range(5)] == ["2o", "2e", "2b", "2c", "4o"]
    maps = [card_map(trump, figures) for trump in range(4) for figures in ("sota", "caballo")]
    assert all(each.real[each.kernel[card]] == card for card in DECK for each in maps)


def test_no_need_to_beat_the_partner():
    assert legal("1c 5c 2o", trick="3c 2c") == "1c 5c"
    assert legal("1c 5c 2o", trick="2c 3c") == "1c"


def test_no_duty_to_play_high_when_one_cannot_beat():
    assert legal("3c 4c 2e", trick="1c") == "3c 4c"


def test_any_card_may_be_led():
    assert legal("3c 4o 2e", trick="") == "3c 4o 2e"


def test_legal_cards_of_every_case():
    for case in cases.load("legal"):
        found = guinote.legal_cards(case["hand"], case["trick"], case["trump"], case["rules"])
        assert sorted(found) == sorted(case["legal"]), case


@pytest.mark.parametrize(
    ("trick", "winner"), [("2c 1e 3b 12e", 0), ("11c 10c 7c 2c", 1), ("1c 3c 2o 12c", 2), ("1c 2o 4o", 2), ("7b", 0)]
)
def test_trick_winner(trick, winner):
    assert guinote.trick_winner(trick.split(), trump="o") == winner


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: legal("1c", "1c"), "both in the hand and in the trick"),
        (lambda: legal("1c", "2c 3c", Rules(players=2)), "complete, with 2 players"),
        (lambda: guinote.trick_winner([], "o"), "it has 0 cards"),
        (lambda: guinote.trick_winner(["1c"], "hearts"), "not a suit"),
    ],
)
def test_impossible_tricks(ask, cause):
    with pytest.raises(InputError, match=cause):
        ask()
