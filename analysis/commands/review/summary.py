"""Where the most is lost over many reviewed games, and at what level one person plays."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from guinote._pickles import FORMAT, Form, restore
from guinote.analysis.commands.review.result import COLUMNS, MARKS, Decision, Review
from guinote.analysis.output.results import Result, Summary, frame_of
from guinote.analysis.stats.estimates import Estimate, critical, reach
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.messages import in_context, message, plural, say

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

Whose = int | Literal["player"]

_IN_STAGE = {
    "drawing": message("before the last draw"),
    "last_draw": message("at the last draw"),
    "arrastre": message("in the arrastre"),
    "vueltas": message("in the vueltas"),
    "declarations": message("by not singing or swapping"),
}
_PARTS = {
    "all": message("in all"),
    "drawing": message("first deal, before the last draw"),
    "last_draw": message("first deal, the last draw"),
    "arrastre": message("first deal, the arrastre"),
    "vueltas": message("the vueltas"),
    "declarations": message("cantes and swaps passed over"),
    "leads": message("of the cards: leading"),
    "follows": message("of the cards: following"),
}
_NO_WHOLE_GAME = message("there are no whole games to sum up.")


@dataclass
class _Mean:
    """Of a chance given away in each game."""

    games: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, loss: float) -> None:
        self.games, self.total, self.squares = self.games + 1, self.total + loss, self.squares + loss**2

    @property
    def value(self) -> float:
        return self.total / self.games

    @property
    def margin(self) -> float:
        spread = max(self.squares / self.games - self.value**2, 0) ** 0.5 if self.games > 1 else 1
        step = max(spread, MARKS["inaccuracy"]) / self.games
        return reach(spread**2 / max(self.games - 1, 1), step, critical(self.games))

    @property
    def estimate(self) -> Estimate:
        """Nobody gives away less than nothing, or more than the game."""
        mean, margin = self.value, self.margin
        return Estimate(mean, max(mean - margin, min(mean, 0.0)), min(mean + margin, max(mean, 1.0)))


@dataclass(frozen=True)
class Level:
    """A person's `loss` a game. `marks` has that of some bundled players in the same turns, and `like` is the nearest.

    The games are too few to tell the person from the others in `also_like`.
    """

    loss: Estimate
    marks: dict[str, Estimate]
    like: str
    also_like: list[str]


class _LevelSums:
    def __init__(self) -> None:
        self._own, self._peers, self._gaps = _Mean(), defaultdict[str, _Mean](_Mean), defaultdict[str, _Mean](_Mean)

    def add(self, loss: float, peers: Mapping[str, float]) -> None:
        self._own.add(loss)
        for name, theirs in peers.items():
            self._peers[name].add(theirs)
            self._gaps[name].add(loss - theirs)

    def level(self) -> Level | None:
        if not self._peers:
            return None
        like, *others = sorted(self._gaps, key=lambda name: abs(self._gaps[name].value))
        close = [name for name in others if abs(self._gaps[name].value) < self._gaps[name].margin]
        return Level(self._own.estimate, {name: mean.estimate for name, mean in self._peers.items()}, like, close)


def level_of(games: Iterable[tuple[float, Mapping[str, float]]]) -> Level | None:
    """From the `total_cost` of one seat in each whole game, and its review's `peers`."""
    sums = _LevelSums()
    for loss, peers in games:
        sums.add(loss, peers)
    return sums.level()


class _Account:
    """The sums over the games of one side, or of one player."""

    def __init__(self) -> None:
        self.costs = {part: _Mean() for part in _PARTS}
        self.marks: Counter[str | None] = Counter()

    def add(self, choices: list[Decision]) -> None:
        self.marks.update(choice.mark for choice in choices)
        for part, mean in self.costs.items():
            mean.add(sum(choice.cost.value for choice in choices if part in _parts_of(choice)))


def _parts_of(choice: Decision) -> tuple[str, ...]:
    if choice.declaration:
        return "all", "declarations"
    return "all", choice.stage, "leads" if choice.leads else "follows"


