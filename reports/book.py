"""A run of `report`: measure what was asked, join it to the folder's figures, and write the pages from them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import guinote
from guinote.analysis.output.charts import Chart
from guinote.analysis.output.folders import OutputFolder
from guinote.analysis.output.results import Result, Summary, frame_of
from guinote.analysis.request import command_of, shell_line
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, collected_warnings, error_at, quoted
from guinote.engine.inputs.files import looks_like_file, parse_toml, read_text
from guinote.engine.inputs.spelling import folded, parse_name
from guinote.engine.messages import language, message, say, speaking
from guinote.engine.policy.sources import PYTHON_SPEC
from guinote.reports import NAMES, site, writing
from guinote.reports.experiments import sayings
from guinote.reports.experiments.figures import figures_of
from guinote.reports.experiments.lab import Figures, Lab
from guinote.reports.maxim_files import read_maxim, slug
from guinote.reports.question_files import KINDS, QuestionFile

if TYPE_CHECKING:
    import pandas as pd

_TOLD = 4  # pages; with more, only the first page's opening is printed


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


@dataclass(frozen=True)
class Report:
    """A page to measure. `subject` is how a command names it."""

    subject: str
    template: str
    figures: Callable[[], Figures]


def subjects(given: Iterable[object]) -> list[str | Path]:
    """Each report's name, or file of a maxim or of questions, once."""
    flat = (each for some in given for each in (some if isinstance(some, list | tuple) else [some]))
    return list(dict.fromkeys(map(_subject, flat))) or list(NAMES)


def _subject(given: object) -> str | Path:
    if isinstance(given, str) and (folded(given) in NAMES or not looks_like_file(given)):
        return parse_name(given, NAMES, "report")
    if not isinstance(given, str | os.PathLike):
        raise InputError(message("{given} is neither a report's name nor a maxim's file.", given=quoted(given)))
    if PYTHON_SPEC.fullmatch(split_overrides(path := os.fspath(given))[0]) or path.lower().endswith(".npz"):
        remedy = message("this is a policy. For the reports on it, write --policy {given}", given=shell_line([path]))
        raise error_at(path, remedy)
    return Path(given)


def _reports(wanted: list[str | Path], lab: Lab) -> dict[str, Report]:
    """A user's file is checked now, and gets a page of its own."""
    reports = {name: Report(name, name, partial(figures_of, name, lab)) for name in NAMES if name in wanted}
    tables = {path: parse_toml(read_text(path), str(path)) for path in wanted if isinstance(path, Path)}
    maxims = [path for path, table in tables.items() if set(map(folded, table)).isdisjoint(KINDS)]
    for path, table in tables.items():
        name = slug(path.stem, (), "questions")
        while name in (*NAMES, "index", "method", *reports):
            name = f"my{name}"
        if path in maxims:
            maxim = read_maxim(path, name, lab.lineup.sides)
            reports[name] = Report(str(path), "maxim", partial(sayings.on_trial, lab, maxim, len(maxims)))
        else:
            questions = QuestionFile.of(path, table)
            questions.check(lab)
            reports[name] = Report(str(path), "questions", partial(questions.figures, lab))
    return reports


def publish(wanted: list[str | Path], lab: Lab, folder: OutputFolder, flags: Mapping[str, Any]) -> Book:
    """Nothing is written until every report has had its turn, and one that fails is left out.

    `flags` are the arguments that chose the tables.
    """
    started, reports, measured, failed = time.perf_counter(), _reports(wanted, lab), {}, {}
    pages = [f"{name}.{suffix}" for name in (*reports, "index", "method") for suffix in ("html", "md")]
    folder.check([*pages, writing.FIGURES], [f"{name}-*" for name in reports])
    for name, report in reports.items():
        lab.label = name
        try:
            with collected_warnings(silent=report.template == name):  # the book's own variants warn of nothing useful
                measured[name] = {"about": _about(report, lab, flags), "figures": report.figures()}
        except Exception as error:
            if isinstance(error, InputError) and lab.cannot_play:  # no other report would fare better
                raise
            failed[name] = error
    if not measured:
        raise next(iter(failed.values()))
    figures = writing.dumped(_earlier(folder, next(iter(measured.values()))["about"]) | measured)
    edition = writing.Edition(writing.loaded(figures), is_free=folder.is_free)
    html = {
        f"{name}.html": site.as_page(edition.files[f"{name}.md"], language(), edition.files.__getitem__)
        for name in edition.pages
    }
    folder.write({writing.FIGURES: figures, **edition.files, **html})
    told = measured if len(measured) <= _TOLD else ["index"]
    return Book(
        index=folder.path / "index.html",
        failed=failed,
        reports=_headlines(measured),
        _answers=tuple(": ".join(site.opening(edition.files[f"{name}.md"])).replace(".:", ".") for name in told),
        _language=language(),
        _first_chart=next((chart for name in told for chart in edition.pages[name].charts), None)
        or next(iter(edition.pages["index"].charts), None),
        seed=lab.seed,
        games=lab.games,
        rules=lab.lead.rules,
        _sides=tuple(reversed(lab.lineup.sides)),
        _seconds=time.perf_counter() - started,
    )


def _about(report: Report, lab: Lab, flags: Mapping[str, Any]) -> dict[str, Any]:
    asked = {**flags, "policy": lab.lineup.own_policy or None, "games": lab.games, "seed": lab.seed}
    return {
        "template": report.template,
        "rules": lab.lead.rules.to_dict(),
        "policy": lab.lead.side.name,
        "hash": lab.lead.side.hash,
        "draft": lab.is_draft,
        "version": guinote.__version__,
        "command": command_of(guinote.report).line({"names": [report.subject], **asked}),
    }


def _earlier(folder: OutputFolder, about: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The reports that earlier runs left here, for the same table and player, stay in the book."""
    with suppress(OSError):
        reports = writing.loaded((folder.path / writing.FIGURES).read_text("utf-8"))
        alike = ("rules", "hash", "version")
        return {name: each for name, each in reports.items() if all(each["about"][key] == about[key] for key in alike)}
    return {}


def _headlines(measured: writing.Reports) -> dict[str, dict[str, Estimate]]:
    """A user's maxim is among the `maxims`."""
    headlines: dict[str, dict[str, Estimate]] = {}
    for name, report in measured.items():
        figures = report["figures"]
        if report["about"]["template"] == "maxim":
            maxims = headlines.setdefault("maxims", {})
            maxims |= {name: figures["trials"][0]["gain"]} if figures["trials"] else {}
        else:
            headlines[name] = {key: each for key, each in figures.items() if isinstance(each, Estimate)}
    return headlines
