"""Sets of cards as 40-bit numbers, and every bit trick on them.

A card is bit `4 * strength + suit`, and trumps are suit 3. These functions, and those of `tricks`, `scoring` and
`kernel.operations`, are plain Python that the kernel also compiles, for one game and for a strip of games at once.
So they branch only on what all games share, and use a comparison only as the test of `select`.
"""

Cards = int

ALL = -1
DECK = (1 << 40) - 1
FIRST_SUIT = 0x1111111111
TRUMPS = FIRST_SUIT << 3
PLAIN = DECK & ~TRUMPS
SEVENS, CABALLOS, SOTAS, REYES, THREES, ACES = (0b1111 << 4 * strength for strength in range(4, 10))
BRESCAS = ACES | THREES
BLANKS = (1 << 20) - 1
SEVEN_OF_TRUMPS = SEVENS & TRUMPS


def select(test: int, yes: int, no: int) -> int:
    """`yes` where `test` is not zero. Compiled, it never branches."""
    return yes if test else no


def count(cards: Cards) -> int:
    return cards.bit_count()


def highest(cards: Cards) -> Cards:
    return 1 << cards.bit_length() >> 1


def index_of(card: Cards) -> int:
    """The number, from 0 to 39, of the one card in a set."""
    return card.bit_length() - 1


def lowest(cards: Cards) -> Cards:
    return cards & -cards


def mask(test: int) -> int:
    """A truth as a word of all ones or all zeros, ready for `&`."""
    return select(test, ALL, 0)


def unless(test: int, cards: Cards) -> Cards:
    return select(test, 0, cards)


def first_of(cards: Cards, otherwise: Cards) -> Cards:
    return select(cards, cards, otherwise)


def suit_of(card: Cards) -> Cards:
    return FIRST_SUIT << (index_of(card) & 3)


def higher_in_suit(card: Cards) -> Cards:
    return (FIRST_SUIT << 4 << index_of(card)) & DECK


def lower_in_suit(cards: Cards) -> Cards:
    """The cards that one of `cards` beats in its own suit."""
    below = cards >> 4
    below |= below >> 4
    below |= below >> 8
    below |= below >> 16
    return below | below >> 32


def suits_of(cards: Cards) -> Cards:
    return ((cards | lower_in_suit(cards)) & 0b1111) * FIRST_SUIT


def mates(cards: Cards) -> Cards:
    """The Sota for each Rey, and the Rey for each Sota."""
    return (cards & REYES) >> 4 | (cards & SOTAS) << 4


def paired_sotas(cards: Cards) -> Cards:
    """The Sotas that have their Rey. In the kernel a Sota stands for its cante."""
    return cards & cards >> 4 & SOTAS


def with_reyes(sotas: Cards) -> Cards:
    return sotas | sotas << 4


def distinct(cards: Cards, live: Cards, alike: Cards) -> Cards:
    """`cards` less each that would do just what a lower one does.

    Two cards do the same when no `live` card lies between them, and each step up is to a card in `alike`: one that is
    as good as the card below it but for its strength.
    """
    above = cards << 4 & alike
    for _ in range(3):
        above |= (above & ~live) << 4 & alike
    return cards & ~above


def from_nth(cards: Cards, n: int, most: int) -> Cards:
    """`cards` without their `n` lowest, where `n` is at most `most` in any game."""
    for dropped in range(most):
        cards = select(n > dropped, cards & cards - 1, cards)
    return cards


def nth(cards: Cards, n: int) -> Cards:
    return lowest(from_nth(cards, n, n))


def shortest(cards: Cards) -> Cards:
    best = cards & FIRST_SUIT
    for suit in range(1, 4):
        other = cards & FIRST_SUIT << suit
        # An empty suit wraps round to 15, longer than any.
        best = select((count(other) - 1) & 15 < (count(best) - 1) & 15, other, best)
    return best


def longest(cards: Cards) -> Cards:
    best = cards & FIRST_SUIT
    for suit in range(1, 4):
        other = cards & FIRST_SUIT << suit
        best = select(count(other) > count(best), other, best)
    return best


def points_table(card_points: tuple[int, ...]) -> int:
    """The points of the As, Tres, Rey, Sota and Caballo, packed six bits to a strength."""
    return sum(worth << 6 * (9 - place) for place, worth in enumerate(card_points))


def points_of(card: Cards, table: int) -> int:
    four_strengths = index_of(card) & 60
    return table >> four_strengths + (four_strengths >> 1) & 63


def points(cards: Cards, table: int) -> int:
    total = cards & 0
    for strength in range(5, 10):
        total += (count(cards & 0b1111 << 4 * strength) & 7) * (table >> 6 * strength & 63)
    return total
