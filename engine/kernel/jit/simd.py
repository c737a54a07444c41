"""SIMD vector type for numba: 16 int64 lanes, with the scalar operators.

`for s in strips(block)` walks a block, and `s[COLUMN]` is an LLVM vector that takes the usual integer operators. The
vectors are explicit, so speed does not hang on the auto-vectoriser, and LLVM splits them to fit any processor.
A vector's `>>` shifts in zeros, and its comparisons give words of all ones or all zeros.
"""

import inspect
import operator
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model

from guinote.engine.game import card_sets, scoring, tricks
from guinote.engine.kernel import opcodes
from guinote.engine.kernel.jit.linking import inline_module, typed
from guinote.engine.kernel.layout import LANES

WIDTH = 16


class Strip(Protocol):
    """WIDTH lanes of every column. To the type checker, a vector is an int."""

    def __getitem__(self, column: int) -> int: ...
    def __setitem__(self, column: int, value: int) -> None: ...


def strips(block: Any) -> Iterator[Strip]:
    """Each strip of a C-ordered integer array that has LANES columns."""
    raise TypeError("only compiled code can walk strips")


def raise_bytes(word: int, floor: int) -> int:
    """Adds one to each byte of `word` that is at least the low byte of `floor`."""
    raise TypeError("only compiled code has vectors")


class _VectorType(types.Type):
    pass


class _StripType(types.Type):
    def __init__(self, dtype: types.Integer) -> None:
        self.dtype = dtype
        super().__init__(f"Strip({dtype})")


class _StripsType(types.SimpleIteratorType):
    def __init__(self, dtype: types.Integer) -> None:
        self.item = dtype
        super().__init__(f"Strips({dtype})", _StripType(dtype))


_vector = _VectorType("Vector")
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR, _DOUBLES = ir.VectorType(_I64, WIDTH), ir.VectorType(ir.DoubleType(), WIDTH)

register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
register_model(_StripType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.IntType(kind.dtype.bitwidth).as_pointer())
)
register_model(_StripsType)(
    lambda manager, kind: models.StructModel(
        manager, kind, [("first", types.CPointer(kind.item)), ("lane", types.EphemeralPointer(types.intp))]
    )
)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), order))


def _widened(context: Any, builder: Any, value: Any, kind: Any, wide: bool) -> Any:
    """An argument as a 64-bit number or, if `wide`, as a vector."""
    if kind == _vector:
        return value
    value = context.cast(builder, value, kind, types.int64)
    if not wide:
        return value
    return _shuffled(builder, builder.insert_element(_VECTOR(None), value, _I32(0)), [0] * WIDTH)


def _primitive(function: Callable[..., Any], emit: Callable[..., Any], scalars_too: bool = False) -> None:
    """Has `emit(builder, *arguments)` stand for `function` on vectors, with any numbers among them spread out."""

    def result(*kinds: Any) -> Any:
        if _vector in kinds:
            return _vector
        return types.int64 if scalars_too else None

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = signature.return_type == _vector
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_widened(context, builder, value, kind, wide) for value, kind in pairs))

    typed(function, result)
    arity = len(inspect.signature(emit).parameters) - 1
    for kinds in product((_VectorType, types.Integer, types.Boolean), repeat=arity):
        if scalars_too or _VectorType in kinds:
            lower_builtin(function, *kinds)(codegen)


def _all(like: Any, number: int) -> Any:
    return ir.Constant(like.type, [number] * WIDTH if like.type == _VECTOR else number)


def _call(builder: Any, name: str, value: Any, *flags: Any) -> Any:
    kind = ir.FunctionType(value.type, [value.type, *(flag.type for flag in flags)])
    suffix = f"v{WIDTH}i64" if value.type == _VECTOR else "i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), [value, *flags])


# Before AVX-512, vectors cannot count leading zeros. But a card set fits a double, whose exponent is its highest bit.
_TWO_TO_52 = 0x433 << 52


def _as_double(builder: Any, cards: Any) -> Any:
    raised = builder.bitcast(builder.or_(cards, _all(cards, _TWO_TO_52)), _DOUBLES)
    return builder.bitcast(builder.fsub(raised, _DOUBLES([2.0**52] * WIDTH)), _VECTOR)


def _counts_zeros(value: Any) -> bool:
    return value.type != _VECTOR or "+avx512cd" in cpu_target.target_context.codegen().magic_tuple()[2]


def _shifted(builder: Any, method: str, value: Any, by: Any) -> Any:
    """Zero for a shift of 64 or more, which LLVM leaves undefined. It costs nothing: x86's vectors do just this."""
    within = builder.icmp_unsigned("<", by, _all(by, 64))
    return builder.select(within, getattr(builder, method)(value, by), _all(value, 0))


