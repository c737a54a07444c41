"""What all results share: JSON, text for a terminal, a table for a notebook, and a chart."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import guinote
from guinote._pickles import Pickled
from guinote.analysis.output.destinations import replacing
from guinote.analysis.output.escaping import as_html, printable
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.errors import InputError, in_english, warnings_so_far
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.files import PathLike
from guinote.engine.messages import LANGUAGES, Message, message, say, speaking, with_marks
from guinote.engine.policy.naming import Side

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from guinote.analysis.output.charts import Chart

_CHART_FORMATS = (".png", ".svg", ".pdf")
_OF_PARTNER = ("partner_holds", "partner_lacks")
_OF_RIVALS = ("next_lacks", "previous_lacks", "threats", "sure", "ruffed")  # which a partner's cards also narrow
_OF_ANYONE = (*_OF_PARTNER, *_OF_RIVALS, "next_holds", "previous_holds")


@dataclass(frozen=True)
class Summary:
    """A result as a person reads it, in plain text. The first of the `rows` is their header."""

    headline: str
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Pickled, ABC):
    """The answer of a command. It is `partial` if the run was interrupted. Its `warnings` are in English."""

    seed: int
    games: int
    rules: Rules
    _sides: tuple[Side, ...]
    _seconds: float
    partial: bool = False
    warnings: tuple[str, ...] = ()

    @abstractmethod
    def _findings(self) -> dict[str, Any]: ...

    @abstractmethod
    def _summary(self) -> Summary: ...

    @abstractmethod
    def _chart(self) -> Chart: ...

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The estimates as a table, with the columns `value`, `low` and `high`."""

    def to_dict(self) -> dict[str, Any]:
        """All that `--json` prints, which is the same in every language."""
        about = envelope(self.seed, self.games, self.rules, self._sides, self._seconds)
        with speaking(LANGUAGES[0]):
            return {**_plain(self._findings()), "partial": self.partial, **about, "warnings": list(self.warnings)}

    def plot(self, path: PathLike | None = None) -> Figure:
        """The chart of this result, also saved to `path` (.png, .svg or .pdf) if one is given."""
        return drawn(self._chart(), path)

    def _provenance(self) -> str:
        """What is needed to repeat the run."""
        return say(
            "Games: {games:,}. Rules: {rules}. Seed: {seed}.", games=self.games, rules=self.rules, seed=self.seed
        )

    def _shown(self) -> Summary:
        summary = self._summary()
        partial = message("Partial result (interrupted). {headline}", headline=summary.headline)
        headline = str(partial) if self.partial else summary.headline
        rows = [[printable(cell) for cell in row] for row in summary.rows]
        notes = (*summary.notes, *map(str, _idle_peeks(self._sides, self.rules)), self._provenance())
        return Summary(printable(headline), rows, [printable(note) for note in notes])

    def __repr__(self) -> str:
        shown = self._shown()
        return "\n\n".join(filter(None, [shown.headline, aligned(shown.rows), "\n".join(shown.notes)]))

    def _repr_html_(self) -> str:
        import pandas as pd

        shown = self._shown()
        header, *rows = ([cell.replace("  ", "\N{NO-BREAK SPACE}" * 2) for cell in row] for row in shown.rows or [[]])
        table = pd.DataFrame(rows, columns=header).fillna("").to_html(index=False, border=0) if header else ""
        notes = "<br>".join(map(as_html, shown.notes))
        # Notebooks read text between dollar signs as mathematics, except in these classes.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{as_html(shown.headline)}</strong></p>'
            f"{table}<p><small>{notes}</small></p></div>"
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the `result` of the games played until then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def envelope(seed: int, games: int, rules: Rules, sides: Iterable[Side], seconds: float) -> dict[str, Any]:
    """What every JSON result says of how it was obtained."""
    return {
        "seed": seed,
        "games": games,
        "rules": rules.to_dict(),
        "policies": [{"name": side.name, "hash": side.hash} for side in sides],
        "warnings": in_english(warnings_so_far()),
        "version": guinote.__version__,
        "timing": {"seconds": round(seconds, 3)},
    }


