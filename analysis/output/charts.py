"""The kinds of chart, as data that can draw itself: narrow enough for a phone, and always with intervals."""

import io
import re
import textwrap
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from guinote.analysis.output.escaping import printable
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import with_marks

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

TALLEST = 20_000  # pixels
HEAT = LinearSegmentedColormap.from_list("heat", ["#f0a35e", "#f7f4ec", "#6fb1dc"])
HEAT_INK = "#111111"  # the cells stay light on a dark page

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
    def points(self) -> Iterator[tuple[str, str, Estimate]]:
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


@dataclass(frozen=True)
class Forest(Chart):
    """A dot and its interval for each row and series. A lone series may be named ""."""

    rows: Mapping[str, Mapping[str, Estimate]]
    band: float = field(default=0, kw_only=True)  # shades what is too near the reference to matter

    def points(self) -> Iterator[tuple[str, str, Estimate]]:
        return ((row, series, estimate) for row, cells in self.rows.items() for series, estimate in cells.items())

    def _height(self) -> float:
        return sum(LINE * (len(wrap(row)) + len(cells) + 0.4) for row, cells in self.rows.items()) + foot(self.axis)

    def _draw(self, figure: Figure, top: float) -> None:
        values = max((len(self.number(estimate.value)) for *_, estimate in self.points()), default=0)
        axes = self._axes(figure, top, 0.3, foot(self.axis), right=0.3 + CHARACTER * values)
        across = mpl.transforms.blended_transform_factory(figure.transFigure, axes.transData)
        styles = series_styles(self._series())
        placed: dict[str, list[tuple[float, Estimate]]] = {name: [] for name in styles}
        y, tops = 0.0, []
        for row, cells in self.rows.items():
            label = wrap(row)
            tops.append(y - 0.15)
            paper = {"facecolor": PAPER, "edgecolor": "none", "pad": 1.5}
            axes.text(MARGIN / WIDTH, y + 0.15, "\n".join(label), transform=across, va="top", bbox=paper)
            y += len(label)
            for series, estimate in cells.items():
                value, colour = self.number(estimate.value), styles[series][0]
                axes.text(1 - MARGIN / WIDTH, y + 0.5, value, transform=across, ha="right", va="center", color=colour)
                placed[series].append((y + 0.5, estimate))
                y += 1
            y += 0.4
        for series, marks in placed.items():
            ends = np.array([(y, estimate.value, estimate.low, estimate.high) for y, estimate in marks])
            self._mark(axes, *ends.T, style=styles[series])
        rules = [[(MARGIN / WIDTH, top), (1 - MARGIN / WIDTH, top)] for top in tops[1:]]
        axes.add_artist(LineCollection(rules, transform=across, color=GRID, lw=0.8, clip_on=False))
        if self.reference is not None:
            axes.axvline(self.reference, color=FAINT, lw=1, zorder=1)
            if self.band:
                axes.axvspan(self.reference - self.band, self.reference + self.band, color=GRID, lw=0, zorder=0)
        axes.set(ylim=(max(y, 1), 0), yticks=[])
        axes.xaxis.set(major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]), major_formatter=self._formatter())
        axes.grid(axis="x")
        self._caption(figure, self.axis)

    def _mark(self, axes: Axes, y: Any, value: Any, low: Any, high: Any, *, style: tuple[str, str]) -> None:
        colour, marker = style
        axes.hlines(y, low, high, color=colour, lw=2)
        axes.plot(value, y, color=colour, marker=marker, ms=6, ls="")


@dataclass(frozen=True)
class Bars(Forest):
    """As a forest, for amounts that start from nothing."""

    def _mark(self, axes: Axes, y: Any, value: Any, low: Any, high: Any, *, style: tuple[str, str]) -> None:
        colour, marker = style
        axes.barh(y, value, height=0.72, color=colour, alpha=0.45)
        super()._mark(axes, y, value, low, high, style=(colour, marker))


def _plain(number: float) -> str:
    return with_marks(f"{number:g}")


