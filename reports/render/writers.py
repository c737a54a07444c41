"""Turns a page into files: HTML that stands alone, and Markdown with its charts and tables beside it."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from guinote.analysis.output.charts import Chart
from guinote.analysis.output.escaping import as_text
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.cards import NUMBERS, SUITS, card_name
from guinote.reports.render.folder import SIGNATURE
from guinote.reports.render.page import Block, Cards, Cell, Fold, Grouped, Link, Page, Sheet
from guinote.reports.render.voice import Voice

_DESCRIBED = 16  # figures in a chart's alternative text; the rest are in its CSV


@dataclass(frozen=True)
class Leaf:
    """A page with what surrounds it in the book: its names, and the `colophon` that says how to repeat it."""

    name: str
    say: Voice
    page: Page
    colophon: Sequence[Block]


def files(leaf: Leaf) -> dict[str, str]:
    """The text of each file of a leaf, by file name."""
    written: dict[str, str] = {}
    stems: dict[int, str] = {}
    for stem, figure in _figures(leaf):
        stems[id(figure)] = stem
        if isinstance(figure, Chart):
            written[f"{stem}.svg"] = figure.svg()
        written[f"{stem}.csv"] = _csv(_chart_rows(figure) if isinstance(figure, Chart) else _sheet_rows(figure))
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


def _sheet_rows(sheet: Sheet) -> list[list[object]]:
    """A column of estimates becomes three."""
    wide = [any(isinstance(row[place], Estimate) for row in sheet.rows) for place in range(len(sheet.columns))]
    header: list[object] = [
        column.heading + end
        for column, three in zip(sheet.columns, wide, strict=True)
        for end in (("", " (low)", " (high)") if three else ("",))
    ]
    return [header] + [
        [field for cell, three in zip(row, wide, strict=True) for field in _fields(cell)[: 3 if three else 1]]
        for row in sheet.rows
    ]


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
    return file.getvalue()


def _markdown(text: str) -> str:
    """`text` as Markdown that shows just that, on one line."""
    text = re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", " ".join(str(_printable(text)).split()))
    text = re.sub(r"^(\d*)([-+=.)])(?=[-=\s]|$)", r"\1\\\2", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _fenced(code: str) -> str:
    """A block of code, in a fence longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code.strip()}\n{fence}"


def _printable(value: object) -> object:
    """Control characters, and those that turn the direction of the text, become spaces."""
    if type(value) is not str:
        return value
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]", " ", value)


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
        "text": _markdown,
        "fenced": _fenced,
    }
    return environment


_ENVIRONMENTS = {suffix: _environment(suffix) for suffix in ("html", "md")}
