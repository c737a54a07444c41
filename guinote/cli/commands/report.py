"""`guinote report`."""

import gc
from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.output import BAD_INPUT, FAILED, print_error, print_result
from guinote.engine.errors import InputError
from guinote.engine.game.rules import parse_settings
from guinote.engine.messages import say
from guinote.reports.questions import NAMES


def report(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help=f"Any of {', '.join(NAMES)}, or a file of a maxim or of questions. All by default.",
        ),
    ] = None,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write to.")] = "out",
    lang: Annotated[str, typer.Option(metavar="en|es", help="The language of the pages.")] = "en",
    quick: Annotated[bool, typer.Option("--quick", help="Play far fewer games, for wider intervals.")] = False,
    policy: Annotated[str | None, typer.Option(metavar="P", help=f"Who plays. {flags.POLICY_HELP}")] = None,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    games: flags.GamesFlag = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Write the strategy reports, as HTML and Markdown.

    The answers are master's under aragon, for four players and for two; basic, casual and expert show how far they
    carry. --rules puts one table in their place, --set and --players change every table, and --policy plays in every
    seat. --games is the size of the largest experiment; the others play a share of it.
    """
    from guinote.engine.policy.naming import side

    flags.chosen_rules(rules, settings, players)  # refuse what is wrong with these before the slow imports
    if policy is not None:
        side(policy)
    gc.set_threshold(50_000)  # compiling hundreds of tables makes many objects and few cycles: a fifth of a quick run
    book = guinote.report(
        *(names or ()),
        out=out,
        lang=lang,
        quick=quick,
        rules=rules,
        options=parse_settings(settings or ()),
        players=players,
        policy=policy,
        games=games,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
    )
    print_result(book, as_json)
    for name, error in book.failed.items():
        print_error(
            say(
                "the report '{name}' was not written: {error}",
                name=name,
                error=error if isinstance(error, InputError) else repr(error),
            )
        )
    if book.failed:
        raise SystemExit(BAD_INPUT if all(isinstance(each, InputError) for each in book.failed.values()) else FAILED)