class _Totals:
    """The sums over the whole games under one set of rules."""

    def __init__(self) -> None:
        self.games, self.reviews, self._summed, self._alone, self._seconds = 0, 0, 0, 0, 0.0
        self._sides: dict[int, _Account] = defaultdict(_Account)
        self._player, self._level = _Account(), _LevelSums()
        self._seats: set[int] = set()
        self._begun: list[Review] = []

    def add(self, review: Review) -> None:
        """A typed game has a file for each deal, so one that stops at the vueltas waits for the next."""
        self.reviews, self._last, self._seconds = self.reviews + 1, review, self._seconds + review._seconds
        if review._carried is None:
            self._begun = [review]
        elif self._begun and _goes_on(self._begun[-1], review):
            self._begun.append(review)
        else:
            self._begun = []
        if self._begun and review.winner is not None:
            self._add_game(self._begun)
            self._begun = []

    def _add_game(self, parts: list[Review]) -> None:
        seats, choices = parts[0]._seats, [choice for part in parts for choice in part._choices]
        self.games, self._summed = self.games + 1, self._summed + len(parts)
        self._seats.update(seats)
        for side in {seat % 2 for seat in seats}:
            self._sides[side].add([each for each in choices if len(seats) == 1 or each.seat % 2 == side])
        if len(seats) == 1:
            self._alone += 1
            self._player.add(choices)
            if all(part._unaided for part in parts):
                peers = {name: sum((part.peers or {})[name] for part in parts) for name in parts[0].peers or ()}
                self._level.add(sum(choice.cost.value for choice in choices), peers)

    def summary(self) -> ReviewSummary:
        """Games reviewed for one seat each are one player's, whichever seat that player had."""
        one_player = self._alone == self.games
        accounts: dict[Whose, _Account] = {side: self._sides[side] for side in sorted(self._sides)}
        if one_player and len(self._seats) > 1:
            accounts = {"player": self._player}
        return ReviewSummary(
            costs={who: {part: mean.estimate for part, mean in each.costs.items()} for who, each in accounts.items()},
            marks={who: {mark: each.marks[mark] for mark in MARKS} for who, each in accounts.items()},
            choices={who: each.marks.total() for who, each in accounts.items()},
            level=self._level.level() if one_player else None,
            left_out=self.reviews - self._summed,
            seed=self._last.seed,
            games=self.games,
            rules=self._last.rules,
            _seats=tuple(sorted(self._seats)),
            _sides=self._last._sides,
            _seconds=self._seconds,
        )


def _goes_on(earlier: Review, later: Review) -> bool:
    """Seats are counted from each deal's mano, so the scores are compared as the reviewed seat has them."""

    def seen(score: tuple[int, int] | None, review: Review) -> tuple[int, ...] | None:
        return score and score[:: -1 if review._seats[0] % 2 else 1]

    return seen(earlier._carries, earlier) == seen(later._carried, later)


class ReviewTotals:
    """Sums over games, so that a file of any length is summed up in flat memory."""

    def __init__(self, reviews: Iterable[Review] = ()) -> None:
        self._by_rules: dict[Rules, _Totals] = defaultdict(_Totals)
        self.reviews = 0
        for review in reviews:
            self.add(review)

    def add(self, review: Review) -> None:
        self.reviews, self.last = self.reviews + 1, review
        self._by_rules[review.rules].add(review)

    def summaries(self) -> list[ReviewSummary]:
        """One for each set of rules that has a whole game, that with the most first."""
        found = [totals.summary() for totals in self._by_rules.values() if totals.games]
        return sorted(found, key=lambda summary: -summary.games)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.summaries())) or say("None of these games is whole, so there is no summary.")


