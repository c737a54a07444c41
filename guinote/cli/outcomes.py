"""Printing and drawing the result of a run, even one cut short."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from guinote.cli.output import print_result

if TYPE_CHECKING:
    from guinote.analysis.output.results import Result

PlotFlag = Annotated[
    str | None, typer.Option("--plot", metavar="FILE", help="Draw the result in a .png, .svg or .pdf file.")
]


def print_outcome(run: Callable[[], "Result"], as_json: bool, plot: str | None = None) -> None:
    """A file that cannot take the chart is refused before any game is played, and a partial result is not drawn."""
    from guinote.analysis.output.destinations import replacing
    from guinote.analysis.output.results import Interrupted, chart_path

    try:
        with nullcontext() if plot is None else replacing(chart_path(plot)) as temporary:
            result = run()
            if temporary:
                result._chart().save(temporary)
    except Interrupted as interruption:
        result = interruption.result
    print_result(result, as_json)
