"""Typed positions: the three forms in which a player writes down what they know. Cards and suits are real ones."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.cards import DECK, SUITS, parse_card, parse_cards, parse_suit
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.game.scoring import deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.files import looks_like_file, path_from
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded, parse_name, parse_truth, parse_whole, unaccented
from guinote.engine.messages import Message, message
from guinote.engine.records.format import Card, CardList, Date, Names, Played, Seat, Suit, under, whole

_SEPARATORS = r"(?:[\s,;]|\b(?:y|and)\b)+"


class Held(NamedTuple):
    """A hand: the cards named, and how many it has with those written `?`."""

    cards: list[int]
    size: int


def _parse_hand(value: object) -> Held:
    unknown = 0
    if isinstance(value, str):
        value, unknown = re.subn(r"¿?\?", " ", value)
    elif isinstance(value, list | tuple):
        named = [card for card in value if card != "?"]
        value, unknown = named, len(value) - len(named)
    cards = parse_cards(value)
    return Held(cards, len(cards) + unknown)


def _words(value: object) -> list[object]:
    if isinstance(value, str):
        return [*filter(None, re.split(_SEPARATORS, value))]
    return [*value] if isinstance(value, list | tuple) else [value]


def _parse_suits(value: object) -> list[int]:
    return sorted({parse_suit(word) for word in _words(value)})


def _parse_lacks(value: object) -> list[int]:
    """Whole suits, or single cards written in one word."""
    cards: set[int] = set()
    for word in _words(value):
        is_card = isinstance(word, str) and (word[:1].isdigit() or len(word) == 2)
        cards.update(parse_cards(word) if is_card else DECK[parse_suit(word) :: len(SUITS)])
    return sorted(cards)


class _Count(NamedTuple):
    """One side's score as it was written, before the rules say how many malas there are."""

    points: int
    in_buenas: bool


def _parse_count(value: object) -> _Count:
    """Whole points, or as they are said at the table: `32 buenas`, `20 malas`."""
    said = re.fullmatch(r"(\d{1,6}) ?(?:de )?(buena|mala)s?", unaccented(value)) if isinstance(value, str) else None
    return _Count(int(said[1]), said[2] == "buena") if said else _Count(parse_whole(value, 0, limits.NUMBER), False)


class _Trumps(int):
    """A card that stands for a pinta of which only the suit was given."""


def _parse_pinta(value: object) -> int:
    try:
        return _Trumps(parse_suit(value))
    except InputError:
        return parse_card(value)


Count = Annotated[Any, BeforeValidator(_parse_count)]
Hand = Annotated[Any, BeforeValidator(_parse_hand)]
Lacked = Annotated[list[int], BeforeValidator(_parse_lacks)]


class Swap(Schema):
    after: Annotated[int, whole(1, len(DECK))]
    seat: Seat


class Sung(Swap):
    suit: Suit


class Told(Schema):
    """A deal told trick by trick, with seats counted from mano."""

    seat: Seat
    pinta: Card
    tricks: list[Played] = Field(default_factory=list)
    cantes: list[Sung] = Field(default_factory=list)
    swap: Swap | None = None
    rules: Any = None
    carried: tuple[Count, Count] | None = None


class Position(Told):
    """With the hand that is held now."""

    hand: Hand


class TypedGame(Told):
    """With all the cards that the seat had, and when."""

    dealt: CardList
    drew: CardList = Field(default_factory=list)
    date: Date | None = None
    names: Names | None = None


class Lacks(Schema):
    next: Lacked = Field(default_factory=list)
    partner: Lacked = Field(default_factory=list)
    previous: Lacked = Field(default_factory=list)


class Holds(Schema):
    next: CardList = Field(default_factory=list)
    partner: CardList = Field(default_factory=list)
    previous: CardList = Field(default_factory=list)


class Remembered(Schema):
    """A position from memory, without its tricks."""

    trick: Annotated[int, whole(1, len(DECK))]
    hand: Hand
    pinta: Annotated[Any, BeforeValidator(_parse_pinta)]
    table: CardList = Field(default_factory=list)
    leader: Annotated[str, BeforeValidator(partial(parse_name, known=["partner"], what="leader"))] | None = None
    gone: CardList = Field(default_factory=list)
    score: tuple[Count, Count] | None = None
    vueltas: Annotated[bool, BeforeValidator(parse_truth)] = False
    sung: Annotated[list[int], BeforeValidator(_parse_suits)] = Field(default_factory=list)
    lacks: Lacks = Field(default_factory=Lacks)
    holds: Holds = Field(default_factory=Holds)
    seat: Seat | None = None
    rules: Any = None


