"""Parameter sweeps: the changes of rules that a what-if asks about, as a grid of arms."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Number

from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.game.rules import OPTIONS
from guinote.engine.inputs.options import CardPoints, Option, Value
from guinote.engine.inputs.spelling import parse_assignment, parse_name
from guinote.engine.inputs.sweeps import grid, swept
from guinote.engine.messages import message

Changes = str | Mapping[str, object] | Iterable[str]


def parse_arms(changes: Iterable[Changes]) -> list[dict[str, Value]]:
    """The options set in each arm, from texts such as `ultimas=0,10,20`, or tables such as `{"ultimas": [0, 20]}`."""
    axes: dict[str, list[Value]] = {}
    for key, given in _assignments(changes):
        name = parse_name(key, OPTIONS, "option")
        values = [OPTIONS[name].parse(value) for value in _listed(OPTIONS[name], given)]
        axes[name] = list(dict.fromkeys([*axes.get(name, []), *values]))
    if not axes:
        raise InputError(message("say what to change, such as ultimas=20, ultimas=0,10,20 or ultimas=0..30:5."))
    return [dict(zip(axes, values, strict=True)) for values in grid(list(axes.values()), limits.ARMS)]


def _assignments(changes: Iterable[object]) -> Iterator[tuple[str, object]]:
    for change in changes:
        if isinstance(change, str):
            yield parse_assignment(change)
        elif isinstance(change, Mapping):
            yield from change.items()
        elif isinstance(change, list | tuple):
            yield from _assignments(change)
        else:
            raise InputError(
                message(
                    "{given} is not a change of rules, such as 'ultimas=20' or {{'ultimas': 20}}.", given=quoted(change)
                )
            )


def _listed(option: Option, given: object) -> list[object]:
    with located(option.name):
        if isinstance(given, str):
            if "=" in given:
                raise InputError(
                    message(
                        "{given} holds another option. Put a space between options, not a comma.", given=quoted(given)
                    )
                )
            if isinstance(option.values, CardPoints) and "/" not in given:
                return [given]
            return [value for text in given.split(",") for value in swept(text, limits.ARMS)]
        if not isinstance(given, Iterable):
            return [given]
        values = list(islice(given, limits.ARMS + 1))
        if not 1 <= len(values) <= limits.ARMS:
            raise InputError(message("give from 1 to {most} values.", most=limits.ARMS))
        return [values] if isinstance(option.values, CardPoints) and isinstance(values[0], Number) else values
