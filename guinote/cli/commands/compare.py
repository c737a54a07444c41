"""`guinote compare`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def compare(
    a: Annotated[str, typer.Argument(help=flags.POLICY_HELP)],
    b: Annotated[str, typer.Argument(help="Its rival, named in the same way.")],
    unit: Annotated[str, typer.Option(metavar="game|coto|match", help="What the win rate counts.")] = "game",
    precision: Annotated[
        str | None, typer.Option(metavar="P", help="Play until the interval's half-width is P, such as 0.001 or 0.1%.")
    ] = None,
    until_decided: Annotated[
        bool, typer.Option("--until-decided", help="Stop once one is surely better, or they are too close to matter.")
    ] = False,
    plot: PlotFlag = None,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    games: flags.GamesFlag = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Find which of two policies is better, and by how much.

    Each shuffle is played twice, with the sides exchanged. With --precision or --until-decided, --games is the most
    that may be played. Ctrl-C prints the result so far.
    """
    from guinote.engine.policy.naming import side

    sides, table_rules = (side(a), side(b)), flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.compare(
            *sides,
            rules=table_rules,
            games=games,
            seed=seed,
            unit=unit,
            precision=precision,
            until_decided=until_decided,
            jobs=jobs,
            cluster=cluster,
        ),
        as_json,
        plot,
    )
