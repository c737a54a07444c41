"""`guinote train`."""

from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.outcomes import PlotFlag, print_outcome


def train(
    out: Annotated[str, typer.Option(metavar="FILE.npz", help="Where to write the net.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="P", help="A net to go on from, or a rule list to copy first.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="P", help="A rival to learn to beat; by default itself.")
    ] = None,
    games: Annotated[str | None, typer.Option(metavar="N", help="How many games to train on.")] = None,
    minutes: Annotated[str | None, typer.Option(metavar="M", help="How long to train for; 5 by default.")] = None,
    varied: Annotated[
        bool, typer.Option("--varied", help="Also meet other presets, changed rules, every memory and other players.")
    ] = False,
    plot: PlotFlag = None,
    rules: flags.RulesFlag = None,
    settings: flags.SetFlag = None,
    players: flags.PlayersFlag = None,
    seed: flags.SeedFlag = None,
    jobs: flags.JobsFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Train a net that teaches itself to play.

    It needs PyTorch, and uses a GPU if there is one. After Ctrl-C or a kill, the same command goes on from the last
    checkpoint. The file that it writes is a policy.
    """
    home = flags.chosen_rules(rules, settings, players)
    print_outcome(
        lambda: guinote.train(
            out,
            start=start,
            against=against,
            games=games,
            minutes=minutes,
            varied=varied,
            rules=home,
            seed=seed,
            jobs=jobs,
        ),
        as_json,
        plot,
    )
