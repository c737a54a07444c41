"""Integer linear algebra as LLVM intrinsics: VNNI, AVX2, NEON or plain vectors, with the same result from each.

Memory is named by its address. Activations are from 0 to 127, and weights are packed so that a RUN fits in 16 bits.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

from llvmlite import ir

from guinote.engine.kernel.jit.linking import intrinsic
from guinote.engine.kernel.jit.simd import CPU, FEATURES
from guinote.engine.kernel.net.layout import FIRST_SHIFT, FIRST_STEP, LATER_SHIFT, LATER_STEP, RUN, WIDEST

TILE = 4  # games that go through the dense layers together, so that each weight is fetched once for all
SCRATCH = 1 << 15

_I8, _I16, _I32, _I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def _variable(builder: Any, value: Any) -> Any:
    with builder.goto_entry_block():
        place = builder.alloca(value.type)
    builder.store(value, place)
    return place


@contextmanager
def _steps(builder: Any, stop: Any, step: int = 1) -> Iterator[Any]:
    """A loop from 0, which yields its index."""
    counter = _variable(builder, _I64(0))
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.load(counter)
    builder.cbranch(builder.icmp_signed("<", index, stop), body, end)
    builder.position_at_end(body)
    yield index
    builder.store(builder.add(index, _I64(step), flags=["nsw"]), counter)
    builder.branch(test)
    builder.position_at_end(end)


@contextmanager
def _each_bit(builder: Any, word: Any) -> Iterator[Any]:
    """A loop over the places of the bits that are set."""
    left = _variable(builder, word)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(builder.icmp_signed("!=", bits, _I64(0)), body, end)
    builder.position_at_end(body)
    builder.store(builder.and_(bits, builder.sub(bits, _I64(1))), left)
    yield builder.cttz(bits, ir.IntType(1)(1))
    builder.branch(test)
    builder.position_at_end(end)


def _nonzero(builder: Any, vector: Any) -> Any:
    """A bit for each of 64 elements."""
    return builder.bitcast(builder.icmp_signed("!=", vector, vector.type(None)), _I64)


def _moved(builder: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    for index, size in offsets:
        address = builder.add(address, builder.mul(_I64(index) if isinstance(index, int) else index, _I64(size)))
    return address


def _pointer(builder: Any, kind: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    return builder.inttoptr(_moved(builder, address, *offsets), kind.as_pointer())


def _load(builder: Any, kind: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    return builder.load(_pointer(builder, kind, address, *offsets), align=1, typ=kind)


def _store(builder: Any, value: Any, address: Any, *offsets: tuple[Any, int]) -> None:
    builder.store(value, _pointer(builder, value.type, address, *offsets), align=1)


def _picked(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), list(order)))


def _spread(builder: Any, value: Any, size: int) -> Any:
    return _picked(builder, builder.insert_element(ir.VectorType(value.type, size)(None), value, _I32(0)), [0] * size)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), args)


def _activated(builder: Any, sums: Any, shift: int) -> Any:
    """The clipped ReLU."""
    shifts, zeros, tops = (sums.type([each] * sums.type.count) for each in (shift, 0, 127))
    sums = builder.ashr(sums, shifts)
    sums = builder.select(builder.icmp_signed(">", sums, zeros), sums, zeros)
    sums = builder.select(builder.icmp_signed("<", sums, tops), sums, tops)
    return builder.trunc(sums, ir.VectorType(_I8, sums.type.count))


@intrinsic
def scratch(builder: Any) -> Any:
    """SCRATCH bytes on the calling function's stack."""
    with builder.goto_entry_block():
        room = builder.alloca(_I8, size=SCRATCH + 64)
    return builder.and_(builder.add(builder.ptrtoint(room, _I64), _I64(63)), _I64(-64))


@intrinsic
def get(builder: Any, address: Any, index: Any) -> Any:
    """One of a list of 32-bit numbers."""
    return builder.sext(_load(builder, _I32, address, (index, 4)), _I64)


