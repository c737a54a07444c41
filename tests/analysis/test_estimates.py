import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import guinote
from guinote.analysis.stats.estimates import always_critical, critical, holm, proportion
from guinote.analysis.stats.samples import Counts, Sample, smooth


def sample(*sittings):
    columns = [{name: np.array(values) for name, values in sitting.items()} for sitting in sittings]
    return Sample.of(len(next(iter(columns[0].values()))), columns)


def test_a_large_mean_has_the_textbook_interval():
    points = np.random.default_rng(0).integers(0, 130, 500)
    expected = stats.ttest_1samp(points, 0).confidence_interval()
    found = sample({"x": points}).mean("x").estimate()
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-3)


def test_the_pair_is_the_unit_of_error():
    won = np.random.default_rng(0).random(10_000) < 0.5
    assert sample({"won": won}, {"won": won}).rate("won").estimate().half_width == pytest.approx(0.0098, abs=1e-4)
    assert 0 < sample({"won": won}, {"won": ~won}).rate("won").estimate().half_width < 0.0003


@pytest.mark.parametrize("games", [1, 2, 20, 200, 20_000])
def test_a_clean_sweep_leaves_at_least_the_doubt_of_the_exact_interval(games):
    found = sample({"won": [True] * games}).rate("won").estimate()
    assert found.value == found.high == 1
    assert 0 <= found.low <= stats.binomtest(games, games).proportion_ci().low


def test_a_condition_that_never_holds_says_nothing():
    found = sample({"won": [False] * 50, "sung": [False] * 50}).rate("won", given="sung").estimate()
    assert (found.low, found.high) == (0, 1)


@pytest.mark.parametrize(
    ("statistic", "truth"),
    [
        (lambda s: s.rate("a"), 0.5),
        (lambda s: s.rate("b") - s.rate("a"), 0.1 * 0.8 - 0.1 * 0.5),
        (lambda s: s.rate("a_if_rare", given="rare"), 0.5),
        (lambda s: s.rate("rare") / s.rate("a"), 0.4),
        (lambda s: s.rate("rare") * s.rate("a"), 0.1),
    ],
)
def test_intervals_cover_the_truth_at_200_games(statistic, truth):
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        a, rare, changed, other = rng.random((4, 200)) < [[0.5], [0.2], [0.1], [0.8]]
        drawn = sample({"a": a, "b": np.where(changed, other, a), "rare": rare, "a_if_rare": a & rare})
        covered += not statistic(drawn).estimate().excludes(truth)
    assert 930 <= covered <= 975


def test_samples_add_up_exactly():
    values = np.random.default_rng(0).integers(-3000, 3000, 1000).astype(np.int16)

    def part(x):
        return Sample.of(len(x), [{"x": x, "odd": x % 2, "cells": Counts(np.bincount(x % 3, minlength=3))}])

    whole, parts = part(values), part(values[:7]) + part(values[7:])
    assert whole.mean("x", given="odd").estimate() == parts.mean("x", given="odd").estimate()
    assert parts.products[0, 0] == sum(int(x) ** 2 for x in values)
    assert parts.counts["cells"].tolist() == np.bincount(values % 3).tolist()


def test_fractions_cannot_be_summed_exactly():
    with pytest.raises(TypeError):
        sample({"x": [0.5]})


def test_statistics_of_different_samples_do_not_combine():
    with pytest.raises(ValueError, match="one sample"):
        sample({"x": [1]}).mean("x") - sample({"x": [1]}).mean("x")


def test_a_smooth_function_agrees_with_arithmetic():
    drawn = sample(dict(zip("xy", np.random.default_rng(0).integers(1, 9, (2, 300)), strict=True)))
    x, y = drawn.mean("x"), drawn.mean("y")
    assert smooth(lambda v: v[0] / v[1], [x, y]).estimate().to_dict() == pytest.approx((x / y).estimate().to_dict())


def test_a_family_widens_intervals_and_the_p_value_matches_the_interval():
    rate = sample({"won": np.random.default_rng(0).random(5000) < 0.5}).rate("won")
    assert rate.estimate(family=10).half_width / rate.estimate().half_width == pytest.approx(2.807 / 1.96, abs=1e-3)
    assert rate.p_value(rate.estimate().low) == pytest.approx(0.05)


def test_proportion_is_wilsons():
    found = proportion(3, 40)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(3, 40).proportion_ci(method="wilson"))


def test_holm_stops_at_the_first_claim_that_fails():
    assert holm([0.04, 0.01, 0.03, 0.016]) == [False, True, False, True]


def test_the_confidence_sequence_survives_any_number_of_looks():
    steps = np.arange(1, 501) * 100
    walks = np.random.default_rng(0).normal(0, 10, (1000, 500)).cumsum(axis=1) / np.sqrt(steps)
    assert (abs(walks) > 1.96).any(axis=1).mean() > 0.3
    assert (abs(walks) > [always_critical(n) for n in steps]).any(axis=1).mean() < 0.05


class TestEstimate:
    frame = pd.DataFrame(
        {"game": range(2000), "won": np.random.default_rng(0).random(2000) < 0.3, "suit": [*"oc"] * 1000}
    )

    def test_rows_of_one_game_are_one_observation(self):
        once, repeated = (guinote.estimate(frame, "won") for frame in (self.frame, pd.concat([self.frame] * 4)))
        assert once.half_width == pytest.approx(1.96 * math.sqrt(0.3 * 0.7 / 2000), rel=0.02)
        assert repeated.to_dict() == pytest.approx(once.to_dict())

    def test_groups(self):
        found = guinote.estimate(self.frame, "won", by="suit")
        oros = guinote.estimate(self.frame[self.frame.suit == "o"], "won")
        assert found.loc["o"].to_dict() == {**oros.to_dict(), "games": 1000}

    def test_series_and_empty_values(self):
        frame = pd.DataFrame({"game": [0, 1, 2, 3], "side": pd.array([0, None, 1, 1], "Int8")})
        assert guinote.estimate(frame, "side").value == pytest.approx(2 / 3)
        found = guinote.estimate(frame, frame.game > 2, by=["side"])
        assert (found.value.tolist(), found.games.tolist()) == ([0, 0.5, 0], [1, 2, 1])
        assert (found.low < found.high).all()

    def test_a_frame_without_games_is_flagged(self):
        with pytest.warns(guinote.InputWarning, match="no column 'game'"):
            assert guinote.estimate(self.frame[["won"]], "won") == guinote.estimate(self.frame, "won")

    @pytest.mark.parametrize(("column", "message"), [("wonn", "Did you mean 'won'"), ("suit", "does not hold numbers")])
    def test_a_bad_column_is_refused(self, column, message):
        with pytest.raises(guinote.InputError, match=message):
            guinote.estimate(self.frame, column)


@pytest.mark.parametrize("family", [1, 20, 500])
def test_the_series_for_students_t_is_scipys(family):
    for units in (200, 500, 999):
        assert critical(units, family) == pytest.approx(stats.t.ppf(1 - 0.025 / family, units - 1), rel=1e-9)
