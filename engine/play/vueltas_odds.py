"""A table of the chance of winning the vueltas from any score, so that search can play for the game."""

import numpy as np

from guinote.engine.game.scoring import NOBODY, deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Grid
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.play.driver import Dealer, Round
from guinote.engine.play.traces import read_logs

_DEALS = 32_768
_SEED = 0x0DD5


def vueltas_chances(dealer: Dealer, games: int = _DEALS) -> tuple[Grid, int]:
    """`[a, b]`: how often, of CERTAIN, mano's side scores `a` points before the other scores `b`; and of how many.

    One race serves every pair of needs: first deals are laid end to end until they hold twice the target.
    """
    rules = dealer.rules
    rounds: list[Round] = []
    dealer.play(_SEED, range(games), 0, rounds, deals=1)
    deals = Deals(read_logs(rounds, 0, rules.players), rules)
    trace = deals.trace

    gained = np.diff(deals.score, axis=1, prepend=0)
    declared = np.flatnonzero(trace.tute != NOBODY)
    gained[declared, trace.tricks[declared] - 1, trace.tute[declared] % 2] += rules.target

    length = -(-2 * rules.target // deal_totals(settings_of(rules))[0])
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
    return wins * CERTAIN // races, races
