"""One probe for two questions about a Python policy: which policy is it, and does a seed fix how it plays?

It plays a few fixed games, whose cards join its hash. Some are played again in batches of other sizes and in another
order. Each is done in a fresh process, where Python's sets have another order too, and a crash harms nobody.
"""

import io
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial

from guinote.engine.errors import InputError, warn
from guinote.engine.kernel.jit.cache import python_environment
from guinote.engine.messages import message
from guinote.engine.policy.policy import Policy, with_function
from guinote.engine.policy.python import mark_of

Fingerprints = Callable[[Policy, range], list[int]]

_GAMES, _BATCHED_GAMES = 8, 64
_PATIENCE = 60  # seconds for each other process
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
    orders = [range(count)], [range(count - 1, count), range(count // 2, 3 * count // 4)]
    with suppress(Exception):  # a function may hold a lock or an open file, and is then played as it is
        packed = [cloudpickle.dumps(partial(_played, fingerprints, policy, batches)) for batches in orders]
        policy = with_function(policy, pickle.loads(cloudpickle.dumps(python)))
    with suppress(InputError), ThreadPoolExecutor() as threads:  # the run reports a fault of the policy's
        first, again = threads.map(_played_elsewhere, packed, "12") if packed else (None, None)
        if first is None or again is None:
            first, again = (_played(fingerprints, policy, batches) for batches in orders)
        python.cards = str(first or "")
        if first and again and again != [first[game] for batch in orders[1] for game in batch]:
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


def _played_elsewhere(packed: bytes, hash_seed: str) -> list[int] | None:
    """None if no other process can load it. Empty if it fails there: it may have crashed, and would do so here."""
    code = "import pickle, sys; play = pickle.load(sys.stdin.buffer); print('loaded', flush=True); print(*play())"
    command, environment = [sys.executable, "-P", "-c", code], python_environment() | {"PYTHONHASHSEED": hash_seed}
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        done = subprocess.run(command, input=packed, env=environment, capture_output=True, timeout=_PATIENCE)
        if b"loaded" in (lines := done.stdout.splitlines()):
            return [] if done.returncode else [int(word) for word in lines[-1].split()]
    return None
