"""What a what-if plays for each arm, and the figures that it takes from those games."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from guinote.analysis.commands.what_if.arms import Variant
from guinote.analysis.commands.what_if.result import MEASURES, Arm, Reward
from guinote.analysis.experiments import match_odds
from guinote.analysis.experiments.experiment import Experiment, Games, run, summaries
from guinote.analysis.experiments.units import Races, Unit, races_of
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate, holm
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine import limits
from guinote.engine.compiler.syntax import Kind
from guinote.engine.errors import InputError
from guinote.engine.game.cards import SUITS
from guinote.engine.game.rules import Rules
from guinote.engine.messages import message
from guinote.engine.policy.naming import Side
from guinote.engine.queries.expressions import Expression, condition, quantity
from guinote.engine.queries.measures import measured
from guinote.engine.table import Table

Matchup = tuple[Side, Side]  # the better side, and the weaker

_ARMS = 15  # played together: few enough that the engine keeps all their tables between chunks
_TABLES = ("before ", "after ")  # prefixes of the measures under the unchanged rules, and under the arm's


@dataclass(frozen=True)
class OwnMeasures:
    """The user's expressions, summed over each game's cards: a source for so many `games`, which seat 0 begins."""

    expressions: tuple[Expression, ...]
    when: Expression | None
    games: int

    @classmethod
    def of(cls, given: object, when: object, games: int) -> "OwnMeasures | None":
        texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
        if len(texts) > limits.MEASURES:
            raise InputError(message("measure: too many expressions. The limit is {most}.", most=limits.MEASURES))
        if not texts:
            if when is not None:
                raise InputError(message("--when is a condition for --measure. Say what to measure, or leave it out."))
            return None
        expressions = {str(each): each for each in (quantity(text, "measure") for text in texts)}
        return cls(tuple(expressions.values()), None if when is None else condition(when, "when"), games)

    @property
    def rates(self) -> tuple[tuple[str, bool], ...]:
        """The name of each, which is its text, and whether it is a rate."""
        return tuple(
            (f"({each})" if str(each) in MEASURES else str(each), each.kind is Kind.TRUTH) for each in self.expressions
        )

    def __call__(self, table: Table, seed: int, games: range, mano: int) -> Games:
        found = measured(table, seed, games, self.expressions, self.when)
        sums = {"own_turns": np.bincount(found.game, minlength=len(games))}
        for number, (expression, values) in enumerate(zip(self.expressions, found.values, strict=True)):
            totals = np.bincount(found.game, values, len(games))
            if np.abs(totals).max() ** 2 * self.games >= 2**63:
                problem = message(
                    "the values of `{text}` are too large to add up over so many games. Measure something smaller, or "
                    "play fewer games."
                )
                raise expression.error(problem(text=str(expression)))
            sums[f"own_{number}"] = totals.astype(np.int64)
        return {**found.summary, **sums, "mano": np.full(len(games), mano)}

    def statistics(self, sample: Sample, table: str) -> dict[str, Statistic]:
        """There are none if the condition never held."""
        turns = f"{table}own_turns"
        return {
            name: sample.mean(f"{table}own_{number}", turns).between(*self.expressions[number].bounds)
            for number, (name, _) in enumerate(self.rates if sample.total(turns) else ())
        }


@dataclass(frozen=True)
class Design:
    """Under `rules` and under each arm's, every matchup plays in duplicate, and the first side plays itself."""

    rules: Rules
    matchups: Sequence[Matchup]
    unit: Unit
    own: OwnMeasures | None

    def arms(self, variants: Sequence[Variant], games: int, seed: int, runner: Runner) -> tuple[Arm, ...]:
        found, step = [], 1 + len(self.matchups)
        for first in range(0, len(variants), _ARMS):
            some = variants[first : first + _ARMS]
            label = message("Arms from {first} of {all}", first=max(first, 1), all=len(variants) - 1)
            experiments = [each for variant in some for each in self._experiments(variant.rules)]
            samples = run(experiments, games, seed, runner, label if len(some) < len(variants) else "")
            found += [self._arm(variant, *samples[step * at :][:step]) for at, variant in enumerate(some)]
        rewards = _rewards([edges for _, edges in found[1:]])
        return tuple(replace(arm, rewards=each) for (arm, _), each in zip(found, [None, *rewards], strict=True))

    @cached_property
    def _unchanged(self) -> list[Table]:
        policy = self.matchups[0][0]
        return [Table(self.rules, sides) for sides in [(policy, policy), *self.matchups]]

    def _experiments(self, changed: Rules) -> list[Experiment]:
        # Arms that differ only in the length of a coto or a match share their games.
        same = changed.replace(games_per_coto=self.rules.games_per_coto, cotos_to_win=self.rules.cotos_to_win)
        alone, *duels = ((table, Table(same, table.sides)) for table in self._unchanged)
        races = self.unit != "game"
        return [
            Experiment(alone, partial(_self_play, races), duplicate=False, source=self.own or summaries),
            *(Experiment(tables, partial(_duel, races)) for tables in duels),
        ]

    def _arm(self, variant: Variant, self_play: Sample, *duels: Sample) -> tuple[Arm, list[Statistic]]:
        """Also the change of each matchup's edge."""
        races = [races_of(rules, self.unit) for rules in (self.rules, variant.rules)]
        rates = [list(map(partial(match_odds.equivalent_rate, duel), races, _TABLES)) for duel in duels]
        edges = [match_odds.chance(new, races[1]) - match_odds.chance(old, races[0]) for old, new in rates]
        won = match_odds.chance_between(rates[0][1].estimate(), races[1])
        before, after = map(partial(self._statistics, self_play), races, _TABLES)
        changes = {"edge": edges[0]} | {name: after[name] - before[name] for name in after if name in before}
        levels = {name: level.estimate() for name, level in after.items()}
        winners = {"winner_changes": self_play.rate("winner_changes").estimate()}
        names = [f"{better.name} against {weaker.name}" for better, weaker in self.matchups]
        arm = Arm(
            set=variant.set,
            levels={"edge": Estimate(won.value - 0.5, won.low - 0.5, won.high - 0.5)} | levels | winners,
            changes={name: change.estimate() for name, change in changes.items()} | winners,
            _p_values={name: change.p_value() for name, change in changes.items()},
            edges={name: edge.estimate() for name, edge in zip(names, edges, strict=True)},
            rules=variant.rules,
        )
        return arm, edges

    def _statistics(self, sample: Sample, races: Races, table: str) -> dict[str, Statistic]:
        return {
            **({"games": match_odds.length_between_equals(sample, races, table)} if races else {}),
            "mano_wins": sample.rate(f"{table}won"),
            "vueltas": sample.rate(f"{table}vueltas"),
            "tricks": sample.mean(f"{table}tricks").between(0, math.inf),
            "cantes": sample.mean(f"{table}cantes", given=f"{table}deals").between(0, len(SUITS)),
            **(self.own.statistics(sample, table) if self.own else {}),
        }


