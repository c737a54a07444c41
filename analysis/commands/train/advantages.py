"""How much better than expected each decision turned out, less the luck of the cards dealt and drawn after it.

Luck moves a game far more than a card does, so it is most of the noise that the net has to learn through.
"""

from typing import NamedTuple

import numpy as np
import torch

from guinote.analysis.commands.train.features import FULL, Floats
from guinote.analysis.commands.train.model import Weights, product, vueltas_worth
from guinote.analysis.commands.train.self_play import UNCOUNTED, Decisions
from guinote.engine.game.card_sets import REYES, SOTAS
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.memory import trailing_zeros
from guinote.engine.kernel.structs import Grid, Numbers

_FIRST_DEAL = 20 * layout.SITUATIONS  # the situations of the vueltas come after these
_KINDS = 22  # of card: each rank, plain or trump, and one that completes a veinte or the cuarenta
_KEPT = 0.3  # the share of decisions that is learnt from
_SURPRISE, _DOUBT = 0.3, 0.25  # the least that a decision counts for in `importance_sample`


class VueltasStarts(NamedTuple):
    """The first decision of each later deal: what its critic sees, and the value once the cards are dealt."""

    rows: Numbers
    inputs: Floats
    values: Floats


def vueltas_starts(decisions: Decisions) -> VueltasStarts:
    vueltas, trick = np.divmod(decisions.tape[:, layout.TAPE_SITUATION] // layout.SITUATIONS, 20)
    rows = np.flatnonzero(~decisions.ends[:-1] & ((np.diff(vueltas) > 0) | (np.diff(trick) < 0))) + 1
    roots, signs = np.sqrt(decisions.needs[rows].clip(0)), 1 - 2 * decisions.tape[rows, layout.TAPE_SIDE]
    scores = signs * (roots[:, 1] - roots[:, 0]) / 2, roots.sum(1) / 6 - 2
    inputs = np.column_stack([*scores, decisions.shared[rows] / (4 * FULL), decisions.seating[rows]])
    return VueltasStarts(rows, inputs.astype(np.float32), decisions.values[rows])


def advantages_of(
    decisions: Decisions, starts: VueltasStarts, weights: Weights, per_point: float, decay: float
) -> Floats:
    """For each mover, by GAE, whose λ is `decay`. A deal ends at what the next one is worth undealt."""
    tape, ends = decisions.tape, decisions.ends.copy()
    signs = (1 - 2 * tape[:, layout.TAPE_SIDE]).astype(np.float32)
    ours = signs * decisions.values
    ahead = np.where(ends, 0, np.roll(ours, -1))
    if weights["vueltas.fitted"][0]:
        tensors = {name: torch.from_numpy(each) for name, each in weights.items()}
        ahead[starts.rows - 1] = signs[starts.rows] * vueltas_worth(tensors, torch.from_numpy(starts.inputs)).numpy()
        ends[starts.rows - 1] = True
    errors = (decisions.won + per_point * decisions.gained + ahead - ours).astype(np.float32)

    stock, in_vueltas = np.bitwise_count(tape[:, layout.TAPE_STOCK]), tape[:, layout.TAPE_SITUATION] >= _FIRST_DEAL
    draws = ~ends & (np.roll(stock, -1) != stock) & (np.roll(stock, -1) > 0)
    for rows in (np.flatnonzero(draws & each) for each in (in_vueltas, ~in_vueltas)):
        at_stake = signs[rows + 1] * np.maximum(1.2 - ours[rows] ** 2, 0.2)
        errors[rows] -= _explained(errors[rows], luck_of_draws(tape, rows + 1) * at_stake[:, None])
    # The critic knows no more of the score than the mover. Where that is uncounted, only the outcome prices a point.
    return signs * _discounted(errors, np.where(decisions.seating[:, UNCOUNTED], 1, decay) * ~ends)


def _explained(errors: Floats, luck: Floats) -> Floats:
    """A control variate, by ridge regression. The luck averages 0 whatever was played, so no card is favoured."""
    gram = product(luck.T, luck) + 10 * np.eye(_KINDS, dtype=np.float32)
    return product(luck, np.linalg.solve(gram, product(luck.T, errors)))


@njit(nogil=True)
def luck_of_draws(tape: Grid, rows: Numbers) -> Floats:
    """[row, kind of card]: what the mover's side took at the latest draw beyond its due, less what the other did."""
    luck = np.zeros((len(rows), _KINDS), np.float32)
    for at in range(len(rows)):
        row = tape[rows[at]]
        size, stock = 0, row[layout.TAPE_STOCK]
        while stock:
            size, stock = size + 1, stock & stock - 1
        for player in range(4):
            drawn, stock = row[layout.TAPE_DRAWN + player], row[layout.TAPE_STOCK]
            held = row[layout.TAPE_HANDS + player - 1 if player else layout.TAPE_PLANES] & ~drawn
            wanted = (held & REYES) >> 4 | (held & SOTAS) << 4
            while stock if drawn else 0:
                card, stock = trailing_zeros(stock), stock & stock - 1
                share, trump = (1 - 2 * (player & 1)) * ((drawn >> card & 1) - 1 / size), card & 3 == 3
                luck[at, card // 4 * 2 + trump] += share
                luck[at, _KINDS - 2 + trump] += share * (wanted >> card & 1)
    return luck


@njit(nogil=True)
def _discounted(errors: Floats, discounts: Floats) -> Floats:
    sums, later = np.empty_like(errors), 0.0
    for at in range(len(errors) - 1, -1, -1):
        sums[at] = later = errors[at] + discounts[at] * later
    return sums


def importance_sample(advantages: Floats, odds: Floats, dice: np.random.Generator) -> tuple[Numbers, Floats]:
    """The decisions to learn from, and for each how many it would stand for.

    One teaches little if the net was sure of its card, or if all went as expected.
    """
    worth = (np.abs(advantages) + _SURPRISE * advantages.std() + 1e-6) * (1 + _DOUBT - odds)
    chances = np.minimum(worth * (_KEPT / worth.mean()), 1)
    chances[chances.argmax()] = 1  # so that there is always one
    return np.flatnonzero(dice.random(len(chances)) < chances), 1 / chances
