"""The look of all charts: colours, sizes, and matplotlib's settings."""

import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, Any

import matplotlib as mpl

from guinote.analysis.output.escaping import printable

if TYPE_CHECKING:
    pass


PAPER, INK, FAINT, GRID = "#fffefb", "#22201c", "#67625a", "#e6e1d6"
SERIES = ("#0072b2", "#d55e00", "#009e73", "#b5598c", "#8a6d00", "#56b4e9")  # after Okabe and Ito: colour-blind safe
MARKERS = "osD^vP"
DARK = {PAPER: "#1f1e1b", INK: "#ece8df", FAINT: "#aca699", GRID: "#3a3833", SERIES[0]: "#5cb3ea", SERIES[1]: "#f5924a"}

# Sizes are in inches. Laying out by hand is several times faster than asking matplotlib to measure the text.
WIDTH, MARGIN, LINE, CHARACTER = 4.8, 0.12, 0.2, 0.082
STYLE: dict[Any, Any] = {
    "font.size": 10.5,
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "axes.edgecolor": GRID,
    "axes.axisbelow": True,
    "axes.labelcolor": FAINT,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "grid.color": GRID,
    "svg.fonttype": "none",
    "svg.hashsalt": "guinote",
}

_drawing = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Our settings, one thread at a time: they are global, and a second thread would restore the first one's."""
    with _drawing, mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # in an SVG, the reader's fonts draw the text
        yield


def wrap(text: str, inches: float = WIDTH - 2 * MARGIN, lines: int = 4) -> list[str]:
    width = max(4, int(inches / CHARACTER))
    return textwrap.wrap(printable(text), width, max_lines=lines, placeholder="…", break_on_hyphens=False)


def series_styles(names: list[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each series, so that colour is never the only clue."""
    return dict(zip(names, cycle(zip(SERIES, MARKERS, strict=True))))


def foot(label: str) -> float:
    return MARGIN + LINE * (1.3 + len(wrap(label)))
