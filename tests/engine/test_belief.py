"""The belief about the hidden cards: against Bayes' rule in the plain model, and against the real cards."""

import random
from itertools import permutations

import model
import numpy as np
import pytest
from model.policy import Seats
from model.records import Recorded

import guinote
from guinote.engine.advice.belief import Belief
from guinote.engine.advice.knowledge import knowledge_of
from guinote.engine.game.cards import card_set, parse_card
from guinote.engine.kernel.search.belief import STYLES
from guinote.engine.play.state import Layouts
from guinote.engine.players.search import bundled_program
from guinote.engine.records.referee import resumed

ONE_DRAW = {"preset": "aragon", "hand_size": 9, "swap_seven": "never"}
GOOD, CASUAL = (Seats([model.Policy.bundled(name)] * 4, random.Random(0)) for name in ("counter", "casual"))


def cut(record, cards):
    """The first deal, up to so many cards."""
    deal = record["deals"][0]
    whole, more = divmod(cards, len(deal["hands"]))
    tricks = [*deal["tricks"][:whole], {"cards": deal["tricks"][whole]["cards"][:more]}]
    return {"rules": record["rules"], "deals": [deal | {"tricks": tricks}]}


class Listening(Recorded):
    def __init__(self, trick, styles):
        super().__init__(trick)
        self.styles = styles

    def declare(self, game):
        tute, cantes = super().declare(game)
        for seat in game.singers():
            if {(seat, suit) for suit in game.unsung_pairs(seat)} - set(cantes):
                self.styles[seat] *= STYLES[:, 3] / 4
        return tute, cantes


def likelihood(record, real, held):
    """Of the others' play if they now hold these cards: by seat, the mean over which card was the one drawn."""
    deal, total = record["deals"][0], np.zeros(4)
    cards = [[card for by, card, _ in real.plays if by == seat] + sorted(held[seat]) for seat in range(4)]
    order = [(real.plays[4][0] + place) % 4 for place in range(4)]
    for past in range(1, 10):  # its first card was in its hand before the draw
        drawn = [deal["pinta"] if seat == order[3] else cards[seat][past] for seat in range(4)]
        game, styles = model.Game(real.rules), np.tile(STYLES[:, 0], (4, 1))
        hands = [set(cards[seat]) - {drawn[seat]} for seat in range(4)]
        game.deal(hands, [drawn[seat] for seat in order[:3]], deal["pinta"])
        for trick in deal["tricks"]:
            for card in trick["cards"]:
                chances = [each.choose(game)[0] == card for each in (GOOD, CASUAL)] + [1 / len(game.legal())]
                styles[game.to_play] *= STYLES[:, 1:] @ chances
                game.play(card, Listening(trick, styles))
        total += styles.sum(axis=1)
    return np.delete(total, real.to_play).prod()


def worlds_of(game):
    view, others = model.View(game), [seat for seat in range(4) if seat != game.to_play]
    found = set()
    for order in permutations(sorted(view.unseen)):
        cards = iter(order)
        hands = [
            frozenset([next(cards) for _ in hand] if seat in others else hand) for seat, hand in enumerate(game.hands)
        ]
        if all(view.holds(seat) <= hands[seat] and not view.lacks(seat) & hands[seat] for seat in others):
            found.add(tuple(hands))
    return sorted(found, key=lambda hands: list(map(sorted, hands)))


def test_its_weights_are_those_of_bayes_rule():
    checked, far_from_uniform = 0, 0
    for number in range(60):
        record = cut(guinote.show("counter", "casual:slip=0.1", number, rules=ONE_DRAW).to_record(), 33)
        game, state = model.replay(record), resumed(record)
        if not 3 <= len(worlds := worlds_of(game)) <= 9:
            continue
        exact = np.array([likelihood(record, game, hands) for hands in worlds])
        known = knowledge_of(state, game.to_play)
        hands = [[card_set(known.cards.kernel[parse_card(card)] for card in hand) for hand in each] for each in worlds]
        belief = Belief(known, bundled_program("counter", known.rules), np.random.default_rng(1), 8192)
        weights = belief.weights(Layouts(np.array(hands), np.empty(0), np.empty(0)))
        assert weights / weights.sum() == pytest.approx(exact / exact.sum(), abs=0.03)
        drawn = belief.layouts(np.random.default_rng(1), 1000).hands & known.unseen
        shares = [(drawn == np.array(each) & known.unseen).all(axis=1).mean() for each in hands]
        assert shares == pytest.approx(exact / exact.sum(), abs=0.03)
        far_from_uniform += np.ptp(exact / exact.sum()) > 0.2
        if (checked := checked + 1) == 4:
            break
    assert checked == 4 and far_from_uniform > 1


def squared_error(layouts, state, known):
    """Brier's score for who holds each card."""
    cards = np.arange(40)
    believed = (layouts.hands[:, :, None] >> cards & 1).mean(axis=0)
    return np.square(believed - (np.array(state.row.hands)[:, None] >> cards & 1))[
        :, known.unseen >> cards & 1 == 1
    ].sum()


@pytest.mark.parametrize(
    ("options", "player"),
    [({"swap_seven": "any"}, "master"), ({"players": 2}, "master"), ({}, "casual"), ({"hand_size": 10}, "master")],
)
def test_it_is_nearer_the_real_cards_than_chance_whoever_plays(options, player):
    rules, rng, gains = guinote.Rules.preset("aragon", **options), np.random.default_rng(1), []
    for number in range(16):
        record = guinote.show(player, player, number, rules=rules).to_record()
        state = resumed(cut(record, 11 + number))
        known = knowledge_of(state, state.to_play)
        believed = Belief(known, bundled_program("master", rules), rng, 512).layouts(rng, 256)
        gains.append(squared_error(known.layouts(rng, 256), state, known) - squared_error(believed, state, known))
    assert np.mean(gains) > 2 * np.std(gains) / np.sqrt(len(gains))
