"""The vocabulary of the policy language: each word and function, its type, and how its value is built."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from guinote.engine.compiler.graph import EMPTY, Value, apply, column, constant, greater, offer, select, subtract, truth
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.viewpoint import ME, NEXT, PARTNER, PREVIOUS, Viewpoint
from guinote.engine.game import card_sets
from guinote.engine.game.card_sets import ALL_CARDS, PLAIN, TRUMPS
from guinote.engine.game.rules import Rules
from guinote.engine.kernel import layout, opcodes as op

SET, NUMBER, TRUTH = Kind.SET, Kind.NUMBER, Kind.TRUTH


class Clock(NamedTuple):
    """The trick, from 0, and the deal: all games in a block share them, so their words are constants."""

    trick: int
    vueltas: bool


@dataclass(frozen=True)
class Word:
    """A name with a value. It is either `seen` from a viewpoint or, if it changes with the clock, `timed`."""

    kind: Kind
    meaning: str
    seen: Callable[[Viewpoint], Value] | None = None
    timed: Callable[[Viewpoint, Clock], Value] | None = None
    in_trick: bool = False  # it describes a trick in progress, so `sing` and `swap` cannot use it
    reserved: bool = False  # no param or `let` may have its name: see `_RESERVED`

    def value(self, me: Viewpoint, now: Clock) -> Value:
        if self.seen:
            return self.seen(me)
        assert self.timed
        return self.timed(me, now)


@dataclass(frozen=True)
class Function:
    """A function of one set. `of` takes the viewpoint, the set, and a salt for chance."""

    kind: Kind
    meaning: str
    of: Callable[[Viewpoint, Value, int], Value]
    picks: bool = False


def _cards(meaning: str, cards: int) -> Word:
    return Word(SET, meaning, lambda _: constant(cards))


def _holds(who: str, other: int) -> Word:
    return Word(SET, f"the cards that {who} is known to hold", lambda me: me.holds(other))


def _lacks(who: str, other: int) -> Word:
    return Word(
        SET, f"every card that {who} cannot hold, seen cards included", lambda me: ~me.may_hold(other) & ALL_CARDS
    )


def _option(name: str, kind: Kind) -> Word:
    return Word(
        kind,
        "the rule option of that name",
        lambda me: truth(getattr(me.rules, name)) if kind is TRUTH else me.option(name),
    )


def _pairs(me: Viewpoint) -> Value:
    if not me.sings or (me.arrastre and not me.rules.sing_in_arrastre):
        return EMPTY
    return apply(op.PAIRS, me.hand & ~column(layout.SUNG))


def _halves(me: Viewpoint) -> Value:
    return me.hand & apply(op.MATES, me.outstanding & ~me.table) & ~column(layout.SUNG)


def _played(who: str, other: int) -> Word:
    return Word(SET, f"the cards that {who} played in this deal, as far as I remember", lambda me: me.played(other))


def _sure(me: Viewpoint) -> Value:
    beaten = apply(op.LOWER_IN_SUIT, me.threats)
    return me.winners & ~beaten & select(me.threats & TRUMPS, constant(TRUMPS), constant(ALL_CARDS))


def _ruffed(me: Viewpoint) -> Value:
    cards = EMPTY
    for rival in (NEXT, PREVIOUS):
        if me.arrastre and me.position + rival < me.rules.players:
            held = me.may_hold(rival)
            cards |= select(held & TRUMPS, ~apply(op.SUITS_OF, held) & PLAIN, EMPTY)
    return cards


def _lone(me: Viewpoint) -> Value:
    return me.hand & PLAIN & ~apply(op.SUITS_OF, me.hand & apply(op.LOWER_IN_SUIT, me.hand))


def _need(side: str, ours: bool) -> Word:
    def need(me: Viewpoint) -> Value:
        target, score = me.option("target"), me.score(ours)
        return subtract(target, score) & greater(target, score)

    return Word(NUMBER, f"the points that {side} lacks for the `target`, without the table; 0 once it has them", need)


def _enough(me: Viewpoint) -> Value:
    short = subtract(subtract(me.option("target"), me.score(ours=True)), me.points(me.table))
    ranks = card_sets.ACES, card_sets.THREES, card_sets.REYES, card_sets.SOTAS, card_sets.CABALLOS, card_sets.BLANKS
    cards = EMPTY
    for rank, worth in zip(ranks, (*me.rules.card_points, 0), strict=True):
        cards |= ~greater(short, constant(worth)) & rank
    return me.winners & cards


def _partner_safe(me: Viewpoint) -> Value:
    trumped = truth(not me.arrastre) & apply(op.ANY, me.table & TRUMPS)
    return me.partner_winning & (truth(me.position == me.rules.players - 1) | trumped)


def _can_swap(me: Viewpoint) -> Value:
    return apply(op.ANY, me.hand & card_sets.SEVEN_OF_TRUMPS) & apply(op.ANY, me.pinta & me.settings.swappable)


WORDS: dict[str, Word] = {
    "trumps": _cards("the ten trumps", TRUMPS),
    "plain": _cards("the thirty cards that are not trumps", PLAIN),
    "aces": _cards("the four aces", card_sets.ACES),
    "threes": _cards("the four threes", card_sets.THREES),
    "reyes": _cards("the four Reyes", card_sets.REYES),
    "sotas": _cards("the four Sotas", card_sets.SOTAS),
    "caballos": _cards("the four Caballos", card_sets.CABALLOS),
    "sevens": _cards("the four sevens", card_sets.SEVENS),
    "brescas": _cards("the aces and threes", card_sets.BRESCAS),
    "loads": _cards("the plain brescas, with which a trick is loaded", card_sets.BRESCAS & PLAIN),
    "faces": _cards("the Reyes, Sotas and Caballos", card_sets.REYES | card_sets.SOTAS | card_sets.CABALLOS),
    "blanks": _cards("the 2, 4, 5, 6 and 7 of each suit", card_sets.BLANKS),
    "pihicas": _cards("the blank trumps", card_sets.BLANKS & TRUMPS),
    "hand": Word(SET, "my cards", lambda me: me.hand),
    "legal": Word(SET, "the cards that I may play", lambda me: me.legal, in_trick=True),
    "table": Word(SET, "the cards played to this trick", lambda me: me.table, in_trick=True),
    "best": Word(SET, "the card that holds the trick; empty when leading", lambda me: me.best, in_trick=True),
    "led": Word(
        SET, "the ten cards of the suit led; empty when leading", lambda me: me.in_trick(layout.LED), in_trick=True
    ),
    "winners": Word(
        SET,
        "my legal cards that would take the trick so far, from my partner too; all of them when leading",
        lambda me: me.winners,
        in_trick=True,
    ),
    "pinta": Word(SET, "the card lying face up; empty once drawn", lambda me: me.pinta),
    "sung": Word(SET, "the Reyes and Sotas of the suits sung in this deal", lambda _: column(layout.SUNG)),
    "pairs": Word(SET, "each Rey and Sota of mine that I could still sing together", _pairs),
    "halves": Word(SET, "each Rey or Sota of mine, unsung, whose mate is unseen or the pinta", _halves),
    "spare": Word(
        SET,
        "my plain cards that are neither brescas nor in `pairs`",
        lambda me: me.hand & (PLAIN & ~card_sets.BRESCAS) & ~_pairs(me),
    ),
    "lone": Word(SET, "each card that is my only one of a plain suit", _lone),
    "top_trump": Word(SET, "my highest trump", lambda me: apply(op.HIGHEST, me.hand & TRUMPS)),
    "short_suit": Word(SET, "my cards of my shortest plain suit", lambda me: apply(op.SHORTEST, me.hand & PLAIN)),
    "long_suit": Word(SET, "my cards of my longest plain suit", lambda me: apply(op.LONGEST, me.hand & PLAIN)),
    "ace_suits": Word(
        SET, "each plain suit whose As I hold", lambda me: apply(op.SUITS_OF, me.hand & card_sets.ACES) & PLAIN
    ),
    "blank_suits": Word(
        SET,
        "each plain suit in which I hold no points",
        lambda me: ~apply(op.SUITS_OF, me.hand & (ALL_CARDS & ~card_sets.BLANKS)) & PLAIN,
    ),
    "cante": Word(SET, "in `sing` only: the pair that could be sung now", lambda me: constant(me.cante)),
    "partner_led": Word(
        SET, "the suit that my partner last led in an earlier trick", lambda me: me.of(PARTNER, layout.LAST_LED)
    ),
    "their_led": Word(
        SET, "the suit that a rival last led in an earlier trick", lambda me: me.by_side(layout.SIDE_LED, ours=False)
    ),
    "last_trick": Word(SET, "the cards of the previous trick of this deal", lambda _: column(layout.LAST_TRICK)),
    "my_played": _played("I have", ME),
    "next_played": _played("the next player has", NEXT),
    "partner_played": _played("my partner has", PARTNER),
    "previous_played": _played("the previous player has", PREVIOUS),
    "partner_threw": Word(
        SET,
        "the last card that my partner played, in this deal, neither in the suit led nor as a trump",
        lambda me: me.of(PARTNER, layout.THREW),
    ),
    "unseen": Word(SET, "the cards not in `hand`, `table` or `pinta`, nor remembered as played", lambda me: me.unseen),
    "masters": Word(
        SET,
        "my cards that no unseen or table card of their suit beats",
        lambda me: me.hand & ~apply(op.LOWER_IN_SUIT, me.outstanding & ~me.pinta),
    ),
    "next_holds": _holds("the next player", NEXT),
    "partner_holds": _holds("my partner", PARTNER),
    "previous_holds": _holds("the previous player", PREVIOUS),
    "next_lacks": _lacks("the next player", NEXT),
    "partner_lacks": _lacks("my partner", PARTNER),
    "previous_lacks": _lacks("the previous player", PREVIOUS),
    "threats": Word(
        SET, "the cards that a rival still to play to this trick may hold", lambda me: me.threats, in_trick=True
    ),
    "sure": Word(SET, "the `winners` that no threat would beat", _sure, in_trick=True),
    "enough": Word(
        SET, "the `winners` whose points, with the table's, would give my side the `target`", _enough, in_trick=True
    ),
    "ruffed": Word(
        SET,
        "in the arrastre, each plain suit that a rival still to play to this trick lacks and may trump",
        _ruffed,
        in_trick=True,
    ),
    "trick": Word(NUMBER, "which trick this is, from 1", timed=lambda _, now: constant(now.trick + 1)),
    "position": Word(NUMBER, "my turn in this trick, from 1", lambda me: constant(me.position + 1), in_trick=True),
    "tricks_left": Word(
        NUMBER, "the tricks left, this one included", timed=lambda me, now: constant(me.settings.tricks - now.trick)
    ),
    "draws_left": Word(
        NUMBER,
        "the draws left, this trick's included",
        timed=lambda me, now: constant(max(me.settings.draws - now.trick, 0)),
    ),
    "our_points": Word(NUMBER, "my side's score in the game, without the table", lambda me: me.score(ours=True)),
    "their_points": Word(NUMBER, "the other side's score, likewise", lambda me: me.score(ours=False)),
    "our_need": _need("my side", ours=True),
    "their_need": _need("the other side", ours=False),
    "arrastre": Word(TRUTH, "nothing is left to draw", lambda me: truth(me.arrastre)),
    "vueltas": Word(TRUTH, "this is not the game's first deal", timed=lambda _, now: truth(now.vueltas)),
    "leading": Word(TRUTH, "I play first to this trick", lambda me: truth(me.position == 0), in_trick=True),
    "last": Word(
        TRUTH, "I play last to this trick", lambda me: truth(me.position == me.rules.players - 1), in_trick=True
    ),
    "partner_winning": Word(TRUTH, "my partner holds the trick so far", lambda me: me.partner_winning, in_trick=True),
    "partner_safe": Word(
        TRUTH,
        "my partner holds the trick, and I am last or, before the arrastre, a trump holds it",
        _partner_safe,
        in_trick=True,
    ),
    "rival_winning": Word(
        TRUTH, "a rival holds the trick so far", lambda me: truth(me.following) & ~me.partner_winning, in_trick=True
    ),
    "can_swap": Word(TRUTH, "I hold the 7 of trumps, and the rules would let me take this pinta", _can_swap),
}
WORDS |= {
    option.name: _option(option.name, kind)
    for option in fields(Rules)
    for annotations, kind in (((int, "int"), NUMBER), ((bool, "bool"), TRUTH))
    if option.type in annotations and option.name not in WORDS
}

# This list never grows: a saved policy may have taken the name of any later word or rule option, and keeps it.
_RESERVED = """
    trumps plain aces threes reyes sotas caballos sevens brescas blanks pihicas hand legal table best led winners pinta
    sung pairs halves cante partner_led their_led unseen masters next_holds partner_holds previous_holds next_lacks
    partner_lacks previous_lacks threats sure trick position tricks_left draws_left our_points their_points arrastre
    vueltas leading last partner_winning can_swap players hand_size must_beat partner_exempt undertrump partner_sings
    sing_in_arrastre tute veinte cuarenta ultimas target minimum games_per_coto cotos_to_win
