"""What a Python policy is shown: the words of the policy language, for a batch of turns or for one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote.engine.compiler.graph import COLUMN, Value, column, constant
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Kind, Mind, Strategy
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import FUNCTIONS, WORDS, Clock
from guinote.engine.errors import suggestion
from guinote.engine.game import card_arrays
from guinote.engine.game.card_arrays import Flags
from guinote.engine.game.card_sets import CardSet
from guinote.engine.game.cards import DECK, SUITS, CardMap, card_map, card_set, cards_in, parse_cards
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.rng import FOR_POLICY, draw, top_bits
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.messages import Message, message, say
from guinote.engine.play.state import GIVEN, StateBatch, applied

UNKNOWN = -1  # in `plays`
_BETWEEN_TRICKS = tuple(name for name, word in WORDS.items() if not word.in_trick)
_FOR_BATCHES = FOR_POLICY + (1 << 47)  # above all that the kernel's policies draw on
_SUIT_LETTERS = np.array([suit[0] for suit in SUITS])


@dataclass(frozen=True, eq=False)
class Turns:
    """The turns in some rows of a batch: to play a card or, given a `declarer`'s position, to swap or sing `cante`.

    It reads the games when asked, so it holds only until they move on.
    """

    states: StateBatch
    rows: Numbers
    strategy: Strategy
    declarer: int | None = None
    cante: CardSet = 0

    @cached_property
    def trumps(self) -> Numbers:
        return self.states.trumps[self.rows]

    @cached_property
    def seats(self) -> Numbers:
        return (self.states.seats[self.rows] + (self.declarer or 0)) % self.states.rules.players

    @cached_property
    def keys(self) -> Numbers:
        return self.states.keys[self.rows]

    @property
    def names(self) -> tuple[str, ...]:
        """The words that have a meaning now."""
        return tuple(WORDS) if self.declarer is None else _BETWEEN_TRICKS

    def words(self, *names: str) -> Grid:
        """[word, row]. A truth is 0 or -1."""
        if len(names) == 1:
            value = self._value(names[0])
            if value.node.operation == COLUMN:  # as is a constant: there is nothing to work out
                return np.asarray(self.states[value.node.tag].take(self.rows) ^ value.flip)[None]
        program = _probe(self.strategy, self.states.rules, names, self.declarer, self.cante)
        return self.states.probe(program, len(names)).take(self.rows, axis=1)

    def _value(self, name: str) -> Value:
        now, position = Clock(self.states.trick, bool(self.states.vueltas)), self.declarer or self.states.position
        return _word(self.strategy, self.states.rules, name, now, position, self.declarer is None, self.cante)

    def plays(self) -> tuple[Grid, Grid]:
        """[row, step]: the seat and the card of each play of the deal so far, both UNKNOWN where memory has lost it."""
        cards, seats = (each[self.rows] for each in self.states.plays())
        lost = self.words("unseen").T >> cards & 1
        return np.where(lost, UNKNOWN, seats), np.where(lost, UNKNOWN, cards)

    def cards(self, word: str, row: int) -> str:
        """The real names of a set, for a message."""
        names = card_map(int(self.trumps[row]), self.states.rules.figures).names
        return " ".join(names[card] for card in cards_in(int(self.words(word)[0, row])))

    def when(self) -> Message:
        return message("deal {deal}, trick {trick}", deal=self.states.deal + 1, trick=self.states.trick + 1)

    def place(self, row: int) -> Message:
        """Where in which game a row is, for an error."""
        return message(
            "game {game}, {when}, seat {seat} (trumps {trump}; hand {hand}; table {table})",
            game=int(self.states.games[self.rows[row]]),
            when=self.when(),
            seat=int(self.seats[row]),
            trump=SUITS[self.trumps[row]][0],
            hand=self.cards("hand", row),
            table=self.cards("table", row) or message("empty"),
        )


@lru_cache(maxsize=4096)
def _word(strategy: Strategy, rules: Rules, name: str, now: Clock, position: int, playing: bool, cante: int) -> Value:
    return WORDS[name].value(lowering_of(strategy, rules).at(now, position, playing, cante).me, now)


@lru_cache(maxsize=512)
def _probe(strategy: Strategy, rules: Rules, names: tuple[str, ...], declarer: int | None, cante: CardSet) -> Program:
    player = lowering_of(strategy, rules)

    def values(now: Clock, position: int) -> list[Value]:
        me = player.at(now, position, declarer is None, cante).me
        return [WORDS[name].value(me, now) for name in names]

    return probe_program(rules, values, declarer)


class Plays(NamedTuple):
    """[turn, 40]: the plays of the deal in order. Both are -1 for one that is yet to come, or that memory has lost."""

    seat: Grid
    card: Grid  # a column of `cards`


class Views:
    """What the players of many turns know. A word is worked out when it is first read, and only during the call."""

    cards = card_arrays.CARDS

    def __init__(self, turns: Turns) -> None:
        self.rules = turns.states.rules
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
            _FOR_BATCHES + 4 * turns.states.cards_played + turns.states.declaring + (turns.declarer or 0),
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
        raise _no_such_word(name, self)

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
        return self._typed(FUNCTIONS[name].kind, applied(_function_program(name, self.rules), self.rules, sets))

    def _typed(self, kind: Kind, values: Numbers) -> NDArray[Any]:
        if kind is Kind.SET:
            return card_arrays.unpacked(self._maps.real(values))
        return values != 0 if kind is Kind.TRUTH else values


def _draw(keys: Numbers, which: int) -> Numbers:
    """Arrays wrap round as the kernel's numbers do, where Python's would grow."""
    return np.asarray(draw(keys, np.array([which])))  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def _function_program(name: str, rules: Rules) -> Program:
    value = _function_value(name, column(GIVEN), rules)
    return probe_program(rules, lambda now, position: [value])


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


class CardPlayed(NamedTuple):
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
    def plays(self) -> tuple[CardPlayed, ...]:
        """The cards of this deal in order, the table's included, as far as `memory` holds them."""
        names, plays = self._cards.names, zip(*(each.tolist() for each in self._plays), strict=True)
        return tuple(CardPlayed(seat, names[card]) for seat, card in plays if card != UNKNOWN)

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
        raise _no_such_word(name, self)

    def __dir__(self) -> list[str]:
        return [*self._values, *FUNCTIONS, "chance", "plays", "rng", "rules", "seat", "trump"]

    def __repr__(self) -> str:
        table = " ".join(getattr(self, "table", ())) or "empty"
        return f"<View: trumps {self.trump}, hand {' '.join(self.hand)}, table {table}>"

    @property
    def _cards(self) -> CardMap:
        return card_map(self._trump, self.rules.figures)

    def _call(self, name: str, cards: Iterable[str]) -> Any:
        value = _function_value(name, constant(_bits(cards, self._trump, self.rules.figures)), self.rules).known
        assert value is not None  # a function of known cards folds to a constant
        return self._typed(FUNCTIONS[name].kind, value)

    def _typed(self, kind: Kind, value: int) -> CardNames | int | bool:
        if kind is Kind.SET:
            return _named(value, self._trump, self.rules.figures)
        return bool(value) if kind is Kind.TRUTH else value


def views_of(turns: Turns) -> Iterator[View]:
    """A view for each row. It holds all that it needs, so it may be kept after the game has moved on."""
    states, names = turns.states, turns.names
    moment = (
        f"{states.cards_played}" if turns.declarer is None else f"{states.cards_played} {turns.declarer} {turns.cante}"
    )
    columns = (each.tolist() for each in (turns.seats, turns.trumps, turns.words(*names).T, turns.keys))
    for seat, trump, values, key, seats, cards in zip(*columns, *turns.plays(), strict=True):
        yield View(states.rules, seat, trump, dict(zip(names, values, strict=True)), f"{key} {moment}", (seats, cards))


def _function_value(name: str, cards: Value, rules: Rules) -> Value:
    """A function of the language that draws no chance, which is the same from every viewpoint."""
    return FUNCTIONS[name].of(Viewpoint(rules, Mind(), sings=True, position=0, arrastre=False), cards, 0)


def _no_such_word(name: str, view: object) -> AttributeError:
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
