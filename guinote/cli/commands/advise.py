"""`guinote advise`."""

from typing import Annotated

import typer

from guinote.cli import flags
from guinote.cli.each_record import changed_options, print_each


def advise(
    file: Annotated[str, typer.Argument(help="A typed position (TOML), or records that stop at a turn (JSON).")],
    policy: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Who plays on from here, in all seats; by default master.")
    ] = None,
    infer: Annotated[
        bool, typer.Option("--infer", help="Weigh the layouts by the play so far, and say who has the unseen cards.")
    ] = False,
    seat: Annotated[
        str | None, typer.Option(metavar="N", help="In a record, ask for this seat, and not for the next to play.")
    ] = None,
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
    """Say what to declare, and give the chance of winning with each legal card.

    It uses only what the player to move can know, from the tricks or from memory. A position is played under its own
    rules, unless --rules, --set or --players say otherwise.
    """
    from guinote.analysis.commands.advise.command import Consultation, adviser

    options = changed_options(rules, settings, players)
    shared = Consultation(options, policy=policy, seat=seat, games=games, seed=seed, jobs=jobs, cluster=cluster)
    with shared:
        answer = adviser(shared, file, open_hands, infer)
        print_each(
            file, answer, lambda advice, where: f"{advice}" if where == file else f"\n{where}\n{advice}", as_json
        )