"""
WORDS |= {name: replace(WORDS[name], reserved=True) for name in _RESERVED.split()}


def _operation(operation: int) -> Callable[[Viewpoint, Value, int], Value]:
    return lambda _, cards, __: apply(operation, cards)


FUNCTIONS: dict[str, Function] = {
    "lowest": Function(SET, "the lowest card", _operation(op.LOWEST), picks=True),
    "highest": Function(SET, "the highest card", _operation(op.HIGHEST), picks=True),
    "cheapest": Function(
        SET,
        "the lowest plain card, else the lowest trump",
        lambda _, cards, __: apply(op.LOWEST, offer(cards & PLAIN, cards)),
        picks=True,
    ),
    "random": Function(
        SET,
        "any one card, by chance",
        lambda _, cards, salt: apply(op.RANDOM, cards, constant(40), tag=salt),
        picks=True,
    ),
    "suits_of": Function(SET, "all ten cards of each suit in the set", _operation(op.SUITS_OF)),
    "shortest": Function(
        SET, "the cards of the set in its shortest suit; ties go to the lower suit", _operation(op.SHORTEST)
    ),
    "longest": Function(SET, "the cards of the set in its longest suit, likewise", _operation(op.LONGEST)),
    "below": Function(SET, "the cards that one in the set beats in its own suit", _operation(op.LOWER_IN_SUIT)),
    "mates": Function(SET, "the Sota for each Rey in the set, and the Rey for each Sota", _operation(op.MATES)),
    "count": Function(NUMBER, "how many cards", _operation(op.COUNT)),
    "points": Function(NUMBER, "their card points", lambda me, cards, _: me.points(cards)),
}
