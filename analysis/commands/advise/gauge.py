"""Estimates from the outcomes of a trial, with all their errors, and the order of the cards that they give."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from guinote.analysis.stats.estimates import Estimate, critical, reach
from guinote.engine.advice.trial import CHANCE, LENGTH, PLAYED_OUT, POINTS, TAKES_TRICK, ULTIMAS, Outcomes, Trial

NO_COST = Estimate(0.0, 0.0, 0.0)
_NEARLY_NORMAL = 128  # layouts, from which Student's t is not worth importing scipy for
_FEW_GROUPS = 1.3  # widens the jackknife's variance, which is itself known from only eight groups


class Tried(NamedTuple):
    """A kernel card, its outcomes as [measure, layout], and the chance of winning with it."""

    card: int
    outcomes: Outcomes
    chance: float

    @classmethod
    def of(cls, card: int, outcomes: Outcomes) -> "Tried":
        return cls(card, outcomes, float(outcomes[CHANCE].mean()))

    def mean(self, measure: int) -> float:
        return float(self.outcomes[measure].mean())

    @property
    def ends_game(self) -> bool:
        """With this trick, and always in the same way."""
        return bool(self.outcomes[LENGTH].max() <= 1) and self.chance in (0, 1)


def ranked(tried: Iterable[Tried]) -> list[Tried]:
    """Best first. Of those that win alike: the quickest, the surest in play, and the richest."""

    def merit(each: Tried) -> tuple[float, ...]:
        waiting = (each.outcomes[LENGTH] * each.outcomes[CHANCE]).mean()
        return tuple(np.round([-each.chance, waiting, -each.mean(PLAYED_OUT), -each.mean(POINTS)], 9).tolist())

    return sorted(tried, key=merit)


def margin(differences: Outcomes, errors: float) -> float:
    """So many standard errors of their mean, from the layouts alone: enough to say whether more of them are needed."""
    return reach(float(differences.var()) / len(differences), 1 / len(differences), errors)


@dataclass(frozen=True)
class Gauge:
    """Turns a value for each of a trial's first layouts into an estimate."""

    trial: Trial

    @cached_property
    def _jackknife(self) -> Outcomes | None:
        trial = self.trial
        return trial.belief.jackknife(trial.layouts)[:, trial.copies] if trial.belief else None

    def mean(self, values: Outcomes, low: float = 0, high: float = 1, variance: float = 0) -> Estimate:
        """`variance` is that of any error that all layouts share, besides the belief's."""
        mean, n = float(values.mean()), len(values)
        if self._jackknife is not None:
            weights = self._jackknife[:, :n]
            shifts = (weights * (values - mean)).sum(axis=1) / weights.sum(axis=1)
            variance += _FEW_GROUPS * (len(shifts) - 1) * float(shifts.var())
        if self.trial.exhaustive:
            half = reach(round(variance, 18), 0, critical(10**6))
        else:
            errors = critical(n if n < _NEARLY_NORMAL else 10**6)
            half = reach(float(values.var()) / max(n - 1, 1) + variance, 1 / n, errors)
        mean = min(max(mean, low), high)
        return Estimate(float(mean), float(max(mean - half, low)), float(min(mean + half, high)))

    def chance(self, chances: Outcomes, beside: Outcomes | None = None) -> Estimate:
        """A card that dropped out of the race is judged `beside` one that went on."""
        return self.mean(_extended(chances, beside), variance=self._of_vueltas(chances))

    def gap(self, better: Outcomes, worse: Outcomes | None = None) -> Estimate:
        """Both are tried in the same layouts, so it is surer than either chance. `better` alone is their difference."""
        if worse is None:
            return self.mean(better, low=-1, variance=self._of_vueltas(better))
        shared = self._of_vueltas(better[: len(worse)] - worse)
        return self.mean(better - _extended(worse, better), low=-1, variance=shared)

    def prospects(self, outcomes: Outcomes) -> dict[str, Estimate]:
        """What else follows one card."""
        return {
            "takes_trick": self.mean(outcomes[TAKES_TRICK]),
            "points": self.mean(outcomes[POINTS], high=np.inf),
            "ultimas": self.mean(outcomes[ULTIMAS]),
        }

    def _of_vueltas(self, chances: Outcomes) -> float:
        """A chance that is not 0 or 1 is that of the vueltas, which was itself measured, and adds its error."""
        size = np.abs(chances)
        return float((size * (1 - size)).mean()) / max(self.trial.policy.odds[1], 1)


def _extended(values: Outcomes, control: Outcomes | None) -> Outcomes:
    """The regression estimator: a term for each layout of a longer `control`, with the right mean and variance."""
    if control is None or len(control) == len(values):
        return values
    deviations, spread = values - values.mean(), control - control[: len(values)].mean()
    shared = spread[: len(values)]
    slope = (deviations * shared).sum() / max((shared * shared).sum(), 1e-12)
    terms = values.mean() + slope * spread
    terms[: len(values)] += (deviations - slope * shared) * len(control) / len(values)
    return np.asarray(terms)
