"""Write a changed policy into the text that it came from, keeping the comments and layout."""

import os
import re
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError
from tomlkit.items import AoT

from guinote.analysis.commands.distil.command import rule_table
from guinote.engine.compiler.recipe import ALWAYS, Param, Recipe, Rule, split_overrides
from guinote.engine.inputs.files import parse_toml, path_from, standard_toml
from guinote.engine.inputs.spelling import folded
from guinote.engine.policy.sources import BUNDLED_NETS, PolicyText, find_from_file, resolved

Keys = MutableMapping[str, Any]


def rewritten(source: PolicyText, recipe: Recipe, remarks: Mapping[Rule, str], folder: Path) -> str:
    """The text of `recipe`, for a file in `folder`. Each remark is a comment above its rule, even a dropped one."""
    document, old = _document(source), resolved(source).recipe
    _write_settings(document, replace(old, nets=recipe.nets), recipe)
    _write_names(document, old, recipe)
    parent = next(ancestors(source), None)
    if parent and parent.path and source.path:
        _point_at(document, "extends", parent.path, source.path.parent, folder)
    _write_net(document, source, old, recipe, folder)
    if recipe.rules == old.rules and not remarks:
        return tomlkit.dumps(document)
    return _with_rules(document, old, recipe.rules, resolved(parent).recipe.rules if parent else (), remarks)


def ancestors(source: PolicyText) -> Iterator[PolicyText]:
    """What a sound policy extends, then what that extends, and so on."""
    while (extends := _get(parse_toml(source.text, source.where), "extends")) is not None:
        source = find_from_file(split_overrides(extends)[0], source.path.parent if source.path else Path())
        yield source


def _document(source: PolicyText) -> tomlkit.TOMLDocument:
    """A policy given as JSON has no layout to keep."""
    text = standard_toml(source.text)
    return tomlkit.parse(text if _is_toml(text) else tomlkit.dumps(parse_toml(source.text, source.where)))


def _spelling(table: Keys, key: str) -> str:
    """`key` as the user wrote it."""
    return next((written for written in table if folded(written) == key), key)


def _get(table: Keys, key: str) -> Any:
    return table.get(_spelling(table, key))


def _settings(recipe: Recipe) -> dict[str, object]:
    """Over a net, a `sing` or `swap` that is not given is the net's to decide, so it is not the same as "true"."""
    declarations = {"sing": recipe.sing, "swap": recipe.swap}
    texts = {key: None if recipe.nets and each == ALWAYS else each.text for key, each in declarations.items()}
    return {**vars(recipe.mind), "worlds": recipe.worlds, "rivals": recipe.rivals, **texts}


def _write_settings(document: Keys, old: Recipe, new: Recipe) -> None:
    for key, value in _settings(new).items():
        if value not in (None, _settings(old)[key]):
            document[_spelling(document, key)] = value


def _write_names(document: Keys, old: Recipe, new: Recipe) -> None:
    for name, param in new.params.items():
        if param != old.params.get(name):
            _write_param(document.setdefault(_spelling(document, "params"), tomlkit.table()), name, param)
    for name, source in new.lets.items():
        if name not in old.lets:
            document.setdefault(_spelling(document, "let"), tomlkit.table())[name] = source.text


def _write_param(params: Keys, name: str, param: Param) -> None:
    name = _spelling(params, name)
    if name not in params:
        params[name] = tomlkit.inline_table()
        params[name].update({key: value for key, value in vars(param).items() if value is not None})
    elif isinstance(params[name], Mapping):
        params[name][_spelling(params[name], "value")] = param.value
    else:
        params[name] = param.value


def _write_net(document: Keys, source: PolicyText, old: Recipe, new: Recipe, folder: Path) -> None:
    named = _get(document, "net")
    if new.nets and not old.nets:
        document["net"] = new.nets[0].name
    elif named is not None and folded(named) not in BUNDLED_NETS and source.path:
        old_folder = Path() if source.nets else source.path.parent
        _point_at(document, "net", path_from(old_folder, named), old_folder, folder)


