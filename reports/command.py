"""`report`: what may be asked of the book."""

from __future__ import annotations

import gc
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.output.folders import OutputFolder
from guinote.analysis.output.terminal import FAILED, Terminal
from guinote.analysis.request import (
    POLICY,
    POLICY_HELP,
    Arg,
    ClusterArg,
    GamesArg,
    JobsArg,
    RulesArg,
    SeedArg,
    as_given,
    command,
)
from guinote.engine.errors import InputError, located
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.schema import of_type
from guinote.engine.messages import LANGUAGES, language, message, speaking
from guinote.engine.policy.naming import SideLike, side
from guinote.reports.questions import NAMES

if TYPE_CHECKING:
    from guinote.reports.book import Book

_NAMES = message("Any of {names:list}, or a file of a maxim or of questions. All by default.", names=NAMES)


def _printed(terminal: Terminal, names: list[str], **given: Any) -> None:
    gc.set_threshold(50_000)  # compiling hundreds of tables makes many objects and few cycles: a fifth of a quick run
    book = report(*names, options=terminal.changes, **given)
    terminal.print_result(book)
    for name, error in book.failed.items():
        is_ours = not isinstance(error, InputError)
        why = repr(error) if is_ours else error
        terminal.refuse(message("the report '{name}' was not written: {error}", name=name, error=why))
        terminal.status = FAILED if is_ours else terminal.status


@command(
    message("Write the strategy reports, as HTML and Markdown."),
    message(
        "The answers are master's under aragon, for four players and for two; basic, casual and expert show how "
        "far they carry. --rules puts one table in their place, --set and --players change every table, and "
        "--policy plays in every seat. --games is the size of the largest experiment; the others play a share of "
        "it."
    ),
    printed=_printed,
    plot=False,
)
def report(
    *names: Annotated[PathLike | Sequence[PathLike], Arg(_NAMES, message("NAME"), as_given)],
    out: Annotated[PathLike, Arg(message("The folder to write to."), message("DIR"))] = "out",
    lang: Annotated[str | None, Arg(message("The language of the pages."), choices=LANGUAGES)] = None,
    quick: Annotated[bool, Arg(message("Play far fewer games, for wider intervals."))] = False,
    rules: RulesArg = None,
    options: Mapping[str, object] | None = None,
    players: int | str | None = None,
    policy: Annotated[SideLike | None, Arg(message("Who plays. {help}", help=POLICY_HELP), POLICY, as_given)] = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Book:
    """Write strategy reports to the folder `out`: all of them, or those named. A TOML file holds a maxim or questions.

    `master` gives the answers, under `aragon` for four players and for two, beside other rules and players. `rules`
    puts one table in their place, `options` and `players` change every table, and `policy` plays in every seat.
    """
    started = time.perf_counter()
    with located("options"):
        of_type(Mapping[str, object] | None, options)
    if policy is not None:
        side(policy)  # a broken file is refused before the engine loads
    from guinote.analysis.output.charts import Chart
    from guinote.analysis.parallel.runner import Runner
    from guinote.reports import index
    from guinote.reports.book import Book, Edition
    from guinote.reports.render import writers
    from guinote.reports.render.voice import Voice
    from guinote.reports.request import Request
    from guinote.reports.study.lab import Laboratory, budget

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
    pace = budget([request.grid.lead.table()])
    with speaking(request.language), Runner(jobs, cluster) as runner:
        edition = Edition(request, folder, Laboratory(runner, request.games, request.seed, pace))
        pages = edition.publish()
    voice = Voice(request.language)
    blocks = (block for page in pages.values() for section in page.sections for block in section.blocks)
    charts = (each for each in (*(page.chart for page in pages.values()), *blocks) if isinstance(each, Chart))
    return Book(
        index=folder.path / "index.html",
        failed=edition.failed,
        reports={name: dict(page.headlines) for name, page in pages.items()},
        _answers=tuple(f"{page.title or index.question(voice, name)} {page.answer}" for name, page in pages.items()),
        _language=request.language,
        _first_chart=next(charts, None),
        seed=request.seed,
        games=request.games,
        rules=request.grid.lead.rules,
        _sides=request.grid.sides,
        _seconds=time.perf_counter() - started,
    )
