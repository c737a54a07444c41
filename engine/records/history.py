"""What has happened in a game, as plain data: moves, tricks and deals, and the part of them that one seat sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from guinote.engine.game.cards import SUITS, card_name
from guinote.engine.game.rules import Rules
from guinote.engine.records.format import Deal, Trick, header_of


class Declaration(NamedTuple):
    """A swap of the 7, a cante in the `suit` of that letter, or a tute."""

    kind: Literal["swap", "cante", "tute"]
    suit: str | None = None


SWAP, TUTE = Declaration("swap"), Declaration("tute")


def cante_in(suit: int) -> Declaration:
    """The cante in a real suit."""
    return Declaration("cante", SUITS[suit][0])


class Move(NamedTuple):
    """A card played, by its real name, or else a declaration that is `made` or declined."""

    seat: int
    card: str | None = None
    declaration: Declaration | None = None
    made: bool = True


@dataclass
class PlayedTrick:
    """A trick, with who played each card and from what hand. It has no `winner` until it is whole."""

    recorded: Trick
    arrastre: bool
    seats: list[int] = field(default_factory=list)
    hands: list[list[str]] = field(default_factory=list)
    winner: int | None = None
    points: int = 0
    score: tuple[int, int] = (0, 0)
    bonus: int = 0  # what it scored beyond its cards

    @property
    def declared(self) -> list[Move]:
        """What was declared after it, in order."""
        trick = self.recorded
        made = [(trick.swap, SWAP), (trick.tute, TUTE), *((each.seat, cante_in(each.suit)) for each in trick.cantes)]
        return [Move(seat, declaration=declaration) for seat, declaration in made if seat is not None]

    def written(self) -> dict[str, Any]:
        """As a record holds it."""
        trick = self.recorded
        cantes = [{"seat": each.seat, "suit": SUITS[each.suit][0]} for each in trick.cantes]
        declared = {"swap": trick.swap, "cantes": cantes or None, "tute": trick.tute}
        return {"cards": _names(trick.cards), **{key: value for key, value in declared.items() if value is not None}}


@dataclass
class PlayedDeal:
    """`recorded` has the cards as dealt, and `hands` the same in the order in which they are shown."""

    recorded: Deal
    hands: list[list[str]]
    tricks: list[PlayedTrick] = field(default_factory=list)

    def written(self) -> dict[str, Any]:
        """As a record holds it."""
        deal = self.recorded
        return {
            "dealer": deal.dealer,
            "pinta": card_name(deal.pinta),
            "hands": [_names(hand) for hand in deal.hands],
            "stock": _names(deal.stock),
            "tricks": [trick.written() for trick in self.tricks],
        }

    def seen(self) -> "SeenDeal":
        tricks = tuple(
            SeenTrick(
                tuple(each.seats),
                tuple(_names(each.recorded.cards)),
                each.winner,
                each.points,
                tuple(each.declared),
                each.score,
                each.bonus,
            )
            for each in self.tricks
        )
        return SeenDeal(self.recorded.dealer, card_name(self.recorded.pinta), tricks)


def record_of(rules: Rules, deals: Sequence[PlayedDeal], winner: int | None, score: Sequence[int]) -> dict[str, Any]:
    """A game so far, as JSON holds a record."""
    ending = {} if winner is None else {"winner": winner, "score": list(score)}
    return {**header_of(rules), "deals": [deal.written() for deal in deals], **ending}


def _names(cards: list[int]) -> list[str]:
    return [card_name(card) for card in cards]


@dataclass(frozen=True)
class SeenTrick:
    """A trick as all at the table saw it. `points` are its cards', and `score` is by side, after its cantes."""

    seats: tuple[int, ...]
    cards: tuple[str, ...]
    winner: int | None
    points: int
    declared: tuple[Move, ...]
    score: tuple[int, int]
    bonus: int  # what it scored beyond its cards


@dataclass(frozen=True)
class SeenDeal:
    """A deal as all at the table saw it. `pinta` is the card first turned up, and the last trick may be unfinished."""

    dealer: int
    pinta: str
    tricks: tuple[SeenTrick, ...]


@dataclass(frozen=True)
class SeatView:
    """All that one seat knows, and nothing else. Cards are real names."""

    seat: int
    hand: tuple[str, ...]
    legal: tuple[str, ...]  # empty unless this seat is to play a card
    declarations: tuple[Declaration, ...]  # open to this seat now
    to_play: int | None  # who plays the next card: whether another seat has something to declare is its secret
    trump: str  # a suit's letter
    pinta: str | None  # the card that lies face up now
    stock: int  # the cards left to draw, the pinta among them
    arrastre: bool
    vueltas: bool
    table: tuple[str, ...]  # this trick so far, in order
    held: tuple[int, ...]  # by seat: how many cards
    shown: tuple[tuple[str, ...], ...]  # by seat: the cards that all have seen it take or sing, and that it still has
    score: tuple[int, int]  # by side
    winner: int | None
    deals: tuple[SeenDeal, ...]  # the last is this one
