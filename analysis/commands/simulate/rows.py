"""The raw data of simulated games: a row for each game, for each seat and deal, or for each card played."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from guinote.engine.compiler.syntax import Kind
from guinote.engine.game import card_arrays
from guinote.engine.game.card_sets import BRESCAS, TRUMPS
from guinote.engine.game.cards import DECK, SUITS, TRUMP_SUIT, card_map
from guinote.engine.kernel.opcodes import BY_DEFAULT, BY_PYTHON, BY_SEARCH
from guinote.engine.play.deal_arrays import Array, Deals
from guinote.engine.play.state import partner_at
from guinote.engine.players.kinds import player_of
from guinote.engine.table import Table

if TYPE_CHECKING:
    import pandas as pd

# Points are wide enough that an analyst's sums and products of them do not overflow.
LABEL, POINTS = np.int16, np.int32
_GAME_COLUMNS = {
    "game": np.int64,
    **dict.fromkeys(["winner", "deals"], LABEL),
    **dict.fromkeys(["points_0", "points_1", "cantes_0", "cantes_1"], POINTS),
    **dict.fromkeys(["cuarenta", "ultimas"], LABEL),
}
_MAY_BE_NOBODY = ("cuarenta", "ultimas")
_NULLABLE = {"game": _MAY_BE_NOBODY, "seat": ("arrastre_trumps",)}
PLAY_COLUMNS = (
    *("game", "deal", "trick", "position", "seat", "side", "card", "rule", "is_trump", "arrastre"),
    *("trick_winner", "trick_points", "cante_points", "score_0", "score_1", "winner", "won"),
)

# Whoever plays, these are the first categories of the column `rule`.
_UNNAMED_RULES = {BY_DEFAULT: "(lowest card)", BY_SEARCH: "(search)", BY_PYTHON: "(Python function)"}
_CARD_NAMES = pa.array(card_arrays.CARDS)
_SUIT_LETTERS = pa.array(suit[0] for suit in SUITS)


def game_rows(summary: Mapping[str, Array], games: range) -> pa.Table:
    columns = {**summary, "game": np.arange(games.start, games.stop)}
    return pa.table(
        {
            name: pa.array(columns[name].astype(kind), mask=columns[name] < 0 if name in _MAY_BE_NOBODY else None)
            for name, kind in _GAME_COLUMNS.items()
        }
    )


def game_frame(summaries: Iterable[tuple[range, Mapping[str, Array]]], games: int) -> pd.DataFrame:
    """The frame of `game_rows`, with each value copied only once: to its place, while the next games are played."""
    import pandas as pd

    columns: dict[str, Any] = {name: np.empty(games, kind) for name, kind in _GAME_COLUMNS.items()}
    missing = {name: np.empty(games, np.bool_) for name in _MAY_BE_NOBODY}
    for some, summary in summaries:
        places = slice(some.start, some.stop)
        for name, column in columns.items():
            column[places] = np.arange(some.start, some.stop) if name == "game" else summary[name]
        for name, mask in missing.items():
            np.less(summary[name], 0, out=mask[places])
    columns |= {name: pd.arrays.IntegerArray(columns[name], mask) for name, mask in missing.items()}
    return pd.DataFrame(columns, copy=False)


def frame_of(chunks: Iterable[pa.Table], level: str) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables(chunks).to_pandas(split_blocks=True, self_destruct=True)
    return frame.astype(dict.fromkeys(_NULLABLE[level], "Int16")) if level in _NULLABLE else frame


def seat_rows(summary: Mapping[str, Array], deals: Deals, table: Table) -> pa.Table:
    trace, players = deals.trace, table.rules.players
    row, seat = np.divmod(np.arange(len(trace.game) * players), players)
    side, trump, winner = seat % 2, trace.trump[row], summary["winner"][trace.game[row] - trace.game[0]]
    figures = table.rules.figures
    dealt, held, reached = deals.dealt.ravel(), deals.at_arrastre.ravel(), deals.played[row, deals.draws]
    pairs, sang, took = (
        deals.pairs_held[row, seat],
        deals.singer[row] == seat[:, None],
        trace.winner[row] == seat[:, None],
    )
    return pa.table(
        {
            "game": trace.game[row],
            "deal": _labels(trace.deal[row] + 1),
            "seat": _labels(seat),
            "side": _labels(side),
            "mano": seat == trace.mano[row],
            "trump": pa.DictionaryArray.from_arrays(trump, _SUIT_LETTERS),
            "pinta": _cards(trace.deck[row, -1], trump, figures),
            "dealt_hand": _hands(dealt, trump, figures),
            "dealt_trumps": _labels(np.bitwise_count(dealt & TRUMPS)),
            "dealt_brescas": _labels(np.bitwise_count(dealt & BRESCAS)),
            "arrastre_hand": pc.if_else(reached, _hands(held, trump, figures), None),
            "arrastre_trumps": pa.array(_labels(np.bitwise_count(held & TRUMPS)), mask=~reached),
            "pairs_held": _labels(pairs.sum(axis=1)),
            "pairs_sung": _labels(sang.sum(axis=1)),
            "cuarenta_held": pairs[:, TRUMP_SUIT],
            "cuarenta_sung": sang[:, TRUMP_SUIT],
            "tricks_taken": _labels(took.sum(axis=1)),
            "took_ultimas": took[:, -1],
            "side_points": (trace.score - trace.carried)[row, side].astype(POINTS),
            "winner": _labels(winner),
            "won": winner == side,
        }
    )


def play_rows(
    summary: Mapping[str, Array],
    deals: Deals,
    table: Table,
    kept: Array | None = None,
    added: Iterable[tuple[str, Kind, Array]] = (),
    named_sets: bool = False,
) -> pa.Table:
    """The cards played, or those at the places `kept` among them. Each column `added` has a value for each of these."""
    trace, figures, players = deals.trace, table.rules.figures, table.rules.players
    row, trick = np.nonzero(deals.played)
    chosen = slice(None) if kept is None else kept
    their_tricks = None if kept is None else kept // players

    def of_trick(values: Array) -> Array:
        """From a value for each trick played, one for each card."""
        return values.repeat(players) if their_tricks is None else values.take(their_tricks)

    position = np.tile(np.arange(players, dtype=LABEL), len(row))[chosen]
    seat = of_trick(deals.leader[row, trick]) + position & players - 1
    card, trump = trace.card[row, trick].ravel()[chosen], of_trick(trace.trump[row])
    game, winner = of_trick(trace.game[row]), of_trick(summary["winner"][trace.game - trace.game[0]][row])

    def column(kind: Kind, values: Array) -> Any:
        if kind is not Kind.SET:
            return values
        return _hands(values, trump, figures) if named_sets else card_arrays.CardMaps(trump, figures).real(values)

    return pa.table(
        {
            "game": game,
            "deal": of_trick(_labels(trace.deal + 1)[row]),
            "trick": of_trick(_labels(trick + 1)),
            "position": position + 1,
            "seat": _labels(seat),
            "side": _labels(seat & 1),
            "card": _cards(card, trump, figures),
            "rule": _rule_names(table, game, seat, trace.rule[row, trick].ravel()[chosen]),
            "is_trump": card & len(SUITS) - 1 == TRUMP_SUIT,
            "arrastre": of_trick(trick >= deals.draws),
            "trick_winner": of_trick(_labels(trace.winner[row, trick])),
            "trick_points": of_trick(deals.trick_points[row, trick]),
            "cante_points": of_trick(deals.cante_points[row, trick]),
            "score_0": of_trick(deals.score[row, trick, 0]),
            "score_1": of_trick(deals.score[row, trick, 1]),
            "winner": _labels(winner),
            "won": winner == seat & 1,
            **{name: column(kind, values) for name, kind, values in added},
        }
    )


def reasons(deals: Deals, table: Table) -> pa.DictionaryArray:
    """The name of the rule behind each card, in order of play, for games that seat 0 began."""
    trace, played = deals.trace, deals.trace.card >= 0
    return _rule_names(table, trace.game[played.nonzero()[0]], deals.seat[played], trace.rule[played])


def _rule_names(table: Table, game: Array, seat: Array, rule: Array) -> pa.DictionaryArray:
    seated = [side.policies[partner % len(side.policies)] for partner in (0, 1) for side in table.sides]
    named = [_UNNAMED_RULES | player_of(policy).reasons for policy in seated]
    codes = {name: code for code, name in enumerate(dict.fromkeys(name for own in named for name in own.values()))}
    lookup = np.zeros((len(named), max(max(own) - min(own) + 1 for own in named)), LABEL)
    for policy, own in enumerate(named):
        lookup[policy, list(own)] = [codes[name] for name in own.values()]
    policies = 2 * partner_at(seat, 2 * _labels(game & 1)) + (seat & 1)
    return pa.DictionaryArray.from_arrays(lookup[policies, rule], list(codes))


def _labels(values: Array) -> Array:
    return values.astype(LABEL, copy=False)


def _cards(cards: Array, trump: Array, figures: str) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(card_arrays.real_cards(figures)[trump, cards].astype(np.int8), _CARD_NAMES)


def _hands(hands: Array, trump: Array, figures: str) -> Any:
    """Each set of kernel cards as real names with spaces between them, by suit and weakest first."""
    sets, cards = card_arrays.CardMaps(trump, figures).real(hands), card_map(0, figures)
    order = np.array(cards.real)[list(cards.hand_order)]
    offsets = np.concatenate([[0], np.cumsum(np.bitwise_count(sets), dtype=np.int32)])
    names = _CARD_NAMES.take(order).take(np.flatnonzero(card_arrays.unpacked(sets)[:, order]) % len(DECK))
    return pc.binary_join(pa.ListArray.from_arrays(offsets, names), " ")
