"""Maxims: files that set a saying against what a reasonable player would do instead."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.lowering import Lowering
from guinote.engine.compiler.recipe import Recipe, Rule
from guinote.engine.compiler.words import Clock
from guinote.engine.errors import InputError, located
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.files import parse_toml, read_text
from guinote.engine.inputs.options import OneOf
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded
from guinote.engine.policy.document import Expression
from guinote.engine.policy.naming import Side, policy_in_file, side
from guinote.engine.policy.policy import Policy, overlaid, words_read
from guinote.reports.study.grid import WEAK
from guinote.reports.study.variants import each_policy, plays_by_rules

FOLDER = Path(__file__).parent
ARMS = ("follow", "against")

_OPTION_TEST = re.compile(r"""([\w-]+) *([=!]=) *["']?([^\W\d][\w-]*)["']?|\barrastre\b""", re.IGNORECASE)


def _sentence(text: str) -> str:
    if len(text) > limits.CLAIM_LENGTH:
        raise InputError(f"this is too long. The limit is {limits.CLAIM_LENGTH} characters.")
    return " ".join(text.split())


class _File(Schema):
    claim: Annotated[str, AfterValidator(_sentence)]
    origin: Annotated[str, AfterValidator(_sentence)] = ""
    baseline: str | None = None
    requires: Annotated[Expression, AfterValidator(_sentence)] = "true"
    expect: Annotated[str, BeforeValidator(OneOf("better", "same").parse)] = "better"
    follow: dict[str, Any] = Field(default_factory=dict)
    against: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Maxim:
    """A saying. `arms` has, for each baseline, the side that follows it and the one that does not."""

    name: str
    text: str
    claim: str
    origin: str
    expect: str
    requires: Source
    arms: dict[Side, dict[str, Side]]
    bundled: bool

    def applies(self, rules: Rules) -> bool:
        """Whether `requires` holds under these rules."""
        with located(self.requires.where):
            text = _OPTION_TEST.sub(partial(_settled, rules), self.requires.text)
        rule = Rule("requires", Source(text, self.requires.where), Source("trumps", ""), picks=False)
        policy, now = Policy(rule.name, "", Recipe((rule,))), Clock(0, False)
        holds = Lowering(policy._strategy, rules).at(now, 0).value(policy._strategy.plays[0].when, now).known
        if holds is None or words_read(policy) - {"trumps", *OPTIONS}:
            raise self.requires.error("only rule options can be tested", "Put anything else in a rule's `when`.")
        return bool(holds)


def read_maxims(paths: Sequence[Path], sides: Sequence[Side]) -> list[Maxim]:
    """The maxims in these files, each with a name of its own. One that names no baseline is laid over `sides`."""
    maxims: dict[str, Maxim] = {}
    for path in dict.fromkeys(paths):
        name = re.sub(r"[^a-z0-9]+", "-", folded(path.stem)).strip("-") or "maxim"
        while name in maxims:
            name += "-again"
        maxims[name] = _read(path, name, sides)
    return list(maxims.values())


def bundled_paths() -> list[Path]:
    """The files of the sayings that come with guinote."""
    return sorted(FOLDER.glob("*.toml"))


def _read(path: Path, name: str, sides: Sequence[Side]) -> Maxim:
    text = read_text(path)
    table = parse_toml(text, str(path))
    if not table.keys().isdisjoint(("play", "extends")):
        raise InputError(
            f"{path}: this reads like a policy. A maxim has a `claim`, and its rules go under [[follow.play]] and "
            "[[against.play]]. For the reports on a policy of your own, name it after --policy."
        )
    file = validated(_File, table, str(path))
    if not file.claim:
        raise InputError(f"{path}: `claim` is empty. Write the saying there.")
    if not file.follow and not file.against:
        raise InputError(f"{path}: there is nothing to compare. Add a rule under [[follow.play]] or [[against.play]].")
    requires, arms = Source(file.requires, f"{path}, requires"), _arms(file, path, sides)
    maxim = Maxim(name, text, file.claim, file.origin, file.expect, requires, arms, path.parent == FOLDER)
    maxim.applies(Rules())  # refuses a bad `requires` now
    return maxim


def _arms(file: _File, path: Path, sides: Sequence[Side]) -> dict[Side, dict[str, Side]]:
    """A side is passed over if it lacks a rule or param that the file names. The weak policy is the last resort."""

    def laid_over(baseline: Side) -> dict[str, Side]:
        return {
            arm: each_policy(baseline, partial(overlaid, fragment=getattr(file, arm), where=f"{path}, {arm}"))
            for arm in ARMS
        }

    if file.baseline is not None:
        with located(f"{path}, baseline"):
            baseline = side(policy_in_file(file.baseline, path.parent))
        return {baseline: laid_over(baseline)}
    arms = {}
    for baseline in filter(plays_by_rules, sides):
        try:
            arms[baseline] = laid_over(baseline)
        except InputError:
            continue
    return arms or {side(WEAK): laid_over(side(WEAK))}


def _settled(rules: Rules, test: re.Match[str]) -> str:
    """The policy language has no words for `swap_seven != never` or the option `arrastre`, so they are settled here."""
    if test[1] is None:
        return str(rules.arrastre)
    name = folded(test[1])
    if name != "arrastre" and not (name in OPTIONS and isinstance(getattr(rules, name), str)):
        return test[0]
    return str((getattr(rules, name) == OPTIONS[name].parse(test[3])) == (test[2] == "=="))
