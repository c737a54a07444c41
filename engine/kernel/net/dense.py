"""The dense layers, as LLVM intrinsics: VNNI, AVX2, NEON or plain vectors, with the same result from each.

Weights are 8-bit, and activations are from 0 to 127.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from llvmlite import ir

from guinote.engine.kernel.jit.linking import intrinsic
from guinote.engine.kernel.jit.simd import CPU, FEATURES, call_llvm, picked, spread
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.net.layout import GATE, GATES, LATER_SHIFT, LATER_STEP, OUTPUTS, WIDEST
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

APART = WIDEST + 64  # bytes from one game's activations to the next one's: the odd line spreads them in the cache
RUNS_ROOM = 128 * (WIDEST + 1)  # see `_sparse_pass`: at worst, each pair of inputs is a run

_MOST_IN_A_WORD = (1 << 15) - 1
_RUN = 10  # pairs at most: few enough that nearly every run ends there, as the processor then expects
_WORDS, _BYTES = ir.VectorType(I16, 16), ir.VectorType(I8, 32)


def _dot_vnni(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return call_llvm(builder, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, sums, inputs, weights)


def _dot_neon(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    as_bytes = (builder.bitcast(each, ir.VectorType(I8, 16)) for each in (inputs, weights))
    return call_llvm(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, *as_bytes)


def _pair_sums(builder: Any, unsigned: Any, signed: Any) -> Any:
    return call_llvm(
        builder, "llvm.x86.avx2.pmadd.ub.sw", _WORDS, *(builder.bitcast(each, _BYTES) for each in (unsigned, signed))
    )


def _dot_avx2(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    pairs = _pair_sums(builder, inputs, weights)
    return builder.add(sums, call_llvm(builder, "llvm.x86.avx2.pmadd.wd", sums.type, pairs, _WORDS([1] * 16)))


def _dot_plain(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    size = 4 * sums.type.count
    x, w = (
        builder.sext(builder.bitcast(each, ir.VectorType(I8, size)), ir.VectorType(I16, size))
        for each in (inputs, weights)
    )
    products = builder.sext(builder.mul(x, w), ir.VectorType(I32, size))
    for first in range(4):
        sums = builder.add(sums, picked(builder, products, range(first, size, 4)))
    return sums


class Dot(NamedTuple):
    """A processor's sums of byte products. A layer's weights lie as [out / panel, in / group, panel, group]."""

    add: Callable[[Any, Any, Any, Any], Any]
    size: int  # sums in a vector
    vectors: int  # for each game, as many as its registers hold
    panel: int = LATER_STEP
    group: int = 4

    @property
    def is_sparse(self) -> bool:
        return self.group == 2


def dot_product(name: str, features: str) -> Dot:
    has = set(features.split(","))
    if "+avx512vnni" in has:
        return Dot(_dot_vnni, 16, 4)
    if "+avxvnni" in has:
        return Dot(_dot_vnni, 8, 2)
    if "+avx2" in has or name == "x86-64-v3":
        return Dot(_dot_avx2, 8, 16, panel=128, group=2)
    if "+dotprod" in has or name.startswith("apple-m"):
        return Dot(_dot_neon, 4, 4)
    return Dot(_dot_plain, 4, 2)


DOT = dot_product(CPU, FEATURES)
_GAMES = 1 if DOT.is_sparse else 4  # in one pass


def _full_pass(builder: Any, out: Any, inputs: Any, biases: Any, weights: Any, width_in: Any) -> None:
    """Goes through all of a layer's inputs, for several games and as many outputs as the registers hold."""
    kind, offsets = ir.VectorType(I32, DOT.size), range(0, DOT.size * DOT.vectors, DOT.size)
    starts = [load(builder, kind, biases, (offset, 4)) for offset in offsets]
    sums = [[variable(builder, start) for start in starts] for _ in range(_GAMES)]
    with steps(builder, width_in, DOT.group) as row:
        for game, totals in enumerate(sums):
            group = spread(builder, load(builder, I32, inputs, (game, APART), (row, 1)), DOT.size)
            for offset, total in zip(offsets, totals, strict=True):
                loaded = load(builder, kind, weights, (row, DOT.panel), (offset, 4))
                builder.store(DOT.add(builder, builder.load(total), group, loaded), total)
    for game, totals in enumerate(sums):
        for offset, total in zip(offsets, totals, strict=True):
            store(builder, activated(builder, builder.load(total), LATER_SHIFT), out, (game, APART), (offset, 1))


