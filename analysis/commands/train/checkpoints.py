"""Checkpoints. One is a net file like any other, which also says which run it belongs to and how far that has come."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from guinote.analysis.output.destinations import replacing
from guinote.engine.errors import error_at
from guinote.engine.inputs.files import PathLike
from guinote.engine.messages import message
from guinote.engine.nets.file import Net, read_net

FLOATS = "floats/"  # the arrays of a net file under this name are the trained model, from which training can go on


@dataclass
class Progress:
    """How far a run has come. Each entry of `history` is the games so far, and the games won of so many in a test."""

    games: int = 0
    seconds: float = 0
    history: list[list[int]] = field(default_factory=list)


def with_floats(net: Net, floats: dict[str, Any], kind: type) -> Net:
    return Net(
        net.name, net.header, {**net.arrays, **{FLOATS + name: each.astype(kind) for name, each in floats.items()}}
    )


def floats_of(net: Net) -> dict[str, Any]:
    return {name.removeprefix(FLOATS): each for name, each in net.arrays.items() if name.startswith(FLOATS)}


class Checkpoint:
    """The checkpoint beside an output. `run` identifies all that may not change when training goes on."""

    def __init__(self, out: PathLike, run: str) -> None:
        self.path, self._run = Path(out).expanduser().with_suffix(".checkpoint.npz"), run

    def load(self) -> tuple[Net, Progress] | None:
        if not self.path.exists():
            return None
        net = read_net(self.path, self.path.name)
        try:
            state = json.loads(net.arrays["progress"].tobytes())
            run, progress = state["run"], Progress(int(state["games"]), float(state["seconds"]), list(state["history"]))
        except (KeyError, TypeError, ValueError):
            run = None
        if run != self._run:
            raise error_at(
                self.path,
                message(
                    "this is not a checkpoint of this run: its start, rival, rules or seed differ. Delete it, or "
                    "choose another `out`."
                ),
            )
        return net, progress

    def save(self, net: Net, progress: Progress) -> None:
        state = np.frombuffer(json.dumps({"run": self._run, **vars(progress)}).encode(), np.uint8)
        with replacing(self.path, updates=[self.path]) as temporary:
            temporary.write_bytes(Net(net.name, net.header, {**net.arrays, "progress": state}).data)
