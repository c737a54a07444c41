"""Hands as they are first dealt, sorted into kinds, and how often each kind goes on to win.

Every seat's hand counts. Those of one game stay one observation, since they share its winner.
"""

import numpy as np

from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.game.card_sets import BRESCAS, PLAIN, REYES, SEVEN_OF_TRUMPS, SOTAS, TRUMPS, paired_sotas
from guinote.engine.game.cards import NUMBERS
from guinote.engine.play.deal_arrays import Array
from guinote.reports.study.census import FirstDeals

MANY = 4  # trumps or brescas; more are counted with them
CANTE_CARDS = ("none", "one", "unmatched", "veinte", "cuarenta")
PINTAS = ("blank", "11", "10", "12", "3", "1")
SUITS = {"trump": TRUMPS, "plain": PLAIN}
FEWEST = 30  # hands of a kind, for it to be shown


def by_kind(played: FirstDeals) -> Measures:
    """Hands by their "trumps", by their "brescas" and by their "cantes", an index into `CANTE_CARDS`."""
    hands, won = _seats(played)
    figures = np.minimum(np.bitwise_count(hands & (REYES | SOTAS)), 2)
    pairs = paired_sotas(hands)  # type: ignore[arg-type]
    cantes = np.select([pairs & TRUMPS != 0, pairs != 0], [4, 3], figures.astype(int))
    return {
        **_tally("trumps", _at_most(MANY, hands & TRUMPS), MANY + 1, won),
        **_tally("brescas", _at_most(MANY, hands & BRESCAS), MANY + 1, won),
        **_tally("cantes", cantes, len(CANTE_CARDS), won),
    }


def by_both(played: FirstDeals) -> Measures:
    """Hands by their trumps and their brescas at once: "with_2" counts the brescas of those with two trumps."""
    hands, won = _seats(played)
    trumps, brescas = (_at_most(MANY - 1, hands & cards) for cards in (TRUMPS, BRESCAS))
    tallies = (_tally(f"with_{count}", np.where(trumps == count, brescas, MANY), MANY, won) for count in range(MANY))
    return {name: values for tally in tallies for name, values in tally.items()}


def by_card(played: FirstDeals) -> Measures:
    """How many cards of each strength were dealt, "trump" and "plain", and how many of them to the winners."""
    hands, won = _seats(played)
    dealt, winners = hands.sum(axis=0), (hands * won).sum(axis=0)
    return {
        f"{suit}_{strength}{ending}": np.bitwise_count(held & cards & 0b1111 << 4 * strength)
        for suit, cards in SUITS.items()
        for strength in range(len(NUMBERS))
        for ending, held in (("", dealt), ("_won", winners))
    }


def by_pinta(played: FirstDeals) -> Measures:
    """By the pinta, an index into `PINTAS`: the "taker" who played it, and the hand dealt the "seven" of trumps."""
    games, deals = played
    hands, won = _seats(played)
    pinta = deals.trace.deck[:, -1]
    kind = np.maximum(pinta // 4 - (len(NUMBERS) - len(PINTAS)), 0)
    taker = np.where(deals.trace.card == pinta[:, None, None], deals.seat, -1).max(axis=(1, 2))
    return {
        **_tally("taker", np.where(taker >= 0, kind, -1)[None], len(PINTAS), (taker % 2 == games["winner"])[None]),
        **_tally("seven", np.where(hands & SEVEN_OF_TRUMPS, kind, -1), len(PINTAS), won),
    }


def chance(sample: Sample, name: str, kind: int) -> Estimate:
    """The chance of winning with a hand of one kind."""
    return sample.rate(f"{name}_{kind}_won", f"{name}_{kind}").estimate()


def chances(sample: Sample, name: str) -> dict[int, Estimate]:
    """The chance of winning with each kind of hand that was dealt often enough to say."""
    kinds = [kind for kind in range(len(sample.names)) if f"{name}_{kind}" in sample.names]
    return {kind: chance(sample, name, kind) for kind in kinds if sample.total(f"{name}_{kind}") >= FEWEST}


def frequency(sample: Sample, name: str, kind: int, players: int) -> Estimate:
    """The share of hands that are of one kind."""
    return (sample.mean(f"{name}_{kind}") / players).estimate()


def worth(sample: Sample, suit: str, strength: int, players: int) -> Estimate:
    """The chance of winning with a card, less that without it, when some other card is in its place.

    Of all the hands in a game, exactly half win. So those without the card follow from those with it.
    """
    name, places = f"{suit}_{strength}", players * (SUITS[suit] & 0b1111).bit_count()
    without = (places / 2 - sample.mean(f"{name}_won")) / (places - sample.mean(name))
    return (sample.rate(f"{name}_won", name) - without).estimate()


def _seats(played: FirstDeals) -> tuple[Array, Array]:
    """[P, n]: each seat's hand, and whether its side won the game."""
    hands = np.ascontiguousarray(played.deals.dealt.T)
    return hands, np.arange(len(hands))[:, None] % 2 == played.games["winner"]


def _at_most(most: int, cards: Array) -> Array:
    return np.minimum(np.bitwise_count(cards), most)


def _tally(name: str, kinds: Array, count: int, won: Array) -> dict[str, Array]:
    tally = {}
    for kind in range(count):
        held = kinds == kind
        tally[f"{name}_{kind}"] = held.sum(axis=0, dtype=np.int8)
        tally[f"{name}_{kind}_won"] = (held & won).sum(axis=0, dtype=np.int8)
    return tally