def _sparse_pass(
    builder: Any, out: Any, inputs: Any, biases: Any, weights: Any, width_in: Any, largest: Any, room: Any
) -> None:
    """The same for one game and a panel, on AVX2. It skips the pairs of inputs that are zero, as about half are.

    Widening a sum costs as much as making it. So pairs are summed in 16 bits for as long a run as cannot overflow,
    going by the `largest` weight of each input, and the runs are set aside in `room`, to be summed at the end.
    Its `biases` come as 16-bit words: each one's low byte, and then each one's rest.
    """
    vectors, runs = range(DOT.panel // 16), moved(builder, room, (1, 128))
    sums = [variable(builder, _WORDS(None)) for _ in vectors]
    slack, left, used = (variable(builder, I64(each)) for each in (_MOST_IN_A_WORD, _RUN, 0))

    def end_run() -> None:
        for vector, total in enumerate(sums):
            store(builder, builder.load(total), runs, (builder.load(used), 1), (vector, 32))
            builder.store(_WORDS(None), total)
        add_to(builder, used, I64(2 * DOT.panel))

    with steps(builder, width_in, 128) as first:
        for at in range(0, 128, 32):
            some = (load(builder, _BYTES, each, (first, 1), (at, 1)) for each in (largest, inputs))
            store(builder, _pair_sums(builder, *some), room, (at, 1))
        with each_bit(builder, nonzero(builder, load(builder, ir.VectorType(I16, 64), room))) as pair:
            bound = builder.zext(load(builder, I16, room, (pair, 2)), I64)
            add_to(builder, slack, builder.neg(bound))
            add_to(builder, left, I64(-1))
            with builder.if_then(
                builder.icmp_signed("<", builder.or_(builder.load(slack), builder.load(left)), I64(0))
            ):
                end_run()
                builder.store(builder.sub(I64(_MOST_IN_A_WORD), bound), slack)
                builder.store(I64(_RUN - 1), left)
            group = spread(builder, load(builder, I16, inputs, (first, 1), (pair, 2)), 16)
            for vector, total in enumerate(sums):
                loaded = load(builder, _BYTES, weights, (first, DOT.panel), (pair, 2 * DOT.panel), (vector, 32))
                add_to(builder, total, _pair_sums(builder, group, loaded))
    end_run()
    half = ir.VectorType(I16, DOT.panel // 2)
    eights = half([LATER_SHIFT] * half.count)
    for start in (0, half.count):
        # The sum of the words, less that of their high bytes, leaves that of the low ones, and so what they carry.
        words, highs = variable(builder, load(builder, half, biases, (start, 2))), variable(builder, half(None))
        with steps(builder, builder.load(used), 2 * DOT.panel) as run:
            add_to(builder, words, some := load(builder, half, runs, (run, 1), (start, 2)))
            add_to(builder, highs, builder.ashr(some, eights))
        high = builder.load(highs)
        carried = builder.lshr(builder.sub(builder.load(words), builder.shl(high, eights)), eights)
        rest = load(builder, half, biases, (DOT.panel + start, 2))
        shifted = call_llvm(builder, f"llvm.sadd.sat.v{half.count}i16", half, builder.add(high, carried), rest)
        store(builder, activated(builder, shifted, 0), out, (start, 1))


@intrinsic
def dense(
    builder: Any, out: Any, inputs: Any, layer: Any, width_in: Any, width_out: Any, games: Any, room: Any
) -> None:
    """A layer's activations for some games, and perhaps for up to three more.

    `layer` is its biases, then its weights, and then the size of each input's largest weight.
    """
    weights = moved(builder, layer, (width_out, 4))
    with steps(builder, width_out, DOT.size * DOT.vectors) as column, steps(builder, games, _GAMES) as game:
        within = builder.and_(column, I64(DOT.panel - 1))
        given = (
            moved(builder, out, (game, APART), (column, 1)),
            moved(builder, inputs, (game, APART)),
            moved(builder, layer, (column, 4)),
            moved(builder, weights, (builder.mul(builder.sub(column, within), width_in), 1), (within, DOT.group)),
            width_in,
        )
        if DOT.is_sparse:
            _sparse_pass(builder, *given, builder.add(weights, builder.mul(width_in, width_out)), room)
        else:
            _full_pass(builder, *given)


def _partial_sums(builder: Any, inputs: Any, layer: Any, width: Any, outputs: list[Any]) -> list[Any]:
    """For some outputs of the last layer, a vector each that adds up to it, but for its bias."""
    kind = ir.VectorType(I32, DOT.size)
    totals = [variable(builder, kind(None)) for _ in outputs]
    with steps(builder, width, DOT.panel) as first:
        for offset in range(0, DOT.panel, 4 * DOT.size):
            some = load(builder, kind, inputs, (first, 1), (offset, 1))
            for output, total in zip(outputs, totals, strict=True):
                row = load(builder, kind, layer, (OUTPUTS, 4), (builder.mul(output, width), 1), (first, 1), (offset, 1))
                builder.store(DOT.add(builder, builder.load(total), some, row), total)
    return [builder.load(total) for total in totals]


def _total(builder: Any, vector: Any) -> Any:
    return call_llvm(builder, f"llvm.vector.reduce.add.v{vector.type.count}i32", I32, vector)


@intrinsic
def output(builder: Any, inputs: Any, layer: Any, width: Any, number: Any) -> Any:
    """One output of the last layer, which is its biases and then a row of weights for each."""
    total = _total(builder, *_partial_sums(builder, inputs, layer, width, [number]))
    return builder.sext(builder.add(total, load(builder, I32, layer, (number, 4))), I64)


@intrinsic
def best_output(builder: Any, logits: Any, inputs: Any, layer: Any, width: Any, gated: Any, options: Any) -> Any:
    """The first of a set of outputs with the highest logit. Leaves theirs in `logits`, after which it needs room.

    `gated` is the game's place in the first of the columns that say to which outputs each gate is added.
    """
    parts = _partial_sums(builder, inputs, layer, width, [I64(GATE + gate) for gate in range(GATES)])
    if DOT.size < GATES:
        whole = ir.VectorType(I32, GATES)(list(range(GATES)))
        parts = [builder.shuffle_vector(*two, whole) for two in zip(parts[::2], parts[1::2], strict=True)]
    while len(parts) > 1 or parts[0].type.count > GATES:  # neighbours are added, until a sum is left for each gate
        size = parts[0].type.count * min(len(parts), 2)
        evens, odds = (ir.VectorType(I32, size // 2)(list(range(first, size, 2))) for first in range(2))
        twos = zip(parts[::2], parts[1::2] or parts, strict=True)
        parts = [builder.add(builder.shuffle_vector(*two, evens), builder.shuffle_vector(*two, odds)) for two in twos]
    gates, ranked = (
        builder.add(parts[0], load(builder, parts[0].type, layer, (GATE, 4))),
        variable(builder, I64(-1 << 62)),
    )
    halves = [gates.type(None)] * 2
    for gate, half in product(range(GATES), range(2)):
        word = load(builder, I32, gated, (gate, 8 * LANES), (half, 4))
        halves[half] = builder.insert_element(halves[half], word, I32(gate))
    for half, words in enumerate(halves):
        store(builder, words, logits, (OUTPUTS, 4), (half, 4 * GATES))
    with each_bit(builder, options) as option:
        words = load(builder, gates.type, logits, (OUTPUTS, 4), (builder.lshr(option, I64(5)), 4 * GATES))
        bit = spread(builder, builder.trunc(builder.shl(I64(1), builder.and_(option, I64(31))), I32), GATES)
        added = builder.select(builder.icmp_signed("==", builder.and_(words, bit), bit), gates, gates.type(None))
        logit = builder.add(
            _total(builder, *_partial_sums(builder, inputs, layer, width, [option])), _total(builder, added)
        )
        store(builder, logit := builder.add(logit, load(builder, I32, layer, (option, 4))), logits, (option, 4))
        rank = builder.sub(builder.shl(builder.sext(logit, I64), I64(6)), option)
        builder.store(call_llvm(builder, "llvm.smax.i64", I64, builder.load(ranked), rank), ranked)
    return builder.and_(builder.neg(builder.load(ranked)), I64(63))
