"""Search's worlds against counting, its endings against plain minimax, and its odds against games played."""

import copy
import json
import random
import tracemalloc
from collections import Counter
from itertools import permutations

import model
import numpy as np
import pytest
from model.policy import Seats
from random_tables import random_options
from scipy.stats import chisquare
from suit_names import to_real

import guinote
from guinote.engine.advice import exact
from guinote.engine.game.cards import card_map, card_name, cards_in
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.search import worlds
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.play.driver import Dealer
from guinote.engine.play.vueltas_odds import vueltas_chances
from guinote.engine.players import search
from guinote.engine.policy.naming import side
from guinote.engine.records.format import parse_record
from guinote.engine.records.referee import refereed
from guinote.engine.table import Table, dealer_of, play

ANYHOW = '[[play]]\nname = "anyhow"\ncard = "random(hand)"'


def position(options, cards_left, seed, deal=0):
    """A game of the model played at random until a deal has so many cards left, or None if it ends sooner."""
    rng = random.Random(seed)
    game, seats = model.Game(model.make_rules(**options)), Seats([model.Policy(ANYHOW)] * 4, rng)
    for number in range(deal + 1):
        game.shuffle_and_deal(rng)
        while game.in_play and (number < deal or len(game.played) + len(game.table) < 40 - cards_left):
            game.play(rng.choice(sorted(game.legal())), seats)
        if game.winner is not None:
            return None
    return game


def in_kernel(game):
    referee = refereed(parse_record(game.record(), "test", {}), "test")
    return referee.batch, referee.cards.trump


def by_name(values, trump):
    return {card_name(to_real(card, trump)): value for card, value in values.items()}


def strategy(spec):
    return side(spec).policies[0]._strategy


