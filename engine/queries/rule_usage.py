"""Coverage of a policy: how often each rule applies, and how often it changes the card."""

from functools import lru_cache

import numpy as np

from guinote.engine.compiler.graph import FALSE, TRUE, Value, apply, equal
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.words import Clock
from guinote.engine.game.rules import Rules
from guinote.engine.kernel import opcodes as op
from guinote.engine.kernel.structs import Grid, Program
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import overlaid
from guinote.engine.queries.expressions import card_chosen
from guinote.engine.table import Table, dealer_of


def rule_usage(table: Table, seed: int, games: range, mano: int = 0) -> dict[str, Grid]:
    """For side 0, in each game: its `decisions`, and for each rule `[rule, game]` those it `applied` to and `changed`.

    A rule applies when it is reached, its `when` holds and it names a candidate. It changes the card when the policy
    without it would have played another there.
    """
    strategy = table.players[0].strategy
    probe, rules = _probe(strategy, table.rules), len(strategy.plays)
    counts = np.zeros((len(games), 1 + 2 * rules), np.int64)
    dealer = dealer_of(table)
    # A probe does not run the net, so over one, the policy without each rule is asked for its card.
    lessened = [_without(table, play.name) for play in strategy.plays] if strategy.nets else []

    def watch(block: StateBatch) -> None:
        if not block.declaring:
            lanes = block.rows_of(side=0)
            truths = block.probe(probe, 1 + 2 * rules)
            found = -truths.T[lanes]
            for rule, program in enumerate(lessened):
                if len(rows := np.flatnonzero(found[:, 1 + rule])):
                    asked = block.take(lanes[rows])
                    found[rows, 1 + rules + rule] = asked.under(program).actions() != asked.actions()
            counts[block.games[lanes] - games.start] += found
        if dealer.overrule:
            dealer.overrule(block)

    Dealer(dealer.rules, dealer.program, watch).play(seed, games, mano)
    return {"decisions": counts[:, 0], "applied": counts.T[1 : 1 + rules], "changed": counts.T[1 + rules :]}


@lru_cache(maxsize=64)
def _without(table: Table, rule: str) -> Program:
    (policy,), rival = table.sides[0].policies, table.sides[1]
    return dealer_of(Table(table.rules, (Side((overlaid(policy, {"without": [rule]}, policy.name),)), rival))).program


@lru_cache(maxsize=8)
def _probe(strategy: Strategy, rules: Rules) -> Program:
    mover = lowering_of(strategy, rules)

    def truths(now: Clock, position: int) -> list[Value]:
        applied, changed = [FALSE] * len(strategy.plays), [FALSE] * len(strategy.plays)
        reached, card = ~apply(op.ANY, mover.slip(now, position)), card_chosen(mover.choice(now, position))
        for rule, play, cards in mover.reach(now, position)[0]:
            applied[rule] = reached & apply(op.ANY, cards)
            changed[rule] = ~equal(card, card_chosen(mover.choice(now, position, without=rule)))
            if play.picker:
                reached &= ~applied[rule]
        return [TRUE, *applied, *changed]

    return probe_program(rules, truths)
