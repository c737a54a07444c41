"""This installation's speed over another's, such as the last release's: python benchmarks/beside.py OTHER/bin/python

The two take turns, and must give the same win rates. Each ratio is a median, of CPU seconds on one core.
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
AVX2_ONLY = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
ROUNDS = 5
SIMPLE, EXPERT = ("casual", YARDSTICK, 3_000_000), ("expert", "casual", 2_000_000)

_PLAYER = """import json, sys, time, guinote
rules = guinote.Rules.preset("aragon", swap_seven="never")
for a, b, games in map(json.loads, sys.stdin):
    guinote.compare(a, b, rules=rules, games=2, jobs=1)
    start = time.process_time()
    won = guinote.compare(a, b, rules=rules, games=games, jobs=1).win_rate.value
    print(json.dumps([games / (time.process_time() - start), won]), flush=True)
"""

Duel = tuple[str, str, int]


def ratio(pythons: list[str], duels: tuple[Duel, Duel], environment: dict[str, str]) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | environment}
    ours, theirs = (subprocess.Popen([python, "-P", "-c", _PLAYER], **pipes) for python in pythons)
    ratios = []
    with ours, theirs:
        for _ in range(ROUNDS):
            (rate, won), (their_rate, they_won) = map(_played, (ours, theirs), duels)
            if duels[0] == duels[1] and won != they_won:
                raise SystemExit(f"{duels[0]} gives other games: {won} against {they_won}")
            ratios.append(rate / their_rate)
    return median(ratios)


def _played(player: subprocess.Popen[str], duel: Duel) -> list[float]:
    print(json.dumps(duel), file=player.stdin, flush=True)
    return json.loads(player.stdout.readline())


def first_wait(python: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as empty:
        command = [python, "-P", "-m", "guinote", "compare", "expert", "casual"]
        subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": empty}, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(other: str) -> None:
    pythons, param = [sys.executable, other], (YARDSTICK, f"{YARDSTICK}:worth=11", 3_000_000)
    rows = {
        "casual against the yardstick": ((SIMPLE, SIMPLE), {}),
        "the same, for AVX2 only": ((SIMPLE, SIMPLE), AVX2_ONLY),
        "the yardstick against another param": ((param, param), {}),
        "expert against casual": ((EXPERT, EXPERT), {}),
        "master against itself, over their expert against casual": ((("master", "master", 40_000), EXPERT), {}),
    }
    for name, (duels, environment) in rows.items():
        print(f"{ratio(pythons, duels, environment):6.3f}×  {name}", flush=True)
    print(f"{first_wait(pythons[0]) / first_wait(pythons[1]):6.3f}×  the wait for a first compare")


if __name__ == "__main__":
    main(*sys.argv[1:])
