"""Games played through the server's routes."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sitting import FIRST_SEED, Sitting, ok, refused, served

import guinote
from guinote.engine import limits

CARD = re.compile(r'"((?:1[0-2]|[1-7])[oceb])"')
TABLES = [
    {},
    {"players": 2},
    {"preset": "fournier"},
    {"preset": "basic", "figures": "caballo", "swap_seven": "any"},
    {"players": 2, "hand_size": 2, "arrastre": False, "target": 250},
]


@pytest.fixture
def client(tmp_path):
    with served(tmp_path) as client:
        yield client


def sitting_at(client, wanted, **rules):
    """The first game that comes to a scene that is wanted, stopped there."""
    return next(game for game in (Sitting(client, **rules) for _ in range(60)) if game.until(wanted))


@pytest.mark.parametrize("rules", TABLES)
def test_a_game_is_told_as_its_record_has_it_and_no_hidden_card_is_sent(client, rules):
    game = Sitting(client, **rules)
    record = game.finish()
    assert guinote.replay(record).to_dict()["score"] == game.scene["view"]["score"]
    frames = [frame for scene in game.scenes for frame in scene["frames"]]
    tricks = [trick for deal in record["deals"] for trick in deal["tricks"]]
    assert [f["card"] for f in frames if f["event"] == "card"] == [card for trick in tricks for card in trick["cards"]]
    cantes = [{"seat": f["seat"], "suit": f["suit"]} for f in frames if f["event"] == "cante"]
    assert cantes == [cante for trick in tricks for cante in trick.get("cantes", ())]
    assert [f["seat"] for f in frames if f["event"] == "swap"] == [trick["swap"] for trick in tricks if "swap" in trick]
    assert sum(f["event"] == "deal" for f in frames) == len(record["deals"])

    steps, played = ok(game.post("/steps"))["steps"], 0
    for scene in game.scenes:
        played += sum(frame["event"] == "card" for frame in scene["frames"])
        known = {card for step in steps[: played + 1] for card in (*step["hands"][0], step["view"]["pinta"])}
        known |= {step["card"] for step in steps[:played]}
        # The seven that one seat lays down is shown, even if another draws it at once.
        known |= {f"7{f['view']['trump']}" for f in scene["frames"] if f["event"] == "swap"}
        assert set(CARD.findall(json.dumps(scene))) <= known
        assert str(FIRST_SEED) not in json.dumps(scene)


def test_the_score_of_each_trick_adds_up_to_the_final_one(client):
    game = Sitting(client, veinte=0, cuarenta=0)
    game.finish()
    score = [0, 0]
    for frame in (frame for scene in game.scenes for frame in scene["frames"] if frame["event"] == "trick"):
        score[frame["seat"] % 2] += frame["points"] + frame["ultimas"]
        assert frame["view"]["score"] == score
    assert score == game.scene["view"]["score"]


def test_nothing_that_shows_every_card_is_given_before_the_end(client):
    game = Sitting(client)
    for response in (game.get("/record"), game.post("/steps"), game.post("/review"), game.post("/forks", step=0)):
        assert "not over" in refused(response, 403)
    assert not CARD.search(client.get("/api/games").text)


def test_an_illegal_card_is_marked_with_its_duty_and_refused(client):
    game = sitting_at(client, lambda scene: "follow" in scene["illegal"].values())
    card, led = next(iter(game.scene["illegal"])), game.scene["view"]["table"][0]["card"]
    assert card[-1] != led[-1]
    assert card in refused(game.post("/moves", version=game.scene["version"], move="card", card=card))
    assert ok(game.get())["view"] == game.scene["view"]


def test_a_cante_may_be_passed_taken_back_and_sung(client):
    game = sitting_at(client, lambda scene: [offer["kind"] for offer in scene["offers"]] == ["cante"], players=2)
    offered = game.scene
    assert game.move(move="pass")["view"]["score"] == offered["view"]["score"]
    assert game.move(move="undo")["offers"] == offered["offers"]
    points = 40 if offered["offers"][0]["suit"] == offered["view"]["trump"] else 20
    assert game.move()["view"]["score"][0] == offered["view"]["score"][0] + points


def test_with_figures_caballo_the_caballo_sings(client):
    game = sitting_at(client, lambda scene: any(offer["suit"] for offer in scene["offers"]), figures="caballo")
    suit = game.scene["offers"][0]["suit"]
    assert {f"12{suit}", f"11{suit}"} <= set(game.scene["view"]["hand"])


def test_every_move_can_be_taken_back_and_the_cards_stay_as_they_were(client):
    game = sitting_at(client, lambda scene: scene["view"]["deal"] > 1)
    record, views = game.finish(), [scene["view"] for scene in game.scenes]
    for view in reversed(views[:-1]):
        assert game.move(move="undo")["view"] == view
    assert not game.scene["can_undo"]
    assert "take back" in refused(game.post("/moves", version=game.scene["version"], move="undo"))
    assert game.finish() == record


def test_a_restart_loses_no_game(tmp_path):
    with served(tmp_path / "whole") as client:
        whole = Sitting(client).finish()
    with served(tmp_path / "broken") as client:
        game = Sitting(client)
        game.until(lambda scene: scene["view"]["trick"] == 5)
    with served(tmp_path / "broken") as client:
        assert [each["id"] for each in ok(client.get("/api/games"))] == [game.id]
        again = Sitting(client, game.id)
        assert again.scene["view"] == game.scene["view"]
        assert again.finish() == whole


def test_of_many_taps_at_once_one_plays(client):
    game = Sitting(client)
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(
            lambda card: game.post("/moves", version=0, move="card", card=card), game.scene["view"]["hand"]
        )
        assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409, 409, 409]
    assert ok(game.get())["version"] == 1


def test_a_tab_from_before_a_take_back_is_stale_too(client):
    game = Sitting(client)
    move = game.usual_move()
    game.move()
    game.move(move="undo")
    assert "moved on" in refused(game.post("/moves", version=0, **move), 409)


def test_twenty_games_at_once_go_as_they_do_alone(tmp_path):
    def records(folder, workers):
        with served(folder) as client, ThreadPoolExecutor(workers) as pool:
            games = [Sitting(client, rival="random") for _ in range(20)]
            list(pool.map(lambda game: game.until(lambda scene: scene["view"]["trick"] == 4), games))
            return [[scene["frames"] for scene in game.scenes] for game in games]

    together = records(tmp_path / "together", 20)
    assert together == records(tmp_path / "alone", 1)
    assert len({json.dumps(each) for each in together}) == 20


def test_games_make_cotos_and_cotos_a_match(client):
    game, games, cotos = Sitting(client, games_per_coto=2, cotos_to_win=2, target=61), [0, 0], [0, 0]
    assert "not over" in refused(game.post("/next"))
    while max(cotos) < 2:
        assert (game.scene["games"], game.scene["cotos"]) == (games, cotos)
        winner = game.finish()["winner"]
        games[winner] += 1
        cotos[winner] += games[winner] == 2
        ends = "match" if cotos[winner] == 2 else "coto" if games[winner] == 2 else "game"
        assert (game.scene["games"], game.scene["cotos"], game.scene["ends"]) == (games, cotos, ends)
        following = ok(game.post("/next"))
        assert ok(game.post("/next")) == following
        assert not ok(game.get())["can_undo"]
        last_trick = game.scene["view"]["last"]["winner"]
        game, games = Sitting(client, following["id"]), games if ends == "game" else [0, 0]
        assert game.scene["frames"][0]["seat"] == (last_trick + 1) % 4
    assert game.scene["cotos"] == [0, 0]


def test_a_record_is_opened_stepped_through_and_played_on_from_any_seat(client):
    record = guinote.show("casual", "greedy", game=2, rules="aragon").to_dict()
    text = "\n".join(json.dumps(each) for each in (record, record))
    assert ok(client.post("/api/records", json={"name": "two.jsonl", "text": text})) == {"count": 2}
    opened = ok(client.post("/api/records", json={"name": "two.jsonl", "text": text, "number": 2}))["id"]
    steps = ok(client.post(f"/api/games/{opened}/steps", json={"seat": 1}))["steps"]
    cards = [card for deal in record["deals"] for trick in deal["tricks"] for card in trick["cards"]]
    assert [step["card"] for step in steps] == [*cards, None]
    assert steps[-1]["view"]["score"] == record["score"][::-1]

    step = next(number for number, each in enumerate(steps) if number > 8 and each["view"]["turn"] == 1)
    fork = {"step": step, "seat": 1, "rival": "greedy", "partner": "greedy"}
    game = Sitting(client, ok(client.post(f"/api/games/{opened}/forks", json=fork))["id"])
    assert game.scene["view"] == steps[step]["view"]
    assert not game.scene["can_undo"]
    played_on = game.finish()
    assert played_on["deals"][0]["tricks"][:2] == record["deals"][0]["tricks"][:2]
    assert guinote.replay(played_on).to_dict()["score"] == game.scene["view"]["score"][::-1]


def test_only_the_newest_games_are_kept_and_a_damaged_one_is_passed_over(client, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAVED_GAMES", 3)
    games = [Sitting(client) for _ in range(4)]
    assert len(list(tmp_path.glob("games/*.json"))) == 3
    (tmp_path / "games" / f"{games[-1].id}.json").write_text('{"id": ')
    assert len(ok(client.get("/api/games"))) == 2
    assert "no such game" in refused(games[-1].get(), 404)
