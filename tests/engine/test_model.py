"""The model is the judge of the engine, so it is checked first: against the stored cases and known pitfalls."""

import cases
import model
import pytest
from model import cards
from model.records import Recorded
from scripts import scripted, sings

ARAGON = model.make_rules("aragon")


def tricks(deals):
    return [deal["tricks"] for deal in deals]


def test_legal_cases():
    for case in cases.load("legal"):
        rules = model.make_rules(**case["rules"])
        assert model.legal_cards(case["hand"], case["trick"], case["trump"], rules) == set(case["legal"])


def test_game_cases():
    for record in cases.load("games"):
        game = model.replay(record)
        assert (game.winner, game.score) == (record["winner"], record["score"])


def test_illegal_cases():
    for case in cases.load("illegal"):
        with pytest.raises(model.Illegal) as refusal:
            model.replay(case["record"])
        assert refusal.value.fault == case["fault"]


def test_word_cases():
    for case in cases.load("words"):
        view = model.View(model.replay(case["record"]), memory=case["memory"])
        for word, value in case["words"].items():
            assert getattr(view, word) == (cards(value) if isinstance(value, str) else value), word


def test_choice_cases():
    for case in cases.load("choices"):
        game, _ = model.play_like(case["record"], [model.Policy(case["policy"])] * 2)
        assert tricks(game.deals) == tricks(case["record"]["deals"])


def test_small_ending_cases():
    games = [(model.replay(case["record"]), case["margins"]) for case in cases.load("endings")]
    small = [(game, margins) for game, margins in games if sum(map(len, game.hands)) < 12]
    assert len(small) > 20
    for game, margins in small:
        assert model.margins(game) == margins


def test_no_duty_to_play_high_when_one_cannot_beat():
    assert model.legal_cards(cards("3c 4c 2e"), ["1c"], "o", ARAGON) == cards("3c 4c")


def test_only_the_winning_side_may_sing():
    tricks = [{"cards": "2e 1e 4e 5e"}, {"cards": "1c 2c 4c 5c"}]
    assert model.replay(scripted(["2e 5c", "1e 1c", "4e 2c", "5e 4c"], tricks)).singers() == [1, 3]


def test_with_two_players_the_loser_cannot_sing():
    with pytest.raises(model.Illegal):
        model.replay(scripted(["1e", "2e 12c 10c"], [{"cards": "1e 2e", **sings(1, "c")}], players=2))


def test_swap_then_the_cuarenta_at_once():
    trick = {"cards": "1e 2e 4e 5e", "swap": 0, **sings(0, "o")}
    game = model.replay(scripted(["1e 7o 10o", "2e", "4e", "5e"], [trick], pinta="12o"))
    assert (game.score, game.pinta) == ([51, 0], "7o")
    assert not any(game.can_swap(seat) for seat in range(4))


def test_rey_and_caballo_are_no_cante():
    game = model.replay(scripted(["1e 12c 11c", "2e 10c", "4e", "5e"], [{"cards": "1e 2e 4e 5e"}]))
    assert game.unsung_pairs(0) == []


@pytest.mark.parametrize(("trick", "winner", "points"), [("11c 10c 7c 2c", 1, 5), ("2c 1e 3b 12e", 0, 25)])
def test_who_takes_what(trick, winner, points):
    assert (model.trick_winner(trick.split(), "o"), model.points(trick.split(), ARAGON)) == (winner, points)


def test_the_vueltas_end_at_the_target():
    game = model.replay(scripted(["1c", "2c", "4c", "5c"], []))
    game.deals.insert(0, {})
    game.score = [95, 35]
    for card in ("1c", "2c", "4c", "5c"):
        game.play(card, Recorded({}))
    assert (game.winner, game.score) == (0, [106, 35])
