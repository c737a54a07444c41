"""The bytecode's instruction set.

An instruction is `(operation, out, x, x_flip, y, y_flip, w, w_flip, z, z_flip, keep, tag)`. Each operand is a column
with some bits flipped, which makes complements and constants free. Operations on cards work on `x & y & keep`, and
those ending in 3 on `x & y & w & keep`, so that most of a policy's set algebra costs no instruction of its own.
"""

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, highest, lowest, select

(
    AND,
    AND_3,
    OFFER,
    OFFER_3,
    ANY,
    SELECT,  # w where the cards are not empty, else z
    COUNT,
    MORE_THAN,  # whether there are more cards than z
    POINTS,
    LOWEST,
    HIGHEST,
    SHORTEST,
    LONGEST,
    SUITS_OF,
    LOWER_IN_SUIT,
    MATES,
    PAIRS,  # the cards whose mate is among them
    RANDOM,  # one of the cards, of which there are at most the constant z
    CHANCE,  # true with a probability of z in 2**32
    FORGOTTEN,  # the cards that have slipped the mind of the seat given, each with a probability of tag in 2**16
    ADD,  # x + y + tag
    MULTIPLY,
    GREATER,
    EQUAL,
) = range(24)
INSTRUCTION_SIZE = 12

# A choice is a set of cards, with a tag above them that says which to play and who said so.
PLAY_HIGHEST = 1 << 40
RULE_SHIFT = 41
BY_DEFAULT, BY_SEARCH, BY_PYTHON, BY_NET = -1, -2, -3, -4
_RULE_BITS = 12


def tag_of(rule: int) -> int:
    """The tag for a rule's index, or for one of the BY_ codes. That of BY_DEFAULT is 0."""
    return (rule + 1) % (1 << _RULE_BITS) << RULE_SHIFT


NET_TAG = tag_of(BY_NET)


def rule_of(choice: int) -> int:
    sign = 1 << _RULE_BITS - 1
    return (choice >> RULE_SHIFT ^ sign) - sign - 1


def card_of(choice: int) -> CardSet:
    return select(choice & PLAY_HIGHEST, highest(choice & ALL_CARDS), lowest(choice))


def offer(cards: CardSet, tag: int, otherwise: int) -> int:
    """A rule's choice if it has cards to pick from, else that of the rules after it."""
    return select(cards, cards | tag, otherwise)
