"""Judge versions of a policy against a mix of rivals, never twice on the same shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from guinote.analysis.commands.tune.edits import Draft
from guinote.analysis.experiments.experiment import Experiment, Games, run
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine import limits
from guinote.engine.game.rules import Rules
from guinote.engine.messages import Text
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table

_HEATS = (32, 8, 2)  # a heat of a race has this fraction of the games, and a quarter of the field goes through it
_FINALISTS = 4


@dataclass(frozen=True)
class Trials:
    """Where drafts are tried. `games` are played for a verdict, and `dice` gives the seed of each trial."""

    rules: Rules
    rivals: tuple[Side, ...]
    games: int
    runner: Runner
    dice: np.random.Generator = field(repr=False)
    label: Text = ""

    def samples(self, holder: Draft, challengers: Sequence[Draft], games: int, seed: int) -> list[Sample]:
        """For each challenger, the games won `before` and `after` it replaces the holder, of those `played`."""
        experiments = [Experiment((*self._tables(holder), *self._tables(each)), _wins) for each in challengers]
        return run(experiments, games, seed, self.runner, self.label)

    def gains(self, holder: Draft, challengers: Sequence[Draft], fraction: int = 1) -> list[Statistic]:
        """How much more often each challenger wins than the holder, in a fraction of the games, on fresh shuffles."""
        games, seed = max(self.games // (fraction * len(self.rivals)), 2), int(self.dice.integers(limits.SEED))
        return [gain(sample) for sample in self.samples(holder, challengers, games, seed)]

    def race(self, holder: Draft, challengers: Sequence[Draft]) -> list[Draft]:
        """The few that seem to beat the holder, best first. Most of the games go to the most promising."""
        runners = list(dict.fromkeys(challengers))
        for heat, fraction in enumerate(_HEATS):
            # Each table must be compiled, which takes longer than a first heat, so that one has a single rival.
            trials = self if heat else replace(self, rivals=self.rivals[:1])
            gains = dict(zip(runners, (each.value for each in trials.gains(holder, runners, fraction)), strict=True))
            ahead = sorted((draft for draft in runners if gains[draft] > 0), key=gains.__getitem__, reverse=True)
            runners = ahead[: max(len(runners) // 4, _FINALISTS)]
        return runners

    def holds(self, holder: Draft, challenger: Draft, family: int = 1, least: float = 0) -> bool:
        """Whether the challenger, one of a `family`, is surely better on fresh shuffles, and by at least so much."""
        estimate = self.gains(holder, [challenger])[0].estimate(family)
        return estimate.low > 0 and estimate.value >= least

    def _tables(self, draft: Draft) -> list[Table]:
        return [Table(self.rules, (Side((draft.policy,)), rival)) for rival in self.rivals]


def gain(sample: Sample) -> Statistic:
    """The challenger's win rate less the holder's."""
    return sample.rate("after", "played") - sample.rate("before", "played")


def _wins(*tables: Games) -> Measures:
    won = np.array([games["winner"] == 0 for games in tables])
    before, after = np.split(won, 2)
    return {"before": before.sum(axis=0), "after": after.sum(axis=0), "played": np.full(won.shape[1], len(after))}
