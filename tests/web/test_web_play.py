"""Games played through the server's routes."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from sitting import FIRST_SEED, Sitting, listed, ok, refused, served

import guinote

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
    assert all(f["view"]["last"] for f in frames if f["view"]["deal"] > 1)
    assert sum(game.scene["view"]["taken"]) == len(record["deals"][-1]["tricks"])

    steps, played = ok(game.post("/steps"))["steps"], 0
    for scene in game.scenes:
        played += sum(frame["event"] == "card" for frame in scene["frames"])
        known = {card for step in steps[: played + 1] for card in (*step["hands"][0], step["view"]["pinta"])}
        known |= {step["card"] for step in steps[:played]}
        known |= {turned["card"] for step in steps[: played + 1] if (turned := step["view"]["turned"])}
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


def test_a_cante_is_in_no_score_before_it_is_announced(client):
    def two_at_once(scene):
        events = [frame["event"] for frame in scene["frames"]]
        return {("swap", "cante"), ("cante", "cante")} & set(pairwise(events))

    frames = sitting_at(client, two_at_once, swap_seven="any").scene["frames"]
    for before, frame in pairwise(frames):
        if frame["event"] in ("swap", "cante"):
            points = 0 if frame["event"] == "swap" else 40 if frame["suit"] == frame["view"]["trump"] else 20
            assert sum(frame["view"]["score"]) == sum(before["view"]["score"]) + points


def test_nothing_that_shows_every_card_is_given_before_the_end(client):
    game = Sitting(client)
    for response in (game.get("/record"), game.post("/steps"), game.post("/review"), game.post("/forks", step=0)):
        assert "not over" in refused(response, 403)
    assert not CARD.search(json.dumps(listed(client)))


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
        assert [each["id"] for each in listed(client)] == [game.id]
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


def test_several_games_at_once_go_as_they_do_alone(tmp_path):
    def records(folder, workers):
        with served(folder) as client, ThreadPoolExecutor(workers) as pool:
            games = [Sitting(client, rival="random") for _ in range(8)]
            list(pool.map(lambda game: game.until(lambda scene: scene["view"]["trick"] == 4), games))
            return [[scene["frames"] for scene in game.scenes] for game in games]

    together = records(tmp_path / "together", 8)
    assert together == records(tmp_path / "alone", 1)
    assert len({json.dumps(each) for each in together}) == 8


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
        unfinished = ok(client.post("/api/games/list", json={}))["unfinished"]
        assert [each["id"] for each in unfinished] == ([] if ends == "match" else [game.id])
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


def test_a_downloaded_game_is_opened_from_the_same_seat(client):
    (first := Sitting(client)).finish()
    game = Sitting(client, ok(first.post("/forks", step=0, seat=3, rival="casual", partner="casual"))["id"])
    record = game.finish() | {"names": ["Ana", "Blas", "Cris", "Dora"]}
    opened = ok(client.post("/api/records", json={"text": json.dumps(record)}))["id"]
    assert ok(client.post(f"/api/games/{opened}/steps", json={}))["seat"] == 3
    assert ok(client.get(f"/api/games/{opened}/record")) == record


def test_a_record_with_no_card_played_can_be_looked_at(client):
    record = guinote.show("casual", "casual").to_dict()
    bare = {"rules": record["rules"], "deals": [record["deals"][0] | {"tricks": []}]}
    opened = ok(client.post("/api/records", json={"text": json.dumps(bare)}))["id"]
    assert [step["card"] for step in ok(client.post(f"/api/games/{opened}/steps", json={}))["steps"]] == [None]


@pytest.mark.parametrize("text", ["pan\nleche\n2 huevos\n3\nsal\nvino", '{"deals": [', "", '{"deals": [{"x": 1}]}'])
def test_a_file_with_no_game_is_refused_in_a_players_words(client, text):
    said = refused(client.post("/api/records", json={"text": text}, headers={"Accept-Language": "es"}))
    assert re.fullmatch(r"(En ese archivo no hay|La partida de ese archivo)[\w ,.]+", said)


def test_the_default_rival_is_one_that_knows_the_rules(client):
    rivals = [Sitting(client, rival=None, partner=None, cuarenta=each).scene["rival"] for each in (40, 200)]
    assert rivals == ["master", "expert"]
    assert "“Master” has not learnt" in Sitting(client, rival="master", cuarenta=200).scene["warnings"][0]
