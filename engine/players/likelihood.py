"""How likely a policy is to play a given card: the evidence from which hidden cards are inferred."""

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.kernel import interpreter
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.net.layout import SURE
from guinote.engine.kernel.opcodes import PLAY_HIGHEST
from guinote.engine.kernel.structs import Numbers
from guinote.engine.play.block import Block

_STRAYING = 0.1  # nobody plays just like a policy, so this share of cards is taken to be any legal one


def chance_of(block: Block, cards: Numbers | int) -> NDArray[np.float64]:
    """For each lane, the chance that the block's program plays that card, a set of one, now."""
    columns, program = block.columns, block.program
    columns[at.OBSERVED], columns[at.ODDS] = cards, -1
    weighing = program._replace(nets=program.nets._replace(weighing=1))
    entry(interpreter.decide)(columns, weighing, block.settings, block.vueltas, block.trick, block.moment)
    choice, legal = columns[at.CHOICE], block.legal
    offered = choice & ALL_CARDS
    own = np.where(choice & PLAY_HIGHEST, offered < 2 * cards, offered & cards - 1 == 0) & (offered & cards != 0)
    chance = np.where(columns[at.ODDS] < 0, own, columns[at.ODDS] / SURE)
    return np.asarray(
        (1 - _STRAYING) * chance + _STRAYING * (legal & cards != 0) / np.maximum(np.bitwise_count(legal), 1)
    )
