"""A policy as it was written, with all that it extends merged in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from guinote.engine import limits
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.syntax import Mind
from guinote.engine.errors import InputError, located, quoted, shortened
from guinote.engine.inputs.options import OneOf
from guinote.engine.inputs.spelling import (
    TRUTHS,
    folded,
    parse_assignment,
    parse_fraction,
    parse_keys,
    parse_truth,
    parse_whole,
)
from guinote.engine.messages import Text, message, within

if TYPE_CHECKING:
    from guinote.engine.nets.file import Net

RIVALS = OneOf("same", "random", "greedy", "casual", "counter", "primer", "expert", "master")
MEMORIES = ("none", "trumps", "brescas", "cards", "full")
SETTINGS = ("memory", "forget", "peek", "worlds", "sing", "swap")  # no param or `let` may have these names
LATER_SETTINGS = ("rivals", "slip", "score")  # a saved policy may have a param of such a name, and keeps it
ALWAYS = Source("true", "by default")

_BETWEEN_OVERRIDES = re.compile(r",(?![0-9]+ ?%?\s*(?:,|$))")  # any comma but a decimal one


@dataclass(frozen=True)
class Param:
    """A number that can be overridden and, if it has both bounds, tuned."""

    value: int
    min: int | None = None
    max: int | None = None

    def at(self, value: object) -> "Param":
        """This param with another value within its bounds."""
        low = -limits.NUMBER if self.min is None else self.min
        high = limits.NUMBER if self.max is None else self.max
        return replace(self, value=parse_whole(value, low, high))


@dataclass(frozen=True)
class Rule:
    """One `[[play]]` rule. It plays one of `cards` if `picks`, and otherwise avoids them."""

    name: str
    when: Source
    cards: Source
    picks: bool
    number: int = field(default=0, compare=False)  # among the rules of the file that it was written in


@dataclass(frozen=True)
class Recipe:
    """A policy's text, not yet checked. The default plays the lowest legal card."""

    rules: tuple[Rule, ...] = ()
    params: Mapping[str, Param] = field(default_factory=dict)
    lets: Mapping[str, Source] = field(default_factory=dict)
    sing: Source = ALWAYS
    swap: Source = ALWAYS
    mind: Mind = field(default_factory=Mind)
    worlds: int = 0
    rivals: str = "casual"
    nets: tuple["Net", ...] = ()

    def with_overrides(self, overrides: Mapping[str, object], where: Text, *, stated: bool = False) -> "Recipe":
        """This recipe with other values for some settings and params, which the user may have `stated`."""
        with located(where):
            given = parse_keys(overrides, dict.fromkeys([*SETTINGS, *LATER_SETTINGS, *self.params]), "override")
            params = dict(self.params)
            for key in [key for key in given if key in params]:
                with located(key):
                    params[key] = params[key].at(given.pop(key))
        return replace(self, params=params).with_settings(given, where, stated=stated)

    def with_settings(self, settings: Mapping[str, object], where: Text, *, stated: bool = False) -> "Recipe":
        recipe = self
        for key, value in settings.items():
            with located(where), located(key):
                recipe = replace(recipe, **recipe._changes(key, value, where, stated))
        return recipe

    def _changes(self, key: str, value: object, where: Text, stated: bool) -> dict[str, Any]:
        match key:
            case "memory":
                return {"mind": replace(self.mind, memory=str(OneOf(*MEMORIES).parse(value)))}
            case "forget":
                return {"mind": replace(self.mind, forget=parse_fraction(value))}
            case "peek":
                return {"mind": replace(self.mind, peek=_peek(value))}
            case "score":
                return {"mind": replace(self.mind, score=parse_truth(value))}
            case "slip":
                return {"mind": replace(self.mind, slip=parse_fraction(value))}
            case "worlds":
                return {"worlds": parse_whole(value, 0, limits.WORLDS)}
            case "rivals":
                return {"rivals": str(RIVALS.parse(value))}
            case _:
                return {key: Source(expression_text(value), within(where, key), stated)}


def expression_text(value: object) -> str:
    """An expression is text, but a plain truth or number needs no quotes."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return quoted(value)
    raise InputError(message('{given} is not an expression. Write one as text in "quotes".', given=quoted(value)))


def split_overrides(spec: str) -> tuple[str, dict[str, str]]:
    """`expert:memory=none,late=2` as `expert` and its overrides."""
    base, colon, rest = spec.rpartition(":")
    if not colon or "=" not in rest:
        return spec.strip(), {}
    overrides: dict[str, str] = {}
    with located(shortened(spec)):
        for key, value in map(parse_assignment, _BETWEEN_OVERRIDES.split(rest)):
            if key in overrides:
                raise InputError(message("{name} is given twice. Keep one.", name=quoted(key)))
            overrides[key] = value
    return base.strip(), overrides


def _peek(value: object) -> str:
    word = folded(value) if isinstance(value, str) else quoted(value)
    if word in TRUTHS:
        return "all" if TRUTHS[word] else "none"
    if word in ("none", "partner", "all"):
        return word
    raise InputError(
        message(
            "{given} is not allowed: it must be one of {choices}.", given=quoted(value), choices="false, partner, true"
        )
    )
