"""Charts, tables and sections, worded by a voice: its messages "heading", "chart", "axis", "caption" and "columns"."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from guinote.analysis.output.charts import Bars, Forest, Heat, Lines
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.render.page import Block, Cell, Column, Fold, Grouped, Section, Sheet, Unit
from guinote.reports.render.voice import UNITS, Voice
from guinote.reports.study.grid import Setting

Rows = Mapping[Any, Mapping[Any, Estimate]]  # keyed by text, or by anything that a voice can name


def section(say: Voice, *blocks: Block) -> Section:
    """A part of a page, anchored at the name of the voice's scope."""
    return Section(say.anchor, say("heading"), blocks)


def by_table(values: Mapping[Setting, Estimate]) -> Rows:
    """A figure for each cell of the grid, as a row for each table and a series for each side."""
    rows: dict[Any, dict[Any, Estimate]] = {}
    for setting, value in values.items():
        rows.setdefault(setting.rules, {})[setting.side] = value
    return rows


def alone(values: Mapping[Any, Estimate]) -> Rows:
    """Rows with one series."""
    return {row: {"": value} for row, value in values.items()}


def forest(say: Voice, rows: Rows, unit: Unit, *, reference: float | None = None, band: float = 0) -> Forest:
    """Dots and intervals. A signed unit draws its line at zero unasked."""
    return Forest(say("chart"), say("axis"), _named(say, rows), band=band, **_scale(say, unit, reference))


def bars(say: Voice, rows: Rows, unit: Unit) -> Bars:
    """Bars from zero, with intervals."""
    return Bars(say("chart"), say("axis"), _named(say, rows), **_scale(say, unit, None))


def lines(say: Voice, series: Rows, unit: Unit, x_unit: Unit = "count", *, reference: float | None = None) -> Lines:
    """For each series, a map from x to a figure. Also needs the message "x_axis"."""
    named = {say.name(name): line for name, line in series.items()}
    x_number = partial(say.number, unit=x_unit, short=True)
    return Lines(say("chart"), say("axis"), say("x_axis"), named, x_number=x_number, **_scale(say, unit, reference))


def heat(say: Voice, cells: Rows, unit: Unit, *, reference: float | None = None) -> Heat:
    """Figures by row and column. Also needs the messages "x_axis" and "y_axis"."""
    labels = say("chart"), say("axis"), say("x_axis"), say("y_axis")
    return Heat(*labels, _named(say, cells), **_scale(say, unit, reference))


def sheet(
    say: Voice, columns: Mapping[str, Unit | None], rows: Iterable[Sequence[Cell]], details: Sequence[Fold] = ()
) -> Sheet:
    """A table. `columns` gives the unit of each, or None for text, by the name of its heading under "columns"."""
    headed = [Column(say(f"columns.{name}"), unit) for name, unit in columns.items()]
    return Sheet(say("caption"), headed, list(rows), details)


def label(say: Voice, setting: Setting) -> Grouped:
    """The first cell of a setting's row."""
    return Grouped(say.name(setting.rules), say.name(setting.side))


def grid_sheet(say: Voice, **columns: tuple[Mapping[Setting, Estimate], Unit]) -> Sheet:
    """A table with a row for each cell of the grid. Each column is its figures and their unit."""
    figures = [values for values, _ in columns.values()]
    rows = [[label(say, setting), *(values.get(setting) for values in figures)] for setting in figures[0]]
    return sheet(say, {"setting": None} | {name: unit for name, (_, unit) in columns.items()}, rows)


def folded(say: Voice, *tables: Sheet) -> Fold:
    """Tables that stay closed until they are wanted."""
    return Fold(say("figures"), tables)


def folded_sheet(say: Voice, **columns: tuple[Mapping[Setting, Estimate], Unit]) -> Fold:
    """A `grid_sheet`, folded."""
    return folded(say, grid_sheet(say, **columns))


def _named(say: Voice, rows: Rows) -> Rows:
    return {say.name(row): {say.name(name): value for name, value in cells.items()} for row, cells in rows.items()}


def _scale(say: Voice, unit: Unit, reference: float | None) -> dict[str, Any]:
    signed = UNITS[unit][2] == "+"
    return {
        "number": partial(say.number, unit=unit),
        "tick": partial(say.number, unit=unit, short=True),
        "reference": 0 if reference is None and signed else reference,
    }
