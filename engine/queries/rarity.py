"""Selectivity: how often each part of a condition holds, alone and with the others."""

from collections import Counter
from functools import lru_cache, partial

import numpy as np

from guinote.engine.compiler.graph import TRUE
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.watch.structs import VALUES
from guinote.engine.queries.expressions import Expression
from guinote.engine.queries.probes import Finding, Moment, Probe, as_bits, probe_of
from guinote.engine.queries.spots import Spot
from guinote.engine.queries.turns import watch
from guinote.engine.queries.words import OUTCOMES
from guinote.engine.table import Table

MOST_PARTS = 40  # with a spot's choices, they fit the bits of a word


def patterns(table: Table, parts: tuple[Expression, ...], spot: Spot | None, seed: int, games: range) -> Counter[int]:
    """How many turns there are at which just these parts hold, a bit for each.

    For a spot, only turns at which its decision is open count, and a bit follows for each choice with a legal card.
    """
    found = watch(table, _probe(table.rules, parts, spot), seed, games, whole=False)
    bits, turns = np.unique(found.fields[VALUES], return_counts=True)
    return Counter(dict(zip(bits.tolist(), turns.tolist(), strict=True)))


@lru_cache(maxsize=8)
def _probe(rules: Rules, parts: tuple[Expression, ...], spot: Spot | None) -> Probe:
    def question(slot: int, moment: Moment) -> Finding | None:
        if spot is None:
            return None if moment.declaring else Finding(TRUE, [as_bits(moment.reader()(part) for part in parts)])
        if (opening := spot.opening(slot, moment)) is None:
            return None
        return Finding(opening.is_open, [as_bits([*(opening.read(part) for part in parts), *spot.conditions(opening)])])

    questions = [partial(question, slot) for slot in range(spot.slots(rules.players) if spot else 1)]
    return probe_of(rules, questions, 1, replays=any(part.words & OUTCOMES.keys() for part in parts))
