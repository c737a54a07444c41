"""The game state: one game in progress, played a move at a time as one row of a `StateBatch`."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import Any, Self

import numpy as np

from guinote.engine.errors import InputError
from guinote.engine.game import scoring
from guinote.engine.game.card_sets import SOTAS, CardSet, count, index_of, points, suit_of
from guinote.engine.game.cards import SUITS, TRUMP_SUIT, CardMap, card_map, card_name, parse_card, parse_suit
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import PASS, TUTES
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.opcodes import rule_of
from guinote.engine.kernel.structs import Batch
from guinote.engine.messages import Message, message
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import Row, StateBatch, partner_at, undecided
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.records.format import Cante, Deal, Trick, pack_of
from guinote.engine.records.history import (
    SWAP,
    TUTE,
    Declaration,
    Move,
    PlayedDeal,
    PlayedTrick,
    SeatView,
    cante_in,
    record_of,
)
from guinote.engine.table import Table, dealer_of

REVOKES = {
    "beat": message("{card} is a revoke: in the arrastre the seat must beat the trick (`must_beat`), with {legal:or}."),
    "follow": message("{card} is a revoke: in the arrastre the seat must follow suit, with {legal:or}."),
    "trump": message("{card} is a revoke: in the arrastre the seat must trump, with {legal:or}."),
}

_WRONG_DEALER = message("seat {seat} is the dealer, but with `next_dealer` set to {rule} seat {due} deals.")
_OUT_OF_TURN = message("it is seat {mover}'s turn, not seat {seat}'s.")
_DEAL_OVER = message("{card} is played after the deal is over.")
_GAME_OVER = message("{card} is played after the game is over.")


class GameState:
    """A game as far as it has been played. Cards are real names, and side 0 has the even seats.

    A move is a card, or a declaration made or declined. `moves` lists those so far, and `deals` tells them by trick.
    Start one with `seeded`; or with no more than the rules, and `deal` it its cards; or with `referee.resumed`.
    """

    batch: StateBatch  # the last deal, as its only row
    row: Row  # the same, in plain numbers
    cards: CardMap  # of the last deal

    def __init__(self, rules: Rules, carried: tuple[int, int] | None = None) -> None:
        """With a score `carried`, the game is joined in the vueltas."""
        self.rules, self.carried = rules, carried
        self.deals: list[PlayedDeal] = []
        self.moves: list[Move] = []
        self._seed: int | None = None
        self._game = 0
        self.made = self._declined = PASS  # this moment's declarations so far, which the batch has yet to take
        self._open: list[Move] = []  # the declarations of this moment that are still to be answered

    @classmethod
    def seeded(cls, rules: Rules, seed: int, game: int = 0, mano: int = 0) -> Self:
        """Game number `game` of a seed, with the shuffles that `simulate` has. It deals its own vueltas."""
        state = cls(rules)
        state._seed, state._game = seed, game
        state._shuffle(seed, mano)
        return state

    def copy(self) -> Self:
        """The same game, to be played on apart."""
        other = copy(self)
        other.deals = [replace(deal, tricks=deal.tricks.copy()) for deal in self.deals]
        other.moves, other._open = self.moves.copy(), self._open.copy()
        if self.deals:
            other.batch = self.batch.copy()
        return other

    def rewound(self, moves: int, seed: int | None = None) -> Self:
        """The game after only so many of its moves. Deals still to come are shuffled from `seed`, or from its own."""
        other, deals = type(self)(self.rules, self.carried), iter(self.deals)
        other._seed, other._game = self._seed, self._game
        for move in (*self.moves[:moves], None):
            if other.deal_due and (deal := next(deals, None)):
                other.deal(deal.recorded)
            if move:
                other._make(move)
        other._seed = self._seed if seed is None else seed
        other._deal_if_due()
        return other

    def to_record(self) -> dict[str, Any]:
        """The game so far, as JSON holds a record. It has every hand and the stock."""
        return record_of(self.rules, self.deals, self.winner, self.score)

    @property
    def winner(self) -> int | None:
        return self.row.winner if self.deals else None

    @property
    def score(self) -> tuple[int, int]:
        return self.row.score if self.deals else self.carried or (0, 0)

    @property
    def next_mano(self) -> int:
        """Once a deal is over, who leads the next, or the next game."""
        return self.row.next_mano

    @property
    def deal_due(self) -> bool:
        """Whether it waits for `deal`, as a game with a seed never does."""
        return not self.deals or (self.batch.ended and self.winner is None)

    @property
    def to_play(self) -> int | None:
        """The seat that plays the next card, once any declarations are answered."""
        return self.row.mover if self.deals and not self.batch.ended else None

    @property
    def to_move(self) -> int | None:
        """The seat that must now play a card or answer a declaration. None if the game is over, or a deal is due."""
        return self._open[0].seat if self._open else self.to_play

    @property
    def legal(self) -> list[str]:
        """The cards that `to_move` may play: none while a declaration is open."""
        return [] if self._open or self.to_play is None else self.cards.names_of(int(self.batch.legal_actions()[0]))

    @property
    def declarations(self) -> list[Declaration]:
        """Those that `to_move` must now make or decline, in any order."""
        own = takewhile(lambda offer: offer.seat == self.to_move, self._open)
        return [offer.declaration for offer in own if offer.declaration]

    def is_open(self, seat: int, declaration: Declaration) -> bool:
        """Whether a seat may declare this now, or as soon as its partner has answered."""
        return Move(seat, declaration=declaration) in self._open

    def hand(self, seat: int) -> list[str]:
        return self.cards.names_of(self.row.hands[seat])

    def view(self, seat: int) -> SeatView:
        """What one seat knows."""
        row, names = self.row, self.cards.names_of
        deals = tuple(deal.seen() for deal in self.deals)
        tricks, moving = deals[-1].tricks, seat == self.to_move
        held = tuple(map(count, row.hands))
        return SeatView(
            seat=seat,
            hand=tuple(self.hand(seat)),
            legal=tuple(self.legal) if moving else (),
            declarations=tuple(self.declarations) if moving else (),
            to_play=self.to_play,
            trump=SUITS[self.cards.trump][0],
            pinta=names(row.pinta)[0] if row.pinta else None,
            stock=40 - sum(held) - sum(len(trick.cards) for trick in tricks),
            arrastre=not row.pinta,
            vueltas=bool(self.batch.vueltas),
            table=tricks[-1].cards if tricks and tricks[-1].winner is None else (),
            held=held,
            shown=tuple(tuple(names(hand & row.shown)) for hand in row.hands),
            score=self.score,
            winner=self.winner,
            deals=deals,
        )

    def action(self, move: Move) -> int:
        """What stands for a move in the `batch`, if it is made now."""
        if move.declaration is None:
            return 1 << self.cards.kernel[parse_card(move.card)]
        if move.declaration.suit:
            return self.sota(parse_suit(move.declaration.suit))
        return scoring.SWAP if move.declaration == SWAP else scoring.TUTE << self.row.position_of(move.seat)

    def sota(self, suit: int) -> CardSet:
        """The kernel card that sings with the Rey of a real suit."""
        return SOTAS & suit_of(1 << self.cards.kernel[suit])

    def suggestion(self, policy: SideLike) -> Move:
        """What a policy would do as `to_move`, for `apply`. It knows what that seat knows, unless it has `peek`."""
        seat, action = self._mover(), int(self._asked(side(policy)).actions()[0])
        if self._open:
            return self._open[0]._replace(made=bool(action & self.action(self._open[0])))
        return Move(seat, self.cards.names[index_of(action)])

    def reason(self, policy: SideLike) -> str | None:
        """The name of the rule behind the card of `suggestion`. None while a declaration is open."""
        seat, who = self._mover(), side(policy)
        if self._open:
            return None
        asked = self._asked(who)
        player = player_of(who.policies[partner_at(np.array(seat), asked[at.SEATING])[0] % len(who.policies)])
        return player.reasons[rule_of(int(asked[at.CHOICE][0]))]

    def _asked(self, who: Side) -> StateBatch:
        dealer = _dealer(self.rules, who)
        asked = self.batch.under(dealer.program)
        if dealer.overrule:
            dealer.overrule(asked)
        return asked

    def fault(self, card: str) -> Message | None:
        """Why `to_move` may not play a card, or None if it may."""
        real = parse_card(card)
        name = card_name(real)
        if self.to_play is None:
            return _DEAL_OVER(card=name) if self.winner is None else _GAME_OVER(card=name)
        if self._open:
            return message("{card} must wait: first make or decline what may be declared.", card=name)
        chosen, legal = 1 << self.cards.kernel[real], int(self.batch.legal_actions()[0])
        if chosen & legal:
            return None
        if not chosen & self.row.hands[self.to_play]:
            return message("{card} is not held: that seat does not have it in hand.", card=name)
        duty = "beat" if chosen & suit_of(legal) else "follow" if legal & self.row.led else "trump"
        return REVOKES[duty](card=name, legal=[*self.legal])

    def play(self, card: str) -> None:
        """Plays a card for `to_move`."""
        self.apply(Move(self.to_move or 0, card))

    def declare(self, declaration: Declaration, made: bool = True) -> None:
        """Makes one of `declarations` for `to_move`, or declines it."""
        self.apply(Move(self._mover(), None, declaration, made))

    def apply(self, move: Move) -> None:
        """Makes a move. One that is not allowed raises an `InputError`, and changes nothing."""
        if move.card is not None:
            if self.to_move not in (None, move.seat):
                raise InputError(_OUT_OF_TURN(seat=move.seat, mover=self.to_move))
            if fault := self.fault(move.card):
                raise InputError(fault)
        elif move._replace(made=True) not in self._open:
            raise InputError(message("seat {seat} cannot declare that now.", seat=move.seat))
        self._make(move)
        self._deal_if_due()

    def deal(self, deal: Deal) -> None:
        """Begins the next deal with these cards. Its tricks are not read."""
        pack, players = pack_of(deal, self.rules), self.rules.players
        if self.winner is not None:
            raise InputError(message("side {side} has already won the game. Remove this deal.", side=self.winner))
        if not self.deal_due:
            raise InputError(message("the deal before this one is not finished. Add its missing tricks."))
        if self.deals and deal.dealer != (due := (self.next_mano - 1) % players):
            raise InputError(_WRONG_DEALER(seat=deal.dealer, rule=self.rules.next_dealer, due=due))
        number, self.cards = self._next_deal, card_map(deal.pinta % len(SUITS), self.rules.figures)
        kernel_pack, mano = [self.cards.kernel[card] for card in pack], (deal.dealer + 1) % players
        first_mano = (self.deals[0].recorded.dealer + 1) % players if self.deals else mano
        self.batch = batch = StateBatch.dealt(self.rules, [kernel_pack], mano, self.score, number)
        batch[at.TRUMP], batch[at.GAME], batch[at.SEATING] = self.cards.trump, self._game, 2 * self._game - first_mano
        if self._seed is not None:
            batch[at.KEY] = _shuffled(self.rules, self._seed, self._game, number).keys
        self.row = batch.row()
        self.deals.append(PlayedDeal(deal, [self.hand(seat) for seat in range(players)]))

    @property
    def _next_deal(self) -> int:
        return len(self.deals) + (self.carried is not None)

    def _deal_if_due(self) -> None:
        if self._seed is not None and self.deal_due:
            self._shuffle(self._seed, self.next_mano if self.deals else 0)

    def _shuffle(self, seed: int, mano: int) -> None:
        shuffle = _shuffled(self.rules, seed, self._game, self._next_deal)
        real = card_map(int(shuffle.trumps[0]), self.rules.figures).real
        self.deal(Deal.of([real[card] for card in shuffle.pack()[0]], mano, self.rules))

    def _mover(self) -> int:
        if (seat := self.to_move) is None:
            raise InputError(message("nobody is to move: the game is over, or a deal is due."))
        return seat

    def _make(self, move: Move) -> None:
        if move.card is None:
            self._answer(move)
        else:
            real = parse_card(move.card)
            move = Move(move.seat, card_name(real))
            self._play(move.seat, real)
        self.moves.append(move)
        self._open = self._offers()
        while self.batch.declaring and not self._open:
            self._step(self.made)
            self._open = self._offers()
        if self.score != self.deals[-1].tricks[-1].score:
            self._amend(score=self.score)

    def _step(self, action: int) -> None:
        self.batch.step(action)
        self.row, self.made, self._declined = self.batch.row(), PASS, PASS

    def _amend(self, **changes: Any) -> None:
        """Copies share their tricks, so the last one is replaced and never changed."""
        tricks = self.deals[-1].tricks
        tricks[-1] = replace(tricks[-1], **changes)

    def _play(self, seat: int, real: int) -> None:
        batch, tricks, before = self.batch, self.deals[-1].tricks, self.score
        if not batch.position:
            tricks.append(PlayedTrick(Trick.model_construct(cards=[], cantes=[]), batch.trick >= batch.settings.draws))
        so_far = tricks[-1]
        recorded = so_far.recorded.model_copy(update={"cards": [*so_far.recorded.cards, real]})
        self._amend(recorded=recorded, seats=[*so_far.seats, seat], hands=[*so_far.hands, self.hand(seat)])
        self._step(1 << self.cards.kernel[real])
        if not batch.position:
            worth = points(self.row.table, batch.settings.points_table)
            self._amend(winner=self.row.leader, points=worth, bonus=sum(self.score) - sum(before) - worth)

    def _offers(self) -> list[Move]:
        """Tutes come first, since one ends the game. The winner sings before the partner, and the cuarenta first."""
        if not self.batch.declaring or not self.batch[at.OPEN][0]:
            return []
        legal, players = int(self.batch.legal_actions(made=self.made)[0]) & ~self._declined, self.rules.players
        seats = [(self.row.leader + position) % players for position in range(0, players, 2)]
        cantes = [cante_in(self.cards.real[suit] % len(SUITS)) for suit in (TRUMP_SUIT, *range(TRUMP_SUIT))]
        moves = [Move(seat, None, TUTE) for seat in seats]
        moves += (Move(seat, None, declaration) for seat in seats for declaration in (SWAP, *cantes))
        return [move for move in moves if self.action(move) & legal & (self.row.hands[move.seat] | TUTES)]

    def _answer(self, move: Move) -> None:
        """The kernel takes all of a moment's declarations together, so they wait until the last is answered."""
        assert move.declaration
        if not move.made:
            self._declined |= self.action(move)
            return
        self.made |= self.action(move)
        trick = self.deals[-1].tricks[-1].recorded
        if move.declaration == SWAP:
            change: dict[str, Any] = {"swap": move.seat}
        elif move.declaration == TUTE:
            change = {"tute": move.seat, "cantes": []}
        else:
            cante = Cante.model_construct(seat=move.seat, suit=parse_suit(move.declaration.suit))
            change = {"cantes": [*trick.cantes, cante]}
        self._amend(recorded=trick.model_copy(update=change))


@lru_cache(maxsize=64)
def _dealer(rules: Rules, who: Side) -> Dealer:
    return dealer_of(Table(rules, (who, who)))


def _shuffled(rules: Rules, seed: int, game: int, deal: int) -> StateBatch:
    """The shuffle that every table has for that deal of that game of a seed."""
    batch = Batch(seed, game, 0, deal, np.zeros((at.SUMMARY_END, 1), np.int16))
    return StateBatch.seeded(rules, undecided(), batch, np.zeros(1, np.int64))
