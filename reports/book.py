"""`report`: a static site generator for the book, with a page for each question and their index."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.charts import Chart
from guinote.analysis.output.folders import OutputFolder
from guinote.analysis.output.results import Result, Summary, frame_of
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.errors import InputError
from guinote.engine.messages import message, say, speaking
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

Files = dict[str, str | bytes]
_SUFFIXES = ("html", "md")


@dataclass(frozen=True, kw_only=True, repr=False)
class Book(Result):
    """The reports that were written. `index` is the page to open, and `failed` holds the error of any that was not.

    `reports` has each report's headline estimates, by name.
    """

    index: Path
    failed: Mapping[str, Exception]
    reports: dict[str, dict[str, Estimate]]
    _answers: tuple[str, ...]
    _language: str
    _first_chart: Chart | None

    def to_frame(self) -> pd.DataFrame:
        """A row for each headline: `report`, `name`, `value`, `low` and `high`."""
        estimates = {(report, name): each for report, named in self.reports.items() for name, each in named.items()}
        return frame_of(["report", "name"], estimates)

    def _findings(self) -> dict[str, Any]:
        return {"reports": self.reports, "failed": {name: str(error) for name, error in self.failed.items()}}

    def _summary(self) -> Summary:
        with speaking(self._language):
            opening = say("Open {index}", index=self.index)
        return Summary(opening, [], [line for answer in self._answers for line in (answer, "")])

    def _provenance(self) -> str:
        with speaking(self._language):
            return say("Games in the largest experiment: {games:,}. Seed: {seed}.", games=self.games, seed=self.seed)

    def _chart(self) -> Chart:
        if self._first_chart:
            return self._first_chart
        raise InputError(message("none of these reports has a chart. Play more games."))


class Edition:
    """One run. Nothing is written until every report has had its turn, and one that fails is left out."""

    def __init__(self, request: Request, folder: OutputFolder, laboratory: Laboratory) -> None:
        self._request, self._folder, self._laboratory = request, folder, laboratory
        self._questions = {name: request.own.get(name) or _bundled(name) for name in request.reports}
        self._switching = {"index", *(name for name, each in self._questions.items() if hasattr(each, "SWITCHES"))}
        self._endings = ["", *(f"-{rules.players}p" for rules in request.grid.firsts[1:])]
        self._played: dict[Hashable, int] = {}
        self.failed: dict[str, Exception] = {}

    def publish(self) -> dict[str, Page]:
        """Write the reports and their index, and return those written, as they are for the first table."""
        self._check_place("index")
        for name, question in self._questions.items():
            if check := getattr(question, "check", None):
                check(self._study(name, 0))
        pages: dict[str, list[Page]] = {}
        files: Files = {}
        for name in sorted(self._questions, key=lambda name: getattr(self._questions[name], "PLACE", 0)):
            with self._alone(name):
                self._check_place(name)
                pages[name], written = self._report(name)
                files |= written
        if not pages:
            raise next(iter(self.failed.values()))
        for shown in range(len(self._endings)):
            files |= self._index({name: some[min(shown, len(some) - 1)] for name, some in pages.items()}, shown)
        self._folder.write(files)
        return {name: some[0] for name, some in pages.items()}

    @contextmanager
    def _alone(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) and self._laboratory.cannot_play:  # no other report would fare better
                raise
            self.failed[name] = error

    def _report(self, name: str) -> tuple[list[Page], Files]:
        pages, files = [], Files()
        for shown in range(len(self._endings_of(name))):
            study = self._study(name, shown)
            pages.append(self._questions[name].write(study))
            files |= self._files(study, pages[-1], name)
            self._played |= study.played
        return pages, files

    def _index(self, pages: Mapping[str, Page], shown: int) -> Files:
        study = self._study("index", shown)
        study.played = dict(self._played)
        earlier = [name for name in sorted(NAMES, key=lambda name: _bundled(name).PLACE) if name not in pages]
        earlier = [name for name in earlier if all(self._folder.holds(f"{name}.{suffix}") for suffix in _SUFFIXES)]
        failed = [name if name in self._request.own else index.question(study.say, name) for name in self.failed]
        elsewhere = [name for name in pages if shown and name not in self._switching]
        return self._files(study, index.write(study, pages, elsewhere, failed, earlier), *pages)

    def _study(self, name: str, shown: int) -> Study:
        request, grid = self._request, replace(self._request.grid, shown=shown)
        voice = Voice(request.language).within("own" if name in request.own else name)
        return Study(name, self._laboratory, grid, voice, request.files, request.names)

    def _files(self, study: Study, page: Page, *reports: str) -> Files:
        about, grid = colophon(study, self._request.command(*reports)), study.grid
        tables = (study.say("tab", players=rules.players) for rules in grid.firsts)
        tabs = dict(zip(self._endings_of(study.name), tables, strict=False))
        leaf = writers.Leaf(study.name, study.say, page, about, self._endings[grid.shown], tabs, self._switching)
        return writers.files(leaf, self._folder.is_free)

    def _endings_of(self, name: str) -> list[str]:
        return self._endings if name in self._switching else self._endings[:1]

    def _check_place(self, name: str) -> None:
        pages = [f"{name}{ending}.{suffix}" for ending in self._endings_of(name) for suffix in _SUFFIXES]
        self._folder.check(pages, [f"{name}-*"])


def _bundled(name: str) -> Any:
    return import_module(f"guinote.reports.questions.{name}")
