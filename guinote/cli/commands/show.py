"""`guinote show`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.output import print_result


def show(
    a: Annotated[str, typer.Argument(help=flags.POLICY_HELP)],
    b: Annotated[str, typer.Argument(help="Its rival, named in the same way.")],
    game: Annotated[str, typer.Option(metavar="N", help="Which game, counting from 0.")] = "0",
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    seed: flags.SeedFlag = None,
    _games: flags.IdleGames = None,
    _jobs: flags.IdleJobs = None,
    _cluster: flags.IdleCluster = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Tell one game, with the rule behind each card.

    It is game N of `simulate` with the same policies, rules and seed. With --json, its record is printed.
    """
    from guinote.engine.policy.naming import side

    sides, table_rules = (side(a), side(b)), flags.chosen_rules(rules, settings, players)
    print_result(guinote.show(*sides, game, rules=table_rules, seed=seed), as_json)
