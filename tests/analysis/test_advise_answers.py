"""Advice where the right answer is known: the last draw with two players, declarations, and wins on the spot."""

import random
import re

import last_draws
import model
import numpy as np
import pytest

import guinote
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.messages import speaking
from guinote.engine.policy.naming import side
from guinote.engine.rollout import RolloutPolicy

TWO = {"preset": "aragon", "players": 2}
CASUAL = side("casual")
LAST_DRAW = {
    "rules": TWO,
    "seat": 0,
    "hand": "10c 12c 3e 11b 3b 1b",
    "pinta": "12b",
    "tricks": [
        "11e 4c",
        "2e 6o",
        "7o 1o",
        "4e 1e",
        "10o 3o",
        "3c 5b",
        "4o 6e",
        "5o 2o",
        "10e 6c",
        "12e 4b",
        "12o 5e",
        "7e 5c",
        "11o 7c",
        "2c",
    ],
    "cantes": [{"after": 8, "seat": 0, "suit": "e"}, {"after": 10, "seat": 1, "suit": "b"}],
    "swap": {"after": 3, "seat": 1},
}
CUARENTA = {"seat": 0, "hand": "12o 10o 6c 7c 2e 2b", "pinta": "2o", "tricks": ["1c 2c 4c 5c"], "carried": [60, 70]}
SEVEN = {"seat": 0, "hand": "7o 3e 12b 5o 6c 4b", "pinta": "1o", "tricks": ["1c 4c 2c 5e"]}


def advice(position, **options):
    return guinote.advise({"rules": "aragon"} | position, **{"policy": CASUAL, "games": 500, "jobs": 1} | options)


def rates(found):
    return {card: figures["win_rate"].value for card, figures in found.cards.items()}


def declared(found):
    return [(each["kind"], each["suit"]) for each in found.declare]


def test_the_last_draw_of_a_first_deal():
    found = advice(LAST_DRAW, infer=False)
    assert (found.best, found.exact, rates(found)["11b"], rates(found)["3e"]) == ("11b", True, 0.5, 0)


def test_the_last_draw_in_the_vueltas():
    tricks = [
        "5e 5b",
        "10o 11c",
        "11b 12e",
        "11e 6c",
        "5o 2b",
        "10c 4b",
        "7e 3o",
        "10b 2c",
        "6b 5c",
        "7c 11o",
        "7o 12c",
        "10e 4e",
        "12o 2o",
        "2e",
    ]
    position = {"seat": 1, "hand": "1o 6e 3e 1e 7b 3b", "pinta": "4o", "tricks": tricks, "carried": [62, 68]}
    layouts = {"1e": 3, "3e": 3, "1o": 2, "6e": 2, "7b": 0, "3b": 0}
    assert rates(advice(position | {"rules": TWO}, infer=False)) == pytest.approx(
        {card: won / 6 for card, won in layouts.items()}
    )


@pytest.mark.parametrize(
    "options",
    [TWO, {"preset": "basic", "players": 2, "hand_size": 4, "swap_seven": "any", "minimum": 30, "tute": True}],
)
def test_last_draws_are_those_of_a_search_in_the_model(options):
    rng, rules = random.Random(3), guinote.Rules.preset(options["preset"]).replace(**dict([*options.items()][1:]))
    table, told_apart = RolloutPolicy(rules, CASUAL).odds[0], 0
    for number in range(8):
        record = last_draws.last_draw(options, rng, vueltas=number % 4 == 3)
        expected = last_draws.chances(record, lambda ours, theirs: table[ours, theirs] / CERTAIN)
        assert rates(advice(record, infer=False)) == pytest.approx(expected)
        told_apart += len(set(expected.values())) > 1
    assert told_apart > 2


def test_nobody_sings_in_the_solver_for_a_player_who_never_does():
    gone = sorted(model.DECK - {"1o", "12c", "10c", "2b", "4b", "5b"})
    position = {"rules": TWO, "trick": 18, "hand": "1o 12c 10c", "pinta": "2o", "table": "2b", "gone": gone}
    position |= {"score": [62, 40]}
    assert rates(advice(position)) == {"1o": 1}
    assert rates(advice(position, policy="casual:sing=false"))["1o"] < 1


def test_a_cuarenta_that_wins_the_game():
    found = advice(CUARENTA)
    assert (declared(found), found.win_rate.low) == ([("cante", "o")], 1)
    assert found.declare[0]["gain"].low > 0.1
    assert str(found).startswith("Sing the cuarenta: that wins the game.")
    with speaking("es"):
        assert str(found).startswith("Canta las cuarenta")


