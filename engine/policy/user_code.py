"""Policies that are Python functions: loading them, sending them to workers, and finding the user's line."""

import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from guinote.engine.errors import InputError, error_at, quoted, suggestion
from guinote.engine.inputs.files import read_text
from guinote.engine.messages import Message, Text, message, within
from guinote.engine.policy.bound_values import code_of, hidden_in
from guinote.engine.policy.own_imports import Folder, folder_at

Choose = Callable[[Any], Any]


@dataclass(frozen=True)
class FileChoice:
    """A function in a file. It carries the file's text, so that a worker needs no copy."""

    path: str
    source: str
    name: str
    folder: str = ""  # where it was read, whatever the working folder is later

    @classmethod
    def read(cls, path: str, name: str) -> "FileChoice":
        """Run the file, and check that it has the function."""
        choice = cls(path, read_text(path), name, _folder_of(path))
        _check_signature(choice.function, f"{path}:{name}")
        return choice

    @property
    def function(self) -> Choose:
        members = vars(_module(self.path, self.source, self._home))
        if not callable(function := members.get(self.name)):
            functions = (name for name, member in members.items() if inspect.isfunction(member))
            raise error_at(
                self.path,
                message(
                    "there is no function {name}. {suggestion}",
                    name=quoted(self.name),
                    suggestion=suggestion(self.name, functions),
                ),
            )
        return function

    @property
    def identity(self) -> str:
        """Its text, and that of the modules beside it that it imports."""
        return f"{self.name} {self.source}{self._home.sources(self.source) or ''}"

    @property
    def _home(self) -> Folder:
        return folder_at(self.folder if os.path.isdir(self.folder) else _folder_of(self.path))


@dataclass(frozen=True, eq=False)
class CallableChoice:
    """A callable given in Python."""

    function: Choose

    def __post_init__(self) -> None:
        _check_signature(self.function, self.name)

    @property
    def name(self) -> str:
        name = str(getattr(_underlying(self.function), "__name__", "function"))
        return type(self.function).__name__ if name == "__call__" else name.strip("<>")

    @property
    def identity(self) -> str:
        """Its source and the values bound to it, without the addresses that differ from run to run."""
        code = _underlying(self.function)
        parts: list[object] = [self.name, self.function, getattr(self.function, "__dict__", None)]
        if inspect.isfunction(code):
            parts += code_of(code)
        parts += hidden_in(self.function, code)
        return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(parts))


PythonChoice = FileChoice | CallableChoice


def return_line(function: Choose, view: object) -> Text:
    """The line from which a function returns, as `mine.py, line 3`, found by calling it again."""
    code = getattr(_underlying(function), "__code__", None)
    if code is None:
        return repr(function)
    lines = [code.co_firstlineno]

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code is code:
            lines.append(frame.f_lineno)

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        with suppress(Exception):
            function(view)
    finally:
        sys.setprofile(before)
    return _line(code.co_filename, lines[-1])


def failure(error: BaseException) -> Text:
    """An exception caught from a call of the user's code, with the last line that it passed in their file."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    what = f"{type(error).__name__}: {error}"
    return message("{where}: {problem}", where=_line(own[-1].filename, own[-1].lineno), problem=what) if own else what


def _line(path: str, number: int | None) -> Message:
    return within(path, message("line {number}", number=number))


@cache
def _module(path: str, source: str, folder: Folder) -> ModuleType:
    module = ModuleType(f"guinote_policy_{_module.cache_info().currsize}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses look their module up
    vars(module)["__builtins__"] = folder.builtins
    try:
        code = compile(source, path, "exec")
    except SyntaxError as error:
        raise error_at(_line(path, error.lineno), f"{type(error).__name__}: {error.msg}") from None
    try:
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(failure(error)) from error
    return module


def _folder_of(path: str) -> str:
    return str(Path(path).expanduser().resolve().parent)


def _underlying(function: Any) -> Any:
    """The plain function behind a partial, a method or a callable object."""
    while isinstance(function, partial):
        function = function.func
    if inspect.isroutine(function):
        return getattr(function, "__func__", function)
    return type(function).__call__


def _check_signature(function: Choose, name: str) -> None:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        raise error_at(name, message("a Python policy takes one argument. Write it as `def choose(view):`.")) from None
