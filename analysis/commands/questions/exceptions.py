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
_AT_A_TIME = 4096  # patterns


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
    if not len(features):
        return
    patterns, pattern = np.unique(features, return_inverse=True)
    holding = _holding(patterns, np.arange(2 * len(FEATURES)))
    # One feature stands for all that split these spots alike, or the other way round.
    splits = {(row ^ row[0]).tobytes(): feature for feature, row in reversed(list(enumerate(holding[::2])))}
    splits.pop(bytes(len(patterns)), None)
    if not (useful := [2 * feature + fails for feature in sorted(splits.values()) for fails in (0, 1)]):
        return
    gains = (worth[list(choices)] - worth[choices[0] if best is None else best]).astype(np.float64)
    sums = np.array([np.bincount(pattern, gain) for gain in (*gains, (gains**2).sum(axis=0))])
    inside, alone = holding[useful], np.eye(len(useful), dtype=np.bool_)
    for _ in range(MOST):
        *totals, squares = (_pair_sums(inside, each) for each in sums)
        lead, error = _lead(np.array(totals), best is None), np.sqrt(squares / (len(choices) - 1))
        merit = np.where(alone, lead - _DOUBT * error, _PAIR_SHARE * (lead - _PAIR_DOUBT * error))
        one, other = np.unravel_index(merit.argmax(), merit.shape)
        if merit[one, other] <= 0:
            return
        choice = choices[int(np.argmax([total[one, other] for total in totals]))]
        rivals = tuple(each for each in choices if each != choice) if best is None else (best,)
        yield Proposal(tuple(sorted({useful[one], useful[other]})), choice, rivals)
        left = ~(inside[one] & inside[other])
        inside, sums = inside.compress(left, axis=1), sums.compress(left, axis=1)


def _holding(features: Integers, conditions: Integers) -> NDArray[np.bool_]:
    """[condition, spot]. Each feature has two conditions: that it holds, and that it fails."""
    return np.array([(features >> each // 2 & 1) != each % 2 for each in conditions])


def _pair_sums(holding: NDArray[np.bool_], values: Floats) -> Floats:
    """[one, other]: the sum where both conditions hold. Each even row is followed by its opposite.

    The values are whole numbers, so their order leaves no mark. Unlike a matrix product, einsum starts no threads.
    """
    rows = np.vstack([holding[::2], np.ones_like(holding[0])]).compress(values != 0, axis=1)
    values, sums = values[values != 0], np.zeros((len(rows), len(rows)))
    for first in range(0, len(values), _AT_A_TIME):
        some = rows[:, first : first + _AT_A_TIME].astype(np.float64)
        sums += np.einsum("ip,jp->ij", some * values[first : first + _AT_A_TIME], some)
    for _ in range(2):
        sums = np.stack([sums[:-1], sums[-1] - sums[:-1]], axis=1).reshape(len(holding), -1).T
    return np.asarray(sums)


def _lead(totals: Floats, over_the_next: bool) -> Floats:
    ranked = np.sort(totals, axis=0)
    return np.asarray(ranked[-1] - ranked[-2] * over_the_next)
