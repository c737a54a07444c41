"""The arms of a what-if: whole sets of rules and values of options, in a grid."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Number
from typing import Any, NamedTuple

from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules, as_rules
from guinote.engine.inputs.files import read_toml
from guinote.engine.inputs.options import CardPoints, Option, Value, grid, swept
from guinote.engine.inputs.spelling import folded, parse_assignment, parse_name
from guinote.engine.messages import message

Changes = str | Mapping[str, object] | Iterable[str]


class Variant(NamedTuple):
    """What an arm has `set`: options, and under `rules` the name of a whole set. And the `rules` that this comes to."""

    set: dict[str, Value]
    rules: Rules


def parse_arms(changes: Iterable[Changes], base: Rules) -> list[Variant]:
    """From texts such as `ultimas=0,10,20` and `rules=aragon,mine.toml`, or tables such as `{"ultimas": [0, 20]}`."""
    axes: dict[str, list[Value]] = {}
    sets: dict[Value, Rules] = {}
    for key, given in _assignments(changes):
        name = parse_name(key, ["rules", *OPTIONS], "option")
        with located(name):
            values = _listed(OPTIONS.get(name), given)
        if name == "rules":
            sets |= (_rule_set(value, base.players) for value in values)
            axes[name] = list(sets)
        else:
            axes[name] = list(dict.fromkeys([*axes.get(name, []), *map(OPTIONS[name].parse, values)]))
    if not axes:
        raise InputError(message("say what to change, such as ultimas=20, ultimas=0..30:5 or rules=aragon,fournier."))
    variants = []
    for cell in grid(list(axes.values()), limits.ARMS):
        setting = dict(zip(axes, cell, strict=True))
        options = {name: value for name, value in setting.items() if name != "rules"}
        variants.append(Variant(setting, (sets[setting["rules"]] if sets else base).replace(**options)))
    return variants


def _assignments(changes: Iterable[object]) -> Iterator[tuple[str, object]]:
    for change in changes:
        if isinstance(change, str):
            yield parse_assignment(change)
        elif isinstance(change, Mapping):
            yield from change.items()
        elif isinstance(change, list | tuple):
            yield from _assignments(change)
        else:
            problem = message("{given} is not a change of rules, such as 'ultimas=20' or {{'ultimas': 20}}.")
            raise InputError(problem(given=quoted(change)))


def _listed(option: Option | None, given: object) -> list[Any]:
    """The values given for an option, or for none the sets of rules."""
    are_points = option and isinstance(option.values, CardPoints)
    if isinstance(given, str):
        if not option and os.path.isfile(os.path.expanduser(given)):
            return [given]
        if "=" in given:
            problem = message("{given} holds another option. Put a space between options, not a comma.")
            raise InputError(problem(given=quoted(given)))
        if are_points and "/" not in given:
            return [given]
        texts = [text.strip() for text in given.split(",")]
        given = (value for text in texts for value in swept(text, limits.ARMS)) if option else texts
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        return [given]
    values = list(islice(given, limits.ARMS + 1))
    if not 1 <= len(values) <= limits.ARMS:
        raise InputError(message("give from 1 to {most} values.", most=limits.ARMS))
    return [values] if are_points and isinstance(values[0], Number) else values


def _rule_set(given: Any, players: int) -> tuple[str, Rules]:
    """Its name and its rules. One that does not say how many play, as no preset does, is played by so many."""
    if isinstance(given, str) and folded(given) in PRESETS:
        return folded(given), Rules.preset(given, players=players)
    rules, is_file = as_rules(given), isinstance(given, str | os.PathLike)
    stated = read_toml(given, "rules") if is_file else given
    if isinstance(stated, Mapping) and "players" not in map(folded, stated):
        rules = rules.replace(players=players)
    return os.fspath(given) if is_file else str(rules), rules
