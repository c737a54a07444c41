"""Prints the tables of docs/speed.md. Needs Linux, a C compiler and an idle machine. Words given select rows.

Both sides of a ratio are measured one after the other, in several rounds; the median ratio is shown.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import peers
import rates

ROUNDS = 5
CORES = sorted(os.sched_getaffinity(0))
AVX2_ONLY = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
YARDSTICK = str(rates.YARDSTICK)


class Row(NamedTuple):
    work: str
    against: str
    ours: Callable[[], float]
    theirs: Callable[[], float]
    target: str
    cores: int = 1
    rounds: int = ROUNDS


def avx2_only() -> float:
    return float(subprocess.check_output([sys.executable, rates.__file__], env=os.environ | AVX2_ONLY))


def run(*arguments: str, status: int = 0, **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a Python process."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # A process starts with its parent's peak, so a small one stands between.
    command = [sys.executable, "-S", "-c", _REPORT_PEAK, sys.executable, *arguments]
    with tempfile.NamedTemporaryFile("r") as peak:
        done = subprocess.run(command, env=os.environ | environment | {"PEAK": peak.name}, **quiet)
        if done.returncode != status:
            raise SystemExit(f"{' '.join(arguments)} ended with status {done.returncode}")
        return time.perf_counter() - start, int(peak.read()) / 1024


_REPORT_PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
open(os.environ["PEAK"], "w").write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))"""


def seconds(*arguments: str, status: int = 0) -> float:
    return run("-m", "guinote", *arguments, status=status)[0]


def megabytes(*arguments: str) -> float:
    return run("-m", "guinote", *arguments)[1]


def imports() -> float:
    return run("-c", "import numba, pandas")[0]


def speeds() -> list[Row]:
    c, random = "the C yardstick", partial(rates.cards, "random")
    same, other = rates.yardstick_and_copy, partial(rates.compare, YARDSTICK, f"{YARDSTICK}:worth=11")
    expert = partial(rates.compare, "expert", "casual")
    master = partial(rates.compare, "master", "master", 50_000)
    two_cores, one_core = (partial(same, 200_000_000, jobs) for jobs in (2, 1))
    return [
        Row("`compare`, yardstick.toml against a renamed copy: games", c, same, peers.yardstick, "3 / 5"),
        Row("the same, compiled for AVX2 only", c, avx2_only, peers.yardstick, "1.5 / 2.5"),
        Row("the same, against a copy with another param", c, other, peers.yardstick, ""),
        Row("`random` against `random`: cards", "colver's `Env.rollout`", random, peers.colver_rollouts, "10 / 20"),
        Row("the same", "OpenSpiel's `oh_hell` rollouts", random, peers.open_spiel_rollouts, "50 / 100"),
        Row("`expert` against `casual`: games", c, expert, peers.yardstick, "0.7 / 1.5"),
        Row("two cores, 200M games", "one core", two_cores, one_core, "1.8 / 1.95", cores=2, rounds=3),
        Row(
            "every card solved, six tricks left",
            "colver's `solve_scores`",
            rates.endings,
            peers.colver_endings,
            "2 / 5",
        ),
        Row(
            "`search`: cards in rollouts", "the fast path", rates.rollouts, partial(rates.cards, "expert"), "0.6 / 0.9"
        ),
        Row("`search` against yardstick.toml: games", "100 a second", rates.searched_games, lambda: 100, "1", rounds=3),
        Row("`master` against itself: games", "`expert` against `casual`", master, expert, "0.015 / 0.04"),
        Row("`champion` against `master`: games", "10 a second", rates.champion_games, lambda: 10, "1", rounds=3),
        Row(
            "a batched Python copy of `greedy`: games", "50,000 a second", rates.batched_greedy, lambda: 50_000, "1 / 4"
        ),
        Row("`spot`: cards", "the fast path", rates.spot_cards, partial(rates.cards, "expert"), "0.5 / 0.8"),
        Row("`simulate`, 10M games to a DataFrame", "`compare`", rates.simulate, same, "0.5 / 0.8"),
    ]


def waits(folder: Path) -> list[Row]:
    broken = folder / "broken.toml"
    broken.write_text('[[play]]\nname = "typo"\ncard = "lowest(trumpz)"\n')
    duel, library = ("compare", "expert", "casual", "--games"), "`import numba, pandas`"
    report = ("report", "cantar", "--out", str(folder / "out"), "--policy", "casual", "--games")
    error = partial(seconds, "compare", str(broken), "casual", status=2)
    peak_few, peak_many = (partial(megabytes, *duel, games) for games in ("5M", "50M"))
    book_few, book_many = (partial(megabytes, *report, games) for games in ("200k", "2M"))

    one_in_ten = "leading and trick == 3 and suits_of(hand & aces) & hand & threes"
    answered = partial(seconds, "spot", one_in_ten, "aces", "blanks", "--precision", "1%")
    leads = ("spot", "leading", "aces", "blanks", "--policy", "casual", "--games")
    spot_few, spot_many = (partial(megabytes, *leads, games) for games in ("200k", "2M"))
    export = ("simulate", "casual", "casual", "--level", "play", "--column", "hand", "--out", str(folder / "a.parquet"))
    rows_few, rows_many = (partial(megabytes, *export, "--games", games) for games in ("25k", "250k"))

    def first_run() -> float:
        return run("-m", "guinote", *duel, "1M", NUMBA_CACHE_DIR=str(folder / "cache"))[0]

    return [
        Row("`guinote compare expert casual`: seconds", library, partial(seconds, *duel, "1M"), imports, "under 4", 2),
        Row("`guinote --help`", library, partial(seconds, "--help"), imports, "under 0.5", 2),
        Row("an error in a policy file", library, error, imports, "under 0.5", 2),
        Row("the first run, which compiles", "a minute", first_run, lambda: 60, "under 1", 2, 1),
        Row("`spot` with `master`, one game in ten, to ±1 point", "15 seconds", answered, lambda: 15, "under 1", 2, 1),
        Row("`spot`, 2M games: peak MB", "200k games", spot_many, spot_few, "under 1.1", 2, 1),
        Row("`simulate --column`, 12M rows: peak MB", "1.2M rows", rows_many, rows_few, "under 1.1", 2, 1),
        Row("`compare`, 50M games: peak MB", "5M games", peak_many, peak_few, "under 1.1", 2, 1),
        Row("`report cantar`, 2M games: peak MB", "200k games", book_many, book_few, "under 1.1", 2, 1),
    ]


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    os.sched_setaffinity(0, CORES[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def figure(number: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


def print_table(rows: list[Row], what: str, target: str) -> None:
    print(f"\n| {what} | ours | against | theirs | ratio | {target} |\n|---|--:|---|--:|--:|---|")
    for row in rows:
        if all(word in f"{row.work} {row.against}" for word in sys.argv[1:]) and row.cores <= len(CORES):
            with pinned(row.cores):
                rounds = [(row.ours(), row.theirs()) for _ in range(row.rounds)]
            ours, theirs = (figure(median(column)) for column in zip(*rounds, strict=True))
            ratio = figure(median(a / b for a, b in rounds))
            print(f"| {row.work} | {ours} | {row.against} | {theirs} | {ratio}× | {row.target} |", flush=True)


if __name__ == "__main__":
    print_table(speeds(), "work a second", "must / goal")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(waits(Path(scratch)), "wait, or memory", "limit")
