import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import contextmanager

import psutil
import pytest

import guinote
from guinote import Rules
from guinote.analysis.experiments import experiment as experiments
from guinote.analysis.experiments.experiment import Experiment, run, wins
from guinote.analysis.parallel.pools import WorkersLostError
from guinote.analysis.parallel.runner import Runner
from guinote.engine.policy.naming import side
from guinote.engine.table import Table

TABLE = Table(Rules(), (side("casual"), side("greedy")))
posix = pytest.mark.skipif(os.name != "posix", reason="sends signals to a process group")


def first_card(view):
    return min(view.legal)


def test_chunks_cover_the_games_in_order_and_end_at_the_stops():
    with Runner(jobs=3) as runner:
        chunks = list(runner.map(list, 50_000, [TABLE], largest=3000, stops=[10, 7001, 90_000]))
    assert [game for _, games in chunks for game in games] == list(range(50_000))
    assert {10, 7001} <= {games.stop for games, _ in chunks}
    assert max(len(games) for games, _ in chunks) <= 3000


def test_workers_wait_for_a_slow_reader():
    played = []
    with Runner(jobs=2) as runner:
        for read, _ in enumerate(runner.map(played.append, 40, [TABLE], largest=1)):
            time.sleep(0.002)
            assert len(played) <= read + 6


def test_a_shared_table_is_played_once(monkeypatch):
    played, play = [], experiments.play
    monkeypatch.setattr(experiments, "play", lambda *game: played.append(len(game[2])) or play(*game))
    with Runner(jobs=1) as runner:
        one, other = run([Experiment((TABLE,), wins), Experiment((TABLE, TABLE), wins)], 5000, 1, runner)
    assert sum(played) == one.games == 5000
    assert one.total("won") == other.total("won_1")


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        guinote.compare(*TABLE.sides, games=games, jobs=1)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    guinote.compare(*TABLE.sides, games=2)
    assert peak(4_000_000) < 1.1 * peak(400_000)


def test_a_dead_workers_games_are_played_again(tmp_path):
    def dies_once(view):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return min(view.legal)

    assert (
        guinote.compare(dies_once, "casual", games=100, jobs=2).win_rate
        == guinote.compare(first_card, "casual", games=100, jobs=1).win_rate
    )
    assert (tmp_path / "died").exists()


def test_games_that_always_kill_their_worker_end_the_run():
    with pytest.raises(WorkersLostError, match="3 times"):
        guinote.compare(lambda view: os._exit(1), "casual", games=10, jobs=2)


def test_a_policy_that_cannot_travel_plays_here():
    lock = threading.Lock()

    def locked(view):
        with lock:
            return min(view.legal)

    found, expected = (
        guinote.compare(policy, "casual", games=20, jobs=n) for policy, n in ((locked, 2), (first_card, 1))
    )
    assert found.points_margin == expected.points_margin


@contextmanager
def interrupted(*arguments):
    """Run a command on a terminal, and press Ctrl-C once it shows progress."""
    terminal, stderr = os.openpty()
    command = [sys.executable, "-m", "guinote", *arguments, "--games", "1e10", "--jobs", "2"]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, start_new_session=True, env=os.environ | {"TERM": "xterm"}
    )
    os.close(stderr)
    try:
        shown = b""
        while not re.search(rb"\d:\d\d:\d\d", shown):  # the time left, known once games have been played
            shown += os.read(terminal, 1000)
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        out, _ = process.communicate(timeout=30)
        assert process.returncode == 130
        yield out
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=2)[1])
    finally:
        process.kill()
        os.close(terminal)


@posix
@pytest.mark.parametrize("command", [("compare", "mine.py:choose"), ("tournament", "random", "greedy")])
def test_ctrl_c_prints_the_result_so_far(folder, command):
    (folder / "mine.py").write_text("def choose(view):\n    return min(view.legal)")
    with interrupted(*command, "casual", "--json") as out:
        result = json.loads(out)
        assert result["partial"]
        assert 0 < result["games"] < 10**10


@posix
def test_ctrl_c_leaves_an_older_file_as_it_was(folder):
    (folder / "chart.png").write_text("older")
    with interrupted("what-if", "ultimas=0", "--plot", "chart.png") as out:
        assert not out
        assert [path.read_text() for path in folder.iterdir()] == ["older"]
