"""Reviews of recorded and typed games."""

import json
import random
from pathlib import Path

import model
import numpy as np
import pytest
from positions import rearranged, typed

import guinote
from guinote.analysis.commands.review.summary import level_of
from guinote.engine.messages import speaking
from guinote.engine.policy.naming import side
from guinote.engine.records.referee import resumed
from guinote.engine.records.saved import SavedGame
from guinote.engine.records.state import GameState

CASUAL = side("casual")


def review(source, **options):
    return guinote.review(source, **{"policy": CASUAL, "games": 256, "jobs": 1} | options)


def findings(found):
    return {key: value for key, value in found.to_dict().items() if key != "timing"}


def record_of(game, a="random", rules="aragon"):
    return guinote.show(a, CASUAL, game, rules=rules).to_record()


def typed_game(record, seat):
    """The first deal as one seat would write it down."""
    deal, state = record["deals"][0], resumed(record)
    tricks, players, stock = list(enumerate(deal["tricks"], 1)), len(deal["hands"]), deal["stock"]
    winners = [trick.winner for trick in state.deals[0].tricks]
    return {
        "rules": record["rules"],
        "seat": seat,
        "pinta": deal["pinta"],
        "dealt": deal["hands"][seat],
        "drew": [
            stock[place]
            for number, winner in enumerate(winners)
            if (place := number * players + (seat - winner) % players) < len(stock)
        ],
        "tricks": [trick["cards"] for _, trick in tricks],
        "cantes": [cante | {"after": number} for number, trick in tricks for cante in trick.get("cantes", [])],
        "swap": next(({"after": number, "seat": trick["swap"]} for number, trick in tricks if "swap" in trick), None),
    }


@pytest.fixture(scope="module")
def reviews():
    return review([record_of(game) for game in range(12)])


def test_a_careless_side_gives_away_more(reviews):
    costs = np.array([each.total_cost for each in reviews]).reshape(-1, 2, 2).sum(axis=1)
    assert costs[:, 0].mean() > 1.5 * costs[:, 1].mean() > 0


@pytest.mark.parametrize("rules", ["aragon", "fournier", {"preset": "aragon", "players": 2}], ids=str)
def test_where_all_play_as_the_judge_does_the_result_is_all_luck(rules):
    for game in range(2):
        record = record_of(game, CASUAL, rules)
        found = review(record, games=512)
        assert found.before[0] + found.luck[0] == pytest.approx(1 - record["winner"], abs=0.3)
        assert found.luck[1] == -found.luck[0]


def test_every_choice_is_listed_and_marked_only_where_its_cost_is_clear(reviews):
    record, decisions = record_of(0), reviews[0].to_dict()["decisions"]
    state, choices = resumed(record, 0), []
    for move in resumed(record).moves:
        choices += [(move.seat, move.card)] * (len(state.legal) > 1)
        state = resumed(record, len(state.moves) + 1)
    assert [(each["seat"], each["played"]) for each in decisions] == choices
    marks = set()
    for each in (decision for found in reviews for decision in found.decisions):
        levels = sum(each.cost.value >= least for least in (0.02, 0.05, 0.1)) * (each.cost.low > 0)
        assert each.mark == [None, "inaccuracy", "mistake", "blunder"][levels]
        marks.add(each.mark)
    assert len(marks) > 2


def test_noise_does_not_look_like_error(reviews):
    noisy = review([record_of(game) for game in range(12)], seat=1, games=8)
    sharp = sum(each.total_cost[1] for each in reviews)
    assert sum(each.total_cost[1] for each in noisy) < sharp + 1.5  # chosen and priced alike, 8 layouts would give 8


def test_many_games_are_summed_up(reviews, folder):
    costs = reviews.summary.costs[0]
    total = np.mean([each.total_cost[0] + each.total_cost[2] for each in reviews])
    stages = ("drawing", "last_draw", "arrastre", "vueltas", "declarations")
    assert costs["all"].value == pytest.approx(total) == sum(costs[stage].value for stage in stages)
    assert reviews.summary.level is None
    assert str(reviews).startswith("In 12 games, side 0 gives away")
    with speaking("es"):
        assert "regala" in str(reviews)
        assert "Suerte" in str(reviews[0])
    for result in (reviews.summary, reviews[0]):
        result.plot("chart.svg")
        assert "side 0" in Path("chart.svg").read_text(encoding="utf-8").lower()


@pytest.mark.parametrize("rules", ["aragon", {"preset": "aragon", "players": 2}, "fournier"], ids=str)
def test_a_typed_game_is_reviewed_as_its_record_is(rules):
    for game in range(4):
        record, seat = record_of(game, "casual", rules), game % 2 if isinstance(rules, dict) else game
        record = {"rules": record["rules"], "deals": record["deals"][:1]}
        found = review(typed_game(record, seat), games=16)
        assert findings(found) == findings(review(record, seat=seat, games=16))
        assert [cost is None for cost in found.total_cost] == [each != seat for each in range(len(found.total_cost))]
        assert found.luck[1 - seat % 2] is None