@intrinsic
def put(builder: Any, address: Any, index: Any, value: Any) -> None:
    _store(builder, builder.trunc(value, _I32), address, (index, 4))


@intrinsic
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@intrinsic
def put_word(builder: Any, address: Any, word: Any) -> None:
    _store(builder, word, address)


@intrinsic
def clear(builder: Any, address: Any) -> None:
    """128 bytes."""
    _store(builder, ir.VectorType(_I8, 128)(None), address)


def _bit_places(builder: Any) -> Any:
    """The address of a table that has, for each byte, the places of its bits in eight bytes."""
    if (table := builder.module.globals.get("bit_places")) is None:
        places = (bytes(bit for bit in range(8) if byte >> bit & 1).ljust(8, b"\0") for byte in range(256))
        table = ir.GlobalVariable(builder.module, ir.ArrayType(_I8, 8 * 256), "bit_places")
        table.initializer = ir.Constant(table.value_type, bytearray(b"".join(places)))
        table.global_constant, table.linkage = True, "internal"
    return builder.ptrtoint(table, _I64)


@intrinsic
def list_bits(builder: Any, out: Any, bits: Any, scale: Any) -> Any:
    """Lists the place, times `scale`, of each bit that is set in 128 bytes, and returns how many there are.

    It takes a byte at a time, as a loop over bits would often miss its branch. So it may write eight numbers too many.
    """
    listed, eight, table = _variable(builder, _I64(0)), ir.VectorType(_I32, 8), _bit_places(builder)
    scales = _spread(builder, builder.trunc(scale, _I32), 8)
    for half in (0, 64):
        with _each_bit(builder, _nonzero(builder, _load(builder, ir.VectorType(_I8, 64), bits, (half, 1)))) as place:
            byte, count = builder.zext(_load(builder, _I8, bits, (half, 1), (place, 1)), _I64), builder.load(listed)
            within = builder.zext(_load(builder, ir.VectorType(_I8, 8), table, (byte, 8)), eight)
            first = _spread(builder, builder.trunc(_moved(builder, _I64(8 * half), (place, 8)), _I32), 8)
            _store(builder, builder.mul(builder.add(within, first), scales), out, (count, 4))
            builder.store(builder.add(count, builder.ctpop(byte)), listed)
    return builder.load(listed)


_SUMS, _HALF = ir.VectorType(_I16, FIRST_STEP), ir.VectorType(_I16, FIRST_STEP // 2)


@contextmanager
def _each_row(builder: Any, kind: Any, table: Any, rows: Any, count: Any) -> Iterator[Any]:
    """Loads a vector from each listed row. The list holds the rows' places in the table, in bytes."""
    with _steps(builder, count) as index:
        yield _load(builder, kind, table, (builder.zext(_load(builder, _I32, rows, (index, 4)), _I64), 1))


def _add(builder: Any, total: Any, value: Any) -> None:
    builder.store(builder.add(builder.load(total), value), total)


def _wide_rows(builder: Any, start: Any, column: Any, table: Any, rows: Any, count: Any) -> Any:
    """`start`, plus FIRST_STEP columns of each listed row of a 16-bit table."""
    total = _variable(builder, start)
    with _each_row(builder, _SUMS, builder.add(table, builder.add(column, column)), rows, count) as row:
        _add(builder, total, row)
    return builder.load(total)


def _byte_rows(builder: Any, column: Any, table: Any, rows: Any, count: Any) -> Any:
    """The same for an 8-bit table, which is never widened, since that is slow.

    A word has a weight of the step's second half in its high byte, and one of the first, plus 128, in its low byte.
    So the sum of the words, less that of their high bytes, leaves that of the low ones.
    """
    words, highs = (_variable(builder, _HALF(None)) for _ in range(2))
    eights = _HALF([8] * _HALF.count)
    with _each_row(builder, _HALF, builder.add(table, column), rows, count) as row:
        _add(builder, words, row)
        _add(builder, highs, builder.ashr(row, eights))
    excess = _spread(builder, builder.trunc(builder.mul(count, _I64(128)), _I16), _HALF.count)
    high = builder.load(highs)
    low = builder.sub(builder.sub(builder.load(words), builder.shl(high, eights)), excess)
    return builder.shuffle_vector(low, high, ir.VectorType(_I32, FIRST_STEP)(list(range(FIRST_STEP))))


@intrinsic
def sum_rows(builder: Any, out: Any, width: Any, table: Any, rows: Any, count: Any) -> None:
    """The sum of some rows of a 16-bit table."""
    with _steps(builder, width, FIRST_STEP) as column:
        _store(builder, _wide_rows(builder, _SUMS(None), column, table, rows, count), out, (column, 2))


@intrinsic
def first_layer(builder: Any, out: Any, width: Any, base: Any, *tables: Any) -> None:
    """The activations from `base` and the listed rows of an 8-bit and a 16-bit table, each given as in `sum_rows`."""
    with _steps(builder, width, FIRST_STEP) as column:
        total = builder.add(_byte_rows(builder, column, *tables[:3]), _load(builder, _SUMS, base, (column, 2)))
        total = _wide_rows(builder, total, column, *tables[3:])
        _store(builder, _activated(builder, total, FIRST_SHIFT), out, (column, 1))


def _dot_vnni(builder: Any, sums: Any, inputs: list[Any], weights: list[Any]) -> Any:
    return _call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, sums, *inputs, *weights)


