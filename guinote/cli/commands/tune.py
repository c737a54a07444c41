"""`guinote tune`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def tune(
    policy: Annotated[str, typer.Argument(help="A bundled name or FILE.toml, with any overrides.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="Where to write the tuned policy.")],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="A rival; repeatable. By default the policy itself, casual and counter."),
    ] = None,
    discover: Annotated[bool, typer.Option("--discover", help="Also try dropping, moving and adding rules.")] = False,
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
    """Find better params for a policy, or better rules.

    Only changes that hold on fresh games are kept, and the file written keeps your comments. --games counts the games
    that measure the gain against each rival; the search grows with it.
    """
    from guinote.engine.policy.naming import side

    side(policy)  # a broken file is refused before the engine loads
    rivals, base = [side(rival) for rival in against or ()], flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.tune(
            policy,
            out=out,
            against=rivals or None,
            discover=discover,
            rules=base,
            games=games,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
        ),
        as_json,
        plot,
    )
