"""`guinote advise`."""

from typing import Annotated

import typer

from guinote.cli import flags
from guinote.cli.each_record import changed_options, print_each


def advise(
    file: Annotated[
        str, typer.Argument(help="A typed position (.toml), or records that stop at a turn (.json, .jsonl).")
    ],
    open_hands: Annotated[
        bool, typer.Option("--open", help="Solve the arrastre of a record's first deal exactly, with all hands open.")
    ] = False,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    games: Annotated[
        str | None, typer.Option(metavar="N", help="How many layouts of the hidden cards to play each card out on.")
    ] = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Give the chance of winning with each legal card.

    It uses only what the player to move can know. A position is played under its own rules, unless --rules, --set or
    --players say otherwise.
    """
    from guinote.analysis.commands.advise.command import adviser

    with adviser(file, changed_options(rules, settings, players), open_hands, games, seed, jobs, cluster) as answer:
        print_each(
            file, answer, lambda advice, where: f"{advice}" if where == file else f"\n{where}\n{advice}", as_json
        )