Typed = Position | TypedGame | Remembered


def _keys(value: object) -> set[str]:
    return {folded(str(key)) for key in value} if isinstance(value, Mapping) else set()


def is_typed(value: object) -> bool:
    """Whether a table was meant as a typed position, and not as a record."""
    keys = _keys(value)
    return "deals" not in keys and not keys.isdisjoint(["seat", "hand", "pinta", "tricks", "trick", "dealt"])


def parse_position(value: object, where: object, options: Mapping[str, Any], folder: Path) -> Typed:
    """A typed position, with `options` in place of its own. A rules file that it names is sought in `folder`."""
    keys = _keys(value)
    position: Typed
    if keys & {"dealt", "drew"}:
        position = validated(TypedGame, value, where)
    elif "tricks" not in keys and keys & (Remembered.model_fields.keys() - Position.model_fields.keys()):
        position = validated(Remembered, value, where)
    elif keys == keys & Position.model_fields.keys() - {"seat"} and {"hand", "pinta"} <= keys:
        raise error_at(
            where,
            message(
                "`seat` is missing. Add it, counting from mano, who is 0. For a position from memory, give `trick` "
                "instead."
            ),
        )
    else:
        position = validated(Position, value, where)
    with located(where):
        is_file = isinstance(position.rules, str) and looks_like_file(position.rules)
        rules = as_rules(path_from(folder, position.rules) if is_file else position.rules).replace(**options)
        key = "carried" if isinstance(position, Told) else "score"
        counts = getattr(position, key)
        score = counts and tuple(count.points + count.in_buenas * (rules.target // 2) for count in counts)
        if isinstance(position, Told):
            if score:
                _check_carried(score, rules)
        elif isinstance(position.pinta, _Trumps) and position.trick <= settings_of(rules).draws:
            raise InputError(
                message(
                    "at trick {number} the pinta is still on the table, so give its card in `pinta`, and not only its "
                    "suit.",
                    number=position.trick,
                )
            )
    return under(position.model_copy(update={key: score}), rules, options)


def carried_totals(rules: Rules) -> list[int]:
    """What the two scores can add up to at the start of a deal of the vueltas."""
    one_deal, totals = deal_totals(settings_of(rules)), {0}
    for total in range(2 * rules.target - 1):
        if total in totals:
            totals.update(total + more for more in one_deal)
    return sorted(total for total in totals if one_deal[0] <= total < 2 * rules.target - 1)


def in_buenas(score: tuple[int, int], rules: Rules) -> list[tuple[int, int]]:
    """What a score means if either number, or both, is counted in buenas."""
    malas, (ours, theirs) = rules.target // 2, score
    return [(ours + malas, theirs), (ours, theirs + malas), (ours + malas, theirs + malas)]


def buenas_hint(meant: list[tuple[int, int]], rules: Rules) -> Message:
    return message(
        "If you counted in buenas, add the {malas} malas: {scores:or}.",
        malas=rules.target // 2,
        scores=[str(list(score)) for score in meant],
    )


def _check_carried(carried: tuple[int, int], rules: Rules) -> None:
    if max(carried) >= rules.target:
        raise InputError(
            message(
                "`{key}` has {points} points, and {target} would have won the game.",
                key="carried",
                points=max(carried),
                target=rules.target,
            )
        )
    if sum(carried) in (totals := carried_totals(rules)):
        return
    if not totals:
        raise InputError(message("under these rules the first deal always decides the game, so there are no vueltas."))
    meant = [score for score in in_buenas(carried, rules) if max(score) < rules.target and sum(score) in totals]
    remedy = (
        buenas_hint(meant, rules) if meant else message("Give each side's whole score, cantes and últimas included.")
    )
    nearest = sorted(sorted(totals, key=lambda total: abs(total - sum(carried)))[:4])
    raise InputError(
        message(
            "`carried` adds up to {total}, and no deal ends so: the nearest totals are {totals:or}. {remedy}",
            total=sum(carried),
            totals=nearest,
            remedy=remedy,
        )
    )
