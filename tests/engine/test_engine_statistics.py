"""Facts about many games: the known figures, a fair shuffle, and chance that is what it says."""

import random
from pathlib import Path

import numpy as np
import pytest
from random_tables import random_options
from scipy import stats

from guinote import Policy, Rules
from guinote.engine import table as games
from guinote.engine.game.card_sets import FIRST_SUIT, TRUMPS, paired_sotas
from guinote.engine.game.rules import as_rules
from guinote.engine.kernel.shuffle import short_fraction
from guinote.engine.play import driver
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.policy.naming import side

YARDSTICK = Path(__file__).parents[2] / "benchmarks" / "yardstick.toml"
ARAGON = Rules.preset("aragon")
UNLIKELY = 1e-4  # the tests are seeded, so this is the chance that a sound change to the shuffle fails one


def table(a, b=None, rules=ARAGON):
    return games.Table(rules, (side(a), side(b or a)))


def traced(a, count, rules=ARAGON, seed=1):
    return games.trace(table(a, rules=rules), seed, range(count))[1]


def policy(*rules, settings=""):
    plays = (
        f'[[play]]\nname = "{number}"\nwhen = "{when}"\ncard = "{card}"' for number, (when, card) in enumerate(rules)
    )
    return Policy.from_toml("\n".join([settings, *plays]))


def has_rate(events, rate):
    return stats.binomtest(int(events.sum()), events.size, rate).pvalue > UNLIKELY


def is_uniform(values, kinds):
    return stats.chisquare(np.bincount(values.ravel(), minlength=kinds)).pvalue > UNLIKELY


def test_the_yardstick_figures():
    played = games.play(table(YARDSTICK, rules=ARAGON.replace(swap_seven="never")), 1, range(2_000_000))
    assert played["points_0"].mean() == pytest.approx(71.80, abs=0.1)
    assert played["points_1"].mean() == pytest.approx(75.42, abs=0.1)
    assert (played["winner"] == 0).mean() == pytest.approx(0.4784, abs=0.0015)
    assert (played["deals"] > 1).mean() == pytest.approx(0.6508, abs=0.0015)


@pytest.mark.parametrize("players", [2, 4])
def test_a_deal_holds_130_points_and_its_cantes(players):
    played = games.play(table("casual", "random", ARAGON.replace(players=players)), 1, range(200_000))
    cantes = played["cantes_0"] + played["cantes_1"]
    assert (played["points_0"] + played["points_1"] == 130 + cantes).all()
    both_reach = np.minimum(played["points_0"], played["points_1"]) >= 101
    assert cantes[both_reach].min() == 80


def test_four_players_finish_the_vueltas_before_the_last_trick():
    played = games.play(table("random"), 1, range(200_000))
    assert played["deals"].max() == 2
    assert played["tricks"].max() == 19


def test_how_often_a_hand_is_dealt_a_cante():
    trace = traced("random", 50_000)
    sotas = paired_sotas(Deals(trace, ARAGON).dealt[:, 0])
    oros = np.where(trace.trump == 0, TRUMPS, FIRST_SUIT)
    assert has_rate(sotas & oros != 0, 0.01923)
    # The cuarenta is rarer than the pair of a named suit: one time in five, the pinta is its Rey or Sota.
    assert has_rate(sotas & TRUMPS != 0, 0.8 * 6 / 39 * 5 / 38)
    assert has_rate(sotas != 0, 0.07594)


@pytest.fixture(scope="module")
def trace():
    return traced("random", 60_000)


@pytest.fixture(scope="module")
def deck(trace):
    """In real cards."""
    strength, suit = np.divmod(trace.deck, 4)
    trump = trace.trump[:, None]
    return 4 * strength + np.where(suit == 3, trump, suit + (suit >= trump))


class TestTheShuffle:
    def test_deals_each_card_once(self, deck):
        assert (np.sort(deck) == np.arange(40)).all()

    def test_puts_any_card_in_any_place(self, deck):
        counts = np.bincount((deck + 40 * np.arange(40)).ravel())
        assert stats.chi2.sf(stats.chisquare(counts).statistic * 39 / 40, 39 * 39) > UNLIKELY

    @pytest.mark.parametrize(("first", "second"), [(0, 1), (7, 8), (3, 20), (37, 38), (38, 39), (0, 39)])
    def test_makes_any_two_cards_neighbours(self, deck, first, second):
        assert is_uniform(39 * deck[:, first] + (deck[:, second] - deck[:, first]) % 40 - 1, 40 * 39)

    def test_owes_nothing_to_the_deal_before(self, deck):
        assert is_uniform(40 * deck[:-1, 0] + deck[1:, 0], 40 * 40)

    def test_nearby_seeds_share_no_deals(self):
        decks = np.concatenate([traced("random", 2000, seed=seed).deck for seed in range(5)])
        assert len(np.unique(decks, axis=0)) == len(decks)

    def test_is_the_same_whatever_the_rules_policies_and_mano(self, trace):
        other = games.trace(table("greedy", rules=Rules.preset("fournier", players=2)), 1, range(500), mano=1)[1]
        assert (other.deck[other.deal == 0] == trace.deck[trace.deal == 0][:500]).all()