def _index_of(builder: Any, card: Any) -> Any:
    if _counts_zeros(card):
        return builder.sub(_all(card, 63), _call(builder, "ctlz", card, cgutils.false_bit))
    return builder.sub(builder.lshr(_as_double(builder, card), _all(card, 52)), _all(card, 1023))


def _highest(builder: Any, cards: Any) -> Any:
    if _counts_zeros(cards):
        return _shifted(builder, "lshr", _all(cards, -(1 << 63)), _call(builder, "ctlz", cards, cgutils.false_bit))
    power = builder.bitcast(builder.and_(_as_double(builder, cards), _all(cards, 0x7FF << 52)), _DOUBLES)
    raised = builder.bitcast(builder.fadd(power, _DOUBLES([2.0**52] * WIDTH)), _VECTOR)
    return builder.xor(raised, _all(cards, _TWO_TO_52))


def _select(builder: Any, test: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.icmp_signed("!=", test, _all(test, 0)), yes, no)


def _raise_bytes(builder: Any, word: Any, floor: Any) -> Any:
    kind = ir.VectorType(ir.IntType(8), 8 * WIDTH)
    floors = _shuffled(builder, builder.bitcast(floor, kind), [byte & ~7 for byte in range(8 * WIDTH)])
    each = builder.bitcast(word, kind)
    return builder.bitcast(builder.add(each, builder.zext(builder.icmp_signed(">=", each, floors), kind)), _VECTOR)


_primitive(card_sets.select, _select, scalars_too=True)
_primitive(card_sets.count, lambda builder, cards: _call(builder, "ctpop", cards), scalars_too=True)
_primitive(card_sets.highest, _highest, scalars_too=True)
_primitive(card_sets.index_of, _index_of, scalars_too=True)
_primitive(raise_bytes, _raise_bytes)
_primitive(operator.invert, lambda builder, a: builder.xor(a, _all(a, -1)))
_primitive(operator.neg, lambda builder, a: builder.sub(_all(a, 0), a))


def _teach_operators() -> None:
    def arithmetic(method: str) -> Callable[..., Any]:
        return lambda builder, a, b: getattr(builder, method)(a, b)

    def shift(method: str) -> Callable[..., Any]:
        return lambda builder, a, b: _shifted(builder, method, a, b)

    def comparison(sign: str) -> Callable[..., Any]:
        return lambda builder, a, b: builder.sext(builder.icmp_signed(sign, a, b), _VECTOR)

    emitters = {name: arithmetic(name) for name in ("add", "sub", "mul", "xor")}
    emitters |= {"and": arithmetic("and_"), "or": arithmetic("or_"), "lshift": shift("shl"), "rshift": shift("lshr")}
    for name, emit in emitters.items():
        _primitive(getattr(operator, f"__{name}__"), emit)
        _primitive(getattr(operator, f"__i{name}__"), emit)
    for name, sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
        _primitive(getattr(operator, name), comparison(sign))


_teach_operators()


typed(strips, lambda array: _StripsType(array.dtype))
typed(operator.getitem, lambda strip, _: _vector if isinstance(strip, _StripType) else None)
typed(operator.setitem, lambda strip, *_: types.none if isinstance(strip, _StripType) else None)


@lower_builtin(strips, types.Array)
def _start(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    walk = context.make_helper(builder, signature.return_type)
    walk.first = context.make_array(signature.args[0])(context, builder, args[0]).data
    walk.lane = cgutils.alloca_once_value(builder, _I64(0))
    return walk._getvalue()


@lower_builtin("iternext", _StripsType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    walk = context.make_helper(builder, signature.args[0], args[0])
    lane = builder.load(walk.lane)
    result.set_valid(builder.icmp_signed("<", lane, _I64(LANES)))
    result.yield_(builder.gep(walk.first, [lane]))
    builder.store(builder.add(lane, _I64(WIDTH)), walk.lane)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    kind = ir.VectorType(ir.IntType(signature.args[0].dtype.bitwidth), WIDTH)
    offset = builder.mul(context.cast(builder, args[1], signature.args[1], types.int64), _I64(LANES))
    return builder.bitcast(builder.gep(args[0], [offset]), kind.as_pointer()), kind


@lower_builtin(operator.getitem, _StripType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, kind = _address(context, builder, signature, args)
    return builder.sext(builder.load(address, align=1, typ=kind), _VECTOR)


@lower_builtin(operator.setitem, _StripType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, kind = _address(context, builder, signature, args)
    value = _widened(context, builder, args[2], signature.args[2], wide=True)
    builder.store(builder.trunc(value, kind), address, align=1)
    return context.get_dummy_value()


inline_module(card_sets, but=(card_sets.select, card_sets.count, card_sets.highest, card_sets.index_of))
inline_module(tricks)
inline_module(scoring)
inline_module(opcodes)
