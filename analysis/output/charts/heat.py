"""Heat map."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from guinote.analysis.output.charts.chart import Chart
from guinote.analysis.output.charts.style import CHARACTER, FAINT, LINE, MARGIN, PAPER, WIDTH, foot, wrap

if TYPE_CHECKING:
    from guinote.analysis.stats.estimates import Estimate


HEAT = LinearSegmentedColormap.from_list("heat", ["#f0a35e", "#f7f4ec", "#6fb1dc"])
HEAT_INK = "#111111"  # the cells stay light on a dark page


@dataclass(frozen=True)
class Heat(Chart):
    """A grid of values, blue above the reference and orange below, each with half the width of its interval."""

    x_axis: str
    y_axis: str
    cells: Mapping[str, Mapping[str, "Estimate"]]  # by row, then column; a missing cell stays blank

    def points(self) -> Iterator[tuple[str, str, "Estimate"]]:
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
