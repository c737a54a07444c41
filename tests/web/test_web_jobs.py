"""Hints, reviews and questions, answered by worker processes."""

import re
import shlex
import time
import tomllib

import psutil
import pytest
from sitting import Sitting, ended, ok, refused, served

import guinote
from guinote.engine import limits

SPANISH = {"Accept-Language": "es"}
HOUSE = {"preset": "aragon", "ultimas": 20}
MINE = 'extends = "casual"\n\n[[play]]\nname = "cash"\nwhen = "leading"\ncard = "highest(aces)"\n'
ENDLESS = {"a": "search", "b": "casual", "games": limits.JOB_GAMES}
LATE = {"rules": HOUSE, "trick": 9, "hand": "3o 12c", "pinta": "5o", "table": "3e", "lacks": {"next": "o"}}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(tmp_path_factory.mktemp("state")) as client:
        yield client


def workers():
    living = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in living if "pebble_pool_worker" in child.cmdline()]


@pytest.mark.parametrize(
    ("kind", "question"),
    [
        ("compare", {"a": {"name": "mine", "text": MINE}, "b": "casual"}),
        ("what_if", {"changes": ["must_beat=false"], "policy": "casual", "weaker": "greedy"}),
        ("what_if", {"changes": ["rules=basic"], "policy": "casual"}),
        ("spot", {"when": "leading and arrastre", "choices": ["trumps", "plain"], "policy": "casual"}),
    ],
)
def test_the_command_shown_repeats_the_answer(client, cli, folder, kind, question):
    (folder / "mine.toml").write_text(MINE)
    job = ok(client.post(f"/api/questions/{kind}", json=question | {"rules": HOUSE, "games": "2k"}, headers=SPANISH))
    answer = ended(client, job, headers=SPANISH)["result"]
    program, *arguments = shlex.split(job["command"])
    printed = cli(*arguments, "--jobs", 1).out
    assert program == "guinote"
    figures = [cell.strip() for row in answer["rows"][1:] for cell in row[1:] if cell]
    assert figures and all(cell in printed for cell in figures)
    words = " ".join([answer["headline"], *answer["more"], *answer["notes"], *map(" ".join, answer["rows"])])
    assert not re.search(r"casual|greedy|aragon|must_beat|ultimas|basic|--", words)
    assert ok(client.get(f"/api/jobs/{job['id']}"))["result"]["headline"] != answer["headline"]  # it is in English too


@pytest.mark.filterwarnings("ignore::guinote.InputWarning")
def test_a_what_if_charts_the_levels_of_its_result(client):
    players = {"policy": "casual", "weaker": "greedy", "games": 2000}
    job = ok(client.post("/api/questions/what_if", json={"changes": ["ultimas=0"], **players}))
    (_, vueltas), _, (_, edge) = ended(client, job)["result"]["charts"]
    _, arm = guinote.what_if("ultimas=0", **players, jobs=1).arms
    assert [bar["change"] for bar in vueltas] == [None, arm.changes["vueltas"].to_dict()]
    assert vueltas[1]["rate"] == arm.levels["vueltas"].to_dict()
    assert edge[1]["rate"]["value"] == arm.levels["edge"].value + 0.5


@pytest.mark.parametrize(("when", "on_table"), [("leading", 0), ("last", 3)])
def test_a_spot_has_examples_to_lay_out(client, when, on_table):
    question = {"when": when, "choices": ["trumps", "plain"], "policy": "casual", "games": 200}
    example = ended(client, ok(client.post("/api/questions/spot", json=question)))["result"]["examples"][0]
    assert len(example["table"]) == on_table
    assert [(card in example["hand"], card[-1] == example["trump"]) for _, card in example["plays"]] == [
        (True, True),
        (True, False),
    ]


def test_a_spots_exceptions_are_charted_in_words(client):
    question = {"when": "last and not partner_winning", "choices": ["winners & trumps", "plain - winners"]}
    job = ok(client.post("/api/questions/spot", json=question | {"policy": "casual", "games": "20k"}))
    answer = ended(client, job)["result"]
    exceptions = guinote.spot(question["when"], *question["choices"], policy="casual", games="20k", jobs=1).exceptions
    charted = [[bar["rate"] for bar in bars] for _, bars in answer["charts"][1:]]
    assert exceptions and charted == [[choice.win_rate.to_dict() for choice in each.choices] for each in exceptions]
    assert not re.search("[`_<>]", " ".join(row[0] for row in (*answer["charts"], *answer["rows"])))


def test_an_event_is_asked_for_by_its_pairs_alone(client):
    assert [each["name"] for each in ok(client.get("/api/about"))["questions"]["event"]] == ["pairs", "games"]
    job = ok(client.post("/api/questions/event", json={"pairs": "2", "games": 200}))
    ((_, bars),) = ended(client, job)["result"]["charts"]
    assert "--pairs 2" in job["command"]
    assert len(bars) == 12 and all(bar["rate"]["value"] > 0.5 for bar in bars)


