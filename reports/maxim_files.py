"""Maxims: files that set a saying against what a reasonable player would do instead."""

import ast
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.compiler.checker import check_expression
from guinote.engine.compiler.expressions import Source, read_expression
from guinote.engine.compiler.lowering import Evaluator
from guinote.engine.compiler.syntax import Expr, Kind, Mind
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import WORDS, Clock
from guinote.engine.errors import InputError, error_at, located, shortened
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.files import parse_toml, read_text
from guinote.engine.inputs.options import OneOf
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import message
from guinote.engine.policy.document import Expression
from guinote.engine.policy.naming import Side, policy_in_file, side
from guinote.engine.policy.policy import overlaid
from guinote.engine.queries.spots import Spot, spot_of
from guinote.reports.experiments.lab import WEAK, bundled
from guinote.reports.experiments.variants import REMEMBERED, each_policy, plays_by_rules

FOLDER = Path(__file__).parent / "maxims"
ARMS = ("follow", "against")
_LONGEST_NAME = 120  # leaves room in a file's name
_UNQUOTED = str.maketrans("", "", "'\"")  # `swap_seven == 'never'` has one meaning
_NAMED = [name for name in OPTIONS if isinstance(getattr(Rules(), name), str)]
_SPELLINGS = {*WORDS, *OPTIONS, *(value for name in _NAMED for value in getattr(OPTIONS[name].values, "choices", ()))}


def slug(text: str, taken: Container[str], otherwise: str) -> str:
    """A name for files, anchors and JSON, made from the user's text."""
    name = re.sub(r"[^a-z0-9]+", "-", folded(text))[:_LONGEST_NAME].strip("-") or otherwise
    while name in taken:
        name += "-again"
    return name


def sentence(text: str) -> str:
    """The user's words, on one line."""
    if len(text) > limits.CLAIM_LENGTH:
        raise InputError(message("this is too long. The limit is {most} characters.", most=limits.CLAIM_LENGTH))
    return " ".join(text.split())


class _MaximFile(Schema):
    claim: Annotated[str, AfterValidator(sentence)]
    origin: Annotated[str, AfterValidator(sentence)] = ""
    baseline: str | None = None
    requires: Annotated[Expression, AfterValidator(sentence)] = "true"
    expect: Annotated[str, BeforeValidator(OneOf("better", "same").parse)] = "better"


class _ArmsFile(_MaximFile):
    follow: dict[str, Any] = Field(default_factory=dict)
    against: dict[str, Any] = Field(default_factory=dict)


class _SpotFile(_MaximFile):
    when: Expression
    follow: Expression
    against: Expression | None = None


@dataclass(frozen=True, eq=False)
class Maxim:
    """A saying. `arms` has, for each baseline, the side that follows it and the one that does not.

    One that is written as a spot has its `spot`, from which its arms are made, and is played by its `baseline` if any.
    """

    name: str
    text: str
    claim: str
    origin: str
    expect: str
    requires: Source
    arms: dict[Side, dict[str, Side]]
    spot: Spot | None
    baseline: Side | None

    def applies(self, rules: Rules) -> bool:
        """Whether `requires` holds under these rules."""
        return _holds(self.requires, rules)


def read_maxim(path: Path, name: str, sides: Sequence[Side]) -> Maxim:
    """One that names no baseline is laid over `sides`, of which a spot takes only the first."""
    text = read_text(path)
    file = _validated(parse_toml(text, str(path)), path)
    requires, baseline, spot = Source(file.requires, f"{path}, requires"), _baseline(file, path), None
    _holds(requires, Rules())  # refuses a bad one now
    if isinstance(file, _SpotFile):
        with located(path):
            follow = spot_of(file.when, [file.follow] * 2).choices[0]
            spot = spot_of(file.when, [file.follow, file.against or f"legal - ({follow})"])
        if spot.hindsight:
            raise error_at(
                path,
                message(
                    "a player cannot know `{word}`, so no saying can go by it. Ask that with `guinote spot`, or in a "
                    "file of questions.",
                    word=spot.hindsight[0],
                ),
            )
        fragments = {arm: _always(spot, choice) for choice, arm in enumerate(ARMS)}
        sides = sides[:1]
    else:
        fragments = {arm: getattr(file, arm) for arm in ARMS}
    arms = _arms(fragments, path, [baseline] if baseline else sides, baseline or bundled(WEAK))
    return Maxim(name, text, file.claim, file.origin, file.expect, requires, arms, spot, baseline)


