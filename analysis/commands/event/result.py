"""The result of `event`, as data, text, a table and a chart."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from guinote.analysis.output.results import Result, Summary, frame_of, with_interval
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import message, plural, say, with_marks

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.experiments.units import Unit
    from guinote.analysis.output.charts import Chart

FORMAT_NAMES = {
    "knockout": message("knockout"),
    "double-knockout": message("double knockout"),
    "swiss": plural("Swiss ({count} round)", "Swiss ({count} rounds)"),
    "league": message("league"),
}
_TIES = {
    "game": message("{format} of single games"),
    "coto": message("{format} of cotos"),
    "match": message("{format} of matches"),
}
_MEASURES = ("best_wins", "best_in_top_four", "games", "games_p90")


class Plan(NamedTuple):
    """An event to simulate: its format, the most rounds that it takes, and what each tie is played to."""

    format: str
    rounds: int
    unit: Unit

    def __str__(self) -> str:
        return f"swiss:{self.rounds}" if self.format == "swiss" else self.format


@dataclass(frozen=True)
class Format:
    """How the best pair fares in so many simulated `events`, and how many `games` long they are."""

    format: str
    unit: Unit
    best_wins: Estimate
    best_in_top_four: Estimate
    rounds: int
    games: Estimate
    games_p90: Estimate
    events: int

    @property
    def _name(self) -> str:
        return str(FORMAT_NAMES[self.format.partition(":")[0]](count=self.rounds))

    def __str__(self) -> str:
        return str(_TIES[self.unit](format=self._name))


@dataclass(frozen=True, kw_only=True, repr=False)
class Event(Result):
    """What each of the `formats` does for the `best` of so many `pairs`. `games` were played for each pairing."""

    formats: tuple[Format, ...]
    pairs: int
    best: str
    _is_spread: bool
    _is_best_clear: bool

    def to_frame(self) -> pd.DataFrame:
        """A row for each format, unit and measure, with the format's `rounds`."""
        rows = {(each.format, each.unit, name): getattr(each, name) for each in self.formats for name in _MEASURES}
        frame = frame_of(["format", "unit", "measure"], rows)
        return frame.assign(rounds=[each.rounds for each in self.formats for _ in _MEASURES])

    def _findings(self) -> dict[str, Any]:
        formats = [{field.name: getattr(each, field.name) for field in fields(each)} for each in self.formats]
        return {"formats": formats, "pairs": self.pairs, "best": self.best}

    def _headline(self) -> str:
        field = message("The best of {n} pairs") if self.rules.players == 4 else message("The best of {n} players")
        *others, surest = sorted(self.formats, key=lambda each: each.best_wins.value)
        shortest = min(others or [surest], key=lambda each: each.games.value)
        start = say("{who} wins {rate:.0%} of the time in a {format}", who=field(n=self.pairs), **_quoted(shortest))
        if not others:
            return f"{start}."
        return say("{start}, and {rate:.0%} in a {format}.", start=start, **_quoted(surest))

    def _summary(self) -> Summary:
        header = ["", say("the best wins"), say("top four"), say("rounds"), say("games long"), say("9 in 10")]
        rows = [
            [
                str(each),
                with_interval(each.best_wins, 100, "%"),
                with_marks(f"{each.best_in_top_four.value:.0%}"),
                str(each.rounds),
                *(with_marks(f"{length.value:,.0f}") for length in (each.games, each.games_p90)),
            ]
            for each in self.formats
        ]
        notes = [
            self._field(),
            say("If all played alike, each would win {rate:.1%} of the time.", rate=1 / self.pairs),
            say("A round is as long as its slowest table. Nine events in ten end within the games of the last column."),
        ]
        return Summary(self._headline(), [header, *rows], notes)

    def _field(self) -> str:
        if self._is_spread:
            return say("The field is spread evenly in rating from {low} to {high}.", **self._extremes())
        if self._is_best_clear:
            return say("The best is {name}.", name=self.best)
        return say("The best is taken to be {name}, though it is not clearly above the next.", name=self.best)

    def _extremes(self) -> dict[str, str]:
        return {"high": self.best, "low": next(each.name for each in self._sides if each.name != self.best)}

    def _provenance(self) -> str:
        return say(
            "Games for each pairing: {games:,}. Events of each kind: {events:,} or more. Rules: {rules}. Seed: {seed}.",
            games=self.games,
            events=min(each.events for each in self.formats),
            rules=self.rules,
            seed=self.seed,
        )

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Lines

        series: dict[str, dict[float, Estimate]] = {}
        for each in sorted(self.formats, key=lambda each: each.games.value):
            series.setdefault(each._name, {})[each.games.value] = each.best_wins
        units = [_POINTS[unit] for unit in _POINTS if any(each.unit == unit for each in self.formats)]
        return Lines(
            self._headline(),
            say("Events won by the best, with ties of {units:and}. The grey line is luck alone.", units=units),
            say("Length of the event, in games"),
            series,
            tick=lambda rate: with_marks(f"{rate:.0%}"),
            reference=1 / self.pairs,
            log_x=True,
        )


_POINTS = {"game": message("a game"), "coto": message("a coto"), "match": message("a match")}


def _quoted(found: Format) -> dict[str, object]:
    return {"rate": found.best_wins.value, "format": found}
