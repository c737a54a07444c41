"""Line chart with confidence bands."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from guinote.analysis.output.charts.chart import Chart
from guinote.analysis.output.charts.style import FAINT, LINE, MARGIN, WIDTH, foot, series_styles, wrap
from guinote.engine.messages import with_marks

if TYPE_CHECKING:
    from guinote.analysis.stats.estimates import Estimate


def _plain(number: float) -> str:
    return with_marks(f"{number:g}")


@dataclass(frozen=True)
class Lines(Chart):
    """A line for each series, in the band of its intervals."""

    x_axis: str
    series: Mapping[str, Mapping[float, "Estimate"]]
    x_number: Callable[[float], str] = field(default=_plain, kw_only=True)
    log_x: bool = field(default=False, kw_only=True)  # with round ticks, in place of one at each point

    def points(self) -> Iterator[tuple[str, str, "Estimate"]]:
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