def _always(spot: Spot, choice: int) -> dict[str, object]:
    """The piece of a policy that makes one choice whenever the spot comes up."""
    conditions = [f"({spot.when})", *(f"legal & ({cards})" for cards in spot.choices)]
    rule = {"name": "the saying", "when": " and ".join(conditions), "avoid": f"legal - ({spot.choices[choice]})"}
    remembers = any(each.words.intersection(REMEMBERED) for each in (spot.when, *spot.choices))
    return ({"memory": "full"} if remembers else {}) | {"play": [rule]}


def _validated(table: Mapping[str, Any], path: Path) -> _ArmsFile | _SpotFile:
    keys = set(map(folded, table))
    if not keys.isdisjoint(("play", "extends", "net")):
        raise error_at(
            path,
            message(
                "this reads like a policy. A maxim has a `claim`, and its rules go under [[follow.play]] and "
                "[[against.play]]. For the reports on a policy of your own, name it after --policy."
            ),
        )
    file = validated(_SpotFile, table, path) if "when" in keys else validated(_ArmsFile, table, path)
    if not file.claim:
        raise error_at(path, message("`claim` is empty. Write the saying there."))
    if not file.follow and not file.against:
        raise error_at(
            path, message("there is nothing to compare. Add a rule under [[follow.play]] or [[against.play]].")
        )
    return file


def _baseline(file: _MaximFile, path: Path) -> Side | None:
    with located(f"{path}, baseline"):
        return None if file.baseline is None else side(policy_in_file(file.baseline, path.parent))


def _arms(
    fragments: Mapping[str, object], path: Path, sides: Sequence[Side], last_resort: Side
) -> dict[Side, dict[str, Side]]:
    """A side is passed over if it lacks a rule or param that the file names."""

    def laid_over(baseline: Side) -> dict[str, Side]:
        return {
            arm: each_policy(baseline, partial(overlaid, fragment=fragment, where=f"{path}, {arm}"))
            for arm, fragment in fragments.items()
        }

    arms = {}
    for baseline in filter(plays_by_rules, sides):
        try:
            arms[baseline] = laid_over(baseline)
        except InputError:
            continue
    return arms or {last_resort: laid_over(last_resort)}


@lru_cache(maxsize=256)
def _holds(requires: Source, rules: Rules) -> bool:
    """Whether it is true under these rules. It is refused if it reads anything but their options."""
    written = read_expression(replace(requires, text=requires.text.translate(_UNQUOTED)), _SPELLINGS)
    with located(requires.where):
        settled = ast.unparse(_Settler(rules).visit(written))
    tree = check_expression(replace(requires, text=settled), Kind.TRUTH)
    known = None
    if all(node.name in OPTIONS if node.op == "word" else node.op != "chance" for node in _nodes(tree)):
        me = Viewpoint(rules, Mind(), True, 0, False, True, 0)
        known = Evaluator(me, WORDS).value(tree, Clock(0, False)).known
    if known is None:
        raise error_at(
            requires.where,
            message(
                "only rule options can be tested in `{text}`. Put anything else in a rule's `when`.",
                text=shortened(requires.text),
            ),
        )
    return bool(known)


def _nodes(tree: Expr) -> Iterator[Expr]:
    yield tree
    for argument in tree.args:
        yield from _nodes(argument)


class _Settler(ast.NodeTransformer):
    """The policy language has no words for `swap_seven != never` or the option `arrastre`, so they are settled here."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _truth(self._rules.arrastre) if node.id == "arrastre" else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        match node:
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as test], [ast.Name(value)]) if name in _NAMED:
                return _truth((getattr(self._rules, name) == OPTIONS[name].parse(value)) == isinstance(test, ast.Eq))
        return self.generic_visit(node)


def _truth(value: bool) -> ast.Name:
    return ast.Name(str(value).lower())