def _dot_neon(builder: Any, sums: Any, inputs: list[Any], weights: list[Any]) -> Any:
    as_bytes = (builder.bitcast(each, ir.VectorType(_I8, 16)) for each in (*inputs, *weights))
    return _call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, *as_bytes)


def _dot_avx2(builder: Any, sums: Any, inputs: list[Any], weights: list[Any]) -> Any:
    """Widening takes a multiplier, so a whole run is first summed in 16 bits."""
    words, as_bytes = ir.VectorType(_I16, 16), ir.VectorType(_I8, 32)
    products = [
        _call(builder, "llvm.x86.avx2.pmadd.ub.sw", words, *(builder.bitcast(each, as_bytes) for each in pair))
        for pair in zip(inputs, weights, strict=True)
    ]
    total = reduce(builder.add, products)
    return builder.add(sums, _call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, total, words([1] * 16)))


def _dot_plain(builder: Any, sums: Any, inputs: list[Any], weights: list[Any]) -> Any:
    size = 4 * sums.type.count
    x, w = (
        builder.sext(builder.bitcast(each, ir.VectorType(_I8, size)), ir.VectorType(_I16, size))
        for each in (*inputs, *weights)
    )
    products = builder.sext(builder.mul(x, w), ir.VectorType(_I32, size))
    for first in range(4):
        sums = builder.add(sums, _picked(builder, products, range(first, size, 4)))
    return sums


class Dot(NamedTuple):
    """A processor's sums of byte products, and as many of them at once as its registers hold."""

    add: Callable[[Any, Any, list[Any], list[Any]], Any]
    size: int  # sums in a vector
    vectors: int  # for each game
    games: int = TILE
    fours: int = 1  # of inputs, that `add` takes together


def dot_product(name: str, features: str) -> Dot:
    has = set(features.split(","))
    if "+avx512vnni" in has:
        return Dot(_dot_vnni, 16, 4)
    if "+avxvnni" in has:
        return Dot(_dot_vnni, 8, 2)
    if "+avx2" in has or name == "x86-64-v3":
        return Dot(_dot_avx2, 8, 8, games=1, fours=RUN)
    if "+dotprod" in has or name.startswith("apple-m"):
        return Dot(_dot_neon, 4, 4)
    return Dot(_dot_plain, 4, 2)


