"""Whole-program linking for numba: each function becomes LLVM code once, and only entry points are optimised.

With `njit` on every function, each would be optimised and turned into machine code, and then again within every caller
at every depth, which triples the wait on the first run.
"""

import inspect
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

from numba import types
from numba.core import compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

_Function = TypeVar("_Function", bound=Callable[..., Any])

ENTRY_POINTS: list[Callable[..., Any]] = []


def typed(function: Callable[..., Any], result: Callable[..., Any]) -> None:
    """Declares the type that `function` returns, for the argument types for which `result` gives one."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: tuple[Any, ...], _: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in args]
            returned = result(*kinds)
            return None if returned is None else returned(*kinds)

    infer_global(function, types.Function(Template))


def inline(function: _Function) -> _Function:
    """Compiles a function into its callers, for whatever mix of numbers and vectors they give it."""
    return _link(function, forceinline=True)


def compiled(function: _Function) -> _Function:
    """Compiles a function that does much work in a call, for other compiled functions to call."""
    return _link(function, forceinline=False)


def entry_point(function: _Function) -> _Function:
    """Marks a function for Python to call, through `entries.entry`. It is compiled for its annotations."""
    ENTRY_POINTS.append(function)
    return function


def inline_module(module: ModuleType, but: tuple[Callable[..., Any], ...] = ()) -> None:
    """Lets compiled code call a module of plain Python, which so need not import numba."""
    for function in vars(module).values():
        if inspect.isfunction(function) and function.__module__ == module.__name__ and function not in but:
            inline(function)


def _link(function: _Function, forceinline: bool) -> _Function:
    @cache
    def version(*kinds: Any) -> Any:
        flags = compiler.Flags()  # by default without reference counts, which a kernel that allocates nothing can spare
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model, flags.forceinline = "numpy", forceinline
        typing, target = cpu_target.typing_context, cpu_target.target_context
        result = compiler.compile_extra(typing, target, function, kinds, None, flags, {}, _unoptimised(target))
        if not forceinline:
            result.library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        return result

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = version(*signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, args)

    typed(function, lambda *kinds: version(*kinds).signature.return_type)
    return function


def _unoptimised(target: Any) -> Any:
    """A library that is only ever linked. If numba renames the steps skipped, compiling is only slower."""
    library = target.codegen().create_library("guinote")
    library._optimize_final_module = lambda: None
    library._finalize_final_module = lambda: setattr(library, "_finalized", True)
    return library
