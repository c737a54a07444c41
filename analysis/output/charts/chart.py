"""The base class of charts: title, legend, and saving as SVG, PNG or PDF."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from guinote.analysis.output.charts.style import (
    CHARACTER,
    DARK,
    FAINT,
    LINE,
    MARGIN,
    WIDTH,
    series_styles,
    styled,
    wrap,
)
from guinote.engine.messages import with_marks

if TYPE_CHECKING:
    from guinote.analysis.stats.estimates import Estimate


TALLEST = 20_000  # pixels


def _percent(rate: float) -> str:
    return with_marks(f"{rate:.1%}")


def _dark_rules() -> str:
    rules = "".join(
        f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
        for light, dark in DARK.items()
        for paint in ("fill", "stroke")
    )
    return f"@media screen and (prefers-color-scheme:dark){{{rules}}}"


class _NotebookFigure(Figure):
    """A notebook draws a plain figure only after pyplot has been imported."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


@dataclass(frozen=True)
class Chart(ABC):
    """`title` states the finding, `axis` names what is measured, and `number` writes one of its values."""

    title: str
    axis: str
    _: KW_ONLY
    number: Callable[[float], str] = field(default=_percent)
    tick: Callable[[float], str] | None = None  # writes the axis's round values, if not as `number` does
    reference: float | None = None  # the value that means "no effect"

    @abstractmethod
    def points(self) -> Iterator[tuple[str, str, "Estimate"]]:
        """Everything drawn: its row, its column or series, and its estimate."""

    @abstractmethod
    def _height(self) -> float: ...

    @abstractmethod
    def _draw(self, figure: Figure, top: float) -> None: ...

    def _series(self) -> list[str]:
        return list(dict.fromkeys(series for _, series, _ in self.points()))

    def _legend(self) -> list[str]:
        return [name for name in self._series() if name]

    def figure(self) -> Figure:
        """The chart as a matplotlib figure."""
        title, legend = wrap(self.title, WIDTH - 0.95), self._legend()
        columns = max(1, int((WIDTH - 2 * MARGIN) / (0.4 + CHARACTER * max(map(len, legend), default=0))))
        below_title = MARGIN + 1.1 * LINE * len(title)
        top = below_title + 1.1 * LINE * -(-len(legend) // columns) + 0.1
        with styled():
            figure = _NotebookFigure((WIDTH, top + self._height()), dpi=150)
            height = figure.get_figheight()
            figure.text(MARGIN / WIDTH, 1 - MARGIN / height, "\n".join(title), size=11.5, weight="bold", va="top")
            if legend:
                figure.legend(
                    [
                        Line2D([], [], color=colour, marker=marker, ls="")
                        for colour, marker in series_styles(legend).values()
                    ],
                    ["".join(wrap(name, WIDTH - 0.6, lines=1)) for name in legend],
                    loc="upper left",
                    bbox_to_anchor=(MARGIN / WIDTH, 1 - (below_title + 0.05) / height),
                    ncols=columns,
                    frameon=False,
                    borderpad=0,
                    borderaxespad=0,
                    handlelength=0.8,
                    handletextpad=0.4,
                    columnspacing=1.2,
                    labelspacing=0.35,
                )
            self._draw(figure, top)
        return figure

    def svg(self, drawn: Figure | None = None) -> str:
        """The chart, or its figure already `drawn`, as a small SVG that follows the reader's light or dark setting."""
        file, figure = io.StringIO(), drawn or self.figure()
        with styled():
            figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return _compact(file.getvalue()).replace("</style>", f"{_dark_rules()}</style>", 1)

    def save(self, path: Path) -> None:
        """Write the chart as a PNG, PDF or SVG file, according to the path's suffix."""
        if path.suffix.lower() == ".svg":
            path.write_text(self.svg(), encoding="utf-8")
            return
        figure = self.figure()
        with styled():
            figure.savefig(path, dpi=min(figure.dpi, TALLEST / figure.get_figheight()))

    def _axes(self, figure: Figure, top: float, left: float, bottom: float, right: float = MARGIN) -> Axes:
        height = figure.get_figheight()
        axes = figure.add_axes((left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, 1 - (top + bottom) / height))
        axes.spines[:].set_visible(False)
        return axes

    def _caption(self, figure: Figure, text: str) -> None:
        """The label of the horizontal axis, centred on the figure so that it has all the width."""
        bottom = MARGIN / figure.get_figheight()
        figure.text(0.5, bottom, "\n".join(wrap(text)), ha="center", va="bottom", color=FAINT)

    def _formatter(self) -> FuncFormatter:
        return FuncFormatter(lambda value, _: (self.tick or self.number)(value))


def _compact(svg: str) -> str:
    """Drop what a reader never sees, and let the page's own typeface draw the text."""
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"font-family: [^;\"]*;? ?", "", svg)
    svg = re.sub(r'<g id="[^"]*">', "<g>", svg)
    svg = re.sub(r"<[^>]*>", lambda tag: re.sub(r"(\.\d\d\d)\d+", r"\1", " ".join(tag[0].split())), svg)
    svg = re.sub(r">\s*\n\s*<", "><", svg)
    return svg.replace("</style>", "text{font-family:system-ui,'DejaVu Sans',sans-serif}</style>", 1)