def test_under_caballo_the_caballo_sings():
    rules = {"preset": "aragon", "figures": "caballo"}
    assert declared(advice(CUARENTA | {"rules": rules})) == []
    assert declared(advice(CUARENTA | {"rules": rules, "hand": "12o 11o 6c 7c 2e 2b"})) == [("cante", "o")]
    assert guinote.trick_winner("10c 11c", "o", rules) == 1
    assert guinote.trick_winner("10c 11c", "o") == 0


def test_the_cards_are_priced_after_the_swap():
    found = advice(SEVEN, infer=False)
    assert declared(found) == [("swap", None)]
    listed = advice(SEVEN | {"hand": "1o 3e 12b 5o 6c 4b", "swap": {"after": 1, "seat": 0}}, infer=False)
    assert (listed.declare, listed.cards) == ([], found.cards)


def test_a_swap_can_make_a_cante():
    assert declared(advice(SEVEN | {"hand": "7o 10o 12b 10b 6c 4b", "pinta": "12o"})) == [
        ("swap", None),
        ("cante", "o"),
        ("cante", "b"),
    ]


def test_one_cante_a_trick_and_the_tute():
    position = {"rules": "fournier", "trick": 2, "pinta": "2o"}
    found = advice(position | {"hand": "12o 10o 12b 10b 2c 4c 5c 6c 7c"})
    assert (declared(found), [each["suit"] for each in found.decline]) == ([("cante", "o")], ["b"])
    found = advice(position | {"hand": "12o 10o 12b 12c 12e 4c 5c 6c 7c"})
    assert (declared(found), found.win_rate.low) == ([("tute", None)], 1)


def test_the_leaders_partner_may_ask_what_to_declare():
    found = advice(CUARENTA | {"seat": 2})
    assert (declared(found), found.cards) == ([("cante", "o")], {})
    with pytest.raises(guinote.InputError, match="seat 0 is to play"):
        advice(CUARENTA | {"seat": 2, "hand": "12o 11o 6c 7c 2e 2b"})


def test_a_cante_after_the_partners_trick_can_be_asked_about_from_memory():
    position = {"trick": 3, "hand": "12o 10o 3e 4e 5b 2b", "pinta": "6o", "leader": "partner"}
    found = advice(position | {"vueltas": True, "score": [65, 95]})
    assert (declared(found), found.win_rate.low) == ([("cante", "o")], 1)
    with pytest.raises(guinote.InputError, match="has not yet led"):
        advice(position | {"table": "4b 7b"})


def test_the_swap_before_the_last_draw_is_weighed_without_the_card_drawn():
    tricks = ["1c 2c 4c 5c", "1e 2e 4e 5e", "1b 2b 4b 5b", "3c 6c 7c 11c"]
    found = advice(SEVEN | {"hand": "7o 3e 12b 5o 6b", "tricks": tricks})
    assert (declared(found), found.cards) == ([("swap", None)], {})
    assert found.declare[0]["gain"].low > 0
    assert advice(SEVEN | {"hand": "7o 3e 12b 5o 6b 7b", "tricks": tricks}).declare == []


def test_of_cards_that_win_alike_the_quickest_is_first():
    found = advice(
        {"seat": 3, "hand": "1o 3o 12o 10o 1c 2c", "pinta": "2o", "tricks": ["4c 5c 6c"], "carried": [95, 35]}
    )
    assert set([*found.cards][:3]) == {"1c", "1o", "3o"}
    assert str(found.reasons[found.best]) == f"{found.best} wins the game on the spot."
    assert [found.cards[card]["takes_trick"].value for card in ("1c", "2c")] == [1, 0]


def test_a_reason_never_argues_against_the_verdict():
    found = advice({"seat": 0, "hand": "12o 10o 1c 7c 2e 1o", "pinta": "2o"}, games=2000)
    reasons = {card: str(reason) for card, reason in found.reasons.items()}
    assert "breaks up the cuarenta" in reasons["10o"]
    assert found.cards[found.best]["cost"].to_dict() == {"value": 0, "low": 0, "high": 0}
    for card, reason in reasons.items():
        praise, blame = ("more" in reason or "keeps" in reason), re.search("fewer|less|breaks|spends", reason)
        assert not (blame if card == found.best else praise)
        assert blame or found.cards[card]["cost"].value < 0.02


def test_points_and_ultimas_are_those_still_to_come():
    found = advice({"trick": 10, "hand": "1o", "pinta": "2o", "table": "3c 2c 12c", "score": [50, 45]}).cards["1o"]
    assert [found[key].value for key in ("takes_trick", "points", "ultimas")] == [1, 35, 1]


def test_any_kind_of_policy_plays_on():
    position = SEVEN
    lowest = guinote.Policy.from_toml("")
    assert advice(position, policy="search").cards == advice(position, policy="expert").cards
    function, rules = (
        advice(position, policy=each, games=20, infer=False) for each in (lambda view: view.legal[0], lowest)
    )
    for key in ("takes_trick", "points", "ultimas"):
        assert [figures[key] for figures in dict(sorted(function.cards.items())).values()] == [
            figures[key] for figures in dict(sorted(rules.cards.items())).values()
        ]


