"""Real games entered by touch, and what finished games say: progress and drills."""

import json
import time
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest
from sitting import Sitting, ended, listed, ok, refused, served

import guinote
from guinote.engine.game.rules import Rules
from guinote.engine.records.referee import resumed
from guinote.engine.records.saved import Judgement
from guinote.engine.records.state import GameState
from guinote.web import progress
from guinote.web.entry import Entry
from guinote.web.views import card_moves


def real_game(rules, seed, seat):
    """A game of `casual`'s, and the taps with which a seat would enter it."""
    state, taps, deals, held = GameState.seeded(rules, seed), [], 0, set()
    while state.to_move is not None:
        if len(state.deals) > deals:
            deals, held = deals + 1, set(state.hand(seat))
            taps += [*(f"dealt {card}" for card in state.hand(seat)), f"pinta {state.view(seat).deals[-1].pinta}"]
        pinta = state.view(seat).deals[-1].pinta
        state.apply(move := state.suggestion("casual"))
        if move.card:
            taps.append(f"played {move.card}")
        elif move.made:
            taps.append(" ".join([move.declaration.kind, str(move.seat), *filter(None, [move.declaration.suit])]))
            held |= {pinta} if move.declaration.kind == "swap" else set()
        if len(state.deals) == deals and state.winner is None:
            last = not state.view(seat).stock and (state.to_play - 1) % rules.players == seat
            taps += [f"drew {card}" for card in state.hand(seat) if card not in held and not last]
            held |= set(state.hand(seat))
    return state, taps


def eventful(rules, seat):
    games = (real_game(rules, seed, seat) for seed in range(200))
    return next(game for game in games if len(game[0].deals) > 1 and any("cante" in tap for tap in game[1]))


def tricks_of(state):
    return [(deal["dealer"], deal["tricks"]) for deal in state.to_record()["deals"]]


@pytest.mark.parametrize(
    ("rules", "seat"),
    [({"swap_seven": "any"}, 1), ({"players": 2, "hand_size": 8}, 0), ({"preset": "fournier", "tute": False}, 3)],
)
def test_a_real_game_can_be_entered_tap_by_tap(rules, seat):
    rules = Rules.preset(rules.pop("preset", "aragon"), **rules)
    state, taps = eventful(rules, seat)
    for done in range(0, len(taps), 5):
        assert taps[done] in Entry(rules, seat, taps[:done]).options()
    entry = Entry(rules, seat, taps)
    assert (entry.wanted, entry.game().score, entry.game().winner) == (None, state.score, state.winner)
    assert tricks_of(entry.game()) == tricks_of(state)


def test_only_possible_cards_can_be_tapped():
    rules, hand = Rules.preset("aragon"), ["1o", "3o", "2c", "4c", "5e", "6b"]
    taps = [*(f"dealt {card}" for card in hand), "pinta 12e"]

    def options(*more):
        return {tap.partition(" ")[2] for tap in Entry(rules, 1, [*taps, *more]).shown()["options"]}

    assert len(options()) == 33
    assert not options() & {*hand, "12e"}
    assert options("played 7c") == set(hand)
    trick = ["played 12c", "played 2c", "played 5c", "played 6c"]
    assert Entry(rules, 1, [*taps, *trick]).shown()["hand"].count("2c") == 0
    assert len(Entry(rules, 1, [*taps, *trick]).shown()["hand"]) == 5
    # Copas have lost their Rey, and the Rey of espadas is the pinta.
    assert {each for each in options(*trick) if each[0] in "02" and each[1:2] in ("", " ")} == {
        f"{seat}{what}" for seat in (0, 2) for what in ("", " o", " b")
    }
    assert not {"12o", "10o"} & options(*trick, "cante 2 o", "drew 7b")


def test_an_entered_game_is_kept_corrected_and_reviewed_as_its_record_is(tmp_path):
    rules, seat = Rules.preset("aragon"), 2
    state, taps = real_game(rules, 1, seat)
    taps = taps[: taps.index(next(tap for tap in taps if tap.startswith("drew"))) + 5]
    table = {"rules": "aragon", "seat": seat, "date": "2026-03-01", "names": ["Ana", "<b>", "Yo", ""]}
    with served(tmp_path) as client:
        path = f"/api/entries/{(id := ok(client.post('/api/entries', json=table))['id'])}"
        for version, tap in enumerate([*taps[:3], "undo", *taps[2:]]):
            shown = ok(client.post(path, json={"version": version, "tap": tap}))
        assert "cannot have happened" in refused(client.post(path, json={"version": version + 1, "tap": taps[7]}))
    with served(tmp_path) as client:
        assert ok(client.get(path)) == shown
        assert [(each["date"], each["names"], each["goes_on"]) for each in listed(client)] == [
            ("2026-03-01", table["names"], True)
        ]
        steps = ok(client.post(f"/api/games/{id}/steps", json={}))["steps"]
        assert {step["hands"] for step in steps} == {None}
        assert {card for step in steps for card in step["view"]["hand"]} <= {tap.split()[1] for tap in taps}
        assert "only your play" in refused(client.post(f"/api/games/{id}/review", json={"seat": 0}))
        review = ended(client, ok(client.post(f"/api/games/{id}/review", json={})))["result"]
    true = guinote.review(state.rewound(4).to_record(), seat=seat, jobs=1).decisions[0]
    assert review["decisions"][0]["cost"] == true.cost.to_dict()


