"""The user's own measures in a what-if: expressions summed over each game's cards."""

from dataclasses import dataclass

import numpy as np

from guinote.analysis.commands.what_if.result import IS_RATE
from guinote.analysis.experiments.experiment import Games
from guinote.analysis.stats.samples import Sample, Statistic
from guinote.engine import limits
from guinote.engine.compiler.syntax import Kind
from guinote.engine.errors import InputError
from guinote.engine.messages import message
from guinote.engine.queries.expressions import Expression, condition, quantity
from guinote.engine.queries.measures import measured
from guinote.engine.table import Table


@dataclass(frozen=True)
class OwnMeasures:
    """A source for an experiment of so many `games`, which seat 0 begins."""

    expressions: tuple[Expression, ...]
    when: Expression | None
    games: int

    @classmethod
    def of(cls, given: object, when: object, games: int) -> "OwnMeasures | None":
        texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
        if len(texts) > limits.MEASURES:
            raise InputError(message("measure: too many expressions. The limit is {most}.", most=limits.MEASURES))
        if not texts and when is not None:
            raise InputError(message("--when is a condition for --measure. Say what to measure, or leave it out."))
        expressions = {str(each): each for each in (quantity(text, "measure") for text in texts)}
        return (
            cls(tuple(expressions.values()), None if when is None else condition(when, "when"), games)
            if texts
            else None
        )

    @property
    def rates(self) -> tuple[tuple[str, bool], ...]:
        """The name of each, which is its text, and whether it is a rate."""
        return tuple(
            (f"({each})" if str(each) in IS_RATE else str(each), each.kind is Kind.TRUTH) for each in self.expressions
        )

    @staticmethod
    def among(games: Games) -> list[str]:
        return [name for name in games if name.startswith("own_")]

    def __call__(self, table: Table, seed: int, games: range, mano: int) -> Games:
        found = measured(table, seed, games, self.expressions, self.when)
        sums = {"own_turns": np.bincount(found.game, minlength=len(games))}
        for number, (expression, values) in enumerate(zip(self.expressions, found.values, strict=True)):
            totals = np.bincount(found.game, values, len(games))
            if np.abs(totals).max() ** 2 * self.games >= 2**63:
                raise expression.error(
                    message(
                        "the values of `{text}` are too large to add up over so many games. Measure something "
                        "smaller, or play fewer games.",
                        text=str(expression),
                    )
                )
            sums[f"own_{number}"] = totals.astype(np.int64)
        return {**found.summary, **sums}

    def statistics(self, sample: Sample, when: str) -> dict[str, Statistic]:
        """For the rules "before" or "after" the change. There are none if the condition never held."""
        turns = f"own_turns_{when}"
        return {
            name: sample.mean(f"own_{number}_{when}", turns).between(*self.expressions[number].bounds)
            for number, (name, _) in enumerate(self.rates if sample.total(turns) else ())
        }
