"""The evaluation function: what the end of a deal is worth to side 0, for rollouts and the solver."""

from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import Settings
from guinote.engine.kernel.jit.linking import inline
from guinote.engine.kernel.structs import Goal

CERTAIN = 1 << 16


@inline
def plays_for_game(goal: Goal) -> bool:
    """Otherwise the goal is the margin alone."""
    return len(goal.chances) > 0


@inline
def worth(goal: Goal, rules: Settings, winner: int, score_0: int, score_1: int, next_mano: int) -> int:
    """Its chance of winning the game, out of CERTAIN, and `per_point` for each point that it leads by."""
    margin = goal.per_point * (score_0 - score_1)
    if not plays_for_game(goal) or winner == 1:
        return margin
    if winner != NOBODY:
        return margin + CERTAIN
    if next_mano & 1:
        return margin + CERTAIN - goal.chances[rules.target - score_1, rules.target - score_0]
    return margin + goal.chances[rules.target - score_0, rules.target - score_1]