def test_cards_that_the_seat_could_not_see_change_nothing():
    deal = record_of(1)["deals"][0]
    record = {"rules": {"preset": "aragon"}, "deals": [deal | {"tricks": deal["tricks"][:6]}]}
    other, seat = rearranged(record, random.Random(1)), model.replay(record).to_play
    assert other != record
    assert findings(review(other, seat=seat)) == findings(review(record, seat=seat))
    with pytest.raises(guinote.InputError, match="this is a position"):
        review(typed(record))


GAME = {
    "rules": "aragon",
    "seat": 0,
    "pinta": "2o",
    "dealt": "1c 12o 10o 6c 7c 2e",
    "drew": "2b 4b",
    "tricks": ["1c 2c 4c 5c", "2e 1e 3e 4e", "3c 1b"],
    "carried": [60, 70],
}


def test_a_cante_passed_over_is_a_cost():
    found = review(GAME)
    (missed,) = found.declarations
    assert (missed.trick, missed.declaration, missed.mark) == (1, ("cante", "o"), "blunder")
    assert found.total_cost[0] == pytest.approx(missed.cost.value + sum(each.cost.value for each in found.decisions))
    assert "It could sing the cuarenta, and did not." in str(found)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tricks": ["1c 2c 4c 5c", "5e 1e 3e 4e"]}, "trick 2: 5e falls to you, seat 0, but"),
        ({"tricks": ["1c 2c 4c 5c", "2e 6c 3e 4e"]}, "trick 2: seat 1 cannot have 6c: seat 0 had it"),
        ({"tricks": ["1c 2c 4c 5c", "2e 1e 2c 4e"]}, "trick 2: 2c is already in trick 1"),
        ({"drew": "2b"}, "trick 2: you drew a card after this trick"),
        ({"drew": "2b 4b 5b"}, "`drew` goes on to 5b"),
        ({"drew": "4c 4b"}, "trick 1: `drew` has 4c after this trick, but it is already in trick 1"),
        ({"dealt": "1c 12o"}, "`dealt` has 2 cards"),
        ({"cantes": [{"after": 1, "seat": 0, "suit": "b"}]}, "trick 1: your swap or cante needs 10b"),
    ],
)
def test_a_slip_in_a_typed_game_is_laid_at_its_card_and_trick(change, message):
    with pytest.raises(guinote.InputError) as refusal:
        review(GAME | change)
    assert message in str(refusal.value)


def typed_deals(record, seat):
    """A file for each deal, with its seats counted from its own mano."""
    game = model.replay(record)
    for number, deal in enumerate(record["deals"]):
        mano = (deal["dealer"] + 1) % 4
        tricks = json.loads(json.dumps(deal["tricks"]))
        for trick in tricks:
            trick.update({"swap": (trick["swap"] - mano) % 4} if "swap" in trick else {})
            for cante in trick.get("cantes", []):
                cante["seat"] = (cante["seat"] - mano) % 4
        turned = deal | {"dealer": 3, "hands": deal["hands"][mano:] + deal["hands"][:mano], "tricks": tricks}
        carried = {"carried": game.results[number - 1]["score"][:: -1 if seat % 2 else 1]} if number else {}
        yield typed_game({"rules": record["rules"], "deals": [turned]}, (seat - mano) % 4) | carried


def test_the_deals_of_a_typed_game_are_one_game_and_a_part_of_one_is_none(cli, folder):
    records = [record_of(game, "casual") for game in range(12)]
    short, long = (next(each for each in records if len(each["deals"]) == deals) for deals in (1, 2))
    (whole,), (first, second) = typed_deals(short, 0), typed_deals(long, 3)
    found = review([whole, first, second, first, whole | {"tricks": whole["tricks"][:6]}, second], games=16)
    total = sum(sum(filter(None, each.total_cost)) for each in found[:3]) / 2
    assert (found.summary.games, found.summary.left_out) == (2, 3)
    assert found.summary.costs["player"]["all"].value == pytest.approx(total)
    assert "no summary" in str(review([first, first], games=16))
    Path("club").mkdir()
    for name, game in zip("abc", (whole, first, second), strict=True):
        Path(f"club/{name}.json").write_text(json.dumps(game))
    assert review("club", games=16).summary.costs == found.summary.costs
    done = cli("review", "club", "lost.toml", "--policy", "casual", "--games", 16)
    assert (done.status, "lost.toml" in done.err) == (2, True)
    assert f"In 2 games, the player gives away {100 * total:z.1f} points" in done.out


