"""The kernel a step at a time, for whoever decides outside it: search, Python policies, and records."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.programs import player, probe_program
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.words import WORDS
from guinote.engine.game.card_sets import Cards
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import batches, deal_loop, interpreter
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import pack_shift
from guinote.engine.kernel.structs import Batch, Columns, Grid, Log, Numbers, Program, new_block

NO_LOG: Log = np.empty((0, LANES), np.int16)


class Block:
    """A deal in progress in each lane. It rests where a card is due, with the program's CHOICE made but not played."""

    def __init__(self, rules: Rules, program: Program) -> None:
        self.rules, self.settings, self.program = rules, settings_of(rules), program
        self.columns: Columns = new_block(program.height)
        self.deal = self.step = 0
        self.ended = False
        self._log = NO_LOG

    @property
    def vueltas(self) -> int:
        return min(self.deal, 1)

    @property
    def trick(self) -> int:
        return self.step // self.rules.players

    @property
    def position(self) -> int:
        return self.step % self.rules.players

    @property
    def seats(self) -> Numbers:
        """Whose turn it is in each lane."""
        seats: Numbers = (self.columns[at.LEADER] + self.position) % self.rules.players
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
        self.deal, self.step, self.ended, self._log = deal, 0, False, log
        entry(deal_loop.open_deal)(self.columns, self.program, self.settings, self.vueltas, log)

    def advance(self) -> None:
        """Plays CHOICE in every lane, and all that follows from it up to the next card."""
        step, self.step = self.step, self.step + 1
        advance = entry(deal_loop.advance)
        self.ended = advance(self.columns, self.program, self.settings, self.vueltas, step, self.step, self._log)

    def probe(self, program: Program) -> Grid:
        """Runs a `probe_program` for the player to move. Its values are the first rows, until the next step."""
        if program.height > len(self.columns):
            shorter, self.columns = self.columns, new_block(program.height)
            self.columns[: len(shorter)] = shorter
        entry(interpreter.decide)(self.columns, program, self.settings, self.vueltas, self.trick, self.position)
        return self.columns[at.REGISTERS :]

    def words(self, strategy: Strategy) -> dict[str, NDArray[np.int64]]:
        """Every word in every lane, for a player to move with that strategy's mind. A truth is 0 or -1."""
        return dict(zip(WORDS, self.probe(_words_program(strategy, self.rules))[: len(WORDS)].copy(), strict=True))


@lru_cache(maxsize=32)
def _words_program(strategy: Strategy, rules: Rules) -> Program:
    mover = player(strategy, rules)
    return probe_program(rules, lambda now, turn: [word.value(mover.at(now, turn).me, now) for word in WORDS.values()])


@cache
def _undecided() -> Program:
    """A program that decides nothing, and so leaves alone the decisions supplied from outside."""
    return Assembler().program(remembering=True)


class GivenDeal(Block):
    """One deal, the same in every lane, whose pack and decisions are all given. Cards are the kernel's."""

    def __init__(
        self, rules: Rules, pack: Sequence[int], mano: int, carried: Sequence[int] = (0, 0), deal: int = 0
    ) -> None:
        """`pack` is each hand from mano on, then the stock in order, and last of all the pinta."""
        super().__init__(rules, _undecided())
        for place, card in enumerate(pack):
            self.columns[at.PACK + place // 8] |= card << pack_shift(place)
        self.columns[at.SCORE], self.columns[at.SCORE + 1] = carried
        self.columns[at.WINNER], self.columns[at.NEXT_MANO] = NOBODY, mano
        self._open(deal, NO_LOG)

    def __getitem__(self, column: int) -> int:
        """A column of `layout`, such as WINNER, SCORE + side, PINTA, SUNG or NEXT_MANO."""
        return int(self.columns[column, 0])

    def hand(self, seat: int) -> Cards:
        return self[at.HAND + (seat - self[at.LEADER]) % self.rules.players]

    def play(self, card: int, swap: bool = False, sing: Cards = 0, tute: int = NOBODY) -> None:
        """Plays a card, which must be legal.

        If it ends a trick, then as far as the rules allow the 7 is swapped, the cantes whose Sotas are in `sing` are
        sung, and the seat `tute` declares one. SWAPPER, SANG and TUTE tell what was done.
        """
        self.columns[at.CHOICE] = 1 << card
        self.columns[at.WILL_SWAP], self.columns[at.WILL_SING] = -int(swap), sing
        self.columns[at.WILL_TUTE] = 0 if tute == NOBODY else 1 << tute
        self.columns[at.SWAPPER], self.columns[at.SANG : at.SANG + 2] = NOBODY, 0
        self.advance()
