"""Import isolation: the modules beside a Python policy's file are its own, even if another policy's have their names.

A policy and its modules run with their folder's `__import__`, so that an import inside a function is covered too.
"""

import ast
import builtins
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from guinote.engine.inputs.files import note_read

_importing = threading.RLock()
_folders: dict[str, "Folder"] = {}


def folder_at(path: str) -> "Folder":
    """The one `Folder` for this real path."""
    with _importing:
        if path not in _folders:
            _folders[path] = Folder(path)
            sys.path.append(path)  # for `importlib`; last, so that the user's files shadow no library
        return _folders[path]


class Folder:
    """The modules that policies have imported from one folder. It is their finder, too."""

    def __init__(self, path: str) -> None:
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._path = path
        self._modules: dict[str, ModuleType] = {}
        self._imported: dict[object, ModuleType] = {}  # an import inside a function is repeated for every card

    def sources(self, source: str) -> dict[str, bytes]:
        """The files here that this source imports, at any remove, by their path from here."""
        found: dict[str, bytes] = {}
        waiting: list[str | bytes] = [source]
        while waiting:
            for file in (file for name in _names_imported(waiting.pop()) for file in self._files(name)):
                if (key := file.relative_to(self._path).as_posix()) not in found:
                    with suppress(OSError):
                        note_read(file)
                        found[key] = file.read_bytes().replace(b"\r\n", b"\n")
                        waiting.append(found[key])
        return dict(sorted(found.items()))

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path or [self._path]) if self._files(name.partition(".")[0]) else None
        if spec and spec.submodule_search_locations is not None:  # or a bare folder would follow sys.path
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self.builtins)
        return spec

    def _files(self, name: str) -> list[Path]:
        """The sources of a top-level module here, unless a library has its name."""
        file, package = Path(self._path, f"{name}.py"), Path(self._path, name)
        if not name or not (os.path.isfile(file) or os.path.isdir(package)) or _is_library(name):
            return []
        return [file] if os.path.isfile(file) else sorted(package.rglob("*.py"))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        package = ((globals or {}).get("__package__") or "") if level else name
        if (key := (name, package, level, *(fromlist or ()))) not in self._imported:
            with self._in_force(package.partition(".")[0]):
                self._imported[key] = builtins.__import__(name, globals, locals, fromlist, level)
        return self._imported[key]

    @contextmanager
    def _in_force(self, top: str) -> Iterator[None]:
        """Meanwhile, `sys.modules` has this folder's modules under that name. They stay if it was free, for pickle."""
        if not self._files(top):
            yield
            return
        with _importing:
            foreign = top in sys.modules and not self._is_home_of(sys.modules[top])
            others = {name: sys.modules.pop(name) for name in _under(top, sys.modules)} if foreign else {}
            sys.modules.update({name: self._modules[name] for name in _under(top, self._modules)})
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                for name in _under(top, sys.modules):
                    self._modules[name] = sys.modules.pop(name) if others else sys.modules[name]
                sys.modules.update(others)

    def _is_home_of(self, module: ModuleType) -> bool:
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
        return all(os.path.realpath(os.path.dirname(place)) == self._path for place in places)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def _under(top: str, modules: Mapping[str, ModuleType]) -> list[str]:
    return [name for name in list(modules) if name.partition(".")[0] == top]


def _is_library(name: str) -> bool:
    if name == "guinote" or name in sys.stdlib_module_names:
        return True
    scripts = {*_folders, os.path.realpath(os.curdir), os.path.realpath(os.path.dirname(sys.argv[0]))}
    spec = PathFinder.find_spec(name, [place for place in sys.path if os.path.realpath(place) not in scripts])
    return bool(spec and spec.origin)


def _names_imported(source: str | bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # reported if it is ever imported
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
