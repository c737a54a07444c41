"""`guinote simulate`."""

import time
from dataclasses import replace
from typing import Annotated

import typer

from guinote.cli import flags
from guinote.cli.output import print_aside, print_json, print_text, stdout
from guinote.engine.messages import message

_PREVIEWED_GAMES = 20


def simulate(
    a: Annotated[str, typer.Argument(help=flags.POLICY_HELP)],
    b: Annotated[str, typer.Argument(help="Its rival, named in the same way.")],
    level: Annotated[
        str,
        typer.Option(metavar="game|seat|play", help="A row for each game, each seat and deal, or each card played."),
    ] = "game",
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="NAME=EXPR", help="With --level play, add an expression as a column; repeatable."
        ),
    ] = None,
    when: Annotated[
        str | None, typer.Option(metavar="COND", help="With --level play, keep only the cards played when this holds.")
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the rows to a .csv or .parquet file.")] = None,
    records: Annotated[str | None, typer.Option(metavar="FILE", help="Write each game to a .jsonl file.")] = None,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    games: flags.GamesFlag = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Play games and export their raw data.

    A is side 0, and seat 0 is mano in the first deal. With neither --out nor --records, the rows are printed: as CSV to
    a pipe, as JSON with --json, and only those of the first few games to a terminal.
    """
    from guinote.engine.policy.naming import side

    sides, table_rules = (side(a), side(b)), flags.chosen_rules(rules, settings, players)
    from guinote.analysis.commands.simulate.command import plan
    from guinote.analysis.output import exports
    from guinote.analysis.output.destinations import is_stdout

    simulation = plan(*sides, level, columns, when, records, table_rules, games, seed, jobs, cluster)
    start = time.perf_counter()

    def about() -> dict[str, object]:
        return {**simulation.about(), "timing": {"seconds": round(time.perf_counter() - start, 3)}}

    if files := [file for file in (out, records) if file is not None]:
        simulation.save(out)
        if any(map(is_stdout, files)):
            print_aside(str(simulation))
        elif as_json:
            print_json({"out": out, "records": records, **about()})
        else:
            print_text(message("Wrote {files:and}.\n{about}", files=files, about=simulation))
    elif as_json:
        with simulation.chunks(named_sets=True) as chunks:
            exports.write_json(chunks, stdout().buffer, about)
    elif stdout().isatty():
        first = replace(simulation, games=min(simulation.games, _PREVIEWED_GAMES))
        print_text(
            message(
                "{rows}\n\n{about}\nThis is a preview. For all the rows, add --out FILE, or pipe them.",
                rows=first.frame(named_sets=True),
                about=first,
            )
        )
    else:
        with simulation.chunks(named_sets=True) as chunks:
            exports.write_csv(chunks, stdout().buffer)
        print_aside(str(simulation))
