"""The structs that pass between Python and the kernel. Entry points are compiled from these annotations."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel.layout import LANES

Numbers: TypeAlias = Annotated[NDArray[np.int64], "int64", 1]
Grid: TypeAlias = Annotated[NDArray[np.int64], "int64", 2]
Columns: TypeAlias = Grid  # a block: see `layout`
Blocks: TypeAlias = Annotated[NDArray[np.int64], "int64", 3]
Log: TypeAlias = Annotated[NDArray[np.int16], "int16", 2]
Logs: TypeAlias = Annotated[NDArray[np.int16], "int16", 3]
Summaries: TypeAlias = Annotated[NDArray[np.int16], "int16", 2]  # a row for each of SUMMARY, a column a game


class Nets(NamedTuple):
    """The nets at a table: see `net.layout`. A *seat* is one strategy's use of a net."""

    weights: Annotated[NDArray[np.int8], "int8", 1]
    seats: Grid
    settings: Annotated[NDArray[np.int64], "int64", 3]  # [seat, situation] -> how many rows all lanes share, and which
    planes: int  # the most that any has
    tape: Grid
    weighing: int


NO_NETS = Nets(
    np.empty(0, np.int8), np.empty((0, 0), np.int64), np.empty((0, 0, 0), np.int64), 0, np.empty((0, 0), np.int64), 0
)


class Program(NamedTuple):
    """How every seat at a table decides."""

    code: Grid  # an instruction a row
    entries: Annotated[NDArray[np.int64], "int64", 4]  # [vueltas, trick, moment] -> two spans of rows, run in turn
    reads: int  # a bit for each column before TABLE
    one_sided: int  # how many instructions of a usual trick only one side needs
    height: int  # the columns that a block needs to run it
    nets: Nets


class Batch(NamedTuple):
    """One deal of some games. `summary` starts at the game `first`."""

    seed: int
    first: int
    mano: int  # of the first deal
    deal: int
    summary: Summaries


class Room(NamedTuple):
    """Room for the fast path."""

    blocks: Blocks  # played together, so that games can move between them
    places: Numbers  # one for each of their lanes
    shuffles: Blocks  # the last first deals, a block of SHUFFLE_SIZE columns for each block of games


class Goal(NamedTuple):
    """What the end of a deal is worth to side 0: see `deal_value`."""

    chances: Grid  # [points that mano's side needs, that the other needs] -> its chance in the vueltas, of CERTAIN
    per_point: int  # for each point of margin
    silent: int = 0  # a bit for each seat that never sings


class Solver(NamedTuple):
    """Room for the exact solver."""

    frames: Grid  # a row for each card played, and one over
    table: Grid  # positions seen; a power of two of them
    solved: Numbers  # one number: how many deals have used the table


def new_block(height: int) -> Columns:
    """Zeroed columns that start on a cache line, so that no vector straddles two."""
    raw = np.zeros(height * LANES + 8, np.int64)
    skip = -raw.ctypes.data % 64 // 8
    return raw[skip : skip + height * LANES].reshape(height, LANES)
