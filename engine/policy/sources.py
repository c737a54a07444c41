"""Finding a policy's text, bundled or in a file, and following its `extends`."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from guinote.engine import limits
from guinote.engine.compiler.recipe import MEMORIES, Recipe, split_overrides
from guinote.engine.errors import InputError, located, quoted, suggestion
from guinote.engine.inputs.files import (
    is_net,
    looks_like_file,
    parse_toml,
    path_from,
    read_document,
    read_text,
    text_of,
)
from guinote.engine.inputs.spelling import folded, readable, refuse_odd_characters
from guinote.engine.messages import message, within

if TYPE_CHECKING:
    from guinote.engine.nets.file import Net

# The order matters: see `Strategy.net_for`.
BUNDLED_NETS = {
    "master": ("master-4.npz", "master-2.npz", "master-ten.npz"),
    **{name: (f"{name}.npz",) for name in ("master-b", "master-no-ultimas", "master-no-cantes")},
}
# Weakest first.
BUNDLED = ("random", "greedy", "casual", "counter", "primer", "expert", "search", "master", "champion", "oracle")
PYTHON_SPEC = re.compile(r"(?P<path>.+\.py)(?::(?P<function>[^:/\\]*))?", re.IGNORECASE)

_BUNDLED_FOLDER = Path(__file__).parent / "bundled"
_files_barred = ContextVar("files_barred", default=False)


@dataclass(frozen=True)
class PolicyText:
    """The text of a policy file, and where it came from."""

    text: str
    name: str
    where: str
    path: Path | None = None
    nets: tuple["Net", ...] = ()  # for a net file, whose `text` is the policy that would only name it
    bundled: bool = False


@dataclass(frozen=True)
class Resolved:
    """A policy file with all that it extends merged in."""

    name: str
    description: str
    recipe: Recipe
    stated: tuple[str, ...]  # the keys, params, `let`s and overrides that this file itself gives


@contextmanager
def bundled_only() -> Iterator[None]:
    """Meanwhile a policy may name only what is bundled, and no error tells whether a file exists."""
    token = _files_barred.set(True)
    try:
        yield
    finally:
        _files_barred.reset(token)


def _refuse_if_barred(name: str, bundled: Collection[str]) -> None:
    if _files_barred.get() and folded(name) not in map(folded, bundled):
        raise InputError(
            message(
                "{name} is not bundled, and no file can be named here. {suggestion}",
                name=quoted(name),
                suggestion=suggestion(folded(name), bundled),
            )
        )


def find(name: str, folder: Path) -> PolicyText:
    """The bundled policy of this name, or else the file at this path from `folder`."""
    _refuse_if_barred(name, BUNDLED)
    if folded(name) in BUNDLED:
        name = folded(name)
        return PolicyText(read_text(_BUNDLED_FOLDER / f"{name}.toml"), name, name, bundled=True)
    path = path_from(folder, name)
    if looks_like_file(name) or os.path.isfile(path):
        return from_file(path)
    refuse_odd_characters(name)
    if os.path.isfile(f"{path}.toml"):
        raise InputError(
            message("unknown policy {given}. Did you mean the file '{name}.toml'?", given=quoted(name), name=name)
        )
    raise InputError(
        message(
            "unknown policy {given}. {suggestion} A policy of your own is named by its path, such as mine.toml.",
            given=quoted(name),
            suggestion=suggestion(folded(name), BUNDLED),
        )
    )


def find_from_file(name: str, folder: Path) -> PolicyText:
    """As `find`, for a name that a file gives: it can run no Python, and cannot make us wait on a pipe."""
    _refuse_if_barred(name, BUNDLED)
    if folded(name) in BUNDLED:
        return find(name, folder)
    if PYTHON_SPEC.fullmatch(name):
        raise InputError(
            message(
                "{name} is Python, which a file may not run. Name a bundled policy or a .toml file.", name=quoted(name)
            )
        )
    path = path_from(folder, name)
    if looks_like_file(name) and os.path.exists(path) and not os.path.isfile(path):
        raise InputError(
            message("{name} is not a plain file. Name a bundled policy or a .toml file.", name=quoted(name))
        )
    return find(name, folder)


def from_file(path: Path) -> PolicyText:
    """The policy in a file. It is named after the file, but never so as to pass for a bundled one."""
    name = readable(path.name if folded(path.stem) in BUNDLED else path.stem)
    data = read_document(path)
    if not is_net(data) and path.suffix.lower() != ".npz":
        return PolicyText(text_of(data, path, "policy"), name, str(path), path)
    from guinote.engine.nets.file import parse_net

    with located(path):
        nets = (parse_net(data, readable(path.name)),)
    memory = next((each for each in reversed(MEMORIES) if each in nets[0].header.memories), "full")
    text = f"net = {json.dumps(readable(str(path)), ensure_ascii=False)}\nmemory = {json.dumps(memory)}\n"
    return PolicyText(text, name, str(path), path, nets)


def find_nets(name: str, folder: Path) -> tuple["Net", ...]:
    """The bundled nets of this name, or else the one in the file at this path from `folder`."""
    from guinote.engine.nets.file import read_net

    _refuse_if_barred(name, BUNDLED_NETS)
    for bundled, files in BUNDLED_NETS.items():
        if folded(name) == folded(bundled):
            return tuple(read_net(_BUNDLED_FOLDER / file, bundled) for file in files)
    path = path_from(folder, name)
    if not looks_like_file(name) and not os.path.isfile(path):
        raise InputError(
            message(
                "unknown net {name}. {suggestion} A net of your own is named by its path, such as mine.npz.",
                name=quoted(name),
                suggestion=suggestion(folded(name), BUNDLED_NETS),
            )
        )
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(message("{name} is not a plain file. Name a bundled net or an .npz file.", name=quoted(name)))
    return (read_net(path, readable(path.name)),)


def resolved(policy: PolicyText, children: tuple[PolicyText, ...] = ()) -> Resolved:
    """Read a policy and its ancestors. `children` are those that led to it."""
    from guinote.engine.inputs.schema import validated
    from guinote.engine.policy.document import Document, laid_over

    document = validated(Document, parse_toml(policy.text, policy.where, "policy"), policy.where)
    inherited, overrides, own = Recipe(), dict[str, str](), not policy.bundled
    if document.extends is not None:
        line = (*children, policy)
        with located(at_extends := within(policy.where, "extends")):
            name, overrides = split_overrides(document.extends)
            parent = find_from_file(name, policy.path.parent if policy.path else Path())
            _refuse_endless(line, parent)
        inherited = resolved(parent, line).recipe.with_overrides(overrides, at_extends, stated=own)
    recipe = laid_over(inherited, document, policy.where, stated=own)
    if document.net is not None:
        with located(within(policy.where, "net")):
            nets = policy.nets or find_nets(document.net, policy.path.parent if policy.path else Path())
        recipe = replace(recipe, nets=nets)
    stated = [*sorted(document.model_fields_set), *map(folded, [*overrides, *document.params, *document.let])]
    return Resolved(document.name or policy.name, document.description, recipe, tuple(dict.fromkeys(stated)))


def _refuse_endless(line: tuple[PolicyText, ...], parent: PolicyText) -> None:
    if parent.path and any(child.path and child.path.samefile(parent.path) for child in line):
        cycle = " -> ".join(policy.where for policy in (*line, parent))
        raise InputError(
            message("the files extend each other in a cycle ({files}). Remove one `extends`.", files=cycle)
        )
    if len(line) > limits.EXTENDS_DEPTH:
        raise InputError(
            message("the chain of `extends` is too deep. The limit is {limit}.", limit=limits.EXTENDS_DEPTH)
        )
