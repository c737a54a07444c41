"""What the user asked for, checked, and the command that asks for it again."""

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.game.rules import Rules, RulesLike
from guinote.engine.inputs.files import looks_like_file, parse_toml, read_text
from guinote.engine.inputs.spelling import folded, parse_games, parse_name, parse_seed, readable
from guinote.engine.messages import LANGUAGES, message
from guinote.engine.policy.naming import SideLike
from guinote.engine.policy.sources import PYTHON_SPEC
from guinote.reports.maxims.definition import slug
from guinote.reports.question_files import KINDS, QuestionFile
from guinote.reports.questions import NAMES
from guinote.reports.study.grid import Grid
from guinote.reports.study.lab import budget, is_quick
from guinote.reports.study.repeating import rules_flags, set_flags

READS_FILES = "maxims"
_OURS = (*NAMES, "index", "habit")


@dataclass(frozen=True, kw_only=True)
class Request:
    """`names` are the reports asked for by name, `files` the user's maxims, and `own` their pages of questions."""

    names: tuple[str, ...]
    files: tuple[Path, ...]
    own: Mapping[str, QuestionFile]
    language: str
    grid: Grid
    games: int
    seed: int
    flags: tuple[str, ...]  # that choose the grid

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
        sizes, paths = budget([grid.lead.table()]), [each for each in wanted if isinstance(each, Path)]
        own = _question_files(paths)
        size = (sizes.quick if quick else sizes.usual) if games is None else parse_games(games)
        return cls(
            names=tuple(each for each in wanted if isinstance(each, str)),
            files=tuple(path for path in paths if all(path != each.path for each in own.values())),
            own=own,
            language=parse_name(lang, LANGUAGES, "language"),
            grid=replace(grid, lean=is_quick(size) and not grid.own_policy),
            games=size,
            seed=parse_seed(seed),
            flags=(
                *_rules_flags(grid.tables[0], rules, options),
                *(["--policy", grid.own_policy] if grid.own_policy else []),
            ),
        )

    @property
    def reports(self) -> list[str]:
        """The names of the pages to write."""
        return list(dict.fromkeys([*self.names, *([READS_FILES] if self.files else []), *self.own]))

    def command(self, *reports: str) -> str:
        """The command that gives the same figures for these reports."""
        subjects = [name for name in reports if name in self.names] if set(reports) != set(NAMES) or self.files else []
        subjects += (str(self.own[name].path) for name in reports if name in self.own)
        subjects += map(str, self.files if READS_FILES in reports else ())
        size = ["--games", str(self.games), "--seed", str(self.seed), "--lang", self.language]
        return readable(shlex.join(["guinote", "report", *subjects, *self.flags, *size]))


def _subject(given: object) -> str | Path:
    """A report's name, or a file of a maxim or of questions."""
    if isinstance(given, str) and (folded(given) in NAMES or not looks_like_file(given)):
        return parse_name(given, NAMES, "report")
    if not isinstance(given, str | os.PathLike):
        raise InputError(message("{given} is neither a report's name nor a maxim's file.", given=quoted(given)))
    if PYTHON_SPEC.fullmatch(split_overrides(path := os.fspath(given))[0]) or path.lower().endswith(".npz"):
        raise error_at(
            path, message("this is a policy. For the reports on it, write --policy {given}", given=shlex.quote(path))
        )
    return Path(given)


def _rules_flags(first: Rules, rules: RulesLike, options: Mapping[str, object]) -> list[str]:
    if rules is not None:
        return rules_flags(first)
    return set_flags({name: getattr(first, name) for name in map(folded, options)})


def _question_files(paths: Iterable[Path]) -> dict[str, QuestionFile]:
    """Those of the files that hold questions, each by a name that no other page's files can have."""
    found: dict[str, QuestionFile] = {}
    for path in paths:
        table = parse_toml(read_text(path), str(path))
        if not set(map(folded, table)).isdisjoint(KINDS):
            name = slug(path.stem, (), "questions")
            while any(f"{name}-".startswith(f"{taken}-") or taken.startswith(f"{name}-") for taken in (*_OURS, *found)):
                name = f"my{name}"
            found[name] = QuestionFile.of(path, table)
    return found
