"""The bytecode's instruction set.

An instruction is a row of the fields named below. Operations on cards work on `x & y & v & keep`, where the first
`plain` of those columns count as they are and the others as their complements, so that most of a policy's set algebra
costs no instruction of its own. Only `terms` of them need be read: the rest are the complement of ZERO. The operands
`w` and `z` are columns with some bits flipped, which makes constants free. A column is given by its first place in the
block. Instructions come in runs that are needed in the same lanes, and RUN says how many are left of one.
"""

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, index_of, select

(
    AND,
    FIRST_OF,  # the cards unless there are none, else z, which has no flip
    OFFER,  # likewise, with a tag on the cards
    AVOID,  # z without the cards, unless that leaves none
    SEVERAL,  # whether there is more than one card
    ANY,  # of cards, which are never negative; the last of those that take three terms, as the rest take two
    SELECT,  # w where the cards are not empty, else z
    MORE_THAN,  # whether there are more cards than z
    HIGHEST,
    SUITS_OF,
    LOWER_IN_SUIT,
    PAIRS,  # the cards whose mate is among them; the last of those that have a loop for each kind of terms
    COUNT,
    POINTS,
    LOWEST,
    SHORTEST,
    LONGEST,
    MATES,
    RANDOM,  # one of the cards, of which there are at most the constant z
    CHANCE,  # true with a probability of z in 2**32
    FORGOTTEN,  # the cards that have slipped the mind of the seat given, each with a probability of tag in 2**16
    ADD,  # w + z + tag
    MULTIPLY,
    GREATER,
    EQUAL,
) = range(25)
FORM, PLAIN, NEEDED, RUN, OUT, X, Y, V, KEEP, W, W_FLIP, Z, Z_FLIP, TAG, INSTRUCTION_SIZE = range(15)
SIDE_0_LEADS, SIDE_1_LEADS, EITHER_LEADS = 1, 2, 3  # the lanes in which an instruction is NEEDED

# A choice is a set of cards, with a tag above them that says which to play and who said so.
PLAY_HIGHEST = 1 << 40
RULE_SHIFT = 41
BY_DEFAULT, BY_SEARCH, BY_PYTHON, BY_NET, BY_SLIP = -1, -2, -3, -4, -5
_RULE_BITS = 12


def form_of(operation: int, terms: int, plain: int) -> int:
    """What the interpreter jumps by. It has a loop for each operation with each of the usual kinds of terms."""
    return operation + 32 * (4 * terms + plain)


def tag_of(rule: int) -> int:
    """The tag for a rule's index, or for one of the BY_ codes. That of BY_DEFAULT is 0."""
    return (rule + 1) % (1 << _RULE_BITS) << RULE_SHIFT


NET_TAG = tag_of(BY_NET)


def rule_of(choice: int) -> int:
    sign = 1 << _RULE_BITS - 1
    return (choice >> RULE_SHIFT ^ sign) - sign - 1


def index_chosen(choice: int) -> int:
    return index_of(choice & select(choice & PLAY_HIGHEST, ALL_CARDS, -choice))


def card_of(choice: int) -> CardSet:
    return 1 << index_chosen(choice)


def offer(cards: CardSet, tag: int, otherwise: int) -> int:
    """A rule's choice if it has cards to pick from, else that of the rules after it."""
    return select(cards, cards | tag, otherwise)
