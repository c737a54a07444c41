"""One probe for two questions about a Python policy: which policy is it, and does a seed fix how it plays?

It plays a few fixed games, whose cards join its hash. Some are played again in batches of other sizes, in another
order, and in a fresh process, where Python's sets have another order too.
"""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial

from guinote.engine.errors import InputError, warn
from guinote.engine.kernel.jit.cache import python_environment
from guinote.engine.messages import message
from guinote.engine.policy.policy import Policy, with_function
from guinote.engine.policy.python import mark_of

Fingerprints = Callable[[Policy, range], list[int]]

_GAMES, _BATCHED_GAMES = 8, 64
_PATIENCE = 60  # seconds for the other process
_UNREPEATABLE = message(
    "{name} played other cards when the same games were played again, so the seed does not fix this result. A Python "
    "policy should keep nothing between calls, take its chances from its view, sort a set before going through it, "
    "and answer each row of a batch from that row alone."
)


def probe(policy: Policy, fingerprints: Fingerprints) -> None:
    """Notes the `cards` of a Python policy that has none yet, and warns if they do not repeat."""
    python = policy._function
    if python is None or python.cards is not None:
        return
    import cloudpickle

    python.cards, packed = "", None
    count = _BATCHED_GAMES if mark_of(python.function, "batched") else _GAMES
    batches = [range(count - 1, count), range(count // 2, 3 * count // 4)]
    with suppress(Exception):  # a function may hold a lock or an open file, and is then played as it is
        packed = cloudpickle.dumps(partial(_played, fingerprints, policy, batches))
        policy = with_function(policy, pickle.loads(cloudpickle.dumps(python)))
    with suppress(InputError):  # the run reports a fault of the policy's, in the user's own games
        first = _played(fingerprints, policy, [range(count)])
        python.cards = str(first)
        again = (packed and _played_elsewhere(packed)) or _played(fingerprints, policy, batches)
        if again != [first[game] for batch in batches for game in batch]:
            warn(_UNREPEATABLE(name=policy.name))


def _played(fingerprints: Fingerprints, policy: Policy, batches: list[range]) -> list[int]:
    with _unheard():
        return [each for batch in batches for each in fingerprints(policy, batch)]


@contextmanager
def _unheard() -> Iterator[None]:
    """What the policy prints, and its breakpoints, are for the user's own games."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        sys.breakpointhook = hook


def _played_elsewhere(packed: bytes) -> list[int] | None:
    """None if no other process can play it."""
    environment = python_environment() | {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    command = [sys.executable, "-P", "-c", "import pickle, sys; print('\\n', *pickle.load(sys.stdin.buffer)())"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        done = subprocess.run(
            command, input=packed, env=environment, capture_output=True, check=True, timeout=_PATIENCE
        )
        return [int(word) for word in done.stdout.splitlines()[-1].split()]
    return None
