"""What the server keeps: no game is lost, a damaged one harms no other, and a copy brings all back."""

import json
import shutil

import pytest
from sitting import Sitting, listed, ok, refused, served

from guinote.engine import limits


@pytest.fixture
def client(tmp_path):
    with served(tmp_path / "state") as client:
        yield client


def test_at_the_limit_a_new_game_is_refused_and_none_is_deleted(client, monkeypatch):
    monkeypatch.setattr(limits, "SAVED_GAMES", 3)
    games = [Sitting(client) for _ in range(3)]
    assert "room for 3 games" in refused(client.post("/api/games", json={"rival": "casual"}), 507)
    assert games[0].move()["version"] == 1
    assert {each["id"] for each in listed(client)} == {game.id for game in games}
    ok(games[1].post("/delete"))
    assert {Sitting(client).id, games[0].id, games[2].id} == {each["id"] for each in listed(client)}


@pytest.mark.parametrize(
    ("old", "new", "is_listed_so"),
    [
        ('"players"', '"plaeyrs"', True),
        ('"moves"', '"mooves"', True),
        ('"score":[', '"score":[[],', True),
        ('"judgement":null}', "", True),
        ('"rival":"casual"', '"rival":"mine.py"', True),
        ('"seed":7', '"seed":1', False),
    ],
)
def test_a_damaged_game_is_listed_refused_in_words_and_left_as_it_is(client, tmp_path, old, new, is_listed_so):
    sound, game = Sitting(client), Sitting(client)
    game.until(lambda scene: scene["view"]["trick"] == 3)
    path = tmp_path / "state" / "games" / f"{game.id}.json"
    path.write_text(damaged := path.read_text().replace(old, new))
    kinds = {each["id"]: each["kind"] for each in listed(client)}
    assert kinds == {sound.id: "played", game.id: "damaged" if is_listed_so else "played"}
    assert "damaged" in refused(game.get())
    assert ok(client.get("/api/progress"))["tables"] == []
    assert path.read_text() == damaged


def test_settings_outlast_the_server(tmp_path):
    with served(tmp_path) as client:
        ok(client.post("/api/settings", json={"key": "rules", "value": {"preset": "aragon", "ultimas": 0}}))
        ok(client.post("/api/settings", json={"key": "draft.spot", "value": {"when": "ñ"}}))
    with served(tmp_path) as client:
        settings = ok(client.get("/api/texts"))["settings"]
    assert settings == {"rules": {"preset": "aragon", "ultimas": 0}, "draft.spot": {"when": "ñ"}}


def test_a_copy_brings_every_game_back_and_loses_no_move(client, tmp_path):
    over, game = Sitting(client), Sitting(client)
    record, _ = over.finish(), game.move()
    early = client.get("/api/copy").text
    shutil.copytree(tmp_path / "state", tmp_path / "parted")
    game.move()
    late = client.get("/api/copy").text

    def load(into, text):
        return tuple(ok(into.post("/api/copy", json={"text": text})).values())

    assert load(client, early) == (0, 2, 0)
    assert ok(game.get())["view"] == game.scene["view"]
    with served(tmp_path / "other") as other:
        assert [load(other, text) for text in (early + "{\n", late, late)] == [(2, 0, 1), (1, 1, 0), (0, 2, 0)]
        assert ok(other.get(f"/api/games/{over.id}/record")) == record
        assert Sitting(other, game.id).scene["view"] == game.scene["view"]
    with served(tmp_path / "parted") as parted:
        own = Sitting(parted, game.id)
        own.move(move="card", card=own.scene["view"]["hand"][-1])
        assert [load(parted, late) for _ in range(2)] == [(1, 1, 0), (0, 2, 0)]
        assert len({json.dumps(json.loads(line)["moves"]) for line in parted.get("/api/copy").text.splitlines()}) == 3
