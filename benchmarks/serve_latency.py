"""How long `guinote serve` takes to answer a card, idle and while it works: `python benchmarks/serve_latency.py`.

A request is one move of the person's. Its answer holds every card that `master` plays until their next turn.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import psutil

GAMES = 10


def call(server: HTTPConnection, path: str, body: object = None) -> Any:
    method, text = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    server.request(method, f"/api/{path}", text, {"Content-Type": "application/json"})
    return json.load(server.getresponse())


def waits(server: HTTPConnection, process: psutil.Process, whole: bool = False) -> Iterator[tuple[float, float]]:
    """Seconds on the clock and of the server's CPU, for each move of one game. Only a `whole` one gets reviewed."""
    game = f"games/{call(server, 'games', {'rules': 'aragon'})['id']}"
    scene = call(server, game)
    while scene["view"]["winner"] is None and (whole or scene["view"]["trick"] < 10):
        if scene["offers"]:
            move = {"move": "declare", **scene["offers"][0]}
        else:
            move = {"move": "card", "card": min(set(scene["view"]["hand"]) - set(scene["illegal"]))}
        used, start = sum(process.cpu_times()[:2]), time.perf_counter()
        scene = call(server, f"{game}/moves", {"version": scene["version"], **move})
        yield time.perf_counter() - start, sum(process.cpu_times()[:2]) - used


def report(label: str, server: HTTPConnection, process: psutil.Process) -> None:
    clock, cpu = zip(*(wait for _ in range(GAMES) for wait in waits(server, process)), strict=True)
    figures = statistics.median(clock), statistics.quantiles(clock, n=20)[-1], max(clock), statistics.mean(cpu)
    print(f"{label:<20}{len(clock):>6}" + "".join(f"{1000 * seconds:>9.0f}" for seconds in figures))


def wait_for_progress(server: HTTPConnection, job: dict[str, Any]) -> None:
    while job["state"] in ("waiting", "running") and not job["progress"]:
        time.sleep(0.2)
        job = call(server, f"jobs/{job['id']}")


def main() -> None:
    command = [sys.executable, "-m", "guinote", "serve", "--port", "0", "--no-browser", *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as state:
        environment = os.environ | {"XDG_STATE_HOME": state}
        with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                server = HTTPConnection(urlsplit(process.stdout.readline()).netloc)
                list(waits(server, process))
                wait_for_progress(server, call(server, "position/advice", {"trick": 10, "hand": "1o", "pinta": "2o"}))
                print(f"{'ms':<20}{'moves':>6}{'median':>9}{'95%':>9}{'longest':>9}{'mean CPU':>9}")
                report("idle", server, process)
                for _ in range(GAMES):
                    list(waits(server, process, whole=True))
                report("during reviews", server, process)
                assert call(server, "progress")["waiting"], "the reviews ended too soon to be measured"
                question = {"a": "search", "b": "casual", "games": "10M"}
                wait_for_progress(server, call(server, "questions/compare", question))
                report("and a question", server, process)
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.terminate()


if __name__ == "__main__":
    main()
