"""A witness for a deal told by one player: a game in which it could have happened, found by bipartite matching.

The hidden cards of that game are made up. They let the referee check the tricks, and advice never looks at them.
"""

from functools import partial
from typing import NamedTuple

from guinote.engine.errors import InputError, located
from guinote.engine.game.card_sets import REYES, SEVEN_OF_TRUMPS, SOTAS, CardSet, index_of, suit_of
from guinote.engine.game.cards import DECK, SUITS, card_map, card_set, cards_in
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import PASS, swap_precedes_draw
from guinote.engine.messages import Message, message
from guinote.engine.play.state import StateBatch
from guinote.engine.records.format import Cante, Deal, Trick
from guinote.engine.records.positions import Position, Told, TypedGame
from guinote.engine.records.referee import naming_assumed_rules, play_deal
from guinote.engine.records.state import GameState

SEVEN = index_of(SEVEN_OF_TRUMPS)

_NO_SUCH_SEAT = message("there is no seat {seat}: counting from mano, the seats are 0 to {last}.")
_NO_SUCH_TRICK = message("a cante or swap is after trick {number}, which is not in `tricks`.")
_DREW_TOO_MANY = message(
    "`drew` goes on to {card}, but there was no draw for it. List one card for each trick, while the stock lasts."
)
_DEALT_SIZE = message("`dealt` has {cards} cards, but a player is dealt {size}.")
_DEALERS_PINTA = message("with no stock the dealer keeps the pinta, so {card} belongs in `dealt`.")
_NOT_IN_HAND = message(
    "{card} falls to you, seat {seat}, but by `dealt` and `drew` you then hold {hand}. Check the card, and that the "
    "trick starts with the winner of the one before."
)
_CANNOT_DECLARE = message("your swap or cante needs {card}, but by `dealt` and `drew` you then hold {hand}.")
_LAST_DRAW = message("you drew last, so you took {due} from the table, and `drew` has {card}.")
_DREW_TOO_FEW = message("you drew a card after this trick, and `drew` has no more. List every card drawn, in order.")
_DREW_AGAIN = message("`drew` has {card} after this trick, but it is already {place}.")
_HAND_SIZE = message(
    "`hand` has {cards} cards, but at trick {trick} a player holds {due}. Write ? for each card that you leave open."
)
_LOST = message("you took or sang {card}, but it is neither in `hand` nor in `tricks`.")
_SEEN_AGAIN = message("{card} is already {place}, and the deck has only one.")
_CANNOT_HAVE = message("seat {seat} cannot have {card}: {why}.")
_TOO_SOON = message("seat {seat} cannot have held {card} and all its other cards so soon.")
_HOMELESS = message(
    "nobody can be holding {card}: every seat with room for it has played a trick in a way that denies it. Check "
    "the tricks of the arrastre."
)
_NOT_YOUR_TURN = message(
    "after trick {tricks} as written, seat {mover} is to play, and `seat` is {seat}. Count the seats from mano, who "
    "is 0, and list the cards up to your turn."
)


class Witness(NamedTuple):
    """`state` rests where the tricks stop, with any declarations after them still open."""

    state: GameState
    named: CardSet  # of the teller's hand, the kernel cards that are not made up
    before_draw: bool  # the hand was told before the last draw, when the 7 can still be swapped


def witness(told: Position | TypedGame, where: object, *, at_own_turn: bool) -> Witness:
    """If `at_own_turn`, the teller must be the next to play, unless no card has been played or it may declare."""
    return naming_assumed_rules(partial(_witness, where=where, at_own_turn=at_own_turn), told)


def _witness(told: Position | TypedGame, where: object, at_own_turn: bool) -> Witness:
    with located(where):
        constraints = _Constraints(told)
        deal = constraints.deal(at_own_turn)
    carried = told.carried and (told.carried[told.seat % 2], told.carried[1 - told.seat % 2])
    state = GameState(told.rules, carried)
    play_deal(state, deal, where)
    return Witness(state, card_set(constraints.hand), constraints.before_draw)


def _trick(number: int) -> Message:
    return message("trick {number}", number=number)


def _tricks(told: Told, rules: Rules) -> list[Trick]:
    """The tricks, each with what was declared after it."""
    swaps = [told.swap] if told.swap else []
    for seat in (told.seat, *(each.seat for each in (*told.cantes, *swaps))):
        if seat >= rules.players:
            raise InputError(_NO_SUCH_SEAT(seat=seat, last=rules.players - 1))
    for declared in (*told.cantes, *swaps):
        if declared.after > len(told.tricks):
            raise InputError(_NO_SUCH_TRICK(number=declared.after))
    tricks = [
        Trick.model_construct(
            cards=cards,
            swap=next((swap.seat for swap in swaps if swap.after == number), None),
            cantes=[Cante.model_construct(seat=c.seat, suit=c.suit) for c in told.cantes if c.after == number],
        )
        for number, cards in enumerate(told.tricks, 1)
    ]
    for number, trick in enumerate(tricks, 1):
        with located(_trick(number)):
            trick.check_length(rules, is_last=number == len(tricks))
    return tricks


