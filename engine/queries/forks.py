"""Counterfactual rollouts: each spot's game is played to its end once for each choice, on the same cards."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.graph import column
from guinote.engine.compiler.programs import table_program
from guinote.engine.compiler.words import FUNCTIONS
from guinote.engine.errors import shortened
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.forks import playing_on, structs as to
from guinote.engine.kernel.forks.structs import Paused, Summaries
from guinote.engine.kernel.structs import Batch, Grid, Numbers, Program, new_block
from guinote.engine.messages import message
from guinote.engine.play.block import NO_LOG
from guinote.engine.players.kinds import player_of
from guinote.engine.queries import spots as value, stepped_forks
from guinote.engine.queries.probes import Probe, probe_of
from guinote.engine.queries.spots import Spot
from guinote.engine.queries.turns import Turns, no_logs, unlogged_program, watch
from guinote.engine.table import Table, dealer_of

Truths = NDArray[np.bool_]


class Forked(NamedTuple):
    """One question's spots in some games. The arrays from `kept` on have only those that were played out."""

    game: Numbers  # counted from the first of the range
    by: Numbers
    chosen: Truths  # [choice, spot]: whether it holds the policy's own decision
    kept: Numbers  # places in the arrays above
    fields: Grid  # see `Watch.turns`, and the values of `spots`
    decisions: Grid  # [choice, spot]: the card played, or the declarations made
    won: Truths  # [choice, spot], by the side that decides


class Forks(NamedTuple):
    spots: list[Forked]
    cards: int  # played in all, in the games and in their forks


def forked(table: Table, spots: Sequence[Spot], seed: int, games: range) -> Forks:
    """Plays the games once, and each spot's `share` of its turns again for each choice."""
    probe, asker = spot_probe(table.rules, tuple(spots))
    turns = watch(table, probe, seed, games)
    kept = np.flatnonzero(turns.fields[to.STATE] >= 0)
    kept = kept[np.argsort(turns.fields[to.TIME, kept].astype(np.int16), kind="stable")]
    fields = np.empty((len(turns.fields), len(kept)), np.int64)
    for row, picked in zip(turns.fields, fields, strict=True):
        row.take(kept, out=picked, mode="clip")  # the default mode would copy it twice
    decisions = _decisions(table, spots, turns, fields)
    winners, tricks = _winners(table, turns, fields, decisions, seed, games)
    won = winners == fields[to.VALUES + value.SEAT] & 1
    cards = (int(turns.summary[at.TRICKS].sum()) + tricks) * table.rules.players
    askers, found = asker[turns.fields[to.QUESTION]] if len(spots) > 1 else None, []
    for number, spot in enumerate(spots):
        among = slice(None) if askers is None else np.flatnonzero(askers == number)
        mine = slice(None) if askers is None else np.flatnonzero(askers[kept] == number)
        values, choices = turns.fields[to.VALUES :], len(spot.names)
        own, offers = values[value.OWN][among], (row[among] for row in values[value.OFFERS :][:choices])
        chosen = np.array([offer == own if spot.declare else offer & own != 0 for offer in offers])
        places = kept if isinstance(among, slice) else np.searchsorted(among, kept[mine])
        noted = turns.fields[to.GAME][among].copy(), values[value.BY][among].copy(), chosen
        found.append(Forked(*noted, places, fields[:, mine], decisions[:choices, mine], won[:choices, mine]))
    return Forks(found, cards)


def check_players(table: Table, spots: Sequence[Spot]) -> None:
    """A Python function has no candidates to narrow, so its choices must leave it no card to pick."""
    for player, choice in product(table.players, (choice for spot in spots for choice in spot.choices)):
        if not (player.takes_rules or (choice.tree.op == "call" and FUNCTIONS[choice.tree.name].picks)):
            raise choice.error(
                message(
                    "{name} is a Python function, which cannot be asked to pick among `{text}`. Name one card, as in "
                    "`lowest({text})`.",
                    name=player.policy.name,
                    text=shortened(str(choice)),
                )
            )


@lru_cache(maxsize=64)
def spot_probe(rules: Rules, spots: tuple[Spot, ...]) -> tuple[Probe, Numbers]:
    """The probe, and the number of the spot that each of its questions belongs to."""
    choices = max(len(spot.names) for spot in spots)
    questions = [spot.questions(rules.players, choices) for spot in spots]
    probe = probe_of(rules, [question for own in questions for question in own], value.OFFERS + choices)
    return probe, np.repeat(np.arange(len(spots)), list(map(len, questions)))


