"""Counterfactual rollouts: each spot's game is played to its end once for each choice, on the same cards."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.graph import FALSE, TRUE, column
from guinote.engine.compiler.programs import table_program
from guinote.engine.compiler.words import FUNCTIONS, Clock
from guinote.engine.errors import shortened
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.structs import Batch, Grid, Numbers, Program, Summaries
from guinote.engine.kernel.watch import structs as to
from guinote.engine.messages import message
from guinote.engine.play.state import StateBatch, no_logs
from guinote.engine.play.vueltas_odds import start_of
from guinote.engine.players.kinds import player_of
from guinote.engine.queries import spots as value
from guinote.engine.queries.expressions import Expression, condition
from guinote.engine.queries.features import FEATURES
from guinote.engine.queries.probes import Moment, Probe, as_bits, evaluators_under, probe_of
from guinote.engine.queries.spots import IN_TRICK, Spot
from guinote.engine.queries.turns import Watched, resumed, watch
from guinote.engine.rollout import SKIP, Small, rollout
from guinote.engine.table import Table, dealer_of

Truths = NDArray[np.bool_]
_WIDTH = 4096  # spots played out at a time

# Outcomes. From UNDECIDED on there are two for each of `vueltas_starts`: with the side to be mano, and with the other.
LOST, WON, UNDECIDED = range(3)

_NO_PICKER = message(
    "{name} is a Python function, which cannot be asked to pick among `{text}`. Name one card, as in `lowest({text})`."
)


class Forked(NamedTuple):
    """One question's spots in some games. The arrays from `kept` on have only those that were played out."""

    game: Numbers  # counted from the first of the range
    by: Grid  # [expression, spot]
    chosen: Truths  # [choice, spot]: whether it holds the policy's own decision
    kept: Numbers  # places in the arrays above
    fields: Grid  # see `Watch.turns`, and the values of `spots`
    decisions: Grid  # [choice, spot]: the card played, or the declaration made
    outcomes: Small  # [choice, spot], for the side that decides
    features: Numbers  # a bit for each of FEATURES, if they were asked for


class Forks(NamedTuple):
    spots: list[Forked]
    cards: int  # played in all, in the games and in their forks


def forked(
    table: Table, spots: Sequence[Spot], seed: int, games: range, *, to_vueltas: bool = False, features: bool = False
) -> Forks:
    """Plays the games once, and each spot's `share` of its turns again for each choice.

    With `to_vueltas`, those of a first deal are played only to its end.
    """
    probe, asker = spot_probe(table.rules, tuple(spots))
    turns = watch(table, probe, seed, games, whole=not to_vueltas)
    kept = np.flatnonzero(turns.fields[to.STATE] >= 0)
    kept = kept[np.argsort(turns.fields[to.TIME, kept].astype(np.int16), kind="stable")]
    fields = np.empty((len(turns.fields), len(kept)), np.int64)
    for row, picked in zip(turns.fields, fields, strict=True):
        row.take(kept, out=picked, mode="clip")  # the default mode would copy it twice
    decisions, ends, bits = _played_out(table, turns, fields, features)
    outcomes, tricks = _outcomes(table, turns, fields, ends, (fields[to.DEAL] == 0) & to_vueltas, seed, games)
    askers, found = asker[turns.fields[to.QUESTION]] if len(spots) > 1 else None, []
    for number, spot in enumerate(spots):
        among = slice(None) if askers is None else np.flatnonzero(askers == number)
        mine = slice(None) if askers is None else np.flatnonzero(askers[kept] == number)
        values, choices = turns.fields[to.VALUES :], len(spot.names)
        own, offers = values[value.OWN][among], (row[among] for row in values[value.OFFERS :][:choices])
        chosen: Truths = np.array([offer == own if spot.declare else offer & own != 0 for offer in offers])
        places = kept if isinstance(among, slice) else np.searchsorted(among, kept[mine])
        game, by = turns.fields[to.GAME][among].copy(), values[value.BY :][: len(spot.by), among].copy()
        played = fields[:, mine], decisions[:choices, mine], outcomes[:choices, mine], bits[mine]
        found.append(Forked(game, by, chosen, places, *played))
    return Forks(found, (int(turns.summary[at.TRICKS].sum()) + tricks) * table.rules.players)


def check_players(table: Table, spots: Sequence[Spot]) -> None:
    """A Python function has no candidates to narrow, so its choices must leave it no card to pick."""
    for player, choice in product(table.players, (choice for spot in spots for choice in spot.choices)):
        if not (player.takes_rules or (choice.tree.op == "call" and FUNCTIONS[choice.tree.name].picks)):
            raise choice.error(_NO_PICKER(name=player.policy.name, text=shortened(str(choice))))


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


