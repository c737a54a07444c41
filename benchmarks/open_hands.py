"""Does solving endings with open hands advise better? python benchmarks/open_hands.py [POSITIONS [JUDGE...]].

In positions from `master`'s games, one card is chosen by playing each out, and one by solving the ending of the same
layouts. Where they differ, fresh layouts say what the solver claims for its card, and what that card really gains
when each judge plays on without seeing the others' hands.
"""

import sys
from itertools import count

import numpy as np

from guinote import Policy, Rules
from guinote.analysis.stats.estimates import critical
from guinote.engine.advice.exact import Minimax
from guinote.engine.advice.knowledge import knowledge_of
from guinote.engine.advice.trial import CHANCE, play_out, reached
from guinote.engine.kernel.layout import LANES
from guinote.engine.policy.naming import side
from guinote.engine.records.state import GameState
from guinote.engine.rollout import RolloutPolicy

MASTER = side("master")
CHOOSING, JUDGING = 256, 512  # layouts
# Players, the tricks asked about, and the first trick that is solved, all from 1.
STAGES = [(4, range(1, 5), 8), (4, range(5, 7), 8), (4, range(7, 10), 7), (2, range(10, 14), 15)]


def _positions(rules, tricks, rng):
    """From each game, the first turn with a choice from a random card of these tricks on."""
    for game in count():
        state = GameState.seeded(rules, seed=1, game=game)
        step = rng.integers((tricks.start - 1) * rules.players, (tricks.stop - 1) * rules.players)
        while len(state.deals) == 1 and state.winner is None and state.batch.trick + 1 < tricks.stop:
            if state.batch.cards_played >= step and len(state.legal) > 1:
                kernel = dict(zip(state.cards.names, count()))
                yield knowledge_of(state, state.to_move), [kernel[card] for card in state.legal]
                break
            state.apply(state.suggestion(MASTER))


def _solved(known, policy, layouts, cards, first_solved):
    chances = np.zeros(len(cards))
    for first in range(0, len(layouts.keys), LANES):
        before = reached(known, policy.dealer.program, layouts.rows(slice(first, first + LANES)), [])
        minimax = Minimax.of(before, policy.odds[0], policy.silent)
        for number, card in enumerate(cards):
            block = before.copy()
            block.step(1 << card)
            while not block.ended and (block.declaring or block.trick + 1 < first_solved):
                block.step()
            chances[number] += minimax.now(block, np.ones(len(block), bool)).sum() / len(layouts.keys)
    return 1 - chances if known.seat % 2 else chances


def _played(known, policy, layouts, cards):
    return play_out(known, policy, layouts, [], [1 << card for card in cards], solved=False)[:, CHANCE].mean(axis=1)


def gains(players, tricks, first_solved, positions, judges):
    """[position, claim and then each judge]: what the solver's card gains on the other, where they differ."""
    rules, rng, found = Rules.preset("aragon", players=players), np.random.default_rng(1), []
    policy = RolloutPolicy(rules, MASTER)
    for _, (known, cards) in zip(range(positions), _positions(rules, tricks, rng), strict=False):
        layouts = known.layouts(rng, CHOOSING)
        solved, played = _solved(known, policy, layouts, cards, first_solved), _played(known, policy, layouts, cards)
        # Each method breaks its ties by the other, so that they differ only where they disagree.
        both = [cards[np.lexsort(keys)[-1]] for keys in ((solved, played), (played, solved))]
        if both[0] != both[1]:
            fresh = known.layouts(rng, JUDGING)
            claim = _solved(known, policy, fresh.rows(slice(CHOOSING)), both, first_solved)
            judged = [_played(known, RolloutPolicy(rules, judge), fresh, both) for judge in judges]
            found.append(np.diff([claim, *judged])[:, 0])
    return np.array(found).reshape(-1, 1 + len(judges))


def main(positions="250", *judges):
    judges = {name: side(name) for name in judges} or {
        "master-b": side(Policy.from_toml('net = "master-b"')),
        "expert": side("expert"),
    }
    print(f"| players | tricks | solved from | another card | claimed | {' | '.join(judges)} |")
    for players, tricks, first_solved in STAGES:
        found = 100 * gains(players, tricks, first_solved, int(positions), judges.values())
        halves = critical(len(found)) * found.std(axis=0, ddof=1) / len(found) ** 0.5
        figures = " | ".join(
            f"{mean:+z.1f} ± {half:.1f}" for mean, half in zip(found.mean(axis=0), halves, strict=True)
        )
        share = len(found) / int(positions)
        print(f"| {players} | {tricks[0]} to {tricks[-1]} | {first_solved} | {share:.0%} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
