"""The kernel's questions give exactly what the plain model gives by brute force, on the same shuffles."""

import random

import model
import numpy as np
import pytest
from random_tables import IN_TRICK, Expressions, random_options, random_policy

from guinote.engine.game.cards import card_map
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import Policy
from guinote.engine.queries.expressions import condition, quantity
from guinote.engine.queries.forks import forked
from guinote.engine.queries.measures import measured, trace_with_columns
from guinote.engine.queries.spots import spot_of
from guinote.engine.table import Table, play, trace

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")

HANDS = "next_hand partner_hand previous_hand"


def packs(seed, game):
    """The shuffles of a game's first deals, which depend on neither the rules nor the players."""
    _, deals = trace(Table(Rules(target=1000), (side("random"),) * 2), seed, range(game, game + 1))
    return [[card_map(int(trump), "sota").names[c] for c in deck] for trump, deck in zip(deals.trump, deals.deck)]  # noqa: B905


def random_rules(rng, **fixed):
    options = random_options(rng) | fixed
    options.pop("figures", None)
    return as_rules(options), model.make_rules(**options)


@pytest.mark.parametrize("seed", range(10))
def test_columns_are_the_models(seed):
    rng = random.Random(seed)
    (rules, plain_rules), texts = random_rules(rng), [random_policy(rng), random_policy(rng)]
    write = Expressions(rng, f"{IN_TRICK[0]} {HANDS} card card", IN_TRICK[1], f"{IN_TRICK[2]} takes_trick wins_game")
    when = f"not ({write.truth(2)}) or position == 2"
    asked = [write.number(3), f"not {write.truth(2)}", "takes_trick", "wins_game", "points(card | partner_hand)"]
    table, games = Table(rules, tuple(side(Policy.from_toml(text)) for text in texts)), range(7, 11)
    *_, columns = trace_with_columns(table, seed, games, [quantity(text, "x") for text in asked], condition(when, "x"))

    policies = list(map(model.Policy, texts))
    rows = [row for game in games for row in model.measure(plain_rules, policies, packs(seed, game), [when, *asked])]
    assert columns.rows.tolist() == [place for place, row in enumerate(rows) if row[0]]
    assert [values.tolist() for values in columns.values] == [[row[n] for row in rows if row[0]] for n in range(1, 6)]


def test_playing_and_replaying_find_the_same_turns():
    table, games = Table(as_rules("aragon"), (side("expert"), side("random+casual"))), range(5, 3000)
    asked = [quantity("count(my_played | card) + count(threats) * our_points", "x")]
    found = measured(table, 1, games, asked)
    direct = np.bincount(found.game, found.values[0])
    summary, _, columns = trace_with_columns(table, 1, games, asked)
    assert (np.add.reduceat(columns.values[0], np.cumsum([0, *4 * summary["tricks"][:-1]])) == direct).all()
    assert all((summary[name] == values).all() for name, values in play(table, 1, games).items())


def check_spots(rules, plain_rules, text, seed, games, *question):
    player = side(Policy.from_toml(text))
    (found,) = forked(Table(rules, (player, player)), [spot_of(*question)], seed, games).spots
    rows = zip(found.game[found.kept], found.by[found.kept], found.chosen.T[found.kept], found.won.T, strict=True)
    expected = [
        (game, spot.by, spot.chosen, spot.won)
        for game in games
        for spot in model.spots(plain_rules, model.Policy(text), packs(seed, game), *question)
    ]
    assert sorted((games[game], by, chosen.tolist(), won.tolist()) for game, by, chosen, won in rows) == sorted(
        expected
    )
    return expected


def test_forks_are_the_models():
    spots = []
    for seed in range(12):
        rng = random.Random(seed)
        write = Expressions(rng, f"{IN_TRICK[0]} {HANDS}", *IN_TRICK[1:])
        when = f"(trick == {rng.randint(1, 3)} or trick == {rng.randint(4, 9)}) and (last or not {write.truth(2)})"
        choices = [f"{Expressions(rng, *IN_TRICK).cards(1)} | lowest(legal)", "highest(legal)", "hand"][: 2 + seed % 2]
        question = when, choices, write.number(2)
        spots += check_spots(*random_rules(rng), random_policy(rng), seed, range(3, 6), *question)
    assert sum(len(set(won)) > 1 for *_, won in spots) >= 10


@pytest.mark.parametrize("declare", ["swap", "sing"])
def test_forks_of_declarations_are_the_models(declare):
    spots = []
    for seed in range(6):
        rng = random.Random(seed)
        rules = random_rules(rng, swap_seven="any", hand_size=8, cantes_per_trick=["all", "one"][seed % 2], target=101)
        by = "count(cante & trumps) + 2 * count(next_hand & aces)" if declare == "sing" else "points(pinta)"
        spots += check_spots(*rules, random_policy(rng), seed, range(4), "trick != 3", [], by, declare)
    assert len({tuple(chosen) for _, _, chosen, _ in spots}) == 2
    assert any(len(set(won)) > 1 for *_, won in spots)


def test_a_spot_is_the_same_alone_and_among_others():
    table, games = Table(as_rules("aragon"), (side("casual+random"),) * 2), range(400)
    spots = [
        spot_of("leading", ["trumps", "plain", "aces"]).sampled(0.3),
        spot_of("true", declare="sing"),
        spot_of("last and partner_threw", ["brescas", "blanks"], "trick"),
    ]
    for spot, among in zip(spots, forked(table, spots, 1, games).spots, strict=True):
        (alone,) = forked(table, [spot], 1, games).spots
        assert len(alone.kept) > 100
        assert all(np.array_equal(getattr(alone, name), getattr(among, name)) for name in ("game", "by", "kept", "won"))
