"""Where a net finds its inputs and weights, and what it leaves on a training tape."""

from guinote.engine.kernel.layout import REGISTERS

MOST_PLANES, MOST_NUMBERS, MOST_SETTINGS, MOST_LAYERS, WIDEST = 24, 16, 62, 4, 512
FIRST_STEP, LATER_STEP = 128, 64  # the first layer's width is a multiple of one, and the later ones' of the other
FIRST_SHIFT, LATER_SHIFT = 3, 8  # an activation is a sum shifted right by so much, and held between 0 and 127

# The outputs: a logit for each card, then these. A gate adds to the logit of each card in its plane.
SING, SWAP, DECLINE, GATE, OUTPUTS = 40, 44, 45, 48, 64
FIRST_GATED, GATES = 3, 8  # planes 0 to 2 say how to sort the suits

# A bank of columns holds one question: the mover's or the trick's winner's in the first, the partner's in the second.
ASKED, SUIT_ORDER, PLANES = range(3)  # ASKED has the cards in question and, above them, the net's seat from 1
NUMBERS = PLANES + MOST_PLANES
BANK = NUMBERS + MOST_NUMBERS
FIRST_BANK, SEAT_SHIFT = REGISTERS, 48
SITUATIONS = 8  # in a trick: the moments, and the partner's two declarations

# A row of `Nets.seats`. Places in the weights are in bytes.
MODE, PLANE_COUNT, NUMBER_COUNT, ROW_COUNT, LAYER_COUNT, PLANE_ROWS, NUMBER_ROWS, GAIN, WIDTHS = range(9)
LAYERS = WIDTHS + MOST_LAYERS + 1  # where each layer's biases are; then come its weights
RANGES = LAYERS + MOST_LAYERS  # for each number: its lowest and highest value, and its first row
WEIGHTED = RANGES + 3 * MOST_NUMBERS  # for each plane, the cards whose rows are not all zero
SEAT_SIZE = WEIGHTED + MOST_PLANES

PLAYING, EXPLORING, WATCHING = range(3)  # modes: the best card; a card by chance, taped; the rules' card, taped
SURE = 1 << 16  # as odds; on the tape, 256 times this

# A row of the tape, with the suits sorted. Row 0 counts the rows that were wanted.
TAPE_GAME, TAPE_SEAT, TAPE_SIDE, TAPE_SITUATION, TAPE_OPTIONS, TAPE_CHOSEN, TAPE_ODDS, TAPE_SCORES = range(8)
TAPE_HANDS = TAPE_SCORES + 2  # the other three, from the next player's
TAPE_DRAWN = TAPE_HANDS + 3  # the card that each took face down at the deal's latest draw, from the mover
TAPE_STOCK = TAPE_DRAWN + 4  # and the cards that lay face down before it
TAPE_PLANES = TAPE_STOCK + 1
TAPE_NUMBERS = TAPE_PLANES + MOST_PLANES
TAPE_SIZE = TAPE_NUMBERS + MOST_NUMBERS
