"""Turns a page into files: HTML that stands alone, and Markdown with its charts and tables beside it."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from guinote.analysis.output.charts import TALLEST, Chart, styled
from guinote.analysis.output.escaping import as_html, as_markdown, as_text, fenced, for_page
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.cards import NUMBERS, SUITS, card_name
from guinote.reports.render.page import Block, Cards, Cell, Fold, Grouped, Link, Page, Sheet
from guinote.reports.render.voice import Voice

SIGNATURE = "Written by guinote report"  # near the top of each page
_DESCRIBED = 16  # figures in a chart's alternative text; the rest are in its CSV


@dataclass(frozen=True)
class Leaf:
    """A page with what surrounds it in the book: its names, and the `colophon` that says how to repeat it.

    `tabs` names the tables that it has a page for, by the `ending` of that page's files. The reports that are
    `switching` have such pages too, so a link to one stays at the reader's table.
    """

    name: str
    say: Voice
    page: Page
    colophon: Sequence[Block]
    ending: str = ""
    tabs: Mapping[str, str] = field(default_factory=dict)
    switching: Collection[str] = ()

    def address(self, target: str, suffix: str) -> str:
        page, mark, anchor = target.partition("#")
        if page and "." not in page:
            page = f"{page}{self.ending if page in self.switching else ''}.{suffix}"
        return page + mark + anchor


def files(leaf: Leaf, is_free: Callable[[str], bool] = lambda _: True) -> dict[str, str | bytes]:
    """The content of each file of a leaf, by file name. A chart or table takes another name where one is not free."""
    written: dict[str, str | bytes] = dict(leaf.page.files or {})
    embedded: dict[int, str] = {}
    stems: dict[int, str] = {}
    for usual, figure in _figures(leaf):
        stem = _free_stem(usual, is_free)
        stems[id(figure)] = stem
        if isinstance(figure, Chart):
            written[f"{stem}.svg"] = svg = figure.svg(drawn := figure.figure())
            written[f"{stem}.png"], embedded[id(figure)] = _png(drawn), b64encode(svg.encode()).decode()
        written[f"{stem}.csv"] = _csv(
            _chart_rows(figure) if isinstance(figure, Chart) else _sheet_rows(leaf.say, figure)
        )
    context = {
        "leaf": leaf,
        "page": leaf.page,
        "say": leaf.say,
        "signature": SIGNATURE,
        "stem": lambda figure: stems[id(figure)],
        "embedded": lambda chart: embedded[id(chart)],
        "title": leaf.page.title or leaf.say("question"),
        "described": partial(_described, leaf.say),
    }
    for suffix, environment in _ENVIRONMENTS.items():
        text = environment.get_template(f"page.{suffix}.jinja").render(context)
        written[f"{leaf.name}{leaf.ending}.{suffix}"] = re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
    return written


def _free_stem(usual: str, is_free: Callable[[str], bool]) -> str:
    stems = (f"{usual}-copy-{number}" if number else usual for number in count())
    return next(stem for stem in stems if all(is_free(f"{stem}.{suffix}") for suffix in ("csv", "svg", "png")))


def _figures(leaf: Leaf) -> Iterator[tuple[str, Chart | Sheet]]:
    """Each chart and table, with a file name made from its place on the page and never from the user's text."""
    page = leaf.page
    parts = [("answer", [page.chart, *page.opening]), *((each.anchor, each.blocks) for each in page.sections)]
    for anchor, blocks in [*parts, ("method", page.method)]:
        yield from _numbered(f"{leaf.name}{leaf.ending}-{anchor}", blocks)


def _numbered(stem: str, blocks: Iterable[Block | None]) -> Iterator[tuple[str, Chart | Sheet]]:
    figures = [block for block in _unfolded(blocks) if isinstance(block, Chart | Sheet)]
    for number, figure in enumerate(figures, 1):
        yield f"{stem}-{number}" if number > 1 else stem, figure
        for row, detail in enumerate(figure.details if isinstance(figure, Sheet) else (), 1):
            yield from _numbered(f"{stem}-{number}-row-{row}", detail.blocks)


def _unfolded(blocks: Iterable[Block | None]) -> Iterator[Block | None]:
    for block in blocks:
        yield from _unfolded(block.blocks) if isinstance(block, Fold) else [block]


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    with styled():
        figure.savefig(file, format="png", dpi=min(figure.dpi, TALLEST / figure.get_figheight()))
    return file.getvalue()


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
        [part for cell, three in zip(row, wide, strict=True) for part in _fields(cell)[: 3 if three else 1]]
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
    def cell(value: object) -> object:
        return as_text(value) if isinstance(value, str) else f"{value:.6g}" if isinstance(value, float) else value

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return "\N{BYTE ORDER MARK}" + file.getvalue()  # without which Excel does not read UTF-8


def _printable(value: object) -> object:
    """Markup that the template itself made is of a subclass, and stays as it is."""
    return for_page(value) if type(value) is str else value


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
        "rank": lambda card: NUMBERS[card // 4],
        "suit": lambda card: SUITS[card % 4],
        "text": as_markdown,
        "html": as_html,
        "fenced": fenced,
    }
    return environment


_ENVIRONMENTS = {suffix: _environment(suffix) for suffix in ("html", "md")}
