"""`spot`: when this comes up, what should I play? Its result as data, text, a table and a chart."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import reduce
from itertools import groupby
from typing import TYPE_CHECKING, Any

from guinote.analysis.commands.questions.answers import (
    RARE,
    Answer,
    GroupValue,
    coarse,
    group_value,
    how_often,
    percent,
    surveyed,
)
from guinote.analysis.commands.questions.runs import RunLength, answered
from guinote.analysis.commands.questions.spot_samples import Outcomes, SpotSample, spot_rates, spots_task
from guinote.analysis.output.results import Summary, frame_of, rounded, with_interval
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import message, say, with_marks
from guinote.engine.queries.examples import position_of
from guinote.engine.queries.features import worded
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart


_CHARTED = 12  # groups, the commonest
_NOTHING = Estimate(0, 0, 0)

_ANSWERS = {
    ("swap", "yes"): message("swapping"),
    ("swap", "no"): message("not swapping"),
    ("sing", "yes"): message("singing"),
    ("sing", "no"): message("not singing"),
}
_BEST = message("The best choice is {best}: {points} points of win chance more than {next}, each time.")
_BEST_ON_AVERAGE = message("On average, {best} has {points} points of win chance more than {next}.")
_NO_BEST = message("No clear best: {best} and {next} are within {points} points of win chance of each other.")
_NO_BEST_ON_AVERAGE = message("On average, {best} and {next} are within {points} points of win chance of each other.")
_OR_WHEN = message("{one}, or when {other}")
_LEGEND = message(
    "{policy} plays every seat, and picks the card within a choice. Chosen: how often it makes that "
    "choice by itself. Intervals: 95%."
)


@dataclass(frozen=True)
class Choice:
    """A set of `cards`, or "yes" or "no". `cost` is how far its `win_rate` falls short of the best choice's.

    `chosen` is how often the policy makes that choice by itself. With no spot to go by, the estimates are None.
    """

    cards: str
    win_rate: Estimate | None
    cost: Estimate | None
    chosen: Estimate | None


@dataclass(frozen=True)
class SpotGroup:
    """The spots that have one value of `by`, or a tuple of values. Costs are from the best choice of this group."""

    by: GroupValue
    arises: Estimate
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class SpotException:
    """A kind of spot with a clear best of its own. `when` is a condition, to join to the question's with `and`."""

    when: str
    arises: Estimate
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class ExampleSpot:
    """A `position` that `advise` accepts, and the card that each choice `plays` there."""

    position: Mapping[str, Any]
    plays: Sequence[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class SpotResult(Answer):
    """How often a spot `arises`, its `choices`, the same for its `exceptions` and `groups`, and some `examples`."""

    choices: tuple[Choice, ...]
    groups: tuple[SpotGroup, ...]
    examples: tuple[ExampleSpot, ...]
    exceptions: tuple[SpotException, ...] = ()
    _declare: str | None
    _share: float
    _rivals: tuple[int, ...]  # the choices that ever named other cards than the best one

    def to_frame(self) -> pd.DataFrame:
        """A row for each group, choice and measure. `by` is "all" for the whole, and `arises` belongs to no choice."""
        import pandas as pd

        frames = []
        parts: list[tuple[object, SpotResult | SpotGroup]] = [("all", self), *((each.by, each) for each in self.groups)]
        for by, part in parts:
            frames.append(frame_of(["by", "choice", "measure"], {(by, "", "arises"): part.arises}))
            for choice in part.choices:
                found = {(by, choice.cards, name): getattr(choice, name) for name in ("win_rate", "cost", "chosen")}
                if found := {key: estimate for key, estimate in found.items() if estimate}:
                    frames.append(frame_of(["by", "choice", "measure"], found))
        return pd.concat([frame.astype({"by": object}) for frame in frames], ignore_index=True)

    def _findings(self) -> dict[str, Any]:
        parts = {
            name: list(map(asdict, getattr(self, name))) for name in ("choices", "exceptions", "groups", "examples")
        }
        return {"arises": self.arises, **parts, **self._about()}

    def _names(self) -> list[str]:
        if self._declare:
            return [str(_ANSWERS[self._declare, choice.cards]) for choice in self.choices]
        texts = [" ".join(choice.cards.split()) for choice in self.choices]
        return [f"{text} ({number + 1})" if text in texts[:number] else text for number, text in enumerate(texts)]

    def _named(self, choice: int) -> str:
        return self._names()[choice] if self._declare else f"`{self._names()[choice]}`"

    def _verdict(self, *, in_full: bool = True) -> str:
        if not self._turns:
            return say("This did not come up once in {games:,} games.", games=self.games)
        costs = [choice.cost or _NOTHING for choice in self.choices]
        often = how_often(self.arises)
        if not self._rivals:
            return say("The choices are the same cards wherever this comes up, which is {often}.", often=often)
        nearest, worst = (pick(self._rivals, key=lambda choice: costs[choice].value) for pick in (min, max))
        gap, names = costs[nearest], {"best": self._named(_best(self.choices)), "next": self._named(nearest)}
        sentences = [self._advice(names["best"] if gap.low > 0 else None)] if self.exceptions else []
        if gap.low > 0:
            wording, points = _BEST_ON_AVERAGE if self.exceptions else _BEST, rounded(coarse(gap, 0.001), 100)
        else:
            wording, points = _NO_BEST_ON_AVERAGE if self.exceptions else _NO_BEST, _two_figures(100 * gap.high)
        sentences.append(str(wording(**names, points=points)))
        if gap.low <= 0 < costs[worst].low:
            points = rounded(coarse(costs[worst], 0.001), 100)
            sentences.append(
                say("The worst is {worst}, which costs {points}.", worst=self._named(worst), points=points)
            )
        sentences.append(say("It comes up {often}, both sides together.", often=often))
        return " ".join(sentences) if in_full else sentences[0]

    def _advice(self, otherwise: str | None) -> str:
        """The exceptions, as a sentence."""
        cases = []
        for best, run in groupby(self.exceptions, key=lambda each: _best(each.choices)):
            either = reduce(lambda one, other: _OR_WHEN(one=one, other=other), (worded(each.when) for each in run))
            cases.append(say("{choice} when {condition}", choice=self._named(best), condition=either))
        wording = (
            message("The best choice is {cases}; otherwise, {best}.")
            if otherwise
            else message("The best choice is {cases}.")
        )
        return str(wording(cases="; ".join(cases), best=otherwise))

    def _parts(self) -> Iterator[tuple[str, SpotResult | SpotException | SpotGroup]]:
        yield say("all"), self
        yield from ((say("when `{condition}`", condition=each.when), each) for each in self.exceptions)
        if len(self.groups) > 1:
            yield from ((self._label(group.by), group) for group in self.groups)

    def _summary(self) -> Summary:
        rows = [["", say("games won"), say("cost in points"), say("chosen")]]
        for label, part in self._parts() if self._turns else ():
            rows.append([f"{label}: {how_often(part.arises)}", "", "", ""])
            rows += ([f"  {name}", *_cells(choice)] for name, choice in zip(self._names(), part.choices, strict=True))
        notes = list(self._cautions(self._declare))
        if self._turns:
            notes.append(str(_LEGEND(policy=self._sides[0].name)))
        if self._turns and self._declare:
            notes.append(say("No means not after this trick: the player may still declare after a later one."))
        if self._share < 1:
            notes.append(say("A random {share:.0%} of the spots were played out.", share=self._share))
        return Summary(self._verdict(), rows if self._turns else [], [*notes, *self._example_lines()])

    def _example_lines(self) -> Iterator[str]:
        for example in self.examples:
            yield ""
            yield "# " + (
                say("An example for `guinote advise`. Here the choices play {cards:and}.", cards=example.plays)
                if example.plays
                else say("An example for `guinote advise`.")
            )
            yield from (f"{key} = {_toml(value)}" for key, value in example.position.items())
        if self.examples:
            yield ""

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        parts = dict(self._parts())
        commonest = sorted(parts, key=lambda label: -parts[label].arises.value)[: _CHARTED + 1]
        rows = {
            label: {name: choice.cost for name, choice in zip(self._names(), part.choices, strict=True) if choice.cost}
            for label, part in parts.items()
            if label in commonest
        }
        return Forest(
            self._verdict(in_full=False),
            say("Points of win chance lost against the best choice, with 95% intervals"),
            rows,
            number=lambda cost: with_marks(f"{100 * cost:.1f}"),
            tick=lambda cost: with_marks(f"{100 * cost:z.3g}"),
            reference=0,
        )


def _best(choices: Sequence[Choice]) -> int:
    return min(range(len(choices)), key=lambda choice: (choices[choice].cost or _NOTHING).value)


def _cells(choice: Choice) -> list[str]:
    if not (choice.win_rate and choice.cost and choice.chosen):
        return ["", "", ""]
    decimals = 1 if choice.win_rate.half_width > 0.003 else 2
    value, low, high = (with_marks(f"{100 * end:.{decimals}f}") for end in astuple(choice.cost))
    cost = say("{value} ({low} to {high})", value=value, low=low, high=high) if choice.cost.high else "0"
    return [with_interval(choice.win_rate, 100, "%"), cost, percent(choice.chosen.value)]


def _two_figures(number: float) -> str:
    return with_marks(f"{float(f'{number:.2g}'):.10f}".rstrip("0").rstrip("."))


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_toml(each)}' for key, each in value.items())} }}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def spot_answer(question: Spot, table: Table, plan: RunLength, seed: int, runner: Runner) -> SpotResult:
    start = time.perf_counter()
    rates, rare = spot_rates(table, [question], plan.most, seed, runner), None
    if rates[0] < RARE:
        rare, plan = surveyed(table, question.when, question, plan, seed, runner)

    def result(sample: SpotSample) -> SpotResult:
        whole = sample.outcomes()
        return SpotResult(
            arises=whole.arises.estimate(),
            choices=_choices(question, whole),
            groups=tuple(_group(question, sample, group) for group in sample.tally.groups),
            exceptions=tuple(
                SpotException(when, found.arises.estimate(), _choices(question, found))
                for when, found in sample.exceptions()
            ),
            examples=tuple(ExampleSpot(*position_of(example, table, seed)) for example in sample.examples),
            rare=rare,
            hindsight=tuple(question.hindsight),
            _declare=question.declare,
            _share=sample.spot.share,
            _rivals=tuple(choice for choice in range(whole.choices) if not whole.same(choice, whole.best)),
            _turns=whole.played,
            _by=str(question.by[0]) if len(question.by) == 1 else tuple(map(str, question.by)),
            _short_of=plan.precision if _half_width(sample) > (plan.precision or 0) else None,
            seed=seed,
            games=sample.tally.games,
            rules=table.rules,
            _sides=table.sides[:1],
            _seconds=time.perf_counter() - start,
        )

    task = spots_task(table, [question], rates, plan.most, seed, runner, plan.precision)
    return answered(task, table, plan, runner, result, _reducible_half_width, is_rare=rare is not None)


