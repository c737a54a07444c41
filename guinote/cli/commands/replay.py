"""`guinote replay`."""

from functools import partial
from typing import Annotated

import typer

from guinote.cli import flags
from guinote.cli.each_record import changed_options, print_each


def replay(
    file: Annotated[str, typer.Argument(help="Game records: a .jsonl file with one a line, or a .json file.")],
    tell: Annotated[bool, typer.Option("--tell", help="Tell each game trick by trick, as `show` does.")] = False,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    _seed: flags.IdleSeed = None,
    _jobs: flags.IdleJobs = None,
    _cluster: flags.IdleCluster = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Check and score recorded games.

    An illegal record is refused, naming its line, deal, trick, seat and the rule broken; the others are still reported.
    Each record is played under its own rules, unless --rules, --set or --players say otherwise.
    """
    from guinote.analysis.commands.replay import Game, replayed

    def text(game: Game, where: object) -> str:
        return f"\n{where}\n\n{game}" if tell else f"{where}: {game._outcome()}"

    print_each(file, partial(replayed, options=changed_options(rules, settings, players)), text, as_json)
