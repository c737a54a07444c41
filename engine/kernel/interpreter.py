"""The bytecode interpreter: one dispatch for each instruction, then a short loop over the whole block."""

from guinote.engine.game import card_sets
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import opcodes as op
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, strips
from guinote.engine.kernel.layout import KEY, LANES, MOMENTS
from guinote.engine.kernel.net.step import consult
from guinote.engine.kernel.rng import FOR_POLICY, any_one, draw, forgotten, top_bits
from guinote.engine.kernel.structs import Columns, Grid, Numbers, Program

Split = tuple[int, int]  # side 0 leads in no lane from the first of these on, and side 1 in none before the second
Lanes = tuple[int, int]
UNSORTED = LANES, 0


@inline
def decide(block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int) -> None:
    """Runs the part of the program for one moment of the deal."""
    decide_sorted(block, program, rules, vueltas, trick, moment, UNSORTED)


@inline
def decide_sorted(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, split: Split
) -> None:
    """The same, with each side's instructions run only in the lanes where it may be that side's turn."""
    spans, luck = program.entries[vueltas, trick, moment], FOR_POLICY + (trick * MOMENTS + moment << 40)
    interpret(block, program.code[spans[0] : spans[1]], rules.points_table, luck, split)
    if spans[2] < spans[3]:
        interpret(block, program.code[spans[2] : spans[3]], rules.points_table, luck, split)
        consult(block, program.nets, rules, vueltas, trick, moment)


@compiled
def interpret(block: Columns, code: Grid, points_table: int, luck: int, split: Split) -> None:
    """Each call below is inlined with its constants, which leaves a loop with no more work than that form needs."""
    for at in range(len(code)):
        row = code[at]
        terms, plain, needed = row[op.TERMS], row[op.PLAIN], row[op.NEEDED]
        lanes = 0 if needed & op.SIDE_0_LEADS else split[1], LANES if needed & op.SIDE_1_LEADS else split[0]
        if row[op.OPERATION] <= op.ANY:
            if terms == 1:
                _light_forms(block, row, lanes, 1)
            elif terms == 2:
                _light_forms(block, row, lanes, 2)
            else:
                _light_forms(block, row, lanes, 3)
        elif row[op.OPERATION] > op.PAIRS:
            _rare(block, row, lanes, luck)
        elif terms == plain == 1:
            _heavy(block, row, lanes, points_table, 1, 1)
        else:
            _heavy(block, row, lanes, points_table, 2, plain)


@inline
def _cards(s: Strip, given: tuple[int, ...]) -> int:
    x, y, v, keep, terms, plain = given
    cards = (s[x] ^ card_sets.mask(plain < 1)) & keep
    if terms > 1:
        cards &= s[y] ^ card_sets.mask(plain < 2)
    if terms > 2:
        cards &= s[v] ^ card_sets.mask(plain < 3)
    return cards


@inline
def _light_forms(block: Columns, row: Numbers, lanes: Lanes, terms: int) -> None:
    if row[op.PLAIN] == 0:
        _light(block, row, lanes, terms, 0)
    elif terms == 1 or row[op.PLAIN] == 1:
        _light(block, row, lanes, terms, 1)
    elif terms == 2 or row[op.PLAIN] == 2:
        _light(block, row, lanes, terms, 2)
    else:
        _light(block, row, lanes, terms, 3)


@inline
def _light(block: Columns, row: Numbers, lanes: Lanes, terms: int, plain: int) -> None:
    operation, out, z, tag = row[op.OPERATION], row[op.OUT], row[op.Z], row[op.TAG]
    given, (first, stop) = (row[op.X], row[op.Y], row[op.V], row[op.KEEP], terms, plain), lanes
    if operation == op.AND:
        for s in strips(block, first, stop):
            s[out] = _cards(s, given)
    elif operation == op.FIRST_OF:
        for s in strips(block, first, stop):
            s[out] = card_sets.first_of(_cards(s, given), s[z])
    elif operation == op.OFFER:
        for s in strips(block, first, stop):
            s[out] = op.offer(_cards(s, given), tag, s[z])
    elif operation == op.AVOID:
        for s in strips(block, first, stop):
            s[out] = card_sets.first_of(s[z] & ~_cards(s, given), s[z])
    else:
        for s in strips(block, first, stop):
            s[out] = card_sets.mask(_cards(s, given))