def test_each_set_of_rules_has_its_own_summary_and_two_games_claim_little():
    two = {"preset": "fournier", "players": 2}
    found = review([record_of(0, rules=two), record_of(0), record_of(1)], seat=0, games=16)
    assert [(each.games, each.rules.players) for each in found.summaries] == [(2, 4), (1, 2)]
    assert all(
        min(cost.value, 0) <= cost.low < cost.high <= max(cost.value, 1) for cost in found.summary.costs[0].values()
    )
    assert "the most" not in str(found)
    assert found.to_frame().groupby("game").size().tolist() == [len(each.decisions) for each in found]


def test_interchangeable_cards_cost_nothing():
    game = {"rules": "aragon", "seat": 0, "pinta": "2o", "dealt": "2c 4c 5c 6c 7c 1o"}
    low, high = (review(game | {"tricks": [card]}).decisions[0] for card in ("2c", "7c"))
    assert (high.cost, high.win_rate) == (low.cost, low.win_rate)
    assert (low.best, high.best, high.cost.high) == ("2c", "7c", 0)


def test_a_turn_is_priced_only_until_its_mark_is_clear():
    raced, whole = (review([record_of(game) for game in range(3)], seat=0, games=games) for games in (None, 4096))
    pairs = [pair for one, other in zip(raced, whole) for pair in zip(one.decisions, other.decisions, strict=True)]  # noqa: B905
    assert any(one.mark == "blunder" and one.cost.half_width > 1.5 * other.cost.half_width for one, other in pairs)
    assert all(one.mark for one, other in pairs if other.cost.low > 0.05)
    assert not any(one.mark for one, other in pairs if other.cost.high < 0.005)


@pytest.mark.parametrize("player", ["casual", "master"])
def test_a_person_is_found_by_name_and_given_the_level_of_the_nearest_player(player, cli, folder):
    names = [["Ana Pérez", "Blas", "Chus", "Dora"], ["Blas", "ana perez", "Chus", "Dora"], None]
    games = [record_of(game, player) for game in range(3)]
    games[1] = guinote.show("casual", player, 1, rules="aragon").to_record()
    Path("club.json").write_text(
        json.dumps([g | {"names": n, "date": "2026-10-12"} for g, n in zip(games, names, strict=True)])
    )
    with pytest.warns(guinote.InputWarning, match="One game without"):
        found = review("club.json", name="Ana Pérez", policy=None, games=128)
    assert [(each.decisions[0].seat, each.date) for each in found] == [(0, "2026-10-12"), (1, "2026-10-12")]
    level = found.summary.level
    assert (level.like, level.marks[player].value) == (player, pytest.approx(level.loss.value))
    printed = cli("review", "club.json", "--name", "Ana Pérez", "--games", 128, "--summary", "--json").json()
    assert printed["level"] == found.summary.to_dict()["level"]
    assert "'Blas'" in cli("review", "club.json", "--name", "Blass").refusal()


def test_a_level_is_told_from_its_neighbours_only_with_games_enough():
    rng = np.random.default_rng(1)
    games = [(0.05 + rng.normal(0, 0.04), {"casual": 0.09, "expert": 0.05, "master": 0.02}) for _ in range(60)]
    assert (level_of(games).like, level_of(games).also_like) == ("expert", [])
    assert len(level_of(games[:3]).also_like) == 2


def test_the_pages_saved_games_are_reviewed_for_the_person_and_help_does_not_count_in_the_level(folder):
    Path("games").mkdir()
    for number, helped in enumerate((False, True)):
        state = GameState.seeded(guinote.Rules.preset("aragon"), number)
        while state.winner is None:
            state.apply(state.suggestion(CASUAL))
        saved = SavedGame(id=f"{number:016}", rules={"preset": "aragon"}, seed=number, moves=state.moves, helped=helped)
        Path(f"games/{saved.id}.json").write_text(saved.to_json())
    found = review("games", games=16)
    assert findings(found[1]) == findings(review(state.to_record(), seat=0, games=16))
    assert (found.summary.games, found.summary.level.loss.value) == (2, pytest.approx(found[0].total_cost[0]))


def test_the_command_gives_a_line_a_game_and_goes_on_past_a_bad_one(cli, folder):
    Path("games.jsonl").write_text("\n".join([json.dumps(record_of(0)), "{}", json.dumps(record_of(1))]))
    flags = ("games.jsonl", "--seat", 1, "--policy", "casual", "--games", 16)
    done = cli("review", *flags, "--json", "--plot", "sum.svg")
    assert [json.loads(line)["luck"][0] for line in done.out.splitlines()] == [None, None]
    assert (done.status, "line 2" in done.err, Path("sum.svg").exists()) == (2, True, True)
    assert "In 2 games, seat 1 gives away" in cli("review", *flags).out