def _pass(builder: Any, dot: Dot, out: Any, inputs: Any, biases: Any, weights: Any, width_in: Any) -> None:
    """Goes through a layer's inputs once, for as many outputs and games as `dot` holds."""
    kind, offsets = ir.VectorType(_I32, dot.size), range(0, dot.size * dot.vectors, dot.size)
    starts = [_load(builder, kind, biases, (offset, 4)) for offset in offsets]
    sums = [[_variable(builder, start) for start in starts] for _ in range(dot.games)]
    with _steps(builder, width_in, 4 * dot.fours) as first:
        rows = [builder.add(first, _I64(4 * four)) for four in range(dot.fours)]
        for game, totals in enumerate(sums):
            spread = [
                _spread(builder, _load(builder, _I32, inputs, (game, WIDEST), (row, 1)), dot.size) for row in rows
            ]
            for offset, total in zip(offsets, totals, strict=True):
                loaded = [_load(builder, kind, weights, (row, LATER_STEP), (offset, 4)) for row in rows]
                builder.store(dot.add(builder, builder.load(total), spread, loaded), total)
    for game, totals in enumerate(sums):
        for offset, total in zip(offsets, totals, strict=True):
            _store(builder, builder.load(total), out, (game, 4 * WIDEST), (offset, 4))


@intrinsic
def dense(builder: Any, out: Any, inputs: Any, layer: Any, width_in: Any, width_out: Any, games: Any) -> None:
    """A layer's 32-bit sums for up to TILE games, each with room for WIDEST.

    `layer` is its biases, and then its weights as [out / LATER_STEP, in / 4, LATER_STEP, 4].
    """
    dot = dot_product(CPU, FEATURES)
    with (
        _steps(builder, width_out, dot.size * dot.vectors) as column,
        _steps(builder, games, dot.games) as game,
    ):
        within = builder.and_(column, _I64(LATER_STEP - 1))
        panel = builder.mul(builder.sub(column, within), width_in)
        _pass(
            builder,
            dot,
            _moved(builder, out, (game, 4 * WIDEST), (column, 4)),
            _moved(builder, inputs, (game, WIDEST)),
            _moved(builder, layer, (column, 4)),
            _moved(builder, layer, (width_out, 4), (panel, 1), (within, 4)),
            width_in,
        )


@intrinsic
def activate(builder: Any, out: Any, sums: Any, width: Any, games: Any) -> None:
    """The activations from what `dense` left."""
    with _steps(builder, games) as game, _steps(builder, width, LATER_STEP) as column:
        some = _load(builder, ir.VectorType(_I32, LATER_STEP), sums, (game, 4 * WIDEST), (column, 4))
        _store(builder, _activated(builder, some, LATER_SHIFT), out, (game, WIDEST), (column, 1))


@intrinsic
def one_sum(builder: Any, inputs: Any, weights: Any, width: Any) -> Any:
    """The dot product of some activations and a row of weights."""
    dot = dot_product(CPU, FEATURES)
    kind = ir.VectorType(_I32, dot.size)
    total = _variable(builder, kind(None))
    with _steps(builder, width, LATER_STEP) as first:
        for offset in range(0, LATER_STEP, 4 * dot.size):
            some = ([_load(builder, kind, each, (first, 1), (offset, 1))] for each in (inputs, weights))
            builder.store(dot.add(builder, builder.load(total), *some), total)
    return builder.sext(_call(builder, f"llvm.vector.reduce.add.v{dot.size}i32", _I32, builder.load(total)), _I64)


@intrinsic
def add_to_cards(builder: Any, numbers: Any, cards: Any, amount: Any) -> None:
    """Adds to some of a list of forty 32-bit numbers."""
    eight = ir.VectorType(_I32, 8)
    amounts, bits = _spread(builder, builder.trunc(amount, _I32), 8), eight([1 << bit for bit in range(8)])
    for first in range(0, 40, 8):
        byte = _spread(builder, builder.trunc(builder.lshr(cards, _I64(first)), _I32), 8)
        added = builder.select(builder.icmp_signed("==", builder.and_(byte, bits), bits), amounts, eight(None))
        _store(builder, builder.add(_load(builder, eight, numbers, (first, 4)), added), numbers, (first, 4))
