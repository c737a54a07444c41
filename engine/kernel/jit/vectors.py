"""Teaches numba the vectors and strips of `simd`."""

import inspect
import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from guinote.engine.game import card_sets
from guinote.engine.kernel.jit.simd import AVX_512, WIDE, call_llvm, lanes_where, picked, raise_bytes, spread, strips
from guinote.engine.kernel.layout import LANES

PRIMITIVES: set[Callable[..., Any]] = set()
_NARROW = WIDE if AVX_512 else 4  # elsewhere: more would not fit the registers


def typed(function: Callable[..., Any], result: Callable[..., Any]) -> None:
    """Declares the type that `function` returns, for the argument types for which `result` gives one."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: tuple[Any, ...], _: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in args]
            returned = result(*kinds)
            return None if returned is None else returned(*kinds)

    infer_global(function, types.Function(Template))


class _VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector({width})")


class _StripType(types.Type):
    def __init__(self, dtype: types.Integer, width: int) -> None:
        self.dtype, self.width, self.value = dtype, width, _VectorType(width) if width > 1 else types.int64
        super().__init__(f"Strip({dtype}, {width})")


class _StripsType(types.SimpleIteratorType):
    def __init__(self, dtype: types.Integer, width: int) -> None:
        self.item, self.width = dtype, width
        super().__init__(f"Strips({dtype}, {width})", _StripType(dtype, width))


class _LanesType(types.SimpleIteratorType):
    pass


_lanes = _LanesType("Lanes", _StripType(types.int64, 1))
_I64, _LANE_SET = ir.IntType(64), ir.IntType(LANES)

register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(_I64, kind.width)))
register_model(_StripType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.IntType(kind.dtype.bitwidth).as_pointer())
)
register_model(_StripsType)(
    lambda manager, kind: models.StructModel(
        manager,
        kind,
        [("place", types.EphemeralPointer(types.CPointer(kind.item))), ("stop", types.CPointer(kind.item))],
    )
)
register_model(_LanesType)(
    lambda manager, kind: models.StructModel(
        manager, kind, [("first", types.CPointer(types.int64)), ("left", types.CPointer(types.int64))]
    )
)


def _widened(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """An argument as a 64-bit number, or as a vector."""
    if kind == wanted:
        return value
    value = context.cast(builder, value, kind, types.int64)
    return value if wanted == types.int64 else spread(builder, value, wanted.width)


def _primitive(function: Callable[..., Any], emit: Callable[..., Any], scalars_too: bool = False) -> None:
    """Has `emit(builder, *arguments)` stand for `function` on vectors, with any numbers among them spread out."""

    def result(*kinds: Any) -> Any:
        vectors = (kind for kind in kinds if isinstance(kind, _VectorType))
        return next(vectors, types.int64 if scalars_too else None)

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_widened(context, builder, value, kind, signature.return_type) for value, kind in pairs))

    typed(function, result)
    PRIMITIVES.add(function)
    arity = len(inspect.signature(emit).parameters) - 1
    for kinds in product((_VectorType, types.Integer, types.Boolean), repeat=arity):
        if scalars_too or _VectorType in kinds:
            lower_builtin(function, *kinds)(codegen)


def _all(like: Any, number: int) -> Any:
    return ir.Constant(like.type, number if like.type == _I64 else [number] * like.type.count)


def _call(builder: Any, name: str, value: Any, *flags: Any) -> Any:
    suffix = "i64" if value.type == _I64 else f"v{value.type.count}i64"
    return call_llvm(builder, f"llvm.{name}.{suffix}", value.type, value, *flags)


# Before AVX-512, vectors cannot count leading zeros. But a card set fits a double, whose exponent is its highest bit.
_TWO_TO_52 = 0x433 << 52


def _plus(builder: Any, bits: Any, number: float) -> Any:
    """Adds to the doubles that have these bits."""
    doubles = ir.VectorType(ir.DoubleType(), bits.type.count)
    return builder.bitcast(builder.fadd(builder.bitcast(bits, doubles), doubles([number] * doubles.count)), bits.type)


def _as_double(builder: Any, cards: Any) -> Any:
    return _plus(builder, builder.or_(cards, _all(cards, _TWO_TO_52)), -(2.0**52))


def _counts_zeros(value: Any) -> bool:
    return value.type == _I64 or AVX_512


def _index_of(builder: Any, card: Any) -> Any:
    if _counts_zeros(card):
        return builder.sub(_all(card, 63), _call(builder, "ctlz", card, cgutils.false_bit))
    return builder.sub(builder.lshr(_as_double(builder, card), _all(card, 52)), _all(card, 1023))


def _highest(builder: Any, cards: Any) -> Any:
    if _counts_zeros(cards):
        zeros = _call(builder, "ctlz", cards, cgutils.false_bit)
        return builder.and_(cards, builder.lshr(_all(cards, -(1 << 63)), builder.and_(zeros, _all(cards, 63))))
    power = builder.and_(_as_double(builder, cards), _all(cards, 0x7FF << 52))
    return builder.xor(_plus(builder, power, 2.0**52), _all(cards, _TWO_TO_52))


def _rotated(builder: Any, word: Any, bits: Any) -> Any:
    return _call(builder, "fshl", word, word, bits)


def _select(builder: Any, test: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.icmp_signed("!=", test, _all(test, 0)), yes, no)


def _raise_bytes(builder: Any, word: Any, floor: Any) -> Any:
    kind = ir.VectorType(ir.IntType(8), 8 * word.type.count)
    floors = picked(builder, builder.bitcast(floor, kind), [byte & ~7 for byte in range(kind.count)])
    each = builder.bitcast(word, kind)
    return builder.bitcast(builder.add(each, builder.zext(builder.icmp_signed(">", each, floors), kind)), word.type)


_primitive(card_sets.select, _select, scalars_too=True)
_primitive(card_sets.count, lambda builder, cards: _call(builder, "ctpop", cards), scalars_too=True)
_primitive(card_sets.highest, _highest, scalars_too=True)
_primitive(card_sets.index_of, _index_of, scalars_too=True)
_primitive(card_sets.rotated, _rotated, scalars_too=True)
_primitive(raise_bytes, _raise_bytes)
_primitive(operator.invert, lambda builder, a: builder.xor(a, _all(a, -1)))
_primitive(operator.neg, lambda builder, a: builder.sub(_all(a, 0), a))


def _teach_operators() -> None:
    def arithmetic(method: str) -> Callable[..., Any]:
        return lambda builder, a, b: getattr(builder, method)(a, b)

    def comparison(sign: str) -> Callable[..., Any]:
        return lambda builder, a, b: builder.sext(builder.icmp_signed(sign, a, b), a.type)

    emitters = {name: arithmetic(name) for name in ("add", "sub", "mul", "xor")}
    emitters |= {"and": arithmetic("and_"), "or": arithmetic("or_")}
    emitters |= {"lshift": arithmetic("shl"), "rshift": arithmetic("lshr")}
    for name, emit in emitters.items():
        _primitive(getattr(operator, f"__{name}__"), emit)
        _primitive(getattr(operator, f"__i{name}__"), emit)
    for name, sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
        _primitive(getattr(operator, name), comparison(sign))


_teach_operators()


typed(strips, lambda array, *bounds: _StripsType(array.dtype, WIDE if bounds else _NARROW))
typed(lanes_where, lambda *_: _lanes)
typed(operator.getitem, lambda strip, _: strip.value if isinstance(strip, _StripType) else None)
typed(operator.setitem, lambda strip, *_: types.none if isinstance(strip, _StripType) else None)


@lower_builtin(strips, types.Array)
@lower_builtin(strips, types.Array, types.Integer, types.Integer)
def _start(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    walk = context.make_helper(builder, signature.return_type)
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    first, walk.stop = (builder.gep(data, [lane], inbounds=True) for lane in args[1:] or (_I64(0), _I64(LANES)))
    walk.place = cgutils.alloca_once_value(builder, first)
    return walk._getvalue()


@lower_builtin("iternext", _StripsType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    walk = context.make_helper(builder, signature.args[0], args[0])
    place = builder.load(walk.place)
    result.set_valid(builder.icmp_unsigned("<", place, walk.stop))
    result.yield_(place)
    builder.store(builder.gep(place, [_I64(signature.args[0].width)], inbounds=True), walk.place)


@lower_builtin(lanes_where, types.Array, types.Integer)
def _find_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    walk, kind = context.make_helper(builder, signature.return_type), ir.VectorType(_I64, LANES)
    walk.first = context.make_array(signature.args[0])(context, builder, args[0]).data
    place = builder.gep(walk.first, [builder.mul(args[1], _I64(LANES))])
    column = builder.load(builder.bitcast(place, kind.as_pointer()), align=1, typ=kind)
    found = builder.bitcast(builder.icmp_signed("!=", column, kind(None)), _LANE_SET)
    walk.left = builder.bitcast(cgutils.alloca_once_value(builder, found), _I64.as_pointer())
    return walk._getvalue()


@lower_builtin("iternext", _LanesType)
@iternext_impl(RefType.UNTRACKED)
def _next_lane(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    walk = context.make_helper(builder, signature.args[0], args[0])
    place = builder.bitcast(walk.left, _LANE_SET.as_pointer())
    left = builder.load(place, typ=_LANE_SET)
    result.set_valid(builder.icmp_unsigned("!=", left, _LANE_SET(0)))
    result.yield_(builder.gep(walk.first, [builder.trunc(builder.cttz(left, cgutils.false_bit), _I64)]))
    builder.store(builder.and_(left, builder.sub(left, _LANE_SET(1))), place)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    strip = signature.args[0]
    kind = ir.VectorType(ir.IntType(strip.dtype.bitwidth), strip.width) if strip.width > 1 else _I64
    offset = builder.mul(context.cast(builder, args[1], signature.args[1], types.int64), _I64(LANES))
    return builder.bitcast(builder.gep(args[0], [offset]), kind.as_pointer()), kind


@lower_builtin(operator.getitem, _StripType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, kind = _address(context, builder, signature, args)
    return builder.sext(builder.load(address, align=1, typ=kind), context.get_value_type(signature.return_type))


class _WholeStore(ir.StoreInstr):
    """LLVM would turn `s[c] = select(test, x, s[c])` into a masked store, which takes AMD's AVX2 twenty cycles."""

    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("store", "store volatile", 1)


@lower_builtin(operator.setitem, _StripType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, kind = _address(context, builder, signature, args)
    value = _widened(context, builder, args[2], signature.args[2], signature.args[0].value)
    store = builder.store(builder.trunc(value, kind), address, align=1)
    if signature.args[0].width > 1 and not AVX_512:
        store.__class__ = _WholeStore
    return context.get_dummy_value()