@dataclass(frozen=True)
class Lines(Chart):
    """A line for each series, in the band of its intervals."""

    x_axis: str
    series: Mapping[str, Mapping[float, Estimate]]
    x_number: Callable[[float], str] = field(default=_plain, kw_only=True)
    log_x: bool = field(default=False, kw_only=True)  # with round ticks, in place of one at each point

    def points(self) -> Iterator[tuple[str, str, Estimate]]:
        return ((self.x_number(x), name, y) for name, line in self.series.items() for x, y in line.items())

    def _height(self) -> float:
        return LINE * len(wrap(self.axis)) + 2.3 + foot(self.x_axis)

    def _draw(self, figure: Figure, top: float) -> None:
        label = wrap(self.axis)
        figure.text(MARGIN / WIDTH, 1 - top / figure.get_figheight(), "\n".join(label), va="top", color=FAINT)
        axes = self._axes(figure, top + LINE * len(label) + 0.1, 0.7, foot(self.x_axis), right=0.25)
        for name, (colour, marker) in series_styles(self._series()).items():
            x, line = list(self.series[name]), self.series[name].values()
            axes.fill_between(x, [y.low for y in line], [y.high for y in line], color=colour, alpha=0.2, lw=0)
            if len(x) == 1:  # whose band has no width
                axes.vlines(x, [y.low for y in line], [y.high for y in line], color=colour, lw=2)
            axes.plot(x, [y.value for y in line], color=colour, marker=marker, ms=5, lw=1.8)
        if self.reference is not None:
            axes.axhline(self.reference, color=FAINT, lw=1, zorder=1)
        ticks = sorted({x for line in self.series.values() for x in line})
        if self.log_x:
            low, high = ticks[0] / 1.6, ticks[-1] * 1.6
            axes.set(xscale="log", xlim=(low, high))
            axes.minorticks_off()
            steps = (1, 2, 5) if high < 300 * low else (1,)
            ticks = [x for power in range(7) for step in steps if low <= (x := step * 10**power) <= high]
        ticks = ticks[:: 1 + len(ticks) // 12]
        axes.set_xticks(ticks, [self.x_number(x) for x in ticks])
        axes.yaxis.set(major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]), major_formatter=self._formatter())
        axes.grid(axis="y")
        self._caption(figure, self.x_axis)


@dataclass(frozen=True)
class Heat(Chart):
    """A grid of values, blue above the reference and orange below, each with half the width of its interval."""

    x_axis: str
    y_axis: str
    cells: Mapping[str, Mapping[str, Estimate]]  # by row, then column; a missing cell stays blank

    def points(self) -> Iterator[tuple[str, str, Estimate]]:
        return ((row, column, estimate) for row, cells in self.cells.items() for column, estimate in cells.items())

    def _legend(self) -> list[str]:
        return []

    def _columns(self) -> list[str]:
        """In the order in which the rows have them, though each may lack some, as a cross table lacks its diagonal."""
        if set(self._series()) <= set(self.cells):
            return [row for row in self.cells if row in self._series()]
        return list(
            dict.fromkeys(column for row in sorted(self.cells.values(), key=len, reverse=True) for column in row)
        )

    def _left(self) -> float:
        return 0.5 + min(1.1, CHARACTER * max(map(len, self.cells), default=0))

    def _cell_width(self) -> float:
        return (WIDTH - self._left() - MARGIN) / max(1, len(self._columns()))

    def _bottom(self) -> float:
        longest = max(map(len, self._columns()), default=0)
        labels = min(1.6, CHARACTER * longest) if self._upright() else 2 * LINE if longest > 6 else LINE
        return foot(self.x_axis) - LINE + labels

    def _upright(self) -> bool:
        """Whether some word of a column's name is too long to stand under it."""
        return any(CHARACTER * len(word) > self._cell_width() for column in self._columns() for word in column.split())

    def _height(self) -> float:
        grid = max(0.45 * len(self.cells), CHARACTER * len(self.y_axis))
        return LINE * len(wrap(self.axis)) + 0.05 + grid + self._bottom()

    def _draw(self, figure: Figure, top: float) -> None:
        label, rows, columns = wrap(self.axis), list(self.cells), self._columns()
        figure.text(MARGIN / WIDTH, 1 - top / figure.get_figheight(), "\n".join(label), va="top", color=FAINT)
        axes = self._axes(figure, top + LINE * len(label) + 0.05, self._left(), self._bottom())
        values = [estimate.value for *_, estimate in self.points()] or [0.0]
        middle = (min(values) + max(values)) / 2 if self.reference is None else self.reference
        reach = max(abs(value - middle) for value in values) or 1.0
        shade = Normalize(middle - reach, middle + reach)
        size = min(10.5, 110 * self._cell_width() / max(5, *(len(self.number(value)) for value in values)))
        for row, column, estimate in self.points():
            x, y = columns.index(column), rows.index(row)
            axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=HEAT(shade(estimate.value)), ec=PAPER, lw=1.5))
            spread = "±" + self.number((estimate.high - estimate.low) / 2).lstrip("+")
            axes.text(x, y - 0.12, self.number(estimate.value), ha="center", va="center", color=HEAT_INK, size=size)
            axes.text(x, y + 0.25, spread, ha="center", va="center", color=HEAT_INK, size=0.75 * size)
        axes.set(xlim=(-0.5, max(1, len(columns)) - 0.5), ylim=(max(1, len(rows)) - 0.5, -0.5))
        room, lines = (1.6, 1) if self._upright() else (self._cell_width(), 2)
        names = ["\n".join(wrap(column, room, lines)) for column in columns]
        axes.set_xticks(range(len(columns)), names, rotation=90 if self._upright() else 0, parse_math=False)
        axes.set_yticks(range(len(rows)), ["\n".join(wrap(row, 1.1, 2)) for row in rows], parse_math=False)
        middle_height = axes.get_position().intervaly.mean()
        figure.text(MARGIN / WIDTH, middle_height, self.y_axis, rotation=90, va="center", color=FAINT)
        self._caption(figure, self.x_axis)