class _Holding(NamedTuple):
    """A seat, and a time in tricks completed."""

    seat: int
    time: int


class _Constraints:
    """Works out who must have held which kernel cards by when, and finds a pack that agrees."""

    def __init__(self, told: Position | TypedGame) -> None:
        self.told, self.rules, self.seat = told, told.rules, told.seat
        rules, self.cards = self.rules, card_map(told.pinta % len(SUITS), self.rules.figures)
        self.names, self.pinta = self.cards.names, self.cards.kernel[told.pinta]
        self.table = StateBatch.midway(rules, 0)  # says who plays each card, and what that gives away
        self.draws = self.table.settings.draws
        self.places = [_Holding(seat, 0) for seat in range(rules.players) for _ in range(rules.hand_size)]  # so far
        self.needed: dict[int, _Holding] = {}  # who had each card, at the latest by when
        self.public: dict[int, int | None] = {self.pinta: None if self.draws else rules.players - 1}  # and who has it
        self.seen: dict[int, Message] = {}
        self.lacks: list[dict[int, int]] = [{} for _ in range(rules.players)]  # and the trick that showed it
        self.hand: list[int] = []  # of a typed game, as it stands after each card
        self.unnamed = 0
        self.before_draw = False

    def deal(self, at_own_turn: bool) -> Deal:
        tricks = _tricks(self.told, self.rules)
        if isinstance(self.told, TypedGame):
            self._note_dealt(self.told)
        for number, trick in enumerate(tricks, 1):
            with located(_trick(number)):
                self._follow(trick, number)
                if len(trick.cards) == self.rules.players:
                    self._close(trick, number, is_last=number == len(tricks))
        if at_own_turn:
            self._check_turn()
        if isinstance(self.told, Position):
            self._note_hand(self.told, swapped=bool(self.told.swap))
        elif (extra := len(self.told.drew) - min(self.table.trick, self.draws)) > 0:
            raise InputError(_DREW_TOO_MANY(card=self.names[self._drawn(self.told)[-extra]]))
        return Deal.of([self.cards.real[card] for card in self._pack()], 0, self.rules, tricks)

    def _drawn(self, told: TypedGame) -> list[int]:
        return [self.cards.kernel[card] for card in told.drew]

    def _note_dealt(self, told: TypedGame) -> None:
        if len(told.dealt) != self.rules.hand_size:
            raise InputError(_DEALT_SIZE(cards=len(told.dealt), size=self.rules.hand_size))
        self.hand = [self.cards.kernel[card] for card in told.dealt]
        with located("dealt"):
            for card in self.hand:
                self._need(card, _Holding(self.seat, 0))
        if self.public[self.pinta] == self.seat and self.pinta not in self.hand:
            raise InputError(_DEALERS_PINTA(card=self.names[self.pinta]))

    def _follow(self, trick: Trick, number: int) -> None:
        for real in trick.cards:
            seat, card = self.table.row().mover, self.cards.kernel[real]
            self._see(card, _Holding(seat, number - 1), message("in trick {number}", number=number))
            if isinstance(self.told, TypedGame) and seat == self.seat:
                self._spend(
                    card,
                    _NOT_IN_HAND,
                )
                self.hand.remove(card)
            self.table.step(1 << card)
            for other in cards_in(self.table.row().lacks[seat]):
                self.lacks[seat].setdefault(other, number)
        while self.table.declaring:
            self.table.step(PASS)

    def _spend(self, card: int, wording: Message) -> None:
        if card not in self.hand:
            hand = " ".join(self.cards.names_of(card_set(self.hand)))
            raise InputError(wording(card=self.names[card], seat=self.seat, hand=hand))

    def _close(self, trick: Trick, number: int, is_last: bool) -> None:
        """Notes the swap, the draw and the cantes that follow a trick."""
        players, typed = self.rules.players, isinstance(self.told, TypedGame)
        draws_late = swap_precedes_draw(number - 1, self.table.settings)
        if number <= self.draws:
            self.places += [_Holding((self.table.row().leader + place) % players, number) for place in range(players)]
        if typed and number <= self.draws and not draws_late:
            self._draw(number, is_last)
        if trick.swap is not None and number <= self.draws and self.pinta != SEVEN:
            self._need(SEVEN, _Holding(trick.swap, number - draws_late))
            self.public = {self.pinta: trick.swap, SEVEN: None}
            if typed and trick.swap == self.seat:
                self._spend(SEVEN, _CANNOT_DECLARE)
                self.hand[self.hand.index(SEVEN)] = self.pinta
        if number == self.draws:
            self.public[SEVEN if SEVEN in self.public else self.pinta] = self.places[-1].seat
        if typed and draws_late:
            self._draw(number, is_last)
        for cante in trick.cantes:
            for card in cards_in((REYES | SOTAS) & suit_of(1 << self.cards.kernel[cante.suit])):
                if typed and cante.seat == self.seat:
                    self._spend(
                        card,
                        _CANNOT_DECLARE,
                    )
                self._need(card, _Holding(cante.seat, number))

    def _draw(self, number: int, is_last: bool) -> None:
        """The teller's draw. It may be left out after the last trick told, or if it is the card that lay face up."""
        assert isinstance(self.told, TypedGame)
        drawn = self._drawn(self.told)[number - 1 : number]
        if number == self.draws and self.places[-1].seat == self.seat:
            face_up = SEVEN if SEVEN in self.public else self.pinta
            if drawn not in ([], [face_up]):
                raise InputError(_LAST_DRAW(due=self.names[face_up], card=self.names[drawn[0]]))
            drawn = [face_up]
        if not drawn and not is_last:
            raise InputError(_DREW_TOO_FEW)
        self.unnamed += not drawn
        for card in drawn:
            if card in self.seen or card in self.hand:
                place = self.seen.get(card, message("in your hand"))
                raise InputError(_DREW_AGAIN(card=self.names[card], place=place))
            with located("drew"):
                self._need(card, _Holding(self.seat, number))
            self.hand.append(card)

    def _check_turn(self) -> None:
        row = self.table.row()
        may_declare = not self.table.position and row.position_of(self.seat) % 2 == 0
        if self.table.cards_played and self.seat != row.mover and not may_declare:
            raise not_your_turn(self.told, row.mover)

    def _note_hand(self, told: Position, swapped: bool) -> None:
        tricks = self.table.trick
        due = self.rules.hand_size - max(0, tricks - self.draws)
        self.hand = [self.cards.kernel[card] for card in told.hand.cards]
        at_last_draw = self.table.cards_played == self.draws * self.rules.players > 0 and not swapped
        self.before_draw = at_last_draw and told.hand.size == due - 1 and SEVEN in self.hand
        if told.hand.size != due - self.before_draw:
            raise InputError(_HAND_SIZE(cards=told.hand.size, trick=tricks + 1, due=due))
        self.unnamed = due - len(self.hand)
        for card in self.hand:
            with located("hand"):
                self._see(card, _Holding(self.seat, tricks - self.before_draw), message("in `hand`"))
        own = [card for card, holding in self.needed.items() if holding.seat == self.seat and card not in self.public]
        for card in (*own, *(card for card, holder in self.public.items() if holder == self.seat)):
            if card not in self.seen:
                if len(self.hand) == told.hand.size:
                    raise InputError(_LOST(card=self.names[card]))
                self.hand.append(card)

    def _see(self, card: int, holding: _Holding, place: Message) -> None:
        if card in self.seen:
            raise InputError(_SEEN_AGAIN(card=self.names[card], place=self.seen[card]))
        self.seen[card] = place
        self._need(card, holding)

    def _need(self, card: int, holding: _Holding) -> None:
        if card in self.public:
            holder, why = self.public[card], message("seat {seat} took it as the pinta")
        else:
            holder, why = self.needed.setdefault(card, holding).seat, message("seat {seat} had it")
        fault = None
        if holder is None:
            fault = message("it is the pinta, and still on the table")
        elif holder != holding.seat:
            fault = why(seat=holder)
        elif shown := self.lacks[holding.seat].get(card):
            fault = message("its card in trick {number} would then be a revoke", number=shown)
        if fault:
            raise InputError(_CANNOT_HAVE(seat=holding.seat, card=self.names[card], why=fault))

    def _fits(self, card: int, place: int) -> bool:
        if card == self.pinta or place == len(DECK) - 1:
            return card == self.pinta and place == len(DECK) - 1
        if place >= len(self.places):
            return card not in self.needed
        seat, time = self.places[place]
        if card in self.needed:
            return seat == self.needed[card].seat and time <= self.needed[card].time
        return (seat != self.seat or self.unnamed > 0) and card not in self.lacks[seat]

    def _pack(self) -> list[int]:
        """By augmenting paths. scipy has them too, but takes a quarter of the time for advice to import."""
        room = [[place for place in DECK if self._fits(card, place)] for card in DECK]
        pack: dict[int, int] = {}

        def placed(card: int, tried: set[int]) -> bool:
            for place in sorted(room[card], key=pack.__contains__):
                if place not in tried:
                    tried.add(place)
                    if place not in pack or placed(pack[place], tried):
                        pack[place] = card
                        return True
            return False

        # The unknown cards go last, so that where something must give, the fault is laid on one of those.
        for card in (*self.needed, *(card for card in DECK if card not in self.needed)):
            if placed(card, set()):
                continue
            if card in self.needed:
                raise InputError(_TOO_SOON(seat=self.needed[card].seat, card=self.names[card]))
            raise InputError(_HOMELESS(card=self.names[card]))
        return [pack[place] for place in DECK]


def not_your_turn(told: Told, mover: int) -> InputError:
    return InputError(_NOT_YOUR_TURN(tricks=len(told.tricks), mover=mover, seat=told.seat))
