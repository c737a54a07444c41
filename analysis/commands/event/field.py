"""The field of an event: its chances, measured with the engine, and what they come to in each format."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from guinote.analysis.commands.event import formats
from guinote.analysis.commands.event.result import Format, Plan
from guinote.analysis.experiments.units import Races, most_games, races_of
from guinote.analysis.parallel.pools import stop_if_abandoned
from guinote.analysis.parallel.runner import Runner, default_games
from guinote.analysis.stats.estimates import ALPHA, Estimate, critical, reach
from guinote.analysis.stats.samples import Floats, Integers
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table, play

_USUAL_RUNS, _FEWEST_GAMES = 4, 100  # by default the pairings share the games of so many comparisons
_SHUFFLES = 32_768  # played at a time
_NEIGHBOURS = 7  # sides whose pairings are played together, so that the compiler still has each of them at hand
_GROUPS = 40  # of events, each with its own draws of what the true chances may be
_EVENTS, _FEWEST_EVENTS, _WORK = 20_000, 400, 60_000_000  # by default, unless they come to more `_WORK`, in games
_TIE_WORK = 8  # what seating and scoring a tie costs, likewise
_CELLS = 1 << 21  # events simulated at a time, times the square of their pairs


@dataclass(frozen=True)
class Field:
    """What was measured of so many `pairs`.

    `counts[table, first, second]` has the shuffles by the end of each of their two games, as 2 * winner + next mano.
    A table seats the two kinds of pair in its row of `seated`, and `kinds` has each pair's. Without `kinds`, the pairs
    are spread evenly in rating between the two sides of the one table.
    """

    pairs: int
    counts: Integers
    seated: Integers
    kinds: Integers | None

    @classmethod
    def measured(
        cls, rules: Rules, sides: Sequence[Side], spread: int | None, games: int | None, seed: int, runner: Runner
    ) -> "Field":
        """Each pairing of different sides is played once, in duplicate, on shuffles of its own."""
        hashes = [each.hash for each in sides]
        distinct = list(dict.fromkeys(hashes))
        kinds = [distinct.index(each) for each in hashes]
        seated = [(a, b) for a, b in combinations_with_replacement(set(kinds), 2) if a != b or kinds.count(a) > 1]
        seated.sort(key=lambda pair: (pair[0] // _NEIGHBOURS, pair[1] // _NEIGHBOURS, pair))
        tables = [Table(rules, (sides[kinds.index(a)], sides[kinds.index(b)])) for a, b in seated]
        usual = default_games(tables)
        shuffles = ((games or min(max(_USUAL_RUNS * usual // len(tables), _FEWEST_GAMES), usual)) + 1) // 2
        counts = np.zeros((len(tables), 4, 4), np.int64)
        with closing(runner.map(partial(_count, tables, shuffles, seed), shuffles * len(tables), tables)) as chunks:
            for _, found in chunks:
                for table, cells in found:
                    counts[table] += cells
        return cls(spread or len(sides), counts, np.array(seated), None if spread else np.array(kinds))

    @property
    def games(self) -> int:
        """Of each pairing."""
        return 2 * int(self.counts[0].sum())

    def ends(self, rng: np.random.Generator | None = None) -> Floats:
        """[a, b, winner, mano, next mano]: the chances of a game, or with `rng` one draw of what they may truly be."""
        weights = self.counts + 1 / 16  # one more shuffle, of any end
        if rng:
            weights = rng.gamma(weights)
        by_mano = np.stack([weights.sum(axis=2), weights.sum(axis=1)], axis=1) / weights.sum(axis=(1, 2), keepdims=True)
        measured = by_mano.reshape(-1, 2, 2, 2).swapaxes(1, 2)
        if self.kinds is None:
            return _spread(measured[0], self.pairs)
        ends = np.zeros((self.kinds.max() + 1, self.kinds.max() + 1, 2, 2, 2))
        ends[tuple(self.seated.T)] = measured
        ends += _exchanged(ends).swapaxes(0, 1)
        ends[np.diag_indices(len(ends))] /= 2
        return ends[np.ix_(self.kinds, self.kinds)]

    def best(self, rng: np.random.Generator | None = None) -> int:
        """The pair that wins most games against all the others; of several alike, the first."""
        won = self.ends(rng)[:, :, 0].sum(axis=(2, 3))
        np.fill_diagonal(won, 1)  # half of its games as mano, and half as dealer
        return int(won.sum(axis=1).round(9).argmax())

    def is_best_clear(self, seed: int) -> bool:
        rng, best = np.random.default_rng(seed), self.best()
        return sum(self.best(rng) != best for _ in range(2 * _GROUPS)) <= ALPHA * _GROUPS


def _count(tables: Sequence[Table], each: int, seed: int, shuffles: range) -> list[tuple[int, Integers]]:
    """The tables take `each` shuffles in turn."""
    found = []
    while shuffles:
        stop_if_abandoned()
        table, done = divmod(shuffles.start, each)
        batch = shuffles[: min(each - done, _SHUFFLES)]
        sittings = (play(tables[table], seed, batch, mano) for mano in (0, 1))
        first, second = (2 * games["winner"] + games["next_mano"] % 2 for games in sittings)
        found.append((table, np.bincount(4 * first + second, minlength=16).reshape(4, 4)))
        shuffles = shuffles[len(batch) :]
    return found


def _exchanged(ends: Floats) -> Floats:
    """The same chances as the other side sees them."""
    return ends[..., ::-1, ::-1, ::-1]


def _spread(ends: Floats, pairs: int) -> Floats:
    """From the chances of the first pair against the last. As on the Elo scale, the log odds follow the gap."""
    extremes = np.array([ends, _exchanged(ends)])
    won = extremes.sum(axis=3, keepdims=True)
    places = np.linspace(0, 1, pairs)
    gaps = places - places[:, None]
    weights = np.stack([1 + gaps, 1 - gaps], axis=2) / 2
    odds = np.exp(np.tensordot(weights, np.log(won), 1))
    return np.asarray(odds / odds.sum(axis=2, keepdims=True) * np.tensordot(weights, extremes / won, 1))


def simulated(
    field: Field, plans: Sequence[Plan], rules: Rules, events: int | None, seed: int, runner: Runner
) -> list[Format]:
    """What each plan comes to. Its figures do not depend on which others are asked for."""
    races = [races_of(rules, plan.unit) for plan in plans]
    sizes = [
        max(-(-(events or _usual_events(plan, each, field.pairs)) // _GROUPS), 2)
        for plan, each in zip(plans, races, strict=True)
    ]
    task = partial(_play_group, field, list(zip(plans, races, sizes, strict=True)), seed)
    with closing(runner.map(task, _GROUPS, [], largest=1)) as chunks:
        groups = [group for _, group in chunks]
    found = []
    for plan, size, of_plan in zip(plans, sizes, zip(*groups, strict=True), strict=True):
        sums, lengths = np.array([sums for sums, _ in of_plan]), sum((each for _, each in of_plan), Counter[int]())
        wins, top_four = (_estimate(sums[:, measure], size, 0, 1) for measure in (0, 1))
        games = _estimate(sums[:, 2], size, min(lengths), max(lengths))
        longest = _ninth_decile(lengths, games)
        found.append(Format(str(plan), plan.unit, wins, top_four, plan.rounds, games, longest, size * _GROUPS))
    return found


def _usual_events(plan: Plan, races: Races, pairs: int) -> int:
    ties = plan.rounds * pairs // 2 if plan.format in ("swiss", "league") else 2 * pairs
    return min(max(_WORK // (ties * (most_games(races) + _TIE_WORK)), _FEWEST_EVENTS), _EVENTS)


def _play_group(
    field: Field, plans: Sequence[tuple[Plan, Races, int]], seed: int, group: range
) -> list[tuple[Integers, Counter[int]]]:
    """Each event is played under two draws of the chances, with the same dice.

    For each plan: the sums of [measure, (first, second, square of their difference)], and the events by their length.
    """
    draws, dice = np.random.SeedSequence([seed, group.start]).spawn(2)
    rng, best, batch = np.random.default_rng(draws), field.best(), min(_CELLS // field.pairs**2, 2_000)
    ends, found = np.array([field.ends(rng), field.ends(rng)]), []
    for plan, races, events in plans:
        rng, sums, lengths = np.random.default_rng(dice), np.zeros((3, 3), np.int64), Counter[int]()
        for done in range(0, events, batch):
            stop_if_abandoned()
            ties = formats.Ties(ends, races, min(batch, events - done), rng)
            standing = formats.FORMATS[plan.format](ties, plan.rounds)
            ahead = (standing > standing[:, [best]]).sum(axis=1)
            first, second = np.hsplit(np.array([ahead == 0, ahead < 4, ties.games]), 2)
            sums += np.stack([first, second, (first - second) ** 2], axis=1).sum(axis=2)
            lengths.update(ties.games.tolist())
        found.append((sums, lengths))
    return found


def _estimate(sums: Integers, events: int, least: float, most: float) -> Estimate:
    """The mean of a measure from its sums in each group, with the error of the dice and that of the measured chances.

    The second shows as the difference between a group's two draws, less what its dice alone would make of that.
    """
    first, second, squares = sums.T / events
    means, gaps = (first + second) / 2, (first - second) ** 2
    by_dice = (squares - gaps).mean() / (events - 1)
    by_chances = max(gaps.mean() - by_dice, by_dice * math.sqrt(2 / _GROUPS)) / 2  # no less than could be missed
    value, variance = float(means.mean()), means.var(ddof=1) / _GROUPS + by_chances
    half = reach(variance, 1 / (events * _GROUPS), critical(_GROUPS))
    return Estimate(value, float(max(value - half, least)), float(min(value + half, most)))


def _ninth_decile(lengths: Counter[int], mean: Estimate) -> Estimate:
    """The length that nine events in ten keep within. It may also move as far as the `mean` may."""
    games, events = np.array(sorted(lengths.items())).T
    doubt = critical(_GROUPS) * math.sqrt(0.9 * 0.1 / (events.sum() / 2))
    levels = np.clip([0.9, 0.9 - doubt, 0.9 + doubt], 0, 1)
    value, low, high = games[np.searchsorted(events.cumsum(), levels * events.sum())].tolist()
    return Estimate(value, low - round(mean.half_width), high + round(mean.half_width))
