"""What the user asked for, checked, and the command that asks for it again."""

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.game.rules import Rules, RulesLike, nearest_preset
from guinote.engine.inputs.files import looks_like_file
from guinote.engine.inputs.options import written
from guinote.engine.inputs.spelling import folded, parse_games, parse_name, parse_seed, readable
from guinote.engine.messages import message
from guinote.engine.policy.naming import SideLike
from guinote.engine.policy.sources import PYTHON_SPEC
from guinote.reports.questions import NAMES
from guinote.reports.render.voice import LANGUAGES
from guinote.reports.study.grid import Grid
from guinote.reports.study.lab import GAMES, QUICK_GAMES

SLOW_GAMES, QUICK_SLOW_GAMES = 1_000, 50  # where the user's policy searches, or is Python
READS_FILES = "maxims"


@dataclass(frozen=True, kw_only=True)
class Request:
    """`names` are the reports asked for by name, and `files` the user's own maxims. `flags` choose the grid."""

    names: tuple[str, ...]
    files: tuple[Path, ...]
    language: str
    grid: Grid
    games: int
    seed: int
    flags: tuple[str, ...]

    @classmethod
    def parse(
        cls,
        subjects: Iterable[object],
        *,
        lang: str,
        quick: bool,
        rules: RulesLike,
        options: Mapping[str, object],
        policy: SideLike | None,
        games: int | str | None,
        seed: int | str | None,
    ) -> "Request":
        """Check the arguments of `report`."""
        flat = (each for given in subjects for each in (given if isinstance(given, list | tuple) else [given]))
        wanted = list(dict.fromkeys(map(_subject, flat))) or list(NAMES)
        grid = Grid.chosen(rules, options, policy)
        usual, few = (SLOW_GAMES, QUICK_SLOW_GAMES) if grid.slow else (GAMES, QUICK_GAMES)
        return cls(
            names=tuple(each for each in wanted if isinstance(each, str)),
            files=tuple(each for each in wanted if isinstance(each, Path)),
            language=parse_name(lang, LANGUAGES, "language"),
            grid=grid,
            games=(few if quick else usual) if games is None else parse_games(games),
            seed=parse_seed(seed),
            flags=(*_rules_flags(grid.tables[0], rules, options), *_policy_flags(grid, policy)),
        )

    @property
    def reports(self) -> list[str]:
        """The names of the pages to write."""
        return list(dict.fromkeys([*self.names, *([READS_FILES] if self.files else [])]))

    def command(self, *reports: str) -> str:
        """The command that gives the same figures for these reports."""
        subjects = [name for name in reports if name in self.names] if set(reports) != set(NAMES) or self.files else []
        subjects += map(str, self.files if READS_FILES in reports else ())
        size = ["--games", str(self.games), "--seed", str(self.seed), "--lang", self.language]
        return readable(shlex.join(["guinote", "report", *subjects, *self.flags, *size]))


def _subject(given: object) -> str | Path:
    """A report's name, or a file of a maxim."""
    if isinstance(given, str) and (folded(given) in NAMES or not looks_like_file(given)):
        return parse_name(given, NAMES, "report")
    if not isinstance(given, str | os.PathLike):
        raise InputError(message("report.not_a_subject", given=quoted(given)))
    if PYTHON_SPEC.fullmatch(split_overrides(path := os.fspath(given))[0]) or path.lower().endswith(".npz"):
        raise error_at(path, message("report.a_policy", given=shlex.quote(path)))
    return Path(given)


def _rules_flags(first: Rules, rules: RulesLike, options: Mapping[str, object]) -> list[str]:
    """A rules file is spelled out, so that the command works without it."""
    if rules is None:
        flags, changes = [], {name: getattr(first, name) for name in map(folded, options)}
    else:
        preset, changes = nearest_preset(first)
        flags = ["--rules", preset]
    return flags + [word for name, value in changes.items() for word in ("--set", f"{name}={written(value)}")]


def _policy_flags(grid: Grid, policy: SideLike | None) -> list[str]:
    if policy is None:
        return []
    return ["--policy", os.fspath(policy) if isinstance(policy, str | os.PathLike) else grid.lead.side.name]
