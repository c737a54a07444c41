"""A game between a person and bundled policies, and the moves that change it."""

import time
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from guinote.engine.errors import InputError
from guinote.engine.messages import message
from guinote.engine.policy.naming import side
from guinote.engine.records.history import Declaration, Move, SeatView
from guinote.engine.records.saved import SavedGame
from guinote.engine.records.state import GameState
from guinote.web.wording import DAMAGED, NOT_OVER

# Replaying a game is most of the work of a move, so the last few states are kept.
_RECENT: deque[tuple[object, GameState]] = deque(maxlen=16)


class Transition(NamedTuple):
    """A move and the other seats' declarations after it, between two views of the person's."""

    before: SeatView
    moves: list[Move]
    after: SeatView


class LiveGame:
    """A saved game, brought back to where it stands."""

    def __init__(self, saved: SavedGame) -> None:
        self._saved, self.seat, self.rules = saved, saved.seat, saved.table
        try:
            self.state = _recent_state(saved) or saved.played()
        except InputError:
            raise InputError(DAMAGED) from None
        self._start = len(self.state.moves) - len(saved.moves)

    @property
    def saved(self) -> SavedGame:
        """As it stands now."""
        saved = with_outcome(self._saved, self.state).changed(moves=self.state.moves[self._start :])
        if saved.record is None:
            _RECENT.append((_course(saved), self.state.copy()))
        return saved

    @property
    def is_open(self) -> bool:
        """Whether the person may go over it."""
        return self.state.winner is not None or self._saved.kind in ("opened", "entered")

    @property
    def can_undo(self) -> bool:
        """Once the next game has been dealt, the coto has counted this one."""
        own = self.state.moves[self._start :]
        return self._saved.following is None and any(move.seat == self.seat for move in own)

    def sequel(self, id: str, seed: int) -> SavedGame:
        """The next game at this table."""
        games, cotos, ends = self.saved.standing
        if ends is None:
            raise InputError(NOT_OVER)
        old = self._saved
        return SavedGame(
            id=id,
            rules=old.rules,
            seed=seed,
            mano=self.state.next_mano,
            seat=old.seat,
            partner=old.partner,
            rival=old.rival,
            games=(games[0], games[1]) if ends == "game" else (0, 0),
            cotos=(0, 0) if ends == "match" else (cotos[0], cotos[1]),
            helped=False,
        )

    def play(self, card: str) -> list[Transition]:
        """The person's card, and all that follows until it is their turn again."""
        return [self._apply(Move(self.seat, card)), *self.others()]

    def declare(self, declaration: Declaration) -> list[Transition]:
        return [self._apply(Move(self.seat, None, declaration)), *self.others()]

    def decline(self) -> list[Transition]:
        """Pass on what the person is offered now."""
        if not (offers := self.state.view(self.seat).declarations):
            raise InputError(message("There is no cante or swap to pass on. Play a card."))
        return [*(self._apply(Move(self.seat, None, offer, False)) for offer in offers), *self.others()]

    def undo(self) -> None:
        """Go back to before the person's last move. Offers that they declined together come back together."""
        if not self.can_undo:
            raise InputError(message("There is no move of yours to take back."))
        moves = self.state.moves
        last = max(index for index, move in enumerate(moves) if move.seat == self.seat)
        while last > self._start and all(
            move.seat == self.seat and not move.made for move in moves[last - 1 : last + 1]
        ):
            last -= 1
        self.state, self._saved = self.state.rewound(last), self._saved.changed(helped=True)

    def others(self) -> Iterator[Transition]:
        """Let the policies move until it is the person's turn."""
        while move := self._suggestion():
            yield self._apply(move)

    def _suggestion(self) -> Move | None:
        if (mover := self.state.to_move) is None or mover == self.seat:
            return None
        return self.state.suggestion(_side(self._saved.rival if (mover - self.seat) % 2 else self._saved.partner))

    def _apply(self, move: Move) -> Transition:
        """No view is taken while another seat has yet to answer, since the wait would betray what it holds."""
        before, first = self.state.view(self.seat), len(self.state.moves)
        self.state.apply(move)
        while self.state.declarations and (answer := self._suggestion()):
            self.state.apply(answer)
        return Transition(before, [each for each in self.state.moves[first:] if each.made], self.state.view(self.seat))


def _course(saved: SavedGame) -> object:
    return saved.rules, saved.seed, saved.mano, saved.seat, saved.record, saved.moves


def _recent_state(saved: SavedGame) -> GameState | None:
    return next((state.copy() for course, state in _RECENT.copy() if course == _course(saved)), None)


def with_outcome(saved: SavedGame, state: GameState) -> SavedGame:
    """With what a list shows of a game that has just come to this state."""
    won = None if state.winner is None else state.winner == saved.seat % 2
    return saved.changed(score=tuple(ours_first(state.score, saved.seat)), won=won, time=time.time())


def ours_first(score: tuple[int, int], seat: int) -> list[int]:
    """A score by side, as a seat counts it."""
    return [score[seat % 2], score[1 - seat % 2]]


_side = cache(side)