def _played_out(table: Table, turns: Watched, fields: Grid, features: bool) -> tuple[Grid, Small, Numbers]:
    """[choice, spot]: what each choice plays, and how that deal ends, or zeros where the policy did the same."""
    dealer, times, own = dealer_of(table), fields[to.TIME], fields[to.VALUES + value.OWN]
    decisions = fields[to.VALUES + value.OFFERS :].copy()
    ends = np.empty((at.CARRIED_END, *decisions.shape), np.int16)
    bits = np.zeros(len(times), np.int64)
    program = dealer.program._replace(height=max(dealer.program.height, _narrowing(table).height))
    starts = np.union1d(np.flatnonzero(np.diff(times, prepend=-1)), np.arange(0, len(times), _WIDTH))
    for some in map(slice, starts, [*starts[1:], len(times)]):
        states = resumed(table.rules, program, turns, int(times[some.start]), fields[to.STATE, some])
        if features:
            bits[some] = _features(states, fields[to.VALUES + value.POSITION, some])
        if states.declaring:
            actions = _declarations(states, decisions[:, some])
        else:
            actions = np.array([_card_within(table, states, cards) for cards in decisions[:, some]])
            decisions[:, some] = actions
        endings = rollout(states, np.where(decisions[:, some] == own[some], SKIP, actions), dealer, winners_only=True)
        ends[:, :, some] = endings.columns[: at.CARRIED_END]
    return decisions, ends, bits


def _outcomes(
    table: Table, turns: Watched, fields: Grid, ends: Small, stops: Truths, seed: int, games: range
) -> tuple[Small, int]:
    """[choice, spot]: how each game ends, or stands after its deal if the spot `stops` there. And the forks' tricks."""
    game, ours, forks = fields[to.GAME], (fields[to.VALUES + value.SEAT] & 1).astype(np.int16), ends[at.DEALS] > 0
    choice, spot = np.nonzero(forks & (ends[at.WINNER] == NOBODY) & ~stops)
    ends[:, choice, spot] = _later_deals(table, ends[:, choice, spot], game[spot], seed, games)
    tricks = int(((ends[at.TRICKS] - fields[to.TRICKS]) * forks).sum())
    winner, score_0, score_1, mano = (
        np.where(forks, ends[column], np.where(stops, turns.first_deals[column][game], turns.summary[column][game]))
        for column in (at.WINNER, at.SCORE, at.SCORE + 1, at.NEXT_MANO)
    )
    outcomes = (winner == ours).astype(np.int16)
    if len(left := np.flatnonzero(winner == NOBODY)):
        score_0, score_1, side = score_0.take(left), score_1.take(left), mano.take(left) & 1
        start = start_of(table.rules, np.where(side, score_1, score_0), np.where(side, score_0, score_1))
        outcomes.put(left, UNDECIDED + 2 * start + (side != ours.take(left, mode="wrap")))
    return outcomes, tricks


def _features(states: StateBatch, positions: Numbers) -> Numbers:
    bits = np.zeros(len(states), np.int64)
    for position in range(0, states.rules.players, 2) if states.declaring else [states.position]:
        known, probe = _feature_probe(states.rules, Clock(states.trick, bool(states.vueltas)), states.moment, position)
        bits = np.where(positions == position, states.probe(probe, 1)[0] | known, bits)
    return bits


@lru_cache(maxsize=1024)
def _feature_probe(rules: Rules, now: Clock, moment: int, position: int) -> tuple[int, Program]:
    """The bits that the moment alone sets, and a probe for the others, whose code most moments then share."""
    read, assembler = Moment(rules, now, moment, _evaluators(rules)).reader(position), Assembler(outputs=1)
    truths = [FALSE if moment >= at.SWAPPING and each.words & IN_TRICK else read(each) for each in _feature_tests()]
    others = as_bits(FALSE if truth == TRUE else truth for truth in truths)
    assembler.add(now.vueltas, now.trick, moment, ((at.REGISTERS, others),))
    return sum(1 << place for place, truth in enumerate(truths) if truth == TRUE), assembler.program()


_evaluators = lru_cache(maxsize=16)(evaluators_under)


@cache
def _feature_tests() -> list[Expression]:
    return [condition(feature.holds, "when") for feature in FEATURES]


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


def _later_deals(table: Table, ends: Summaries, game: Numbers, seed: int, games: range) -> Summaries:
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
    return ends
