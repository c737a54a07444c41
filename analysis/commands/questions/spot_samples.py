"""Paired samples of spots: many questions over the same games, and the statistics of their choices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from guinote.analysis.commands.questions.runs import PILOT, Task, in_batches, total
from guinote.analysis.commands.questions.tallies import Tally, Weights, per_game, per_turn
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Sample, Statistic
from guinote.engine.kernel.watch.structs import VALUES
from guinote.engine.messages import Text
from guinote.engine.queries.examples import EXAMPLES, Example, first_examples
from guinote.engine.queries.forks import Forked, check_players, forked
from guinote.engine.queries.spots import OFFERS, Spot
from guinote.engine.table import Table

PLAYED_OUT = 3  # spots a game, at most: more would mostly repeat what the same cards have already told
_ALWAYS_PLAYED_OUT = 20_000  # spots of a run, however few its games
_TURNS, _STATES, _GAMES = 200_000, 65_536, 65_536  # at a time: enough to fill the lanes, in some 50 MB


@dataclass(frozen=True)
class Outcomes:
    """What the choices of a spot, numbered from 0, come to in one group or in all. Its statistics can be combined."""

    sample: Sample
    choices: int
    _apart: frozenset[tuple[int, int]]

    @property
    def played(self) -> int:
        """How many spots were played out. With none, only `arises` means anything."""
        return self.sample.total("played")

    @property
    def arises(self) -> Statistic:
        """Spots a game, both sides together."""
        return per_game(self.sample)

    @property
    def best(self) -> int:
        return max(range(self.choices), key=lambda choice: self.sample.total(f"won_{choice}"))

    def win_rate(self, choice: int) -> Statistic:
        return per_turn(self.sample, f"won_{choice}", "played")

    def chosen(self, choice: int) -> Statistic:
        return per_turn(self.sample, f"chosen_{choice}")

    def gain(self, choice: int, over: int) -> Statistic:
        """The paired difference in win rate, each time that the spot arises."""
        return self.win_rate(choice) - self.win_rate(over)

    def same(self, one: int, other: int) -> bool:
        """Whether two choices named the same cards in every spot."""
        return (min(one, other), max(one, other)) not in self._apart

    def cost(self, choice: int) -> Estimate:
        """How far a choice falls short of whichever is truly best (multiple comparisons with the best, after Hsu).

        The choice that won in the sample costs 0, with an upper bound that allows for another being better.
        """
        rivals: list[int] = []
        for other in range(self.choices):
            if not any(self.same(other, counted) for counted in (choice, *rivals)):
                rivals.append(other)
        if not rivals:
            return Estimate(0.0, 0.0, 0.0)
        top = max(rivals, key=lambda other: self.win_rate(other).value)
        # The largest of several differences is too large, and more so the more of them may be the largest.
        contenders = sum(self.gain(top, other).estimate(len(rivals)).low <= 0 for other in rivals)
        gains = [self.gain(other, choice) for other in rivals]
        low = max(gain.estimate(contenders // 2).low for gain in gains)
        high = max(gain.estimate().high for gain in gains)
        return Estimate(max(0.0, self.gain(top, choice).value), max(0.0, low), max(0.0, high))


@dataclass(frozen=True)
class SpotSample:
    """All that is kept of one question."""

    spot: Spot
    tally: Tally
    examples: tuple[Example, ...]
    _apart: frozenset[tuple[int, int]]

    def __add__(self, later: SpotSample) -> SpotSample:
        examples = (*self.examples, *later.examples)[:EXAMPLES]
        return SpotSample(self.spot, self.tally + later.tally, examples, self._apart | later._apart)

    def outcomes(self, group: int | None = None) -> Outcomes:
        """For one of `tally.groups`, in which truths are 0 and 1, or for all."""
        return Outcomes(self.tally.sample(group), len(self.spot.names), self._apart)


def spot_samples(
    table: Table, spots: Sequence[Spot], games: int, seed: int, runner: Runner, label: Text = ""
) -> list[SpotSample]:
    """A sample for each spot, all from the same games."""
    return total(spots_task(table, spots, games, seed, runner), table, games, runner, label)


def spots_task(table: Table, spots: Sequence[Spot], games: int, seed: int, runner: Runner) -> Task[SpotSample]:
    """The first games show how common each spot is, and so what share of its turns to play out."""
    check_players(table, spots)
    counting, pilot = tuple(spot.sampled(0) for spot in spots), min(games, PILOT, table.usual_games // 10)
    counted = total(in_batches(partial(_samples, table, counting, seed), PILOT), table, pilot, runner)
    rates = [max(sample.outcomes().arises.value, 1 / pilot) for sample in counted]
    most = max(PLAYED_OUT, min(_ALWAYS_PLAYED_OUT, table.usual_games) / games)
    played = [rate / math.ceil(rate / most) for rate in rates]
    sampled = tuple(spot.sampled(some / rate) for spot, some, rate in zip(spots, played, rates, strict=True))
    batch = int(min(_TURNS / sum(rates), _STATES / sum(played), _GAMES)) + 1
    return in_batches(partial(_samples, table, sampled, seed), batch)


def _samples(table: Table, spots: tuple[Spot, ...], seed: int, games: range) -> list[SpotSample]:
    found = forked(table, spots, seed, games).spots
    return [
        SpotSample(spot, _tally(own, len(games)), tuple(first_examples(own, table.rules, games)), _apart(own))
        for spot, own in zip(spots, found, strict=True)
    ]


def _tally(found: Forked, games: int) -> Tally:
    measures: dict[str, Weights] = {"played": (found.kept, found.kept >= 0)}
    for choice, (chosen, won) in enumerate(zip(found.chosen, found.won, strict=True)):
        measures |= {f"chosen_{choice}": (None, chosen), f"won_{choice}": (found.kept, won)}
    return Tally.of(games, found.game, found.by, measures)


def _apart(found: Forked) -> frozenset[tuple[int, int]]:
    offers = found.fields[VALUES + OFFERS :]
    return frozenset((a, b) for a, b in combinations(range(len(found.won)), 2) if (offers[a] != offers[b]).any())
