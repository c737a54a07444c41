"""What one way of playing gains over another: the commonest question in the book."""

from collections.abc import Mapping
from dataclasses import dataclass

from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports.render.page import Habit
from guinote.reports.study.lab import DUEL, Key, Study


@dataclass(frozen=True)
class Change:
    """What side 0 gains from one table to another, in its chance of winning and in the first deal's margin."""

    without: Table
    with_it: Table
    gain: Estimate
    margin: Estimate

    def habit(self, advice: str, anchor: str = "") -> Habit:
        """This change as advice for the index."""
        return Habit(advice, self.gain, self.without, self.with_it, anchor)


def duels(
    study: Study, pairs: Mapping[Key, tuple[Rules, Side, Side]], share: float = DUEL, *, fresh: int = 0
) -> dict[Key, Change]:
    """The first side against the second, which would win exactly half against itself, so that needs no playing."""
    tables = {key: Table(rules, (ours, theirs)) for key, (rules, ours, theirs) in pairs.items()}
    samples = study.run({key: Experiment((table,), wins) for key, table in tables.items()}, share, fresh=fresh)
    return {
        key: Change(
            Table(rules, (theirs, theirs)),
            tables[key],
            (samples[key].rate("won") - 0.5).estimate(),
            samples[key].mean("margin").estimate(),
        )
        for key, (rules, _, theirs) in pairs.items()
    }


def changes(
    study: Study, steps: Mapping[Key, tuple[Table, Table]], share: float = DUEL, *, fresh: int = 0
) -> dict[Key, Change]:
    """From the first table to the second, on the same shuffles."""
    samples = study.run({key: Experiment(tables, wins) for key, tables in steps.items()}, share, fresh=fresh)
    return {
        key: Change(
            *steps[key],
            (sample.rate("won_1") - sample.rate("won_0")).estimate(),
            (sample.mean("margin_1") - sample.mean("margin_0")).estimate(),
        )
        for key, sample in samples.items()
    }
