"""`greedy`, as a batched Python policy."""

import numpy as np

import guinote


@guinote.batched
def choose(views):
    if views.leading[0]:  # all the turns of a call are at the same point of their deals
        return views.highest(views.hand)
    return views.cheapest(np.where(views.winners.any(axis=1, keepdims=True), views.winners, views.legal))
