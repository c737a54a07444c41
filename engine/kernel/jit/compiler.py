"""Compiles the kernel to machine code that needs neither numba nor Python.

numba turns each function into LLVM code, once. All of it is then linked, and optimised once: with `njit` on every
function, each would be optimised alone, and again within every caller at every depth.
"""

import hashlib
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import count
from typing import Any, NamedTuple, get_type_hints

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, compiler, funcdesc
from numba.core.registry import cpu_target
from numba.extending import lower_builtin

from guinote.engine.game import card_sets, scoring, tricks
from guinote.engine.kernel import opcodes
from guinote.engine.kernel.jit import linking
from guinote.engine.kernel.jit.simd import CPU, FEATURES
from guinote.engine.kernel.jit.vectors import PRIMITIVES, typed

njit = numba.njit  # for code outside the kernel: taken from here, it can call the kernel's functions

_WORD = ir.IntType(64)
_NEEDLESS = {"InlineClosureLikes", "InlineInlinables", "InlineOverloads", "NopythonRewrites", "WithLifting"}
_context = cpu_target.target_context


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Only keeps a function's LLVM code, and the libraries that it calls."""

    def __init__(self) -> None:
        super().__init__(_context.codegen(), "guinote")
        self.modules: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """It and all that it calls, in one module."""
        linked, libraries = binding.parse_assembly(str(_context.create_module("guinote"))), [self]
        for library in libraries:
            if isinstance(library, _Library):
                libraries += [each for each in dict.fromkeys(library._linking_libraries) if each not in libraries]
                for module in library.modules:
                    linked.link_in(binding.parse_assembly(cgutils.normalize_ir_text(str(module))))
            else:
                linked.link_in(library._get_module_for_linking(), preserve=True)
        for function in linked.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        return linked


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """numba's own, less the passes for closures, array expressions and overloads, which the kernel does not use."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].__name__ not in _NEEDLESS]
        passes.finalize()
        return [passes]


class _Callee(NamedTuple):
    """A function as compiled for some types. One that the base part has already has no `library`."""

    fndesc: Any
    signature: Any
    library: _Library | None


_RETURNED = {"none": types.none, "int": types.int64, "truth": types.boolean}
_in_base: dict[str, str] = {}  # for each `_key`, the name in _RETURNED of what it returns
_shareable: dict[str, _Callee] = {}


def _key(function: Callable[..., Any], kinds: Any) -> str:
    return hashlib.sha256(f"{linking.symbol(function)}{kinds}".encode()).hexdigest()[:16]


@cache
def _version(function: Callable[..., Any], forceinline: bool, *kinds: Any) -> _Callee:
    if returned := _in_base.get(key := _key(function, kinds)):
        fndesc = funcdesc.ExternalFunctionDescriptor(f"guinote_shared_{key}_{returned}", _RETURNED[returned], kinds)
        return _Callee(fndesc, _RETURNED[returned](*kinds), None)
    flags = compiler.Flags()  # by default without reference counts, which a kernel that allocates nothing can spare
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.forceinline = "numpy", forceinline
    pipeline = _Pipeline(cpu_target.typing_context, _context, _Library(), kinds, None, flags, {})
    result = pipeline.compile_extra(function)
    callee = _Callee(result.fndesc, result.signature, result.library)
    if not forceinline:
        result.library.modules[0].get_global(result.fndesc.llvm_func_name).attributes.add("noinline")
        for name, kind in _RETURNED.items():
            if result.signature.return_type == kind:
                _shareable[f"guinote_shared_{key}_{name}"] = callee
    return callee


def _register(marked: tuple[linking.Mark, Callable[..., Any]]) -> None:
    mark, function = marked

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = _version(function, mark == "inline", *signature.args)
        context.add_linking_libs([callee.library] if callee.library else [])
        return context.call_internal(builder, callee.fndesc, callee.signature, args)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        result = function(builder, *(context.cast(builder, value, kind, types.int64) for value, kind in pairs))
        return _WORD(0) if result is None else result

    def returned(*kinds: Any) -> Any:
        return (
            types.int64 if mark == "intrinsic" else _version(function, mark == "inline", *kinds).signature.return_type
        )

    lower_builtin(function, types.VarArg(types.Any))(emit if mark == "intrinsic" else call)
    typed(function, returned)


def _register_all() -> None:
    linking.on_mark = _register
    for marked in linking.MARKED:
        _register(marked)
    for module in (card_sets, tricks, scoring, opcodes):  # plain Python, which the kernel shares
        for function in vars(module).values():
            if inspect.isfunction(function) and function.__module__ == module.__name__ and function not in PRIMITIVES:
                _register(("inline", function))


_register_all()


def _numba_type(hint: Any) -> Any:
    if hint is int:
        return types.int64
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types(_field_types(hint), hint)
    element, dimensions = hint.__metadata__
    return types.Array(getattr(types, element), dimensions, "C")


def _field_types(annotated: Any) -> list[Any]:
    hints = get_type_hints(annotated, include_extras=True)
    return [_numba_type(hint) for name, hint in hints.items() if name != "return"]


def _unpacked(builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """An argument, from the words into which `entries` flattens it."""
    if isinstance(kind, types.BaseTuple):
        return _context.make_tuple(builder, kind, [_unpacked(builder, each, words) for each in kind])
    if not isinstance(kind, types.Array):
        return next(words)
    array, size = _context.make_array(kind)(_context, builder), _WORD(kind.dtype.bitwidth // 8)
    data, shape, strides = (
        builder.inttoptr(next(words), array.data.type),
        [next(words) for _ in range(kind.ndim)],
        [size],
    )
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    _context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _export(function: Callable[..., Any], library: _Library) -> str:
    """Adds `int64 NAME(int64 *words)`, which leaves the function's result in the first word and returns its status."""
    kinds, name = _field_types(function), linking.symbol(function)
    callee, module = _version(function, False, *kinds), _context.create_module(name)
    exported = ir.Function(module, ir.FunctionType(_WORD, [_WORD.as_pointer()]), name)
    builder, (first,) = ir.IRBuilder(exported.append_basic_block()), exported.args
    words = (builder.load(builder.gep(first, [_WORD(place)])) for place in count())
    args = [_unpacked(builder, kind, words) for kind in kinds]
    status, result = _context.call_internal_no_propagate(builder, callee.fndesc, callee.signature, args)
    if callee.signature.return_type != types.none:
        builder.store(_context.cast(builder, result, callee.signature.return_type, types.int64), first)
    builder.ret(builder.zext(status.is_error, _WORD))
    library.add_ir_module(module)
    if callee.library:
        library.add_linking_library(callee.library)
    return name


