"""Forest plot, and its variant with bars."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from guinote.analysis.output.charts.chart import Chart
from guinote.analysis.output.charts.style import (
    CHARACTER,
    FAINT,
    GRID,
    LINE,
    MARGIN,
    PAPER,
    WIDTH,
    foot,
    series_styles,
    wrap,
)

if TYPE_CHECKING:
    from guinote.analysis.stats.estimates import Estimate


@dataclass(frozen=True)
class Forest(Chart):
    """A dot and its interval for each row and series. A lone series may be named ""."""

    rows: Mapping[str, Mapping[str, "Estimate"]]
    band: float = field(default=0, kw_only=True)  # shades what is too near the reference to matter

    def points(self) -> Iterator[tuple[str, str, "Estimate"]]:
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
