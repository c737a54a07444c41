"""Expressions at each card played: what `measure` averages, `simulate` adds as columns, and a rare question lacks."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.graph import TRUE
from guinote.engine.compiler.syntax import Kind
from guinote.engine.game.rules import Rules
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.structs import Grid, Numbers, Summaries
from guinote.engine.kernel.watch import structs as to
from guinote.engine.play.driver import Round, Summary
from guinote.engine.play.traces import Trace, read_logs
from guinote.engine.queries.expressions import OUTCOMES, Expression
from guinote.engine.queries.probes import Finding, Moment, Probe, as_bits, probe_of
from guinote.engine.queries.spots import Spot
from guinote.engine.queries.turns import watch
from guinote.engine.table import Table

BATCH = 2_048  # games to ask about at a time, whose cards then stay in the processor's cache


class Measured(NamedTuple):
    """Cards played, in no useful order. `game` and `values` last until this thread next asks about any games."""

    summary: Summary
    game: Numbers  # counted from the first of the range
    values: Grid  # [expression, card], with truths as 0 and 1


class Ordered(NamedTuple):
    """Cards played, in order of play."""

    rows: Numbers  # the place of each among all the cards of the range
    values: list[NDArray[Any]]  # for each expression, integers or booleans


def measured(
    table: Table, seed: int, games: range, expressions: Sequence[Expression], when: Expression | None = None
) -> Measured:
    """The expressions at each card at which `when` holds."""
    found = watch(table, measure_probe(table.rules, tuple(expressions), when), seed, games)
    return Measured(_named(found.summary), found.fields[to.GAME], found.fields[to.VALUES :])


def trace_with_columns(
    table: Table, seed: int, games: range, expressions: Sequence[Expression], when: Expression | None = None
) -> tuple[Summary, Trace, Ordered]:
    """What `table.trace` gives, and the expressions at each card at which `when` holds. Each game is played once."""
    rounds: list[Round] = []
    found, players = (
        watch(table, measure_probe(table.rules, tuple(expressions), when), seed, games, rounds),
        table.rules.players,
    )
    fields, tricks_before = found.fields, np.concatenate([[0], np.cumsum(found.summary[at.TRICKS], dtype=np.int64)])
    rows = (tricks_before[fields[to.GAME]] + fields[to.TRICKS]) * players + fields[to.TIME] % at.MOMENTS
    turn_at = np.full(tricks_before[-1] * players, -1)
    turn_at[rows] = np.arange(len(rows))
    order = turn_at[turn_at >= 0]
    values = [
        row[order].astype(np.bool_ if expression.kind is Kind.TRUTH else np.int64, copy=False)
        for expression, row in zip(expressions, fields[to.VALUES :], strict=True)
    ]
    return _named(found.summary), read_logs(rounds, games.start, players), Ordered(rows[order], values)


@lru_cache(maxsize=512)  # a what-if comes back to each of its rules for every chunk
def measure_probe(rules: Rules, expressions: tuple[Expression, ...], when: Expression | None) -> Probe:
    def question(moment: Moment) -> Finding | None:
        if moment.declaring:
            return None
        read = moment.reader()
        return Finding(read(when), [read.number(expression) for expression in expressions])

    replays = any(each.words & OUTCOMES.keys() for each in (*expressions, when) if each)
    return probe_of(rules, [question], len(expressions), replays)


def _named(summary: Summaries) -> Summary:
    return dict(zip(at.SUMMARY, summary, strict=True))


MOST_PARTS = 40  # with a spot's choices, they fit the bits of a word


def patterns(table: Table, parts: tuple[Expression, ...], spot: Spot | None, seed: int, games: range) -> Counter[int]:
    """How many turns there are at which just these parts hold, a bit for each.

    For a spot, only turns at which its decision is open count, and a bit follows for each choice with a legal card.
    """
    found = watch(table, _patterns_probe(table.rules, parts, spot), seed, games, whole=False)
    bits, turns = np.unique(found.fields[to.VALUES], return_counts=True)
    return Counter(dict(zip(bits.tolist(), turns.tolist(), strict=True)))


@lru_cache(maxsize=8)
def _patterns_probe(rules: Rules, parts: tuple[Expression, ...], spot: Spot | None) -> Probe:
    def question(slot: int, moment: Moment) -> Finding | None:
        if spot is None:
            return None if moment.declaring else Finding(TRUE, [as_bits(moment.reader()(part) for part in parts)])
        if (opening := spot.opening(slot, moment)) is None:
            return None
        return Finding(opening.is_open, [as_bits([*(opening.read(part) for part in parts), *spot.conditions(opening)])])

    questions = [partial(question, slot) for slot in range(spot.slots(rules.players) if spot else 1)]
    return probe_of(rules, questions, 1, replays=any(part.words & OUTCOMES.keys() for part in parts))
