"""`guinote spot`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def spot(
    when: Annotated[str, typer.Argument(metavar="WHEN", help='A condition, such as "leading and hand & aces".')],
    choices: Annotated[
        list[str] | None,
        typer.Argument(metavar="CHOICE...", help='Two or more sets of cards, such as "aces" "blanks".'),
    ] = None,
    policy: Annotated[str, typer.Option(metavar="P", help="Who plays every seat.")] = "master",
    by: Annotated[
        str | None, typer.Option(metavar="EXPR", help="Split by a number or a truth; by default, vueltas.")
    ] = None,
    declare: Annotated[
        str | None, typer.Option(metavar="swap|sing", help="Ask whether to make that declaration, in place of choices.")
    ] = None,
    precision: Annotated[
        str | None, typer.Option(metavar="X", help="Play until the intervals have this half-width, such as 0.5%.")
    ] = None,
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
    """Find what to play when something comes up.

    Wherever WHEN holds and each CHOICE has a legal card, the game is played to its end once for each choice, with the
    same hidden cards. Both are written in the words of policies.
    """
    chosen = flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.spot(
            when,
            *choices or (),
            policy=policy,
            by=by,
            declare=declare,
            precision=precision,
            rules=chosen,
            games=games,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
        ),
        as_json,
        plot,
    )
