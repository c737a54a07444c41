"""The kernel's questions give exactly what the plain model gives by brute force, on the same shuffles."""

import random
from functools import partial

import model
import numpy as np
import pytest
from random_tables import IN_TRICK, Expressions, random_options, random_policy

from guinote.engine.game.cards import card_map
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel.jit import cache
from guinote.engine.kernel.structs import Batch
from guinote.engine.kernel.watch.structs import DEAL, GAME, VALUES
from guinote.engine.play.state import StateBatch
from guinote.engine.play.vueltas_odds import kept_table, vueltas_starts
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import Policy
from guinote.engine.queries.expressions import condition, quantity
from guinote.engine.queries.forks import UNDECIDED, WON, forked
from guinote.engine.queries.measures import measured, trace_with_columns
from guinote.engine.queries.spots import SEAT, spot_of
from guinote.engine.rollout import rollout
from guinote.engine.table import Table, dealer_of, play, trace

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
    rows = zip(
        found.game[found.kept],
        found.by[0, found.kept],
        found.chosen.T[found.kept],
        found.outcomes.T == WON,
        strict=True,
    )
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
        assert all(
            np.array_equal(getattr(alone, name), getattr(among, name)) for name in ("game", "by", "kept", "outcomes")
        )


@pytest.mark.parametrize("rules", ["aragon", "fournier", {"players": 2, "target": 120}], ids=str)
def test_a_fork_that_stops_at_the_vueltas_says_how_they_begin(rules):
    table, games = Table(as_rules(rules), (side("casual"),) * 2), range(300)
    spots = [spot_of("trick == 2 and leading", ["legal", "highest(legal)"])]
    (whole,), (stopped,) = (forked(table, spots, 1, games, to_vueltas=stop).spots for stop in (False, True))
    decided = stopped.outcomes < UNDECIDED
    assert (stopped.outcomes == whole.outcomes)[decided].all()
    assert decided[:, stopped.fields[DEAL] > 0].all()
    _, deals = trace(table, 1, games)
    vueltas = dict(zip(deals.game[deals.deal == 1].tolist(), np.flatnonzero(deals.deal == 1), strict=True))
    for game, seat, outcome in zip(*stopped.fields[[GAME, VALUES + SEAT]], stopped.outcomes[0], strict=True):
        if outcome >= UNDECIDED:
            (start, is_theirs), row = divmod(outcome - UNDECIDED, 2), vueltas.pop(game)
            mano = deals.mano[row] % 2
            assert vueltas_starts(table.rules)[:, start].tolist() == deals.carried[row, [mano, 1 - mano]].tolist()
            assert is_theirs == (mano != seat % 2)
    assert not vueltas


@pytest.mark.parametrize("rules", ["aragon", "fournier", {"preset": "aragon", "players": 2}], ids=str)
def test_a_net_is_spared_the_games_that_are_decided_and_they_have_the_same_winners(rules):
    dealer = dealer_of(Table(as_rules(rules), (side("master"),) * 2))
    batch = Batch(1, 0, 0, 0, np.zeros((14, 256), np.int16))
    states = StateBatch.seeded(dealer.rules, dealer.program, batch, np.arange(256))
    full, short = (rollout(states, states.actions()[None], dealer, winners_only=only) for only in (False, True))
    assert (full.winners == short.winners).all()
    assert (full.scores == short.scores)[:, full.winners == NOBODY].all()
    assert (short.tricks < full.tricks).any()


def test_a_table_of_the_vueltas_is_kept_for_its_own_players_and_rules_and_made_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "roots", lambda: [tmp_path])
    monkeypatch.setattr(cache, "_WORTH_KEEPING", -1)
    tables = [Table(Rules(ultimas=bonus), (side(who),) * 2) for who in ("casual", "greedy") for bonus in (10, 20)]

    def kept(first):
        made = [kept_table(dealer_of(table), "", partial(np.array, [n])) for n, table in enumerate(tables, first)]
        return np.concatenate(made).tolist()

    assert kept(0) == kept(10) == [0, 1, 2, 3]
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert kept(10) == [10, 11, 12, 13]
