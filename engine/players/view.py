"""What a Python policy is shown: the words of the policy language, with real cards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any

from guinote.engine.compiler.graph import constant
from guinote.engine.compiler.syntax import Kind, Mind
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.errors import suggestion
from guinote.engine.game.cards import DECK, SUITS, card_name, card_set, cards_in, parse_cards, to_kernel, to_real
from guinote.engine.game.rules import Rules

# For each trump suit, the name of each kernel card.
_NAMES = [[card_name(to_real(card, trump)) for card in DECK] for trump in range(len(SUITS))]


class CardNames(frozenset[str]):
    """A set of cards' names that also has an order, lowest first, so that no choice depends on string hashing."""

    __slots__ = ("_bits", "_names", "_trump")
    _bits: int
    _names: tuple[str, ...]
    _trump: int

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._names[index]

    def __and__(self, other: Iterable[Any]) -> "CardNames":
        return _cards(self._shared_with(other), self._trump)

    def __or__(self, other: Iterable[Any]) -> "CardNames":
        return _cards(self._bits | _bits(other, self._trump), self._trump)

    def __sub__(self, other: Iterable[Any]) -> "CardNames":
        return _cards(self._bits & ~self._shared_with(other), self._trump)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self._names))}}}"

    def _shared_with(self, other: Iterable[Any]) -> int:
        return self._bits & _bits(other if isinstance(other, CardNames) else self.intersection(other), self._trump)


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """What the player to move knows. Each word is an attribute, and each function of the language a method."""

    rules: Rules
    _trump: int
    _values: Mapping[str, int]
    _seed: str

    @property
    def trump(self) -> str:
        """The letter of the trump suit."""
        return SUITS[self._trump][0]

    @cached_property
    def rng(self) -> Random:
        """Seeded for this decision, so that a seed gives the same games on any number of cores."""
        return Random(self._seed)

    def chance(self, probability: float) -> bool:
        """True with that probability."""
        return self.rng.random() < probability

    def random(self, cards: Iterable[str]) -> CardNames:
        """Any one of the cards, as a set of at most one."""
        choices = cards_in(_bits(cards, self._trump))
        return _cards(1 << self.rng.choice(choices) if choices else 0, self._trump)

    def __getattr__(self, name: str) -> Any:
        if name in WORDS:
            return self._typed(WORDS[name].kind, self._values[name])
        if name in FUNCTIONS:
            return partial(self._call, name)
        raise AttributeError(f"a view has no '{name}'. {suggestion(name, dir(self))}")

    def __dir__(self) -> list[str]:
        return [*WORDS, *FUNCTIONS, "chance", "rng", "rules", "trump"]

    def __repr__(self) -> str:
        return f"<View: trumps {self.trump}, hand {' '.join(self.hand)}, table {' '.join(self.table) or 'empty'}>"

    def _call(self, name: str, cards: Iterable[str]) -> Any:
        anyone = Viewpoint(self.rules, Mind(), sings=True, position=0, arrastre=False)
        value = FUNCTIONS[name].of(anyone, constant(_bits(cards, self._trump)), 0).known
        assert value is not None  # a function of known cards folds to a constant
        return self._typed(FUNCTIONS[name].kind, value)

    def _typed(self, kind: Kind, value: int) -> CardNames | int | bool:
        if kind is Kind.SET:
            return _cards(value, self._trump)
        return bool(value) if kind is Kind.TRUTH else value


@lru_cache(maxsize=4096)
def _cards(bits: int, trump: int) -> CardNames:
    names = tuple(_NAMES[trump][card] for card in cards_in(bits))
    cards = CardNames(names)
    cards._bits, cards._names, cards._trump = bits, names, trump
    return cards


def _bits(cards: Iterable[str], trump: int) -> int:
    if isinstance(cards, CardNames):
        return cards._bits
    return card_set(to_kernel(card, trump) for card in parse_cards(cards if isinstance(cards, str) else set(cards)))