@inline
def _heavy(block: Columns, row: Numbers, lanes: Lanes, points_table: int, terms: int, plain: int) -> None:
    operation, out = row[op.OPERATION], row[op.OUT]
    w, w_flip, z, z_flip = row[op.W], row[op.W_FLIP], row[op.Z], row[op.Z_FLIP]
    given, (first, stop) = (row[op.X], row[op.Y], row[op.V], row[op.KEEP], terms, plain), lanes
    if operation == op.SELECT:
        for s in strips(block, first, stop):
            s[out] = card_sets.select(_cards(s, given), s[w] ^ w_flip, s[z] ^ z_flip)
    elif operation == op.COUNT:
        for s in strips(block, first, stop):
            s[out] = card_sets.count(_cards(s, given))
    elif operation == op.MORE_THAN:
        for s in strips(block, first, stop):
            s[out] = card_sets.mask(card_sets.count(_cards(s, given)) > s[z] ^ z_flip)
    elif operation == op.POINTS:
        for s in strips(block, first, stop):
            s[out] = card_sets.points(_cards(s, given), points_table)
    elif operation == op.LOWEST:
        for s in strips(block, first, stop):
            s[out] = card_sets.lowest(_cards(s, given))
    elif operation == op.HIGHEST:
        for s in strips(block, first, stop):
            s[out] = card_sets.highest(_cards(s, given))
    elif operation == op.SHORTEST:
        for s in strips(block, first, stop):
            s[out] = card_sets.shortest(_cards(s, given))
    elif operation == op.LONGEST:
        for s in strips(block, first, stop):
            s[out] = card_sets.longest(_cards(s, given))
    elif operation == op.SUITS_OF:
        for s in strips(block, first, stop):
            s[out] = card_sets.suits_of(_cards(s, given))
    elif operation == op.LOWER_IN_SUIT:
        for s in strips(block, first, stop):
            s[out] = card_sets.lower_in_suit(_cards(s, given))
    elif operation == op.MATES:
        for s in strips(block, first, stop):
            s[out] = card_sets.mates(_cards(s, given))
    else:
        for s in strips(block, first, stop):
            s[out] = card_sets.with_reyes(card_sets.paired_sotas(_cards(s, given)))


@inline
def _rare(block: Columns, row: Numbers, lanes: Lanes, luck: int) -> None:
    """Chance, and arithmetic."""
    operation, out, tag = row[op.OPERATION], row[op.OUT], row[op.TAG]
    w, w_flip, z, z_flip = row[op.W], row[op.W_FLIP], row[op.Z], row[op.Z_FLIP]
    given, (first, stop) = (row[op.X], row[op.Y], row[op.V], row[op.KEEP], 2, row[op.PLAIN]), lanes
    if operation == op.RANDOM:
        for s in strips(block, first, stop):
            s[out] = any_one(_cards(s, given), z_flip, draw(s[KEY], luck + tag))
    elif operation == op.CHANCE:
        for s in strips(block, first, stop):
            s[out] = card_sets.mask(top_bits(draw(s[KEY], luck + tag), 32) < s[z] ^ z_flip)
    elif operation == op.FORGOTTEN:
        for s in strips(block, first, stop):
            s[out] = forgotten(s[KEY], _cards(s, given), tag)
    elif operation == op.ADD:
        for s in strips(block, first, stop):
            s[out] = (s[w] ^ w_flip) + (s[z] ^ z_flip) + tag
    elif operation == op.MULTIPLY:
        for s in strips(block, first, stop):
            s[out] = (s[w] ^ w_flip) * (s[z] ^ z_flip)
    elif operation == op.GREATER:
        for s in strips(block, first, stop):
            s[out] = card_sets.mask(s[w] ^ w_flip > s[z] ^ z_flip)
    else:
        for s in strips(block, first, stop):
            s[out] = card_sets.mask(s[w] ^ w_flip == s[z] ^ z_flip)
