"""Partial hands and positions from memory: fair layouts, and refusals that name the facts that clash."""

import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import model
import numpy as np
import pytest
from positions import random_position, typed
from scipy.stats import chisquare

import guinote
from guinote.analysis.commands.advise.asking import asked
from guinote.engine.policy.naming import side
from guinote.engine.records.positions import parse_position

CASUAL = side("casual")
MEMORY = {
    "rules": "aragon",
    "trick": 8,
    "hand": "3o 12c 4e",
    "pinta": "5o",
    "table": "3e 2e",
    "gone": "1o 12o 7o 1e",
    "score": [54, 40],
    "sung": "b",
    "lacks": {"next": "o", "partner": "c e"},
}


def layouts_of(position, how_many):
    """The names of each seat's cards, from the asker's on, at the start of the trick."""
    known = asked(parse_position(position, "test", {}, Path()), "test", None).known
    hands = np.roll(known.layouts(np.random.default_rng(1), how_many).hands, -known.seat, axis=1)
    return [tuple(frozenset(known.cards.names_of(hand)) for hand in row) for row in hands.tolist()]


def remembered(record):
    """All that the player to move knows, without the tricks."""
    game, told = model.replay(record), typed(record)
    me, players = game.to_play, game.rules.players
    others = {
        name: (me + offset) % players for name, offset in [("next", 1), ("partner", 2), ("previous", 3)][: players - 1]
    }
    return {key: told[key] for key in ("rules", "seat", "hand")} | {
        "trick": game.trick,
        "pinta": game.pinta or told["pinta"],
        "table": game.table,
        "gone": game.played,
        "score": [game.score[me % 2], game.score[1 - me % 2]],
        "vueltas": game.vueltas,
        "sung": list(game.sung),
        "lacks": {name: sorted(game.denied[seat]) for name, seat in others.items()},
        "holds": {name: sorted(game.shown[seat]) for name, seat in others.items()},
    }


@pytest.mark.parametrize("rules", [{"preset": "aragon"}, {"preset": "basic", "players": 2}], ids=str)
def test_with_nothing_left_out_it_is_the_position_with_its_tricks(rules):
    rng = random.Random(5)
    for _ in range(12):
        record = random_position(rules, rng)
        told, recalled = guinote.advise([typed(record), remembered(record)], policy=CASUAL, games=8000, infer=False)
        rates = [{card: figures["win_rate"].value for card, figures in each.cards.items()} for each in (told, recalled)]
        assert rates[1] == pytest.approx(rates[0], abs=0.03)


def test_every_layout_that_fits_is_as_likely_as_any_other():
    maybe = ["1c", "3c", "12b", "10b", "2e", "4e", "5e", "11e", "6o"]
    gone = model.DECK - {*maybe, "2o", "4o"}
    rules, hidden_points = model.make_rules(preset="aragon"), 7 + 10
    total = 120 - hidden_points + 20
    position = {"rules": "aragon", "trick": 9, "hand": "2o 4o", "pinta": "5o", "gone": sorted(gone), "sung": "b"}
    position |= {"score": [70, total - 70], "lacks": {"next": "c"}}
    fitting = {
        (frozenset(first), frozenset(second), frozenset(third))
        for first in combinations(set(maybe) - {"1c", "3c"}, 2)
        for second in combinations(set(maybe) - {*first}, 2)
        for third in combinations(set(maybe) - {*first, *second}, 2)
        if model.points([*first, *second, *third], rules) == hidden_points
        and sum(bool({"12b", "10b"} & {*hand}) for hand in (first, second, third)) < 2
    }
    seen = Counter(layout[1:] for layout in layouts_of(position, 100 * len(fitting)))
    assert set(seen) == fitting
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_the_one_past_that_fits_is_found_at_once():
    position = {"trick": 3, "hand": "2o 4o 5o 6o 2c 4c", "pinta": "7o", "score": [84, 0]}
    held = {card for layout in layouts_of(position, 2000) for hand in layout for card in hand}
    assert held == model.DECK - {"7o", *(f"{number}{suit}" for number in (1, 3) for suit in "oceb")}


