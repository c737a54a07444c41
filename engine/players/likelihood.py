"""How likely a policy is to play a given card: the evidence from which hidden cards are inferred."""

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel import layout as at
from guinote.engine.kernel.net.layout import SURE
from guinote.engine.kernel.structs import Numbers, Program
from guinote.engine.play.state import StateBatch

_STRAYING = 0.1  # nobody plays just like a policy, so this share of cards is taken to be any legal one


def weighing(program: Program) -> Program:
    """The program, with its nets also saying how likely they are to play the card OBSERVED."""
    return program._replace(nets=program.nets._replace(weighing=1))


def odds_of(block: StateBatch, cards: Numbers | int) -> Numbers:
    """For each lane, the odds, of SURE, that the block's program plays that card, a set of one, now."""
    before, block[at.OBSERVED], block[at.ODDS] = block[at.CHOICE], cards, -1
    block.run(weighing(block.program))
    by_rule, block[at.CHOICE] = SURE * (block.actions() == cards), before
    return np.where(block[at.ODDS] < 0, by_rule, block[at.ODDS])


def chance_of(block: StateBatch, cards: Numbers | int) -> NDArray[np.float64]:
    """Likewise as a chance, for a player who mostly plays as the program does."""
    any_legal = (block.legal_actions() & cards != 0) / np.maximum(np.bitwise_count(block.legal_actions()), 1)
    return np.asarray((1 - _STRAYING) * odds_of(block, cards) / SURE + _STRAYING * any_legal)
