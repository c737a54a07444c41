"""The bytecode interpreter: one dispatch for each instruction, then a short loop over the whole block."""

from typing import NamedTuple

from guinote.engine.game import card_sets
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import opcodes as op
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, column_at, strips
from guinote.engine.kernel.layout import KEY, LANES, MOMENTS
from guinote.engine.kernel.net.step import consult
from guinote.engine.kernel.rng import FOR_POLICY, any_one, draw, forgotten, top_bits
from guinote.engine.kernel.structs import Columns, Grid, Numbers, Program

Split = tuple[int, int]  # side 0 leads in no lane from the first of these on, and side 1 in none before the second
Job = tuple[Columns, Numbers, int, int, int]  # a block, an instruction, its form, and the lanes to begin and stop at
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
    while len(code):
        needed, run = code[0, op.NEEDED], code[0, op.RUN]
        first, stop = 0 if needed & op.SIDE_0_LEADS else split[1], LANES if needed & op.SIDE_1_LEADS else split[0]
        if first < stop:
            _run(block, code[:run], points_table, luck, first, stop)
        code = code[run:]


@inline
def _run(block: Columns, code: Grid, points_table: int, luck: int, first: int, stop: int) -> None:
    """Each call below is inlined with its constants, which leaves a loop with no more work than that form needs."""
    for at in range(len(code)):
        row = code[at]
        job = block, row, row[op.FORM], first, stop
        if not (
            _light(job, 1, 0)
            or _light(job, 1, 1)
            or _light(job, 2, 0)
            or _light(job, 2, 1)
            or _light(job, 2, 2)
            or _light(job, 3, 0)
            or _light(job, 3, 1)
            or _light(job, 3, 2)
            or _light(job, 3, 3)
            or _heavy(job, 1, 1)
            or _heavy(job, 2, 0)
            or _heavy(job, 2, 1)
            or _heavy(job, 2, 2)
        ):
            _rare(job, points_table, luck)


class _Fields(NamedTuple):
    """An instruction's, as `opcodes` has them."""

    terms: int
    plain: int
    out: int
    x: int
    y: int
    v: int
    keep: int
    w: int
    w_flip: int
    z: int
    z_flip: int
    tag: int


@inline
def _fields(row: Numbers, terms: int, plain: int) -> _Fields:
    """Each form reads them for itself, so that it loads only those that it needs."""
    x, y, v = column_at(row[op.X]), column_at(row[op.Y]), column_at(row[op.V])
    out, w, z = column_at(row[op.OUT]), column_at(row[op.W]), column_at(row[op.Z])
    return _Fields(terms, plain, out, x, y, v, row[op.KEEP], w, row[op.W_FLIP], z, row[op.Z_FLIP], row[op.TAG])


@inline
def _cards(s: Strip, f: _Fields) -> int:
    cards = (s[f.x] ^ card_sets.mask(f.plain < 1)) & f.keep
    if f.terms > 1:
        cards &= s[f.y] ^ card_sets.mask(f.plain < 2)
    if f.terms > 2:
        cards &= s[f.v] ^ card_sets.mask(f.plain < 3)
    return cards


@inline
def _light(job: Job, terms: int, plain: int) -> bool:
    """Runs the instruction, if it has such terms and is one of these. Likewise `_heavy`."""
    (block, row, form, first, stop), base = job, op.form_of(0, terms, plain)
    if form == base + op.AND:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = _cards(s, f)
    elif form == base + op.FIRST_OF:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.first_of(_cards(s, f), s[f.z])
    elif form == base + op.OFFER:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = op.offer(_cards(s, f), f.tag, s[f.z])
    elif form == base + op.AVOID:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.first_of(s[f.z] & ~_cards(s, f), s[f.z])
    elif form == base + op.ANY:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = _cards(s, f) > 0
    elif form == base + op.SEVERAL:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            cards = _cards(s, f)
            s[f.out] = (cards & cards - 1) > 0
    else:
        return False
    return True


@inline
def _heavy(job: Job, terms: int, plain: int) -> bool:
    (block, row, form, first, stop), base = job, op.form_of(0, terms, plain)
    if form == base + op.SELECT:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.select(_cards(s, f), s[f.w] ^ f.w_flip, s[f.z] ^ f.z_flip)
    elif form == base + op.MORE_THAN:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.mask(card_sets.count(_cards(s, f)) > s[f.z] ^ f.z_flip)
    elif form == base + op.HIGHEST:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.highest(_cards(s, f))
    elif form == base + op.SUITS_OF:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.suits_of(_cards(s, f))
    elif form == base + op.LOWER_IN_SUIT:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.lower_in_suit(_cards(s, f))
    elif form == base + op.PAIRS:
        f = _fields(row, terms, plain)
        for s in strips(block, first, stop):
            s[f.out] = card_sets.with_reyes(card_sets.paired_sotas(_cards(s, f)))
    else:
        return False
    return True


@inline
def _rare(job: Job, points_table: int, luck: int) -> None:
    """The operations that have one loop for all kinds of terms."""
    block, row, form, first, stop = job
    f = _fields(row, 2, row[op.PLAIN])
    if form == op.COUNT:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.count(_cards(s, f))
    elif form == op.LOWEST:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.lowest(_cards(s, f))
    elif form == op.SHORTEST:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.shortest(_cards(s, f))
    elif form == op.LONGEST:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.longest(_cards(s, f))
    elif form == op.MATES:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.mates(_cards(s, f))
    elif form == op.POINTS:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.points(_cards(s, f), points_table)
    elif form == op.RANDOM:
        for s in strips(block, first, stop):
            s[f.out] = any_one(_cards(s, f), f.z_flip, draw(s[KEY], luck + f.tag))
    elif form == op.CHANCE:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.mask(top_bits(draw(s[KEY], luck + f.tag), 32) < s[f.z] ^ f.z_flip)
    elif form == op.FORGOTTEN:
        for s in strips(block, first, stop):
            s[f.out] = forgotten(s[KEY], _cards(s, f), f.tag)
    elif form == op.ADD:
        for s in strips(block, first, stop):
            s[f.out] = (s[f.w] ^ f.w_flip) + (s[f.z] ^ f.z_flip) + f.tag
    elif form == op.MULTIPLY:
        for s in strips(block, first, stop):
            s[f.out] = (s[f.w] ^ f.w_flip) * (s[f.z] ^ f.z_flip)
    elif form == op.GREATER:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.mask(s[f.w] ^ f.w_flip > s[f.z] ^ f.z_flip)
    else:
        for s in strips(block, first, stop):
            s[f.out] = card_sets.mask(s[f.w] ^ f.w_flip == s[f.z] ^ f.z_flip)
