"""Probes: programs that mark the turns at which a question arises, and work out values there."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.graph import EMPTY, TRUE, Value, column, greater
from guinote.engine.compiler.lowering import Evaluator
from guinote.engine.compiler.syntax import Kind, Mind
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import Clock
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout
from guinote.engine.kernel.structs import Program
from guinote.engine.kernel.watch.structs import ANSWERS, KEPT, NOTED
from guinote.engine.queries.expressions import QUERY_WORDS, Expression


class Reader(NamedTuple):
    """Reads expressions for one player, with full memory, at one moment."""

    evaluator: Evaluator
    now: Clock

    @property
    def me(self) -> Viewpoint:
        return self.evaluator.me

    def __call__(self, expression: Expression | None) -> Value:
        """No expression stands for a condition that always holds."""
        return TRUE if expression is None else self.evaluator.value(expression.tree, self.now)

    def number(self, expression: Expression) -> Value:
        """With a truth as 0 or 1."""
        return self(expression) & 1 if expression.kind is Kind.TRUTH else self(expression)


class Moment(NamedTuple):
    """A position in a trick, or SWAPPING or SINGING after it."""

    rules: Rules
    now: Clock
    moment: int
    evaluators: Callable[[int, bool, bool, int], Evaluator]

    @property
    def declaring(self) -> bool:
        return self.moment >= layout.SWAPPING

    def reader(self, position: int | None = None, cante: int = 0) -> Reader:
        """For the player to move or, between tricks, for the one at `position`."""
        arrastre = self.now.trick >= settings_of(self.rules).draws
        position = self.moment if position is None else position
        return Reader(self.evaluators(position, arrastre, not self.declaring, cante), self.now)


class Finding(NamedTuple):
    """Where a question arises, its values there, and where the game's state is to be kept as well."""

    arises: Value
    values: Sequence[Value] = ()
    keep: Value = EMPTY


Question = Callable[[Moment], Finding | None]


class Probe(NamedTuple):
    program: Program
    questions: int
    values: int
    replays: bool  # it reads how the trick or the game ends

    def tricks(self, *, vueltas: bool) -> int:
        """After how many of a deal it can find nothing more."""
        return max(
            (trick + 1 for trick, spans in enumerate(self.program.entries[int(vueltas)]) if spans.any()), default=0
        )


def evaluators_under(rules: Rules) -> Callable[[int, bool, bool, int], Evaluator]:
    """What a `Moment` reads with. Each keeps what it has worked out."""

    @cache
    def evaluators(position: int, arrastre: bool, playing: bool, cante: int) -> Evaluator:
        return Evaluator(Viewpoint(rules, Mind(), True, position, arrastre, playing, cante), QUERY_WORDS)

    return evaluators


def as_bits(truths: Iterable[Value]) -> Value:
    return reduce(Value.__or__, (truth & 1 << place for place, truth in enumerate(truths)), EMPTY)


def probe_of(rules: Rules, questions: Sequence[Question], values: int, replays: bool = False) -> Probe:
    """One program for all the questions, each of which has at most so many values."""
    evaluators = evaluators_under(rules)
    assembler = Assembler(outputs=ANSWERS - layout.REGISTERS + len(questions) * (1 + values))
    playing = greater(EMPTY, column(layout.WINNER))
    moments = [*range(rules.players), layout.SWAPPING, layout.SINGING]
    for vueltas, trick, moment in product((False, True), range(settings_of(rules).tricks), moments):
        outputs: list[tuple[int, Value]] = []
        for number, question in enumerate(questions):
            found = question(Moment(rules, Clock(trick, vueltas), moment, evaluators)) or Finding(EMPTY)
            mark = found.arises & playing & (found.keep & KEPT | NOTED)
            outputs += enumerate([mark] if mark == EMPTY else [mark, *found.values], ANSWERS + number * (1 + values))
        if any(value != EMPTY for _, value in outputs):
            assembler.add(vueltas, trick, moment, tuple(outputs))
    return Probe(assembler.program(), len(questions), values, replays)