def _duel(races: bool, *tables: Games) -> Measures:
    return {
        table + name: values
        for table, games in zip(_TABLES, tables, strict=True)
        for name, values in (match_odds.outcomes(games) if races else {"won": games["winner"] == 0}).items()
    }


def _self_play(races: bool, before: Games, after: Games) -> Measures:
    measures = {"winner_changes": before["winner"] != after["winner"], **_duel(races, before, after)}
    for table, games in zip(_TABLES, (before, after), strict=True):
        summed = ["tricks", "cantes", "deals", *(name for name in games if name.startswith("own_"))]
        measures |= {table + name: games[name] for name in summed} | {f"{table}vueltas": games["deals"] > 1}
    return measures


def _rewards(arms: Sequence[Sequence[Statistic]]) -> list[Reward | None]:
    """Whether the edges of each arm all surely rise, all surely fall, or surely do both. The claims hold together."""
    claims: list[tuple[float, Reward]] = []
    for edges in arms:
        up, down = ([edge.p_value() if way * edge.value > 0 else 1 for edge in edges] for way in (1, -1))
        doubts: list[tuple[float, Reward]] = [(max(up), "skill"), (max(down), "luck")]
        claims.append(min(*doubts, (max(min(up), min(down)), "disputed")))
    stands = holm([doubt for doubt, _ in claims])
    return [reward if sure else None for (_, reward), sure in zip(claims, stands, strict=True)]
