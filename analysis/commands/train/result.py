"""What `train` answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import say

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart


@dataclass(frozen=True, kw_only=True, repr=False)
class Training(Result):
    """The net in `out`, after so many `games` of training.

    On fresh seeds, `win_rate` is against its rival or else its start, and `against_expert` against `expert`.
    """

    out: str
    win_rate: Estimate
    against_expert: Estimate
    _rival: str | None  # None for a net that started from nothing
    _history: dict[float, Estimate]  # by games so far, against `_yardstick`
    _yardstick: str

    def to_frame(self) -> pd.DataFrame:
        """A row for each of the two win rates."""
        return frame_of(["measure"], {"win_rate": self.win_rate, "against_expert": self.against_expert})

    def _findings(self) -> dict[str, Any]:
        return {"out": self.out, "win_rate": self.win_rate, "against_expert": self.against_expert}

    def _summary(self) -> Summary:
        rates = {self._rival or say("itself, untrained"): self.win_rate, "expert": self.against_expert}
        rival = self._rival or "expert"
        headline = say(
            "Wrote {out}, which wins {rate} of games against {rival}.",
            out=self.out,
            rate=rounded(rates[rival], 100, "%"),
            rival=rival,
        )
        rows = [[name, with_interval(rate, 100, "%")] for name, rate in rates.items()]
        return Summary(headline, [[say("against"), say("games won (95% interval)")], *rows])

    def _provenance(self) -> str:
        return say(
            "Trained on {games:,} games, and measured on others. Rules: {rules}. Seed: {seed}.",
            games=self.games,
            rules=self.rules,
            seed=self.seed,
        )

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Lines

        axes = say("Games won against {rival}", rival=self._yardstick), say("Thousands of games of training")
        curve = {games / 1000: rate for games, rate in self._history.items()}
        return Lines(self._summary().headline, *axes, {self.out: curve}, reference=0.5)