def test_a_position_is_advised_as_its_toml_is(client):
    advice = ended(client, ok(client.post("/api/position/advice", json=LATE)))["result"]
    position = tomllib.loads(ok(client.post("/api/position/toml", json=LATE))["toml"])
    expected = guinote.advise(position, jobs=1).to_dict()
    assert {each["card"]: each["win_rate"] for each in advice["cards"]} == {
        card: figures["win_rate"] for card, figures in expected["cards"].items()
    }


def test_an_impossible_position_says_why(client):
    assert "“My hand” and “Gone”" in refused(client.post("/api/position/advice", json=LATE | {"gone": "3o"}))


@pytest.mark.parametrize("leader", [None, "partner"])
def test_after_a_cante_that_wins_no_card_is_named(client, leader):
    position = {"rules": "aragon", "trick": 3, "hand": "12c 10c 1o 4e 5b 2b", "pinta": "6o", "vueltas": True}
    position |= {"score": [85, 70], "leader": leader}
    advice = ended(client, ok(client.post("/api/position/advice", json=position)))["result"]
    assert (advice["wins"], advice["best"], advice["cards"]) == (True, None, [])
    assert [(each["suit"], each["made"]) for each in advice["declare"]] == [("c", True)]


def test_a_hint_prices_the_legal_cards_and_tells_no_other(client):
    game = Sitting(client, hand_size=3)
    assert game.until(lambda scene: scene["view"]["trick"] == 9 and not scene["offers"])
    status = ended(client, ok(game.post("/hint", version=game.scene["version"])))
    assert set(status) == {"id", "state", "progress", "result", "warnings"}
    legal = set(game.scene["view"]["hand"]) - set(game.scene["illegal"])
    assert {each["card"] for each in status["result"]["cards"]} == legal


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (MINE, None),
        (MINE.replace('"leading"', '"leadin"'), 5),
        (MINE.replace("aces)", "aces"), 6),
        (MINE.replace('"cash"', '"cash'), 4),
        (MINE.replace("casual", "casula"), 1),
        (MINE.replace("when", "wen"), 5),
        (MINE + '\n[[play]]\nwhen = "leading"\ncard = "trick"\n', 10),
        (MINE + '[let]\nfew = "count(hand) <"\n', 8),
        ('# memory\nmemory = "perfect"\n', 2),
    ],
)
def test_the_editor_is_told_the_line_at_fault(client, text, line):
    problem = ok(client.post("/api/policy", json={"name": "mine", "text": text}))
    assert (problem["line"], problem["error"] is None) == (line, line is None)


def test_the_editor_is_not_told_the_parsers_english(client):
    problem = ok(client.post("/api/policy", json={"name": "mia", "text": MINE + "[[play\n"}, headers=SPANISH))
    assert (problem["line"], problem["error"][:16]) == (7, "La línea marcada")


def test_a_long_question_shows_progress_lets_play_go_on_and_can_be_cancelled(client):
    jobs = [ok(client.post("/api/questions/compare", json=ENDLESS | {"games": 10**7 + n})) for n in range(8)]
    assert "limit" in refused(client.post("/api/questions/compare", json=ENDLESS), 429)
    assert ok(client.post("/api/questions/compare", json=ENDLESS | {"games": 10**7}))["id"] == jobs[0]["id"]
    while not (status := ok(client.get(f"/api/jobs/{jobs[0]['id']}")))["progress"]:
        assert status["state"] in ("waiting", "running")
        time.sleep(0.05)
    assert Sitting(client).move()["version"] == 1
    second = ok(client.get(f"/api/jobs/{jobs[1]['id']}"))
    assert (second["state"], second["behind"]) == ("waiting", {"id": jobs[0]["id"], "label": "another question"})
    busy = workers()
    for job in reversed(jobs):
        assert ok(client.post(f"/api/jobs/{job['id']}/cancel", json={}))["state"] == "cancelled"
    deadline = time.monotonic() + 60
    while all(worker.is_running() for worker in busy):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_job_that_runs_too_long_or_whose_worker_dies_fails_in_words(tmp_path, monkeypatch):
    others = set(workers())
    with served(tmp_path) as client:
        job = ok(client.post("/api/questions/compare", json=ENDLESS))
        while ok(client.get(f"/api/jobs/{job['id']}"))["progress"] is None:
            time.sleep(0.05)
        (set(workers()) - others).pop().kill()
        assert "stopped short" in ended(client, job)["error"]
        monkeypatch.setattr(limits, "JOB_SECONDS", 0.1)
        assert "stopped after" in ended(client, ok(client.post("/api/questions/compare", json=ENDLESS)))["error"]
        monkeypatch.undo()
        ok(client.post("/api/questions/compare", json=ENDLESS))
    assert set(workers()) <= others
