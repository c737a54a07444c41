"""The chance of winning from a position, and the best card in it."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from guinote.analysis.estimates import Estimate, critical, reach
from guinote.analysis.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.runner import Runner
from guinote.engine import limits, search
from guinote.engine.deals import Array
from guinote.engine.errors import InputError, located
from guinote.engine.games import Table
from guinote.engine.language.naming import Side, side
from guinote.engine.positions import Situation, is_typed, parse_position
from guinote.engine.record_files import Source, answers
from guinote.engine.records import NAMES, parse_record
from guinote.engine.referee import Referee, refereed
from guinote.engine.rules import RulesLike, as_rules
from guinote.engine.spelling import parse_seed, parse_whole
from guinote.engine.stepping import GivenDeal

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.charts import Chart

DEFAULT_WORLDS = 10_000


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
        from guinote.analysis.charts import Forest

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
        from guinote.analysis.charts import Bars

        rows = {card: {"": Estimate(*[figures["margin"]] * 3)} for card, figures in self.cards.items()}
        return Bars(self._summary().headline, "Final margin, in points", rows, number="{:+g}".format, reference=0)


class Adviser:
    """Answers one position after another, with the same settings and workers."""

    def __init__(
        self,
        source: Source,
        options: Mapping[str, Any],
        runner: Runner,
        worlds: int | str | None,
        seed: int | str | None,
        open_hands: bool,
    ) -> None:
        with located("games"):
            self._worlds = DEFAULT_WORLDS if worlds is None else parse_whole(worlds, 1, limits.WORLDS)
        self._folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
        self._options, self._runner, self._seed, self._open = options, runner, parse_seed(seed), open_hands
        self._searcher = side("search")

    def __call__(self, value: object, where: str) -> Advice | OpenEnding:
        start, situation = time.perf_counter(), self._situation(value, where)
        tables = [Table(situation.rules, (self._searcher, self._searcher))]
        common: dict[str, Any] = {"seat": situation.seat, "seed": self._seed, "rules": situation.rules}
        if self._open:
            ((_, margins),) = self._runner.map(partial(_margins, situation), 1, tables, "Solving")
            cards = {card: {"margin": margins[card]} for card in sorted(margins, key=lambda card: -margins[card])}
            seconds = time.perf_counter() - start
            return OpenEnding(best=next(iter(cards)), cards=cards, games=0, _sides=(), _seconds=seconds, **common)
        task = partial(_outlook, situation, self._searcher, self._seed)
        outlooks = [each for _, each in self._runner.map(task, self._worlds, tables, "Playing out")]
        findings = _weighed(outlooks, NAMES[situation.trump])
        seconds = time.perf_counter() - start
        return Advice(**findings, games=self._worlds, _sides=(self._searcher,), _seconds=seconds, **common)

    def _situation(self, value: object, where: str) -> Situation:
        if is_typed(value):
            if self._open:
                raise InputError(f"{where}: open hands need a whole record, and this position gives only one hand.")
            situation = parse_position(value, where, self._options, self._folder)
            _mover(_referee(situation, where), where)
            return situation
        referee = refereed(parse_record(value, where, self._options), where)
        seat, vueltas = _mover(referee, where), len(referee.deals) > 1
        assert referee.now
        if self._open and (vueltas or referee.now.trick < referee.now.settings.draws):
            raise InputError(
                f"{where}: open hands are solved only in the arrastre of a first deal, and this record stops "
                f"{'in the vueltas' if vueltas else 'with cards left to draw'}. Ask without --open."
            )
        carried = referee.deals[-2].tricks[-1].score if vueltas else None
        return Situation(referee.rules, carried, referee.deals[-1].recorded, seat)


def advise(
    source: Source,
    *,
    open: bool = False,
    rules: RulesLike = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
) -> Any:
    """The chance of winning now and with each legal card, from what the player to move can know.

    A dict or a TOML file is one position, typed or recorded, and gives one result; a JSON file or a list gives a list.
    Each card is played out in so many `games`. With `open`, each card's exact margin with all hands open is given
    instead. `rules` replace the position's own.
    """
    options = {} if rules is None else as_rules(rules).to_dict()
    with Runner(jobs, cluster) as runner:
        return answers(source, Adviser(source, options, runner, games, seed, open))


def _referee(situation: Situation, where: str = "position") -> Referee:
    referee = Referee(situation.rules, situation.carried)
    referee.play_deal(situation.deal, where)
    return referee


def _block(situation: Situation) -> GivenDeal:
    """A block of one's own, since probing it writes to it."""
    block = _referee(situation).now
    assert block
    return block


def _mover(referee: Referee, where: str) -> int:
    if referee.to_play is None:
        why = "no deal is in play" if referee.winner is None else f"side {referee.winner} has won the game"
        raise InputError(f"{where}: there is no card to choose: {why}. Stop at the turn that you are asking about.")
    return referee.to_play


def _margins(situation: Situation, _: range) -> dict[str, int]:
    return {NAMES[situation.trump][card]: margin for card, margin in search.margins(_block(situation)).items()}


def _outlook(situation: Situation, searcher: Side, seed: int, worlds: range) -> search.Outlook:
    return search.outlook(_block(situation), searcher.policies[0]._strategy, seed, worlds, situation.seat)


def _weighed(outlooks: list[search.Outlook], names: list[str]) -> dict[str, Any]:
    """The findings of an `Advice`. Every card is tried in the same worlds, so a cost is surer than the win rates."""
    chances = {card: np.concatenate([each.chances[card] for each in outlooks]) for card in outlooks[0].chances}
    ranked, races = sorted(chances, key=lambda card: -chances[card].mean()), outlooks[0].races
    best = chances[ranked[0]]
    cards = {
        names[card]: {
            "win_rate": _mean(chances[card], races, lowest=0),
            "cost": _mean(best - chances[card], races, lowest=-1),
        }
        for card in ranked
        if card is not None
    }
    return {"win_rate": _mean(best, races, lowest=0), "best": next(iter(cards), None), "cards": cards}


def _mean(chances: Array, races: int, lowest: float) -> Estimate:
    """A chance that is not 0 or 1 was itself measured, on so many `races` of the vueltas, and adds their error."""
    worlds, mean, size = len(chances), float(chances.mean()), np.abs(chances)
    variance = chances.var() / max(worlds - 1, 1) + (size * (1 - size)).mean() / max(races, 1)
    half = reach(float(variance), 1 / worlds, critical(worlds))
    return Estimate(mean, max(mean - half, float(lowest)), min(mean + half, 1.0))
