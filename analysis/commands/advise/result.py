"""What `advise` answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import Message, message, say, with_marks

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(Result):
    """The `win_rate` of `seat`'s side, what to `declare`, and the `best` card.

    For each legal card, best first, `cards` holds its "win_rate"; its "cost", which is how far that falls short of the
    best; and for the side, "takes_trick", "ultimas", and the "points" to come in this deal. `reasons` has a sentence
    for each. A seat that is not to move has no cards. The chances are `exact` if every layout was solved.
    """

    seat: int
    win_rate: Estimate
    best: str | None
    cards: dict[str, dict[str, Estimate]]
    reasons: dict[str, Message] | None = None
    holders: dict[str, dict[str, Estimate]] | None = None  # with `infer`: where each unseen trump and bresca is
    exact: bool = False
    _declared: tuple[tuple[bool, dict[str, Any], Message], ...] = ()  # whether advised, as JSON, and as a deed
    _seated: bool = True
    _partial_hand: bool = False
    _solved: bool = False
    _inferred: bool = False
    _won: bool = False

    @property
    def declare(self) -> list[dict[str, Any]]:
        """The "kind", "suit" and "gain" of each declaration to make now. The cards are priced with them made."""
        return [entry for made, entry, _ in self._declared if made]

    @property
    def decline(self) -> list[dict[str, Any]]:
        """Likewise for those that are open, and not advised."""
        return [entry for made, entry, _ in self._declared if not made]

    def to_frame(self) -> pd.DataFrame:
        """A row for each card's win rate."""
        return frame_of(["card"], self._win_rates("this hand"))

    def _win_rates(self, without_cards: str) -> dict[str, Estimate]:
        return {card: figures["win_rate"] for card, figures in self.cards.items()} or {without_cards: self.win_rate}

    def _findings(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in ("seat", "win_rate", "best", "cards", "declare", "decline")}
        return found | {"exact": self.exact} | ({} if self.holders is None else {"holders": self.holders})

    def _headline(self) -> str:
        side = message("advice.side", seat=self.seat) if self._seated else message("advice.your_side")
        deeds = [deed for made, _, deed in self._declared if made]
        if self._won:
            return _capital(say("advice.wins_now", deeds=deeds))
        if self.best is not None and not self._partial_hand:
            deeds.append(message("advice.do.play", card=self.best))
        if deeds:
            return _capital(say("advice.headline", deeds=deeds, side=side, rate=self._share(self.win_rate, rounded)))
        key = "advice.these_cards" if self._partial_hand else "advice.this_hand"
        return say(key, side=side, rate=self._share(self.win_rate))

    def _share(self, estimate: Estimate, write: Callable[..., str] = with_interval, unit: str = "%") -> str:
        """An exact figure has no interval, and one that never varied has no use for decimals."""
        if estimate.half_width and (estimate.value % 1 or write is with_interval):
            return write(estimate, 100, unit)
        return with_marks(f"{100 * estimate.value:z.3g}{unit}")

    def _summary(self) -> Summary:
        if self._won:
            return Summary(self._headline(), [])
        costs = {card: figures["cost"] for card, figures in self.cards.items() if card != self.best}
        rows = [
            [card, self._share(figures["win_rate"]), self._share(costs[card], unit="") if card in costs else ""]
            for card, figures in self.cards.items()
        ]
        header = [say(f"advice.column.{name}") for name in ("card", "won", "cost")]
        return Summary(self._headline(), [header, *rows] if rows else [], list(self._notes(costs)))

    def _notes(self, costs: dict[str, Estimate]) -> Iterator[str]:
        for made, entry, deed in self._declared:
            yield say("advice.gain" if made else "advice.no_gain", deed=deed, gain=self._share(entry["gain"], unit=""))
        yield from map(str, (self.reasons or {}).values())
        if close := [card for card, cost in costs.items() if not cost.excludes(0)]:
            yield say("advice.as_good" if self.exact else "advice.close", cards=" ".join(close))
        if self._partial_hand and self.cards:
            yield say("advice.partial")
        for card, places in (self.holders or {}).items():
            likely = sorted(((share.value, place) for place, share in places.items() if share.value), reverse=True)
            shares = [message(f"advice.holder.{place}", share=share) for share, place in likely]
            if shares:
                yield say("advice.holders", card=card, shares=shares)

    def _provenance(self) -> str:
        key = "advice.how.every" if self.exact else "advice.how.solved" if self._solved else "advice.how.played"
        how = [say(key, count=self.games, policy=self._sides[0].name)]
        how += [say("advice.how.inferred")] if self._inferred else []
        return say("advice.provenance", how=" ".join(how), rules=self.rules, seed=self.seed)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {card: {"": rate} for card, rate in self._win_rates(say("advice.hand_row")).items()}
        return Forest(self._headline(), say("advice.axis"), rows)


def _capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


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
        key = "advice.open.ahead" if margin > 0 else "advice.open.behind" if margin else "advice.open.level"
        rows = [[card, f"{figures['margin']:+}"] for card, figures in self.cards.items()]
        header = [say("advice.column.card"), say("advice.column.margin")]
        return Summary(say(key, card=self.best, seat=self.seat, points=abs(margin)), [header, *rows])

    def _provenance(self) -> str:
        return say("advice.open.provenance", rules=self.rules)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Bars

        rows = {card: {"": Estimate(*[figures["margin"]] * 3)} for card, figures in self.cards.items()}
        return Bars(self._summary().headline, say("advice.open.axis"), rows, number="{:g}".format, reference=0)
