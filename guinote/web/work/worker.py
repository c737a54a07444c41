"""A worker process. It reads an order a line, and writes lines of progress and then the outcome in every language."""

import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import psutil

from guinote.analysis.parallel.progress import watched
from guinote.engine.errors import InputError
from guinote.engine.messages import LANGUAGES, say, speaking
from guinote.web.overhearing import overheard, worded
from guinote.web.work.tasks import TASKS


def main() -> None:
    """Work until the server closes the pipe, as it also does by dying."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            orders.put(line)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(0)

    def reply(**news: object) -> None:
        with suppress(BrokenPipeError):
            replies.write(json.dumps(news, allow_nan=False) + "\n")

    threading.Thread(target=listen, daemon=True).start()
    while True:
        carry_out(json.loads(orders.get()), reply)


def carry_out(order: Mapping[str, Any], reply: Callable[..., None]) -> None:
    """Do one task. Nothing that goes wrong in it ends the worker."""

    def progress(_: object, done: int, total: int | None) -> None:
        reply(progress=done / total if total else None)

    try:
        with watched(progress, threading.Event()), overheard() as heard:
            result = TASKS[order["task"]](order["arguments"], order["cores"])
        reply(state="done", outcome=_in_each_language(lambda: {"result": result(), "warnings": worded(heard)}))
    except InputError as error:
        refused = error
        reply(state="failed", outcome=_in_each_language(lambda: {"error": str(refused)}))
    except Exception:
        traceback.print_exc()
        reply(
            state="failed",
            outcome=_in_each_language(
                lambda: {
                    "error": say(
                        "The work stopped short; the server's terminal may say why. Try again, with fewer games if "
                        "memory is scarce."
                    )
                }
            ),
        )


def _in_each_language(word: Callable[[], object]) -> dict[str, object]:
    outcome = {}
    for language in LANGUAGES:
        with speaking(language):
            outcome[language] = word()
    return outcome


if __name__ == "__main__":
    main()
