"""`simulate`: raw data, as a frame, in a file, or down a pipe."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.output.destinations import is_stdout
from guinote.analysis.output.terminal import Terminal, print_aside
from guinote.analysis.request import (
    CONDITION,
    FILE,
    Arg,
    ClusterArg,
    FirstSide,
    GamesArg,
    JobsArg,
    RulesArg,
    SecondSide,
    SeedArg,
    as_given,
    command,
)
from guinote.engine.inputs.files import PathLike
from guinote.engine.messages import message

if TYPE_CHECKING:
    import pandas as pd

_PREVIEWED_GAMES = 20


def _printed(terminal: Terminal, out: str | None, rules: object, **given: Any) -> None:
    from guinote.analysis.commands.simulate.simulation import plan
    from guinote.analysis.output import exports

    simulation, start = plan(rules=terminal.options, **given), time.perf_counter()

    def about() -> dict[str, object]:
        return {**simulation.about(), "timing": {"seconds": round(time.perf_counter() - start, 3)}}

    if files := [file for file in (out, simulation.records) if file is not None]:
        simulation.save(out)
        if any(map(is_stdout, files)):
            print_aside(simulation)
        elif terminal.as_json:
            terminal.print_json({"out": out, "records": simulation.records, **about()})
        else:
            terminal.print(message("Wrote {files:and}.\n{about}", files=files, about=simulation))
    elif terminal.as_json:
        with simulation.chunks(named_sets=True) as chunks:
            exports.write_json(chunks, terminal.out.buffer, about)
    elif terminal.out.isatty():
        first = replace(simulation, games=min(simulation.games, _PREVIEWED_GAMES))
        preview = message("{rows}\n\n{about}\nThis is a preview. For all the rows, add --out FILE, or pipe them.")
        terminal.print(preview(rows=first.frame(named_sets=True), about=first))
    else:
        with simulation.chunks(named_sets=True) as chunks:
            exports.write_csv(chunks, terminal.out.buffer)
        print_aside(simulation)


@command(
    message("Play games and export their raw data."),
    message(
        "A is side 0, and seat 0 is mano in the first deal. With neither --out nor --records, the rows are "
        "printed: as CSV to a pipe, as JSON with --json, and only those of the first few games to a terminal."
    ),
    printed=_printed,
    plot=False,
)
def simulate(
    a: FirstSide,
    b: SecondSide,
    *,
    level: Annotated[
        str,
        Arg(message("A row for each game, each seat and deal, or each card played."), choices=("game", "seat", "play")),
    ] = "game",
    columns: Annotated[
        Mapping[str, Any] | Iterable[str] | None,
        Arg(
            message("With --level play, add an expression as a column; repeatable."),
            message("NAME=EXPR"),
            as_given,
            flag="--column",
            many=True,
        ),
    ] = None,
    when: Annotated[
        str | None, Arg(message("With --level play, keep only the cards played when this holds."), CONDITION)
    ] = None,
    out: Annotated[PathLike | None, Arg(message("Write the rows to a .csv or .parquet file."), FILE)] = None,
    records: Annotated[PathLike | None, Arg(message("Write each game to a .jsonl file."), FILE)] = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> pd.DataFrame | Any:
    """Play `a`, as side 0 and mano, against `b`, and return a DataFrame with a row for each "game", "seat" or "play".

    With `out`, a .csv or .parquet file, the rows are streamed there instead, and None is returned. With `records`, each
    game is also written to that file as a line of JSON.

    At the level "play", `columns` adds expressions of `measure` by name, and `when` keeps only the rows where it holds.
    A set of cards is then a number, which `card_array` unpacks, or in CSV the cards' names.
    """
    from guinote.analysis.commands.simulate.simulation import plan

    simulation = plan(a, b, level, columns, when, records, rules, games, seed, jobs, cluster)
    if out is None:
        return simulation.frame()
    simulation.save(out)
    return None
