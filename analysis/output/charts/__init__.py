"""The kinds of chart, as data that can draw itself: narrow enough for a phone, and always with intervals."""

from guinote.analysis.output.charts.chart import Chart
from guinote.analysis.output.charts.forest import Bars, Forest
from guinote.analysis.output.charts.heat import Heat
from guinote.analysis.output.charts.lines import Lines
from guinote.analysis.output.charts.panels import Panels

__all__ = ["Bars", "Chart", "Forest", "Heat", "Lines", "Panels"]
