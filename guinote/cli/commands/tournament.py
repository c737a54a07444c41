"""`guinote tournament`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def tournament(
    policies: Annotated[
        list[str], typer.Argument(help="Policies, folders of them, or sweeps such as mine.toml:late=1..6.")
    ],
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
    """Rate several policies by playing every pair.

    All pairs play the same shuffles, and --games counts the games of each pair. Ctrl-C prints the result so far.
    """
    from guinote.analysis.commands.tournament.entrants import parse_entrants

    sides, table_rules = parse_entrants(policies), flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.tournament(*sides, rules=table_rules, games=games, seed=seed, jobs=jobs, cluster=cluster),
        as_json,
        plot,
    )