@lru_cache(maxsize=32)
def _narrowing(table: Table) -> Program:
    first, second = (tuple(player_of(policy).strategy for policy in side.policies) for side in table.sides)
    return table_program(table.rules, (first, second), within=lambda *_: column(at.CANDIDATES))


def _paused(turns: Turns, fields: Grid, which: Numbers | slice) -> Paused:
    return Paused(turns.columns, turns.states, fields[to.STATE][which], fields[to.TIME][which])


def _decisions(table: Table, spots: Sequence[Spot], turns: Turns, fields: Grid) -> Grid:
    """[choice, spot]: what the policy plays from each set, or the declarations offered."""
    decisions = fields[to.VALUES + value.OFFERS :].copy()
    if not all(spot.declare for spot in spots):
        mixed = any(spot.declare for spot in spots)
        at_cards = np.flatnonzero(fields[to.TIME] % at.MOMENTS < at.SWAPPING) if mixed else slice(None)
        program, cards = _narrowing(table), np.ascontiguousarray(decisions[:, at_cards])
        paused = _paused(turns, fields, at_cards)
        if table.slow:
            stepped_forks.choose_within(dealer_of(table), program, paused, cards)
        else:
            entry(playing_on.choose_within)(new_block(program.height), program, settings_of(table.rules), paused, cards)
        decisions[:, at_cards] = cards
    return decisions


def _winners(
    table: Table, turns: Turns, fields: Grid, decisions: Grid, seed: int, games: range
) -> tuple[NDArray[np.int16], int]:
    """[choice, spot]: the side that wins. And the tricks that it took: the same decision is not played out twice."""
    new = decisions != fields[to.VALUES + value.OWN]
    twins = [(one, later, decisions[one] == decisions[later]) for later in range(len(new)) for one in range(later)]
    for _, later, same in twins:
        new[later] &= ~same
    forks = np.flatnonzero(new.T)
    spot = forks // len(new)
    places = (forks - spot * len(new)) * new.shape[1] + spot  # in [choice, spot]
    ends = _deals_ended(table, _paused(turns, fields, spot), decisions.take(places))
    _play_later_deals(table, ends, fields[to.GAME][spot], seed, games)
    winners = np.tile(turns.summary[at.WINNER][fields[to.GAME]], (len(new), 1))
    winners.ravel()[places] = ends[at.WINNER]
    for one, later, same in twins:
        np.copyto(winners[later], winners[one], where=same)
    return winners, int(ends[at.TRICKS].sum() - fields[to.TRICKS][spot].sum())


def _deals_ended(table: Table, paused: Paused, decisions: Numbers) -> Summaries:
    ends, dealer = np.empty((at.CARRIED_END, len(decisions)), np.int16), dealer_of(table)
    if table.slow:
        stepped_forks.play_on(dealer, paused, decisions, ends)
    else:
        program = unlogged_program(table)
        block = new_block(program.height)
        entry(playing_on.play_on)(block, program, settings_of(table.rules), paused, decisions, ends, NO_LOG)
    return ends


def _play_later_deals(table: Table, ends: Summaries, game: Numbers, seed: int, games: range) -> None:
    """A summary has one place for each game, whose number gives its shuffles. So a game's forks take turns in it."""
    summary, holder = np.zeros((at.SUMMARY_END, len(games)), np.int16), np.empty(len(games), np.int64)
    while len(waiting := np.flatnonzero(ends[at.WINNER] == NOBODY)):
        deal = int(ends[at.DEALS][waiting].min())
        waiting = waiting.compress(ends[at.DEALS][waiting] == deal)
        while len(waiting):
            places = game[waiting]
            holder[places] = waiting
            seated = holder[places] == waiting
            forks, waiting = waiting.compress(seated), waiting.compress(~seated)
            places = game[forks]
            for carried, row in zip(ends, summary, strict=False):
                row[places] = carried[forks]
            dealer_of(table).deal(Batch(seed, games.start, 0, deal, summary), places, no_logs(places))
            for carried, row in zip(ends, summary, strict=False):
                carried[forks] = row[places]
