"""The book's sources: a template for each report and language, and what they share."""

import tomllib
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import guinote

FOLDER: Path = Path(__file__).parent
_SUBJECTS = {"vueltas": "vueltas", "arrastre": "trumps", "draws_left == 1": "swap", "leading": "leads"}


@cache
def claims() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "claims.toml").read_text("utf-8"))


@cache
def tips() -> dict[str, dict[str, Any]]:
    """Those of every report, by name."""
    return {name: tip for report in claims().values() for name, tip in report.get("tips", {}).items()}


def tip_names(report: str) -> list[str]:
    entry = claims().get(report, {})
    return [*entry.get("tips", ()), *entry.get("borrows", ())]


@cache
def _positions() -> dict[str, dict[str, dict[str, Any]]]:
    return tomllib.loads((FOLDER / "positions.toml").read_text("utf-8"))


def positions(report: str) -> dict[str, dict[str, Any]]:
    """A report's positions, each with the keys of the twin that it is `like`."""
    found = deepcopy(_positions().get(report, {}))
    return {name: found.get(entry.pop("like", None), {}) | entry for name, entry in found.items()}


@cache
def primer_rules(players: int) -> dict[str, str]:
    """The names of the rules on the page for so many players, in order, each with the report that explains it."""
    own = f"players == {players}"
    rules = [rule for rule in tomllib.loads(guinote.policies("primer"))["play"] if rule["when"].startswith(own)]
    return {rule["name"]: "two" if players == 2 else _explained_in(rule["when"]) for rule in rules}


def _explained_in(when: str) -> str:
    conditions = when.split(" and ")
    return next((report for condition, report in _SUBJECTS.items() if condition in conditions), "tricks")
