"""The arrays that pass between a query and the kernel, and the columns that they agree on."""

from typing import NamedTuple

from guinote.engine.kernel import layout as at
from guinote.engine.kernel.structs import Grid, Numbers, Program

# A probe is given two columns, which only a replay can fill. Each question's mark and values come after them.
TRICK_WINNER, GAME_WINNER, ANSWERS = range(at.REGISTERS, at.REGISTERS + 3)
NOTED, KEPT = 1, 2  # the bits of a mark: the turn is written down, and so is the whole state of its game

# The rows of `Watch.turns`. TRICKS are those of the game so far, and STATE is a row of `Watch.states`, or -1.
QUESTION, GAME, TRICKS, DEAL, TIME, STATE, VALUES = range(7)
DEAL_TIME = 20 * at.MOMENTS  # a TIME is `trick * MOMENTS + moment`, and this much more in the vueltas


class Watch(NamedTuple):
    """What to look for in some games, and room for what is found."""

    probe: Program
    questions: int
    values: int  # for each question
    tricks: int  # after so many, only the outcomes of games with a kept state matter; or -1
    columns: Numbers  # those that make a state
    winners: Numbers  # in a replay, of each game of the batch
    turns: Grid  # a column a turn
    states: Grid  # a row a state
    filled: Numbers  # how many turns, and how many states
    lanes: Numbers
