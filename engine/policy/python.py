"""Policies that are Python functions: loading them, their decorators' marks, and finding the user's line."""

import inspect
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from guinote.engine.compiler.recipe import Recipe
from guinote.engine.errors import InputError, error_at, quoted, suggestion
from guinote.engine.inputs.files import files_read, read_text
from guinote.engine.messages import Message, Text, message, within
from guinote.engine.policy.own_imports import Folder, folder_at

Choose = Callable[[Any], Any]
Serial = tuple[int, int]

MARK = "_guinote_"

_counter = count()
_modules: dict[tuple[str, str, Folder], tuple[Serial, ModuleType]] = {}


@dataclass(unsafe_hash=True)
class PythonFunction:
    """A callable that was `given`, or one in a file. That carries the file's text, so that a worker needs no copy."""

    name: str = ""
    given: Choose | None = field(default=None, compare=False)
    path: str = ""
    source: str = ""
    folder: str = ""  # where it was read, whatever the working folder is later
    code: str = field(default="", compare=False)  # for its hash: all the source that can be found
    cards: str | None = field(default=None, compare=False)  # likewise: what it played in `repeatability.probe`
    serial: Serial = field(default_factory=lambda: (time.time_ns(), next(_counter)))

    def __post_init__(self) -> None:
        if self.code:
            return
        if self.given is None:
            self.code = f"{self.name} {self.source}{self._home.sources(self.source) or ''}"
            return
        name = str(getattr(_underlying(self.given), "__name__", "function"))
        self.name = self.code = type(self.given).__name__ if name == "__call__" else name.strip("<>")
        _check_signature(self.given, self.name)
        with suppress(OSError, TypeError):
            self.code += inspect.getsource(_underlying(self.given))

    @classmethod
    def read(cls, path: str, name: str) -> "PythonFunction":
        """Checks that the file has the function. Each command runs the file anew, as what it loads may have changed."""
        earlier, text = set(files_read()), read_text(path)
        real = Path(os.path.expanduser(path)).resolve()
        found = cls(name, None, path, text, str(real.parent))
        if str(real) in earlier and found._key in _modules:
            found.serial = _modules[found._key][0]
        _check_signature(found.function, f"{path}:{name}")
        return found

    @property
    def function(self) -> Choose:
        if self.given is not None:
            return self.given
        if (key := self._key) not in _modules or _modules[key][0] < self.serial:
            _modules[key] = self.serial, _run(*key)
        members = vars(_modules[key][1])
        if not callable(function := members.get(self.name)):
            hint = suggestion(self.name, (name for name, member in members.items() if inspect.isfunction(member)))
            raise error_at(
                self.path, message("there is no function {name}. {suggestion}", name=quoted(self.name), suggestion=hint)
            )
        return function

    @property
    def _key(self) -> tuple[str, str, Folder]:
        return self.path, self.source, self._home

    @property
    def _home(self) -> Folder:
        return folder_at(self.folder if os.path.isdir(self.folder) else str(Path(self.path).resolve().parent))


def mark_of(function: Any, name: str) -> Any:
    """Its "batched", "extends", "swap" or "sing", be that on a function, a method or what a partial calls; or None."""
    for holder in (function, type(function).__call__):
        if (mark := getattr(holder, "__dict__", {}).get(MARK + name)) is not None:
            return mark
    return mark_of(function.func, name) if isinstance(function, partial) else None


def recipe_under(function: Any) -> Recipe:
    """What the kernel plays wherever the function does not decide: the policy that it extends, if any."""
    base = mark_of(function, "extends")
    return Recipe() if base is None else base._recipe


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


def _run(path: str, source: str, folder: Folder) -> ModuleType:
    module = ModuleType(f"guinote_policy_{abs(hash((path, folder)))}")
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
