"""SIMD vector type for numba: int64 lanes, with the scalar operators.

`for s in strips(block)` walks a block, and `s[COLUMN]` is an LLVM vector that takes the usual integer operators. The
vectors are explicit, so speed does not hang on the auto-vectoriser, and LLVM splits them to fit any processor.
A vector's `>>` shifts in zeros, shifts are by less than 64, and comparisons give words of all ones or all zeros.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from llvmlite import binding, ir

from guinote.engine.kernel.jit.linking import inline, intrinsic
from guinote.engine.kernel.layout import LANES


def host_features(cpuinfo: Path = Path("/proc/cpuinfo")) -> str:
    features = str(binding.get_host_cpu_features().flatten())
    # On Linux, LLVM reads only a few of an ARM processor's features.
    is_arm_linux = binding.get_process_triple().startswith("aarch64") and cpuinfo.is_file()
    return f"{features},+dotprod" if is_arm_linux and "asimddp" in cpuinfo.read_text("ascii", "replace") else features


# What the kernel is compiled for: this processor, unless numba's variables name another.
CPU = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
FEATURES = os.environ.get("NUMBA_CPU_FEATURES", "" if CPU == "generic" else host_features())
AVX_512 = "+avx512cd" in FEATURES
WIDE = 16  # lanes in a strip, where there is so little to do that the loop itself would count

_I32 = ir.IntType(32)


class Strip(Protocol):
    """Some lanes of every column. To the type checker, a vector is an int."""

    def __getitem__(self, column: int) -> int: ...
    def __setitem__(self, column: int, value: int) -> None: ...


def strips(block: Any, first: int = 0, stop: int = LANES) -> Iterator[Strip]:
    """Each strip of a C-ordered integer array that has LANES columns; or wide ones, between two multiples of WIDE."""
    raise TypeError("only compiled code can walk strips")


def lanes_where(block: Any, column: int) -> Iterator[Strip]:
    """Each lane in which a column is not zero, as a strip of one: the cheaper way to do what few games need."""
    raise TypeError("only compiled code can walk lanes")


@inline
def unsigned(index: int) -> int:
    """Spares an index the test that numba makes for negative ones."""
    return index & (1 << 62) - 1


@intrinsic
def column_at(builder: Any, place: Any) -> Any:
    """The column that starts at a place in a block. A strip that reads it goes straight to the place."""
    return builder.ashr(place, place.type(LANES.bit_length() - 1), flags=["exact"])


def raise_bytes(word: int, floor: int) -> int:
    """Adds one to each byte of `word` that is above the low byte of `floor`, which may be -1."""
    raise TypeError("only compiled code has vectors")


def picked(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), list(order)))


def spread(builder: Any, value: Any, size: int) -> Any:
    return picked(builder, builder.insert_element(ir.VectorType(value.type, size)(None), value, _I32(0)), [0] * size)


def call_llvm(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), args)