def _point_at(document: Keys, key: str, parent: Path, old_folder: Path, folder: Path) -> None:
    """Makes the relative path under `key` lead to the same file from another folder."""
    key = _spelling(document, key)
    written = split_overrides(document[key])[0]
    if folder.resolve() != old_folder.resolve() and not os.path.isabs(os.path.expanduser(written)):
        path = parent.parent.resolve() / parent.name
        with suppress(ValueError):  # on another drive
            path = Path(os.path.relpath(path, folder.resolve()))
        document[key] = document[key].replace(written, path.as_posix(), 1)


def _with_rules(
    document: Keys, old: Recipe, rules: Sequence[Rule], inherited: Sequence[Rule], remarks: Mapping[Rule, str]
) -> str:
    kept = _still_inherited(document, rules, inherited)
    if lost := [rule.name for rule in inherited if folded(rule.name) not in kept]:
        document[_spelling(document, "without")] = lost
    if not isinstance(_get(document, "play"), AoT):  # rules in another form are written afresh
        document.pop(_spelling(document, "play"), None)
    before, written, after = _parts(tomlkit.dumps(document), old)
    sections = [
        _remark(remarks, rule) + (written.get(rule) or _rule_text(rule))
        for rule in rules
        if rule in written or rule in remarks or rule not in inherited or folded(rule.name) not in kept
    ]
    sections += [
        _remark(remarks, rule) + _commented_out(written.get(rule) or _rule_text(rule))
        for rule in old.rules
        if rule not in rules
    ]
    return "\n\n".join(text.strip("\n") for text in (*before, *sections, *after) if text.strip()) + "\n"


def _still_inherited(document: Keys, rules: Sequence[Rule], inherited: Sequence[Rule]) -> set[str]:
    """A file's own rules come first. So only the last ones can be left to the parent, while they keep its order."""
    without = _get(document, "without") or []
    lost = set(map(folded, [without] if isinstance(without, str) else without))
    left = (name for rule in reversed(inherited) if (name := folded(rule.name)) not in lost)
    return {name for rule in reversed(rules) if (name := folded(rule.name)) in left}


def _parts(text: str, recipe: Recipe) -> tuple[list[str], dict[Rule, str], list[str]]:
    """The sections before the first rule, the text of each rule, and the other sections."""
    before: list[str] = []
    after: list[str] = []
    written: dict[Rule, str] = {}
    for section in _sections(text):
        document = tomlkit.parse(section)
        if not (tables := _get(document, "play")):
            (after if written else before).append(section)
            continue
        name = _get(tables[0], "name")
        rule = next(
            rule
            for rule in recipe.rules
            if rule not in written and (rule.name == name.strip() if name else rule.number == len(written) + 1)
        )
        if not name:  # the name that it was given depends on its place
            tables[0]["name"] = rule.name
        written[rule] = tomlkit.dumps(document)
    return before, written, after


def _sections(text: str) -> Iterator[str]:
    """Cuts before each heading, and before the comments that stand right above it."""
    lines, start = text.splitlines(keepends=True), 0
    for number, line in enumerate(lines):
        if line.lstrip().startswith("[") and _is_toml("".join(lines[start:number])):
            while number > start and lines[number - 1].lstrip().startswith("#"):
                number -= 1
            yield "".join(lines[start:number])
            start = number
    yield "".join(lines[start:])


def _is_toml(text: str) -> bool:
    """False for text that stops inside a string or a list."""
    try:
        tomlkit.parse(text)
    except ParseError:
        return False
    return True


def _rule_text(rule: Rule) -> str:
    return tomlkit.dumps({"play": [rule_table(rule)]})


def _remark(remarks: Mapping[Rule, str], rule: Rule) -> str:
    return f"# {remarks[rule]}\n" if rule in remarks else ""


def _commented_out(text: str) -> str:
    return re.sub(r"^(?![ \t]*(#|$))", "# ", text, flags=re.MULTILINE)
