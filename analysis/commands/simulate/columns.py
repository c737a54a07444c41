"""`--column` and `--when`: expressions that add columns to the rows of cards played, or choose among the rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from guinote.analysis.commands.simulate.rows import PLAY_COLUMNS
from guinote.engine import limits
from guinote.engine.errors import InputError, quoted
from guinote.engine.messages import message
from guinote.engine.queries.expressions import NO_CANTE, Expression, checked, condition

ColumnsLike = Mapping[str, Any] | Iterable[str] | None

_NAMED = re.compile(r"(?P<name>[^=<>!]*)=(?!=)(?P<text>.*)", re.DOTALL)


class Asked(NamedTuple):
    """The columns to add, by name, and which rows to keep."""

    columns: dict[str, Expression]
    when: Expression | None

    def __bool__(self) -> bool:
        return bool(self.columns) or self.when is not None

    def about(self) -> dict[str, Any]:
        """As it was written, with no key for what was not given."""
        columns = {name: each.text for name, each in self.columns.items()}
        return {key: value for key, value in [("columns", columns), ("when", self.when and self.when.text)] if value}


def asked(columns: ColumnsLike, when: object) -> Asked:
    """`columns` has expressions by name, or else texts as `--column` takes them."""
    found: dict[str, Expression] = {}
    for name, text in _named(columns):
        if len(found) == limits.COLUMNS:
            raise InputError(
                message(
                    "There are more than {most} added columns. Export fewer at a time: a seed gives the same rows.",
                    most=limits.COLUMNS,
                )
            )
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= limits.NAME_LENGTH):
            raise InputError(
                message(
                    "{name} cannot be a column's name. Give one line of text, of at most {most} characters.",
                    name=quoted(name),
                    most=limits.NAME_LENGTH,
                )
            )
        if name in found or name in PLAY_COLUMNS:
            raise InputError(
                message("There is already a column {name}. Choose another name, as in NAME=EXPR.", name=quoted(name))
            )
        where = message("column {name}", name=quoted(name))
        found[name] = checked(text, where, None).without(["cante"], NO_CANTE)
    return Asked(found, None if when is None else condition(when, "when"))


def _named(columns: ColumnsLike) -> Iterator[tuple[object, object]]:
    if isinstance(columns, Mapping):
        yield from columns.items()
        return
    for text in () if columns is None else [columns] if _is_single(columns) else columns:
        if isinstance(text, str) and (match := _NAMED.fullmatch(text)):
            yield match["name"].strip(), match["text"].strip()
        elif isinstance(text, str) and text.strip().isidentifier():
            yield text.strip(), text
        else:
            raise InputError(
                message(
                    "{given} is not a column. Write NAME=EXPR, as in 'held=count(hand & trumps)', or one word alone, "
                    "as in 'hand'.",
                    given=quoted(text),
                )
            )


def _is_single(columns: object) -> bool:
    return isinstance(columns, str) or not isinstance(columns, Iterable)
