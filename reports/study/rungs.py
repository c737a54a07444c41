"""The bundled policies in order of strength, and who plays whom."""

from guinote.analysis.experiments.experiment import Experiment
from guinote.analysis.experiments.match_odds import outcomes
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports.study.grid import WEAK, bundled
from guinote.reports.study.lab import DETAIL, DUEL, Study

RULE_LISTS = ("random", "greedy", "casual", "counter", "expert")
SEARCH_SHARE = 0.6 * DUEL  # for search against the strong policy, which two reports share

Step = tuple[Side, Side]  # the better side, and the worse


def duel(rules: Rules, step: Step) -> Experiment:
    """One step, in duplicate. Reports that ask for the same one share its games."""
    return Experiment((Table(rules, step),), outcomes)


def step_of(study: Study, player: Side) -> Step:
    """`player` and its usual rival: the weak policy or, for that one, the rung below. A short duel orders them."""
    rival = bundled(WEAK)
    if rival.hash == player.hash:
        rival = bundled(RULE_LISTS[RULE_LISTS.index(WEAK) - 1])
    won = study.one(duel(study.grid.tables[0], (player, rival)), DETAIL).rate("won")
    return (player, rival) if won.value >= 0.5 else (rival, player)
