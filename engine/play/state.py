"""The state of any number of games, stepped from Python a decision at a time. Cards are the kernel's."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.game.card_sets import ALL_CARDS, SOTAS, CardSet, index_of, lowest
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import BOTH_SIDES, NOBODY, SWAP, TUTE, TUTES, may_sing, may_swap, open_swap, still_open
from guinote.engine.game.settings import Settings, settings_of
from guinote.engine.kernel import batches, deal_loop, layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.history import SEAT_SHIFT
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import BY_SLIP, PLAY_HIGHEST, rule_of, tag_of
from guinote.engine.kernel.rollout import Rows, gather
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Batch, Blocks, Grid, Log, Logs, Numbers, Program, new_block

NO_LOG: Log = np.empty((0, LANES), np.int16)
GIVEN = at.HAND  # the column in which `applied` puts its sets
_FIRST_SOTA = index_of(lowest(SOTAS))


class Layouts(NamedTuple):
    """Ways in which the hidden cards may lie between two tricks, a row each.

    From `played` on, the fields are for a deal whose past is not known either.
    """

    hands: Grid  # [layout, seat]
    stock: Grid  # [layout, place]: the face-down cards, in the order drawn
    keys: Numbers  # what the players' chance is drawn from
    played: Grid | None = None  # [layout, seat]
    last_trick: Numbers | None = None
    shown: Numbers | None = None
    score: Grid | None = None  # [layout, side]
    cante_points: Grid | None = None
    mano: Numbers | None = None

    def rows(self, which: slice | Numbers) -> "Layouts":
        return Layouts._make(None if field is None else field[which] for field in self)

    @classmethod
    def joined(cls, parts: Sequence["Layouts"]) -> "Layouts":
        return cls._make(None if field[0] is None else np.concatenate(field) for field in zip(*parts, strict=True))


class Row(NamedTuple):
    """One game of a `StateBatch`, in plain numbers. Between tricks, the trick is the last one."""

    winner: int | None
    score: tuple[int, int]
    leader: int  # the seat that leads this trick, having won the last
    mover: int  # the seat that plays the next card
    next_mano: int
    pinta: CardSet
    sung: CardSet
    shown: CardSet  # seen by all to go into a hand
    table: CardSet
    led: CardSet
    holder: int  # the position of the card that holds the trick
    hands: tuple[CardSet, ...]  # by seat
    lacks: tuple[CardSet, ...]  # by seat: what its play in the arrastre has shown it not to hold

    def position_of(self, seat: int) -> int:
        return (seat - self.leader) % len(self.hands)


class StateBatch:
    """A deal in progress in each row, all paused at the same `moment`, with the program's action chosen but not taken.

    `game.scoring` says what an action is. At SWAPPING and SINGING, `trick` is still the one that has just been won.
    `states[column]` is a copy of a column of `layout`; assign to `states[column]` or `states[column, rows]`.
    """

    def __init__(self, rules: Rules, program: Program, size: int, deal: int = 0, trick: int = 0, moment: int = 0):
        """Blank games. Start real ones with `seeded`, `dealt` or `midway`."""
        self.rules, self.settings, self.program = rules, settings_of(rules), program
        self.deal, self.trick, self.moment = deal, trick, moment
        self.candidates: Numbers | None = None  # the only cards that count as legal, where a question narrows them
        self.blocks = _new_blocks(-(-size // LANES), program.height)
        self._size, self._ended = size, np.full(len(self.blocks), self.ended, np.int64)
        self._logs = no_logs(size)

    @classmethod
    def seeded(
        cls, rules: Rules, program: Program, batch: Batch, games: Numbers, logs: Logs | None = None
    ) -> "StateBatch":
        """The batch's deal of these games, as their seed shuffles it. `logs` has a log for each block of them."""
        states = cls(rules, program, len(games), batch.deal)
        states._logs = states._logs if logs is None else logs
        for number, block in enumerate(states.blocks):
            entry(batches.seat_games)(block, batch, games[number * LANES : (number + 1) * LANES])
        states._deal()
        return states

    @classmethod
    def dealt(
        cls, rules: Rules, packs: ArrayLike, mano: ArrayLike, carried: ArrayLike = (0, 0), deal: int = 0
    ) -> "StateBatch":
        """A deal for each of `packs`, which is each hand from mano on, the stock in order, and last the pinta.

        No program plays them: every action is given to `step`.
        """
        cards, scores = np.asarray(packs), np.transpose(carried)
        states = cls(rules, undecided(), len(cards), deal)
        states._stack(cards)
        states[at.WINNER], states[at.NEXT_MANO], states[at.SCORE], states[at.SCORE + 1] = NOBODY, mano, *scores
        states._deal()
        return states

    @classmethod
    def midway(
        cls,
        rules: Rules,
        tricks: int,
        leader: int = 0,
        *,
        pinta: CardSet = 0,
        sung: CardSet = 0,
        vueltas: bool = False,
        declaring: bool = False,
    ) -> "StateBatch":
        """One deal after so many `tricks` and their draws, whose hands are not known. It follows any cards played.

        If `declaring`, it pauses at the first declaration that could still follow the last trick.
        """
        states = cls.dealt(rules, [range(40)], leader, deal=int(vueltas))
        states.trick, states[at.PINTA], states[at.SUNG], states[at.SHOWN] = tricks, pinta, sung, 0
        states[at.TAKERS] = BOTH_SIDES if tricks > 1 else tricks << leader % 2  # as is nearly always so
        if declaring and tricks and may_sing(tricks - 1, states.settings):
            swaps = may_swap(tricks - 1, states.settings) and open_swap(SWAP, pinta, states.settings)
            states.trick, states.moment = tricks - 1, at.SWAPPING if swaps else at.SINGING
        return states

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, column: int) -> Numbers:
        return self.blocks[:, column].flatten()[: self._size]

    def __setitem__(self, place: int | tuple[int, Numbers | int], values: Any) -> None:
        column, rows = place if isinstance(place, tuple) else (place, slice(self._size))
        if len(self.blocks) == 1:
            self.blocks[0, column][rows] = values
            return
        lanes = self.blocks[:, column].flatten()
        lanes[rows] = values
        self.blocks[:, column] = lanes.reshape(-1, LANES)

    @property
    def ended(self) -> bool:
        return self.moment == at.ENDED

    @property
    def declaring(self) -> bool:
        return self.moment >= at.SWAPPING

    @property
    def swapping(self) -> bool:
        return self.moment == at.SWAPPING

    @property
    def vueltas(self) -> int:
        return min(self.deal, 1)

    @property
    def position(self) -> int:
        """In its trick, of the next card."""
        return self.moment if 0 < self.moment < at.SWAPPING else 0

    @property
    def cards_played(self) -> int:
        return (self.trick + self.declaring) * self.rules.players + self.position

    @property
    def seats(self) -> Numbers:
        """Who plays the next card."""
        return np.asarray((self.leaders + self.position) & (self.rules.players - 1))

    @property
    def leaders(self) -> Numbers:
        return self[at.LEADER]

    @property
    def playing(self) -> NDArray[np.bool_]:
        """Whether each game goes on."""
        return np.asarray(self[at.WINNER] == NOBODY)

    @property
    def winners(self) -> Numbers:
        """The side that has won each game, or NOBODY."""
        return self[at.WINNER]

    @property
    def scores(self) -> Grid:
        """[side, row]."""
        return np.stack([self[at.SCORE], self[at.SCORE + 1]])

    @property
    def games(self) -> Numbers:
        """The number of each game."""
        return self[at.GAME]

    @property
    def keys(self) -> Numbers:
        """What all chance in each deal is drawn from."""
        return self[at.KEY]

    @property
    def trumps(self) -> Numbers:
        """The real suit that is trumps."""
        return self[at.TRUMP]

    def hands(self) -> Grid:
        """[seat, row]."""
        players, rows = self.rules.players, np.arange(len(self))
        positions = (np.arange(players)[:, None] - self.leaders) & (players - 1)
        return np.asarray(self._read(at.HAND, at.HAND + players).take(positions * len(self) + rows))

    def pack(self) -> Grid:
        """[row, place]: the cards in the order dealt."""
        return self._unpacked(at.PACK, 40)

    def plays(self) -> tuple[Grid, Grid]:
        """[row, step]: each card played in this deal so far, and its seat. The program must be `remembering`."""
        played = self._unpacked(at.ORDER, self.cards_played)
        return played & 63, played >> SEAT_SHIFT

    def row(self, number: int = 0) -> Row:
        game, players = self.blocks[number // LANES, : at.STATE_END, number % LANES].tolist(), self.rules.players
        leader = game[at.LEADER]
        positions = [(seat - leader) % players for seat in range(players)]
        return Row(
            None if game[at.WINNER] == NOBODY else game[at.WINNER],
            (game[at.SCORE], game[at.SCORE + 1]),
            leader,
            (leader + self.position) % players,
            *(game[column] for column in (at.NEXT_MANO, at.PINTA, at.SUNG, at.SHOWN, at.TABLE, at.LED, at.HOLDER)),
            *(tuple(game[first + position] for position in positions) for first in (at.HAND, at.LACKS)),
        )  # type: ignore[call-arg]

    def states(self, rows: Numbers) -> Grid:
        """[row, column], with what the last probe left: a game as the kernel's search takes it."""
        return np.ascontiguousarray(self.blocks[rows // LANES, :, rows % LANES])

    def rows_of(self, side: int, partner: int | None = None, position: int | None = None) -> Numbers:
        """The unfinished games in which a side, or one of its mixed partnership, is to move or is at `position`."""
        seats = self.leaders + (self.position if position is None else position)
        theirs = self.playing & (seats & 1 == side)
        if partner is not None:
            theirs &= partner_at(seats, self[at.SEATING]) == partner
        return np.flatnonzero(theirs)

    def unslipped(self, rows: Numbers) -> Numbers:
        """Those of these rows in which the mover thinks. In the others, a slip has already picked the card."""
        return np.asarray(rows[rule_of(self[at.CHOICE][rows]) != BY_SLIP])  # type: ignore[arg-type]

    def legal_actions(self, position: int | None = None, made: Numbers | int = 0) -> Numbers:
        """The cards that the mover may play or, between tricks, the declarations that are open.

        Those are the winner's (`position` 0), the partner's (2) or both, and those still open once some are `made`.
        """
        if not self.declaring:
            bound = self.position > 0 and self.trick >= self.settings.duties_from
            return self[at.LEGAL if bound else at.HAND + self.position] if self.candidates is None else self.candidates
        if position is None:
            return np.bitwise_or.reduce([self.legal_actions(each, made) for each in range(0, self.rules.players, 2)])
        offered = self[at.OPEN] & (self[at.HAND + position] | TUTE << position)
        cantes = _cantes_left(self.settings)[(made & offered & SOTAS) >> _FIRST_SOTA]
        return np.where(made & TUTES, 0, offered & ~made & (cantes | ~SOTAS))

    def actions(self) -> Numbers:
        """What stands to be done. Of cantes that may not be sung together, `step` takes the best."""
        choice = self[at.CHOICE]
        if self.declaring:
            return choice & self[at.OPEN]
        cards = choice & ALL_CARDS
        return np.where(choice & PLAY_HIGHEST, 1 << np.frexp(cards)[1].astype(np.int64) >> 1, cards & -cards)

    def choose(self, rows: Numbers | int, cards: Numbers | int, reason: int) -> None:
        """Puts these cards, each a set of one, in place of the program's. `reason` is a BY_ code of `opcodes`."""
        self[at.CHOICE, rows] = cards | tag_of(reason)

    def declare(self, rows: Numbers | int, position: int, actions: Numbers | int) -> None:
        """Puts these in place of the swap or the cantes that the program chose for the winner (0) or partner (2)."""
        self[at.CHOICE, rows] = (self.actions() & ~self[at.HAND + position])[rows] | actions

    def step(self, actions: ArrayLike | None = None) -> None:
        """Takes the actions, or else those that stand, and goes on to the next moment."""
        if actions is not None:
            self[at.CHOICE] = actions
        now = self.vueltas, self.trick, self.moment
        self.moment = entry(deal_loop.step_blocks)(
            self.blocks, self._ended, self.program, self.settings, *now, self._logs
        )
        self.trick += self.moment in (0, at.ENDED)

    def probe(self, program: Program, values: int | None = None) -> Grid:
        """Runs a `probe_program` at this moment. Returns [value, row]: so many of its `values`, or all and more."""
        self.run(program)
        return self._read(at.REGISTERS, program.height if values is None else at.REGISTERS + values)

    def run(self, program: Program) -> None:
        """Runs any program at this moment, and leaves its results in the columns."""
        if program.height > self.blocks.shape[1]:
            shorter, self.blocks = self.blocks, _new_blocks(len(self.blocks), program.height)
            self.blocks[:, : shorter.shape[1]] = shorter
        now = self.vueltas, self.trick, self.moment
        entry(deal_loop.decide_blocks)(self.blocks, self._ended, program, self.settings, *now)

    def source(self, rows: Numbers) -> Rows:
        """These rows, for the kernel to copy."""
        return Rows(self.blocks, np.ascontiguousarray(rows, np.int64), state_columns(self.program.reads))

    def take(self, rows: Numbers) -> "StateBatch":
        """A copy of these rows, which may repeat, to be played on apart."""
        other = StateBatch(self.rules, self.program, len(rows), self.deal, self.trick, self.moment)
        entry(gather)(other.blocks, self.source(rows))
        return other

    def copy(self) -> "StateBatch":
        other = copy(self)
        other.blocks, other._ended = _new_blocks(*self.blocks.shape[:2]), self._ended.copy()
        other.blocks[:], other._logs = self.blocks, no_logs(len(self))
        return other

    def under(self, program: Program, layouts: Layouts | None = None) -> "StateBatch":
        """A copy that another program plays on, from this moment's action.

        Between tricks, `layouts` make a row each, from the first row and their own hidden cards.
        """
        other = self.copy() if layouts is None else self.take(np.zeros(len(layouts.keys), np.int64))
        if layouts is not None:
            other._lay_out(layouts)
        other.program = program
        other.run(program)
        return other

    def hold(self, seat: int, cards: CardSet, lacks: CardSet = 0) -> None:
        """In a batch of one, gives a seat this hand, and lets all know what it `lacks`."""
        position = self.row().position_of(seat)
        self[at.HAND + position], self[at.LACKS + position] = cards, lacks

    def public(self) -> "StateBatch":
        """A copy without hands, stock or key: only what all at the table know."""
        other = self.copy()
        other.blocks[:, [*range(at.PACK, at.HAND + 4), at.LEGAL, at.OPEN, at.CHOICE, at.KEY, at.GAME, at.SEATING]] = 0
        return other

    def store(self, batch: Batch) -> None:
        """Writes games that were `seeded` from a batch to its summary."""
        for number, block in enumerate(self.blocks):
            entry(batches.store_games)(block, batch, min(len(self) - number * LANES, LANES))

    def _deal(self) -> None:
        entry(deal_loop.deal_blocks)(self.blocks, self.program, self.settings, self._logs)
        self.run(self.program)

    def _read(self, first: int, stop: int) -> Grid:
        return self.blocks[:, first:stop].swapaxes(0, 1).reshape(stop - first, -1)[:, : self._size]

    def _unpacked(self, first: int, cards: int) -> Grid:
        places = np.arange(cards)
        return np.asarray(self._read(first, first + 5)[places >> 3].T >> pack_shift(places) & 255)  # type: ignore[arg-type]

    def _stack(self, packs: Grid) -> None:
        for column, words in enumerate(np.ascontiguousarray(packs, np.uint8).view(">i8").T, at.PACK):
            self[column] = words

    def _lay_out(self, layouts: Layouts) -> None:
        players, rows = self.rules.players, np.arange(len(self))
        packs = np.zeros((len(self), 40), np.int64)
        packs[:, 39 - layouts.stock.shape[1] : 39] = layouts.stock
        self._stack(packs)
        self[at.KEY], self[at.GAME], self[at.SEATING] = layouts.keys, 0, layouts.keys & 2
        for position in range(players):
            seats = (self.leaders + position) % players
            self[at.HAND + position] = layouts.hands[rows, seats]
            if layouts.played is not None:
                self[at.PLAYED_BY + position] = layouts.played[rows, seats]
        if layouts.played is not None:
            assert layouts.score is not None and layouts.cante_points is not None
            assert layouts.last_trick is not None and layouts.shown is not None and layouts.mano is not None
            self[at.PLAYED], self[at.LAST_TRICK] = layouts.played.sum(axis=1), layouts.last_trick
            self[at.SCORE], self[at.SCORE + 1] = layouts.score.T
            self[at.CANTE_POINTS], self[at.CANTE_POINTS + 1] = layouts.cante_points.T
            self[at.TAKEN], self[at.TAKEN + 1] = (layouts.score - layouts.cante_points).T * (not self.vueltas)
            self[at.SHOWN], self[at.MANO], self[at.NEXT_MANO] = (
                layouts.shown,
                layouts.mano,
                (layouts.mano + 1) % players,
            )


@cache
def undecided() -> Program:
    """A program that decides nothing, and remembers everything."""
    return Assembler().program(remembering=True)


@cache
def state_columns(reads: int) -> Numbers:
    return np.array(at.state_columns(reads))


def no_logs(games: int) -> Logs:
    return np.empty((-(-games // LANES), 0, LANES), np.int16)


def partner_at(seat: Numbers, seating: Numbers) -> Numbers:
    """Which of a mixed partnership, 0 or 1, has a seat. `seating` is twice the game's number, less its first mano."""
    return (seat + seating) // 2 % 2


def applied(program: Program, rules: Rules, sets: Numbers) -> Numbers:
    """What a probe that reads only the column GIVEN makes of each of these sets."""
    blocks = np.empty((-(-len(sets) // LANES), program.height, LANES), np.int64)
    blocks[:, at.ZERO], blocks[:, GIVEN] = 0, np.resize(sets, (len(blocks), LANES))
    entry(deal_loop.decide_blocks)(blocks, np.zeros(len(blocks), np.int64), program, settings_of(rules), 0, 0, 0)
    return blocks[:, at.REGISTERS].flatten()[: len(sets)]


def _new_blocks(count: int, height: int) -> Blocks:
    return new_block(count * height).reshape(count, height, LANES)


@cache
def _cantes_left(settings: Settings) -> Numbers:
    """For each of the sixteen sets of cantes that a player could sing, those that it could sing as well."""
    return np.array([still_open(SOTAS, suits << _FIRST_SOTA, settings) for suits in range(16)])
