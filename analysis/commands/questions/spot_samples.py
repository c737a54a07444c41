"""Paired samples of spots: many questions over the same games, and the statistics of their choices."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.questions.exceptions import Proposal, proposals
from guinote.analysis.commands.questions.runs import PILOT, Task, in_batches, total
from guinote.analysis.commands.questions.tallies import Group, Tally, Weights, per_game, per_turn
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Floats, Integers, Sample, Statistic
from guinote.engine.kernel.watch.structs import VALUES
from guinote.engine.messages import Text, message
from guinote.engine.play.vueltas_odds import kept_table, vueltas_starts, vueltas_wins
from guinote.engine.queries.examples import EXAMPLES, Example, first_examples
from guinote.engine.queries.forks import UNDECIDED, Forked, check_players, forked, spot_probe
from guinote.engine.queries.spots import OFFERS, Spot
from guinote.engine.table import Table, dealer_of

PLAYED_OUT = 3  # spots a game, or about: more would mostly repeat what the same cards have already told
_ALWAYS_PLAYED_OUT = 20_000  # spots of a run, however few its games
_SEARCHED = 300_000  # spots, those of the first games, that are kept to look for exceptions in
_TURNS, _STATES, _GAMES = 49_152, 12_288, 32_768  # at a time: enough to fill the lanes, in some 10 MB

_WIN = 1 << 12  # chances are whole numbers, so that their sums are exact
_TABULATED_FROM = 4_096  # games. For fewer, the table of the vueltas would take longer than playing them
_SPOTS_A_VUELTAS, _FEWEST_VUELTAS = 128, 64  # from each start


class Payoffs(NamedTuple):
    """What each outcome of a fork is worth, of _WIN; and the variance of each measured chance in the vueltas."""

    values: Integers
    variances: Floats

    @classmethod
    def of(cls, wins: Sequence[int] | Integers = (), games: int = 1) -> Payoffs:
        """From `vueltas_wins`, in so many games from each start. With none, every game is played to its end."""
        as_mano, spread = np.rint(np.array(wins) * _WIN / games), (np.array(wins) + 1) / (games + 2)
        values = np.append([0, _WIN], np.column_stack([as_mano, _WIN - as_mano]))
        return cls(values.astype(np.int64), spread * (1 - spread) / games)

    def tally(self, games: int, game: Integers, by: Integers | None, kept: Integers, chosen: Any, ends: Any) -> Tally:
        """See `Forked`, whose outcomes are `ends`."""
        measures: dict[str, Weights] = {"played": (kept, kept >= 0)}
        for choice, outcomes in enumerate(ends):
            measures |= {f"chosen_{choice}": (None, chosen[choice]), f"won_{choice}": (kept, self.values[outcomes])}
        return Tally.of(games, game, by, measures, (kept, ends, len(self.values)))

    def sample(self, tally: Tally, group: Group) -> Sample:
        """In games won. An error in the table moves all the forks that ended at its start, which adds scatter."""
        sample, won = tally.sample(group), np.array([name.startswith("won_") for name in tally.names])
        counts, unit = tally.counts.get(group, 0 * tally.counts[None]), np.where(won, 1 / _WIN, 1)
        moved = counts[:, UNDECIDED::2] - counts[:, UNDECIDED + 1 :: 2]
        products: Any = sample.products * np.outer(unit, unit)
        squares = products.diagonal().copy()
        products[np.ix_(won, won)] += np.triu(np.einsum("as,bs,s->ab", moved, moved, self.variances))
        return replace(sample, sums=products[0], products=products, squares=squares)


class Searched(NamedTuple):
    """The spots that were played out in a batch, one by one: see `Forked`. Each array has the spot last."""

    game: NDArray[np.int32]  # counted from an even one
    features: Integers
    chosen: NDArray[np.bool_]
    outcomes: NDArray[np.int16]

    def where(self, which: NDArray[np.bool_]) -> Searched:
        return Searched._make(each.compress(which, axis=-1) for each in self)


@dataclass(frozen=True)
class Outcomes:
    """What the choices of a spot, numbered from 0, come to in one group or in all. Its statistics can be combined."""

    sample: Sample
    choices: int
    _apart: frozenset[tuple[int, int]]
    _share: float = 1  # of the spots that the sample has counted

    @property
    def played(self) -> int:
        """How many spots were played out. With none, only `arises` means anything."""
        return self.sample.total("played")

    @property
    def arises(self) -> Statistic:
        """Spots a game, both sides together."""
        return (per_game(self.sample) / self._share).between(0, math.inf)

    @property
    def best(self) -> int:
        return max(range(self.choices), key=lambda choice: self.win_rate(choice).value)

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

    def rivals(self, choice: int) -> list[int]:
        """The other choices, but for those that are the same as it or as an earlier one."""
        rivals: list[int] = []
        for other in range(self.choices):
            if not any(self.same(other, counted) for counted in (choice, *rivals)):
                rivals.append(other)
        return rivals

    def cost(self, choice: int) -> Estimate:
        """How far a choice falls short of whichever is truly best (multiple comparisons with the best, after Hsu).

        The choice that won in the sample costs 0, with an upper bound that allows for another being better.
        """
        if not (rivals := self.rivals(choice)):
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
    payoffs: Payoffs
    searched_games: int
    _searched: tuple[Searched, ...]
    _apart: frozenset[tuple[int, int]]

    def __add__(self, later: SpotSample) -> SpotSample:
        return SpotSample(
            self.spot,
            self.tally + later.tally,
            (*self.examples, *later.examples)[:EXAMPLES],
            self.payoffs,
            self.searched_games + later.searched_games,
            self._searched + later._searched,
            self._apart | later._apart,
        )

    def outcomes(self, group: Group = None) -> Outcomes:
        """For one of `tally.groups`, in which truths are 0 and 1, or for all."""
        return Outcomes(self.payoffs.sample(self.tally, group), len(self.spot.names), self._apart)

    def exceptions(self) -> list[tuple[str, Outcomes]]:
        """The kinds of spot with a clear best of their own, each by its condition. The largest effect a game is first.

        Even games propose them, and odd games test them in that order until one fails. So the chance of any false one
        is that of a single test. Each must hold where the earlier ones do not apply.
        """
        whole = self.outcomes()
        if not (whole.played and self._searched and (rivals := whole.rivals(whole.best))):
            return []
        best = whole.best if all(whole.cost(rival).low > 0 for rival in rivals) else None
        halves = (part.where(part.game % 2 == 0) for part in self._searched)
        even = [(half.features, half.outcomes) for half in halves]
        found: list[tuple[float, Proposal, Outcomes]] = []
        for proposal in proposals(even, self.payoffs.values, [whole.best, *rivals], best):
            odd = (part.where(part.game % 2 == 1) for part in self._searched)
            tested = self._among(odd, proposal, but_for=[earlier for _, earlier, _ in found])
            here = self._among(self._searched, proposal)
            gains = [each.gain(proposal.choice, rival) for rival in proposal.rivals for each in (tested, here)]
            if any(gain.estimate().low <= 0 for gain in gains):
                break
            found.append((min(gain.value for gain in gains[1::2]) * here.played, proposal, here))
        return [(proposal.when, outcomes) for _, proposal, outcomes in sorted(found, key=lambda each: -each[0])]

    def _among(self, parts: Iterable[Searched], kind: Proposal, but_for: Sequence[Proposal] = ()) -> Outcomes:
        def tally_of(part: Searched) -> Tally:
            taken = np.any([earlier.holds(part.features) for earlier in but_for], axis=0)
            some = part.where(kind.holds(part.features) & ~taken)
            game, every = some.game.astype(np.int64), np.arange(len(some.game))
            return self.payoffs.tally(self.searched_games, game, None, every, some.chosen, some.outcomes)

        tally = replace(reduce(Tally.__add__, map(tally_of, parts)), games=self.searched_games)
        return Outcomes(self.payoffs.sample(tally, None), len(self.spot.names), self._apart, self.spot.share)


def spot_samples(
    table: Table, spots: Sequence[Spot], games: int, seed: int, runner: Runner, label: Text = ""
) -> list[SpotSample]:
    """A sample for each spot, all from the same games."""
    task = spots_task(table, spots, spot_rates(table, spots, games, seed, runner), games, seed, runner)
    return total(task, table, games, runner, label)


def spot_rates(table: Table, spots: Sequence[Spot], games: int, seed: int, runner: Runner) -> list[float]:
    """How many times a game each spot arises, by the first games; never quite 0."""
    check_players(table, spots)
    dealer_of(table)  # compiled before any probe, its code is the same in each run, and finds its table of the vueltas
    counting, pilot = tuple(spot.sampled(0) for spot in spots), min(games, PILOT, table.usual_games // 10)
    counted = total(in_batches(partial(_counted, table, counting, seed), PILOT), table, pilot, runner)
    return [max(turns, 1 / PILOT) / pilot for turns in counted]


def spots_task(
    table: Table,
    spots: Sequence[Spot],
    rates: Sequence[float],
    games: int,
    seed: int,
    runner: Runner,
    precision: float | None = None,
) -> Task[SpotSample]:
    """A spot's rate says what share of its turns to play out."""
    most = max(PLAYED_OUT, min(_ALWAYS_PLAYED_OUT, table.usual_games) / games)
    played = [rate / max(round(rate / most), 1) for rate in rates]
    sampled = tuple(spot.sampled(some / rate) for spot, some, rate in zip(spots, played, rates, strict=True))
    payoffs = Payoffs.of()
    if games > _TABULATED_FROM and spot_probe(table.rules, sampled)[0].tricks(vueltas=False):
        payoffs = _vueltas_payoffs(
            table, min(games * min(max(rates), 1), 2 / precision**2 if precision else games), runner
        )
    searched = [int(_SEARCHED / some) * spot.searched for spot, some in zip(spots, played, strict=True)]
    task = partial(sampled_in, table, sampled, seed, payoffs, searched)
    return in_batches(task, int(min(_TURNS / sum(rates), _STATES / sum(played), _GAMES)) + 1)


