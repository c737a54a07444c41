"""Prices: each legal card of each of a side's turns is played out, and noted with all that a rule could ask there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from guinote.analysis.commands.distil.grammar import ACTIONS, FACTS, LIMITS, NOUNS, SITUATIONS
from guinote.analysis.parallel.pools import stop_if_abandoned
from guinote.analysis.parallel.runner import Runner
from guinote.engine.compiler.checker import check_expression
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.graph import Value
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Expr, Kind, PlayRule
from guinote.engine.compiler.words import FUNCTIONS, Clock
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.insertion.gains import AVOID, LOWEST, Prices, Sets
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.messages import Text
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import Policy
from guinote.engine.rollout import SKIP, RolloutPolicy, rollout
from guinote.engine.table import Table, dealer_of

WIN = 250  # as a price
WORDS = tuple(dict.fromkeys(["hand", "plain", *(noun.text for noun in NOUNS), *(limit.cards for limit in LIMITS)]))
_BATCH = 4_096  # shuffles


class PricedTurns(NamedTuple):
    """A row a turn. Sets have a bit for each legal card, from the lowest, and so have the columns of `prices`."""

    words: Sets  # those of WORDS
    own: Sets  # the cards of each of the policy's own rules where it applies, then the card played if none picks
    prices: Prices
    situations: Numbers  # a bit for each of SITUATIONS
    facts: Numbers  # a bit for each of FACTS, and one above them that is always set

    @classmethod
    def joined(cls, parts: Sequence["PricedTurns"]) -> "PricedTurns":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def action_of(play: PlayRule) -> int:
    """Of any other picker, `own` holds only the card that it picks."""
    return AVOID if play.picker is None else ACTIONS.index(play.picker) if play.picker in ACTIONS else LOWEST


def priced_turns(
    policy: Policy, played: Table, played_on: Table, games: int, seed: int, runner: Runner, label: Text
) -> PricedTurns:
    """Side 0's turns in games at one table, as `policy` would see them, priced by rollouts at another."""
    task = partial(_priced, policy, played, played_on, seed)
    chunks = runner.map(task, -(-games // 2), [played, played_on], label, largest=_BATCH)
    return PricedTurns.joined([turns for _, turns in chunks])


def _priced(policy: Policy, played: Table, played_on: Table, seed: int, shuffles: range) -> PricedTurns:
    dealer, found = dealer_of(played), list[PricedTurns]()

    def price(states: StateBatch) -> None:
        stop_if_abandoned()
        if dealer.overrule:
            dealer.overrule(states)
        if not states.declaring:
            rows = states.rows_of(0)
            if len(rows := rows[np.bitwise_count(states.legal_actions()[rows]) > 1]):
                found.append(_noted(states.take(rows), policy, dealer_of(played_on)))

    for mano in range(2):
        Dealer(played.rules, dealer.program._replace(reads=-1), price).play(seed, shuffles, mano)
    return PricedTurns.joined(found)


def _noted(states: StateBatch, policy: Policy, dealer: Dealer) -> PricedTurns:
    """Leaves out the turns at which every card comes to the same."""
    cards, left = np.zeros((states.rules.hand_size, len(states)), np.int64), states.legal_actions()
    for card in cards:
        card[:] = left & -left
        left = left & ~card
    chances = rollout(states, np.where(cards, cards, SKIP), dealer, winners_only=True).chances(_odds(states.rules))
    prices = np.where(cards, np.rint(WIN * (chances - 0.5)), 0).astype(np.int8)
    rows = np.flatnonzero(((prices != prices[0]) & (cards != 0)).any(axis=0))
    program, values = _probe(policy, states.rules)
    situations, facts, *sets = states.probe(program, values)[:, rows]
    states.run(_without_rules(policy, states.rules))
    bits = _renumbered(np.array([*sets, states.actions()[rows]]), cards[:, rows])
    return PricedTurns(bits[:, : len(WORDS)], bits[:, len(WORDS) :], prices.T[rows], situations, facts)


def _renumbered(sets: Grid, cards: Grid) -> Sets:
    """[turn, set], from [set, turn]: with a bit for each of a turn's `cards`."""
    bits = np.zeros(sets.shape, np.int16)
    for number, card in enumerate(cards):
        bits |= (sets & card != 0).astype(np.int16) << number
    return bits.T


def _odds(rules: Rules) -> Grid:
    return RolloutPolicy(rules, _quick_player()).odds[0]


@cache
def _quick_player() -> Side:
    return side("expert")


@lru_cache(maxsize=8)
def _without_rules(policy: Policy, rules: Rules) -> Program:
    bare = Side((replace(policy, _recipe=replace(policy._recipe, rules=(), worlds=0)),))
    return dealer_of(Table(rules, (bare, bare))).program


@cache
def _checked(text: str, kind: Kind) -> Expr:
    return check_expression(Source(text, text), kind)


@lru_cache(maxsize=8)
def _probe(policy: Policy, rules: Rules) -> tuple[Program, int]:
    """Gives the situations, the facts, WORDS and the policy's own rules; and how many those are."""
    plays = policy._strategy.plays

    def values(now: Clock, position: int) -> list[Value]:
        evaluator = lowering_of(policy._strategy, rules).at(now, position)
        me = evaluator.me

        def bits(texts: Sequence[str]) -> Value:
            truths = (evaluator.value(_checked(text, Kind.TRUTH), now) & 1 << bit for bit, text in enumerate(texts))
            return reduce(Value.__or__, truths)

        def named(play: PlayRule) -> Value:
            cards = me.legal & evaluator.value(play.when, now) & evaluator.value(play.cards, now)
            return cards if play.picker in (None, *ACTIONS) else FUNCTIONS[str(play.picker)].of(me, cards, play.salt)

        situations, facts = [each.text for each in SITUATIONS], [*(fact.text for fact, _ in FACTS), "true"]
        words = [evaluator.value(_checked(text, Kind.SET), now) for text in WORDS]
        return [bits(situations), bits(facts), *words, *map(named, plays)]

    return probe_program(rules, values), 2 + len(WORDS) + len(plays)