def test_the_example_keeps_all_its_facts():
    rules = model.make_rules(preset="aragon")
    for _, after, partner, before in layouts_of(MEMORY, 300):
        assert "3e" in partner
        assert not {card[-1] for card in partner - {"3e"}} & {"c", "e"}
        assert not any(card.endswith("o") for card in after)
        assert model.points(after | partner | before, rules) == 120 - (54 + 40 - 20) - 14


def test_a_partial_hand_is_the_mean_over_the_rest():
    position = {"rules": "aragon", "seat": 1, "pinta": "2o"}
    rng, rest = random.Random(1), sorted(model.DECK - {"1o", "3o", "2o"})
    hands = [position | {"hand": ["1o", "3o", *rng.sample(rest, 4)]} for _ in range(60)]
    whole = [each.win_rate.value for each in guinote.advise(hands, policy=CASUAL, games=128, jobs=1)]
    partial = guinote.advise(position | {"hand": "1o 3o ? ? ? ?"}, policy=CASUAL, jobs=1)
    assert partial.win_rate.value == pytest.approx(np.mean(whole), abs=0.04)
    assert set(guinote.advise(position | {"seat": 0, "hand": "1o 3o ????"}, policy=CASUAL, games=8).cards) == {
        "1o",
        "3o",
    }


def test_a_question_mark_is_never_a_card_that_the_players_own_play_denies():
    position = {
        "rules": "fournier",
        "seat": 1,
        "hand": "2b" + " ?" * 8,
        "pinta": "12o",
        "tricks": ["1c 2e 4c 5c", "4e"],
    }
    assert {card[-1] for own, *_ in layouts_of(position, 200) for card in own} == {"e", "b"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gone": "3o"}, "3o is both in `hand` and in `gone`"),
        ({"trick": 7}, "`hand` has 3 cards, but at trick 7 a player holds 4"),
        ({"trick": 11}, "a deal has 10 tricks"),
        ({"table": "3e 2e 5e 6e"}, "leaves no turn for you"),
        ({"score": [4, 40]}, "add the 50 malas: [54, 40] or [4, 90]"),
        ({"score": [100, 100], "sung": ""}, "`score` and this `hand`"),
        ({"score": [100, 100], "sung": ""}, "add `vueltas = true`"),
        ({"lacks": {"next": "o c e b"}}, "`lacks.next` and this `hand`"),
        ({"holds": {"next": "2o"}}, "`holds.next` and `lacks.next` do not fit"),
        ({"holds": {"next": "12b", "partner": "10b"}}, "`sung`, `holds.next` and `holds.partner` do not fit"),
        ({"table": "3e 2c", "holds": {"previous": "5e"}}, "`table` and `holds.previous` do not fit"),
        ({"vueltas": True, "score": None}, "`score` is missing"),
        ({"rules": {"players": 2}, "trick": 18, "table": ""}, "no `partner`"),
        ({"lacks": {"nxet": "o"}}, "Did you mean 'next'?"),
        ({"lacks": {"next": "x"}}, "'x' is not a suit"),
    ],
)
def test_what_cannot_be_is_refused_with_the_facts_that_clash(change, message):
    with pytest.raises(guinote.InputError) as refusal:
        guinote.advise(MEMORY | change, policy=CASUAL, games=1)
    assert message in str(refusal.value)


def test_a_score_and_a_pinta_as_they_are_said_at_the_table():
    def cards(position):
        return guinote.advise(position, policy=CASUAL, games=50, jobs=1).cards

    assert cards(MEMORY | {"score": ["4 Buenas", "40 malas"], "pinta": "oros"}) == cards(MEMORY)
    told = {"seat": 0, "hand": "7o 3o 6c 7c 2e 2b", "pinta": "2o"}
    assert cards(told | {"carried": ["32 buenas", 48]}) == cards(told | {"carried": [82, 48]})
    with pytest.raises(guinote.InputError, match="the pinta is still on the table"):
        cards({"trick": 4, "hand": told["hand"], "pinta": "oros"})
    with pytest.raises(guinote.InputError, match=r"`seat` is missing.*give `trick` instead"):
        cards({"hand": told["hand"], "pinta": "2o"})


def test_nothing_is_inferred_without_the_tricks():
    usual, uniform = (guinote.advise(MEMORY, policy=CASUAL, infer=infer, games=50) for infer in (True, False))
    assert (usual.cards, usual.holders["10o"]["next"].value) == (uniform.cards, 0)
    assert "weighed" not in str(usual)
