"""The state's memory layout, a struct of arrays: a row of int64 for each column named here, a game in each lane.

What belongs to a player is kept by *position*, the leader of the trick first, so that the same column acts in every
lane. What belongs to a side is kept by side. Truths are words of all ones or all zeros.
"""

LANES = 128

_width = 0


def _columns(how_many: int = 1) -> int:
    global _width
    _width += how_many
    return _width - how_many


def _bits(first: int, stop: int) -> int:
    return (1 << stop) - (1 << first)


# The summary of a game, in the order of SUMMARY. The first group is carried from deal to deal.
WINNER = _columns()
DEALS = _columns()
SCORE = _columns(2)
TRICKS = _columns()
CANTES = _columns()
NEXT_MANO = _columns()
FINGERPRINT = _columns()
CARRIED_END = _width
POINTS = _columns(2)
CANTE_POINTS = _columns(2)
CUARENTA = _columns()
ULTIMAS = _columns()
SUMMARY = (
    *("winner", "deals", "score_0", "score_1", "tricks", "cantes", "next_mano", "fingerprint"),
    *("points_0", "points_1", "cantes_0", "cantes_1", "cuarenta", "ultimas"),
)
SUMMARY_END = _width

# The deal.
ZERO = _columns()  # always 0: a constant in a program is this column with bits flipped
GAME = _columns()
KEY = _columns()  # all chance in the deal comes from it
SEATING = _columns()  # added to a seat, its bit 1 says which partner of a mixed partnership sits there
MANO = _columns()
LEADER = _columns()  # the seat at position 0
PACK = _columns(5)  # the forty cards in the order dealt, a byte each
HAND = _columns(4)
PINTA = _columns()  # empty once drawn
SUNG = _columns()  # Reyes and Sotas
TAKERS = _columns()  # a bit for each side that has taken a trick
RULE_STATE = _bits(PINTA, _width)  # what the rules must remember: it goes wherever its game does

# What an attentive player could remember. From LACKS on, they are kept only for programs that read them.
PLAYED = _columns()  # in earlier tricks
SHOWN = _columns()  # seen by all to go into a hand
LACKS = _columns(4)
LAST_LED = _columns(4)
SIDE_LED = _columns(2)
PLAYED_BY = _columns(4)  # the cards of each player, this trick's included
THREW = _columns(4)  # the last card that each played neither in the suit led nor as a trump
LAST_TRICK = _columns()
TAKEN = _columns(2)  # the card points in each side's tricks
ORDER = _columns(5)  # the cards played, packed like PACK, each with its seat in the byte's top two bits
DECLARED = _columns()  # a byte for each suit's cante, then one for the swap: the trick from 1, and the seat likewise

# The groups that are kept, whole, if `Program.reads` has their bits.
LACKS_BITS, LEADS_BITS, HISTORY_BITS = _bits(LACKS, LAST_LED), _bits(LAST_LED, PLAYED_BY), _bits(PLAYED_BY, _width)

# The trick.
TABLE = _columns()
TABLE_POINTS = _columns()
LED = _columns()  # the ten cards of the suit
BEATING = _columns()  # the cards that would take it
HOLDER = _columns()  # the position that holds it
PARTNER_WINNING = _columns()  # for the player to move, from the third on
LEGAL = _columns()  # only kept for those who follow with duties; all others may play any card
OPEN = _columns()  # between tricks: the declarations that the winner and the partner may make
TRUMP = _columns()  # the real suit
STATE_END = _width

# The action, from a program or from outside. For a card, see `opcodes.offer`; of declarations, those OPEN count.
CHOICE = _columns()

# What followed the last trick.
SWAPPER = _columns()  # a seat, or NOBODY
SANG = _columns(2)  # the Sotas of the winner's cantes, and of the partner's
TUTE = _columns()  # a seat, or NOBODY

CANDIDATES = _columns()  # the cards to which a fork narrows the mover's
MARK = _columns()  # for a step's own use
OBSERVED = _columns()  # a card of which a net that is `weighing` is asked
ODDS = _columns()  # and how likely it is to play it

REGISTERS = _width  # a program's own columns start here

SHUFFLE_SIZE = 7  # a shuffle that is kept: KEY, TRUMP and PACK

# A program has an entry for each trick and moment: positions 0 to 3, and these.
SWAPPING, SINGING, MOMENTS = 4, 5, 6
ENDED = -1  # in place of a moment: the deal is over in every lane

# The rows of a log, which has a column for each deal.
LOG_PACK = 0
LOG_CARD = LOG_PACK + 40
LOG_RULE = LOG_CARD + 40
LOG_TRUMP = LOG_RULE + 40
LOG_TUTE = LOG_TRUMP + 1
LOG_TRICK = LOG_TUTE + 1  # for each trick: the winner, the swapper, who sang each of the four suits, and the scores
LOG_TRICK_ROWS = 8


def state_columns(reads: int) -> list[int]:
    """All that a game needs in order to go on from any moment, under a program that `reads` these."""
    unkept = (LACKS_BITS | LEADS_BITS | HISTORY_BITS) & ~reads
    return [column for column in range(CHOICE + 1) if not unkept >> column & 1]
