"""`guinote measure`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def measure(
    expr: Annotated[str, typer.Argument(metavar="EXPR", help='A number or a truth, such as "count(hand & trumps)".')],
    when: Annotated[str | None, typer.Option(metavar="COND", help="Count only the turns at which this holds.")] = None,
    by: Annotated[str | None, typer.Option(metavar="EXPR", help="Split by a number or a truth.")] = None,
    policy: Annotated[str, typer.Option(metavar="P", help="Who plays every seat.")] = "master",
    precision: Annotated[
        str | None, typer.Option(metavar="X", help="Play until the interval has this half-width, such as 0.001.")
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
    """Find how often something happens, or how many there are.

    Gives the mean of EXPR over the cards played. Besides the words of policies it has card, takes_trick, wins_game,
    next_hand, partner_hand and previous_hand.
    """
    chosen = flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.measure(
            expr,
            when=when,
            by=by,
            policy=policy,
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
