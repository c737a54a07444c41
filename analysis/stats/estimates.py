"""Estimates, and the 95% intervals around them."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist

from guinote._pickles import Pickled

ALPHA = 0.05
_NEARLY_NORMAL = 1000  # units, from which Student's t is within 0.2% of the normal and not worth importing scipy for
_SERIES_HOLDS = 200  # units, from which this series gives its quantiles to nine digits, also without scipy
_T_SERIES = [  # the Cornish-Fisher expansion: for each power of 1 / df, the factors of z, z³, z⁵...
    [factor / divisor for factor in factors]
    for factors, divisor in [
        ((1, 1), 4),
        ((3, 16, 5), 96),
        ((-15, 17, 19, 3), 384),
        ((-945, -1920, 1482, 776, 79), 92160),
    ]
]
_SHARPEST_AT = 4_000  # units, near which the confidence sequence is narrowest beside a plain interval


@dataclass(frozen=True)
class Estimate(Pickled):
    """A measured value with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        """Half the length of the interval."""
        return (self.high - self.low) / 2

    def excludes(self, value: float) -> bool:
        """Whether `value` lies outside the interval."""
        return not self.low <= value <= self.high

    def to_dict(self) -> dict[str, float]:
        """The estimate as it is written in JSON."""
        return asdict(self)


def critical(units: int, family: int = 1) -> float:
    """How many standard errors make `family` intervals hold all at once (Bonferroni), with so many units each."""
    level = 1 - ALPHA / 2 / max(family, 1)
    z = NormalDist().inv_cdf(level)
    if units >= _NEARLY_NORMAL:
        return z
    if units >= _SERIES_HOLDS:
        terms = (sum(factor * z ** (2 * power + 1) for power, factor in enumerate(each)) for each in _T_SERIES)
        return z + sum(term / (units - 1) ** order for order, term in enumerate(terms, 1))
    from scipy.special import stdtrit

    return float(stdtrit(max(units - 1, 1), level))


def tail(errors: float, units: int) -> float:
    """The two-sided p-value of so many standard errors, from the distribution that `critical` uses."""
    if units >= _NEARLY_NORMAL:
        return math.erfc(errors / math.sqrt(2))
    from scipy.special import stdtr

    return 2 * float(stdtr(max(units - 1, 1), -errors))


def always_critical(units: int) -> float:
    """How many standard errors make an interval hold however often one looks (arXiv 2103.06476, theorem 2.2)."""
    information = units / _SHARPEST_AT * (-2 * math.log(ALPHA) + math.log(1 - 2 * math.log(ALPHA)))
    return math.sqrt(2 * (information + 1) / information * math.log(math.sqrt(information + 1) / ALPHA))


def reach(variance: float, step: float, errors: float) -> float:
    """The half-width of an interval of so many standard `errors`, where one unusual game moves the value by `step`.

    A sample in which something seldom or never happened understates the variance. So it is credited with errors² such
    games, which is what Wilson's interval allows after none, and the credit fades as real ones are seen.
    """
    return errors * math.sqrt(math.hypot(variance, (errors * step) ** 2))


def proportion(hits: int, trials: int, family: int = 1) -> Estimate:
    """The rate of `hits` in independent `trials`, with Wilson's interval. No trials give the whole of 0 to 1."""
    if not trials:
        return Estimate(0.0, 0.0, 1.0)
    rate, errors = int(hits) / int(trials), critical(_NEARLY_NORMAL, family)
    credit = errors**2 / int(trials)
    centre = (rate + credit / 2) / (1 + credit)
    half = math.sqrt(credit * rate * (1 - rate) + credit**2 / 4) / (1 + credit)
    return Estimate(rate, centre - half if hits else 0.0, centre + half if hits < trials else 1.0)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which of a family of claims stand, with a 5% chance that any false one does."""
    stands = [False] * len(p_values)
    for rank, claim in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[claim] > ALPHA / (len(p_values) - rank):
            break
        stands[claim] = True
    return stands
