"""This installation's speed over another's, such as the last release's: python benchmarks/beside.py OTHER/bin/python

The two take short turns on one core, and their rule lists must play the same games. Each ratio is a median, of CPU
seconds, so a busy machine will do.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import guinote

YARDSTICK = str(Path(__file__).with_name("yardstick.toml").resolve())
DUELS = [("casual", YARDSTICK, 65_536), ("expert", "casual", 32_768), ("master", "master", 1024)]
ROUNDS = 40
_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

_PLAYER = """import json, sys, time, guinote
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play
a, b, games = json.loads(sys.argv[1])
table = Table(guinote.Rules.preset("aragon", swap_seven="never"), (side(a), side(b)))
for seed, _ in enumerate(sys.stdin):  # new cards each round, since the last shuffles are kept
    start = time.process_time()
    played = [play(table, seed, range(games // 2), mano) for mano in (0, 1)]
    print(time.process_time() - start, sum(each["fingerprint"].sum() for each in played), flush=True)
"""


# A question gives the width of its interval, or 1 where only its time is compared.
_ASKER = """import json, sys, time, guinote
for game in map(json.loads, sys.stdin):
    deal = game["deals"][0]
    opening = {"rules": game["rules"], "deals": [deal | {"tricks": [*deal["tricks"][:2], {"cards": []}]}]}
    start = time.process_time()
    width = eval(sys.argv[1])
    print(time.process_time() - start, width, flush=True)
"""
_POOR_TRICK = '"not vueltas and not arrastre and last and points(table) < 10", "winners & trumps", "plain - winners"'
_SPOT = f"guinote.spot({_POOR_TRICK}, rules='aragon', games=50_000, jobs=1)"
QUESTIONS = {
    "spot": f"max(each.cost.half_width for each in {_SPOT}.choices)",
    "advise": "guinote.advise(opening, infer=True, jobs=1) and 1",
    "review": "guinote.review(game, seat=0, jobs=1) and 1",
}


def question_ratio(pythons: list[str], question: str) -> tuple[float, float]:
    """Our precision a second over theirs, and our seconds."""
    games = [guinote.show("casual", "expert", number, rules="aragon").to_record() for number in range(5)]
    ours, theirs = (subprocess.Popen([python, "-P", "-c", _ASKER, question], **_PIPES) for python in pythons)
    with ours, theirs:
        rounds = [(_played(ours, game), _played(theirs, game)) for game in map(json.dumps, games)][1:]
    ratios = (their[0] * their[1] ** 2 / (our[0] * our[1] ** 2) for our, their in rounds)
    return median(ratios), median(our[0] for our, _ in rounds)


def games_ratio(pythons: list[str], duel: tuple[str, str, int]) -> float:
    ours, theirs = (subprocess.Popen([python, "-P", "-c", _PLAYER, json.dumps(duel)], **_PIPES) for python in pythons)
    with ours, theirs:
        rounds = [(_played(ours), _played(theirs)) for _ in range(ROUNDS + 1)][1:]  # the first compiles the policies
    if duel[0] != "master" and any(our[1] != their[1] for our, their in rounds):
        raise SystemExit(f"{duel} gives other games")
    return median(their[0] / our[0] for our, their in rounds)


def _played(player: subprocess.Popen[str], line: str = "") -> list[float]:
    print(line, file=player.stdin, flush=True)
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
    for name, question in QUESTIONS.items():
        print("{:5.2f}×  {name}: {:.2f} s".format(*question_ratio(pythons, question), name=name), flush=True)
    for name, seconds, rounds in (("a short compare", command_seconds, 7), ("on an empty cache", first_seconds, 1)):
        times = [list(map(seconds, pythons)) for _ in range(rounds)]
        ours, theirs = map(median, zip(*times, strict=True))
        print(f"{median(b / a for a, b in times):5.2f}×  {name}: {ours:.2f} s against {theirs:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
