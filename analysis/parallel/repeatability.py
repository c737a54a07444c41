"""Determinism check: a few games of a Python policy are replayed, to see whether a seed fixes how it plays.

They are played after the run and on a copy, so that the run itself is not disturbed.
"""

import dis
import io
import os
import pickle
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from types import CodeType, FrameType
from typing import Any

from guinote.analysis.parallel.pools import pack
from guinote.engine.errors import warn
from guinote.engine.messages import message
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table, play

_MOST_GAMES, _SHARE = 8, 10  # games replayed: a tenth of the run's, so that a slow policy is not kept waiting
_PATIENCE = 30  # seconds for another process


class Replays:
    """The sides of one command that are to be checked."""

    def __init__(self) -> None:
        self._waiting: dict[Side, tuple[bytes, range] | None] = {}

    def note(self, table: Table, games: int) -> None:
        """Copy this table's Python sides as they are now. One that cannot be copied is let be."""
        for side in table.sides:
            if side not in self._waiting and any(player_of(policy).holds_gil for policy in side.policies):
                self._waiting[side], few = None, range(min(max(games // _SHARE, 1), _MOST_GAMES))
                with suppress(pickle.PicklingError, TypeError):
                    self._waiting[side] = pack(partial(_fingerprints, Table(table.rules, (side, side)))), few

    def check(self) -> None:
        """Warn of each side that does not repeat itself."""
        with suppress(KeyboardInterrupt):  # the run is over, and its result is worth more than this
            for side, replay in self._waiting.items():
                if replay and not _repeats(*replay):
                    warn(
                        message(
                            "{name} played other cards when the same games were replayed, so the seed does not fix "
                            "this result. A Python policy should keep nothing between calls, take its chances from "
                            "view.rng, and sort a set before going through it.",
                            name=side.name,
                        )
                    )


def _repeats(packed: bytes, games: range) -> bool:
    """Also true if it cannot be told, as when the policy fails in these games."""
    ran: dict[CodeType, dict[str, Any]] = {}

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code not in ran:
            ran[frame.f_code] = frame.f_globals

    with suppress(Exception), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        task, profiler = pickle.loads(packed), sys.getprofile()
        first = task(games)
        sys.setprofile(profiler or watch)
        try:
            second = task(games)
        finally:
            sys.setprofile(profiler)
        if first != second:
            return False
        return not any(_may_differ_elsewhere(*each) for each in ran.items()) or first == _elsewhere(packed, games)
    return True


def _may_differ_elsewhere(code: CodeType, scope: dict[str, Any]) -> bool:
    """Whether this is the user's code, and has a set, whose order is the process's own, or a place to keep state.

    Another process takes a second to start, so the others are spared it.
    """
    package = str(scope.get("__name__")).partition(".")[0]
    if package == "guinote" or package in sys.stdlib_module_names or "site-packages" in code.co_filename:
        return False
    return (
        not {"set", "frozenset", "hash"}.isdisjoint(code.co_names)
        or any(isinstance(scope.get(name), set | frozenset | list | dict) for name in code.co_names)
        or any(isinstance(constant, frozenset) for constant in code.co_consts)
        or any(step.opname in ("BUILD_SET", "STORE_GLOBAL") for step in dis.get_instructions(code))
    )


def _elsewhere(packed: bytes, games: range) -> list[int]:
    """The fingerprints in a fresh process, which hashes names otherwise."""
    environment = os.environ | {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1",
        "PYTHONPATH": os.pathsep.join(place or os.curdir for place in sys.path),
    }
    command = [sys.executable, "-P", "-m", __name__, str(len(games))]
    done = subprocess.run(command, input=packed, env=environment, capture_output=True, check=True, timeout=_PATIENCE)
    return [int(word) for word in done.stdout.splitlines()[-1].split()]


def _fingerprints(table: Table, games: range) -> list[int]:
    return list(play(table, 0, games)["fingerprint"].tolist())


if __name__ == "__main__":
    print("\n", *pickle.load(sys.stdin.buffer)(range(int(sys.argv[1]))))