def _share(name: str, callee: _Callee, library: _Library) -> None:
    """Adds a way in for other parts. The function itself stays internal, so that LLVM may drop its idle arguments."""
    module = _context.create_module(name)
    inner = _context.declare_function(module, callee.fndesc)
    outer = ir.Function(module, inner.ftype, name)
    builder = ir.IRBuilder(outer.append_basic_block())
    builder.ret(builder.call(inner, outer.args))
    library.add_ir_module(module)


def machine_code(modules: list[str], base: bytes) -> bytes:
    """An object file with the entry points of these modules. It calls what `base` has, or else is the base."""
    _in_base.update(re.findall(r"guinote_shared_(\w{16})_([a-z]+)", base.decode("latin-1")))
    for name in modules:
        import_module(name)
    # Processors foresee a tree of branches far better than a jump through a table, and the interpreter lives on that.
    binding.set_option("guinote", "--min-jump-table-entries=1000")
    library = _Library()
    names = {_export(each, library) for each in linking.ENTRY_POINTS if each.__module__ in modules}
    for name, callee in () if base else _shareable.items():
        _share(name, callee, library)
        names.add(name)
    module = library._get_module_for_linking()
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "external" if value.name in names else "internal"
    target = binding.Target.from_triple(binding.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    machine = target.create_target_machine(CPU, FEATURES, opt=3, reloc=reloc, codemodel="jitdefault", jit=True)
    tuning = binding.create_pipeline_tuning_options(3)
    tuning.slp_vectorization = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    for function in module.functions:
        if function.is_declaration and function.name.lower().lstrip("_").startswith(("numba", "nrt", "py", "zn")):
            raise TypeError(
                f"The kernel calls {function.name}, which only a process that has imported numba could run."
            )
    return bytes(machine.emit_object(module))
