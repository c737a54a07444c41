"""What happens in first deals when everyone plays alike: one experiment, which several reports draw on."""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import Estimate, proportion
from guinote.analysis.stats.samples import Counts, Measures, Sample
from guinote.engine.game.card_sets import BRESCAS, TRUMPS
from guinote.engine.game.cards import TRUMP_SUIT
from guinote.engine.play.deal_arrays import Array, Deals
from guinote.engine.play.traces import Trace
from guinote.engine.table import Table, trace
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import Study

SHARE = 1 / 8
SUITS_OF = {"cuarenta": slice(TRUMP_SUIT, None), "veinte": slice(TRUMP_SUIT)}
MANY_TRUMPS = 5  # and more are counted with them


class FirstDeals(NamedTuple):
    """Each game's summary, and its first deal card by card."""

    games: Games
    deals: Deals


def first_deals(table: Table, seed: int, games: range, mano: int) -> FirstDeals:
    """A `source` for experiments that look inside the first deal."""
    summary, whole = trace(table, seed, games, mano)
    rows = np.flatnonzero(whole.deal == 0)
    first = Trace(**{column.name: getattr(whole, column.name)[rows] for column in fields(whole)})
    return FirstDeals(summary, Deals(first, table.rules))


def by_side(sets: Array) -> Array:
    """[n, 2]: the cards of both partners together, from a set for each seat."""
    return np.asarray(np.bitwise_or.reduce(sets.reshape(len(sets), -1, 2), axis=1))


def census(study: Study) -> dict[Setting, Sample]:
    """The census of each cell of the grid."""
    experiments = {
        setting: Experiment((setting.table(),), _count, duplicate=False, source=first_deals)
        for setting in study.grid.settings
    }
    return study.run(experiments, SHARE)


def sung_by_trick(sample: Sample, cante: str) -> dict[int, Estimate]:
    """Of the deals in which this cante is sung, the share in which that has happened by each trick."""
    so_far = np.cumsum(sample.counts[f"{cante}_trick"])
    return {trick: proportion(int(count), int(so_far[-1])) for trick, count in enumerate(so_far, 1)}


def ultimas_by_trumps(sample: Sample, *, top: bool, fewest: int) -> dict[int, Estimate]:
    """A side's chance of the últimas by its trumps as the arrastre begins, where that happened `fewest` times."""
    return {
        trumps: proportion(taken, missed + taken)
        for trumps, (missed, taken) in enumerate(sample.counts["ultimas"][int(top)])
        if missed + taken >= fewest
    }


def _count(played: FirstDeals) -> Measures:
    games, deals = played
    singers = {"cuarenta_won": games["cuarenta"] == games["winner"]}
    return {**_cantes(deals), **singers, **_top_trumps(games, deals), **_ultimas(games, deals)}


def _cantes(deals: Deals) -> Measures:
    measures: dict[str, Array | Counts] = {}
    held, sung = np.asarray(deals.pairs_held.any(axis=1)), deals.singer >= 0
    for cante, suits in SUITS_OF.items():
        by_trick = np.asarray((deals.trace.cantes[..., suits] >= 0).any(axis=2))
        some = np.asarray(by_trick.any(axis=1))
        measures[f"{cante}_sung"] = some
        measures[f"{cante}_held"] = held[:, suits].sum(axis=1)
        measures[f"{cante}_unsung"] = (held & ~sung)[:, suits].sum(axis=1)
        measures[f"{cante}_trick"] = Counts(np.bincount(by_trick[some].argmax(axis=1), minlength=by_trick.shape[1]))
    return measures


def _top_trumps(games: Games, deals: Deals) -> Measures:
    """Whether one side came to hold both the As and the Tres of trumps, and whether it won."""
    both = BRESCAS & TRUMPS
    has_both = by_side(np.bitwise_or.reduce(deals.hands, axis=1)) & both == both
    return {"top_trumps": has_both.any(axis=1), "top_trumps_won": has_both[np.arange(len(has_both)), games["winner"]]}


def _ultimas(games: Games, deals: Deals) -> Measures:
    """Sides, counted by whether they held the top trump, by their trumps, and by whether they took the últimas."""
    trumps = by_side(deals.at_arrastre) & TRUMPS
    counted = (games["ultimas"] >= 0) & trumps.any(axis=1)
    shape = (2, MANY_TRUMPS + 1, 2)
    top = trumps > trumps[:, ::-1]  # of two sets, the one with the highest card is the larger number
    took = games["ultimas"][:, None] == np.arange(2)
    cell = np.ravel_multi_index((top, np.minimum(np.bitwise_count(trumps), MANY_TRUMPS), took), shape)
    return {
        "ultimas": Counts(np.bincount(cell[counted].ravel(), minlength=np.prod(shape)).reshape(shape)),
        "top": counted,
        "top_takes": counted & (top & took).any(axis=1),
    }
