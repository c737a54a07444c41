"""`measure`: how often, or how many? The conditional mean of an expression over the cards played."""

from __future__ import annotations

import math
import time
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from guinote.analysis.commands.questions.answers import Answer, group_value, how_often, surveyed
from guinote.analysis.commands.questions.runs import RunLength, answered, in_batches
from guinote.analysis.commands.questions.tallies import Tally, per_game, per_turn
from guinote.analysis.output.results import Summary, frame_of, rounded, with_interval
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.syntax import Kind
from guinote.engine.messages import message, say, with_marks
from guinote.engine.queries.expressions import HIDDEN_HANDS, Expression, condition, quantity
from guinote.engine.queries.measures import BATCH, measured
from guinote.engine.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_AS_A_LINE = 8  # groups, or more


@dataclass(frozen=True)
class MeasureGroup:
    """The turns that have one value of `by`."""

    by: int | bool
    arises: Estimate
    mean: Estimate


@dataclass(frozen=True, kw_only=True, repr=False)
class MeasureResult(Answer):
    """The `mean` over the turns asked about, None if there were none; how often one `arises`; and any `groups`."""

    mean: Estimate | None
    groups: tuple[MeasureGroup, ...]
    _text: str
    _when: str | None
    _is_truth: bool

    def to_frame(self) -> pd.DataFrame:
        """Rows for `mean` and `arises`, in each group. `by` is "all" for the whole."""
        parts: list[tuple[object, Any]] = [("all", self), *((group.by, group) for group in self.groups)]
        found = {(by, name): getattr(part, name) for by, part in parts for name in ("mean", "arises")}
        return frame_of(["by", "measure"], {key: estimate for key, estimate in found.items() if estimate})

    def _findings(self) -> dict[str, Any]:
        return {"mean": self.mean, "arises": self.arises, "groups": list(map(asdict, self.groups)), **self._about()}

    @property
    def _scale(self) -> tuple[int, str]:
        return (100, "%") if self._is_truth else (1, "")

    def _headline(self) -> str:
        if self.mean is None:
            return say("This did not come up once in {games:,} games.", games=self.games)
        where = say("at which `{when}`", when=self._when) if self._when else say("of a game")
        wording = (
            message("`{text}` holds at {value} of the turns {where}.")
            if self._is_truth
            else message("`{text}` averages {value} over the turns {where}.")
        )
        return str(wording(text=self._text, value=rounded(self.mean, *self._scale), where=where))

    def _summary(self) -> Summary:
        if self.mean is None:
            return Summary(self._headline(), [], list(self._cautions()))
        parts = [(say("all"), self.mean, self.arises)]
        numbered = any(not isinstance(group.by, bool) for group in self.groups)
        parts += ((str(each.by) if numbered else self._label(each.by), each.mean, each.arises) for each in self.groups)
        rows = [
            [
                str(self._by) if numbered else "",
                say("mean (95% interval)"),
                say("comes up"),
            ]
        ]
        rows += ([label, with_interval(mean, *self._scale), how_often(arises)] for label, mean, arises in parts)
        notes = [*self._cautions(), say("{policy} plays every seat.", policy=self._sides[0].name)]
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest, Lines

        def number(value: float) -> str:
            return with_marks(f"{value:.1%}" if self._is_truth else f"{value:z.4g}")

        axis = say("Mean of {text}, with 95% intervals", text=self._text)
        if len(self.groups) >= _AS_A_LINE:
            line = {float(group.by): group.mean for group in self.groups}
            return Lines(self._headline(), axis, str(self._by), {"": line}, number=number)
        rows = {say("all"): {"": self.mean}} if self.mean else {}
        rows |= {self._label(group.by): {"": group.mean} for group in self.groups}
        return Forest(self._headline(), axis, rows, number=number)


@dataclass(frozen=True)
class Measure:
    """A checked question."""

    expr: Expression
    when: Expression | None
    by: Expression | None

    @classmethod
    def of(cls, expr: object, when: object = None, by: object = None) -> Measure:
        return cls(
            quantity(expr, "measure"),
            None if when is None else condition(when, "when"),
            None if by is None else quantity(by, "by"),
        )

    def answer(self, table: Table, plan: RunLength, seed: int, runner: Runner) -> MeasureResult:
        start = time.perf_counter()
        rare, plan = surveyed(table, self.when, None, plan, seed, runner)
        words = {word for each in (self.expr, self.when, self.by) if each for word in each.words}

        def result(tally: Tally) -> MeasureResult:
            turns = tally.sample().total("turns")
            return MeasureResult(
                mean=self._mean(tally) if turns else None,
                arises=per_game(tally.sample()).estimate(),
                groups=tuple(self._group(tally, self.by, group) for group in tally.groups) if self.by else (),
                rare=rare,
                hindsight=tuple(sorted(words.intersection(HIDDEN_HANDS))),
                _text=str(self.expr),
                _when=str(self.when) if self.when else None,
                _is_truth=self.expr.kind is Kind.TRUTH,
                _turns=turns,
                _by=str(self.by) if self.by else None,
                _short_of=plan.precision if self._half_width(tally) > (plan.precision or 0) else None,
                seed=seed,
                games=tally.games,
                rules=table.rules,
                _sides=table.sides[:1],
                _seconds=time.perf_counter() - start,
            )

        task = in_batches(partial(self._tallies, table, seed), BATCH)
        return answered(task, table, plan, runner, result, self._half_width, is_rare=rare is not None)

    def _tallies(self, table: Table, seed: int, games: range) -> list[Tally]:
        found = measured(table, seed, games, [self.expr, self.by] if self.by else [self.expr], self.when)
        by = found.values[1] if self.by else None
        return [Tally.of(len(games), found.game, by, {"value": (None, found.values[0])})]

    def _mean(self, tally: Tally, group: int | None = None) -> Estimate:
        return per_turn(tally.sample(group), "value", bounds=self.expr.bounds).estimate()

    def _group(self, tally: Tally, by: Expression, group: int) -> MeasureGroup:
        return MeasureGroup(group_value(by, group), per_game(tally.sample(group)).estimate(), self._mean(tally, group))

    def _half_width(self, tally: Tally) -> float:
        return self._mean(tally).half_width if tally.sample().total("turns") else math.inf
