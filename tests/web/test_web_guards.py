"""What the server refuses, and that it goes on afterwards."""

import json

import pytest
from sitting import HOME, Sitting, listed, ok, refused, served

from guinote.engine import limits
from guinote.web.guards import Access


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(tmp_path_factory.mktemp("state")) as client:
        yield client


@pytest.mark.parametrize("host", ["localhost:8101", "LOCALHOST", "127.0.0.1:9", "[::1]:8101"])
def test_this_machine_is_known_by_any_of_its_names(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test:8101", "192.0.2.1", "a@localhost", ""])
def test_another_host_is_refused(client, host):
    assert "that name" in refused(client.get("/api/about", headers={"Host": host}), 403)
    assert client.get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://example.test"}, {"Origin": "null"}, {"Origin": HOME[:-1]}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_another_site_is_refused(client, headers):
    assert "its own page" in refused(client.post("/api/games", json={}, headers=headers), 403)
    assert "its own page" in refused(client.get("/api/about", headers=headers), 403)
    ok(client.get("/api/about", headers={"Origin": HOME, "Sec-Fetch-Site": "same-origin"}))


def test_with_a_token_nothing_is_served_until_it_is_shown(tmp_path):
    with served(tmp_path, Access("127.0.0.1", "sesame")) as client:
        for path in ("/", "/?token=", "/?token=sésame", "/static/deck.svg", "/api/about", "/book/en/index.html"):
            assert client.get(path).status_code == 403
        assert "clave" in client.get("/", headers={"Accept-Language": "es-ES,en;q=0.5"}).text
        assert "HttpOnly" in client.get("/?token=sesame").headers["set-cookie"]
        assert listed(client) == []
        assert client.get("/", headers={"Host": "example.test:8101"}).status_code == 403


def test_the_page_may_load_nothing_from_elsewhere(client):
    assert client.get("/").headers["content-security-policy"].startswith("default-src 'self';")
    assert client.get("/static/js/main.js").headers["content-type"].startswith("text/javascript")


def test_a_name_in_an_address_is_no_path(client):
    game = Sitting(client)
    for path in (
        "/static/%2e%2e/app.py",
        f"/book/own/%2e%2e/%2e%2e/games/{game.id}.json",
        "/book/%2e%2e/serve.html",
    ):
        assert (lost := client.get(path)).status_code == 404
        assert lost.text.startswith("There is nothing at this address")
    assert refused(client.get("/api/games/..%2Flock"), 404)


def test_nothing_in_a_request_names_a_file(client, folder):
    """The answer is the same whether the file is there or not."""
    policy, rules, code = (folder / name for name in ("mine.toml", "rules.toml", "mine.py"))
    texts = [f"{key} = {json.dumps(str(policy))}" for key in ("extends", "net", "rivals")]
    texts += ['extends = "mine.toml"', 'extends = "master:net=mine.toml"', 'extends = "search:rivals=mine.toml"']
    requests = [
        *(("games", {"rival": str(file)}) for file in (policy, code)),
        ("games", {"rules": str(rules)}),
        ("games", {"rules": {"preset": "rules.toml"}}),
        ("questions/compare", {"a": "mine.py:choose", "b": "casual"}),
        *(("questions/compare", {"a": {"name": "mine", "text": text}, "b": "casual"}) for text in texts),
        ("questions/what_if", {"changes": ["ultimas=0"], "weaker": "mine.toml"}),
        ("questions/what_if", {"changes": ["rules=rules.toml"]}),
        ("questions/spot", {"when": "true", "declare": "sing", "policy": "mine.py"}),
        ("position/advice", {"trick": 1, "hand": "1o", "pinta": "2o", "rules": "rules.toml"}),
        ("records", {"name": "mine.toml", "text": json.dumps({"rules": "rules.toml", "deals": []})}),
    ]

    def refusals():
        return [refused(client.post(f"/api/{path}", json=body)) for path, body in requests]

    without = refusals()
    policy.write_text('extends = "casual"')
    rules.write_text("ultimas = 0")
    code.write_text("open('ran', 'w')\ndef choose(view): return view.legal[0]")
    assert refusals() == without
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("body", "kind", "status", "words"),
    [
        (b"{}", "text/plain", 415, "JSON object"),
        (b"{", "application/json", 400, "JSON object"),
        (b"[]", "application/json", 400, "JSON object"),
        (b"\xff\xfe\xfd", "application/json", 400, "JSON object"),
        (b"[" * 100_000, "application/json", 400, "JSON object"),
        (b'{"rival": "\\ud800"}', "application/json", 400, "JSON object"),
        (b'{"rules": {"target": NaN}}', "application/json", 400, "JSON object"),
        (b" " * (limits.REQUEST_BYTES + 1), "application/json", 413, "too large"),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused(client, body, kind, status, words):
    assert words in refused(client.post("/api/games", content=body, headers={"Content-Type": kind}), status)


def test_a_wrong_value_in_any_field_is_refused_and_changes_nothing(client):
    game, over = Sitting(client), Sitting(client)
    over.finish()
    good = {
        "games": {"rules": {}, "rival": "casual", "partner": "casual"},
        f"games/{game.id}/moves": {"version": 0, **game.usual_move()},
        f"games/{game.id}/hint": {"version": 0},
        f"games/{over.id}/steps": {"seat": 0},
        f"games/{over.id}/forks": {"seat": 0, "step": 0},
        "records": {"text": "{}", "number": 1},
        "entries": {"rules": {}, "seat": 0, "date": "2026-01-31", "names": ["", "", "", ""]},
        "drills": {"rules": {}, "topic": "leading"},
        "questions/compare": {"a": "casual", "b": "casual", "games": 10, "rules": {}, "unit": "coto"},
        "questions/what_if": {"changes": ["ultimas=0"], "policy": "casual"},
    }
    for path, body in good.items():
        for key in (*body, "stray"):
            for wrong in (-1, 10**30, "<b>\0?", [[]], {"x": None}):
                assert refused(client.post(f"/api/{path}", json=body | {key: wrong}))
    assert ok(game.get())["version"] == 0
    assert refused(client.delete("/api/games"), 405)
    assert refused(client.get("/api/jobs/none"), 404)
    assert refused(client.post("/api/questions/tune", json={}))


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("games", {"rules": {"hand_size": 11}}, "Cartas en la mano: "),
        ("questions/compare", {"a": "casual", "b": "casual", "games": "muchas"}, "Partidas que se juegan: "),
        ("position/advice", {"trick": 2, "hand": "1o ? ? ? ? ?", "pinta": "2o", "score": [90, 9]}, "«Tantos»"),
        ("position/advice", {"trick": 1, "hand": "1o ? ? ? ? ?", "pinta": "1o"}, "«Mi mano»"),
    ],
)
def test_a_refusal_names_the_control_and_no_key(client, path, body, words):
    said = refused(client.post(f"/api/{path}", json=body, headers={"Accept-Language": "es"}))
    assert words in said
    assert not {"`", "_", "="} & set(said)


def test_a_refusal_is_in_the_language_asked_for(client):
    assert "Esa partida" in refused(client.get("/api/games/none", headers={"Accept-Language": "fr, es;q=0.8"}), 404)
    assert "no such game" in refused(client.get("/api/games/none"), 404)