def sampled(game, spec, blocks):
    """Each world drawn: the hands by position, and the stock."""
    block, trump = in_kernel(game)
    sampler, pool = worlds.Sampler.new(), np.empty((worlds.POOL_COLUMNS, 128 * blocks), np.int64)
    (known,) = search.known_games(strategy(spec), block, np.arange(1))
    entry(worlds.count_worlds)(sampler, known)
    entry(worlds.fill_pool)(sampler, block.settings, known, block.cards_played, 1, 0, pool)
    for world in pool.T.tolist():
        hands = world[worlds.POOL_HANDS :][: game.rules.players]
        stock = [world[place // 8] >> pack_shift(place) & 63 for place in range(39 - len(game.stock), 39)]
        names = (frozenset(card_map(trump, "sota").names_of(hand)) for hand in hands)
        yield tuple(names), tuple(card_name(to_real(card, trump)) for card in stock)


def solved(block, chances, lane=0):
    """The mover's chance of the game with each legal card, with open hands."""
    minimax, one = exact.Minimax.of(block, chances, 0), block.take(np.array([lane]))
    values = {
        card: minimax.after(one, np.array([1 << card]), np.ones(1, bool))[0]
        for card in cards_in(int(one.legal_actions()[0]))
    }
    return {card: 1 - value if one.seats[0] % 2 else value for card, value in values.items()}


def counted(game):
    """Every world that agrees with a full memory, by trying each order of the unseen cards."""
    view, players = model.View(game), game.rules.players
    seats = [(game.leader + place) % players for place in range(players)]
    limits = {seat: (view.holds(seat), view.lacks(seat)) for seat in seats if seat != game.to_play}
    found = set()
    for order in permutations(sorted(view.unseen)):
        cards = iter(order)
        hands = {s: frozenset(next(cards) for _ in game.hands[s]) if s in limits else game.hands[s] for s in seats}
        if all(holds <= hands[seat] and not lacks & hands[seat] for seat, (holds, lacks) in limits.items()):
            found.add((tuple(frozenset(hands[seat]) for seat in seats), tuple(cards)))
    return found


class TestWorlds:
    @pytest.mark.parametrize(
        ("options", "cards_left", "seed"),
        [
            ({"preset": "aragon"}, 8, 1),
            ({"preset": "aragon"}, 10, 2),
            ({"preset": "fournier"}, 9, 4),
            ({"preset": "basic"}, 10, 5),
            ({"preset": "aragon", "players": 2, "hand_size": 2}, 8, 1),
            ({"preset": "aragon", "players": 2, "hand_size": 3}, 9, 2),
        ],
    )
    def test_are_those_found_by_counting_and_equally_likely(self, options, cards_left, seed):
        game = position(options, cards_left, seed)
        drawn = Counter(sampled(game, "casual:memory=full", 24))
        assert set(drawn) == counted(game)
        assert len(drawn) == 1 or chisquare(list(drawn.values())).pvalue > 0.001

    @pytest.mark.parametrize("cards_left", [28, 16])
    def test_of_a_trump_counter_hold_every_trump_left_and_any_other_card_alike(self, cards_left):
        game = position({"preset": "aragon"}, cards_left, 3)
        unseen = model.View(game, memory="trumps").unseen
        trumps = {card for card in unseen if card.endswith(game.trump)}
        live = Counter(c for hands, stock in sampled(game, "casual:memory=trumps", 8) for c in set(stock).union(*hands))
        assert {live[card] for card in trumps} == {8 * 128}
        assert chisquare([live[card] for card in unseen - trumps]).pvalue > 0.001

    def test_of_an_oracle_differ_only_in_the_stock(self):
        game = position({"preset": "aragon"}, 36, 1)
        hands, stocks = zip(*sampled(game, "casual:memory=full,peek=true", 1), strict=True)
        assert set(hands) == {tuple(frozenset(game.hands[(game.leader + place) % 4]) for place in range(4))}
        assert len(set(stocks)) == 128
        assert {frozenset(stock) for stock in stocks} == {frozenset(game.stock)}


def minimax(game, chances, voice):
    """Side 0's chance of the game, with every cante and tute declared."""
    if not game.in_play:
        if game.winner is not None:
            return 1 - game.winner
        mano = (game.next_dealer + 1) % 2
        chance = chances[game.rules.target - game.score[mano], game.rules.target - game.score[1 - mano]] / CERTAIN
        return 1 - chance if mano else chance
    values = [after(game, card, chances, voice) for card in game.legal()]
    return min(values) if game.to_play % 2 else max(values)


def after(game, card, chances, voice):
    game = copy.deepcopy(
        game, {id(game.rules): game.rules, id(game.deals): [{"tricks": [{"cards": []}]}] * len(game.deals)}
    )
    game.play(card, voice)
    return minimax(game, chances, voice)


class TestEndings:
    @pytest.mark.parametrize("seed", range(30))
    def test_margins_are_those_of_plain_minimax(self, seed):
        rng = random.Random(seed)
        options = random_options(rng) | {"tute": False, "hand_size": rng.choice([5, 6, 10])}
        game = position(options, rng.randint(7, 10) if options["players"] == 2 else rng.randint(9, 13), seed)
        block, trump = in_kernel(game)
        assert by_name(exact.margins(block), trump) == model.margins(game)

    @pytest.mark.parametrize(
        ("options", "deal"),
        [
            ({"preset": "aragon"}, 0),
            ({"preset": "basic", "players": 2, "target": 61, "minimum": 50}, 0),
            ({"preset": "fournier", "players": 2, "target": 200}, 1),
        ],
    )
    def test_chances_are_those_of_plain_minimax(self, options, deal):
        seer, voice = strategy("casual:memory=full,peek=true"), Seats([model.Policy(ANYHOW)] * 4, random.Random(0))
        games = [game for seed in range(40) if (game := position(options, 8, seed, deal))][:12]
        values = set()
        for game in games:
            block, trump = in_kernel(game)
            chances = search.vueltas_table(seer, block.rules)
            for card, found in by_name(solved(block, chances), trump).items():
                expected = after(game, card, chances, voice)
                assert found == (1 - expected if game.to_play % 2 else expected)
                values.add(found)
        assert len(values) > 1


def test_a_searcher_who_knows_the_hands_never_gives_up_anything():
    rules = guinote.Rules.preset("aragon", players=2)
    dealer, seer, gaps = dealer_of(Table(rules, (side("search"), side("casual")))), strategy("oracle"), []

    def watch(block):
        if block.cards_played < 28:
            return
        dealer.overrule(block)
        for lane in () if block.declaring else block.rows_of(side=0):
            chances = solved(block, search.vueltas_table(seer, rules), lane)
            chosen = int(block.actions()[lane]).bit_length() - 1
            assert chances[chosen] == max(chances.values())
            gaps.append(np.ptp(list(chances.values())))

    Dealer(rules, dealer.program, watch).play(1, range(60), 0)
    assert np.count_nonzero(gaps) > 50


@pytest.mark.parametrize(
    "options", [{"preset": "aragon"}, {"preset": "basic", "players": 2, "target": 250}, {"preset": "fournier"}]
)
def test_the_odds_of_the_vueltas_are_those_of_games_played(options):
    rules = guinote.Rules.preset(options["preset"], **{k: v for k, v in options.items() if k != "preset"})
    table = Table(rules, (side("casual"), side("casual")))
    chances, _ = vueltas_chances(dealer_of(table))
    games = {name: values.astype(int) for name, values in play(table, 9, range(200_000)).items()}
    games = {name: values[games["deals"] > 1] for name, values in games.items()}
    mano = np.ones_like(games["ultimas"]) if rules.next_dealer == "rotates" else 1 - games["ultimas"]
    needs = rules.target - np.where(
        mano, [games["points_1"], games["points_0"]], [games["points_0"], games["points_1"]]
    )
    foretold = chances[needs[0], needs[1]] / CERTAIN
    for band in (foretold < 0.3, (foretold >= 0.3) & (foretold < 0.7), foretold >= 0.7):
        assert (games["winner"] == mano)[band].mean() == pytest.approx(foretold[band].mean(), abs=0.015)


def test_the_odds_of_the_longest_game_need_no_table_for_each_race():
    rules = guinote.Rules(target=1000, card_points=(0, 0, 0, 0, 5))
    dealer = dealer_of(Table(rules, (side("casual"), side("casual"))))
    dealer.play(1, range(1), 0)
    tracemalloc.start()
    try:
        chances, _ = vueltas_chances(dealer)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert chances[100, 1000] == CERTAIN and peak < 20 * chances.nbytes


def test_a_searched_game_is_the_same_alone_as_in_a_block():
    table = Table(
        guinote.Rules.preset("aragon"), (side("search:worlds=20+casual"), side("search:worlds=20,forget=0.3"))
    )
    together = play(table, 4, range(8))
    for game in (0, 5):
        assert {name: values[0] for name, values in play(table, 4, range(game, game + 1)).items()} == {
            name: values[game] for name, values in together.items()
        }


@pytest.mark.parametrize("seed", range(6))
def test_search_plays_legal_games_under_any_rules(seed, folder):
    options = random_options(random.Random(100 + seed))
    spec = f"casual:worlds=10,memory={['none', 'trumps', 'full'][seed % 3]}"
    guinote.simulate(spec, "casual:worlds=10,peek=true", rules=options, games=4, records="games.jsonl", jobs=1)
    records = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    assert [model.replay(record).score for record in records] == [record["score"] for record in records]


def test_an_ending_that_would_take_hours_is_refused():
    record = position({"preset": "fournier", "arrastre": False, "tute": False}, 29, 1).record()
    with pytest.raises(guinote.InputError, match="from 28 cards left, and this record has 29"):
        guinote.advise(record, open=True)


def test_a_search_on_a_net_plays_the_same_legal_games_for_any_number_of_jobs(folder):
    for jobs in (1, 2):
        guinote.simulate(
            "champion:worlds=128", "expert", rules="fournier", games=20, jobs=jobs, records=f"{jobs}.jsonl"
        )
    assert (folder / "1.jsonl").read_bytes() == (folder / "2.jsonl").read_bytes()
    assert len(guinote.replay("1.jsonl")) == 20


def test_the_model_of_the_rivals_is_a_setting():
    rules = guinote.Rules.preset("aragon")
    usual, named, other = (
        play(Table(rules, (side(f"search:worlds=32{rivals}"), side("casual"))), 1, range(8))["fingerprint"].tolist()
        for rivals in ("", ",rivals=casual", ",rivals=random")
    )
    assert usual == named != other
