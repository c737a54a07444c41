"""A page of the book as data. All its strings are plain text: the writers escape them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from guinote.analysis.output.charts import Chart
from guinote.analysis.stats.estimates import Estimate

Unit = str  # a key of `voice.UNITS`


@dataclass(frozen=True)
class Cards:
    """Real cards, drawn as cards. The `marked` ones stand out."""

    cards: Sequence[int]
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Link:
    """A link to an anchor ("#luck"), a page ("cantar"), both ("cantar#choice") or a file ("mine.toml")."""

    text: str
    target: str


@dataclass(frozen=True)
class Grouped:
    """The first cell of a row that stands under a heading, with the other rows of its `group`."""

    group: str
    text: str


Inline = str | Cards | Link
Cell = Inline | Grouped | Estimate | float | None


@dataclass(frozen=True)
class Column:
    """A column's heading, and how its numbers are written."""

    heading: str
    unit: Unit | None = None


@dataclass(frozen=True)
class Sheet:
    """A table, which is also saved as CSV. A phone has room for a column of text and three or four of numbers.

    With `details`, one for each row, a row opens on its own, and its text stands above its numbers.
    """

    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    details: Sequence["Fold"] = ()


@dataclass(frozen=True)
class Code:
    """A command, or the text of a file."""

    text: str


@dataclass(frozen=True)
class Term:
    """A word or phrase that stands out, and what there is to say of it."""

    word: str
    meaning: Sequence[Inline]


@dataclass(frozen=True)
class Fold:
    """Detail that stays closed until it is wanted, or linked to."""

    summary: str
    blocks: Sequence["Block"]
    anchor: str = ""


Block = Inline | tuple[Inline, ...] | Chart | Sheet | Code | Term | Fold  # inlines make a paragraph


@dataclass(frozen=True)
class Section:
    """One part of a question."""

    anchor: str
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Habit:
    """Something that a player can do, for the index's list. `fragment` is the piece of a policy that does it."""

    advice: str
    name: str
    fragment: Mapping[str, object]
    anchor: str


@dataclass(frozen=True)
class Stake:
    """What something is worth to a side, for the index's first table. `note` says what it is set against."""

    name: str
    a_game: Estimate
    when_it_arises: Estimate
    arises: Estimate  # the share of games
    note: str


@dataclass(frozen=True, kw_only=True)
class Page:
    """What a report has to say, in the order in which it is read."""

    answer: str
    chart: Chart | None
    opening: Sequence[Block] = ()
    sections: Sequence[Section] = ()
    method: Sequence[Block] = ()
    headlines: Mapping[str, Estimate] = field(default_factory=dict)  # for JSON: the names never change
    habits: Sequence[Habit] = ()
    stakes: Sequence[Stake] = ()
    glance: Chart | None = None  # for the index
    title: str = ""  # if it is not the report's own question
    files: Mapping[str, str] | None = None  # that it links to, by name
