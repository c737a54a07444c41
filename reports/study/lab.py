"""What a report works with: the grid, a voice, and a laboratory that plays each experiment once for the whole book."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from guinote.analysis.experiments.experiment import Experiment, run
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.samples import Sample
from guinote.engine import limits
from guinote.reports.render.voice import Voice
from guinote.reports.study.grid import Grid

Key = TypeVar("Key", bound=Hashable)

GAMES, QUICK_GAMES = 1_000_000, 20_000
DUEL = 1 / 4  # the share of games that puts a win rate on duplicate deals within ±0.2 at the default size
DETAIL = 1 / 16  # twice as wide, for what is not a headline
SLOW = 1 / 200  # the part of its share that an experiment gets where search or Python plays
FEWEST = 8


@dataclass(frozen=True)
class Order:
    """An experiment, and the shuffles to play it on."""

    experiment: Experiment
    games: int
    seed: int


@dataclass
class Laboratory:
    """Plays experiments and keeps their samples. `games` is the size of the largest."""

    runner: Runner
    games: int
    seed: int
    slow: bool = False  # the grid's own policy is slow, and `games` allows for that already
    samples: dict[Order, Sample] = field(default_factory=dict)
    cannot_play: bool = False  # games were asked for, and none has ever come back

    def order(self, experiment: Experiment, share: float, fresh: int) -> Order:
        """What to play for an experiment that asks for a `share` of the games."""
        slower = not self.slow and any(table.slow for table in experiment.tables)
        games = max(round(self.games * share * (SLOW if slower else 1)), FEWEST)
        return Order(experiment, games, (self.seed + fresh) % (limits.SEED + 1))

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
    """One report's view of the run. `files` are the user's own maxims, and `bundled` whether ours are wanted too."""

    name: str
    laboratory: Laboratory
    grid: Grid
    say: Voice
    files: tuple[Path, ...] = ()
    bundled: bool = True
    orders: dict[Order, Sample] = field(default_factory=dict)  # all that this report has used

    def run(self, experiments: Mapping[Key, Experiment], share: float = DUEL, *, fresh: int = 0) -> dict[Key, Sample]:
        """The sample of each experiment, on a `share` of the run's games at each table.

        What was selected on one set of shuffles is measured again on another: each value of `fresh` has its own.
        """
        orders = {key: self.laboratory.order(experiment, share, fresh) for key, experiment in experiments.items()}
        self.laboratory.fill(list(orders.values()), self.name)
        self.orders |= {order: self.laboratory.samples[order] for order in orders.values()}
        return {key: self.orders[order] for key, order in orders.items()}

    def one(self, experiment: Experiment, share: float = DUEL, *, fresh: int = 0) -> Sample:
        """The sample of a single experiment."""
        return self.run({None: experiment}, share, fresh=fresh)[None]

    @property
    def quick(self) -> bool:
        """Whether there are so few games that most of the time goes on preparing each table: then use fewer."""
        return self.laboratory.games <= QUICK_GAMES

    @property
    def details(self) -> Grid:
        """The grid for what is not a headline: only the setting that the sentences quote, if the run is quick."""
        return replace(self.grid, tables=self.grid.tables[:1], sides=self.grid.sides[-1:]) if self.quick else self.grid

    @property
    def games_played(self) -> int:
        """How many games stand behind this report."""
        played = {
            (table, order.seed, order.games, order.experiment.duplicate): sample.games
            for order, sample in self.orders.items()
            for table in order.experiment.tables
        }
        return sum(played.values())
