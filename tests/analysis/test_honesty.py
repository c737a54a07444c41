"""Results that would mislead without a bound, a note or a warning."""

import numpy as np
import pytest
from scipy import stats

import guinote
from guinote.analysis.stats.samples import Sample


@pytest.mark.parametrize("games", [1, 4, 6])
def test_a_margin_after_few_games_stays_within_what_a_deal_can_give(games):
    result = guinote.compare("casual", "random", games=games, jobs=1)
    assert -230 <= result.points_margin.low < result.points_margin.value < result.points_margin.high <= 230
    assert "So few games" in str(result)


def test_p_values_use_students_t_as_the_intervals_do():
    values = np.random.default_rng(0).integers(10, 100, 25)
    mean = Sample.of(len(values), [{"x": values}]).mean("x")
    null = values.mean() - 4 * stats.sem(values)
    assert mean.p_value(null) == pytest.approx(stats.ttest_1samp(values, null).pvalue, rel=0.1)
    assert mean.p_value(mean.estimate().low) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("policy", "players", "note"),
    [
        ("expert:peek=partner", 4, "cannot use what they see, but"),
        ("greedy:peek=true", 4, "cannot use what they see: none"),
        ("expert:peek=partner", 2, "no partner to peek at"),
        ("expert:peek=true", 4, None),
        ("search:worlds=2,peek=partner", 4, None),
    ],
)
@pytest.mark.filterwarnings("ignore::guinote.InputWarning")
def test_a_result_says_when_peeking_is_of_no_use(policy, players, note):
    text = str(guinote.compare(policy, "random", rules={"players": players}, games=2, jobs=1))
    assert note in text if note else "what they see" not in text


@pytest.mark.parametrize(
    ("a", "b", "unit", "said"),
    [
        ("greedy:memory=full", "greedy", "game", True),
        ("random:memory=cards", "random", "coto", True),
        ("expert:memory=none", "expert", "game", False),
        ("casual", "casual", "game", False),
    ],
)
def test_a_comparison_says_when_a_difference_has_no_effect(a, b, unit, said):
    assert ("exactly level" in str(guinote.compare(a, b, unit=unit, games=200, jobs=1))) == said
