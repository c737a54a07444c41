"""`guinote review`."""

from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from guinote.cli import flags
from guinote.cli.each_record import changed_options, printed_each
from guinote.cli.output import BAD_INPUT, print_text

if TYPE_CHECKING:
    from guinote.analysis.commands.review.result import Review


def review(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Game records (JSON), or typed games (TOML).")],
    seat: Annotated[str | None, typer.Option(metavar="N", help="Review only this seat of each record.")] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Who plays each choice out, in all seats; by default master.")
    ] = None,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    games: Annotated[
        str | None, typer.Option(metavar="N", help="How many layouts of the hidden cards to play each card out on.")
    ] = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    plot: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Draw the chance of winning, or the sum of many games, as .png, .svg or .pdf."
        ),
    ] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Say what each choice in a game cost, and how much was luck.

    Each choice is judged only by what that seat could know. Several games are summed up at the end, by where the
    most was lost.
    """
    from guinote.analysis.commands.advise.command import Consultation
    from guinote.analysis.commands.review.command import reviewer
    from guinote.analysis.commands.review.habits import Tally
    from guinote.analysis.output.destinations import replacing
    from guinote.analysis.output.results import chart_path

    options, tally, refused = changed_options(rules, settings, players), Tally(), False
    shared = Consultation(options, policy=policy, seat=seat, games=games, seed=seed, jobs=jobs, cluster=cluster)

    def answer(file: str, value: object, where: object) -> "Review":
        tally.add(found := reviewer(shared, file)(value, where))
        return found

    def text(game: "Review", where: str) -> str:
        return f"{game}" if [where] == files else f"\n{where}\n{game}"

    with nullcontext() if plot is None else replacing(chart_path(plot)) as temporary, shared:
        for file in files:
            refused |= not printed_each(file, partial(answer, file), text, as_json)
        if not tally.games:
            raise SystemExit(BAD_INPUT)
        if tally.games > 1 and not as_json:
            print_text(f"\n{tally.habits()}")
        if temporary:
            (tally.habits() if tally.games > 1 else tally.last)._chart().save(temporary)
    if refused:
        raise SystemExit(BAD_INPUT)
