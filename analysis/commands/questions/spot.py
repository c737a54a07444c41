"""`spot`: when this comes up, what should I play?"""

import math
import time
from dataclasses import replace

from guinote.analysis.commands.questions.answers import group_value
from guinote.analysis.commands.questions.rare_parts import RARE, surveyed
from guinote.analysis.commands.questions.runs import Plan, answered
from guinote.analysis.commands.questions.spot_result import Choice, ExampleSpot, SpotException, SpotGroup, SpotResult
from guinote.analysis.commands.questions.spot_samples import Outcomes, SpotSample, spot_rates, spots_task
from guinote.analysis.parallel.runner import Runner
from guinote.engine.queries.examples import position_of
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table


def spot_answer(question: Spot, table: Table, plan: Plan, seed: int, runner: Runner) -> SpotResult:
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
    exact = replace(sample, worth=sample.worth._replace(variances=0 * sample.worth.variances))
    return min(_half_width(sample), 2 * _half_width(exact))
