"""Paired comparisons of two ways of playing, on duplicate deals."""

from collections.abc import Callable, Mapping

from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports.study.lab import DUEL, Key, Study
from guinote.reports.study.variants import has_net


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


def worth_heeding(study: Study, heedless: Callable[[Side], Side]) -> tuple[Estimate, list[str]]:
    """What the lead gains on its `heedless` self, and remarks on how far that carries."""
    lead = study.grid.lead
    others = [] if study.quick else [side for side in study.grid.sides[1:] if side != lead.side]
    gains = duels(study, {side: (lead.rules, side, heedless(side)) for side in (lead.side, *others)})
    remarks = [study.say("heeding.other", side=side, gain=gains[side]) for side in others]
    return gains[lead.side], remarks + [study.say("heeding.net", side=lead.side)] * has_net(lead.side)
