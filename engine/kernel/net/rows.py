"""The first layer, as LLVM intrinsics: it lists the inputs that are set, and sums their rows of weights."""

from typing import Any

from llvmlite import ir

from guinote.engine.kernel.jit.linking import intrinsic
from guinote.engine.kernel.jit.simd import spread
from guinote.engine.kernel.net.layout import FIRST_SHIFT, FIRST_STEP
from guinote.engine.kernel.net.memory import (
    I8,
    I16,
    I32,
    I64,
    activated,
    add_to,
    each_bit,
    load,
    moved,
    nonzero,
    steps,
    store,
    variable,
)

_EIGHT, _SUMS, _HALF = (ir.VectorType(I16, size) for size in (8, FIRST_STEP, FIRST_STEP // 2))
_SCALE = 2  # a place in the list is that of a row in bytes, over this, so as to fit 16 bits


def _bit_rows(builder: Any) -> Any:
    """The address of a table that has, for each byte, eight words: the places of its bits, as in `list_bits`."""
    if (table := builder.module.globals.get("bit_rows")) is None:
        rows = [
            ([bit * FIRST_STEP // _SCALE for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8] for byte in range(256)
        ]
        table = ir.GlobalVariable(builder.module, ir.ArrayType(_EIGHT, 256), "bit_rows")
        table.initializer = ir.Constant(table.value_type, [_EIGHT(each) for each in rows])
        table.global_constant, table.linkage = True, "internal"
    return builder.ptrtoint(table, I64)


@intrinsic
def list_bits(builder: Any, out: Any, bits: Any) -> Any:
    """Lists in 16 bits the row of each bit that is set in 128 bytes, and returns how many there are.

    It takes a byte at a time, as a loop over bits would often miss its branch. So it may write eight rows too many.
    """
    listed, table = variable(builder, I64(0)), _bit_rows(builder)

    def rows(first: Any) -> Any:
        return spread(builder, builder.trunc(builder.mul(first, I64(FIRST_STEP // _SCALE)), I16), 8)

    for half in (0, 64):
        with each_bit(builder, nonzero(builder, load(builder, ir.VectorType(I8, 64), bits, (half, 1)))) as place:
            byte, count = builder.zext(load(builder, I8, bits, (half, 1), (place, 1)), I64), builder.load(listed)
            first = rows(moved(builder, I64(8 * half), (place, 8)))
            store(builder, builder.add(load(builder, _EIGHT, table, (byte, 16)), first), out, (count, 2))
            builder.store(builder.add(count, builder.ctpop(byte)), listed)
    return builder.load(listed)


def _wide_rows(builder: Any, start: Any, table: Any, rows: Any, count: Any) -> Any:
    """`start`, plus each listed row of a slice of 16-bit weights. The list has the rows' places in bytes."""
    total = variable(builder, start)
    with steps(builder, count) as index:
        add_to(
            builder, total, load(builder, _SUMS, table, (builder.zext(load(builder, I32, rows, (index, 4)), I64), 1))
        )
    return builder.load(total)


def _byte_rows(builder: Any, table: Any, rows: Any, count: Any) -> Any:
    """The sum of those from `list_bits` in a slice of 8-bit weights, which are never widened, since that is slow.

    A word has a weight of the slice's second half in its high byte, and one of the first, plus 128, in its low byte.
    So the sum of the words, less that of their high bytes, leaves that of the low ones.
    """
    words, highs = (variable(builder, _HALF(None)) for _ in range(2))
    eights = _HALF([8] * _HALF.count)
    with steps(builder, count) as index:
        place = builder.zext(load(builder, I16, rows, (index, 2)), I64)
        add_to(builder, words, row := load(builder, _HALF, table, (place, _SCALE)))
        add_to(builder, highs, builder.ashr(row, eights))
    excess = spread(builder, builder.trunc(builder.mul(count, I64(128)), I16), _HALF.count)
    high = builder.load(highs)
    low = builder.sub(builder.sub(builder.load(words), builder.shl(high, eights)), excess)
    return builder.shuffle_vector(low, high, ir.VectorType(I32, FIRST_STEP)(list(range(FIRST_STEP))))


@intrinsic
def sum_rows(builder: Any, out: Any, table: Any, rows: Any, count: Any) -> None:
    """The sum of some rows of a slice of 16-bit weights."""
    store(builder, _wide_rows(builder, _SUMS(None), table, rows, count), out)


@intrinsic
def first_layer(builder: Any, out: Any, base: Any, *tables: Any) -> None:
    """A slice's activations from `base` and the listed rows of its 8-bit and 16-bit weights, each as in `sum_rows`."""
    total = builder.add(_byte_rows(builder, *tables[:3]), load(builder, _SUMS, base))
    store(builder, activated(builder, _wide_rows(builder, total, *tables[3:]), FIRST_SHIFT), out)
