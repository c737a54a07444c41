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
_AT_A_TIME = 2048  # patterns

Part = tuple[Integers, NDArray[np.int16]]  # of some spots: their features as bits, and their outcomes [choice, spot]


class Proposal(NamedTuple):
    """Where these of CONDITIONS hold, by their numbers, `choice` seems to beat its `rivals`."""

    conditions: tuple[int, ...]
    choice: int
    rivals: tuple[int, ...]

    @property
    def when(self) -> str:
        return " and ".join(_TEXTS[number] for number in self.conditions)

    def holds(self, features: Integers) -> NDArray[np.bool_]:
        return np.asarray(_holding(features, self.conditions).all(axis=0))


def proposals(parts: Sequence[Part], values: Integers, choices: Sequence[int], best: int | None) -> Iterator[Proposal]:
    """Greedily, each from the spots that the earlier ones leave. `values` has the worth of each outcome.

    Their choice beats the `best` overall or, with none, all the other `choices`. Luck is not yet ruled out.
    """
    patterns = np.unique(np.concatenate([features for features, _ in parts]))
    if not (useful := _splitting(patterns)):
        return
    sums, alone = np.zeros((len(choices) + 1, len(patterns))), np.eye(len(useful), dtype=np.bool_)
    for features, outcomes in parts:
        gains = values[outcomes[list(choices)]] - values[outcomes[choices[0] if best is None else best]]
        pattern = np.searchsorted(patterns, features)
        for row, each in zip(sums, (*gains, (gains**2).sum(axis=0)), strict=True):
            np.add.at(row, pattern, each.astype(np.float64))
    for _ in range(MOST):
        *totals, squares = (_pair_sums(patterns, useful, each) for each in sums)
        lead, error = _lead(np.array(totals), best is None), np.sqrt(squares / (len(choices) - 1))
        merit = np.where(alone, lead - _DOUBT * error, _PAIR_SHARE * (lead - _PAIR_DOUBT * error))
        one, other = np.unravel_index(merit.argmax(), merit.shape)
        if merit[one, other] <= 0:
            return
        choice = choices[int(np.argmax([total[one, other] for total in totals]))]
        rivals = tuple(each for each in choices if each != choice) if best is None else (best,)
        yield (proposal := Proposal(tuple(sorted({useful[one], useful[other]})), choice, rivals))
        sums[:, proposal.holds(patterns)] = 0


def _holding(features: Integers, conditions: Sequence[int]) -> NDArray[np.bool_]:
    """[condition, spot]. Each feature has two conditions: that it holds, and that it fails."""
    return np.array([(features >> each // 2 & 1) != each % 2 for each in conditions])


def _splitting(patterns: Integers) -> list[int]:
    """The conditions that split these patterns. One feature stands for all that split them alike."""
    changes, splits = patterns ^ patterns[:1], dict[bytes, int]()
    for feature in range(len(FEATURES)):
        if (split := changes >> feature & 1).any():
            splits.setdefault(np.packbits(split).tobytes(), feature)
    return [2 * feature + fails for feature in splits.values() for fails in (0, 1)]


def _pair_sums(patterns: Integers, conditions: Sequence[int], values: Floats) -> Floats:
    """[one, other]: the sum where both conditions hold. Each even one is followed by its opposite.

    The values are whole numbers, so their order leaves no mark. Unlike a matrix product, einsum starts no threads.
    """
    counted, sums = np.flatnonzero(values), np.zeros((len(conditions) // 2 + 1,) * 2)
    for first in range(0, len(counted), _AT_A_TIME):
        some = counted[first : first + _AT_A_TIME]
        rows = np.vstack([_holding(patterns[some], conditions[::2]), np.ones(len(some))])
        sums += np.einsum("ip,jp->ij", rows * values[some], rows)
    for _ in range(2):
        sums = np.stack([sums[:-1], sums[-1] - sums[:-1]], axis=1).reshape(len(conditions), -1).T
    return np.asarray(sums)


def _lead(totals: Floats, over_the_next: bool) -> Floats:
    ranked = np.sort(totals, axis=0)
    return np.asarray(ranked[-1] - ranked[-2] * over_the_next)
