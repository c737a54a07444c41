"""Game records: their shape, and how they are made from traces. Cards and suits in them are real ones."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.errors import InputError, quoted
from guinote.engine.game.cards import DECK, card_map, card_name, parse_card, parse_cards, parse_suit
from guinote.engine.game.rules import OPTIONS, Rules, as_rules, nearest_preset
from guinote.engine.inputs.schema import S, Schema, validated
from guinote.engine.inputs.spelling import parse_whole
from guinote.engine.messages import message

if TYPE_CHECKING:
    from guinote.engine.play.traces import Trace

FORMAT = 1
# `show` adds these to a record, and the page the person's seat.
PROVENANCE = ("seed", "game", "games", "policies", "reasons", "warnings", "version", "timing", "seat")


def _parse_format(value: object) -> int:
    if value not in (FORMAT, str(FORMAT)):
        raise InputError(
            message(
                "{given} is not known: this version of guinote reads format {format}.",
                given=quoted(value),
                format=FORMAT,
            )
        )
    return FORMAT


def _parse_rules(value: object) -> Rules:
    """A preset or a table of options, but never a path: a record stands alone."""
    return as_rules(value) if isinstance(value, Mapping | Rules) else as_rules({"preset": value})


def _parse_played(value: object) -> list[int]:
    """Unlike a hand, a trick may repeat a card, so that the fault can be laid on a seat."""
    return [parse_card(card) for card in value] if isinstance(value, list) else parse_cards(value)


def whole(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(partial(parse_whole, low=low, high=high))


Card = Annotated[int, BeforeValidator(parse_card)]
CardList = Annotated[list[int], BeforeValidator(parse_cards)]
Played = Annotated[list[int], BeforeValidator(_parse_played)]
Suit = Annotated[int, BeforeValidator(parse_suit)]
Seat = Annotated[int, whole(0, 3)]
Points = Annotated[int, whole(0, limits.NUMBER)]
TableRules = Annotated[Any, BeforeValidator(_parse_rules)]


class Cante(Schema):
    seat: Seat
    suit: Suit


class Trick(Schema):
    """The cards in order of play, and what was declared after them."""

    cards: Played
    swap: Seat | None = None
    cantes: list[Cante] = Field(default_factory=list)
    tute: Seat | None = None

    def check_length(self, rules: Rules, *, is_last: bool) -> None:
        """Only a deal's last trick may be unfinished, and then nothing follows it."""
        cards, declares = len(self.cards), self.cantes or self.swap is not None or self.tute is not None
        if cards > rules.players or (cards < rules.players and not is_last):
            raise InputError(
                message(
                    "a trick has {players} cards, one for each player, and this one has {cards}.",
                    players=rules.players,
                    cards=cards,
                )
            )
        if cards < rules.players and declares:
            raise InputError(message("it is not finished, so no swap, cante or tute can follow it yet."))


class Deal(Schema):
    dealer: Seat
    pinta: Card
    hands: list[CardList]
    stock: CardList = Field(default_factory=list)
    tricks: list[Trick] = Field(default_factory=list)

    @classmethod
    def of(cls, pack: list[int], mano: int, rules: Rules, tricks: Sequence[Trick] = ()) -> Deal:
        """The deal whose `pack_of` is `pack`."""
        players, size = rules.players, rules.hand_size
        hands = [pack[place * size : (place + 1) * size] for place in range(players)]
        return cls.model_construct(
            dealer=(mano - 1) % players,
            pinta=pack[-1],
            hands=hands[-mano:] + hands[:-mano],
            stock=pack[players * size : -1],
            tricks=list(tricks),
        )


def _parse_date(value: object) -> datetime.date:
    """TOML has dates of its own, and a time of day is dropped."""
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(str(value)).date()
    raise InputError(
        message("{given} is not a date. Write the year, month and day, as 2026-10-12.", given=quoted(value))
    )


Date = Annotated[datetime.date, BeforeValidator(_parse_date)]
Names = Annotated[list[Annotated[str, Field(max_length=limits.NAME_LENGTH)]], Field(max_length=4)]  # by seat


class Record(Schema):
    format: Annotated[int, BeforeValidator(_parse_format)] = FORMAT
    rules: TableRules = Rules()
    deals: list[Deal]
    winner: Annotated[int, whole(0, 1)] | None = None
    score: tuple[Points, Points] | None = None
    date: Date | None = None
    names: Names | None = None


