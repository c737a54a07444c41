"""Where the most is lost over many reviewed games."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.commands.review.result import MARKS, Decision, Review
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate, critical
from guinote.engine.errors import InputError
from guinote.engine.messages import message, say

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_STAGES = ("drawing", "last_draw", "arrastre", "vueltas", "declarations")
_TURNS = ("leads", "follows")
_PARTS = ("all", *_STAGES, *_TURNS)


def _parts_of(choice: Decision) -> tuple[str, ...]:
    return ("all", "declarations") if choice.declaration else ("all", choice.stage, _TURNS[not choice.leads])


class Tally:
    """Sums over games, so that a file of any length is summed up in flat memory."""

    def __init__(self, reviews: Iterable[Review] = ()) -> None:
        self.games = 0
        self._seen: Counter[int] = Counter()  # by side, as are the rest
        self._sums: dict[int, Counter[str]] = defaultdict(Counter)
        self._squares: dict[int, Counter[str]] = defaultdict(Counter)
        self._marks: dict[int, Counter[str | None]] = defaultdict(Counter)
        self._seats: set[int] = set()
        self._seconds = 0.0
        for review in reviews:
            self.add(review)

    def add(self, review: Review) -> None:
        self.games, self.last, self._seconds = self.games + 1, review, self._seconds + review._seconds
        self._seats.update(review._seats)
        for side in {seat % 2 for seat in review._seats}:
            costs: dict[str, Any] = Counter()
            for choice in (each for each in review._choices if each.seat % 2 == side):
                costs.update(dict.fromkeys(_parts_of(choice), choice.cost.value))
                self._marks[side][choice.mark] += 1
            self._seen[side] += 1
            self._sums[side].update(costs)
            self._squares[side].update({part: cost**2 for part, cost in costs.items()})

    def _cost(self, side: int, part: str) -> Estimate:
        games = self._seen[side]
        mean = self._sums[side][part] / games
        variance = max(self._squares[side][part] / games - mean**2, 0) / (games - 1) if games > 1 else 1
        half = critical(games) * variance**0.5
        return Estimate(mean, mean - half, mean + half)

    def habits(self) -> Habits:
        if not self.games:
            raise InputError(message("review.no_games"))
        sides = sorted(self._seen)
        return Habits(
            costs={side: {part: self._cost(side, part) for part in _PARTS} for side in sides},
            marks={side: {mark: self._marks[side][mark] for mark in MARKS} for side in sides},
            choices={side: self._marks[side].total() for side in sides},
            seed=self.last.seed,
            games=self.games,
            rules=self.last.rules,
            _seats=tuple(sorted(self._seats)),
            _sides=self.last._sides,
            _seconds=self._seconds,
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Habits(Result):
    """For the reviewed seats of each side: the `costs` a game in each part of the game, and how many `marks`."""

    costs: dict[int, dict[str, Estimate]]
    marks: dict[int, dict[str, int]]
    choices: dict[int, int]
    _seats: tuple[int, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each side and part of the game."""
        costs = {(side, part): cost for side, parts in self.costs.items() for part, cost in parts.items()}
        return frame_of(["side", "part"], costs)

    def _findings(self) -> dict[str, Any]:
        return {"costs": self.costs, "marks": self.marks, "choices": self.choices}

    def _who(self, side: int) -> str:
        seats = [seat for seat in self._seats if seat % 2 == side]
        return say("records.seat", number=seats[0]) if len(seats) == 1 else say("story.side", side=side)

    def _headline(self) -> str:
        losses = []
        for side, costs in self.costs.items():
            where = message(f"review.in.{max(_STAGES, key=lambda stage: costs[stage].value)}")
            losses.append(message("review.loses", who=self._who(side), points=rounded(costs["all"], 100), where=where))
        return say("review.habits", count=self.games, losses=losses)

    def _summary(self) -> Summary:
        header = [say("review.column.part"), *map(self._who, self.costs)]
        rows = [
            [say(f"review.part.{part}"), *(with_interval(costs[part], 100) for costs in self.costs.values())]
            for part in _PARTS
        ]
        notes = [
            say("review.marks", who=self._who(side), choices=self.choices[side], **marks)
            for side, marks in self.marks.items()
        ]
        return Summary(self._headline(), [header, *rows], notes)

    def _provenance(self) -> str:
        return say("review.habits_provenance", policy=self._sides[0].name, seed=self.seed)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {
            say(f"review.part.{part}"): {self._who(side): costs[part] for side, costs in self.costs.items()}
            for part in _PARTS
        }
        return Forest(self._headline(), say("review.habits_axis"), rows, reference=0)


class Reviews(list[Review]):
    """The review of each game. It prints as its `summary`."""

    @property
    def summary(self) -> Habits:
        """Where the most is lost."""
        return Tally(self).habits()

    def __repr__(self) -> str:
        return repr(self.summary) if len(self) > 1 else repr(self[0]) if self else "[]"
