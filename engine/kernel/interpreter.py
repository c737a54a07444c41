"""The bytecode interpreter: one dispatch for each instruction, then a short loop over the whole block."""

from guinote.engine.game import card_sets
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import opcodes as op
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import Strip, strips
from guinote.engine.kernel.layout import KEY, MOMENTS
from guinote.engine.kernel.net.step import consult
from guinote.engine.kernel.rng import FOR_POLICY, any_one, draw, forgotten, top_bits
from guinote.engine.kernel.structs import Columns, Grid, Program

Operand = tuple[int, int]


@inline
def _read(s: Strip, operand: Operand) -> int:
    column, flip = operand
    return s[column] ^ flip


@inline
def _cards(s: Strip, operands: tuple[Operand, Operand, int]) -> int:
    x, y, keep = operands
    return _read(s, x) & _read(s, y) & keep


@entry_point
@inline
def decide(block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int) -> None:
    """Runs the part of the program for one moment of the deal."""
    spans, luck = program.entries[vueltas, trick, moment], FOR_POLICY + (trick * MOMENTS + moment << 40)
    interpret(block, program.code[spans[0] : spans[1]], rules.points_table, luck)
    if spans[2] < spans[3]:
        interpret(block, program.code[spans[2] : spans[3]], rules.points_table, luck)
        consult(block, program.nets, rules, vueltas, trick, moment)


@compiled
def interpret(block: Columns, code: Grid, points_table: int, luck: int) -> None:
    for at in range(len(code)):
        row = code[at]
        operation, out, keep, tag = row[0], row[1], row[10], row[11]
        x, y, w, z = (row[2], row[3]), (row[4], row[5]), (row[6], row[7]), (row[8], row[9])
        given = x, y, keep
        if operation == op.AND:
            for s in strips(block):
                s[out] = _cards(s, given)
        elif operation == op.AND_3:
            for s in strips(block):
                s[out] = _cards(s, given) & _read(s, w)
        elif operation == op.OFFER:
            for s in strips(block):
                s[out] = op.offer(_cards(s, given), tag, _read(s, z))
        elif operation == op.OFFER_3:
            for s in strips(block):
                s[out] = op.offer(_cards(s, given) & _read(s, w), tag, _read(s, z))
        elif operation == op.ANY:
            for s in strips(block):
                s[out] = card_sets.mask(_cards(s, given))
        elif operation == op.SELECT:
            for s in strips(block):
                s[out] = card_sets.select(_cards(s, given), _read(s, w), _read(s, z))
        elif operation == op.COUNT:
            for s in strips(block):
                s[out] = card_sets.count(_cards(s, given))
        elif operation == op.MORE_THAN:
            for s in strips(block):
                s[out] = card_sets.mask(card_sets.count(_cards(s, given)) > _read(s, z))
        elif operation == op.POINTS:
            for s in strips(block):
                s[out] = card_sets.points(_cards(s, given), points_table)
        elif operation == op.LOWEST:
            for s in strips(block):
                s[out] = card_sets.lowest(_cards(s, given))
        elif operation == op.HIGHEST:
            for s in strips(block):
                s[out] = card_sets.highest(_cards(s, given))
        elif operation == op.SHORTEST:
            for s in strips(block):
                s[out] = card_sets.shortest(_cards(s, given))
        elif operation == op.LONGEST:
            for s in strips(block):
                s[out] = card_sets.longest(_cards(s, given))
        elif operation == op.SUITS_OF:
            for s in strips(block):
                s[out] = card_sets.suits_of(_cards(s, given))
        elif operation == op.LOWER_IN_SUIT:
            for s in strips(block):
                s[out] = card_sets.lower_in_suit(_cards(s, given))
        elif operation == op.MATES:
            for s in strips(block):
                s[out] = card_sets.mates(_cards(s, given))
        elif operation == op.PAIRS:
            for s in strips(block):
                s[out] = card_sets.with_reyes(card_sets.paired_sotas(_cards(s, given)))
        elif operation == op.RANDOM:
            for s in strips(block):
                s[out] = any_one(_cards(s, given), z[1], draw(s[KEY], luck + tag))
        elif operation == op.CHANCE:
            for s in strips(block):
                s[out] = card_sets.mask(top_bits(draw(s[KEY], luck + tag), 32) < _read(s, z))
        elif operation == op.FORGOTTEN:
            for s in strips(block):
                s[out] = forgotten(s[KEY], _cards(s, given), tag)
        elif operation == op.ADD:
            for s in strips(block):
                s[out] = _read(s, x) + _read(s, y) + tag
        elif operation == op.MULTIPLY:
            for s in strips(block):
                s[out] = _read(s, x) * _read(s, y)
        elif operation == op.GREATER:
            for s in strips(block):
                s[out] = card_sets.mask(_read(s, x) > _read(s, y))
        elif operation == op.EQUAL:
            for s in strips(block):
                s[out] = card_sets.mask(_read(s, x) == _read(s, y))
