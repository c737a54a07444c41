"""Maxims: files that set a saying against what a reasonable player would do instead."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.files import looks_like_file, parse_toml, read_text
from guinote.engine.inputs.options import OneOf
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import message
from guinote.engine.policy.document import Expression
from guinote.engine.policy.naming import Side, policy_in_file, side
from guinote.engine.policy.policy import overlaid
from guinote.reports.decisions.definition import Decision, two_way
from guinote.reports.decisions.requirements import holds
from guinote.reports.study.grid import WEAK, bundled
from guinote.reports.study.variants import each_policy, plays_by_rules

FOLDER = Path(__file__).parent
ARMS = ("follow", "against")
_LONGEST_NAME = 120  # leaves room in a file's name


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


class _File(Schema):
    claim: Annotated[str, AfterValidator(sentence)]
    origin: Annotated[str, AfterValidator(sentence)] = ""
    baseline: str | None = None
    requires: Annotated[Expression, AfterValidator(sentence)] = "true"
    expect: Annotated[str, BeforeValidator(OneOf("better", "same").parse)] = "better"


class _ArmsFile(_File):
    follow: dict[str, Any] = Field(default_factory=dict)
    against: dict[str, Any] = Field(default_factory=dict)


class _SpotFile(_File):
    when: Expression
    follow: Expression
    against: Expression | None = None


@dataclass(frozen=True, eq=False)
class Maxim:
    """A saying. `arms` has, for each baseline, the side that follows it and the one that does not.

    One that is written as a spot has its `decision`, from which its arms are made.
    """

    name: str
    text: str
    claim: str
    origin: str
    expect: str
    requires: Source
    arms: dict[Side, dict[str, Side]]
    bundled: bool
    decision: Decision | None

    def applies(self, rules: Rules) -> bool:
        """Whether `requires` holds under these rules."""
        return holds(self.requires, rules)


def read_maxims(paths: Sequence[Path], sides: Sequence[Side]) -> list[Maxim]:
    """The maxims in these files, each with a name of its own. One that names no baseline is laid over `sides`."""
    maxims: dict[str, Maxim] = {}
    for path in dict.fromkeys(paths):
        name = slug(path.stem, maxims, "maxim")
        maxims[name] = _read(path, name, sides)
    return list(maxims.values())


def bundled_paths() -> list[Path]:
    """The files of the sayings that come with guinote."""
    return sorted(FOLDER.glob("*.toml"))


@cache
def bundled_decisions() -> list[Decision]:
    return [maxim.decision for maxim in read_maxims(bundled_paths(), []) if maxim.decision]


def _read(path: Path, name: str, sides: Sequence[Side]) -> Maxim:
    text = read_text(path)
    file = _validated(parse_toml(text, str(path)), path)
    requires, baseline, decision = Source(file.requires, f"{path}, requires"), _baseline(file, path), None
    holds(requires, Rules())  # refuses a bad one now
    if isinstance(file, _SpotFile):
        with located(path):
            spot = two_way(file.when, file.follow, file.against)
        if spot.hindsight:
            raise error_at(
                path,
                message(
                    "a player cannot know `{word}`, so no saying can go by it. Ask that with `guinote spot`, or in a "
                    "file of questions.",
                    word=spot.hindsight[0],
                ),
            )
        decision = Decision(name, "maxims", spot, requires, file.expect, baseline=baseline)
        fragments = {arm: decision.fragment(choice) for choice, arm in enumerate(ARMS)}
        sides = sides[-1:]
    else:
        fragments = {arm: getattr(file, arm) for arm in ARMS}
    arms = _arms(fragments, path, [baseline[0]] if baseline else sides, baseline[0] if baseline else bundled(WEAK))
    return Maxim(name, text, file.claim, file.origin, file.expect, requires, arms, path.parent == FOLDER, decision)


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


def _baseline(file: _File, path: Path) -> tuple[Side, str] | None:
    """With the name that a command knows it by."""
    if file.baseline is None:
        return None
    with located(f"{path}, baseline"):
        found = side(policy_in_file(file.baseline, path.parent))
    is_file = looks_like_file(split_overrides(file.baseline)[0])
    return found, str(path.parent / file.baseline) if is_file else file.baseline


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
