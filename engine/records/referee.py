"""The referee: plays a record through a game state, and says where it breaks which rule."""

from collections.abc import Mapping
from typing import Any

from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, CardSet
from guinote.engine.game.cards import SUITS, card_name
from guinote.engine.game.scoring import may_sing
from guinote.engine.messages import Message, message, within
from guinote.engine.records.format import Cante, Deal, Record, Trick, parse_record
from guinote.engine.records.history import SWAP, TUTE, Move, PlayedDeal, PlayedTrick, cante_in
from guinote.engine.records.state import GameState

__all__ = ["PlayedDeal", "PlayedTrick", "decline_all", "play_deal", "refereed", "resumed"]  # pickles name the classes


def resumed(record: Mapping[str, Any], moves: int | None = None, seed: int | None = None) -> GameState:
    """A record as JSON holds it, or its first so many `moves`, as a game to play on. `seed` shuffles later deals."""
    where = message("records.record")
    state = refereed(parse_record(record, where, {}), where, open_ended=True)
    return state.rewound(len(state.moves) if moves is None else moves, seed)


def refereed(record: Record, where: object, *, open_ended: bool = False) -> GameState:
    """The game where the record stops. Its `winner` and `score` are checked, if it gives them.

    A declaration that it does not list was declined; but if it is `open_ended`, those after its last card stay open.
    """
    state = GameState(record.rules)
    for number, deal in enumerate(record.deals, 1):
        play_deal(state, deal, within(where, message("records.deal", number=number)))
    closed = state.copy() if open_ended else state
    decline_all(closed)
    if record.winner not in (None, closed.winner):
        found = message("records.not_over" if closed.winner is None else "records.side_wins", side=closed.winner)
        raise error_at(where, message("records.wrong_winner", given=record.winner, found=found))
    if record.score not in (None, closed.score):
        raise error_at(where, message("records.wrong_score", given=list(record.score or ()), found=list(closed.score)))
    return state


def decline_all(state: GameState) -> None:
    """Goes on to the next card."""
    while state.declarations:
        state.declare(state.declarations[0], made=False)


def play_deal(state: GameState, deal: Deal, where: object) -> None:
    """Deals, and plays the tricks. Declarations at the end stay open, unless a trick without cards follows."""
    decline_all(state)
    with located(where):
        state.deal(deal)
    for number, trick in enumerate(deal.tricks, 1):
        place = within(where, message("records.trick", number=number))
        with located(place):
            trick.check_length(state.rules, is_last=number == len(deal.tricks))
        if trick.cards:
            _play_trick(state, trick, place)
        else:
            decline_all(state)


def _at_seat(where: object, seat: int, problem: Message | InputError) -> InputError:
    return error_at(within(where, message("records.seat", number=seat)), problem)


def _play_trick(state: GameState, trick: Trick, where: object) -> None:
    decline_all(state)
    pinta = state.block.pinta
    for card in trick.cards:
        try:
            state.play(card_name(card))
        except InputError as error:
            raise _at_seat(where, state.block.mover, error) from None
    judge = _Judge(state)
    if trick.swap is not None:
        if not state.is_open(trick.swap, SWAP):
            raise _at_seat(where, trick.swap, message("records.no_swap", why=judge.swap(trick.swap, pinta)))
        state.apply(Move(trick.swap, None, SWAP))
    elif SWAP in state.declarations and (trick.cantes or trick.tute is not None):
        state.declare(SWAP, made=False)
    if trick.tute is not None:
        if not state.is_open(trick.tute, TUTE):
            raise _at_seat(where, trick.tute, message("records.no_tute", why=judge.tute(trick.tute)))
        state.apply(Move(trick.tute, None, TUTE))
    for number, cante in enumerate(trick.cantes):
        if not state.is_open(cante.seat, cante_in(cante.suit)):
            why = judge.cante(cante, trick.cantes[:number], trick.tute is not None)
            raise _at_seat(where, cante.seat, message("records.no_cante", suit=SUITS[cante.suit], why=why))
        state.apply(Move(cante.seat, None, cante_in(cante.suit)))


class _Judge:
    """Says why a declaration is not open after the trick that has just been won."""

    def __init__(self, state: GameState) -> None:
        self.state, self.rules, self.block = state, state.rules, state.block
        self.won_by_trick = bool(self.block.vueltas) and state.winner is not None

    def swap(self, seat: int, pinta: CardSet) -> Message:
        if self.rules.swap_seven == "never":
            return message("records.why.no_swaps")
        if not pinta:
            return message("records.why.pinta_drawn")
        if pinta == SEVEN_OF_TRUMPS:
            return message("records.why.pinta_is_seven")
        if not pinta & self.block.settings.swappable:
            return message("records.why.blank_pinta")
        return self._side(seat) or self._too_late() or message("records.why.no_seven")

    def tute(self, seat: int) -> Message:
        if not self.rules.tute:
            return message("records.why.no_tutes")
        return self._singer(seat) or self._too_late() or message("records.why.no_four", figure=self._figure)

    def cante(self, cante: Cante, earlier: list[Cante], after_tute: bool) -> Message:
        if self.state.sota(cante.suit) & self.block.sung or any(each.suit == cante.suit for each in earlier):
            return message("records.why.sung")
        if fault := self._singer(cante.seat):
            return fault
        if after_tute:
            return message("records.why.tute_instead")
        if self.block.settings.one_cante and any(each.seat == cante.seat for each in earlier):
            return message("records.why.one_cante")
        return self._too_late() or message("records.why.no_pair", figure=self._figure)

    @property
    def _figure(self) -> str:
        return self.rules.figures.title()

    def _side(self, seat: int) -> Message | None:
        if seat >= self.rules.players:
            return message("records.why.no_such_seat", last=self.rules.players - 1)
        return message("records.why.other_side", seat=self.block.leader) if (seat - self.block.leader) % 2 else None

    def _singer(self, seat: int) -> Message | None:
        if fault := self._side(seat):
            return fault
        if seat != self.block.leader and not self.rules.partner_sings:
            return message("records.why.not_the_partner")
        trick = len(self.state.deals[-1].tricks) - 1
        return None if may_sing(trick, self.block.settings) else message("records.why.not_in_arrastre")

    def _too_late(self) -> Message | None:
        return message("records.why.too_late") if self.won_by_trick else None
