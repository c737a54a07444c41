"""What `review` answers for one game."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.results import Result, Summary
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import Message, in_context, message, say
from guinote.engine.records.history import Declaration

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

MARKS = {"blunder": 0.10, "mistake": 0.05, "inaccuracy": 0.02}
_WORST = 3
_NAMES = ["deal", "trick", "seat", "played", "best", "mark"]
COLUMNS = [*_NAMES, "win_rate", "value", "low", "high"]

_DECLARATIONS = {"swap": message("swap"), "cante": message("cante {suit}"), "tute": message("tute")}
_MARK_NAMES = {"inaccuracy": message("inaccuracy"), "mistake": message("mistake"), "blunder": message("blunder")}


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A card `played` where there was a choice, or else a `declaration` passed over. `deal` and `trick` count from 1.

    `win_rate` is the chance of the seat's side after it, and `cost` how much more the `best` would have given.
    """

    deal: int
    trick: int
    seat: int
    played: str | None
    best: str | None
    cost: Estimate
    win_rate: Estimate
    reasons: tuple[Message, ...]
    declaration: Declaration | None
    stage: str  # drawing, last_draw or arrastre in the first deal; or vueltas
    leads: bool
    time: float  # in tricks since the game began

    @property
    def mark(self) -> str | None:
        """Only a cost that is clearly above zero is marked."""
        return next((name for name, least in MARKS.items() if self.cost.value >= least and self.cost.low > 0), None)

    @property
    def _doubtful(self) -> bool:
        """Whether another choice came out best, but not clearly."""
        return (self.played != self.best or self.declaration is not None) and self.cost.low <= 0

    def _plain(self) -> dict[str, Any]:
        what = self.declaration._asdict() if self.declaration else {"played": self.played, "best": self.best}
        figures = {"cost": self.cost, "mark": self.mark, "win_rate": self.win_rate}
        return {"deal": self.deal, "trick": self.trick, "seat": self.seat, **what, **figures}

    def _row(self) -> list[str]:
        played, best = self.played, self.best
        if self.declaration:
            played, best = say("passes"), str(_DECLARATIONS[self.declaration.kind](suit=self.declaration.suit))
        cost = say("{points:z.1f}", points=100 * self.cost.value)
        if played == best:
            best = cost = ""
        elif self._doubtful:
            best, cost = f"({best})", f"({cost})"
        mark = str(_MARK_NAMES[self.mark]) if self.mark else ""
        shown = [str(self.seat), str(played), str(best), cost, mark]
        return [f"{self.deal}.{self.trick}", *shown, say("{rate:.0%}", rate=self.win_rate.value)]