def chart_path(path: PathLike) -> Path:
    """`path`, if a chart can be written in the format of its suffix."""
    if Path(path).suffix.lower() not in _CHART_FORMATS:
        raise InputError(
            message(
                "{path}: a chart's file name must end in one of {suffixes:list}.", path=path, suffixes=_CHART_FORMATS
            )
        )
    return Path(path)


def drawn(chart: Chart, path: PathLike | None) -> Figure:
    """The figure of a chart, which is also saved if there is a `path`."""
    if path is not None:
        with replacing(chart_path(path)) as temporary:
            chart.save(temporary)
    return chart.figure()


def distinct_names(sides: Sequence[Side]) -> list[str]:
    """The name of each side, numbered where an earlier one has it too."""
    names: list[str] = []
    for side in sides:
        candidates = (side.name, *(f"{side.name} ({number})" for number in range(2, len(sides) + 1)))
        names.append(next(name for name in candidates if name not in names))
    return names


def frame_of(index: Sequence[str], estimates: Mapping[Any, Estimate]) -> pd.DataFrame:
    """A row for each estimate. Its key, a tuple if `index` has several names, fills the first columns."""
    import pandas as pd

    rows = [(*(key if len(index) > 1 else [key]), *each.to_dict().values()) for key, each in estimates.items()]
    return pd.DataFrame(rows, columns=[*index, "value", "low", "high"])


def with_interval(estimate: Estimate, scale: float = 1, unit: str = "", *, signed: bool = False) -> str:
    """Such as `57.31% (57.23 to 57.39)`."""
    style = _style(estimate, scale, signed)
    value, low, high = (with_marks(f"{end * scale:{style}}") for end in (estimate.value, estimate.low, estimate.high))
    return say("{value} ({low} to {high})", value=value + unit, low=low, high=high)


def rounded(estimate: Estimate, scale: float = 1, unit: str = "", *, signed: bool = False) -> str:
    """The value alone, with as many decimals as its interval deserves."""
    return with_marks(f"{estimate.value * scale:{_style(estimate, scale, signed)}}") + unit


def _style(estimate: Estimate, scale: float, signed: bool) -> str:
    decimals = math.ceil(-math.log10(max(estimate.half_width * scale, 1e-9) / 3))
    return f"{'+' if signed else ''}z.{min(max(decimals, 0), 4)}f"


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value.to_dict()
    if isinstance(value, Message):
        return str(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def aligned(rows: Sequence[Sequence[str]], *, figures: bool = True) -> str:
    """Rows in columns. Of `figures`, all but the first column stand to the right."""
    from rich.cells import cell_len  # its tables take longer to import than most commands take to play

    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return space + cell if figures and column else cell + space

    return "\n".join(("   " if figures else "  ").join(starmap(padded, enumerate(row))).rstrip() for row in rows)


def _idle_peeks(sides: Iterable[Side], rules: Rules) -> list[Message]:
    """A note for each policy that is shown cards which it cannot use, lest its result pass for their worth."""
    from guinote.engine.players.kinds import player_of

    notes = {}
    policies = (policy for side in sides for policy in side.policies)
    for player in (player_of(policy) for policy in policies if policy._strategy.mind.peek != "none"):
        name, peek = player.policy.name, player.strategy.mind.peek
        if peek == "partner" and rules.players == 2:
            notes[name] = message("{name} has no partner to peek at, with two players.", name=name)
        elif not player.follows_rules:
            continue
        elif all(map(player.blind_to, _OF_ANYONE if peek == "all" else _OF_PARTNER + _OF_RIVALS)):
            notes[name] = message(
                "The rules of {name} cannot use what they see: none reads a word that peeking changes. A policy "
                "that searches does use it.",
                name=name,
            )
        elif peek == "partner" and all(map(player.blind_to, _OF_PARTNER)):
            notes[name] = message(
                "The rules of {name} cannot use what they see, but to rule those cards out for the rivals: none "
                "reads {words:or}. So this is not what seeing the partner's hand is worth; search:peek=partner "
                "measures that.",
                name=name,
                words=_OF_PARTNER,
            )
    return list(notes.values())
