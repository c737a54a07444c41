"""What a Python policy is shown at one turn: the words of the policy language, with real cards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any, NamedTuple

from guinote.engine.compiler.graph import Value, constant
from guinote.engine.compiler.syntax import Kind, Mind
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.errors import suggestion
from guinote.engine.game.cards import SUITS, CardMap, card_map, card_set, cards_in, parse_cards
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import say
from guinote.engine.players.turns import UNKNOWN, Turns


class CardNames(frozenset[str]):
    """A set of cards' names that also has an order, lowest first, so that no choice depends on string hashing."""

    _bits: int
    _names: tuple[str, ...]
    _trump: int
    _figures = "sota"

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._names[index]

    def __and__(self, other: Iterable[Any]) -> "CardNames":
        return _named(self._shared_with(other), self._trump, self._figures)

    def __or__(self, other: Iterable[Any]) -> "CardNames":
        return _named(self._bits | _bits(other, self._trump, self._figures), self._trump, self._figures)

    def __sub__(self, other: Iterable[Any]) -> "CardNames":
        return _named(self._bits & ~self._shared_with(other), self._trump, self._figures)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self._names))}}}"

    def _shared_with(self, other: Iterable[Any]) -> int:
        cards = other if isinstance(other, CardNames) else self.intersection(other)
        return self._bits & _bits(cards, self._trump, self._figures)


class Play(NamedTuple):
    """A card, and who played it."""

    seat: int
    card: str


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """What a player who is to decide knows. Each word is an attribute, and each function of the language a method."""

    rules: Rules
    seat: int
    _trump: int
    _values: Mapping[str, int]
    _seed: str
    _plays: tuple[Numbers, Numbers]

    @property
    def trump(self) -> str:
        """The letter of the trump suit."""
        return SUITS[self._trump][0]

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        """The cards of this deal in order, the table's included, as far as `memory` holds them."""
        names, plays = self._cards.names, zip(*(each.tolist() for each in self._plays), strict=True)
        return tuple(Play(seat, names[card]) for seat, card in plays if card != UNKNOWN)

    @cached_property
    def rng(self) -> Random:
        """Seeded for this decision, so that a seed gives the same games on any number of cores."""
        return Random(self._seed)

    def chance(self, probability: float) -> bool:
        """True with that probability."""
        return self.rng.random() < probability

    def random(self, cards: Iterable[str]) -> CardNames:
        """Any one of the cards, as a set of at most one."""
        choices = cards_in(_bits(cards, self._trump, self.rules.figures))
        return _named(1 << self.rng.choice(choices) if choices else 0, self._trump, self.rules.figures)

    def __getattr__(self, name: str) -> Any:
        if name in WORDS and name in self._values:
            return self._typed(WORDS[name].kind, self._values[name])
        if name in FUNCTIONS:
            return partial(self._call, name)
        raise no_such_word(name, self)

    def __dir__(self) -> list[str]:
        return [*self._values, *FUNCTIONS, "chance", "plays", "rng", "rules", "seat", "trump"]

    def __repr__(self) -> str:
        table = " ".join(getattr(self, "table", ())) or "empty"
        return f"<View: trumps {self.trump}, hand {' '.join(self.hand)}, table {table}>"

    @property
    def _cards(self) -> CardMap:
        return card_map(self._trump, self.rules.figures)

    def _call(self, name: str, cards: Iterable[str]) -> Any:
        value = function_of(name, constant(_bits(cards, self._trump, self.rules.figures)), self.rules).known
        assert value is not None  # a function of known cards folds to a constant
        return self._typed(FUNCTIONS[name].kind, value)

    def _typed(self, kind: Kind, value: int) -> CardNames | int | bool:
        if kind is Kind.SET:
            return _named(value, self._trump, self.rules.figures)
        return bool(value) if kind is Kind.TRUTH else value


def views_of(turns: Turns) -> Iterator[View]:
    """A view for each row. It holds all that it needs, so it may be kept after the game has moved on."""
    block, names = turns.block, turns.names
    moment = (
        f"{block.cards_played}" if turns.declarer is None else f"{block.cards_played} {turns.declarer} {turns.cante}"
    )
    columns = (each.tolist() for each in (turns.seats, turns.trumps, turns.words(*names).T, turns.keys))
    for seat, trump, values, key, seats, cards in zip(*columns, *turns.plays(), strict=True):
        yield View(block.rules, seat, trump, dict(zip(names, values, strict=True)), f"{key} {moment}", (seats, cards))


def function_of(name: str, cards: Value, rules: Rules) -> Value:
    """A function of the language that draws no chance, which is the same from every viewpoint."""
    return FUNCTIONS[name].of(Viewpoint(rules, Mind(), sings=True, position=0, arrastre=False), cards, 0)


def no_such_word(name: str, view: object) -> AttributeError:
    if name.startswith("_"):  # `pickle` and `copy` ask for these before a view has its fields
        return AttributeError(name)
    if name in WORDS:
        return AttributeError(
            say("'{name}' describes a trick in progress, and there is none when swapping or singing.", name=name)
        )
    return AttributeError(
        say("a view has no '{name}'. {suggestion}", name=name, suggestion=suggestion(name, dir(view)))
    )


@lru_cache(maxsize=4096)
def _named(bits: int, trump: int, figures: str) -> CardNames:
    every_name = card_map(trump, figures).names
    names = tuple(every_name[card] for card in cards_in(bits))
    cards = CardNames(names)
    cards._bits, cards._names, cards._trump, cards._figures = bits, names, trump, figures
    return cards


def _bits(cards: Iterable[str], trump: int, figures: str) -> int:
    if isinstance(cards, CardNames) and cards._trump == trump and cards._figures == figures:
        return cards._bits
    kernel = card_map(trump, figures).kernel
    return card_set(kernel[card] for card in parse_cards(cards if isinstance(cards, str) else set(cards)))
