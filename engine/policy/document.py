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
from guinote.engine.compiler.recipe import RIVALS, SETTINGS, Param, Recipe, Rule, expression_text
from guinote.engine.compiler.words import WORDS
from guinote.engine.errors import InputError, located, quoted, shortened, suggestion
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import TRUTHS, folded, parse_whole


def _checked_name(name: str) -> str:
    if not name.strip() or len(name) > limits.NAME_LENGTH:
        raise InputError(f"a name must have from 1 to {limits.NAME_LENGTH} characters.")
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


def laid_over(parent: Recipe, fragment: Fragment, where: str) -> Recipe:
    """`parent` with the fragment's rules tried first, and its settings, params and `let`s in force for all rules."""
    if len(fragment.params) + len(fragment.let) + len(parent.params) + len(parent.lets) > limits.POLICY_NAMES:
        raise InputError(f"{where}: too many params and [let] names. The limit is {limits.POLICY_NAMES:_}.")
    params, lets = dict(parent.params), dict(parent.lets)
    names = iter(_new_names([*fragment.params, *fragment.let], where))
    for given, name in zip(fragment.params.values(), names, strict=False):
        params[name] = _param(given, parent.params.get(name), f"{where}, param '{name}'")
        lets.pop(name, None)
    for text, name in zip(fragment.let.values(), names, strict=True):
        lets[name] = Source(text, f"{where}, let '{name}'")
        params.pop(name, None)
    recipe = replace(parent, rules=_merged_rules(parent, fragment, where), params=params, lets=lets)
    if fragment.rivals is not None:
        with located(where), located("rivals"):
            recipe = replace(recipe, rivals=str(RIVALS.parse(fragment.rivals)))
    settings = {key: value for key in SETTINGS if (value := getattr(fragment, key)) is not None}
    return recipe.with_overrides(settings, where)


def _new_names(spellings: list[str], where: str) -> list[str]:
    names: list[str] = []
    for spelling in spellings:
        name = folded(spelling)
        if not re.fullmatch(rf"[a-z_][a-z0-9_]{{0,{limits.NAME_LENGTH - 1}}}", name):
            problem = "cannot be a name. Use letters, digits and _, starting with a letter"
        elif name in SETTINGS:
            problem = "is a setting. Write it at the top of the file, above any [heading]"
        elif (name in WORDS and WORDS[name].reserved) or name in TRUTHS or keyword.iskeyword(name):
            problem = "is already a word of the language. Choose another name"
        elif name in names:
            problem = "is defined twice. Keep one"
        else:
            names.append(name)
            continue
        raise InputError(f"{where}, [params] or [let]: {quoted(spelling)} {problem}.")
    return names


def _param(given: object, inherited: Param | None, where: str) -> Param:
    table = validated(ParamTable, given if isinstance(given, Mapping) else {"value": given}, where)
    param = Param(table.value, table.min, table.max)
    if inherited and not isinstance(given, Mapping):
        with suppress(InputError):  # a bare value keeps the bounds that it inherits, if it lies within them
            return inherited.at(table.value)
    with located(where):
        if table.min is not None and table.max is not None and table.min > table.max:
            raise InputError(f"min ({table.min}) is above max ({table.max}). Exchange them.")
        return param.at(table.value)


def _merged_rules(parent: Recipe, fragment: Fragment, where: str) -> tuple[Rule, ...]:
    inherited = {folded(rule.name): rule for rule in parent.rules}
    for name in dict.fromkeys(fragment.without):
        if folded(name) not in inherited:
            remedy = suggestion(name, (rule.name for rule in inherited.values()))
            raise InputError(f"{where}, without: there is no inherited rule {quoted(name)} to drop. {remedy}")
        del inherited[folded(name)]
    own: dict[str, Rule] = {}
    for number, table in enumerate(fragment.play[: limits.POLICY_RULES + 1], start=1):
        rule = _rule(table, number, where, taken=ChainMap(own, inherited))
        if folded(rule.name) in own:
            raise InputError(f"{rule.cards.where}: an earlier rule has the same name. Give each its own.")
        own[folded(rule.name)] = rule
    rules = (
        *(rule for key, rule in own.items() if key not in inherited),
        *(own.get(key, rule) for key, rule in inherited.items()),
    )
    if len(rules) > limits.POLICY_RULES:
        raise InputError(f"{where}: too many rules. The limit is {limits.POLICY_RULES:_}, inherited ones included.")
    return rules


def _rule(given: object, number: int, where: str, taken: Container[str]) -> Rule:
    where = f"{where}, rule {number}"
    if isinstance(given, Mapping) and isinstance(given.get("name"), str):
        where += f' ("{shortened(given["name"])}")'
    if isinstance(given, Mapping) and (
        stray := [key for key in given if key in (*SETTINGS, "extends", "without", "net", "rivals")]
    ):
        raise InputError(f"{where}: `{stray[0]}` belongs to the whole policy. Move it above the first [heading].")
    table = validated(RuleTable, given, where)
    cards = table.card if table.avoid is None else table.avoid
    if cards is None or (table.card is not None and table.avoid is not None):
        raise InputError(f'{where}: a rule needs either `card`, as in "lowest(hand)", or `avoid`, but not both.')
    # A rule without a name must not replace an inherited one that had none either.
    unnamed = (f"rule {free}" for free in count(number) if f"rule_{free}" not in taken)
    return Rule(table.name or next(unnamed), Source(table.when, where), Source(cards, where), table.avoid is None)
