"""Bitboards: sets of cards as 40-bit numbers, and every bit trick on them.

A card is bit `4 * strength + suit`, and trumps are suit 3. These functions, and those of `tricks`, `scoring` and
`kernel.opcodes`, are plain Python that the kernel also compiles, for one game and for a strip of games at once.
So they branch only on what all games share, and use a comparison only as the test of `select`.
"""

CardSet = int

ALL = -1
ALL_CARDS = (1 << 40) - 1
FIRST_SUIT = 0x1111111111
TRUMPS = FIRST_SUIT << 3
PLAIN = ALL_CARDS & ~TRUMPS
SEVENS, CABALLOS, SOTAS, REYES, THREES, ACES = (0b1111 << 4 * strength for strength in range(4, 10))
BRESCAS = ACES | THREES
BLANKS = (1 << 20) - 1
SEVEN_OF_TRUMPS = SEVENS & TRUMPS


def select(test: int, yes: int, no: int) -> int:
    """`yes` where `test` is not zero. Compiled, it never branches."""
    return yes if test else no


def count(cards: CardSet) -> int:
    return cards.bit_count()


def highest(cards: CardSet) -> CardSet:
    return 1 << cards.bit_length() >> 1


def index_of(card: CardSet) -> int:
    """The number, from 0 to 39, of the one card in a set, or of its highest."""
    return card.bit_length() - 1


def rotated(word: int, bits: int) -> int:
    """A 64-bit word, turned to the left."""
    return (word << bits | word >> 64 - bits) % (1 << 64)


def lowest(cards: CardSet) -> CardSet:
    return cards & -cards


def mask(test: int) -> int:
    """A truth as a word of all ones or all zeros, ready for `&`."""
    return select(test, ALL, 0)


def unless(test: int, cards: CardSet) -> CardSet:
    return select(test, 0, cards)


def first_of(cards: CardSet, otherwise: CardSet) -> CardSet:
    return select(cards, cards, otherwise)


def suit_at(index: int) -> CardSet:
    return FIRST_SUIT << (index & 3)


def suit_of(card: CardSet) -> CardSet:
    return suit_at(index_of(card))


def lower_in_suit(cards: CardSet) -> CardSet:
    """The cards that one of `cards` beats in its own suit."""
    below = cards >> 4
    below |= below >> 4
    below |= below >> 8
    below |= below >> 16
    return below | below >> 32


def suits_of(cards: CardSet) -> CardSet:
    cards |= rotated(cards, 32)  # a turn by whole bytes is one instruction on any vector unit
    cards |= rotated(cards, 16)
    cards |= rotated(cards, 8)
    return (cards | cards >> 4) & ALL_CARDS


def mates(cards: CardSet) -> CardSet:
    """The Sota for each Rey, and the Rey for each Sota."""
    return (cards & REYES) >> 4 | (cards & SOTAS) << 4


def paired_sotas(cards: CardSet) -> CardSet:
    """The Sotas that have their Rey. In the kernel a Sota stands for its cante."""
    return cards & cards >> 4 & SOTAS


def with_reyes(sotas: CardSet) -> CardSet:
    return sotas | sotas << 4


def distinct(cards: CardSet, live: CardSet, alike: CardSet) -> CardSet:
    """`cards` less each that would do just what a lower one does.

    Two cards do the same when no `live` card lies between them, and each step up is to a card in `alike`: one that is
    as good as the card below it but for its strength.
    """
    above = cards << 4 & alike
    for _ in range(3):
        above |= (above & ~live) << 4 & alike
    return cards & ~above


def from_nth(cards: CardSet, n: int, most: int) -> CardSet:
    """`cards` without their `n` lowest, where `n` is at most `most` in any game."""
    for dropped in range(most):
        cards = select(n > dropped, cards & cards - 1, cards)
    return cards


def nth(cards: CardSet, n: int) -> CardSet:
    return lowest(from_nth(cards, n, n))


def shortest(cards: CardSet) -> CardSet:
    best = cards & FIRST_SUIT
    for suit in range(1, 4):
        other = cards & FIRST_SUIT << suit
        # An empty suit wraps round to 15, longer than any.
        best = select((count(other) - 1) & 15 < (count(best) - 1) & 15, other, best)
    return best


def longest(cards: CardSet) -> CardSet:
    best = cards & FIRST_SUIT
    for suit in range(1, 4):
        other = cards & FIRST_SUIT << suit
        best = select(count(other) > count(best), other, best)
    return best


def points_table(card_points: tuple[int, ...]) -> int:
    """The points of the As, Tres, Rey, Sota and Caballo, packed six bits to a strength."""
    return sum(worth << 6 * (9 - place) for place, worth in enumerate(card_points))


def points_at(index: int, table: int) -> int:
    four_strengths = index & 60
    return table >> four_strengths + (four_strengths >> 1) & 63


def points_of(card: CardSet, table: int) -> int:
    return points_at(index_of(card), table)


def points(cards: CardSet, table: int) -> int:
    total = cards & 0
    for strength in range(5, 10):
        total += (count(cards & 0b1111 << 4 * strength) & 7) * (table >> 6 * strength & 63)
    return total
