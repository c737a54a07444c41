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
from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.files import parse_toml, read_text
from guinote.engine.inputs.options import OneOf
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import message
from guinote.engine.policy.document import Expression
from guinote.engine.policy.naming import Side, policy_in_file, side
from guinote.engine.policy.policy import overlaid
from guinote.reports.maxims.requirements import holds
from guinote.reports.study.grid import WEAK
from guinote.reports.study.variants import each_policy, plays_by_rules

FOLDER = Path(__file__).parent
ARMS = ("follow", "against")


def _sentence(text: str) -> str:
    if len(text) > limits.CLAIM_LENGTH:
        raise InputError(message("report.too_long", most=limits.CLAIM_LENGTH))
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
        return holds(self.requires, rules)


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
        raise error_at(path, message("report.maxim.a_policy"))
    file = validated(_File, table, str(path))
    if not file.claim:
        raise error_at(path, message("report.maxim.no_claim"))
    if not file.follow and not file.against:
        raise error_at(path, message("report.maxim.no_arms"))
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