@pytest.fixture(scope="module")
def coached(tmp_path_factory):
    """A server that has judged a game that counts, badly played. One with a take-back did not count."""
    folder = tmp_path_factory.mktemp("state")
    with served(folder) as client:
        fair, helped = Sitting(client), Sitting(client)
        helped.move()
        helped.move(move="undo")
        fair.finish(), helped.finish()
        assert ok(client.get("/api/progress"))["waiting"] == 2
        assert [each["helped"] for each in listed(client)] == [True, False]
        assert ok(client.get("/api/progress"))["uncounted"] == 1
        ok(helped.post("/delete"))
    with served(folder, eager=True) as client:
        while ok(client.get("/api/progress"))["waiting"]:
            time.sleep(0.2)
        yield client, Sitting(client, fair.id), folder


def test_a_finished_game_is_reviewed_unasked_as_the_terminal_would(coached):
    client, game, folder = coached
    kept = ok(game.post("/review"))
    assert kept["state"] == "done"
    assert kept["result"]["total_cost"] == listed(client)[0]["loss"] > 0
    (table,) = ok(client.get("/api/progress"))["tables"]
    assert table["level"] == guinote.review(folder / "games", jobs=1).summary.to_dict()["level"]


def test_a_mistake_comes_back_at_growing_intervals(coached, monkeypatch):
    client, game, _ = coached
    before = ok(client.get("/api/drills"))
    drill, now = before["drill"], datetime.now(UTC)
    assert not {"accepted", "played"} & drill.keys()

    def answer(card):
        return ok(client.post(f"/api/drills/{game.id}", json={"moves": drill["moves"], "card": card}))

    first = answer(next(card for card in drill["view"]["hand"] if card not in drill["illegal"]))
    assert first["played"] not in first["accepted"]
    assert answer(first["accepted"][0]) == first  # a second tap
    assert ok(client.get("/api/drills"))["due"] == before["due"] - 1
    advice = ended(client, ok(client.post(f"/api/drills/{game.id}/reasons", json={"moves": drill["moves"]})))["result"]
    assert advice["best"] in first["accepted"]
    assert all(each["reason"] for each in advice["cards"])
    gaps, due = [], first["next"]
    for card in (*[first["accepted"][0]] * 3, first["played"]):
        monkeypatch.setattr(progress, "_now", partial(datetime.fromtimestamp, due + 1, UTC))
        gaps.append(answer(card)["next"] - due)
        due += gaps[-1]
    assert now + timedelta(hours=23) < datetime.fromtimestamp(first["next"], UTC)
    assert gaps[3] < gaps[0] < gaps[1] < gaps[2]


def test_a_fresh_problem_is_of_its_topic_and_is_no_game_of_the_persons(coached):
    client, game, _ = coached
    id = ended(client, ok(client.post("/api/drills", json={"rules": "aragon", "topic": "arrastre"})))["result"]["id"]
    drill = ok(client.get(f"/api/drills/{id}"))["drill"]
    legal = set(drill["view"]["hand"]) - set(drill["illegal"])
    accepted = ok(client.post(f"/api/drills/{id}", json={"moves": drill["moves"], "card": min(legal)}))["accepted"]
    assert drill["view"]["arrastre"] and drill["view"]["turn"] == drill["seat"]
    assert set() < set(accepted) < legal
    assert [each["id"] for each in listed(client)] == [game.id]


def test_a_copy_keeps_the_progress(coached, tmp_path):
    client, _, _ = coached
    with served(tmp_path) as other:
        ok(other.post("/api/copy", json={"text": client.get("/api/copy").text}))
        assert json.dumps(ok(other.get("/api/progress"))) == json.dumps(ok(client.get("/api/progress")))


def test_a_review_quotes_the_rule_that_primer_would_follow(coached):
    _, game, _ = coached
    state, quoted = (
        resumed(ok(game.get("/record"))),
        [each for each in ok(game.post("/review"))["result"]["decisions"] if each["rule"]],
    )
    assert quoted
    for decision in quoted:
        turn = state.rewound(card_moves(state)[decision["step"]])
        assert (decision["rule"]["name"], decision["rule"]["card"]) == (
            turn.reason("primer"),
            turn.suggestion("primer").card,
        )
        assert decision["rule"]["holds"] or (
            decision["rule"]["card"] == decision["played"] and decision["cost"]["low"] > 0
        )


def test_a_weak_spot_is_a_rule_that_is_broken_again_and_again():
    often = [Judgement(loss=0.3, broken={"a": 0.05, "b": 0.08, "c": 0.03, "d": 0.02, "dropped": 0.1})] * 8
    games, rules = [*often, Judgement(loss=0.9, broken={"once": 0.9}), *[Judgement(loss=0)] * 11], {*"abcd", "once"}
    found = progress.costliest_rules(games, rules)
    assert [(each["name"], each["games"]) for each in found] == [("b", 8), ("a", 8), ("c", 8)]
    assert found[0]["cost"] == pytest.approx(0.032)
    assert progress.costliest_rules(often[:3], rules) == []


def test_a_trend_is_claimed_only_when_it_is_clear():
    rng = np.random.default_rng(1)

    def claimed(losses):
        change = progress.trend(losses.tolist())["change"]
        return change["high"] < 0 or change["low"] > 0

    assert progress.trend([0.3] * 4 + [0.1] * 5) is None
    assert sum(claimed(rng.exponential(0.15, 20)) for _ in range(400)) <= 6
    assert claimed(rng.exponential([0.3] * 40 + [0.1] * 40))
