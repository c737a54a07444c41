"""Turns a page into files: HTML that stands alone, and Markdown with its charts and tables beside it."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from guinote.analysis.output.charts import Chart
from guinote.analysis.output.escaping import as_html, as_markdown, as_text, fenced, for_page
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.cards import NUMBERS, SUITS, card_name
from guinote.reports.render.page import Block, Cards, Cell, Fold, Grouped, Link, Page, Sheet
from guinote.reports.render.voice import Voice

SIGNATURE = "Written by guinote report"  # near the top of each page
_DESCRIBED = 16  # figures in a chart's alternative text; the rest are in its CSV


@dataclass(frozen=True)
class Leaf:
    """A page with what surrounds it in the book: its names, and the `colophon` that says how to repeat it."""

    name: str
    say: Voice
    page: Page
    colophon: Sequence[Block]


def files(leaf: Leaf, is_free: Callable[[str], bool] = lambda _: True) -> dict[str, str]:
    """The text of each file of a leaf, by file name. A chart or table takes another name where one is not free."""
    written: dict[str, str] = {}
    stems: dict[int, str] = {}
    for usual, figure in _figures(leaf):
        stem = _free_stem(usual, is_free)
        stems[id(figure)] = stem
        if isinstance(figure, Chart):
            written[f"{stem}.svg"] = figure.svg()
        written[f"{stem}.csv"] = _csv(
            _chart_rows(figure) if isinstance(figure, Chart) else _sheet_rows(leaf.say, figure)
        )
    context = {
        "leaf": leaf,
        "page": leaf.page,
        "say": leaf.say,
        "signature": SIGNATURE,
        "stem": lambda figure: stems[id(figure)],
        "embedded": lambda chart: b64encode(written[f"{stems[id(chart)]}.svg"].encode()).decode(),
        "described": partial(_described, leaf.say),
    }
    for suffix, environment in _ENVIRONMENTS.items():
        text = environment.get_template(f"page.{suffix}.jinja").render(context)
        written[f"{leaf.name}.{suffix}"] = re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
    return written


def _free_stem(usual: str, is_free: Callable[[str], bool]) -> str:
    stems = (f"{usual}-copy-{number}" if number else usual for number in count())
    return next(stem for stem in stems if all(is_free(f"{stem}.{suffix}") for suffix in ("csv", "svg")))


def _figures(leaf: Leaf) -> Iterator[tuple[str, Chart | Sheet]]:
    """Each chart and table, with a file name made from its place on the page and never from the user's text."""
    page = leaf.page
    parts = [("answer", [page.chart, *page.opening]), *((each.anchor, each.blocks) for each in page.sections)]
    for anchor, blocks in [*parts, ("method", page.method)]:
        figures = [block for block in _unfolded(blocks) if isinstance(block, Chart | Sheet)]
        for number, figure in enumerate(figures, 1):
            yield f"{leaf.name}-{anchor}{f'-{number}' if number > 1 else ''}", figure


def _unfolded(blocks: Iterable[Block | None]) -> Iterator[Block | None]:
    for block in blocks:
        yield from _unfolded(block.blocks) if isinstance(block, Fold) else [block]


def _described(say: Voice, chart: Chart) -> str:
    """A chart in words, for those who cannot see it."""
    points = [f"{', '.join(filter(None, names))}: {chart.number(value.value)}" for *names, value in chart.points()]
    more = "…" if len(points) > _DESCRIBED else "."
    return say("described", title=chart.title, axis=chart.axis, points="; ".join(points[:_DESCRIBED]) + more)


def _chart_rows(chart: Chart) -> list[list[object]]:
    rows: list[list[object]] = [["row", "series", "value", "low", "high"]]
    return rows + [[row, series, each.value, each.low, each.high] for row, series, each in chart.points()]


def _sheet_rows(say: Voice, sheet: Sheet) -> list[list[object]]:
    """A column of estimates becomes three."""
    wide = [any(isinstance(row[place], Estimate) for row in sheet.rows) for place in range(len(sheet.columns))]
    header: list[object] = [
        name
        for heading, three in zip(_headings(sheet), wide, strict=True)
        for name in (heading, say("low", heading=heading), say("high", heading=heading))[: 3 if three else 1]
    ]
    return [header] + [
        [field for cell, three in zip(row, wide, strict=True) for field in _fields(cell)[: 3 if three else 1]]
        for row in sheet.rows
    ]


def _headings(sheet: Sheet) -> list[str]:
    """On a page a heading may lean on the one before it, as "…and wins" does. In a file each needs its own name."""
    given = [column.heading for column in sheet.columns]
    headings: list[str] = []
    for heading in given:
        headings.append(f"{headings[-1]}: {heading}" if headings and given.count(heading) > 1 else heading)
    return headings


def _fields(cell: Cell) -> tuple[object, object, object]:
    match cell:
        case Estimate():
            return cell.value, cell.low, cell.high
        case Cards():
            return " ".join(map(card_name, cell.cards)), None, None
        case Grouped():
            return f"{cell.group}: {cell.text}", None, None
        case Link():
            return cell.text, None, None
    return cell, None, None


def _csv(rows: list[list[object]]) -> str:
    def field(value: object) -> object:
        return as_text(value) if isinstance(value, str) else f"{value:.6g}" if isinstance(value, float) else value

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(field, row) for row in rows)
    return "\N{BYTE ORDER MARK}" + file.getvalue()  # without which Excel does not read UTF-8


def _printable(value: object) -> object:
    """Markup that the template itself made is of a subclass, and stays as it is."""
    return for_page(value) if type(value) is str else value


def _address(link: Link, suffix: str) -> str:
    page, mark, anchor = link.target.partition("#")
    return (page and f"{page}.{suffix}") + mark + anchor


def _environment(suffix: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=suffix == "html",
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: "Chart" if isinstance(block, Chart) else type(block).__name__,
        "address": partial(_address, suffix=suffix),
        "rank": lambda card: NUMBERS[card // 4],
        "suit": lambda card: SUITS[card % 4],
        "text": as_markdown,
        "html": as_html,
        "fenced": fenced,
    }
    return environment


_ENVIRONMENTS = {suffix: _environment(suffix) for suffix in ("html", "md")}
