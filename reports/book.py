"""Writes the book: each report that was asked for, and their index."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.charts import Chart
from guinote.analysis.output.folders import OutputFolder
from guinote.analysis.output.results import Result, Summary, frame_of
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.errors import InputError
from guinote.engine.game.rules import RulesLike
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.files_read import noting_reads
from guinote.engine.messages import language, say, speaking
from guinote.engine.policy.naming import SideLike
from guinote.reports import index
from guinote.reports.colophon import colophon
from guinote.reports.questions import NAMES
from guinote.reports.render import writers
from guinote.reports.render.page import Page
from guinote.reports.render.voice import Voice
from guinote.reports.request import Request
from guinote.reports.study.lab import Laboratory, Study

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False)
class Book(Result):
    """The reports that were written. `index` is the page to open, and `failed` holds the error of any that was not."""

    index: Path
    failed: Mapping[str, Exception]
    _pages: Mapping[str, Page]
    _say: Voice

    @property
    def reports(self) -> dict[str, dict[str, Estimate]]:
        """Each report's headline estimates, by name."""
        return {name: dict(page.headlines) for name, page in self._pages.items()}

    def to_frame(self) -> pd.DataFrame:
        """A row for each headline: `report`, `name`, `value`, `low` and `high`."""
        estimates = {(report, name): each for report, named in self.reports.items() for name, each in named.items()}
        return frame_of(["report", "name"], estimates)

    def _findings(self) -> dict[str, Any]:
        return {"reports": self.reports, "failed": {name: str(error) for name, error in self.failed.items()}}

    def _summary(self) -> Summary:
        answers = [f"{self._say.within(name)('question')} {page.answer}" for name, page in self._pages.items()]
        with speaking(self._say.language):
            opening = say("report.open", index=self.index)
        return Summary(opening, [], [line for answer in answers for line in (answer, "")])

    def _provenance(self) -> str:
        with speaking(self._say.language):
            return say("report.provenance", games=self.games, seed=self.seed)

    def _chart(self) -> Chart:
        return next(page.chart for page in self._pages.values() if page.chart)


@noting_reads()
def report(
    *names: PathLike | Sequence[PathLike],
    out: PathLike = "out",
    lang: str | None = None,
    quick: bool = False,
    rules: RulesLike = None,
    options: Mapping[str, object] | None = None,
    players: int | str | None = None,
    policy: SideLike | None = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
) -> Book:
    """Write strategy reports to the folder `out`: all of them, or those named. A TOML file is a maxim to be tested.

    The figures are given for two and four players, two presets and two policies. `rules` puts one table in their
    place, `options` and `players` change every table, and `policy` plays in every seat.
    """
    started = time.perf_counter()
    request = Request.parse(
        names,
        lang=language() if lang is None else lang,
        quick=quick,
        rules=rules,
        options={**(options or {}), **({} if players is None else {"players": players})},
        policy=policy,
        games=games,
        seed=seed,
    )
    folder = OutputFolder(Path(out).expanduser(), writers.SIGNATURE)
    _check_place(folder, "index")
    with speaking(request.language), Runner(jobs, cluster) as runner:
        edition = _Edition(request, folder, Laboratory(runner, request.games, request.seed, request.grid.slow))
        pages = edition.publish()
    return Book(
        index=folder.path / "index.html",
        failed=edition.failed,
        _pages=pages,
        _say=Voice(request.language),
        seed=request.seed,
        games=request.games,
        rules=request.grid.lead.rules,
        _sides=request.grid.sides,
        _seconds=time.perf_counter() - started,
    )


class _Edition:
    """One run. Nothing is written until every report has had its turn, and one that fails is left out."""

    def __init__(self, request: Request, folder: OutputFolder, laboratory: Laboratory) -> None:
        self._request, self._folder, self._laboratory = request, folder, laboratory
        self.failed: dict[str, Exception] = {}

    def publish(self) -> dict[str, Page]:
        """Write the reports and their index, and return those written."""
        studies = {name: self._study(name) for name in _in_order(self._request.reports)}
        for name, study in studies.items():
            if check := getattr(_question(name), "check", None):
                check(study)
        pages: dict[str, Page] = {}
        files: dict[str, str] = {}
        for name, study in studies.items():
            with self._alone(name):
                _check_place(self._folder, name)
                page = _question(name).write(study)
                files |= self._files(study, page, name)
                pages[name] = page
        if not pages:
            raise next(iter(self.failed.values()))
        self._folder.write(files | self._index(pages))
        return pages

    @contextmanager
    def _alone(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) and self._laboratory.cannot_play:  # no other report would fare better
                raise
            self.failed[name] = error

    def _index(self, pages: Mapping[str, Page]) -> dict[str, str]:
        study = self._study("index")
        earlier = [name for name in _in_order(NAMES) if name not in pages and self._holds(name)]
        page = index.write(study, pages, list(self.failed), earlier)
        study.orders = self._laboratory.samples
        return self._files(study, page, *pages)

    def _study(self, name: str) -> Study:
        request = self._request
        voice = Voice(request.language).within(name)
        return Study(name, self._laboratory, request.grid, voice, request.files, bundled=name in request.names)

    def _files(self, study: Study, page: Page, *reports: str) -> dict[str, str]:
        about = colophon(study, self._request.command(*reports))
        return writers.files(writers.Leaf(study.name, study.say, page, about), self._folder.is_free)

    def _holds(self, name: str) -> bool:
        return all(map(self._folder.holds, _page_files(name)))


def _page_files(name: str) -> list[str]:
    return [f"{name}.html", f"{name}.md"]


def _check_place(folder: OutputFolder, name: str) -> None:
    folder.check(_page_files(name), [f"{name}-*"])


def _question(name: str) -> ModuleType:
    return import_module(f"guinote.reports.questions.{name}")


def _in_order(names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: _question(name).PLACE)
