"""The engine plays the same games as the plain model, card for card, under any rules and policies."""

import random
from pathlib import Path

import model
import numpy as np
import pytest
from model.records import Recorded
from random_tables import random_options, random_policy
from suit_names import to_kernel

from guinote.engine import table as games
from guinote.engine.game.cards import card_set, parse_card
from guinote.engine.game.rules import as_rules
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import Policy
from guinote.engine.records.format import records_of

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


def random_table(rng):
    """A table, and the model's policies for each of its sides."""
    rules = as_rules(random_options(rng))
    texts = [[random_policy(rng) for _ in range(rng.randint(1, rules.players // 2))] for _ in range(2)]
    sides = tuple(Side(tuple(map(Policy.from_toml, partners))) for partners in texts)
    return games.Table(rules, sides), [list(map(model.Policy, partners)) for partners in texts]


def seated(sides, game, mano):
    """The policy in each seat. Counting from mano, the first partner plays before the second in even games."""
    return [sides[seat % 2][((seat - mano) % 4 // 2 + game) % len(sides[seat % 2])] for seat in range(4)]


def tricks(deals):
    return [deal["tricks"] for deal in deals]


def summary_row(game):
    first = game.results[0]
    taken = [trick for deal in game.deals for trick in deal["tricks"]]
    return {
        "winner": game.winner,
        "deals": len(game.deals),
        **{f"score_{side}": game.score[side] for side in (0, 1)},
        **{f"points_{side}": first["score"][side] for side in (0, 1)},
        **{f"cantes_{side}": first["cantes"][side] for side in (0, 1)},
        **{name: -1 if first[name] is None else first[name] for name in ("cuarenta", "ultimas")},
        "tricks": len(taken),
        "cantes": sum(len(trick.get("cantes", [])) for trick in taken),
        "next_mano": (game.next_dealer + 1) % game.rules.players,
    }


def check_same_games(table, sides, seed, numbers, mano):
    summary, trace = games.trace(table, seed, numbers, mano)
    for row, record in enumerate(records_of(summary, trace, table.rules)):
        policies = seated(sides, numbers[row], mano)
        game, reasons = model.play_like(record, policies)
        assert tricks(record["deals"]) == tricks(game.deals)
        assert [deal["dealer"] for deal in record["deals"]] == [deal["dealer"] for deal in game.deals]
        assert {name: summary[name][row] for name in summary_row(game)} == summary_row(game)

        played = (trace.game == numbers[row])[:, None, None] & (trace.card >= 0)
        chosen = zip(Deals(trace, table.rules).seat[played], trace.rule[played], strict=True)
        assert [list(policies[seat].plays)[rule] if rule >= 0 else None for seat, rule in chosen] == reasons


@pytest.mark.parametrize("seed", range(40))
def test_random_rules_and_policies(seed):
    rng = random.Random(seed)
    first = rng.randrange(1000)
    check_same_games(*random_table(rng), seed, range(first, first + 6), mano=seed % 2)


@pytest.mark.parametrize("options", [{"preset": "aragon"}, {"preset": "fournier"}, {"players": 2}])
@pytest.mark.parametrize("names", [("expert", "counter"), ("primer", "casual")])
def test_bundled_policies(options, names):
    table = games.Table(as_rules(options), tuple(map(side, names)))
    check_same_games(table, [[model.Policy.bundled(name)] for name in names], 1, range(5), mano=0)


def check_fast_path(table, seed, how_many):
    """Logged games stay in their lanes, and the model checks those. The fast path sorts and packs them."""
    dealer = games.dealer_of(table)
    sorting = dealer._replace(program=dealer.program._replace(one_sided=10_000))
    for mano in (0, 1):
        logged, _ = games.trace(table, seed, range(how_many), mano)
        for played in (each.play(seed, range(how_many), mano) for each in (dealer, sorting)):
            assert {name: values.tolist() for name, values in played.items()} == {
                name: values.tolist() for name, values in logged.items()
            }


@pytest.mark.parametrize("seed", range(40))
def test_moving_games_between_lanes_changes_none(seed):
    check_fast_path(random_table(random.Random(seed))[0], seed, 1400)


@pytest.mark.parametrize("options", [{"preset": "aragon"}, {"preset": "fournier"}, {"players": 2, "target": 201}])
@pytest.mark.parametrize("names", [("expert", "counter"), ("master:forget=0.3", "expert")])
def test_moving_games_between_lanes_keeps_what_is_remembered(options, names):
    check_fast_path(games.Table(as_rules(options), tuple(map(side, names))), 1, 1700)  # more than move together


def test_policies_that_differ_only_in_a_param_share_their_code():
    rules, text = as_rules("aragon"), (Path(games.__file__).parent / "policy/bundled/expert.toml").read_text("utf-8")
    other = text.replace("value = 3, min = 0", "value = 7, min = 0")
    assert other != text
    table = games.Table(rules, tuple(Side((Policy.from_toml(each),)) for each in (text, other)))
    check_same_games(table, [[model.Policy(text)], [model.Policy(other)]], 1, range(12), mano=0)
    alone = games.dealer_of(games.Table(rules, (side("expert"),) * 2))
    assert len(games.dealer_of(table).program.code) < 1.05 * len(alone.program.code)


@pytest.mark.parametrize("seed", range(8))
def test_rare_turns_under_random_rules(seed):
    """Tutes, both sides reaching the target and third deals are too rare to meet in a few games: seek them out."""
    rules = as_rules(random_options(random.Random(seed)) | {"tute": True})
    summary, trace = games.trace(games.Table(rules, (side("casual"), side("random"))), seed, range(1500))
    both_reach = np.minimum(summary["points_0"], summary["points_1"]) >= rules.target
    ties = summary["points_0"] == summary["points_1"]
    kinds = [trace.game[trace.tute >= 0], *map(np.flatnonzero, [both_reach, ties, summary["deals"] > 2])]
    records = list(records_of(summary, trace, rules))
    rare = {int(number) for kind in kinds for number in kind[:5]}
    assert rare
    for number in rare:
        expected = summary_row(model.replay(records[number]))
        assert {name: summary[name][number] for name in expected} == expected


@pytest.mark.parametrize("seed", range(10))
def test_hands_and_scores_derived_from_a_trace(seed):
    rules = as_rules(random_options(random.Random(seed)))
    summary, trace = games.trace(games.Table(rules, (side("random"), side("casual"))), seed, range(12))
    deals, rows = Deals(trace, rules), iter(range(len(trace.game)))

    def hands(game, row):
        return [card_set(to_kernel(parse_card(card), int(trace.trump[row])) for card in hand) for hand in game.hands]

    for record in records_of(summary, trace, rules):
        game = model.Game(model.make_rules(**record["rules"]))
        for deal, row in zip(record["deals"], rows, strict=False):
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            assert deals.dealt[row].tolist() == hands(game, row)
            for number, trick in enumerate(deal["tricks"]):
                for card in trick["cards"]:
                    game.play(card, Recorded(trick))
                assert deals.hands[row, number + 1].tolist() == hands(game, row)
                assert deals.score[row, number].tolist() == game.score