@dataclass(frozen=True)
class Panels(Chart):
    """Small forests of the same rows, two abreast, each on a scale of its own."""

    panels: Mapping[str, Mapping[str, Estimate]]  # by heading, then row

    def points(self) -> Iterator[tuple[str, str, Estimate]]:
        return ((row, heading, estimate) for heading, rows in self.panels.items() for row, estimate in rows.items())

    def _legend(self) -> list[str]:
        return []

    def _labels(self) -> list[list[str]]:
        return [wrap(row, 1.7) for row in next(iter(self.panels.values()))]

    def _plot_height(self) -> float:
        labels = self._labels()
        return len(labels) * (0.85 * LINE * max(map(len, labels)) + 0.05) + 0.1

    def _pitch(self) -> float:
        return self._plot_height() + 3.6 * LINE

    def _height(self) -> float:
        return -(-len(self.panels) // 2) * self._pitch() + foot(self.axis) - 1.3 * LINE

    def _draw(self, figure: Figure, top: float) -> None:
        labels, gap = self._labels(), 0.25
        left = MARGIN + 0.1 + 0.9 * CHARACTER * max(len(line) for label in labels for line in label)
        width = (WIDTH - left - MARGIN - gap) / 2
        for number, (heading, rows) in enumerate(self.panels.items()):
            down, across = divmod(number, 2)
            x, y = left + across * (width + gap), top + down * self._pitch() + 2 * LINE
            axes = self._axes(figure, y, x, figure.get_figheight() - y - self._plot_height(), WIDTH - x - width)
            value, low, high = np.array([(each.value, each.low, each.high) for each in rows.values()]).T
            axes.hlines(range(len(rows)), low, high, color=SERIES[0], lw=2)
            axes.plot(value, range(len(rows)), color=SERIES[0], marker=MARKERS[0], ms=5, ls="")
            if self.reference is not None:
                axes.axvline(self.reference, color=FAINT, lw=1, zorder=1)
            axes.set_title("\n".join(wrap(heading, 1.15 * width, 2)), size=9.5, pad=4)
            axes.set(ylim=(len(rows) - 0.4, -0.6), xmargin=0.1)
            names = ["" if across else "\n".join(label) for label in labels]
            axes.set_yticks(range(len(rows)), names, size=9.5, parse_math=False)
            axes.xaxis.set(major_locator=MaxNLocator(3, steps=[1, 2, 5, 10]), major_formatter=self._formatter())
            axes.tick_params(axis="x", labelsize=9)
            axes.grid()
        self._caption(figure, self.axis)
