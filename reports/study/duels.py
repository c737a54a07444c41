"""Paired comparisons of two ways of playing, on duplicate deals."""

from collections.abc import Mapping

from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports.study.lab import DUEL, Key, Study


def duels(
    study: Study, pairs: Mapping[Key, tuple[Rules, Side, Side]], share: float = DUEL, *, fresh: int = 0
) -> dict[Key, Estimate]:
    """What the first side gains on the second, which wins exactly half against itself, so that needs no playing."""
    tables = {key: Table(rules, (ours, theirs)) for key, (rules, ours, theirs) in pairs.items()}
    samples = study.run({key: Experiment((table,), wins) for key, table in tables.items()}, share, fresh=fresh)
    return {key: (sample.rate("won") - 0.5).estimate() for key, sample in samples.items()}


def changes(
    study: Study, steps: Mapping[Key, tuple[Table, Table]], share: float = DUEL, *, fresh: int = 0
) -> dict[Key, Estimate]:
    """What side 0 gains from the first table to the second, on the same shuffles."""
    samples = study.run({key: Experiment(tables, wins) for key, tables in steps.items()}, share, fresh=fresh)
    return {key: (sample.rate("won_1") - sample.rate("won_0")).estimate() for key, sample in samples.items()}
