"""A real game entered by touch: its taps, what may be tapped next, and the record that they make.

A tap is "dealt 3o", "pinta 5c", "played 1e", "drew 7b", "swap 1" or "cante 1 o". Seats count from the first mano.
"""

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from guinote.engine.errors import InputError
from guinote.engine.game.cards import DECK, card_name
from guinote.engine.game.rules import Rules
from guinote.engine.messages import message
from guinote.engine.records.format import header_of
from guinote.engine.records.positions import TypedGame, parse_position
from guinote.engine.records.referee import decline_all, resumed
from guinote.engine.records.state import GameState
from guinote.engine.records.witness import witness
from guinote.web.games import ours_first
from guinote.web.views import Shown, table_view

_CARDS = [card_name(card) for card in DECK]
_IMPOSSIBLE = message("That cannot have happened at this point of the game. Check the cards before it.")


@lru_cache(maxsize=128)
def _witnessed(rules: Rules, told: str) -> GameState:
    """Each tap goes over the same deals again. The state is shared, and is only to be read."""
    game = parse_position(json.loads(told) | {"rules": rules.to_dict()}, "", {}, Path())
    assert isinstance(game, TypedGame)
    decline_all(state := witness(game, "", at_own_turn=False).state)
    return state


class _TypedDeal:
    """One deal as the keys of a typed game, whose seats count from its own `mano`."""

    def __init__(self, rules: Rules, seat: int, mano: int, carried: list[int] | None) -> None:
        self.rules, self.mano, self.seat = rules, mano, (seat - mano) % rules.players
        self.told: dict[str, Any] = {"dealt": [], "drew": [], "tricks": [], "cantes": []}
        self.told |= {"carried": carried} if carried else {}

    def note(self, tap: str) -> None:
        (kind, value, *suit), told = tap.split(), self.told
        if kind in ("dealt", "drew"):
            told[kind].append(value)
        elif kind == "pinta":
            told[kind] = value
        elif kind == "played":
            if not told["tricks"] or len(told["tricks"][-1]) == self.rules.players:
                told["tricks"].append([])
            told["tricks"][-1].append(value)
        else:
            when = {"after": len(told["tricks"]), "seat": (int(value) - self.mano) % self.rules.players}
            told |= {"swap": when} if kind == "swap" else {"cantes": [*told["cantes"], when | {"suit": suit[0]}]}

    def state(self) -> GameState:
        """A game that agrees with what has been told, at its next card. Raises `InputError` if there is none."""
        return _witnessed(self.rules, json.dumps(self.told | {"seat": self.seat}))

    def allows(self, tap: str) -> bool:
        (tried := deepcopy(self)).note(tap)
        try:
            tried.state()
        except InputError:
            return False
        return True

    def written(self) -> dict[str, Any]:
        """As a record of the whole game holds it."""
        deal, players = self.state().to_record()["deals"][0], self.rules.players
        hands = [deal["hands"][(seat - self.mano) % players] for seat in range(players)]
        for trick in deal["tricks"]:
            for place, key in ((trick, "swap"), *((cante, "seat") for cante in trick.get("cantes", ()))):
                if key in place:
                    place[key] = (place[key] + self.mano) % players
        return deal | {"dealer": (self.mano - 1) % players, "hands": hands}


