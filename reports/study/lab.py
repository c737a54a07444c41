"""The budget of games, and a memo that plays each experiment once for the whole book."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from guinote.analysis.commands.questions.spot_samples import SpotSample, spot_samples
from guinote.analysis.experiments.experiment import Experiment, run
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.samples import Sample
from guinote.engine import limits
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table
from guinote.reports.render.voice import Voice
from guinote.reports.study.grid import Grid, Setting
from guinote.reports.study.variants import has_net, plays_by_rules

Key = TypeVar("Key", bound=Hashable)

DUEL = 1 / 4  # the share of games that puts a win rate on duplicate deals within ±0.3 at the default size
MINOR = 1 / 8  # for a figure that a sentence quotes in passing
DETAIL = 1 / 16  # twice as wide as a duel
FEWEST = 8


class Budget(NamedTuple):
    """For one kind of table: the games of the largest experiment, `usual` and `quick`.

    Beside faster tables it plays `among_faster`, and where it gives no headline only the part `aside` of its share.
    """

    usual: int
    quick: int
    among_faster: int
    aside: float


BY_RULES = Budget(1_000_000, 20_000, 1_000_000, 1 / 2)
BY_NET = Budget(360_000, 6_000, 360_000, 1 / 8)
SLOW = Budget(1_000, 50, 4_000, 1)  # search, or Python
SLOWEST = Budget(100, 16, 800, 1)  # search on a net


def is_quick(games: int) -> bool:
    """Whether there are so few games that most of the time goes on preparing each table: then use fewer tables."""
    return games <= BY_RULES.quick


def budget(tables: Iterable[Table]) -> Budget:
    """That of the slowest table."""
    return min(map(_budget, tables))


def _budget(table: Table) -> Budget:
    sides = [side for side in table.sides if has_net(side)]
    if table.slow:
        return SLOWEST if not all(map(plays_by_rules, sides)) else SLOW
    return BY_NET if sides else BY_RULES


@dataclass(frozen=True)
class Order:
    """An experiment, and the shuffles to play it on."""

    experiment: Experiment
    games: int
    seed: int


@dataclass
class Laboratory:
    """Plays experiments and keeps their samples. `games` is the size of the largest, at a table of the kind `pace`."""

    runner: Runner
    games: int
    seed: int
    pace: Budget
    samples: dict[Order, Sample] = field(default_factory=dict)
    spots: dict[tuple[Table, int, Spot], SpotSample] = field(default_factory=dict)
    cannot_play: bool = False  # games were asked for, and none has ever come back

    def size(self, tables: Iterable[Table], share: float, *, aside: bool = False) -> int:
        """How many games a `share` comes to at these tables."""
        kind = budget(tables)
        slower = min(kind.among_faster / self.pace.among_faster, 1)
        return max(round(self.games * share * slower * (kind.aside if aside else 1)), FEWEST)

    def fill(self, orders: list[Order], label: str) -> None:
        """Play those not yet played, together where they have the same shuffles, since they may share tables."""
        batches: dict[tuple[int, int], list[Order]] = {}
        for order in dict.fromkeys(orders):
            if order not in self.samples:
                batches.setdefault((order.games, order.seed), []).append(order)
        for (games, seed), batch in batches.items():
            self.cannot_play = not self.samples
            samples = run([order.experiment for order in batch], games, seed, self.runner, label)
            self.cannot_play = False
            self.samples.update(zip(batch, samples, strict=True))


@dataclass
class Study:
    """One page's view of the run. `files` are the user's own maxims, and `wanted` the bundled reports of the run."""

    name: str
    laboratory: Laboratory
    grid: Grid
    say: Voice
    files: tuple[Path, ...] = ()
    wanted: tuple[str, ...] = ()
    played: dict[Hashable, int] = field(default_factory=dict)  # the games behind this page, by table and shuffles

    def run(self, experiments: Mapping[Key, Experiment], share: float = DUEL, *, fresh: int = 0) -> dict[Key, Sample]:
        """The sample of each experiment, on a `share` of the run's games at each table.

        One whose key is or holds a setting that gives no headline gets fewer. What was selected on one set of shuffles
        is measured again on another: each value of `fresh` has its own.
        """
        orders = {}
        for key, experiment in experiments.items():
            parts = key if isinstance(key, tuple) else (key,)
            aside = any(isinstance(part, Setting) and self.grid.is_aside(part) for part in parts)
            games = self.laboratory.size(experiment.tables, share, aside=aside)
            orders[key] = Order(experiment, games, self.seed(fresh))
        self.laboratory.fill(list(orders.values()), self.name)
        for order in orders.values():
            for table in order.experiment.tables:
                shuffles = table, order.seed, order.games, order.experiment.duplicate
                self.played[shuffles] = self.laboratory.samples[order].games
        return {key: self.laboratory.samples[order] for key, order in orders.items()}

    def one(self, experiment: Experiment, share: float = DUEL, *, fresh: int = 0) -> Sample:
        """The sample of a single experiment."""
        return self.run({None: experiment}, share, fresh=fresh)[None]

    def fork(self, table: Table, games: Mapping[Spot, int], mine: Collection[Spot]) -> dict[Spot, SpotSample]:
        """The sample of each spot of `mine`, in so many games. Others of the same size share them, and are kept."""
        laboratory, known = self.laboratory, self.laboratory.spots
        for size in dict.fromkeys(games[spot] for spot in mine):
            if new := [spot for spot in games if games[spot] == size and (table, size, spot) not in known]:
                found = spot_samples(table, new, size, laboratory.seed, laboratory.runner, self.name)
                known.update(zip(((table, size, spot) for spot in new), found, strict=True))
            self.played[table, laboratory.seed, size, False] = size
        return {spot: known[table, games[spot], spot] for spot in mine}

    def seed(self, fresh: int = 0) -> int:
        return (self.laboratory.seed + fresh) % (limits.SEED + 1)

    @property
    def quick(self) -> bool:
        return is_quick(self.laboratory.games)
