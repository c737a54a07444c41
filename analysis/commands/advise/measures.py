"""Estimates from the outcomes of a trial, and the order of the cards that they give."""

from dataclasses import dataclass

import numpy as np

from guinote.analysis.stats.estimates import Estimate, critical, reach
from guinote.engine.advice.trial import CHANCE, LENGTH, PLAYED_OUT, POINTS, TAKES_TRICK, ULTIMAS, Outcomes, Trial

NO_COST = Estimate(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Gauge:
    """Turns a value for each layout of a trial into an estimate. Layouts in a run of `together` are not independent."""

    trial: Trial
    together: int = 1

    def mean(self, values: Outcomes, low: float = 0, high: float = 1, variance: float = 0) -> Estimate:
        """`variance` is that of any error that all layouts share."""
        units, mean = values.reshape(-1, self.together).mean(axis=1), float(values.mean())
        if self.trial.exhaustive:
            half = reach(variance, 0, critical(10**6))
        else:
            half = reach(float(units.var()) / max(len(units) - 1, 1) + variance, 1 / len(units), critical(len(units)))
        return Estimate(mean, max(mean - half, float(low)), min(mean + half, float(high)))

    def chance(self, chances: Outcomes, low: float = 0) -> Estimate:
        """A chance that is not 0 or 1 is that of the vueltas, which was itself measured, and adds its error."""
        size, races = np.abs(chances), self.trial.company.odds[1]
        return self.mean(chances, low, variance=float((size * (1 - size)).mean()) / max(races, 1))

    def gap(self, differences: Outcomes) -> Estimate:
        """Both choices are tried in the same layouts, so it is surer than either chance."""
        return self.chance(differences, low=-1)

    def prospects(self, outcomes: Outcomes) -> dict[str, Estimate]:
        """What else follows one card."""
        return {
            "takes_trick": self.mean(outcomes[TAKES_TRICK]),
            "points": self.mean(outcomes[POINTS], high=np.inf),
            "ultimas": self.mean(outcomes[ULTIMAS]),
        }


def ranked(outcomes: Outcomes) -> list[int]:
    """The choices, best first. Of those that win alike: the quickest, the surest in play, and the richest."""

    def merit(choice: int) -> tuple[float, ...]:
        means, waiting = outcomes[choice].mean(axis=1), (outcomes[choice, LENGTH] * outcomes[choice, CHANCE]).mean()
        return tuple(np.round([-means[CHANCE], waiting, -means[PLAYED_OUT], -means[POINTS]], 9).tolist())

    return sorted(range(len(outcomes)), key=merit)
