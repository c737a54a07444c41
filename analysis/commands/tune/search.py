"""The search for a better policy: rules by `distil`'s search, params by CMA-ES, and a trial of each change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.distil.search import RuleSearch
from guinote.analysis.commands.tune.edits import Draft, ParamChange, Placing
from guinote.analysis.experiments.experiment import Experiment, Games, run
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine import limits
from guinote.engine.compiler.recipe import Param, Rule
from guinote.engine.game.rules import Rules
from guinote.engine.messages import Text, message
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy
from guinote.engine.table import Table

_LEAST_WORTH = 0.001  # of win rate: a change of rules that gains less is not worth a reader's while
_NEW_RULES = 12
_PRICED = 0.025  # of the games, in each round
_HEATS = (32, 8, 2)  # a heat of a race has this fraction of the games, and a quarter of the field goes through it
_FINALISTS = 4
_FIRST_SPREAD = 0.25  # of each param's range
_GENERATIONS, _MORE_FOR_EACH_PARAM, _MOST_GENERATIONS = 8, 2, 60
_FRACTION = 10  # of the games, for each member of a generation
_LEAST_REACH = 3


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


def improved(draft: Draft, trials: Trials, discover: bool) -> Draft:
    """`draft` with better params and, if asked, rules. Each edit is surely of use beside the others."""
    if discover:
        draft = _with_better_rules(draft, trials)
    draft, trials = _with_best_params(draft, trials), replace(trials, label=message("Checking each change"))
    # New rules go first, since an old one may have been dropped or moved only to make way for one that is undone.
    own = draft.original._recipe.rules
    for edit in sorted(draft.edits, key=lambda edit: isinstance(edit, Placing) and edit.rule in own):
        if not trials.holds(draft.undone(edit), draft, least=_LEAST_WORTH if isinstance(edit, Placing) else 0):
            draft = draft.undone(edit)
    return draft


def _with_better_rules(draft: Draft, trials: Trials) -> Draft:
    own, priced = draft.original._recipe.rules, int(_PRICED * trials.games)
    room = min(_NEW_RULES, limits.POLICY_RULES - len(own))
    search = RuleSearch(
        draft.original, room, trials.rivals, trials.rules, priced, trials.games, trials.runner, trials.dice
    )
    return draft.edited(*_placings(own, search.found()._recipe.rules))


def _placings(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[Placing]:
    """The few that make one list of the other."""
    for change, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change != "equal":
            yield from (Placing(rule, None) for rule in old[start:stop] if rule not in new)
            places = np.linspace(start - 1, start, last - first + 2)[1:-1]
            yield from map(Placing, new[first:last], places.tolist())


def tunable(policy: Policy) -> dict[str, range]:
    """The values to try for each param that can have more than one."""
    ranges = {name: _values(param) for name, param in policy._recipe.params.items()}
    return {name: values for name, values in ranges.items() if len(values) > 1}


def _with_best_params(draft: Draft, trials: Trials) -> Draft:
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
        return draft.edited(*(ParamChange(name, values[int(share * len(values))]) for (name, values), share in shares))

    promising: list[Draft] = []
    for _ in range(min(_GENERATIONS + _MORE_FOR_EACH_PARAM * len(ranges), _MOST_GENERATIONS)):
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        losses = [-gain.value for gain in trials.gains(draft, [at(point) for point in points], _FRACTION)]
        ranked = [points[member] for member in np.argsort(losses, kind="stable")]
        optimiser.tell(list(zip(points, losses, strict=True)))
        promising += [at(ranked[0]), at(np.mean(ranked[: len(ranked) // 2], axis=0))]
    return promising[::-1]
