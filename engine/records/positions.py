"""A position as one player can type it, and a deal in which it could have arisen.

The hidden cards of that deal are made up. They let the referee check the tricks, and advice never looks at them.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from guinote.engine.errors import InputError, located
from guinote.engine.game.card_sets import REYES, SEVEN_OF_TRUMPS, SOTAS, index_of, suit_of
from guinote.engine.game.cards import DECK, SUITS, card_map, cards_in, to_kernel, to_real
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.game.settings import settings_of
from guinote.engine.game.tricks import beaters, ruled_out
from guinote.engine.inputs.files import looks_like_file, path_from
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded
from guinote.engine.records.format import Cante, Card, CardList, Deal, Played, Points, Seat, Suit, Trick, whole

SEVEN = index_of(SEVEN_OF_TRUMPS)


class Swap(Schema):
    after: Annotated[int, whole(1, len(DECK))]
    seat: Seat


class Sung(Swap):
    suit: Suit


class Position(Schema):
    seat: Seat
    hand: CardList
    pinta: Card
    tricks: list[Played] = Field(default_factory=list)
    cantes: list[Sung] = Field(default_factory=list)
    swap: Swap | None = None
    rules: Any = None
    carried: tuple[Points, Points] | None = None


class Situation(NamedTuple):
    """All that a referee needs to reach a position. `carried` is by side."""

    rules: Rules
    carried: tuple[int, int] | None
    deal: Deal
    seat: int

    @property
    def trump(self) -> int:
        return self.deal.pinta % len(SUITS)


def is_typed(value: object) -> bool:
    """Whether a table was meant as a typed position, and not as a record."""
    keys = {folded(str(key)) for key in value} if isinstance(value, Mapping) else set()
    return "deals" not in keys and not keys.isdisjoint(["seat", "hand", "pinta", "tricks"])


def parse_position(value: object, where: str, options: Mapping[str, Any], folder: Path) -> Situation:
    """A typed position, with `options` in place of its own. A rules file that it names is sought in `folder`."""
    position = validated(Position, value, where)
    with located(where):
        is_file = isinstance(position.rules, str) and looks_like_file(position.rules)
        rules = as_rules(path_from(folder, position.rules) if is_file else position.rules).replace(**options)
        carried = position.carried
        if carried and max(carried) >= rules.target:
            raise InputError(f"`carried` has {max(carried)} points, and {rules.target} would have won the game.")
        if carried and position.seat % 2:
            carried = carried[1], carried[0]
        return Situation(rules, carried, _Detective(position, rules).deal(), position.seat)


def _tricks(position: Position, rules: Rules) -> list[Trick]:
    """The tricks, each with what was declared after it."""
    swaps = [position.swap] if position.swap else []
    for seat in (position.seat, *(each.seat for each in (*position.cantes, *swaps))):
        if seat >= rules.players:
            raise InputError(f"there is no seat {seat}: counting from mano, the seats are 0 to {rules.players - 1}.")
    for declared in (*position.cantes, *swaps):
        if declared.after > len(position.tricks):
            raise InputError(f"a cante or swap is after trick {declared.after}, which is not in `tricks`.")
    tricks = [
        Trick.model_construct(
            cards=cards,
            swap=next((swap.seat for swap in swaps if swap.after == number), None),
            cantes=[Cante.model_construct(seat=c.seat, suit=c.suit) for c in position.cantes if c.after == number],
        )
        for number, cards in enumerate(position.tricks, 1)
    ]
    for number, trick in enumerate(tricks, 1):
        with located(f"trick {number}"):
            trick.check_length(rules, is_last=number == len(tricks))
    return tricks


class _Holding(NamedTuple):
    """A seat, and a time in tricks completed."""

    seat: int
    time: int


class _Detective:
    """Works out who must have held which kernel cards by when, and finds a pack that agrees."""

    def __init__(self, position: Position, rules: Rules) -> None:
        self.position, self.rules, self.trump = position, rules, position.pinta % len(SUITS)
        self.names, self.pinta = card_map(self.trump, "sota").names, to_kernel(position.pinta, self.trump)
        self.draws = settings_of(rules).draws
        self.places = [_Holding(seat, 0) for seat in range(rules.players) for _ in range(rules.hand_size)]  # so far
        self.needed: dict[int, _Holding] = {}  # who had each card, at the latest by when
        self.public: dict[int, int | None] = {self.pinta: None if self.draws else rules.players - 1}  # and who has it
        self.seen: dict[int, str] = {}
        self.lacks: list[dict[int, int]] = [{} for _ in range(rules.players)]  # and the trick that showed it

    def deal(self) -> Deal:
        tricks, leader = _tricks(self.position, self.rules), 0
        for number, trick in enumerate(tricks, 1):
            with located(f"trick {number}"):
                leader = self._follow(trick, number, leader)
                if len(trick.cards) == self.rules.players:
                    self._close(trick, number, leader)
        self._note_hand(sum(len(trick.cards) for trick in tricks), leader)
        pack = [to_real(card, self.trump) for card in self._pack()]
        players, size = self.rules.players, self.rules.hand_size
        return Deal.model_construct(
            dealer=players - 1,
            pinta=self.position.pinta,
            hands=[pack[seat * size : (seat + 1) * size] for seat in range(players)],
            stock=pack[players * size : -1],
            tricks=tricks,
        )

    def _follow(self, trick: Trick, number: int, leader: int) -> int:
        """Notes the cards of a trick, and returns who leads after it: `leader` still, if it is unfinished."""
        holder = led = beating = 0
        for place, real in enumerate(trick.cards):
            seat, card = (leader + place) % self.rules.players, to_kernel(real, self.trump)
            self._see(card, _Holding(seat, number - 1), f"in trick {number}")
            if place and number > self.draws and self.rules.arrastre:
                for other in cards_in(ruled_out(1 << card, led, beating, holder == place - 2, self.rules)):
                    self.lacks[seat].setdefault(other, number)
            led = led or suit_of(1 << card)
            if not place or beating >> card & 1:
                holder, beating = place, beaters(1 << card)
        return (leader + holder) % self.rules.players if len(trick.cards) == self.rules.players else leader

    def _close(self, trick: Trick, number: int, winner: int) -> None:
        """Notes the swap, the draw and the cantes that follow a trick."""
        players = self.rules.players
        if trick.swap is not None and number <= self.draws and self.pinta != SEVEN:
            self._need(SEVEN, _Holding(trick.swap, min(number, self.draws - 1)))
            self.public = {self.pinta: trick.swap, SEVEN: None}
        if number <= self.draws:
            self.places += [_Holding((winner + place) % players, number) for place in range(players)]
        if number == self.draws:
            self.public[SEVEN if SEVEN in self.public else self.pinta] = self.places[-1].seat
        for cante in trick.cantes:
            for card in cards_in((REYES | SOTAS) & suit_of(1 << to_kernel(cante.suit, self.trump))):
                self._need(card, _Holding(cante.seat, number))

    def _note_hand(self, played: int, leader: int) -> None:
        seat, hand = self.position.seat, [to_kernel(card, self.trump) for card in self.position.hand]
        tricks, on_table = divmod(played, self.rules.players)
        if played and seat != (mover := (leader + on_table) % self.rules.players):
            raise InputError(
                f"after trick {len(self.position.tricks)} as written, seat {mover} is to play, and `seat` is {seat}. "
                "Count the seats from mano, who is 0, and list the cards up to your turn."
            )
        due = self.rules.hand_size - max(0, tricks - self.draws)
        if len(hand) != due:
            raise InputError(f"`hand` has {len(hand)} cards, but at trick {tricks + 1} a player holds {due}.")
        for card in hand:
            with located("hand"):
                self._see(card, _Holding(seat, tricks), "in `hand`")
        own = [card for card, holding in self.needed.items() if holding.seat == seat and card not in self.public]
        for card in (*own, *(card for card, holder in self.public.items() if holder == seat)):
            if card not in self.seen:
                raise InputError(f"you took or sang {self.names[card]}, but it is neither in `hand` nor in `tricks`.")

    def _see(self, card: int, holding: _Holding, place: str) -> None:
        if card in self.seen:
            raise InputError(f"{self.names[card]} is already {self.seen[card]}, and the deck has only one.")
        self.seen[card] = place
        self._need(card, holding)

    def _need(self, card: int, holding: _Holding) -> None:
        if card in self.public:
            holder, why = self.public[card], "took it as the pinta"
        else:
            holder, why = self.needed.setdefault(card, holding).seat, "had it"
        fault = None
        if holder is None:
            fault = "it is the pinta, and still on the table"
        elif holder != holding.seat:
            fault = f"seat {holder} {why}"
        elif shown := self.lacks[holding.seat].get(card):
            fault = f"its card in trick {shown} would then be a revoke"
        if fault:
            raise InputError(f"seat {holding.seat} cannot have {self.names[card]}: {fault}.")

    def _fits(self, card: int, place: int) -> bool:
        if card == self.pinta or place == len(DECK) - 1:
            return card == self.pinta and place == len(DECK) - 1
        if place >= len(self.places):
            return card not in self.needed
        seat, time = self.places[place]
        if card in self.needed:
            return seat == self.needed[card].seat and time <= self.needed[card].time
        return seat != self.position.seat and card not in self.lacks[seat]

    def _pack(self) -> list[int]:
        from scipy.optimize import linear_sum_assignment

        # Where something must give, it is an unknown card, so that the fault is laid on one of those.
        weights = [len(DECK) if card in self.needed or card == self.pinta else 1 for card in DECK]
        _, pack = linear_sum_assignment([[weights[c] * (not self._fits(c, place)) for c in DECK] for place in DECK])
        misfits = [card for place, card in enumerate(pack) if not self._fits(card, place)]
        for card in misfits:
            if card in self.needed:
                seat = self.needed[card].seat
                raise InputError(f"seat {seat} cannot have held {self.names[card]} and all its other cards so soon.")
        if misfits:
            raise InputError(
                f"nobody can be holding {self.names[misfits[0]]}: every seat with room for it has played a trick in a "
                "way that denies it. Check the tricks of the arrastre."
            )
        return list(map(int, pack))
