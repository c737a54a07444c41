"""A block of games driven from Python a decision at a time, for whoever decides outside the kernel."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.graph import Value
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.words import WORDS, Clock
from guinote.engine.game.card_sets import ALL_CARDS, SEVEN_OF_TRUMPS, SOTAS, CardSet, index_of
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import batches, deal_loop, interpreter, layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.history import SEAT_SHIFT
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.net.layout import SURE
from guinote.engine.kernel.opcodes import BY_SLIP, PLAY_HIGHEST, card_of, rule_of, tag_of
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Batch, Columns, Grid, Log, Numbers, Program, new_block

NO_LOG: Log = np.empty((0, LANES), np.int16)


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


class Block:
    """A deal in progress in each lane. It rests at a `moment`, with the program's decision made but not carried out.

    `step` counts the cards played. At SWAPPING and SINGING, `trick` is still the one that has just been won.
    """

    def __init__(self, rules: Rules, program: Program) -> None:
        self.rules, self.settings, self.program = rules, settings_of(rules), program
        self.columns: Columns = new_block(program.height)
        self.deal = self.step = self.moment = 0
        self._log = NO_LOG

    @property
    def ended(self) -> bool:
        return self.moment == at.ENDED

    @property
    def declaring(self) -> bool:
        return self.moment >= at.SWAPPING

    @property
    def vueltas(self) -> int:
        return min(self.deal, 1)

    @property
    def trick(self) -> int:
        return self.step // self.rules.players - self.declaring

    @property
    def position(self) -> int:
        return self.step % self.rules.players

    @property
    def seats(self) -> Numbers:
        """Whose turn it is in each lane."""
        seats: Numbers = self.columns[at.LEADER] + self.position & self.rules.players - 1
        return seats

    @property
    def legal(self) -> Numbers:
        bound = self.position > 0 and self.trick >= self.settings.duties_from
        cards: Numbers = self.columns[at.LEGAL if bound else at.HAND + self.position]
        return cards

    def seat(self, batch: Batch, games: Numbers, log: Log = NO_LOG) -> None:
        """Shuffles and deals for these games of the batch."""
        entry(batches.seat_games)(self.columns, batch, games)
        self._open(batch.deal, log)

    def _open(self, deal: int, log: Log) -> None:
        self.deal, self.step, self.moment, self._log = deal, 0, 0, log
        entry(deal_loop.open_deal)(self.columns, self.program, self.settings, self.vueltas, log)

    def copy(self) -> Self:
        """The same deals, to be played on apart."""
        other = copy(self)
        other.columns = new_block(len(self.columns))
        other.columns[:] = self.columns
        return other

    def under(self, program: Program, lanes: int = LANES, layouts: Layouts | None = None) -> "Block":
        """A copy that another program plays on, from this moment's decision. Only the first so many lanes go on.

        Between tricks, `layouts` replace all that the players cannot see.
        """
        other = Block(self.rules, program)
        other.columns[: at.REGISTERS] = self.columns[: at.REGISTERS]
        other.columns[at.WINNER, lanes:], other.columns[at.WILL_TUTE] = 0, -1
        other.deal, other.step, other.moment = self.deal, self.step, self.moment
        if layouts is not None:
            other._lay_out(layouts.rows(np.arange(LANES) % lanes))
        other.probe(program)
        return other

    def _lay_out(self, layouts: Layouts) -> None:
        columns, players, lanes = self.columns, self.rules.players, np.arange(LANES)
        seats = (columns[at.LEADER] + np.arange(players)[:, None]) % players
        columns[at.HAND : at.HAND + players] = layouts.hands[lanes, seats]
        pack = np.zeros((LANES, 40), np.uint8)
        pack[:, 39 - layouts.stock.shape[1] : 39] = layouts.stock
        columns[at.PACK : at.PACK + 5] = pack.view(">i8").T
        columns[at.KEY], columns[at.GAME], columns[at.SEATING] = layouts.keys, 0, layouts.keys & 2
        if layouts.played is not None:
            assert layouts.score is not None and layouts.cante_points is not None
            assert layouts.last_trick is not None and layouts.shown is not None and layouts.mano is not None
            columns[at.PLAYED], columns[at.LAST_TRICK] = layouts.played.sum(axis=1), layouts.last_trick
            columns[at.PLAYED_BY : at.PLAYED_BY + players] = layouts.played[lanes, seats]
            columns[at.SCORE : at.SCORE + 2], columns[at.SHOWN] = layouts.score.T, layouts.shown
            columns[at.CANTE_POINTS : at.CANTE_POINTS + 2] = layouts.cante_points.T
            columns[at.TAKEN : at.TAKEN + 2] = 0 if self.vueltas else (layouts.score - layouts.cante_points).T
            columns[at.MANO], columns[at.NEXT_MANO] = layouts.mano, (layouts.mano + 1) % players

    def play(self, card: int) -> None:
        """Plays a card in every lane."""
        self.columns[at.CHOICE] = 1 << card
        self.proceed()

    def answer(self, wanted: CardSet | Numbers = 0, tute: int | None = None) -> None:
        """Ends a moment of declaring: `wanted` is some of `open_declarations`, and `tute` a seat that declares one."""
        self.columns[at.WILL_SWAP], self.columns[at.WILL_SING] = np.where(wanted, -1, 0), wanted
        self.columns[at.WILL_TUTE] = 0 if tute is None else 1 << tute
        self.proceed()
        self.columns[at.WILL_TUTE] = -1

    def proceed(self) -> None:
        """Carries out this moment's decision in every lane, and all that follows up to the next moment."""
        self._go(1, self.step + (not self.declaring))

    def advance(self) -> None:
        """Goes on to the next card, leaving any declarations before it to the program."""
        self._go(deal_loop.WHOLE_DEAL, self.step + (not self.declaring))

    def finish_trick(self) -> None:
        """Carries out this moment's decision, and leaves all up to the next lead to the program."""
        self._go(deal_loop.WHOLE_DEAL, (self.trick + 1) * self.rules.players)

    def finish(self) -> None:
        """Carries out this moment's decision, and leaves the rest of the deal to the program."""
        self._go(deal_loop.WHOLE_DEAL, 40)

    def _go(self, moments: int, stop: int) -> None:
        state = self.columns, self.program, self.settings, self.vueltas
        self.moment = entry(deal_loop.proceed)(*state, self.trick, self.moment, moments, stop, self._log)
        self.step = stop

    @property
    def playing(self) -> NDArray[np.bool_]:
        """Whether each lane's game goes on."""
        return np.asarray(self.columns[at.WINNER] == NOBODY)

    @property
    def swapping(self) -> bool:
        return self.moment == at.SWAPPING

    @property
    def winners(self) -> Numbers:
        """The side that has won each lane's game, or NOBODY."""
        return np.asarray(self.columns[at.WINNER])

    @property
    def scores(self) -> Grid:
        """[side, lane]."""
        return self.columns[at.SCORE : at.SCORE + 2]

    @property
    def leaders(self) -> Numbers:
        """The seat that leads this trick in each lane, having won the last."""
        return np.asarray(self.columns[at.LEADER])

    @property
    def next_manos(self) -> Numbers:
        return np.asarray(self.columns[at.NEXT_MANO])

    @property
    def tricks_counted(self) -> Numbers:
        """Goes up by one for each trick taken in a lane while its game goes on."""
        return np.asarray(self.columns[at.TRICKS])

    @property
    def games(self) -> Numbers:
        """The number of each lane's game."""
        return np.asarray(self.columns[at.GAME])

    @property
    def keys(self) -> Numbers:
        """What all chance in each lane's deal is drawn from."""
        return np.asarray(self.columns[at.KEY])

    @property
    def trumps(self) -> Numbers:
        """The real suit that is trumps in each lane."""
        return np.asarray(self.columns[at.TRUMP])

    def lanes_of(self, side: int, partner: int | None = None, position: int | None = None) -> Numbers:
        """The unfinished lanes in which a side, or one of its mixed partnership, is to move or is at `position`."""
        seats = self.columns[at.LEADER] + (self.position if position is None else position)  # not yet wrapped round
        theirs = self.playing & (seats & 1 == side)
        if partner is not None:
            theirs &= partner_at(seats, self.columns[at.SEATING]) == partner
        return np.flatnonzero(theirs)

    def chosen(self, lane: int) -> int:
        """The card that stands to be played in a lane."""
        return index_of(card_of(int(self.columns[at.CHOICE, lane])))

    def unslipped(self, lanes: Numbers) -> Numbers:
        """Those of these lanes in which the mover thinks. In the others, a slip has already picked the card."""
        return np.asarray(lanes[rule_of(self.columns[at.CHOICE, lanes]) != BY_SLIP])  # type: ignore[arg-type]

    def choose(self, lanes: Numbers | int, cards: Numbers | int, reason: int) -> None:
        """Puts these cards, each a set of one, in place of the program's. `reason` is a BY_ code of `opcodes`."""
        self.columns[at.CHOICE, lanes] = cards | tag_of(reason)

    def open_declarations(self, position: int) -> Numbers:
        """What the trick's winner (0) or their partner (2) could declare: the 7 of trumps, or the Sotas of cantes."""
        hand = self.columns[at.HAND + position] * self.playing
        if self.moment == at.SWAPPING:
            return np.asarray(hand & SEVEN_OF_TRUMPS * (self.columns[at.PINTA] & self.settings.swappable != 0))
        may = position < 2 * self.settings.singers
        return np.asarray(hand & hand >> 4 & SOTAS * may & ~self.columns[at.SUNG])

    def declared(self, position: int) -> Numbers:
        """Those of `open_declarations` that stand to be made."""
        will = self.columns[at.WILL_SWAP if self.moment == at.SWAPPING else at.WILL_SING]
        return np.asarray(self.open_declarations(position) & will)

    def declare(self, lanes: Numbers | int, position: int, wanted: Numbers | int) -> None:
        """Puts `wanted`, some of `open_declarations`, in place of what the program decided for that position."""
        offered = self.open_declarations(position)[lanes]
        if self.moment == at.SWAPPING:
            before = self.columns[at.WILL_SWAP, lanes]
            self.columns[at.WILL_SWAP, lanes] = np.where(offered, np.where(wanted, -1, 0), before)
        else:
            self.columns[at.WILL_SING, lanes] = self.columns[at.WILL_SING, lanes] & ~offered | wanted

    def plays(self) -> tuple[Numbers, Numbers]:
        """[lane, step]: each card played in this deal so far, and its seat. The program must be `remembering`."""
        steps = np.arange(self.step)
        played = self.columns[at.ORDER + (steps >> 3)].T >> pack_shift(steps) & 255  # type: ignore[arg-type]
        return played & 63, played >> SEAT_SHIFT

    def probe(self, program: Program) -> Grid:
        """Runs a `probe_program` at this moment. Its values are the first rows, until the next step."""
        if program.height > len(self.columns):
            shorter, self.columns = self.columns, new_block(program.height)
            self.columns[: len(shorter)] = shorter
        entry(interpreter.decide)(self.columns, program, self.settings, self.vueltas, self.trick, self.moment)
        return self.columns[at.REGISTERS :]

    def odds(self, weighing: Program, cards: Numbers | int) -> Numbers:
        """For each lane, the odds, of SURE, that a program whose nets are weighing plays that card, a set of one."""
        columns = self.columns
        before, columns[at.OBSERVED], columns[at.ODDS] = columns[at.CHOICE].copy(), cards, -1
        entry(interpreter.decide)(columns, weighing, self.settings, self.vueltas, self.trick, self.moment)
        offered = columns[at.CHOICE] & ALL_CARDS
        by_rule = np.where(columns[at.CHOICE] & PLAY_HIGHEST, offered < 2 * cards, offered & cards - 1 == 0)
        columns[at.CHOICE] = before
        return np.where(columns[at.ODDS] < 0, SURE * (by_rule & (offered & cards != 0)), columns[at.ODDS])

    def states(self, lanes: Numbers) -> Grid:
        """A row for each of these lanes, with what the last probe left: a game as the kernel's search takes it."""
        return np.asarray(self.columns.T[lanes])

    def words(self, strategy: Strategy, declarer: int = 0) -> dict[str, NDArray[np.int64]]:
        """Every word in every lane, for a player with that strategy's mind. A truth is 0 or -1.

        The player is the one to move or, while `declaring`, the one at the position `declarer`.
        """
        program = _words_program(strategy, self.rules, declarer if self.declaring else None)
        return dict(zip(WORDS, self.probe(program)[: len(WORDS)].copy(), strict=True))


def partner_at(seat: Numbers, seating: Numbers) -> Numbers:
    """Which of a mixed partnership, 0 or 1, has a seat. `seating` is twice the game's number, less its first mano."""
    return (seat + seating) // 2 % 2


@lru_cache(maxsize=32)
def _words_program(strategy: Strategy, rules: Rules, declarer: int | None) -> Program:
    def words(now: Clock, position: int) -> list[Value]:
        me = lowering_of(strategy, rules).at(now, position, playing=declarer is None).me
        return [word.value(me, now) for word in WORDS.values()]

    if declarer is None:
        return probe_program(rules, words)
    assembler = Assembler(outputs=len(WORDS))
    for vueltas, trick, moment in product((False, True), range(settings_of(rules).tricks), (at.SWAPPING, at.SINGING)):
        assembler.add(vueltas, trick, moment, tuple(enumerate(words(Clock(trick, vueltas), declarer), at.REGISTERS)))
    return assembler.program()
