"""What `advise` answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.messages import Message, in_context, message, plural, say, with_marks

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_LIKELY = 0.6  # the text names only the cards that are so likely to be in one hand, and not certain
_SOLVED_IN_ALL = plural(
    "Exact, with best play: every card is known.",
    "Exact, with best play in each of the {count:,} layouts of the hidden cards.",
)
_SOLVED = plural(
    "Solved with best play on one layout of the hidden cards.",
    "Solved with best play on {count:,} layouts of the hidden cards.",
)
_PLAYED_OUT = plural(
    "Played out by {policy} on one layout of the hidden cards.",
    "Played out by {policy} on {count:,} layouts of the hidden cards.",
)
_HOLDERS = {
    "next": message("the next player {share:.0%}"),
    "partner": message("your partner {share:.0%}"),
    "previous": message("the previous player {share:.0%}"),
    "me": message("you {share:.0%}"),
    "stock": message("the stock {share:.0%}"),
}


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
    holders: dict[str, dict[str, Estimate]] | None = (
        None  # unless `infer` is false: where each unseen trump and bresca is
    )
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
        side = message("seat {seat}'s side", seat=self.seat) if self._seated else message("your side")
        deeds = [deed for made, _, deed in self._declared if made]
        if self._won:
            return _capital(say("{deeds:and}: that wins the game.", deeds=deeds))
        if self.best is not None and not self._partial_hand:
            deeds.append(message("play {card}", card=self.best))
        if deeds:
            rate = self._share(self.win_rate, rounded)
            return _capital(say("{deeds:and}: {side} then wins {rate} of games.", deeds=deeds, side=side, rate=rate))
        wording = (
            message("With these cards and any others, {side} wins {rate} of games.")
            if self._partial_hand
            else message("With this hand, {side} wins {rate} of games.")
        )
        return str(wording(side=side, rate=self._share(self.win_rate)))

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
        header = [
            str(in_context("column", "card")),
            str(in_context("column", "games won (95% interval)")),
            str(in_context("column", "cost, in games out of 100")),
        ]
        return Summary(self._headline(), [header, *rows] if rows else [], list(self._notes(costs)))

    def _notes(self, costs: dict[str, Estimate]) -> Iterator[str]:
        for made, entry, deed in self._declared:
            gains = message("To {deed} now gains {gain} games in 100.")
            wording = gains if made else message("Do not {deed} now: its gain would be {gain} games in 100.")
            yield str(wording(deed=deed, gain=self._share(entry["gain"], unit="")))
        yield from map(str, (self.reasons or {}).values())
        if same := [card for card, cost in costs.items() if cost.low == cost.high == 0]:
            yield say("As good: {cards}.", cards=" ".join(same))
        if close := [card for card, cost in costs.items() if not cost.excludes(0) and card not in same]:
            yield say("Not clearly worse: {cards}.", cards=" ".join(close))
        if self._partial_hand and self.cards:
            yield say(
                "Only the named cards are priced, each as if it were played whenever it is legal. One of the others "
                "may be better."
            )
        for card, places in (self.holders or {}).items():
            if any(_LIKELY <= share.value < 1 for place, share in places.items() if place != "stock"):
                likely = sorted(((share.value, place) for place, share in places.items()), reverse=True)
                shares = [_HOLDERS[place](share=share) for share, place in likely if share >= 0.005]
                yield say("Who has {card}: {shares:list}.", card=card, shares=shares)

    def _provenance(self) -> str:
        wording = _SOLVED_IN_ALL if self.exact else _SOLVED if self._solved else _PLAYED_OUT
        how = [str(wording(count=self.games, policy=self._sides[0].name))]
        how += [say("They are weighed by the play so far.")] if self._inferred else []
        return say("{how} Rules: {rules}. Seed: {seed}.", how=" ".join(how), rules=self.rules, seed=self.seed)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        rows = {card: {"": rate} for card, rate in self._win_rates(say("this hand")).items()}
        return Forest(self._headline(), say("Games won, with the 95% interval"), rows)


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
        wording = (
            message("Play {card}: seat {seat}'s side ends the deal {points} ahead.")
            if margin > 0
            else message("Play {card}: seat {seat}'s side ends the deal {points} behind.")
            if margin
            else message("Play {card}: seat {seat}'s side ends the deal level.")
        )
        rows = [[card, f"{figures['margin']:+}"] for card, figures in self.cards.items()]
        header = [str(in_context("column", "card")), str(in_context("column", "margin"))]
        return Summary(str(wording(card=self.best, seat=self.seat, points=abs(margin))), [header, *rows])

    def _provenance(self) -> str:
        return say("Exact, with all hands open and best play by both sides. Rules: {rules}.", rules=self.rules)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Bars

        rows = {card: {"": Estimate(*[figures["margin"]] * 3)} for card, figures in self.cards.items()}
        return Bars(self._summary().headline, say("Final margin, in points"), rows, number="{:g}".format, reference=0)
