"""An agent's observation: what one seat knows, as a vector of fixed length, with the other seats counted from it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_arrays import CARDS
from guinote.engine.game.rules import Rules, most_points
from guinote.engine.records.state import GameState

_SEATS = ("my", "next", "partner", "previous")
_SETS = (
    *("hand", "trumps", "pinta", "sung", "led"),
    *(f"{who}_{what}" for what in ("card", "played", "shown", "ruled_out") for who in _SEATS),
)
_NUMBERS = ("our_points", "their_points", "cards_played", "stock", "arrastre", "vueltas")
_WIDTHS = dict.fromkeys(_SETS, len(CARDS)) | dict.fromkeys(_NUMBERS, 1)
_ENDS = np.cumsum(list(_WIDTHS.values())).tolist()
_COLUMNS = {name: column for column, name in enumerate(CARDS)}

FEATURES = {name: slice(end - width, end) for (name, width), end in zip(_WIDTHS.items(), _ENDS, strict=True)}


def highest(rules: Rules) -> NDArray[np.float32]:
    """The most that each element can be. Points are fractions of the target, which a last deal can overshoot."""
    bounds = np.ones(_ENDS[-1], np.float32)
    bounds[FEATURES["our_points"]] = bounds[FEATURES["their_points"]] = 1 + most_points(rules) / rules.target
    return bounds


def observed(game: GameState, seat: int) -> NDArray[np.float32]:
    view, rules, names = game.view(seat), game.rules, game.cards.names_of
    tricks = view.deals[-1].tricks
    plays = [play for trick in tricks for play in zip(trick.seats, trick.cards, strict=True)]
    sets: dict[str, Iterable[str]] = {
        "hand": view.hand,
        "trumps": _suit(view.trump),
        "pinta": [view.pinta] if view.pinta else (),
        "sung": names(game.row.sung),
        "led": _suit(view.table[0][-1]) if view.table else (),
    }
    for offset, who in enumerate(_SEATS):
        if who == "partner" and rules.players == 2:
            continue
        other = (seat + offset) % rules.players
        sets[f"{who}_played"] = played = [card for player, card in plays if player == other]
        sets[f"{who}_card"] = [card for card in played if card in view.table]
        sets[f"{who}_shown"] = view.shown[other]
        sets[f"{who}_ruled_out"] = names(game.row.lacks[other])
    vector = np.zeros(_ENDS[-1], np.float32)
    vector[[FEATURES[name].start + _COLUMNS[card] for name, cards in sets.items() for card in cards]] = 1
    ours, theirs = (view.score[side % 2] / rules.target for side in (seat, seat + 1))
    vector[-len(_NUMBERS) :] = (
        ours,
        theirs,
        len(plays) / len(CARDS),
        view.stock / len(CARDS),
        view.arrastre,
        view.vueltas,
    )
    return vector


def _suit(letter: str) -> list[str]:
    return [name for name in CARDS if name[-1] == letter]
