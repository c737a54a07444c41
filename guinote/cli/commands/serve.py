"""`guinote serve`."""

from contextlib import redirect_stdout
from typing import Annotated

import typer

import guinote
from guinote.cli import flags
from guinote.cli.output import stdout


def serve(
    port: Annotated[
        str | None, typer.Option(metavar="N", help="The port: 8101 by default, if it is free. 0 is any free one.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Listen at this address, such as 0.0.0.0 for a phone on the home network. The URL then has a token.",
        ),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the URL.")] = False,
    jobs: flags.JobsFlag = None,
) -> None:
    """Play, review games and ask questions in a browser.

    It needs no account and no network, and keeps your games from one start to the next. Ctrl-C stops it.
    """
    with redirect_stdout(stdout()):
        guinote.serve(port=port, host=host, no_browser=no_browser, jobs=jobs)