def _counted(table: Table, spots: tuple[Spot, ...], seed: int, games: range) -> list[int]:
    return [len(found.game) for found in forked(table, spots, seed, games, to_vueltas=True).spots]


def _vueltas_payoffs(table: Table, spots: float, runner: Runner) -> Payoffs:
    """A table fit for so many spots. It knows only the scores and the side that is mano, so all seats must be alike."""
    starts = vueltas_starts(table.rules).shape[1]
    if table.slow or not starts or len(set(table.players)) > 1:
        return Payoffs.of()
    each = 1 << math.ceil(math.log2(max(spots / _SPOTS_A_VUELTAS, _FEWEST_VUELTAS)))

    def measured() -> Integers:
        task = in_batches(partial(_vueltas_wins, table), _GAMES)
        return total(task, table, each * starts, runner, message("Playing the vueltas"))[0]

    return Payoffs.of(kept_table(dealer_of(table), f"wins {each}", measured), each)


def _vueltas_wins(table: Table, games: range) -> list[Integers]:
    return [vueltas_wins(dealer_of(table), games)]


def sampled_in(
    table: Table, spots: tuple[Spot, ...], seed: int, payoffs: Payoffs, searched: Sequence[int], games: range
) -> list[SpotSample]:
    """Each spot's sample of these games. It is `searched` for exceptions up to the game of that number."""
    forks = forked(table, spots, seed, games, to_vueltas=len(payoffs.variances) > 0, features=games[0] < max(searched))
    samples = []
    for spot, found, stop in zip(spots, forks.spots, searched, strict=True):
        tally = payoffs.tally(len(games), found.game, found.by, found.kept, found.chosen, found.outcomes)
        rows: tuple[Searched, ...] = ()
        early = len(range(games.start, min(games.stop, stop)))
        if early and (wanted := found.game[found.kept] < early).any():
            game = found.game[found.kept].astype(np.int32) + games.start % 2
            rows = (Searched(game, found.features, found.chosen[:, found.kept], found.outcomes).where(wanted),)
        examples = tuple(first_examples(found, table.rules, games))
        samples.append(SpotSample(spot, tally, examples, payoffs, early, rows, _apart(found)))
    return samples


def _apart(found: Forked) -> frozenset[tuple[int, int]]:
    offers = found.fields[VALUES + OFFERS :]
    return frozenset((a, b) for a, b in combinations(range(len(found.outcomes)), 2) if (offers[a] != offers[b]).any())
