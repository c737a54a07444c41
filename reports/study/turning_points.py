"""A game that turned on one choice: the same shuffle, won at one table and lost at another."""

from dataclasses import dataclass

import numpy as np

from guinote.engine.game.cards import card_map, cards_in
from guinote.engine.play.deal_arrays import Array, Deals
from guinote.engine.table import Table, trace
from guinote.reports.render.page import Cards

_SEARCHED, _SEARCHED_SLOWLY = 3_000, 24  # games


@dataclass(frozen=True)
class Line:
    """How the game went at one table: the card chosen, the tricks that differ, and the final score."""

    card: Cards
    tricks: dict[int, Cards]  # by number, with side 0's cards marked
    score: tuple[int, int]


@dataclass(frozen=True)
class Turn:
    """What a player of side 0 saw where the two games part, and the line that `won` and the one that `lost`."""

    game: int
    vueltas: bool
    trick: int
    arrastre: bool
    score: tuple[int, int]
    pinta: Cards
    table: Cards
    hand: Cards
    won: Line
    lost: Line


def turning_point(winning: Table, losing: Table, seed: int) -> Turn | None:
    """The simplest such game among the first: if possible settled in its first deal, with few tricks changed."""
    games = range(_SEARCHED_SLOWLY if winning.slow or losing.slow else _SEARCHED)
    (won, ours), (lost, theirs) = (trace(table, seed, games) for table in (winning, losing))
    both = Deals(ours, winning.rules), Deals(theirs, losing.rules)
    _, *rows = np.intersect1d(ours.game << 16 | ours.deal, theirs.game << 16 | theirs.deal, return_indices=True)
    game, deal = ours.game[rows[0]], ours.deal[rows[0]]
    differs = ours.card[rows[0]] != theirs.card[rows[1]]
    changed = differs.any(axis=2).sum(axis=1)
    trick, position = np.divmod(differs.reshape(len(game), -1).argmax(axis=1), winning.rules.players)
    seats = [deals.seat[row, trick, position] for deals, row in zip(both, rows, strict=True)]
    usable = (changed > 0) & (seats[0] == seats[1]) & (seats[0] % 2 == 0)
    usable &= (won["winner"][game] == 0) & (lost["winner"][game] == 1)
    usable &= (ours.carried[rows[0]] == theirs.carried[rows[1]]).all(axis=1)
    if not usable.any():
        return None
    unsettled = np.maximum(won["deals"], lost["deals"])[game] > deal + 1
    best = np.lexsort((changed, unsettled, deal, ~usable))[0]
    tricks, at = np.flatnonzero(differs[best].any(axis=1)), (trick[best], position[best])
    lines = (
        _line(deals, row[best], at, tricks, (int(summary["score_0"][game[best]]), int(summary["score_1"][game[best]])))
        for deals, row, summary in zip(both, rows, (won, lost), strict=True)
    )
    return _turn(both[0], rows[0][best], at, *lines)


def _turn(deals: Deals, row: int, at: tuple[int, int], won: Line, lost: Line) -> Turn:
    trace, (trick, position) = deals.trace, at
    ours, theirs = (deals.score[row, trick - 1] if trick else trace.carried[row]).tolist()
    by_suit = sorted(cards_in(int(deals.hands[row, trick, deals.seat[row][at]])), key=lambda card: (card % 4, card))
    return Turn(
        game=int(trace.game[row]),
        vueltas=bool(trace.deal[row]),
        trick=int(trick) + 1,
        arrastre=bool(trick >= deals.draws),
        score=(ours, theirs),
        pinta=Cards(_real(deals, row, trace.deck[row, -1:])),
        table=Cards(_real(deals, row, trace.card[row, trick, :position])),
        hand=Cards(_real(deals, row, np.array(by_suit[::-1])), marked=[*won.card.cards, *lost.card.cards]),
        won=won,
        lost=lost,
    )


def _line(deals: Deals, row: int, at: tuple[int, int], tricks: Array, score: tuple[int, int]) -> Line:
    cards, ours = deals.trace.card[row], deals.seat[row] % 2 == 0
    shown = {
        int(trick) + 1: Cards(_real(deals, row, cards[trick]), _real(deals, row, cards[trick, ours[trick]]))
        for trick in tricks
        if deals.played[row, trick]
    }
    return Line(Cards(_real(deals, row, cards[at][None])), shown, score)


def _real(deals: Deals, row: int, cards: Array) -> list[int]:
    real = card_map(int(deals.trace.trump[row]), deals.rules.figures).real
    return [real[card] for card in cards.tolist()]
