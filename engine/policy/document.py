"""The keys of a policy file, and how its contents are laid over what it extends."""

import keyword
import re
from collections import ChainMap
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import LATER_SETTINGS, SETTINGS, Param, Recipe, Rule, expression_text
from guinote.engine.compiler.words import WORDS
from guinote.engine.errors import InputError, error_at, located, quoted, shortened, suggestion
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import TRUTHS, folded, parse_whole
from guinote.engine.messages import Text, message, within


def _checked_name(name: str) -> str:
    if not name.strip() or len(name) > limits.NAME_LENGTH:
        raise InputError(message("a name must have from 1 to {limit} characters.", limit=limits.NAME_LENGTH))
    return name.strip()


Name = Annotated[str, AfterValidator(_checked_name)]
Expression = Annotated[str, BeforeValidator(expression_text)]
Number = Annotated[int, BeforeValidator(lambda value: parse_whole(value, -limits.NUMBER, limits.NUMBER))]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Tables = Annotated[list[Any], BeforeValidator(lambda value: [value] if isinstance(value, Mapping) else value)]


class ParamTable(Schema):
    value: Number
    min: Number | None = None
    max: Number | None = None


class RuleTable(Schema):
    name: Name | None = None
    when: Expression = "true"
    card: Expression | None = None
    avoid: Expression | None = None


class Fragment(Schema):
    """What can be laid over a policy. The settings are read where overrides are, so that both take the same values."""

    memory: Any = None
    forget: Any = None
    peek: Any = None
    worlds: Any = None
    rivals: Any = None
    slip: Any = None
    score: Any = None
    sing: Any = None
    swap: Any = None
    params: dict[str, Any] = Field(default_factory=dict)
    let: dict[str, Expression] = Field(default_factory=dict)
    play: Tables = Field(default_factory=list)
    without: Names = Field(default_factory=list)


class Document(Fragment):
    """A whole policy file."""

    name: Name | None = None
    description: str = ""
    extends: Annotated[str, Field(max_length=limits.EXPRESSION_LENGTH)] | None = None
    net: Annotated[str, Field(max_length=limits.EXPRESSION_LENGTH)] | None = None


def laid_over(parent: Recipe, fragment: Fragment, where: Text, *, stated: bool = False) -> Recipe:
    """`parent` with the fragment's rules tried first, and its settings, params and `let`s in force for all rules."""
    own = [*fragment.params, *fragment.let]
    if max(len(own), len({*map(folded, own), *parent.params, *parent.lets})) > limits.POLICY_NAMES:
        raise error_at(
            where, message("too many params and [let] names. The limit is {limit:_}.", limit=limits.POLICY_NAMES)
        )
    params, lets = dict(parent.params), dict(parent.lets)
    names = iter(_new_names(own, where))
    for given, name in zip(fragment.params.values(), names, strict=False):
        params[name] = _param(given, parent.params.get(name), within(where, message("param '{name}'", name=name)))
        lets.pop(name, None)
    for text, name in zip(fragment.let.values(), names, strict=True):
        lets[name] = Source(text, within(where, message("let '{name}'", name=name)))
        params.pop(name, None)
    recipe = replace(parent, rules=_merged_rules(parent, fragment, where), params=params, lets=lets)
    settings = {key: value for key in SETTINGS + LATER_SETTINGS if (value := getattr(fragment, key)) is not None}
    return recipe.with_settings(settings, where, stated=stated)


def _new_names(spellings: list[str], where: Text) -> list[str]:
    names: list[str] = []
    for spelling in spellings:
        name = folded(spelling)
        if not re.fullmatch(rf"[a-z_][a-z0-9_]{{0,{limits.NAME_LENGTH - 1}}}", name):
            problem = message("cannot be a name. Use letters, digits and _, starting with a letter")
        elif name in SETTINGS:
            problem = message("is a setting. Write it at the top of the file, above any [heading]")
        elif (name in WORDS and WORDS[name].reserved) or name in TRUTHS or keyword.iskeyword(name):
            problem = message("is already a word of the language. Choose another name")
        elif name in names:
            problem = message("is defined twice. Keep one")
        else:
            names.append(name)
            continue
        raise error_at(
            within(where, message("[params] or [let]")),
            message("{name} {problem}.", name=quoted(spelling), problem=problem),
        )
    return names


def _param(given: object, inherited: Param | None, where: Text) -> Param:
    table = validated(ParamTable, given if isinstance(given, Mapping) else {"value": given}, where)
    param = Param(table.value, table.min, table.max)
    if inherited and not isinstance(given, Mapping):
        with suppress(InputError):  # a bare value keeps the bounds that it inherits, if it lies within them
            return inherited.at(table.value)
    with located(where):
        if table.min is not None and table.max is not None and table.min > table.max:
            raise InputError(
                message("min ({low}) is above max ({high}). Exchange them.", low=table.min, high=table.max)
            )
        return param.at(table.value)


def _merged_rules(parent: Recipe, fragment: Fragment, where: Text) -> tuple[Rule, ...]:
    inherited = {folded(rule.name): rule for rule in parent.rules}
    for name in dict.fromkeys(fragment.without):
        if folded(name) not in inherited:
            remedy = suggestion(name, (rule.name for rule in inherited.values()))
            raise error_at(
                within(where, "without"),
                message(
                    "there is no inherited rule {name} to drop. {suggestion}", name=quoted(name), suggestion=remedy
                ),
            )
        del inherited[folded(name)]
    own: dict[str, Rule] = {}
    for number, table in enumerate(fragment.play[: limits.POLICY_RULES + 1], start=1):
        rule = _rule(table, number, where, taken=ChainMap(own, inherited))
        if folded(rule.name) in own:
            raise error_at(rule.cards.where, message("an earlier rule has the same name. Give each its own."))
        own[folded(rule.name)] = rule
    rules = (
        *(rule for key, rule in own.items() if key not in inherited),
        *(own.get(key, rule) for key, rule in inherited.items()),
    )
    if len(rules) > limits.POLICY_RULES:
        raise error_at(
            where,
            message("too many rules. The limit is {limit:_}, inherited ones included.", limit=limits.POLICY_RULES),
        )
    return rules


def _rule(given: object, number: int, where: Text, taken: Container[str]) -> Rule:
    if isinstance(given, Mapping) and isinstance(given.get("name"), str):
        where = within(where, message('rule {number} ("{name}")', number=number, name=shortened(given["name"])))
    else:
        where = within(where, message("rule {number}", number=number))
    if isinstance(given, Mapping) and (
        stray := [key for key in given if key in (*SETTINGS, *LATER_SETTINGS, "extends", "without", "net")]
    ):
        raise error_at(
            where,
            message("`{setting}` belongs to the whole policy. Move it above the first [heading].", setting=stray[0]),
        )
    table = validated(RuleTable, given, where)
    cards = table.card if table.avoid is None else table.avoid
    if cards is None or (table.card is not None and table.avoid is not None):
        raise error_at(where, message('a rule needs either `card`, as in "lowest(hand)", or `avoid`, but not both.'))
    # A rule without a name must not replace an inherited one that had none either.
    unnamed = (f"rule {free}" for free in count(number) if f"rule_{free}" not in taken)
    return Rule(
        table.name or next(unnamed), Source(table.when, where), Source(cards, where), table.avoid is None, number
    )
