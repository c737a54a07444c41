"""Cards as numbers, and their names.

A card is `4 * strength + suit`, and a set of cards is an integer with those bits. *Real* cards have the suits oros,
copas, espadas and bastos. *Kernel* cards have the three plain suits in that order, and then trumps.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from guinote.engine.errors import InputError, quoted
from guinote.engine.inputs.spelling import refuse_odd_characters, unaccented
from guinote.engine.messages import message

SUITS = ("oros", "copas", "espadas", "bastos")
NUMBERS = (2, 4, 5, 6, 7, 11, 10, 12, 3, 1)  # as printed on the cards, weakest first
DECK = range(len(SUITS) * len(NUMBERS))
TRUMP_SUIT = 3  # among kernel cards

_SUIT_SPELLINGS = ("o oro oros coins", "c copa copas cups", "e espada espadas swords", "b basto bastos clubs")
_NUMBER_SPELLINGS = {
    1: "a as ace",
    2: "dos two",
    3: "tres three",
    4: "cuatro four",
    5: "cinco five",
    6: "seis six",
    7: "siete seven",
    8: "ocho eight",
    9: "nueve nine",
    10: "s sota jack",
    11: "c caballo knight",
    12: "r rey king",
}
_SUIT_OF = {word: suit for suit, words in enumerate(_SUIT_SPELLINGS) for word in words.split()}
_NUMBER_OF = {word: number for number, words in _NUMBER_SPELLINGS.items() for word in (str(number), *words.split())}
_CARD = rf"({'|'.join(_NUMBER_OF)})(?:\s+(?:de|of)\s+|\s*)({'|'.join(_SUIT_OF)})"
_CARD_OR_WORD = rf"{_CARD}(?![^\s,;])|[^\s,;]+"


def card_name(card: int) -> str:
    """The name of a real card, such as `12o`."""
    strength, suit = divmod(card, 4)
    return f"{NUMBERS[strength]}{SUITS[suit][0]}"


def card_set(cards: Iterable[int]) -> int:
    """The set of these cards."""
    return sum({1 << card for card in cards})


def cards_in(cards: int) -> list[int]:
    """The cards of a set, lowest first."""
    return [card for card in DECK if cards >> card & 1]


@dataclass(frozen=True)
class CardMap:
    """How the real cards of one deal become kernel cards, and back. Get one from `card_map`."""

    trump: int
    real: tuple[int, ...]  # of each kernel card
    kernel: tuple[int, ...]  # of each real card
    names: tuple[str, ...]  # of each kernel card
    hand_order: tuple[int, ...]  # the kernel cards by real suit, weakest first

    def names_of(self, cards: int) -> list[str]:
        """The real names of a set of kernel cards, in `hand_order`."""
        return [self.names[card] for card in self.hand_order if cards >> card & 1]


@cache
def card_map(trump: int, figures: str) -> CardMap:
    """For the real suit `trump`, and the rule option `figures`: with "caballo", that card is the kernel's Sota."""
    exchanged = {11: 10, 10: 11} if figures == "caballo" else {}
    strengths = [NUMBERS.index(exchanged.get(number, number)) for number in NUMBERS]
    suits = [*(suit for suit in range(len(SUITS)) if suit != trump), trump]
    real = tuple(4 * strength + suit for strength in strengths for suit in suits)
    hand_order = tuple(sorted(DECK, key=lambda card: real[card] % 4))
    return CardMap(trump, real, tuple(map(real.index, DECK)), tuple(map(card_name, real)), hand_order)


def parse_suit(text: object) -> int:
    """The real suit written as `o` or `Oros`."""
    if isinstance(text, str) and (suit := _SUIT_OF.get(unaccented(text))) is not None:
        return suit
    raise InputError(
        message("{given} is not a suit. Write o, c, e or b, for oros, copas, espadas or bastos.", given=quoted(text))
    )


def parse_card(text: object) -> int:
    """The real card written as `12o`, `12O`, `Ro` or `rey de oros`."""
    match = re.fullmatch(_CARD, unaccented(text)) if isinstance(text, str) else None
    if not match:
        refuse_odd_characters(text if isinstance(text, str) else "")
        raise InputError(
            message(
                "{given} is not a card. Write its number (1 to 7, 10, 11 or 12) and the letter of its suit (o, c, e "
                "or b), as in 1o or 12b, or its name, as in 'rey de copas'.",
                given=quoted(text),
            )
        )
    number = _NUMBER_OF[match[1]]
    if number not in NUMBERS:
        raise InputError(
            message(
                "{given} is not a card: the deck of forty has no 8 or 9. The Sota is 10, the Caballo 11 and the Rey "
                "12.",
                given=quoted(text),
            )
        )
    return 4 * NUMBERS.index(number) + _SUIT_OF[match[2]]


def parse_cards(given: object) -> list[int]:
    """Different real cards in the order given: a list of names, or one text with spaces, commas or `y` between them."""
    if isinstance(given, str):
        words = (match[0] for match in re.finditer(_CARD_OR_WORD, " ".join(unaccented(given).split())))
        given = (word for word in words if word not in ("y", "and"))
    if not isinstance(given, Iterable):
        raise InputError(message("{given} is not a list of cards. Write them as in '1o 12c 7b'.", given=quoted(given)))
    cards: list[int] = []
    for card in map(parse_card, given):
        if card in cards:
            raise InputError(message("{card} appears twice, and the deck has only one.", card=card_name(card)))
        cards.append(card)
    return cards
