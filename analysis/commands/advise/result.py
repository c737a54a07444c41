"""What `advise` answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(Result):
    """The `win_rate` of `seat`'s side, and the `best` card.

    For each legal card, best first, `cards` holds its "win_rate", and its "cost": how far that falls short of the best.
    A seat that is not to move has no cards.
    """

    seat: int
    win_rate: Estimate
    best: str | None
    cards: dict[str, dict[str, Estimate]]

    def to_frame(self) -> pd.DataFrame:
        """A row for each card's win rate."""
        return frame_of(["card"], self._win_rates())

    def _win_rates(self) -> dict[str, Estimate]:
        return {card: figures["win_rate"] for card, figures in self.cards.items()} or {"this hand": self.win_rate}

    def _findings(self) -> dict[str, Any]:
        return {"seat": self.seat, "win_rate": self.win_rate, "best": self.best, "cards": self.cards}

    def _headline(self) -> str:
        if self.best is None:
            return f"With this hand, seat {self.seat}'s side wins {with_interval(self.win_rate, 100, '%')} of games."
        return f"Play {self.best}: seat {self.seat}'s side then wins {rounded(self.win_rate, 100, '%')} of games."

    def _summary(self) -> Summary:
        others = {card: figures["cost"] for card, figures in self.cards.items() if card != self.best}
        rows = [
            [card, with_interval(rate, 100, "%"), with_interval(others[card], 100) if card in others else ""]
            for card, rate in self._win_rates().items()
        ]
        close = [card for card, cost in others.items() if not cost.excludes(0)]
        notes = [f"Not clearly worse: {' '.join(close)}."] if close else []
        header = ["card", "games won (95% interval)", "cost, in games out of 100"]
        return Summary(self._headline(), [header, *rows] if self.cards else [], notes)

    def _provenance(self) -> str:
        return f"Played out on {self.games:,} layouts of the hidden cards. Rules: {self.rules}. Seed: {self.seed}."

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {card: {"": rate} for card, rate in self._win_rates().items()}
        return Forest(self._headline(), "Games won, with the 95% interval", rows)


@dataclass(frozen=True, kw_only=True, repr=False)
class OpenEnding(Result):
    """The exact "margin" of `seat`'s side after each of its legal `cards`, the `best` first."""

    seat: int
    best: str
    cards: dict[str, dict[str, int]]

    def to_frame(self) -> pd.DataFrame:
        """A row for each card's margin."""
        import pandas as pd

        return pd.DataFrame([{"card": card, **figures} for card, figures in self.cards.items()])

    def _findings(self) -> dict[str, Any]:
        return {"seat": self.seat, "best": self.best, "cards": self.cards}

    def _summary(self) -> Summary:
        margin = self.cards[self.best]["margin"]
        ending = f"{abs(margin)} {'ahead' if margin > 0 else 'behind'}" if margin else "level"
        rows = [[card, f"{figures['margin']:+}"] for card, figures in self.cards.items()]
        return Summary(
            f"Play {self.best}: seat {self.seat}'s side ends the deal {ending}.", [["card", "margin"], *rows]
        )

    def _provenance(self) -> str:
        return f"Exact, with all hands open and best play by both sides. Rules: {self.rules}."

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Bars

        rows = {card: {"": Estimate(*[figures["margin"]] * 3)} for card, figures in self.cards.items()}
        return Bars(self._summary().headline, "Final margin, in points", rows, number="{:g}".format, reference=0)
