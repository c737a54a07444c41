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

import nets
import peers
import rates

ROUNDS = 3
CORES = sorted(os.sched_getaffinity(0))
AVX2_ONLY = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
YARDSTICK = str(rates.YARDSTICK)


class Row(NamedTuple):
    work: str
    against: str
    ours: Callable[[], float]
    theirs: Callable[[], float] | None = None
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
    c, random, fast = "the C yardstick", partial(rates.cards, "random"), partial(rates.cards, "expert")
    same, other = rates.yardstick_and_copy, partial(rates.compare, YARDSTICK, f"{YARDSTICK}:worth=11")
    expert, master = partial(rates.compare, "expert", "casual"), partial(rates.compare, "master", "master", 50_000)
    busy, one_core = partial(rates.per_cpu_second, 2), partial(rates.per_cpu_second, 1)
    return [
        Row("`compare`, `casual` against yardstick.toml: games", c, rates.different_policies, peers.yardstick),
        Row("the same, compiled for AVX2 only", c, avx2_only, peers.yardstick),
        Row("yardstick.toml against a copy with another param", c, other, peers.yardstick),
        Row("`expert` against `casual`", c, expert, peers.yardstick),
        Row("`master` against itself", "`expert` against `casual`", master, expert),
        Row("`master`'s net: decisions", "ONNX Runtime, int8", nets.decisions, nets.onnx_runtime),
        Row("`random` against `random`: cards", "colver's `Env.rollout`", random, peers.colver_rollouts),
        Row("`random`, likewise", "OpenSpiel's `oh_hell` rollouts", random, peers.open_spiel_rollouts),
        Row("every card solved, six tricks left", "colver's `solve_scores`", rates.endings, peers.colver_endings),
        Row("`search` against yardstick.toml: games", "", rates.searched_games),
        Row("`champion` against `master`: games", "", rates.champion_games, rounds=1),
        Row("a batched Python copy of `greedy`: games", "", rates.batched_greedy),
        Row("`spot`: cards", "`compare`", rates.spot_cards, fast),
        Row("`simulate`, 10M games to a DataFrame", "`compare`", rates.simulate, same),
        Row("two cores: CPU seconds", "", rates.cores_kept_busy, cores=2),
        Row("two cores: games a CPU second", "one core", busy, one_core, cores=2),
    ]


def waits(folder: Path) -> list[Row]:
    broken = folder / "broken.toml"
    broken.write_text('[[play]]\nname = "typo"\ncard = "lowest(trumpz)"\n')
    duel, library = ("compare", "expert", "casual", "--games"), "`import numba, pandas`"
    report = ("report", "cantar", "--out", str(folder / "out"), "--policy", "casual", "--games")
    error = partial(seconds, "compare", str(broken), "casual", status=2)
    peak_few, peak_many = (partial(megabytes, *duel, games) for games in ("5M", "50M"))
    sweep, league = ("what-if", "--policy", "expert", "--games", "100"), ("event", "--format", "league", "--events")
    arms_few, arms_many = (partial(megabytes, *sweep, f"target=1..{last}") for last in (50, 500))
    events_few, events_many = (partial(megabytes, *league, events) for events in ("20k", "200k"))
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
        Row("`guinote compare expert casual`: seconds", library, partial(seconds, *duel, "1M"), imports, 2),
        Row("`guinote --help`", library, partial(seconds, "--help"), imports, 2),
        Row("an error in a policy file", library, error, imports, 2),
        Row("the first `compare`, which compiles", "", first_run, None, 2, 1),
        Row("`spot` with `master`, one game in ten, to ±1 point", "", answered, None, 2, 3),
        Row("`spot`, 2M games: peak MB", "200k games", spot_many, spot_few, 2, 1),
        Row("`simulate --column`, 12M rows: peak MB", "1.2M rows", rows_many, rows_few, 2, 1),
        Row("`compare`, 50M games: peak MB", "5M games", peak_many, peak_few, 2, 1),
        Row("`report cantar`, 2M games: peak MB", "200k games", book_many, book_few, 2, 1),
        Row("`what-if`, 500 arms of 100 games: peak MB", "50 arms", arms_many, arms_few, 2, 1),
        Row("`event`, 200k events: peak MB", "20k events", events_many, events_few, 2, 1),
    ]


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    os.sched_setaffinity(0, CORES[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def figure(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


def print_table(rows: list[Row], what: str) -> None:
    print(f"\n| {what} | ours | against | theirs | ratio |\n|---|--:|---|--:|--:|")
    for row in rows:
        if all(word in f"{row.work} {row.against}" for word in sys.argv[1:]) and row.cores <= len(CORES):
            with pinned(row.cores):
                rounds = [(row.ours(), row.theirs() if row.theirs else 1) for _ in range(row.rounds)]
            ours, theirs = (figure(median(column)) for column in zip(*rounds, strict=True))
            beside = f"{row.against} | {theirs} | {figure(median(a / b for a, b in rounds))}×" if row.theirs else "| |"
            print(f"| {row.work} | {ours} | {beside} |", flush=True)


if __name__ == "__main__":
    print_table(speeds(), "work a second")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(waits(Path(scratch)), "wait, or memory")
