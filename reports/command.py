"""`report`: what may be asked of the book."""

from __future__ import annotations

import gc
import os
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
from guinote.engine.inputs.spelling import folded, parse_games, parse_name, parse_seed
from guinote.engine.messages import LANGUAGES, message, speaking
from guinote.engine.policy.naming import SideLike, side
from guinote.reports import NAMES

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
    message("Write the strategy book, as HTML and Markdown."),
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
    quick: Annotated[bool, Arg(message("Write a draft, from far fewer games."))] = False,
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
    with located("options"):
        of_type(Mapping[str, object] | None, options)
    if policy is not None:
        side(policy)  # a broken file is refused before the engine loads
    from guinote.analysis.parallel.runner import Runner
    from guinote.reports.book import publish, subjects
    from guinote.reports.experiments.lab import Lab, Lineup, budget
    from guinote.reports.site import SIGNATURE

    changes = {**(options or {}), **({} if players is None else {"players": players})}
    wanted, lineup = subjects(names), Lineup.chosen(rules, changes, policy)
    first, sizes = lineup.lead.rules, budget(lineup.lead.table())
    flags = {"rules": first} if rules else {"options": {name: getattr(first, name) for name in map(folded, changes)}}
    size = (sizes.quick if quick else sizes.usual) if games is None else parse_games(games)
    with speaking(lang and parse_name(lang, LANGUAGES, "language")), Runner(jobs, cluster) as runner:
        bundled = tuple(each for each in wanted if isinstance(each, str))
        lab = Lab(lineup, size, parse_seed(seed), runner, {"jobs": jobs, "cluster": cluster}, bundled)
        return publish(wanted, lab, OutputFolder(Path(os.path.expanduser(out)), SIGNATURE), flags)
