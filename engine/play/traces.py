"""All that happened in each deal, as arrays: what records, `show` and the reports are made from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel import layout as at
from guinote.engine.kernel.layout import LANES
from guinote.engine.play.driver import Round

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
    rule: Small  # [deal, trick, position]: an index into that seat's rules, or a BY_ code of `opcodes`
    winner: Small  # [deal, trick], a seat
    swap: Small  # [deal, trick], a seat
    cantes: Small  # [deal, trick, suit], a seat
    tute: Small  # a seat
    scores: Small  # [deal, trick, side], after its cantes


def _by_deal(logged: Round) -> Small:
    blocks, rows, _ = logged.logs.shape
    return logged.logs.transpose(1, 0, 2).reshape(rows, blocks * LANES)[:, : len(logged.games)]


def read_logs(rounds: list[Round], first_game: int, players: int) -> Trace:
    """The trace of the rounds that a `Dealer` logged."""
    games = np.concatenate([each.games for each in rounds])
    order = np.argsort(games, kind="stable")

    def in_order(parts: list[Small]) -> Small:
        return np.concatenate(parts, axis=1).take(order, axis=1, mode="clip")

    before, after = in_order([each.before for each in rounds]), in_order([each.after for each in rounds])
    # Deals stay next to each other in memory, so that numpy's inner loops are long ones.
    log = in_order([_by_deal(each) for each in rounds])
    tricks = after[at.TRICKS] - before[at.TRICKS]
    unplayed = -(np.arange(40 // players)[:, None] >= tricks).astype(np.int16)

    def by_trick(first: int, width: int) -> Small:
        values = log[first : first + width * len(unplayed)].reshape(len(unplayed), width, len(games))
        values |= unplayed[:, None]
        return values.transpose(2, 0, 1)

    events = by_trick(at.LOG_TRICK, at.LOG_TRICK_ROWS)
    return Trace(
        game=first_game + games[order],
        deal=before[at.DEALS],
        mano=before[at.NEXT_MANO],
        trump=log[at.LOG_TRUMP],
        carried=before[at.SCORE : at.SCORE + 2].T,
        score=after[at.SCORE : at.SCORE + 2].T,
        tricks=tricks,
        deck=log[at.LOG_PACK : at.LOG_PACK + 40].T,
        card=by_trick(at.LOG_CARD, players),
        rule=by_trick(at.LOG_RULE, players),
        winner=events[:, :, 0],
        swap=events[:, :, 1],
        cantes=events[:, :, 2:6],
        tute=log[at.LOG_TUTE],
        scores=events[:, :, 6:],
    )
