"""A game between a person and bundled policies: what is saved of it, and the moves that change it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple, Self

from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.messages import message
from guinote.engine.policy.naming import side
from guinote.engine.records.history import Declaration, Move, SeatView
from guinote.engine.records.referee import resumed
from guinote.engine.records.state import GameState


class Beat(NamedTuple):
    """A move and the other seats' declarations after it, between two views of the person's."""

    before: SeatView
    moves: list[Move]
    after: SeatView


@dataclass(frozen=True, kw_only=True)
class SavedGame:
    """All that it takes to go on, as JSON holds it. The seed and the record tell every card, so neither is ever sent.

    It begins from the seed's shuffle, or else after the first `start` moves of a record. The person has `seat`.
    """

    id: str
    version: int = 0  # goes up with every change, so that a move made on an older table can be refused
    rules: dict[str, Any]
    seed: int
    mano: int = 0
    record: dict[str, Any] | None = None
    start: int = 0
    moves: list[Any] = field(default_factory=list)
    seat: int = 0
    partner: str = "master"
    rival: str = "master"
    name: str | None = None  # of the file that it was opened from, to be reviewed and not played
    games: list[int] = field(default_factory=lambda: [0, 0])  # won before this one in the coto, ours first
    cotos: list[int] = field(default_factory=lambda: [0, 0])
    following: str | None = None  # the next game's id
    score: list[int] = field(default_factory=lambda: [0, 0])  # this and `won` spare a list of games from replaying them
    won: bool | None = None

    @classmethod
    def of(cls, state: GameState, **details: Any) -> Self:
        """A game that begins where `state` stands."""
        return cls(rules=state.rules.to_dict(), record=state.to_record(), start=len(state.moves), **details)


class Tally(NamedTuple):
    """Games won in this coto and cotos won, ours first, and the most that the game has ended."""

    games: list[int]
    cotos: list[int]
    ends: Literal["game", "coto", "match"] | None


class Game:
    """A saved game, brought back to where it stands."""

    def __init__(self, saved: SavedGame) -> None:
        self._saved, self.seat = saved, saved.seat
        self.rules: Rules = as_rules(saved.rules)
        if saved.record is None:
            self.state = GameState.seeded(self.rules, saved.seed, mano=saved.mano)
        else:
            self.state = resumed(saved.record, saved.start, None if saved.name else saved.seed)
        for seat, card, declaration, made in saved.moves:
            self.state.apply(Move(seat, card, declaration and Declaration(*declaration), made))

    @property
    def saved(self) -> SavedGame:
        """As it stands now."""
        winner, moves = self.state.winner, self.state.moves[self._saved.start :]
        won = None if winner is None else winner == self.seat % 2
        return replace(self._saved, moves=moves, score=ours_first(self.state.score, self.seat), won=won)

    @property
    def is_open(self) -> bool:
        """Whether the person may see every card."""
        return self.state.winner is not None or self._saved.name is not None

    @property
    def can_undo(self) -> bool:
        """Once the next game has been dealt, the coto has counted this one."""
        own = self.state.moves[self._saved.start :]
        return self._saved.following is None and any(move.seat == self.seat for move in own)

    @property
    def tally(self) -> Tally:
        games, cotos = self._saved.games.copy(), self._saved.cotos.copy()
        if self.state.winner is None:
            return Tally(games, cotos, None)
        winner = (self.state.winner - self.seat) % 2
        games[winner] += 1
        if games[winner] < self.rules.games_per_coto:
            return Tally(games, cotos, "game")
        cotos[winner] += 1
        return Tally(games, cotos, "coto" if cotos[winner] < self.rules.cotos_to_win else "match")

    def sequel(self, id: str, seed: int) -> SavedGame:
        """The next game at this table."""
        games, cotos, ends = self.tally
        if ends is None:
            raise InputError(message("The game is not over yet. Finish it first."))
        old = self._saved
        return SavedGame(
            id=id,
            rules=old.rules,
            seed=seed,
            mano=self.state.next_mano,
            seat=old.seat,
            partner=old.partner,
            rival=old.rival,
            games=games if ends == "game" else [0, 0],
            cotos=[0, 0] if ends == "match" else cotos,
        )

    def play(self, card: str) -> list[Beat]:
        """The person's card, and all that follows until it is their turn again."""
        return [self._beat(Move(self.seat, card)), *self.others()]

    def declare(self, declaration: Declaration) -> list[Beat]:
        return [self._beat(Move(self.seat, None, declaration)), *self.others()]

    def decline(self) -> list[Beat]:
        """Pass on what the person is offered now."""
        if not (offers := self.state.view(self.seat).declarations):
            raise InputError(message("There is no cante or swap to pass on. Play a card."))
        return [*(self._beat(Move(self.seat, None, offer, False)) for offer in offers), *self.others()]

    def undo(self) -> None:
        """Go back to before the person's last move. Offers that they declined together come back together."""
        if not self.can_undo:
            raise InputError(message("There is no move of yours to take back."))
        moves = self.state.moves
        last = max(index for index, move in enumerate(moves) if move.seat == self.seat)
        while last > self._saved.start and all(
            move.seat == self.seat and not move.made for move in moves[last - 1 : last + 1]
        ):
            last -= 1
        self.state = self.state.rewound(last)

    def others(self) -> Iterator[Beat]:
        """Let the policies move until it is the person's turn."""
        while move := self._suggestion():
            yield self._beat(move)

    def _suggestion(self) -> Move | None:
        if (mover := self.state.to_move) in (None, self.seat):
            return None
        assert mover is not None
        return self.state.suggestion(_side(self._saved.rival if (mover - self.seat) % 2 else self._saved.partner))

    def _beat(self, move: Move) -> Beat:
        """No view is taken while another seat has yet to answer, since the wait would betray what it holds."""
        before, first = self.state.view(self.seat), len(self.state.moves)
        self.state.apply(move)
        while self.state.declarations and (answer := self._suggestion()):
            self.state.apply(answer)
        return Beat(before, [each for each in self.state.moves[first:] if each.made], self.state.view(self.seat))


def ours_first(score: tuple[int, int], seat: int) -> list[int]:
    """A score by side, as a seat counts it."""
    return [score[seat % 2], score[1 - seat % 2]]


_side = cache(side)
