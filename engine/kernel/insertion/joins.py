"""Finds the best rule: adds up the gains of cells of turns, in each way that conditions can join them.

From one place in a list to the next, gains change only in the cells where the rule between them applies. So the sums
are carried along the list, and only those cells are added again.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel.insertion.gains import ACTIONS, Sums
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import unsigned
from guinote.engine.kernel.structs import Grid, Numbers

Gains: TypeAlias = Annotated[NDArray[np.int32], "int32", 4]
NET, JOIN, PLACE, ACTION, SET, BEST_SIZE = range(6)


class Cells(NamedTuple):
    gains: Gains  # [row, fact, action, set]; the last fact always holds, and row 0 is zeros
    rows: Grid  # [place, cell]
    joins: Grid  # [cell]: the joins that it is in, in order, and then one that is out of range
    join_charges: Numbers
    set_charges: Sums  # [action, set]


@inline
def _find_change(cells: Cells, old: int, new: int, fact: int, opposite: int, action: int, change: Sums) -> bool:
    """Leaves in `change` what takes a cell from one row to another. False if that is nothing."""
    before, after, always, differs = cells.gains[old], cells.gains[new], cells.gains.shape[1] - 1, 0
    for tried in range(change.shape[1]):
        step = after[fact, action, tried] - before[fact, action, tried]
        whole = after[always, action, tried] - before[always, action, tried]
        change[0, tried] = whole - step if opposite else step
        differs |= change[0, tried]
    return differs != 0


@inline
def _note_best(cells: Cells, sums: Sums, place: int, action: int, best: Numbers) -> None:
    for join in range(len(sums)):
        most = sums[join, 0]
        for tried in range(sums.shape[1]):
            most = max(most, sums[join, tried])
        if most - cells.join_charges[join] > best[NET]:
            best[NET], best[JOIN], best[PLACE], best[ACTION] = most - cells.join_charges[join], join, place, action
            for tried in range(sums.shape[1] - 1, -1, -1):
                if sums[join, tried] == most:
                    best[SET] = tried


@entry_point
@compiled
def find_best(cells: Cells, fact: int, opposite: int, sums: Sums, change: Sums, best: Numbers) -> None:
    """Puts in `best` any rule with this fact whose NET gain is higher. `sums` has a row for each join to try."""
    for action in range(ACTIONS):
        for join in range(len(sums)):
            for tried in range(sums.shape[1]):
                sums[join, tried] = -cells.set_charges[action, tried]
        for place in range(len(cells.rows)):
            for cell in range(cells.rows.shape[1]):
                old, new = cells.rows[place - 1, cell] if place else 0, cells.rows[place, cell]
                if old != new and _find_change(cells, old, new, unsigned(fact), opposite, action, change):
                    for join in cells.joins[cell]:
                        if join >= len(sums):
                            break
                        for tried in range(sums.shape[1]):
                            sums[unsigned(join), tried] += change[0, tried]
            _note_best(cells, sums, place, action, best)