def _group(question: Spot, sample: SpotSample, group: int | tuple[int, ...]) -> SpotGroup:
    outcomes = sample.outcomes(group)
    by = tuple(map(group_value, question.by, group)) if isinstance(group, tuple) else group_value(question.by[0], group)
    return SpotGroup(by, outcomes.arises.estimate(), _choices(question, outcomes))


def _choices(question: Spot, found: Outcomes) -> tuple[Choice, ...]:
    return tuple(
        Choice(
            name,
            found.win_rate(number).estimate() if found.played else None,
            found.cost(number) if found.played else None,
            found.chosen(number).estimate() if found.arises.value else None,
        )
        for number, name in enumerate(question.names)
    )


def _half_width(sample: SpotSample) -> float:
    """The widest, of the win rates and their differences from the best."""
    found = sample.outcomes()
    if not found.played:
        return math.inf
    rates = [found.win_rate(choice) for choice in range(found.choices)]
    return max(each.estimate().half_width for each in (*rates, *(rate - rates[found.best] for rate in rates)))


def _reducible_half_width(sample: SpotSample) -> float:
    """More games do not lessen the error of the table of the vueltas, so a run ends once little else is left."""
    exact = replace(sample, payoffs=sample.payoffs._replace(variances=0 * sample.payoffs.variances))
    return min(_half_width(sample), 2 * _half_width(exact))
