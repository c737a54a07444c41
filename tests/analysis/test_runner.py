import multiprocessing
import os
import threading
import time
import tracemalloc

import pytest

import guinote
from guinote import Rules
from guinote.analysis.experiments import experiment as experiments
from guinote.analysis.experiments.experiment import Experiment, run, wins
from guinote.analysis.parallel.pools import WorkersLostError
from guinote.analysis.parallel.progress import watched
from guinote.analysis.parallel.runner import Runner
from guinote.engine.policy.naming import side
from guinote.engine.table import Table

TABLE = Table(Rules(), (side("casual"), side("greedy")))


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
        if multiprocessing.parent_process() and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return min(view.legal)

    assert (
        guinote.compare(dies_once, "casual", games=100, jobs=2).win_rate
        == guinote.compare(first_card, "casual", games=100, jobs=1).win_rate
    )
    assert (tmp_path / "died").exists()


@pytest.mark.slow
def test_games_that_repeatedly_kill_their_worker_end_the_run():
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


def test_a_watched_run_reports_its_progress():
    seen = []
    with watched(lambda label, done, total: seen.append((done, total))):
        guinote.compare(*TABLE.sides, games=20_000, jobs=1)
    assert seen == sorted(set(seen)) and (seen[0], seen[-1]) == ((0, 10_000), (10_000, 10_000)) and len(seen) > 2
