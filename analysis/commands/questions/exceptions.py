"""Subgroup discovery: the kinds of spot, by one or two features, in which another choice seems to be the best."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.stats.samples import Floats, Integers
from guinote.engine.queries.features import CONDITIONS, FEATURES

MOST = 4
# A kind is judged by its total gain less so many standard errors. A second condition must earn its place.
_DOUBT, _PAIR_DOUBT, _PAIR_SHARE = 2.0, 2.7, 0.9
_TEXTS = list(CONDITIONS)


class Proposal(NamedTuple):
    """Where these of CONDITIONS hold, by their numbers, `choice` seems to beat its `rivals`."""

    conditions: tuple[int, ...]
    choice: int
    rivals: tuple[int, ...]

    @property
    def when(self) -> str:
        return " and ".join(_TEXTS[number] for number in self.conditions)

    def holds(self, features: Integers) -> NDArray[np.bool_]:
        return np.asarray(_holding(features, np.array(self.conditions)).all(axis=0))


def proposals(features: Integers, worth: Integers, choices: Sequence[int], best: int | None) -> Iterator[Proposal]:
    """Greedily, each from the spots that the earlier ones leave. `worth` is [choice, spot], and `features` are bits.

    Their choice beats the `best` overall or, with none, all the other `choices`. Luck is not yet ruled out.
    """
    patterns, pattern = np.unique(features, return_inverse=True)
    holding = _holding(patterns, np.arange(2 * len(FEATURES)))
    firsts = {row.tobytes(): number for number, row in reversed(list(enumerate(holding))) if 0 < row.sum() < len(row)}
    if not (useful := sorted(firsts.values())):
        return
    gains = (worth[list(choices)] - worth[choices[0] if best is None else best]).astype(np.float64)
    sums = np.array([np.bincount(pattern, gain) for gain in (*gains, (gains**2).sum(axis=0))])
    inside, alone = holding[useful].astype(np.float64), np.eye(len(useful), dtype=np.bool_)
    for _ in range(MOST):
        # These are sums of whole numbers, so they come out the same in any order.
        *totals, squares = ((inside * each) @ inside.T for each in sums)
        lead, error = _lead(np.array(totals), best is None), np.sqrt(squares / (len(choices) - 1))
        merit = np.where(alone, lead - _DOUBT * error, _PAIR_SHARE * (lead - _PAIR_DOUBT * error))
        one, other = np.unravel_index(merit.argmax(), merit.shape)
        if merit[one, other] <= 0:
            return
        choice = choices[int(np.argmax([total[one, other] for total in totals]))]
        rivals = tuple(each for each in choices if each != choice) if best is None else (best,)
        yield Proposal(tuple(sorted({useful[one], useful[other]})), choice, rivals)
        sums *= 1 - inside[one] * inside[other]


def _holding(features: Integers, conditions: Integers) -> NDArray[np.bool_]:
    """[condition, spot]. Each feature has two conditions: that it holds, and that it fails."""
    return np.asarray((features >> (conditions[:, None] // 2) & 1) != conditions[:, None] % 2)


def _lead(totals: Floats, over_the_next: bool) -> Floats:
    ranked = np.sort(totals, axis=0)
    return np.asarray(ranked[-1] - ranked[-2] * over_the_next)
