"""Each bundled rule policy beats the one before it."""

import numpy as np
import pytest

from guinote import Rules
from guinote.engine.game.rules import PRESETS
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play


def least_win_rate(better, worse, rules, shuffles):
    """Three standard errors below the better side's win rate on duplicate deals."""
    table = Table(rules, (side(better), side(worse)))
    pairs = np.mean([play(table, 2024, range(shuffles), mano)["winner"] == 0 for mano in (0, 1)], axis=0)
    return pairs.mean() - 3 * pairs.std() / shuffles**0.5


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [2, 4])
class TestAtEveryTable:
    @pytest.mark.parametrize(
        ("better", "worse"), [("greedy", "random"), ("casual", "greedy"), ("counter", "casual"), ("expert", "counter")]
    )
    def test_a_step_is_worth_more_than_a_point(self, better, worse, preset, players):
        assert least_win_rate(better, worse, Rules.preset(preset, players=players), 40_000) > 0.51

    def test_counter_gains_by_counting(self, preset, players):
        assert least_win_rate("counter", "counter:memory=none", Rules.preset(preset, players=players), 100_000) > 0.5
