"""All that happened in each deal, as arrays: what records, `show` and the reports are made from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guinote.engine.dealing import Round
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.layout import LANES
from guinote.engine.scoring import NOBODY

Small = NDArray[np.int16]


@dataclass(frozen=True)
class Trace:
    """A row a deal, in order of game and deal, in the kernel's cards. -1 stands for nobody, or for not played."""

    game: NDArray[np.int64]
    deal: Small  # from 0
    mano: Small
    trump: Small  # the real suit
    carried: Small  # [deal, side]
    score: Small  # [deal, side], at its end
    tricks: Small  # how many were played
    deck: Small  # [deal, place]: each hand from mano on, then the stock in order; the last is the pinta
    card: Small  # [deal, trick, position]
    rule: Small  # [deal, trick, position]: an index into that seat's rules, or a BY_ code of `operations`
    winner: Small  # [deal, trick], a seat
    swap: Small  # [deal, trick], a seat
    cantes: Small  # [deal, trick, suit], a seat
    tute: Small  # a seat


def read_logs(rounds: list[Round], first_game: int, players: int) -> Trace:
    """The trace of the rounds that a `Dealer` logged."""
    games = np.concatenate([each.games for each in rounds])
    order = np.argsort(games, kind="stable")
    before = np.concatenate([each.before for each in rounds], axis=1)[:, order]
    after = np.concatenate([each.after for each in rounds], axis=1)[:, order]
    log = np.empty((len(games), rounds[0].logs.shape[1]), np.int16)
    row_of = np.empty_like(order)
    row_of[order] = np.arange(len(order))
    for each, rows in zip(rounds, np.split(row_of, np.cumsum([len(each.games) for each in rounds])), strict=False):
        log[rows] = each.logs.transpose(0, 2, 1).reshape(len(each.logs) * LANES, log.shape[1])[: len(rows)]

    tricks = after[at.TRICKS] - before[at.TRICKS]
    unplayed = np.arange(40 // players) >= tricks[:, None]

    def by_trick(first: int, width: int) -> Small:
        values = log[:, first : first + width * (40 // players)].reshape(*unplayed.shape, width)
        values[unplayed] = NOBODY
        return values

    events = by_trick(at.LOG_TRICK, at.LOG_TRICK_ROWS)
    return Trace(
        game=first_game + games[order],
        deal=before[at.DEALS],
        mano=before[at.NEXT_MANO],
        trump=log[:, at.LOG_TRUMP],
        carried=before[at.SCORE : at.SCORE + 2].T,
        score=after[at.SCORE : at.SCORE + 2].T,
        tricks=tricks,
        deck=log[:, at.LOG_PACK : at.LOG_PACK + 40],
        card=by_trick(at.LOG_CARD, players),
        rule=by_trick(at.LOG_RULE, players),
        winner=events[:, :, 0],
        swap=events[:, :, 1],
        cantes=events[:, :, 2:],
        tute=log[:, at.LOG_TUTE],
    )
