"""The stored cases; see README.md."""

import json
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def load(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
