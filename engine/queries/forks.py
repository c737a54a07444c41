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
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.structs import Batch, Grid, Numbers, Program, Summaries
from guinote.engine.kernel.watch import structs as to
from guinote.engine.messages import message
from guinote.engine.play.state import StateBatch, no_logs
from guinote.engine.players.kinds import player_of
from guinote.engine.queries import spots as value
from guinote.engine.queries.probes import Probe, probe_of
from guinote.engine.queries.spots import Spot
from guinote.engine.queries.turns import Turns, resumed, watch
from guinote.engine.rollout import SKIP, rollout
from guinote.engine.table import Table, dealer_of

Truths = NDArray[np.bool_]
_WIDTH = 4096  # spots played out at a time


class Forked(NamedTuple):
    """One question's spots in some games. The arrays from `kept` on have only those that were played out."""

    game: Numbers  # counted from the first of the range
    by: Numbers
    chosen: Truths  # [choice, spot]: whether it holds the policy's own decision
    kept: Numbers  # places in the arrays above
    fields: Grid  # see `Watch.turns`, and the values of `spots`
    decisions: Grid  # [choice, spot]: the card played, or the declaration made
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
    decisions, ends = _played_out(table, turns, fields)
    forks = np.flatnonzero(ends[at.DEALS])
    spot, ends = forks % len(kept), ends.reshape(len(ends), -1)[:, forks]
    _play_later_deals(table, ends, fields[to.GAME][spot], seed, games)
    winners = np.tile(turns.summary[at.WINNER][fields[to.GAME]], (len(decisions), 1))
    winners.ravel()[forks], tricks = ends[at.WINNER], int(ends[at.TRICKS].sum() - fields[to.TRICKS][spot].sum())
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


def _played_out(table: Table, turns: Turns, fields: Grid) -> tuple[Grid, NDArray[np.int16]]:
    """[choice, spot]: what each choice plays, and how that deal ends; or zeros, where the policy did the same."""
    dealer, times, own = dealer_of(table), fields[to.TIME], fields[to.VALUES + value.OWN]
    decisions = fields[to.VALUES + value.OFFERS :].copy()
    ends = np.empty((at.CARRIED_END, *decisions.shape), np.int16)
    starts = np.union1d(np.flatnonzero(np.diff(times, prepend=-1)), np.arange(0, len(times), _WIDTH))
    for some in map(slice, starts, [*starts[1:], len(times)]):
        states = resumed(table, turns, int(times[some.start]), fields[to.STATE, some])
        if states.declaring:
            actions = _declarations(states, decisions[:, some])
        else:
            actions = decisions[:, some] = [_card_within(table, states, cards) for cards in decisions[:, some]]
        endings = rollout(states, np.where(decisions[:, some] == own[some], SKIP, actions), dealer)
        ends[:, :, some] = endings.columns[: at.CARRIED_END]
    return decisions, ends


def _declarations(states: StateBatch, offers: Grid) -> Grid:
    """Yes makes it, in place of any that may not go with it. The other declarations are left to the policy."""
    asked, own = offers[0], states.actions()
    return np.where(offers, asked | own & states.legal_actions(made=asked), own & ~asked)


def _card_within(table: Table, states: StateBatch, cards: Numbers) -> Numbers:
    """What the policy plays when it has only these cards to pick from."""
    states[at.CANDIDATES] = cards
    states.run(_narrowing(table))
    chosen, overrule = states.actions(), dealer_of(table).overrule
    if overrule and len(rows := np.flatnonzero(np.bitwise_count(cards) > 1)):
        asked = states.take(rows)
        asked.candidates = cards[rows]
        overrule(asked)
        chosen[rows] = asked.actions()
    return chosen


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
            dealer_of(table).deal(Batch(seed, games.start, 0, deal, summary), places, no_logs(len(places)))
            for carried, row in zip(ends, summary, strict=False):
                carried[forks] = row[places]
