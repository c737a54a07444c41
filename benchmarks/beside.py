"""This installation's speed over another's, such as the last release's: python benchmarks/beside.py OTHER/bin/python

The two take short turns on one core, and must play the same games. Each ratio is a median, of CPU seconds, so a busy
machine will do.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

YARDSTICK = str(Path(__file__).with_name("yardstick.toml").resolve())
DUELS = [("casual", YARDSTICK, 65_536), ("expert", "casual", 32_768), ("master", "master", 1024)]
ROUNDS = 40

_PLAYER = """import json, sys, time, guinote
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play
a, b, games = json.loads(sys.argv[1])
table = Table(guinote.Rules.preset("aragon", swap_seven="never"), (side(a), side(b)))
for _ in sys.stdin:
    start = time.process_time()
    played = [play(table, 1, range(games // 2), mano) for mano in (0, 1)]
    print(time.process_time() - start, sum(each["fingerprint"].sum() for each in played), flush=True)
"""


def games_ratio(pythons: list[str], duel: tuple[str, str, int]) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    ours, theirs = (subprocess.Popen([python, "-P", "-c", _PLAYER, json.dumps(duel)], **pipes) for python in pythons)
    with ours, theirs:
        rounds = [(_played(ours), _played(theirs)) for _ in range(ROUNDS + 1)][1:]  # the first compiles the policies
    if any(our[1] != their[1] for our, their in rounds):
        raise SystemExit(f"{duel} gives other games")
    return median(their[0] / our[0] for our, their in rounds)


def _played(player: subprocess.Popen[str]) -> list[float]:
    print(file=player.stdin, flush=True)
    return [float(word) for word in player.stdout.readline().split()]


def command_seconds(python: str, **environment: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [python, "-P", "-m", "guinote", "compare", "expert", "casual", "--games", "1000"]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def first_seconds(python: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return command_seconds(python, NUMBA_CACHE_DIR=empty)


def main(other: str) -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    pythons = [sys.executable, other]
    for duel in DUELS:
        print(f"{games_ratio(pythons, duel):5.2f}×  {duel[0]} against {Path(duel[1]).stem}", flush=True)
    for name, seconds, rounds in (("a short compare", command_seconds, 7), ("on an empty cache", first_seconds, 1)):
        times = [list(map(seconds, pythons)) for _ in range(rounds)]
        ours, theirs = map(median, zip(*times, strict=True))
        print(f"{median(b / a for a, b in times):5.2f}×  {name}: {ours:.2f} s against {theirs:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
