"""Prices of decisions, from counterfactual rollouts, and the verdicts that follow from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from guinote.analysis.commands.questions.spot_samples import SpotSample
from guinote.analysis.experiments.experiment import Experiment
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy
from guinote.engine.queries.forks import forked
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table
from guinote.reports.decisions.definition import AGAINST, DEALS, FOLLOW, Decision, chapter
from guinote.reports.maxims.definition import bundled_decisions
from guinote.reports.render.voice import MATTERS
from guinote.reports.study.grid import WEAK, Grid, Setting, bundled
from guinote.reports.study.lab import Key, Study
from guinote.reports.study.variants import plays_by_rules

SHARE = 1 / 3  # of the games, for a rare decision; each halving is for one twice as common
ASIDE = 1 / 4  # of that, for a setting that only shows how far a finding carries
SECOND = "master-b"  # a four-player net, briefly trained from another seed
BETTER = {"true": FOLLOW, "false": AGAINST}
_RARE, _HALVINGS = 1 / 4, 3  # turns a game
_PILOT = 1 / 400
_FEWEST = 30  # turns played out, for a figure to be shown
_FAMILY = 40  # verdicts that hold together: about as many as the longest page has


class Ruling(NamedTuple):
    """What was found for one deal or, where `deal` is empty, alike for all in which the decision comes up."""

    deal: str
    verdict: str
    gain: Estimate


@dataclass(frozen=True, eq=False)
class Price:
    """A decision in one setting. A `deal` is a key of `DEALS`, or empty for both."""

    decision: Decision
    setting: Setting
    sample: SpotSample

    def gain(self, deal: str = "", family: int = 1) -> Estimate | None:
        """What following gains each time that it comes up, if that was often enough to say."""
        found = self.sample.outcomes(DEALS.get(deal))
        return found.gain(FOLLOW, AGAINST).estimate(family) if found.played >= _FEWEST else None

    def arises(self, deal: str = "") -> Estimate:
        return self.sample.outcomes(DEALS.get(deal)).arises.estimate()

    def a_game(self, deal: str = "") -> Estimate | None:
        """For one side, which meets half the turns."""
        found = self.sample.outcomes(DEALS.get(deal))
        if found.played < _FEWEST:
            return None
        return (found.gain(FOLLOW, AGAINST) * found.arises / 2).between(-1, 1).estimate()

    def chosen(self, choice: int, deal: str = "") -> Estimate:
        """How often the policy makes that choice unprompted."""
        return self.sample.outcomes(DEALS.get(deal)).chosen(choice).estimate()

    @property
    def rulings(self) -> list[Ruling]:
        """One, unless the deals differ. None if it hardly ever came up."""
        apart = [ruling for deal in DEALS if (ruling := self.ruling(deal))]
        if len(apart) < 2:
            is_all = sum(self.arises(deal).value > 0 for deal in DEALS) == 1
            return [ruling._replace(deal="") if is_all else ruling for ruling in apart]
        first, later = apart
        if first.verdict != later.verdict or not (whole := self.ruling("")):
            return apart
        cancel_out = first.verdict == "undecided" and first.gain.value * later.gain.value < 0
        return [whole._replace(verdict="undecided") if cancel_out else whole]

    def ruling(self, deal: str) -> Ruling | None:
        gain, wide = self.gain(deal), self.gain(deal, _FAMILY)
        return Ruling(deal, verdict(gain, wide, self.decision.expect), gain) if gain and wide else None


def verdict(gain: Estimate, wide: Estimate, expect: str) -> str:
    """A side is taken only on the `wide` interval, which holds together with those of the page's other verdicts."""
    is_sure, is_slight = wide.excludes(0) and abs(gain.value) >= MATTERS, max(gain.high, -gain.low) <= 2 * MATTERS
    if expect == "same":
        return "true" if is_slight else "false" if is_sure else "undecided"
    return ("true" if gain.value > 0 else "false") if is_sure else "small" if is_slight else "undecided"


def decider(grid: Grid) -> Setting:
    """The lead, unless it searches or is Python, which are too slow to play out so many turns."""
    return grid.lead if plays_by_rules(grid.lead.side) else Setting(grid.lead.rules, bundled(WEAK))


@cache
def second_master() -> Side:
    return Side((Policy.from_toml(f'net = "{SECOND}"', SECOND),))


def prices(study: Study, decisions: Sequence[Decision], setting: Setting, part: float = 1) -> dict[Decision, Price]:
    """Those that apply in the setting, on a `part` of the usual games.

    A common one needs fewer games, to be played out about as many times. Those of the run's other reports are found
    in the same games, which then need not be played again.
    """
    found: dict[Decision, Price] = {}
    company = list(dict.fromkeys([*_of_the_run(study.wanted), *decisions]))
    for side in dict.fromkeys(_player(decision, setting) for decision in decisions):
        here = Setting(setting.rules, side)
        alike = [each for each in company if _player(each, setting) == side and each.applies(here.rules)]
        if not (mine := [each for each in decisions if each in alike]):
            continue
        most = study.laboratory.size([here.table()], SHARE * part)
        if study.quick:  # then the pilot would cost more than it saves
            games = {each.spot: max(most // 3, 1) for each in alike}
        else:
            pilot = unprompted(replace(study, played={}), alike, {None: here.table()}, _PILOT)[None]
            rates = [pilot.mean(f"turns {number}").value for number in range(len(alike))]
            games = {each.spot: max(most >> _halvings(rate), 1) for each, rate in zip(alike, rates, strict=True)}
        samples = study.fork(here.table(), games, [each.spot for each in mine])
        found |= {each: Price(each, here, samples[each.spot]) for each in mine}
    return found


def _of_the_run(reports: Sequence[str]) -> list[Decision]:
    return [each for name in reports for each in (bundled_decisions() if name == "maxims" else chapter(name))]


def unprompted(
    study: Study, decisions: Sequence[Decision], tables: Mapping[Key, Table], share: float
) -> dict[Key, Sample]:
    """With nothing played out: for the decision of each number N, its `turns N`, and in how many it `follows N`."""
    source = _Choices(tuple(decision.spot.sampled(0) for decision in decisions))
    return study.run({key: Experiment((table,), dict, False, source) for key, table in tables.items()}, share)


def _player(decision: Decision, setting: Setting) -> Side:
    return decision.baseline[0] if decision.baseline else setting.side


def _halvings(turns: float) -> int:
    return min(int(math.log2(max(turns / _RARE, 1))), _HALVINGS)


@dataclass(frozen=True)
class _Choices:
    spots: tuple[Spot, ...]

    def __call__(self, table: Table, seed: int, games: range, mano: int) -> Measures:
        return {
            f"{name} {number}": np.bincount(turns, minlength=len(games))
            for number, found in enumerate(forked(table, self.spots, seed, games).spots)
            for name, turns in (("turns", found.game), ("follows", found.game[found.chosen[FOLLOW]]))
        }
