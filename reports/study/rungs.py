"""The bundled ladder as the reports climb it: who plays whom."""

from functools import cache

from guinote.analysis.experiments.experiment import Experiment
from guinote.analysis.experiments.match_odds import outcomes
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side, side
from guinote.engine.table import Table
from guinote.reports.study.grid import WEAK
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.variants import plays_by_rules

LADDER = ("random", "greedy", "casual", "counter", "expert", "search", "oracle")
SEARCH_SHARE = 0.6 * DUEL  # for search against the strong policy, which two reports share

Step = tuple[Side, Side]  # the better side, and the worse


@cache
def rung(name: str) -> Side:
    """A bundled policy, read only once."""
    return side(name)


def rule_rungs() -> list[Side]:
    """The bundled policies that play by rules, weakest first."""
    return list(filter(plays_by_rules, map(rung, LADDER)))


def duel(rules: Rules, step: Step) -> Experiment:
    """One step, in duplicate. Reports that ask for the same one share its games."""
    return Experiment((Table(rules, step),), outcomes)


def step_of(study: Study, player: Side) -> Step:
    """`player` and its usual rival: the weak policy or, for that one, the rung below. A short duel orders them."""
    rival = rung(WEAK)
    if rival.hash == player.hash:
        rival = rung(LADDER[LADDER.index(WEAK) - 1])
    won = study.one(duel(study.grid.lead.rules, (player, rival)), DETAIL).rate("won")
    return (player, rival) if won.value >= 0.5 else (rival, player)


def first_tables(study: Study) -> list[Rules]:
    """The grid's first table for each number of players: all that search has time for, and a chart has room for."""
    tables = study.grid.tables
    return [
        next(each for each in tables if each.players == count) for count in dict.fromkeys(r.players for r in tables)
    ]
