import pytest

import guinote
from guinote import Policy

TAKE = '[[play]]\nname = "take"\nwhen = "not leading"\ncard = "cheapest(winners)"\n'
OTHERS = """
[[play]]
name = "never"
when = "trick > 50"
card = "highest(hand)"

[[play]]
name = "waste"
when = "trick == 1"
card = "highest(trumps)"

[[play]]
name = "the default"
card = "lowest(hand)"
"""


@pytest.fixture(scope="module")
def result():
    return guinote.ablate(Policy.from_toml(TAKE + OTHERS), games=10_000)


def test_the_cost_is_what_the_policy_loses_without_the_rule(result):
    without = guinote.compare(Policy.from_toml(OTHERS), Policy.from_toml(TAKE + OTHERS), games=10_000).win_rate
    cost = result.worth["take"].cost
    assert cost.value == pytest.approx(0.5 - without.value)
    assert cost.half_width == pytest.approx(without.half_width * 2.498 / 1.96, rel=1e-3)  # four at once


def test_the_rules_that_pick_share_the_decisions(result):
    assert sum(worth.applies.value for worth in result.worth.values()) == pytest.approx(1)
    assert 0 < result.worth["take"].changes.value < result.worth["take"].applies.value


def test_idle_rules_are_named(result):
    assert result.never_fired == ["never"]
    assert result.worth["never"].cost.value == result.worth["the default"].cost.value == 0
    assert 'Never fired: "never".' in str(result)
    assert 'Never changed the card: "the default".' in str(result)


def test_another_rival(cli):
    result = cli("ablate", "greedy", "--against", "random", "--games", 200, "--json").json()
    assert [policy["name"] for policy in result["policies"]] == ["greedy", "random"]
    assert len(result["worth"]) == len(guinote.ablate("greedy", games=2).worth) > 0


@pytest.mark.parametrize(
    ("policy", "message"), [("casual+greedy", "partnership"), ("search", "searches"), (lambda view: "1o", "no .*rules")]
)
def test_only_one_list_of_rules_can_be_ablated(policy, message):
    with pytest.raises(guinote.InputError, match=message):
        guinote.ablate(policy)
