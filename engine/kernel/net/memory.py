"""Raw memory, named by its address: loops, loads and stores for writing LLVM intrinsics, and the simplest of those."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from guinote.engine.kernel.jit.linking import intrinsic

SCRATCH = 112 << 10

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def variable(builder: Any, value: Any) -> Any:
    with builder.goto_entry_block():
        place = builder.alloca(value.type)
    builder.store(value, place)
    return place


@contextmanager
def steps(builder: Any, stop: Any, step: int = 1) -> Iterator[Any]:
    """A loop from 0, which yields its index."""
    counter = variable(builder, I64(0))
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.load(counter)
    builder.cbranch(builder.icmp_signed("<", index, stop), body, end)
    builder.position_at_end(body)
    yield index
    builder.store(builder.add(index, I64(step), flags=["nsw"]), counter)
    # Unrolled, these loops run out of registers.
    whole = builder.module.add_metadata([ir.MetaDataString(builder.module, "llvm.loop.unroll.disable")])
    loop = ir.MDValue(builder.module, [], str(len(builder.module.metadata)))
    loop.operands = loop, whole
    builder.branch(test).set_metadata("llvm.loop", loop)
    builder.position_at_end(end)


@contextmanager
def each_bit(builder: Any, word: Any) -> Iterator[Any]:
    """A loop over the places of the bits that are set."""
    left = variable(builder, word)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(builder.icmp_signed("!=", bits, I64(0)), body, end)
    builder.position_at_end(body)
    builder.store(builder.and_(bits, builder.sub(bits, I64(1))), left)
    yield builder.cttz(bits, ir.IntType(1)(1))
    builder.branch(test)
    builder.position_at_end(end)


def nonzero(builder: Any, vector: Any) -> Any:
    """A bit for each of 64 elements."""
    return builder.bitcast(builder.icmp_signed("!=", vector, vector.type(None)), I64)


def add_to(builder: Any, total: Any, value: Any) -> None:
    builder.store(builder.add(builder.load(total), value), total)


def moved(builder: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    for index, size in offsets:
        address = builder.add(address, builder.mul(I64(index) if isinstance(index, int) else index, I64(size)))
    return address


def _pointer(builder: Any, kind: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    return builder.inttoptr(moved(builder, address, *offsets), kind.as_pointer())


def load(builder: Any, kind: Any, address: Any, *offsets: tuple[Any, int]) -> Any:
    return builder.load(_pointer(builder, kind, address, *offsets), align=1, typ=kind)


def store(builder: Any, value: Any, address: Any, *offsets: tuple[Any, int]) -> None:
    builder.store(value, _pointer(builder, value.type, address, *offsets), align=1)


def activated(builder: Any, sums: Any, shift: int) -> Any:
    """The clipped ReLU."""
    shifts, bottoms, tops = (sums.type([each] * sums.type.count) for each in (shift, -128, 127))
    sums = builder.ashr(sums, shifts)
    sums = builder.select(builder.icmp_signed(">", sums, bottoms), sums, bottoms)
    sums = builder.select(builder.icmp_signed("<", sums, tops), sums, tops)
    narrow = builder.trunc(sums, ir.VectorType(I8, sums.type.count))  # with the two lines above, one instruction
    return builder.select(builder.icmp_signed(">", narrow, narrow.type(None)), narrow, narrow.type(None))


@intrinsic
def scratch(builder: Any) -> Any:
    """SCRATCH bytes on the calling function's stack."""
    with builder.goto_entry_block():
        room = builder.alloca(I8, size=SCRATCH + 64)
    return builder.and_(builder.add(builder.ptrtoint(room, I64), I64(63)), I64(-64))


@intrinsic
def get(builder: Any, address: Any, index: Any) -> Any:
    """One of a list of 32-bit numbers."""
    return builder.sext(load(builder, I32, address, (index, 4)), I64)


@intrinsic
def put(builder: Any, address: Any, index: Any, value: Any) -> None:
    store(builder, builder.trunc(value, I32), address, (index, 4))


@intrinsic
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@intrinsic
def put_word(builder: Any, address: Any, word: Any) -> None:
    store(builder, word, address)


@intrinsic
def clear(builder: Any, address: Any) -> None:
    """128 bytes."""
    store(builder, ir.VectorType(I8, 128)(None), address)
