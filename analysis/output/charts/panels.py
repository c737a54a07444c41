"""Small multiples of forest plots."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from guinote.analysis.output.charts.chart import Chart
from guinote.analysis.output.charts.style import CHARACTER, FAINT, LINE, MARGIN, MARKERS, SERIES, WIDTH, foot, wrap

if TYPE_CHECKING:
    from guinote.analysis.stats.estimates import Estimate


@dataclass(frozen=True)
class Panels(Chart):
    """Small forests of the same rows, two abreast, each on a scale of its own."""

    panels: Mapping[str, Mapping[str, "Estimate"]]  # by heading, then row

    def points(self) -> Iterator[tuple[str, str, "Estimate"]]:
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