class TestChance:
    def test_has_its_rate_and_two_alike_are_not_merged(self):
        rule = traced(policy(("chance(0.25)", "lowest(hand)"), ("chance(0.25)", "highest(hand)")), 5000).rule[:, 0]
        assert has_rate(rule == 0, 0.25)
        assert has_rate(rule == 1, 0.75 * 0.25)

    def test_twice_in_one_expression_is_two_draws(self):
        rule = traced(policy(("chance(0.5) and chance(0.5)", "lowest(hand)")), 5000).rule[:, 0]
        assert has_rate(rule == 0, 0.25)

    def test_is_drawn_afresh_for_each_seat_trick_and_game(self):
        trace = traced(policy(("chance(0.5)", "lowest(legal)")), 20_000)
        fired = trace.rule[trace.deal == 0] == 0
        assert is_uniform(fired[:, :2].reshape(-1, 8) @ (1 << np.arange(8)), 256)
        assert is_uniform(fired[:, 0, 0].reshape(-1, 4) @ (1 << np.arange(4)), 16)

    def test_decides_a_cante(self):
        always, halves = (
            Deals(traced(policy(settings=f'sing = "{s}"'), 40_000), ARAGON) for s in ("true", "chance(0.3)")
        )
        could, did = (deals.trace.cantes[deals.trace.deal == 0, 0] >= 0 for deals in (always, halves))
        assert has_rate(did[could], 0.3)

    def test_random_picks_evenly_and_afresh(self):
        trace = traced("random", 20_000)
        deals = Deals(trace, ARAGON)
        hands = np.take_along_axis(deals.hands[:, 0], deals.seat[:, 0], axis=1)
        ranks = np.bitwise_count(hands & (1 << trace.card[:, 0].astype(np.int64)) - 1).astype(int)
        assert is_uniform(ranks @ 6 ** np.arange(4), 6**4)

    @staticmethod
    def forgotten(rate):
        """How many of the first trick's four cards each player to the second has forgotten."""
        out_of_sight = "count(unseen) + count(table)"
        counting = policy(*((f"{out_of_sight} == {29 + lost}", "lowest(hand)") for lost in range(5)), settings=rate)
        trace = traced(counting, 10_000, Rules())
        return trace.rule[trace.deal == 0, 1]

    def test_each_card_is_forgotten_on_its_own(self):
        lost = self.forgotten("forget = 0.3")
        assert (
            stats.chisquare(np.bincount(lost.ravel()), lost.size * stats.binom.pmf(range(5), 4, 0.3)).pvalue > UNLIKELY
        )

    def test_each_seat_forgets_on_its_own(self):
        correlations = np.corrcoef(self.forgotten("forget = 0.5").T)
        assert np.abs(correlations - np.eye(4)).max() < 0.04

    def test_a_forgotten_card_stays_forgotten(self):
        trace = traced(policy(("unseen & lowest(trumps)", "lowest(legal)"), settings="forget = 0.5"), 4000)
        first = trace.deal == 0
        two_played = (trace.card[first, 0] == 3).any(axis=1)
        seat_0 = Deals(trace, ARAGON).seat[first] == 0
        unseen = (trace.rule[first] == 0)[seat_0].reshape(-1, 10)[two_played, 1:]
        assert (unseen == unseen[:, :1]).all()
        assert has_rate(unseen[:, 0], 0.5)


@pytest.mark.parametrize("mano", [0, 1])
def test_games_do_not_depend_on_how_they_are_split(mano):
    unsteady = policy(("chance(0.3)", "random(hand)"), ("true", "highest(masters)"), settings="forget = 0.2")
    mixed = table(unsteady, "random+counter")
    whole = games.play(mixed, 7, range(1000), mano)
    pieces = [range(1), range(1, 128), range(128, 385), range(385, 1000)]
    for played in (
        [games.play(mixed, 7, p, mano) for p in pieces],
        [games.trace(mixed, 7, p, mano)[0] for p in pieces],
    ):
        for name, column in whole.items():
            assert (np.concatenate([each[name] for each in played]) == column).all(), name


@pytest.mark.parametrize("seed", range(12))
def test_games_do_not_depend_on_what_the_lanes_held_before(seed):
    rng = random.Random(seed)
    played = table("expert", "random", as_rules(random_options(rng)))
    results = []
    for leftovers in (0, -1, rng.getrandbits(62)):
        games.play(played, 1, range(1))
        driver._room._columns[:] = leftovers
        summary = games.play(played, 1, range(500))
        driver._room._columns[:] = leftovers
        results.append(summary | vars(games.trace(played, 1, range(200))[1]))
    for other in results[1:]:
        np.testing.assert_equal(other, results[0])


def test_shortening_a_fraction_never_changes_a_roll():
    dice = random.Random(1)
    for outcomes in (2**26, 2**27 - 1, *(dice.randrange(2**26, 2**27) for _ in range(200))):
        for outcome in (0, outcomes - 1, dice.randrange(outcomes)):
            first, beyond = (-(-each * 2**57 // outcomes) for each in (outcome, outcome + 1))
            for fraction in (first, beyond - 1):
                assert short_fraction(dice.getrandbits(7) << 57 | fraction, outcomes) * outcomes >> 32 == outcome