@dataclass(frozen=True, kw_only=True, repr=False)
class Review(Result):
    """One game's `decisions`, and the `declarations` that were passed over.

    `total_cost` is the chance of winning that each seat gave away in both. By side, `before` is the chance before the
    deal, and `luck` what the cards dealt to the reviewed seats, and drawn by them, added to it. A seat or side that was
    not reviewed has None. Where one seat was reviewed, `peers` has what some bundled players would have given away in
    its turns.
    """

    decisions: list[Decision]
    declarations: list[Decision]
    total_cost: list[float | None]
    luck: list[float | None]
    before: list[float]
    winner: int | None
    peers: dict[str, float] | None = None
    date: str | None = None
    _tricks: int
    _carried: tuple[int, int] | None = None  # into a game that was joined in the vueltas
    _carries: tuple[int, int] | None = None  # out of one that stops between two deals
    _unaided: bool = True

    @property
    def worst(self) -> list[Decision]:
        """The three costliest choices, of those that are marked."""
        return sorted((each for each in self._choices if each.mark), key=lambda each: -each.cost.value)[:_WORST]

    @property
    def _choices(self) -> list[Decision]:
        return sorted(self.declarations + self.decisions, key=lambda each: each.time)

    @property
    def _seats(self) -> list[int]:
        return [seat for seat, cost in enumerate(self.total_cost) if cost is not None]

    def to_frame(self) -> pd.DataFrame:
        """A row for each card chosen. Its `value`, `low` and `high` are those of its cost."""
        import pandas as pd

        rows = [
            (*(getattr(each, name) for name in _NAMES), each.win_rate.value, *each.cost.to_dict().values())
            for each in self.decisions
        ]
        return pd.DataFrame(rows, columns=COLUMNS)

    def _findings(self) -> dict[str, Any]:
        choices = {name: [each._plain() for each in getattr(self, name)] for name in ("decisions", "declarations")}
        return choices | {
            name: getattr(self, name) for name in ("total_cost", "luck", "before", "winner", "peers", "date")
        }

    def _headline(self) -> str:
        costs = [
            message("{points:z.1f} by seat {seat}", seat=seat, points=100 * cost)
            for seat, cost in enumerate(self.total_cost)
            if cost is not None
        ]
        outcome = (
            message("The game is unfinished.") if self.winner is None else message("Side {side} won.", side=self.winner)
        )
        return say(
            "{outcome} Chance of winning given away, in games out of 100: {costs:and}.", outcome=outcome, costs=costs
        )

    def _summary(self) -> Summary:
        """With several seats, only the marked choices are listed."""
        rows = [each._row() for each in self._choices if each.mark or len(self._seats) == 1]
        header = [
            str(in_context("column", "deal.trick")),
            str(in_context("column", "seat")),
            str(in_context("column", "played")),
            str(in_context("column", "best")),
            str(in_context("column", "cost")),
            str(in_context("column", "mark")),
            str(in_context("column", "then wins")),
        ]
        return Summary(self._headline(), [header, *rows] if rows else [], list(self._notes()))

    def _notes(self) -> Iterator[str]:
        for each in self.worst:
            place = {"deal": each.deal, "trick": each.trick, "seat": each.seat, "mark": _MARK_NAMES[str(each.mark)]}
            wording = message("Deal {deal}, trick {trick}, seat {seat} ({mark}, {points:.1f} games in 100). {why}")
            yield str(wording(**place, points=100 * each.cost.value, why=" ".join(map(str, each.reasons))))
        if not self.worst:
            yield say("No choice clearly cost 2 games in 100 or more.")
        if len(self._seats) == 1 and any(each._doubtful for each in self._choices):
            yield say("In brackets, what came out best but is not clearly better.")
        if any(round(cost or 0, 3) < 0 for cost in self.total_cost):
            yield say("A total below zero is only the noise of the layouts.")
        seat, side = self._seats[0], self._seats[0] % 2
        wording = (
            message(
                "Luck: side {side} stood at {before:.0%} before the deal, and the cards that seat {seat} was dealt "
                "and drew were worth {points:+z.0f} games in 100."
            )
            if len(self._seats) == 1
            else message(
                "Luck: side {side} stood at {before:.0%} before the deal, and the cards dealt and drawn were worth "
                "{points:+z.0f} games in 100 to it."
            )
        )
        yield str(wording(seat=seat, side=side, before=self.before[side], points=100 * (self.luck[side] or 0)))

    def _provenance(self) -> str:
        return say(
            "Each choice is played out by {policy} on up to {count:,} layouts of the hidden cards, or solved. Rules: "
            "{rules}. Seed: {seed}.",
            policy=self._sides[0].name,
            count=self.games,
            rules=self.rules,
            seed=self.seed,
        )

    def _chart(self) -> Chart:
        """Each seat's line is the same side's chance, as that seat could judge it. The last point is the result."""
        from guinote.analysis.output.charts import Lines

        side = self._seats[0] % 2
        ending = {} if self.winner is None else {self._tricks + 1: _point(self.winner == side)}

        def line(seat: int, rate: Callable[[Decision], Estimate]) -> dict[float, Estimate]:
            rates = {int(each.time) + 1: rate(each) for each in self.decisions if each.seat == seat}
            if seat % 2 != side:
                rates = {x: Estimate(1 - y.value, 1 - y.high, 1 - y.low) for x, y in rates.items()}
            return {float(x): y for x, y in ({0: _point(self.before[side])} | rates | ending).items()}

        series = {say("seat {number}", number=seat): line(seat, lambda each: each.win_rate) for seat in self._seats}
        if len(series) == 1:
            best = line(self._seats[0], lambda each: _point(each.win_rate.value + max(each.cost.value, 0)))
            series = {say("with the best card"): best, say("as played"): series.popitem()[1]}
        axis = (
            message("Side {side}'s chance of winning, as seat {seat} could judge it")
            if len(self._seats) == 1
            else message("Side {side}'s chance of winning, as each seat could judge it")
        )
        axes = str(axis(side=side, seat=self._seats[0])), say("Trick of the game, from before the deal to the result")
        return Lines(self._headline(), *axes, series, reference=0.5, tick="{:.0%}".format)


def _point(value: float) -> Estimate:
    return Estimate(*[float(value)] * 3)