def test_inference_reads_a_swap_that_was_not_made():
    position = {"seat": 1, "hand": "1o 3e 12b 5o 6c 4b", "pinta": "3o", "tricks": ["1c 4c 2c 5e", "2e"]}
    seven = advice(position, games=2000).holders["7o"]
    assert max(seven["next"].high, seven["previous"].high) < 0.08 < seven["partner"].low
    assert sum(share.value for share in seven.values()) == pytest.approx(1)


READ_THE_PLAY = {
    "seat": 0,
    "hand": "7o 3o 3e",
    "pinta": "12e",
    "tricks": [
        "4b 6b 6c 11c",
        "5o 4o 11b 11o",
        "6o 10o 5b 12o",
        "1c 3b 7c 2e",
        "3c 5e 2c 12c",
        "7e 11e 12e 1e",
        "2b 10b 10e 7b",
    ],
    "cantes": [{"after": 1, "seat": 1, "suit": "c"}],
}
TWINS = {
    "seat": 3,
    "pinta": "11e",
    "hand": "3o 4c 5c",
    "tricks": [
        "2c 6o 6c 2o",
        "2b 11b 7c 6b",
        "3c 3b 7b 4e",
        "1o 1e 7o 12b",
        "1c 11c 5b 10c",
        "4b 2e 5e 10b",
        "4o 11e 11o 12o",
        "7e",
    ],
    "cantes": [{"after": 3, "seat": 0, "suit": "o"}],
}
MIDWAY = READ_THE_PLAY | {"hand": "7o 3o 3b 2c 11e 10e", "tricks": [*READ_THE_PLAY["tricks"][:3], "1c"]}


def test_the_play_so_far_is_read_by_default():
    usual, uniform = (advice(READ_THE_PLAY, policy=None, **options) for options in ({}, {"infer": False}))
    assert (uniform.best, uniform.holders) == ("7o", None)
    assert usual.cards["7o"]["cost"].low > 0.1


def test_no_card_however_odd_makes_it_certain():
    thrown_away = {"seat": 3, "hand": "2c 4c 5e 6e 7b 11b", "pinta": "2o", "tricks": ["1o 3o 12o"]}
    for places in advice(thrown_away, policy=None).holders.values():
        assert all(0.01 < share.value < 0.9 for share in places.values())


@pytest.mark.parametrize("games", [256, None], ids=["whole", "raced"])
def test_the_intervals_cover_the_error_of_the_belief(games):
    runs = [advice(MIDWAY, games=games, seed=seed).cards for seed in range(40 if games else 12)]
    for key in ("win_rate", "cost"):
        estimates = [[run[card][key] for run in runs] for card in runs[0]]
        covered = [
            not each.excludes(np.mean([e.value for e in row])) for row in estimates for each in row if each.half_width
        ]
        assert np.mean(covered) > 0.88


def test_a_card_out_of_the_running_is_dropped_and_its_figures_still_agree():
    position = {"seat": 0, "hand": "12o 10o 1c 7c 2e 1o", "pinta": "2o"}
    raced, whole = advice(position, games=None), advice(position, games=6000)
    worst = [*whole.cards][-1]
    assert raced.cards[worst]["cost"].half_width > 2 * whole.cards[worst]["cost"].half_width
    assert not raced.cards[worst]["cost"].excludes(whole.cards[worst]["cost"].value)
    assert raced.win_rate == whole.win_rate
    for figures in raced.cards.values():
        assert figures["win_rate"].value + figures["cost"].value == pytest.approx(raced.win_rate.value)


def test_interchangeable_cards_have_one_price():
    found = advice(TWINS, policy=None)
    assert found.cards["4c"] == found.cards["5c"]
    assert "5c does just what 4c does." in str(found)


@pytest.mark.parametrize(
    ("hand", "table", "gone", "alike"),
    [
        ("4c 6c", "", "5c", True),
        ("4c 6c", "", "", False),  # the 5 may yet be played
        ("4c 6c", "5c", "", False),  # only one of them beats it
        ("4c 6c", "5c 1c", "", True),
        ("7c 11c", "", "", False),  # the Caballo has points
        ("6o 7o", "", "", False),  # the 7 may take the pinta
    ],
)
def test_which_cards_are_interchangeable(hand, table, gone, alike):
    position = {"trick": 2, "hand": f"{hand} 1e 3e 1b 3b", "pinta": "1o", "table": table, "gone": gone}
    assert ("does just what" in str(advice(position, games=8))) == alike
