"""Observations for Python policies: what the players in some lanes of a block can see, in the kernel's cards."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from guinote.engine.compiler.graph import COLUMN, Value
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.words import WORDS, Clock
from guinote.engine.game.card_sets import CardSet
from guinote.engine.game.cards import SUITS, card_map, cards_in
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.messages import Message, message
from guinote.engine.play.state import StateBatch

UNKNOWN = -1  # in `plays`
_BETWEEN_TRICKS = tuple(name for name, word in WORDS.items() if not word.in_trick)


@dataclass(frozen=True, eq=False)
class Turns:
    """A row for each lane. The player is to play a card or, given a `declarer`'s position, to swap or to sing `cante`.

    It reads the block when asked, so it holds only until the block moves on.
    """

    block: StateBatch
    lanes: Numbers
    strategy: Strategy
    declarer: int | None = None
    cante: CardSet = 0

    @cached_property
    def trumps(self) -> Numbers:
        return self.block.trumps[self.lanes]

    @cached_property
    def seats(self) -> Numbers:
        return (self.block.seats[self.lanes] + (self.declarer or 0)) % self.block.rules.players

    @cached_property
    def keys(self) -> Numbers:
        return self.block.keys[self.lanes]

    @property
    def names(self) -> tuple[str, ...]:
        """The words that have a meaning now."""
        return tuple(WORDS) if self.declarer is None else _BETWEEN_TRICKS

    def words(self, *names: str) -> Grid:
        """[word, row]. A truth is 0 or -1."""
        if len(names) == 1:
            value = self._value(names[0])
            if value.node.operation == COLUMN:  # as is a constant: there is nothing to work out
                return np.asarray(self.block[value.node.tag].take(self.lanes) ^ value.flip)[None]
        program = _probe(self.strategy, self.block.rules, names, self.declarer, self.cante)
        return self.block.probe(program, len(names)).take(self.lanes, axis=1)

    def _value(self, name: str) -> Value:
        now, position = Clock(self.block.trick, bool(self.block.vueltas)), self.declarer or self.block.position
        return _word(self.strategy, self.block.rules, name, now, position, self.declarer is None, self.cante)

    def plays(self) -> tuple[Grid, Grid]:
        """[row, step]: the seat and the card of each play of the deal so far, both UNKNOWN where memory has lost it."""
        cards, seats = (each[self.lanes] for each in self.block.plays())
        lost = self.words("unseen").T >> cards & 1
        return np.where(lost, UNKNOWN, seats), np.where(lost, UNKNOWN, cards)

    def cards(self, word: str, row: int) -> str:
        """The real names of a set, for a message."""
        names = card_map(int(self.trumps[row]), self.block.rules.figures).names
        return " ".join(names[card] for card in cards_in(int(self.words(word)[0, row])))

    def when(self) -> Message:
        return message("deal {deal}, trick {trick}", deal=self.block.deal + 1, trick=self.block.trick + 1)

    def place(self, row: int) -> Message:
        """Where in which game a row is, for an error."""
        return message(
            "game {game}, {when}, seat {seat} (trumps {trump}; hand {hand}; table {table})",
            game=int(self.block.games[self.lanes[row]]),
            when=self.when(),
            seat=int(self.seats[row]),
            trump=SUITS[self.trumps[row]][0],
            hand=self.cards("hand", row),
            table=self.cards("table", row) or message("empty"),
        )


@lru_cache(maxsize=4096)
def _word(strategy: Strategy, rules: Rules, name: str, now: Clock, position: int, playing: bool, cante: int) -> Value:
    return WORDS[name].value(lowering_of(strategy, rules).at(now, position, playing, cante).me, now)


@lru_cache(maxsize=512)
def _probe(strategy: Strategy, rules: Rules, names: tuple[str, ...], declarer: int | None, cante: CardSet) -> Program:
    player = lowering_of(strategy, rules)

    def values(now: Clock, position: int) -> list[Value]:
        me = player.at(now, position, declarer is None, cante).me
        return [WORDS[name].value(me, now) for name in names]

    return probe_program(rules, values, declarer)