def parse_record(value: object, where: object, options: Mapping[str, Any]) -> Record:
    """A record as JSON holds it, with `options` in place of its own."""
    if isinstance(value, Mapping):
        value = {key: item for key, item in value.items() if key not in PROVENANCE}
    record = validated(Record, value, where)
    return under(record, record.rules.replace(**options), options) if options else record


def under(game: S, rules: Rules, options: Mapping[str, Any]) -> S:
    """A record or a typed position under these rules. They count as given if it or the `options` named them all."""
    changed = game.model_copy(update={"rules": rules})
    if "rules" not in game.model_fields_set and len(options) < len(OPTIONS):
        changed.model_fields_set.discard("rules")
    return changed


def pack_of(deal: Deal, rules: Rules) -> list[int]:
    """The forty cards in the order dealt: a hand for each seat from mano on, the stock, and last the pinta."""
    if len(deal.hands) != rules.players:
        raise InputError(
            message(
                "there are {hands} hands for {players} players. Check `players` in the rules.",
                hands=len(deal.hands),
                players=rules.players,
            )
        )
    if deal.dealer >= rules.players:
        raise InputError(
            message(
                "the dealer is seat {seat}, but the seats are 0 to {last}.", seat=deal.dealer, last=rules.players - 1
            )
        )
    for seat, hand in enumerate(deal.hands):
        if len(hand) != rules.hand_size:
            raise InputError(
                message(
                    "seat {seat} is dealt {cards} cards, but `hand_size` is {size}.",
                    seat=seat,
                    cards=len(hand),
                    size=rules.hand_size,
                )
            )
    cards = [card for place in range(rules.players) for card in deal.hands[(deal.dealer + 1 + place) % rules.players]]
    if len(cards) == len(DECK):
        if deal.pinta not in deal.hands[deal.dealer]:
            raise InputError(
                message(
                    "with no stock the pinta is one of the dealer's cards, and {card} is not.",
                    card=card_name(deal.pinta),
                )
            )
        cards.remove(deal.pinta)
    cards += [*deal.stock, deal.pinta]
    for card in DECK:
        if cards.count(card) > 1:
            raise InputError(
                message("{card} appears twice in the hands, the stock and the pinta. Keep one.", card=card_name(card))
            )
    if missing := [card_name(card) for card in DECK if card not in cards]:
        raise InputError(
            message("the stock lacks {cards}. List every face-down card, in the order drawn.", cards=" ".join(missing))
        )
    return cards


def header_of(rules: Rules) -> dict[str, Any]:
    """What every record of a game under these rules begins with."""
    preset, changes = nearest_preset(rules)
    options = rules.to_dict()
    return {"format": FORMAT, "rules": {"preset": preset, **{name: options[name] for name in ("players", *changes)}}}


def records_of(summary: Mapping[str, Any], trace: Trace, rules: Rules) -> Iterator[dict[str, Any]]:
    """The record of each game, as JSON holds it."""
    header = header_of(rules)
    rows = iter(range(len(trace.game)))
    for winner, count, *score in zip(
        *(summary[column].tolist() for column in ("winner", "deals", "score_0", "score_1")), strict=True
    ):
        deals = [_written_deal(trace, next(rows), rules) for _ in range(count)]
        yield {**header, "deals": deals, "winner": winner, "score": score}


def _written_deal(trace: Trace, row: int, rules: Rules) -> dict[str, Any]:
    names = card_map(int(trace.trump[row]), rules.figures).names
    mano, players, size = int(trace.mano[row]), rules.players, rules.hand_size
    deck = [names[card] for card in trace.deck[row].tolist()]
    hands = [deck[place * size : (place + 1) * size] for place in range(players)]
    tricks: list[dict[str, Any]] = []
    played = (
        column[row, : trace.tricks[row]].tolist() for column in (trace.card, trace.swap, trace.cantes, trace.winner)
    )
    for cards, swap, singers, winner in zip(*played, strict=True):
        tricks.append({"cards": [names[card] for card in cards]})
        if swap >= 0:
            tricks[-1]["swap"] = swap
        if max(singers) >= 0:
            # The winner sings before the partner, and the cuarenta comes before the veintes.
            seats = (winner, winner ^ 2)
            tricks[-1]["cantes"] = [
                {"seat": seat, "suit": names[suit][-1]}
                for seat in seats
                for suit in (3, 0, 1, 2)
                if singers[suit] == seat
            ]
    if trace.tute[row] >= 0:
        tricks[-1]["tute"] = int(trace.tute[row])
    return {
        "dealer": (mano - 1) % players,
        "pinta": deck[-1],
        "hands": hands[-mano:] + hands[:-mano],
        "stock": deck[players * size : -1],
        "tricks": tricks,
    }
