"""`guinote ablate`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def ablate(
    policy: Annotated[str, typer.Argument(help="A bundled name or FILE.toml, with any overrides.")],
    against: Annotated[str | None, typer.Option(metavar="P", help="The rival; by default the whole policy.")] = None,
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
    """Measure what each of a policy's rules is worth.

    Shows how often each rule applies, how often it changes the card, and the win rate lost by dropping it. --games
    counts the games for each rule.
    """
    from guinote.engine.policy.naming import side

    whole, rival = side(policy), None if against is None else side(against)
    base = flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.ablate(whole, against=rival, rules=base, games=games, seed=seed, jobs=jobs, cluster=cluster),
        as_json,
        plot,
    )
