"""Example positions: a turn at which a decision came up, or a game whose result one decision changes."""

from dataclasses import dataclass

import numpy as np

from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS
from guinote.engine.game.cards import SUITS, card_map, cards_in
from guinote.engine.play.deal_arrays import Array, Deals
from guinote.engine.queries.examples import Example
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
class Scene:
    """What the player to move saw. `score` has their side first, and `pinta` is empty once it has been drawn."""

    vueltas: bool
    trick: int
    score: tuple[int, int]
    trumps: str
    pinta: Cards
    table: Cards
    hand: Cards


@dataclass(frozen=True)
class Turn:
    """Where two games part, for a player of side 0, and the line that `won` and the one that `lost`."""

    game: int
    scene: Scene
    won: Line
    lost: Line


def scene_of(example: Example, table: Table, seed: int) -> tuple[Scene, list[Cards]]:
    """A spot, and the card that each choice plays there."""
    deals = Deals(trace(table, seed, range(example.game, example.game + 1))[1], table.rules)
    cards = [_real(deals, example.deal, np.array(cards_in(card))) for card in example.decisions]
    marked = [card for (card,) in cards]
    return _scene(deals, example.deal, (example.trick, example.moment), marked), list(map(Cards, cards))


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
    ours_won, ours_lost = (
        _line(deals, row[best], at, tricks, (int(summary["score_0"][game[best]]), int(summary["score_1"][game[best]])))
        for deals, row, summary in zip(both, rows, (won, lost), strict=True)
    )
    scene = _scene(both[0], rows[0][best], at, [*ours_won.card.cards, *ours_lost.card.cards])
    return Turn(int(game[best]), scene, ours_won, ours_lost)


def _scene(deals: Deals, row: int, at: tuple[int, int], marked: list[int]) -> Scene:
    trace, (trick, position), seat = deals.trace, at, deals.seat[row][at]
    score = (deals.score[row, trick - 1] if trick else trace.carried[row]).tolist()
    by_suit = sorted(cards_in(int(deals.hands[row, trick, seat])), key=lambda card: (card % 4, card))
    swapped = (trace.swap[row, :trick] >= 0).any()
    pinta = np.array(cards_in(SEVEN_OF_TRUMPS)) if swapped else trace.deck[row, -1:]
    return Scene(
        vueltas=bool(trace.deal[row]),
        trick=int(trick) + 1,
        score=(score[seat % 2], score[1 - seat % 2]),
        trumps=SUITS[trace.trump[row]],
        pinta=Cards(_real(deals, row, pinta) if trick < deals.draws else []),
        table=Cards(_real(deals, row, trace.card[row, trick, :position])),
        hand=Cards(_real(deals, row, np.array(by_suit[::-1])), marked),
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
