"""`guinote what-if`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def what_if(
    changes: Annotated[
        list[str],
        typer.Argument(metavar="KEY=V[,V...]...", help="Such as ultimas=0,10,20 or ultimas=0..30:5. Two make a grid."),
    ],
    policy: Annotated[str, typer.Option(metavar="P", help="The policy whose games are measured.")] = "expert",
    weaker: Annotated[str, typer.Option(metavar="P", help="Its rival, for the better side's edge.")] = "casual",
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Also measure this, as `guinote measure` would; repeatable."),
    ] = None,
    when: Annotated[
        str | None, typer.Option(metavar="COND", help="For --measure, count only the turns at which this holds.")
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
    """Measure what a change of rules does to the game.

    Each change is played on the same shuffles as the unchanged rules, which --rules, --set and --players give.
    """
    from guinote.analysis.commands.what_if.arms import parse_arms
    from guinote.engine.policy.naming import side

    parse_arms(changes)  # refuses a bad value before the kernel is imported
    better, worse, base = side(policy), side(weaker), flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.what_if(
            changes,
            policy=better,
            weaker=worse,
            measure=measure,
            when=when,
            rules=base,
            games=games,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
        ),
        as_json,
        plot,
    )
