"""Tables of the chance of winning the vueltas, so that a rollout can end with its deal. They are kept in the cache.

`vueltas_chances` is a quick, smooth estimate for any scores, by which search and advice choose. `vueltas_wins` plays
the real vueltas from each score that a first deal can leave, so that a measurement made with it has no bias.
"""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY, deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.cache import kept
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Batch, Grid, Numbers
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.play.driver import Dealer, Round
from guinote.engine.play.state import no_logs
from guinote.engine.play.traces import read_logs

_DEALS = 32_768
_SEED = 0x0DD5
_MOST_STARTS = 512  # of a table that is worth making


def vueltas_chances(dealer: Dealer, games: int = _DEALS) -> tuple[Grid, int]:
    """`[a, b]`: how often, of CERTAIN, mano's side scores `a` points before the other scores `b`; and of how many.

    One race serves every pair of needs: first deals are laid end to end until they hold twice the target.
    """
    rules = dealer.rules
    length, size = -(-2 * rules.target // deal_totals(settings_of(rules))[0]), rules.target + 2
    table = kept_table(dealer, f"races {games}", lambda: _raced(dealer, games, length))
    return table.reshape(size, size), games // length


def _raced(dealer: Dealer, games: int, length: int) -> Grid:
    rules = dealer.rules
    rounds: list[Round] = []
    dealer.play(_SEED, range(games), 0, rounds, deals=1)
    deals = Deals(read_logs(rounds, 0, rules.players), rules)
    trace = deals.trace

    gained = np.diff(deals.score, axis=1, prepend=0)
    declared = np.flatnonzero(trace.tute != NOBODY)
    gained[declared, trace.tricks[declared] - 1, trace.tute[declared] % 2] += rules.target

    races = games // length
    mano_changes_side = np.ones(games, int) if rules.next_dealer == "rotates" else trace.winner[:, -1] + 1
    changes = mano_changes_side[: races * length].reshape(races, length)
    theirs = ((changes.cumsum(axis=1) - changes) % 2 == 1)[:, :, None, None]
    gained = gained[: races * length].reshape(races, length, -1, 2)
    gained = np.where(theirs, gained[..., ::-1], gained).reshape(races, -1, 2)

    # A trick that takes mano's side from `before` to `after` wins it every race for a need between the two in which
    # the other side needs more than it has.
    size = rules.target + 2
    totals = gained.cumsum(axis=1)
    before, after, other = (
        np.minimum(points + 1, size - 1).ravel()
        for points in (totals[..., 0] - gained[..., 0], totals[..., 0], totals[..., 1])
    )
    corners = np.bincount(before * size + other, minlength=size**2) - np.bincount(after * size + other, None, size**2)
    wins = corners.reshape(size, size).cumsum(axis=0).cumsum(axis=1)
    return np.asarray(wins * CERTAIN // races)


@lru_cache(maxsize=32)
def vueltas_starts(rules: Rules) -> Grid:
    """[side, start]: the scores with which the vueltas can begin, mano's side first; or none, if they are too many."""
    scores = [
        (points, total - points)
        for total in deal_totals(settings_of(rules))
        for points in range(max(total - rules.target + 1, 0), min(total + 1, rules.target))
    ]
    return np.array(sorted(scores) if len(scores) <= _MOST_STARTS else [], np.int64).reshape(-1, 2).T


def start_of(rules: Rules, manos: NDArray[np.int16], others: NDArray[np.int16]) -> Numbers:
    """The places in `vueltas_starts` of these scores."""
    places, starts = np.zeros((rules.target, rules.target), np.int64), vueltas_starts(rules)
    places[tuple(starts)] = range(starts.shape[1])
    return np.asarray(places[manos, others])


def vueltas_wins(dealer: Dealer, games: range) -> Numbers:
    """How often mano's side wins from each of `vueltas_starts`, which these games take in turn."""
    starts = vueltas_starts(dealer.rules)
    start, summary = (
        np.arange(games.start, games.stop) % starts.shape[1],
        np.zeros((at.SUMMARY_END, len(games)), np.int16),
    )
    summary[at.WINNER], summary[at.SCORE : at.SCORE + 2], deal = NOBODY, starts[:, start], 0
    while len(waiting := np.flatnonzero(summary[at.WINNER] == NOBODY)):
        deal += 1
        dealer.deal(Batch(_SEED, games.start, 0, deal, summary), waiting, no_logs(len(waiting)))
    return np.bincount(start[summary[at.WINNER] == 0], minlength=starts.shape[1])


def kept_table(dealer: Dealer, name: str, make: Callable[[], Grid]) -> Numbers:
    """The numbers that `make` gives for a table's program and rules, flattened; from the cache, if it has them."""
    program, nets = dealer.program, dealer.program.nets
    if dealer.overrule:
        return make().ravel()
    key = [ascii((name, settings_of(dealer.rules))).encode(), Path(__file__).read_bytes()]
    key += (each.tobytes() for each in (program.code, program.entries, nets.weights, nets.seats, nets.settings))
    return np.frombuffer(kept(b"".join(key), lambda: make().astype(np.int64).tobytes()), np.int64).copy()