class Entry:
    """A game as far as it has been entered by the person in `seat`."""

    def __init__(self, rules: Rules, seat: int, taps: Sequence[str]) -> None:
        self.rules, self.seat = rules, seat
        self._deals = [_TypedDeal(rules, seat, 0, None)]
        for tap in taps:
            if tap.startswith("dealt") and self._deals[-1].told["tricks"]:
                self._deal_again()
            self._deals[-1].note(tap)
        if "pinta" in self._deals[-1].told and self._deals[-1].state().deal_due:
            self._deal_again()
        self._deal = self._deals[-1]

    def _deal_again(self) -> None:
        last = self._deals[-1]
        state = last.state()
        mano = (last.mano + state.next_mano) % self.rules.players
        self._deals.append(_TypedDeal(self.rules, self.seat, mano, ours_first(state.score, last.seat)))

    @cached_property
    def _state(self) -> GameState:
        deals = [deal.written() for deal in self._deals if "pinta" in deal.told]
        decline_all(state := resumed(header_of(self.rules) | {"deals": deals}))
        return state

    @property
    def wanted(self) -> Literal["dealt", "pinta", "drew", "played"] | None:
        """The card to be tapped next. Whoever draws last takes the one that lies face up, and is not asked."""
        told = self._deal.told
        if len(told["dealt"]) < self.rules.hand_size:
            return "dealt"
        if "pinta" not in told:
            return "pinta"
        if (leader := self._state.to_play) is None:
            return None
        players, tricks = self.rules.players, len(told["tricks"])
        draws = len(DECK) // players - self.rules.hand_size
        draws -= tricks == draws and (leader - 1) % players == self.seat
        return "drew" if self._between_tricks and len(told["drew"]) < tricks <= draws else "played"

    @property
    def _between_tricks(self) -> bool:
        tricks = self._deal.told["tricks"]
        return bool(tricks) and len(tricks[-1]) == self.rules.players

    @property
    def _hand(self) -> list[str]:
        """Without a card that is made up, in place of one that is still to be told."""
        told = self._deal.told
        if "pinta" not in told:
            return list(told["dealt"])
        face_up = [told["pinta"], *([f"7{told['pinta'][-1]}"] if "swap" in told else [])]
        return [card for card in self._state.hand(self.seat) if card in (*told["dealt"], *told["drew"], *face_up)]

    def _candidates(self) -> Iterator[str]:
        """All the possible taps, and few others."""
        told, wanted, hand = self._deal.told, self.wanted, self._hand
        gone = {card for trick in told["tricks"] for card in trick}
        if wanted == "played" and self._state.to_play == self.seat:
            yield from (f"played {card}" for card in hand)
        elif wanted:
            yield from (
                f"{wanted} {card}" for card in _CARDS if card not in gone and (wanted == "pinta" or card not in hand)
            )
        if wanted and self._between_tricks:
            for seat in range((self._state.to_play or 0) % 2, self.rules.players, 2):
                held = [card for card in _CARDS if card not in gone and (card in hand) == (seat == self.seat)]
                yield from [f"swap {seat}"] if "swap" not in told and f"7{told['pinta'][-1]}" in held else []
                yield from (f"cante {seat} {card[-1]}" for card in held if card.startswith("12"))

    def _allows(self, tap: str) -> bool:
        return tap.startswith("dealt") or self._deal.allows(tap)

    def options(self) -> list[str]:
        """Until the arrastre, the unseen cards that no cante or swap can have shown are all alike, so one is tried."""
        told, candidates = self._deal.told, list(self._candidates())
        alike = []
        if self.wanted in ("played", "drew") and not self._state.view(self.seat).arrastre:
            shown = [told["pinta"], *self._hand]
            alike = [
                tap for tap in candidates if re.fullmatch(r"(played|drew) [1-6].", tap) and tap.split()[1] not in shown
            ]
        possible = alike if alike and self._allows(alike[0]) else []
        return [tap for tap in candidates if (tap in possible if tap in alike else self._allows(tap))]

    def check(self, tap: str) -> None:
        if tap not in self._candidates() or not self._allows(tap):
            raise InputError(_IMPOSSIBLE)

    def game(self) -> GameState:
        """As far as all of the person's cards are known: so not the last card of a trick whose draw is untold."""
        state = self._state
        if self.wanted != "drew":
            return state
        return state.rewound(max(index for index, move in enumerate(state.moves) if move.card))

    def shown(self) -> Shown:
        told, wanted = self._deal.told, self.wanted
        shown = {"wanted": wanted, "options": self.options(), "deal": len(self._deals), "hand": self._hand}
        if wanted in ("dealt", "pinta"):
            return shown | {"view": None, "score": told.get("carried", [0, 0])}
        view = table_view(self._state.view(self.seat)) | {"hand": self._hand}
        return shown | {"pinta": told["pinta"], "view": view, "score": view["score"]}
