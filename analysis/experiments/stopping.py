"""Runs that may end early: when the answer is good enough, or at Ctrl-C."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Literal, TypeVar

from guinote.analysis.experiments.experiment import Experiment, accumulate
from guinote.analysis.output.results import Interrupted, Result
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Sample
from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.inputs.spelling import parse_fraction
from guinote.engine.messages import message

R = TypeVar("R", bound=Result)
Verdict = Literal["a", "b", "too close to matter", "undecided"]

NEGLIGIBLE = 0.005  # of win rate
_FIRST_LOOK = 100  # shuffles
_GROWTH = 1.05


def play_until(
    experiment: Experiment,
    games: int,
    seed: int,
    runner: Runner,
    result: Callable[[Sample], R],
    is_enough: Callable[[R], bool] | None = None,
) -> R:
    """The result of `games` games, or of the first checkpoint at which it `is_enough`. Ctrl-C raises `Interrupted`."""
    stops = checkpoints(experiment.shuffles(games)) if is_enough else []
    sample = None
    try:
        with closing(accumulate([experiment], games, seed, runner, stops=stops)) as run:
            for (sample,) in run:
                if is_enough and sample.shuffles in stops and is_enough(result(sample)):
                    break
    except KeyboardInterrupt:
        if sample is None:
            raise
        raise Interrupted(replace(result(sample), partial=True)) from None
    assert sample is not None
    return result(sample)


def checkpoints(shuffles: int) -> list[int]:
    """The numbers of shuffles at which a run may stop. They are fixed, so that workers have no say in where it does."""
    stops = [min(_FIRST_LOOK, shuffles)]
    while stops[-1] < shuffles:
        stops.append(min(max(math.ceil(stops[-1] * _GROWTH), stops[-1] + _FIRST_LOOK // 2), shuffles))
    return stops


def verdict(win_rate: Estimate) -> Verdict:
    """What an interval for A's rate of games won says of the two sides."""
    if win_rate.excludes(0.5):
        return "a" if win_rate.value > 0.5 else "b"
    return "too close to matter" if max(win_rate.high - 0.5, 0.5 - win_rate.low) <= NEGLIGIBLE else "undecided"


def parse_precision(value: object) -> float:
    """The half-width wanted of a rate's interval, from `0.001` or `0.1%`."""
    with located("precision"):
        precision = parse_fraction(value)
        if not limits.FINEST_PRECISION <= precision < 0.5:
            raise InputError(
                message(
                    "{given} is not allowed: it must be at least {least} and below 0.5, such as 0.001 or 0.1%.",
                    given=quoted(value),
                    least=f"{limits.FINEST_PRECISION:f}",
                )
            )
    return precision
