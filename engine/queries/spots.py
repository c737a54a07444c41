"""Spots: the turns at which a decision comes up, and the choices that are open there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from guinote.engine import limits
from guinote.engine.compiler.graph import EMPTY, TRUE, Value, apply, column, constant, greater
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import WORDS
from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.card_sets import FIRST_SUIT, SOTAS, with_reyes
from guinote.engine.game.scoring import SWAP
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.kernel import layout as at, opcodes as op
from guinote.engine.messages import message
from guinote.engine.queries.expressions import (
    AFTER_CHOOSING,
    HIDDEN_HANDS,
    NO_CANTE,
    Expression,
    card_chosen,
    checked,
    number_or_truth,
)
from guinote.engine.queries.probes import Finding, Moment, Question, Reader

# The values of a spot. OWN is the policy's decision, and each of OFFERS the legal cards of a choice; or the
# declaration, and then nothing.
POSITION, SEAT, HAND, OWN, BY = range(5)
OFFERS = BY + limits.SPLITS

_SAMPLING = 0x5A3B1E << 20  # a salt beyond those of expressions at a card
IN_TRICK = {name for name, word in WORDS.items() if word.in_trick}

_NO_CHOICES = message("with --declare the choices are yes and no. Leave out the sets of cards.")
_HOW_MANY = message(
    'give from 2 to {most} choices after the condition, each a set of cards in quotes, such as "winners '
    '& trumps" "plain". For a swap or a cante, use --declare.'
)
_TOO_MANY_SPLITS = message(
    "an answer can be split by at most {most} expressions, and there are {given}. Leave some out."
)
_NOT_YET_KNOWN = message(
    "'{word}' is known only once the card is chosen, so `spot` cannot use it in `{text}`. Ask with `measure`."
)
_NO_TRICK = message(
    "'{word}' is about a trick in progress, in `{text}`. Swaps and cantes come between tricks, so leave it out."
)
_HIDDEN = message(
    "'{word}' is hidden from the player, who could not choose by it in `{text}`. Use it in the condition or in --by."
)


class Opening(NamedTuple):
    """A decision that may be open at a moment: whose, where it is open, what the policy does, and what it could do."""

    read: Reader
    is_open: Value
    own: Value
    offers: list[Value]


@dataclass(frozen=True)
class Spot:
    """A checked question: make one with `spot_of`. With `declare`, the choices are yes and no."""

    when: Expression
    choices: tuple[Expression, ...]
    by: tuple[Expression, ...]
    declare: str | None = None
    share: float = 1  # of its turns that are played out
    searched: bool = True  # for exceptions

    @property
    def names(self) -> list[str]:
        return ["yes", "no"] if self.declare else [choice.text for choice in self.choices]

    @property
    def hindsight(self) -> list[str]:
        """The words in it that the player cannot know."""
        return sorted(self.when.words.union(*(each.words for each in self.by)).intersection(HIDDEN_HANDS))

    def sampled(self, share: float) -> "Spot":
        return replace(self, share=share)

    def unsearched(self) -> "Spot":
        return replace(self, searched=False)

    def questions(self, players: int, choices: int) -> list[Question]:
        """One for each decision that can be open at once. Its offers are padded to so many choices."""
        return [partial(self._finding, slot, choices) for slot in range(self.slots(players))]

    def slots(self, players: int) -> int:
        return {None: 1, "swap": players // 2, "sing": 4 * players // 2}[self.declare]

    def opening(self, slot: int, moment: Moment) -> Opening | None:
        settings = settings_of(moment.rules)
        if self.declare == "swap":
            made = column(at.CHOICE)
            return _declaration(moment.reader(2 * slot), SWAP, made) if moment.moment == at.SWAPPING else None
        if self.declare == "sing":
            singer, sota = slot // 4, SOTAS & FIRST_SUIT << slot % 4
            read, made = moment.reader(2 * singer, with_reyes(sota)), column(at.SANG + singer)
            return _declaration(read, sota, made) if moment.moment == at.SINGING else None
        if moment.declaring or moment.now.trick == settings.tricks - 1:
            return None
        read = moment.reader()
        offers = [read.me.legal & read(choice) for choice in self.choices]
        return Opening(
            read, greater(apply(op.COUNT, read.me.legal), constant(1)), card_chosen(column(at.CHOICE)), offers
        )

    def conditions(self, opening: Opening) -> Iterator[Value]:
        """Besides `when`, what a turn needs to be a spot: a legal card in each choice."""
        return (apply(op.ANY, cards) for cards in opening.offers[: len(self.choices)])

    def _finding(self, slot: int, choices: int, moment: Moment) -> Finding | None:
        if (opening := self.opening(slot, moment)) is None:
            return None
        read, arises, own, offers = opening
        for needed in (read(self.when), *self.conditions(opening)):
            arises &= needed
        keep = TRUE if self.share >= 1 else apply(op.CHANCE, constant(round(self.share * 2**32)), tag=_SAMPLING + slot)
        by = [*map(read.number, self.by), *[EMPTY] * (limits.SPLITS - len(self.by))]
        about = constant(read.me.position), read.me.seat, read.me.hand, own, *by
        return Finding(arises, [*about, *offers, *offers[:1] * (choices - len(offers))], keep if self.share else EMPTY)


def spot_of(when: object, choices: Sequence[object] = (), by: object = None, declare: object = None) -> Spot:
    """Checks a question: a condition with two or more sets of cards, or with a declaration, "swap" or "sing"."""
    with located("declare"):
        kind = None if declare is None else parse_name(declare, ("swap", "sing"), "declaration")
    if kind and choices:
        raise InputError(_NO_CHOICES)
    splits = (by if isinstance(by, list | tuple) else [] if by is None else [by]) or ["vueltas"]
    if len(splits) > limits.SPLITS:
        raise error_at("by", _TOO_MANY_SPLITS(most=limits.SPLITS, given=len(splits)))

    def allowed(expression: Expression) -> Expression:
        expression.without(AFTER_CHOOSING, _NOT_YET_KNOWN).without(IN_TRICK if kind else (), _NO_TRICK)
        return expression.without(["cante"] if kind != "sing" else (), NO_CANTE)

    groups = tuple(allowed(number_or_truth(each, "by", place)) for place, each in enumerate(splits))
    if not kind and not 2 <= len(choices) <= limits.CHOICES:
        raise InputError(_HOW_MANY(most=limits.CHOICES))
    sets = (checked(cards, message("choice {number}", number=n), Kind.SET) for n, cards in enumerate(choices, 1))
    return Spot(
        allowed(checked(when, "when", Kind.TRUTH)),
        tuple(allowed(cards).without(HIDDEN_HANDS, _HIDDEN) for cards in sets),
        groups,
        kind,
    )


def _declaration(read: Reader, action: int, made: Value) -> Opening:
    return Opening(
        read, apply(op.ANY, column(at.OPEN) & read.me.hand & action), made & action, [constant(action), EMPTY]
    )
