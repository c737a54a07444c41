"""What a batched Python policy is shown: the words of the policy language as numpy arrays, a row a turn."""

from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote.engine.compiler.graph import column
from guinote.engine.compiler.programs import probe_program
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game import card_arrays
from guinote.engine.game.card_arrays import Flags
from guinote.engine.game.cards import DECK, SUITS
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.rng import FOR_POLICY, draw, top_bits
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.messages import say
from guinote.engine.play.state import GIVEN, applied
from guinote.engine.players.turns import UNKNOWN, Turns
from guinote.engine.players.view import function_of, no_such_word

_FOR_BATCHES = FOR_POLICY + (1 << 47)  # above all that the kernel's policies draw on
_SUIT_LETTERS = np.array([suit[0] for suit in SUITS])


class Plays(NamedTuple):
    """[turn, 40]: the plays of the deal in order. Both are -1 for one that is yet to come, or that memory has lost."""

    seat: Grid
    card: Grid  # a column of `cards`


class Views:
    """What the players of many turns know. A word is worked out when it is first read, and only during the call."""

    cards = card_arrays.CARDS

    def __init__(self, turns: Turns) -> None:
        self.rules = turns.block.rules
        self._open: Turns | None = turns
        self._trumps, self._names, self._draws = turns.trumps, turns.names, 0

    def __len__(self) -> int:
        return len(self._trumps)

    @cached_property
    def trump(self) -> NDArray[np.str_]:
        """The letter of the trump suit."""
        return _SUIT_LETTERS[self._trumps]

    @cached_property
    def seat(self) -> Numbers:
        return self._turns("seat").seats.copy()

    @cached_property
    def plays(self) -> Plays:
        seats, cards = self._turns("plays").plays()
        real = np.where(
            cards == UNKNOWN, UNKNOWN, card_arrays.real_cards(self.rules.figures)[self._trumps[:, None], cards]
        )
        to_come = (0, 0), (0, len(DECK) - cards.shape[1])
        return Plays(*(np.pad(each, to_come, constant_values=UNKNOWN) for each in (seats, real)))

    def uniform(self) -> NDArray[np.float64]:
        """A number from 0 up to 1 for each turn, new at each call, and the same whichever turns share its batch."""
        turns = self._turns("uniform")
        words = turns.keys
        for which in (
            _FOR_BATCHES + 4 * turns.block.cards_played + turns.block.declaring + (turns.declarer or 0),
            turns.cante,
        ):
            words = _draw(words, which)
        self._draws += 1
        return np.asarray(top_bits(_draw(words, self._draws), 53) / 2**53)  # type: ignore[arg-type]

    def chance(self, probability: ArrayLike) -> Flags:
        """True with that probability."""
        return self.uniform() < np.asarray(probability)

    def random(self, cards: Flags) -> Flags:
        """Any one of each row's cards, as a set of at most one."""
        cards = self._checked(cards, "random")
        counted = cards.cumsum(axis=1, dtype=np.int8)
        return np.asarray(cards & (counted == (self.uniform() * counted[:, -1]).astype(np.int8)[:, None] + 1))

    def __getattr__(self, name: str) -> Any:
        if name in WORDS and name in self._names:
            vars(self)[name] = value = self._typed(WORDS[name].kind, self._turns(name).words(name)[0])
            return value
        if name in FUNCTIONS:
            return partial(self._call, name)
        raise no_such_word(name, self)

    def __dir__(self) -> list[str]:
        return [*self._names, *FUNCTIONS, "cards", "chance", "plays", "rules", "seat", "trump", "uniform"]

    def __repr__(self) -> str:
        return f"<Views of {len(self)} turns>"

    @cached_property
    def _maps(self) -> card_arrays.CardMaps:
        return card_arrays.CardMaps(self._trumps, self.rules.figures)

    def _close(self) -> None:
        self._open = None

    def _turns(self, name: str) -> Turns:
        if self._open is None:
            raise RuntimeError(
                say(
                    "'{name}' was not read during the call, and these games have moved on. Read it inside the "
                    "function.",
                    name=name,
                )
            )
        return self._open

    def _checked(self, cards: ArrayLike, function: str) -> Flags:
        flags, shape = np.asarray(cards), (len(self), len(DECK))
        if flags.dtype != np.bool_ or flags.shape not in (shape, shape[1:]):
            raise TypeError(
                say(
                    "`{name}` takes a bool array of shape {wanted}, and was given {type} of shape {shape}.",
                    name=function,
                    wanted=shape,
                    type=flags.dtype,
                    shape=flags.shape,
                )
            )
        return np.broadcast_to(flags, shape)

    def _call(self, name: str, cards: Flags) -> NDArray[Any]:
        sets = self._maps.kernel(card_arrays.packed(self._checked(cards, name)))
        return self._typed(FUNCTIONS[name].kind, applied(_function(name, self.rules), self.rules, sets))

    def _typed(self, kind: Kind, values: Numbers) -> NDArray[Any]:
        if kind is Kind.SET:
            return card_arrays.unpacked(self._maps.real(values))
        return values != 0 if kind is Kind.TRUTH else values


def _draw(keys: Numbers, which: int) -> Numbers:
    """Arrays wrap round as the kernel's numbers do, where Python's would grow."""
    return np.asarray(draw(keys, np.array([which])))  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def _function(name: str, rules: Rules) -> Program:
    value = function_of(name, column(GIVEN), rules)
    return probe_program(rules, lambda now, position: [value])
