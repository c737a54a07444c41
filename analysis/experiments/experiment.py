"""Play tables on the same shuffles, and reduce their games to samples."""

from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.parallel.pools import stop_if_abandoned
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.messages import Text
from guinote.engine.table import Table, play

Games = Mapping[str, NDArray[Any]]
Source = Callable[[Table, int, range, int], Any]

_BATCH = 2_048  # shuffles reduced at a time, few enough that their traces stay in the processor's cache
_SUMMARY_BATCH = 65_536  # likewise, over all its tables, where only summaries are kept
_KEPT = 64  # tables whose games wait in a batch for another experiment, as a baseline does for each arm


def summaries(table: Table, seed: int, games: range, mano: int) -> Games:
    """The summary row of each game, with the side that was `mano`."""
    return {**play(table, seed, games, mano), "mano": np.full(len(games), mano, np.int16)}


@dataclass(frozen=True)
class Experiment:
    """Tables that play the same shuffles, and what to measure in their games.

    `measure` is given what `source` returns for each table, and returns whole numbers or truths, one a game. In
    `duplicate`, each shuffle is played again with the sides exchanged.
    """

    tables: tuple[Table, ...]
    measure: Callable[..., Measures]
    duplicate: bool = True
    source: Source = summaries

    def shuffles(self, games: int) -> int:
        """How many shuffles make so many games. An odd number is rounded up to whole pairs."""
        return (games + 1) // 2 if self.duplicate else games


def wins(*tables: Games) -> Games:
    """Whether side 0 `won`, and its `margin` in the first deal.

    With several tables the names are numbered, and `differs_1` tells whether table 1 played other cards than table 0.
    """
    measures = {}
    for number, games in enumerate(tables):
        suffix = f"_{number}" if len(tables) > 1 else ""
        measures[f"won{suffix}"] = games["winner"] == 0
        measures[f"margin{suffix}"] = games["points_0"] - games["points_1"]
        if number:
            measures[f"differs{suffix}"] = games["fingerprint"] != tables[0]["fingerprint"]
    return measures


def run(experiments: Sequence[Experiment], games: int, seed: int, runner: Runner, label: Text = "") -> list[Sample]:
    """A sample for each experiment, of so many games at each table. A table that neighbours share is played once."""
    return deque(accumulate(experiments, games, seed, runner, label), maxlen=1)[0] if experiments else []


def accumulate(
    experiments: Sequence[Experiment],
    games: int,
    seed: int,
    runner: Runner,
    label: Text = "",
    stops: Sequence[int] = (),
) -> Generator[list[Sample], None, None]:
    """The samples of the first shuffles, then of more and more of them, and at each number of shuffles in `stops`."""
    tables = [table for experiment in experiments for table in experiment.tables]
    count = max(experiment.shuffles(games) for experiment in experiments)
    task = partial(_play_chunk, tuple(experiments), games, seed)
    totals: dict[int, Sample] = {}
    with closing(runner.map(task, count, tables, label, stops=stops)) as chunks:
        for _, samples in chunks:
            _add(totals, samples)
            yield list(totals.values())


def _play_chunk(experiments: Sequence[Experiment], games: int, seed: int, shuffles: range) -> dict[int, Sample]:
    """The samples by the number of their experiment. One in duplicate has fewer shuffles, and so may be absent."""
    tables = {table for experiment in experiments for table in experiment.tables}
    only_summaries = all(experiment.source is summaries for experiment in experiments)
    size = max(_SUMMARY_BATCH // len(tables), _BATCH) if only_summaries else _BATCH
    totals: dict[int, Sample] = {}
    for start in range(0, len(shuffles), size):
        _add(totals, _play_batch(experiments, games, seed, shuffles[start : start + size]))
    return totals


def _play_batch(experiments: Sequence[Experiment], games: int, seed: int, batch: range) -> dict[int, Sample]:
    @lru_cache(_KEPT)
    def played(source: Source, table: Table, shuffles: range, mano: int) -> Any:
        stop_if_abandoned()
        return source(table, seed, shuffles, mano)

    samples = {}
    for number, experiment in enumerate(experiments):
        if shuffles := range(batch.start, min(batch.stop, experiment.shuffles(games))):
            sittings = [
                experiment.measure(*(played(experiment.source, table, shuffles, mano) for table in experiment.tables))
                for mano in range(2 if experiment.duplicate else 1)
            ]
            samples[number] = Sample.of(len(shuffles), sittings)
    return samples


def _add(totals: dict[int, Sample], samples: Mapping[int, Sample]) -> None:
    for number, sample in samples.items():
        totals[number] = totals[number] + sample if number in totals else sample
