"""What commands print, and the statuses with which they end."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, TextIO, TypeVar

from guinote.analysis.output.destinations import replacing
from guinote.analysis.output.escaping import for_terminal
from guinote.analysis.output.results import chart_path
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.messages import Text, say

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Printable(Protocol):
    """A result, which `str` turns into text."""

    def to_dict(self) -> dict[str, Any]: ...


T = TypeVar("T", bound=Printable)


@dataclass
class Terminal:
    """Where one command's results go, the flags that are no argument of its function, and its exit `status`.

    `changes` are those of --set and --players. `rules` are those of --rules, with those changes, if it was given.
    """

    out: TextIO
    as_json: bool = False
    plot: str | None = None
    rules: Rules | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    status: int = 0

    @property
    def options(self) -> dict[str, Any]:
        """The options that the flags put in place of a record's own: with --rules, all of them."""
        return dict(self.changes) if self.rules is None else self.rules.to_dict()

    def print(self, text: object) -> None:
        """Print text that may hold the user's own, with nothing in it that a terminal would obey."""
        print(for_terminal(str(text).rstrip("\n")), file=self.out)

    def print_json(self, value: object, *, one_line: bool = False) -> None:
        """Print JSON in ASCII, which any terminal and locale can carry."""
        print(json.dumps(value, indent=None if one_line else 2, allow_nan=False), file=self.out)

    def print_result(self, result: Printable) -> None:
        """If an interruption cut it short, the command ends as interrupted."""
        if self.as_json:
            self.print_json(result.to_dict())
        else:
            self.print(result)
        if getattr(result, "partial", False):
            self.status = INTERRUPTED

    def print_each(self, outcomes: Iterable[tuple[Text, T | InputError]], text: Callable[[T, str], str]) -> None:
        """Print the answer for each record as it comes, or why it or its file is refused."""
        try:
            for where, outcome in outcomes:
                if isinstance(outcome, InputError):
                    self.refuse(outcome)
                elif self.as_json:
                    self.print_json(outcome.to_dict(), one_line=True)
                else:
                    self.print(text(outcome, str(where)))
        except InputError as error:
            self.refuse(error)

    def refuse(self, problem: object) -> None:
        """Print an error. The command goes on, and ends as on bad input."""
        print_error(problem)
        self.status = self.status or BAD_INPUT

    @contextmanager
    def plotting(self) -> Iterator[Callable[[Any], None]]:
        """Yield a function that draws a result, if --plot was given. A bad file is refused at once."""
        if self.plot is None:
            yield lambda _: None
            return
        with replacing(chart_path(self.plot)) as temporary:
            yield lambda result: result._chart().save(temporary)


def print_error(text: object) -> None:
    print_aside(say("Error: {text}", text=text))


def print_warning(text: object) -> None:
    print_aside(say("Warning: {text}", text=text))


def print_aside(text: object) -> None:
    """Print to the standard error, where it does not mix with the result."""
    with suppress(OSError):
        print(for_terminal(str(text)), file=sys.stderr)