@dataclass(frozen=True, kw_only=True, repr=False)
class ReviewSummary(Result):
    """For the reviewed seats of each side: the `costs` a game in each part of the game, and how many `marks`.

    Games reviewed for one seat each have a `level`, and are summed up under "player" if it was not always the same
    seat. So many reviews were `left_out`, for not being of a whole game.
    """

    costs: dict[Whose, dict[str, Estimate]]
    marks: dict[Whose, dict[str, int]]
    choices: dict[Whose, int]
    level: Level | None = None
    left_out: int = 0
    _seats: tuple[int, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each side and part of the game."""
        costs = {(side, part): cost for side, parts in self.costs.items() for part, cost in parts.items()}
        return frame_of(["side", "part"], costs)

    def _findings(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in ("costs", "marks", "choices", "left_out")}
        return found | {"level": self.level and vars(self.level)}

    def _who(self, side: Whose) -> str:
        if side == "player":
            return say("the player")
        seats = [seat for seat in self._seats if seat % 2 == side]
        return say("seat {number}", number=seats[0]) if len(seats) == 1 else say("side {side}", side=side)

    def _headline(self) -> str:
        losses = []
        for side, costs in self.costs.items():
            worst, *others = sorted(_IN_STAGE, key=lambda stage: -costs[stage].value)
            wording = message("{who} gives away {points} points of chance a game")
            if all(costs[worst].low > costs[other].high for other in others):
                wording = message("{who} gives away {points} points of chance a game (the most {where})")
            losses.append(wording(who=self._who(side), points=_points(costs["all"].value), where=_IN_STAGE[worst]))
        wording = plural(
            "In one game, {losses:and}.", "In {count:,} games, {losses:and}.", count=self.games, losses=losses
        )
        if not (level := self.level):
            return str(wording)
        unsure = message("That is nearest to {player}, but more games are needed to tell it from {others:or}.")
        nearest = unsure if level.also_like else message("That is nearest to {player}.")
        return f"{wording} {nearest(player=level.like, others=level.also_like)}"

    def _summary(self) -> Summary:
        header = [str(in_context("column", "given away a game")), *map(self._who, self.costs)]
        rows = [[str(name), *(_shown(costs[part]) for costs in self.costs.values())] for part, name in _PARTS.items()]
        for name, mark in self.level.marks.items() if self.level else ():
            rows.append([say("{player}, in the same turns", player=name), _shown(mark)])
        return Summary(self._headline(), [header, *rows], list(self._notes()))

    def _notes(self) -> Iterator[str]:
        wording = message(
            "Of the {choices:,} choices of {who}: blunders {blunder}, mistakes {mistake}, inaccuracies {inaccuracy}."
        )
        for side, marks in self.marks.items():
            yield str(wording(who=self._who(side), choices=self.choices[side], **marks))
        if self.left_out:
            left_out = plural(
                "One game is not whole, and is left out.", "{count:,} games are not whole, and are left out."
            )
            yield str(left_out(count=self.left_out))

    def _provenance(self) -> str:
        wording = message(
            "Points of chance of winning, with 95% intervals over the games. Judged by {policy}. Rules: {rules}. "
            "Seed: {seed}."
        )
        return str(wording(policy=self._sides[0].name, rules=self.rules, seed=self.seed))

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {
            str(name): {self._who(side): costs[part] for side, costs in self.costs.items()}
            for part, name in _PARTS.items()
        }
        axis = say("Chance of winning given away in a game")
        return Forest(self._headline(), axis, rows, reference=0, tick="{:z.0%}".format)


def _points(chance: float) -> str:
    return say("{points:z.1f}", points=100 * chance)


def _shown(cost: Estimate) -> str:
    return say("{value} ({low} to {high})", value=_points(cost.value), low=_points(cost.low), high=_points(cost.high))


class Reviews(list[Review]):
    """The review of each game. It prints as its `summaries`."""

    @property
    def summaries(self) -> list[ReviewSummary]:
        """Where the most is lost, under each set of rules. That with the most whole games is first."""
        return ReviewTotals(self).summaries()

    @property
    def summary(self) -> ReviewSummary:
        """The first of the `summaries`."""
        if not (summaries := self.summaries):
            raise InputError(_NO_WHOLE_GAME)
        return summaries[0]

    def to_frame(self) -> pd.DataFrame:
        """A row for each card chosen, with the number of its `game` in this list, from 0."""
        import pandas as pd

        frames = {number: each.to_frame() for number, each in enumerate(self) if each.decisions}
        if not frames:
            return pd.DataFrame(columns=["game", *COLUMNS])
        return pd.concat(frames, names=["game"]).reset_index("game").reset_index(drop=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (FORMAT, "guinote:Reviews", {"reviews": list(self)})

    @classmethod
    def _from_form(cls, form: Form) -> Reviews:
        return cls(form["reviews"])

    def __repr__(self) -> str:
        return str(ReviewTotals(self)) if len(self) > 1 else repr(self[0]) if self else "[]"
