"""Ctrl-C, SIGTERM and SIGHUP in the middle of a run."""

import json
import os
import re
import resource
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

pytestmark = pytest.mark.slow  # they start processes

GUINOTE, ENDLESS = (sys.executable, "-m", "guinote"), ("--games", "1e10", "--jobs", "2")
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PATIENCE = 240


def as_from_a_terminal():
    """A script's `make test &` ignores SIGINT, and nohup SIGHUP. The limit ends a run whose test was killed."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, start_new_session=True, preexec_fn=as_from_a_terminal, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(found):
    deadline = time.monotonic() + PATIENCE
    while not (thing := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return thing


def are_gone(processes):
    return all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(processes, timeout=3)[1])


@contextmanager
def interrupted(*arguments):
    """Run a command on a terminal, and press Ctrl-C once it shows progress."""
    terminal, stderr = os.openpty()
    options = {"stdout": subprocess.PIPE, "stderr": stderr, "env": os.environ | {"TERM": "xterm"}}
    with open(terminal, "rb", 0) as screen, started(*GUINOTE, *arguments, *ENDLESS, **options) as process:
        os.close(stderr)
        shown = b""
        while not re.search(rb"\d:\d\d:\d\d", shown):  # the time left, known once games have been played
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += screen.read(1000)
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        out, _ = process.communicate(timeout=30)
        assert process.returncode == 130
        yield out
        assert are_gone(workers)


@pytest.fixture
def deaf_tests():
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("command", [("compare", "mine.py:choose"), ("tournament", "random", "greedy")])
def test_ctrl_c_prints_the_result_so_far(folder, command, deaf_tests):
    (folder / "mine.py").write_text("def choose(view):\n    return min(view.legal)")
    with interrupted(*command, "casual", "--json") as out:
        result = json.loads(out)
        assert result["partial"]
        assert 0 < result["games"] < 10**10


def test_ctrl_c_leaves_an_older_file_as_it_was(folder):
    (folder / "chart.png").write_text("older")
    with interrupted("what-if", "ultimas=0", "--plot", "chart.png") as out:
        assert not out
        assert [path.read_text() for path in folder.iterdir()] == ["older"]


@pytest.mark.parametrize(
    ("number", "command"),
    [
        (signal.SIGTERM, (*GUINOTE, "simulate", "casual", "random", "--out", "rows.csv", *ENDLESS)),
        (
            signal.SIGHUP,
            (sys.executable, "-c", "import guinote as g; g.simulate('casual', 'random', games='1e10', out='rows.csv')"),
        ),
    ],
    ids=["command", "script"],
)
def test_a_signal_leaves_nothing_behind(folder, number, command):
    (folder / "rows.csv").write_text("older")
    with started(*command, stderr=subprocess.PIPE) as process:
        wait_for(lambda: any(path.stat().st_size for path in folder.glob(".guinote-*")))
        process.send_signal(number)
        assert (b"Traceback" in process.communicate(timeout=30)[1], process.returncode) == (False, -number)
    assert [path.read_text() for path in folder.iterdir()] == ["older"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_compiler_even_if_another_thread_started_it(folder, number):
    script = """
import sys, threading, time, guinote, guinote.cli
from guinote.engine.table import prepare
guinote.cli.run = lambda *_: threading.Thread(target=prepare).start() or time.sleep(300)
sys.argv[1:] = ["policies"]
guinote.cli.main()
"""
    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    with started(sys.executable, "-c", script, env=cold, stderr=subprocess.DEVNULL) as process:
        children = psutil.Process(process.pid).children
        compilers = wait_for(lambda: [child for child in children() if "-P" in child.cmdline()])
        process.send_signal(number)
        process.wait(timeout=30)
        assert are_gone(compilers)
