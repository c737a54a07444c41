"""Where the most is lost over many reviewed games."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from guinote._pickles import FORMAT, Form, restore
from guinote.analysis.commands.review.result import MARKS, Decision, Review
from guinote.analysis.output.results import Result, Summary, frame_of
from guinote.analysis.stats.estimates import Estimate, critical
from guinote.engine.errors import InputError
from guinote.engine.messages import in_context, message, plural, say

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_STAGES = ("drawing", "last_draw", "arrastre", "vueltas", "declarations")
_TURNS = ("leads", "follows")
_PARTS = ("all", *_STAGES, *_TURNS)
Whose = int | Literal["player"]

_IN_STAGE = {
    "drawing": message("before the last draw"),
    "last_draw": message("at the last draw"),
    "arrastre": message("in the arrastre"),
    "vueltas": message("in the vueltas"),
    "declarations": message("by not singing or swapping"),
}
_PART_NAMES = {
    "all": message("in all"),
    "drawing": message("first deal, before the last draw"),
    "last_draw": message("first deal, the last draw"),
    "arrastre": message("first deal, the arrastre"),
    "vueltas": message("the vueltas"),
    "declarations": message("cantes and swaps passed over"),
    "leads": message("of the cards: leading"),
    "follows": message("of the cards: following"),
}


def _parts_of(choice: Decision) -> tuple[str, ...]:
    return ("all", "declarations") if choice.declaration else ("all", choice.stage, _TURNS[not choice.leads])


def _points(chance: float) -> str:
    return say("{points:z.1f}", points=100 * chance)


def _with_interval(cost: Estimate) -> str:
    """A part in which nothing was ever lost has no interval to show."""
    value, low, high = map(_points, (cost.value, cost.low, cost.high))
    return say("{value} ({low} to {high})", value=value, low=low, high=high) if cost.half_width else value


class _Account:
    """The sums over the games of one side, or of one player."""

    def __init__(self) -> None:
        self.games = 0
        self.marks: Counter[str | None] = Counter()
        self._sums, self._squares = dict.fromkeys(_PARTS, 0.0), dict.fromkeys(_PARTS, 0.0)

    def add(self, choices: list[Decision]) -> None:
        self.games += 1
        self.marks.update(choice.mark for choice in choices)
        for part in _PARTS:
            cost = sum(choice.cost.value for choice in choices if part in _parts_of(choice))
            self._sums[part] += cost
            self._squares[part] += cost**2

    def cost(self, part: str) -> Estimate:
        mean = self._sums[part] / self.games
        variance = max(self._squares[part] / self.games - mean**2, 0) / (self.games - 1) if self.games > 1 else 1
        half = critical(self.games) * variance**0.5
        return Estimate(mean, mean - half, mean + half)


class Tally:
    """Sums over games, so that a file of any length is summed up in flat memory."""

    def __init__(self, reviews: Iterable[Review] = ()) -> None:
        self.games = 0
        self._sides: dict[int, _Account] = defaultdict(_Account)
        self._player = _Account()
        self._seats: set[int] = set()
        self._seconds = 0.0
        for review in reviews:
            self.add(review)

    def add(self, review: Review) -> None:
        self.games, self.last, self._seconds = self.games + 1, review, self._seconds + review._seconds
        self._seats.update(review._seats)
        for side in {seat % 2 for seat in review._seats}:
            self._sides[side].add([each for each in review._choices if each.seat % 2 == side])
        if len(review._seats) == 1:
            self._player.add(review._choices)

    def habits(self) -> Habits:
        """Typed games are one player's, whichever seat that player had in each."""
        if not self.games:
            raise InputError(message("there are no games to sum up."))
        accounts: dict[Whose, _Account] = {side: self._sides[side] for side in sorted(self._sides)}
        if self._player.games == self.games and len(self._seats) > 1:
            accounts = {"player": self._player}
        return Habits(
            costs={who: {part: account.cost(part) for part in _PARTS} for who, account in accounts.items()},
            marks={who: {mark: account.marks[mark] for mark in MARKS} for who, account in accounts.items()},
            choices={who: account.marks.total() for who, account in accounts.items()},
            seed=self.last.seed,
            games=self.games,
            rules=self.last.rules,
            _seats=tuple(sorted(self._seats)),
            _sides=self.last._sides,
            _seconds=self._seconds,
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Habits(Result):
    """For the reviewed seats of each side: the `costs` a game in each part of the game, and how many `marks`.

    Games reviewed for one seat each, and not always the same one, are summed up under "player".
    """

    costs: dict[Whose, dict[str, Estimate]]
    marks: dict[Whose, dict[str, int]]
    choices: dict[Whose, int]
    _seats: tuple[int, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each side and part of the game."""
        costs = {(side, part): cost for side, parts in self.costs.items() for part, cost in parts.items()}
        return frame_of(["side", "part"], costs)

    def _findings(self) -> dict[str, Any]:
        return {"costs": self.costs, "marks": self.marks, "choices": self.choices}

    def _who(self, side: Whose) -> str:
        if side == "player":
            return say("the player")
        seats = [seat for seat in self._seats if seat % 2 == side]
        return say("seat {number}", number=seats[0]) if len(seats) == 1 else say("side {side}", side=side)

    def _headline(self) -> str:
        losses = []
        for side, costs in self.costs.items():
            where = _IN_STAGE[max(_STAGES, key=lambda stage: costs[stage].value)]
            losses.append(
                message(
                    "{who} gives away {points} points of chance a game (the most {where})",
                    who=self._who(side),
                    points=_points(costs["all"].value),
                    where=where,
                )
            )
        return str(
            plural("In one game, {losses:and}.", "In {count:,} games, {losses:and}.", count=self.games, losses=losses)
        )

    def _summary(self) -> Summary:
        header = [str(in_context("column", "given away a game")), *map(self._who, self.costs)]
        rows = [
            [str(_PART_NAMES[part]), *(_with_interval(costs[part]) for costs in self.costs.values())] for part in _PARTS
        ]
        notes = [
            say(
                "Of the {choices:,} choices of {who}: blunders {blunder}, mistakes {mistake}, inaccuracies "
                "{inaccuracy}.",
                who=self._who(side),
                choices=self.choices[side],
                **marks,
            )
            for side, marks in self.marks.items()
        ]
        return Summary(self._headline(), [header, *rows], notes)

    def _provenance(self) -> str:
        return say(
            "Points of chance of winning, with 95% intervals over the games. Judged by {policy}. Seed: {seed}.",
            policy=self._sides[0].name,
            seed=self.seed,
        )

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {
            str(_PART_NAMES[part]): {self._who(side): costs[part] for side, costs in self.costs.items()}
            for part in _PARTS
        }
        return Forest(
            self._headline(), say("Chance of winning given away in a game"), rows, reference=0, tick="{:z.0%}".format
        )


class Reviews(list[Review]):
    """The review of each game. It prints as its `summary`."""

    @property
    def summary(self) -> Habits:
        """Where the most is lost."""
        return Tally(self).habits()

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (FORMAT, "guinote:Reviews", {"reviews": list(self)})

    @classmethod
    def _from_form(cls, form: Form) -> Reviews:
        return cls(form["reviews"])

    def __repr__(self) -> str:
        return repr(self.summary) if len(self) > 1 else repr(self[0]) if self else "[]"
