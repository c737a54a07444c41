"""The best values for a policy's params, by CMA-ES."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.tune.edits import Draft, Setting
from guinote.analysis.commands.tune.racing import Trials
from guinote.engine import limits
from guinote.engine.compiler.recipe import Param
from guinote.engine.messages import message
from guinote.engine.policy.policy import Policy

_FIRST_SPREAD = 0.25  # of each param's range
_GENERATIONS, _MORE_FOR_EACH_PARAM, _MOST_GENERATIONS = 8, 2, 60
_FRACTION = 10  # of the games, for each member of a generation
_LEAST_REACH = 3


def tunable(policy: Policy) -> dict[str, range]:
    """The values to try for each param that can have more than one."""
    ranges = {name: _values(param) for name, param in policy._recipe.params.items()}
    return {name: values for name, values in ranges.items() if len(values) > 1}


def with_best_params(draft: Draft, trials: Trials) -> Draft:
    """`draft` with other values for its params, if those found hold on fresh shuffles."""
    if not (ranges := tunable(draft.original)):
        return draft
    trials = replace(trials, label=message("Tuning the params"))
    finalists = trials.race(draft, _evolved(draft, ranges, trials))
    return next((each for each in finalists if trials.holds(draft, each, len(finalists))), draft)


def _values(param: Param) -> range:
    """Where a bound is missing, a param may go as far as zero, and as far again the other way."""
    reach = max(abs(param.value), _LEAST_REACH)
    low = max(param.value - reach, 0 if param.value >= 0 else -limits.NUMBER) if param.min is None else param.min
    high = min(param.value + reach, limits.NUMBER) if param.max is None else param.max
    return range(low, high + 1)


def _evolved(draft: Draft, ranges: Mapping[str, range], trials: Trials) -> list[Draft]:
    """The centre and the best member of each generation, latest first."""
    from cmaes import CMA

    params = draft.policy._recipe.params
    start = [(values.index(params[name].value) + 0.5) / len(values) for name, values in ranges.items()]
    start += [0.5] * (2 - len(start))  # CMA-ES needs two dimensions
    bounds = np.tile([0.0, 1.0], (len(start), 1))
    optimiser = CMA(np.array(start), _FIRST_SPREAD, bounds=bounds, seed=int(trials.dice.integers(2**32)))

    def at(point: NDArray[np.float64]) -> Draft:
        shares = zip(ranges.items(), np.clip(point, 0, np.nextafter(1, 0)), strict=False)
        return draft.edited(*(Setting(name, values[int(share * len(values))]) for (name, values), share in shares))

    promising: list[Draft] = []
    for _ in range(min(_GENERATIONS + _MORE_FOR_EACH_PARAM * len(ranges), _MOST_GENERATIONS)):
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        losses = [-gain.value for gain in trials.gains(draft, [at(point) for point in points], _FRACTION)]
        ranked = [points[member] for member in np.argsort(losses, kind="stable")]
        optimiser.tell(list(zip(points, losses, strict=True)))
        promising += [at(ranked[0]), at(np.mean(ranked[: len(ranked) // 2], axis=0))]
    return promising[::-1]
