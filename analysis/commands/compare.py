"""Which of two policies is better, and by how much."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.experiments.units import UNITS, Unit, parse_unit
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.request import (
    Arg,
    ClusterArg,
    FirstSide,
    GamesArg,
    JobsArg,
    RulesArg,
    SecondSide,
    SeedArg,
    command,
)
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.game.rules import as_rules, most_points
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import message, say
from guinote.engine.policy.naming import side

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.experiments.stopping import Verdict
    from guinote.analysis.output.charts import Chart
    from guinote.analysis.stats.samples import Sample

_FEW_GAMES = 20
_TELLING_GAMES = 100  # so many do not all end level by chance

_WON = {"game": message("games won"), "coto": message("cotos won"), "match": message("matches won")}


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    """A's `win_rate` for each `unit`, and its `points_margin` in the first deal. A `verdict` is given if asked for."""

    win_rate: Estimate
    points_margin: Estimate
    unit: Unit
    verdict: Verdict | None
    _precision: float | None
    _all_level: bool = False

    def to_frame(self) -> pd.DataFrame:
        """A row for the win rate, and one for the margin."""
        return frame_of(["measure"], {"win_rate": self.win_rate, "points_margin": self.points_margin})

    def _findings(self) -> dict[str, Any]:
        findings = {"win_rate": self.win_rate, "points_margin": self.points_margin, "unit": self.unit}
        return findings | ({"verdict": self.verdict} if self.verdict else {})

    def _headline(self) -> str:
        a, b = (each.label for each in self._sides)
        if a == b and not self._mirrored:
            b += " (2)"
        rate, units = rounded(self.win_rate, 100, "%"), UNITS[self.unit]
        from guinote.analysis.experiments.stopping import NEGLIGIBLE

        wins = message("{a} wins {rate} of {units} against {b}", a=a, b=b, rate=rate, units=units)
        if self._mirrored:
            return say("{wins}: on duplicate deals, a policy against itself wins 50% by construction.", wins=wins)
        match self.verdict:
            case "a" | "b":
                return say("{wins}: {name} is better.", wins=wins, name=a if self.verdict == "a" else b)
            case "too close to matter":
                return say(
                    "{wins}: too close to matter, within {band:.1%} of even in single games.",
                    wins=wins,
                    band=NEGLIGIBLE,
                )
            case "undecided":
                return say("{wins}: still undecided.", wins=wins)
        return f"{wins}." if self.win_rate.excludes(0.5) else say("{wins}: no clear difference.", wins=wins)

    @property
    def _mirrored(self) -> bool:
        return self._sides[0].hash == self._sides[1].hash and self.points_margin.value == 0

    def _summary(self) -> Summary:
        rows = [
            [self._sides[0].label, say("value (95% interval)")],
            [str(_WON[self.unit]), with_interval(self.win_rate, 100, "%")],
            [say("points margin in the first deal"), with_interval(self.points_margin, signed=True)],
        ]
        notes = [say("So few games say very little. Play more with --games.")] if self.games < _FEW_GAMES else []
        if self._all_level and self.games >= _TELLING_GAMES and not self._mirrored:
            notes.append(
                say(
                    "Every pair of games ended exactly level, as when both sides play the same cards. What sets these "
                    "two apart seems to have no effect here: a memory that no rule reads, say, or a rule that never "
                    "applies."
                )
            )
        if self.verdict:
            notes.append(say("The intervals are wider than plain ones, so that they hold wherever the run stops."))
        if self._precision and self.win_rate.half_width > self._precision:
            notes.append(say("The run stopped short of a precision of {percent:g}%.", percent=100 * self._precision))
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        axis = say("{won}, with the 95% interval", won=str(_WON[self.unit]).capitalize())
        return Forest(self._headline(), axis, {self._sides[0].label: {"": self.win_rate}}, reference=0.5)


@command(
    message("Find which of two policies is better, and by how much."),
    message(
        "Each shuffle is played twice, with the sides exchanged. With --precision or --until-decided, --games is "
        "the most that may be played. Ctrl-C prints the result so far."
    ),
)
def compare(
    a: FirstSide,
    b: SecondSide,
    *,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    unit: Annotated[str, Arg(message("What the win rate counts."), choices=tuple(UNITS))] = "game",
    precision: Annotated[
        float | str | None, Arg(message("Play until the interval's half-width is P, such as 0.001 or 0.1%."), "P")
    ] = None,
    until_decided: Annotated[
        bool, Arg(message("Stop once one is surely better, or they are too close to matter."))
    ] = False,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Comparison:
    """Play `a` against `b` on duplicate deals: each shuffle twice, with the sides exchanged.

    `unit` is "game", "coto" or "match". With `precision`, play until the win rate's interval has that half-width; with
    `until_decided`, until there is a verdict. `games` is then the most that may be played.
    """
    from guinote.analysis.experiments import match_odds
    from guinote.analysis.experiments.experiment import Experiment, wins
    from guinote.analysis.experiments.stopping import parse_precision, play_until, verdict
    from guinote.analysis.parallel.runner import Runner, games_to_play
    from guinote.engine.table import Table

    table, seed, start = Table(as_rules(rules), (side(a), side(b))), parse_seed(seed), time.perf_counter()
    contest = parse_unit(unit)
    wanted = None if precision is None else parse_precision(precision)
    most = limits.GAMES if wanted and games is None else games_to_play(games, [table])
    experiment = Experiment((table,), wins if contest == "game" else match_odds.outcomes)

    def result(sample: Sample) -> Comparison:
        margin = sample.mean("margin").between(-most_points(table.rules), most_points(table.rules))
        return Comparison(
            win_rate=match_odds.win_rate(sample, table.rules, contest, running=until_decided),
            points_margin=margin.running_estimate() if until_decided else margin.estimate(),
            unit=contest,
            verdict=verdict(sample.rate("won").running_estimate()) if until_decided else None,
            _precision=wanted,
            _all_level=sample.cancels("margin") and 2 * sample.total("won") == sample.games,
            seed=seed,
            games=sample.games,
            rules=table.rules,
            _sides=table.sides,
            _seconds=time.perf_counter() - start,
        )

    def is_enough(so_far: Comparison) -> bool:
        return so_far.verdict not in (None, "undecided") or so_far.win_rate.half_width <= (wanted or 0)

    with Runner(jobs, cluster) as runner:
        return play_until(experiment, most, seed, runner, result, is_enough if wanted or until_decided else None)
