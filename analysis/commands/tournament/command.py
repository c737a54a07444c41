"""A cross table and ratings for several policies."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.commands.tournament.entrants import parse_entrants
from guinote.analysis.output.results import Result, Summary, distinct_names, frame_of, rounded, with_interval
from guinote.analysis.request import POLICY, Arg, ClusterArg, GamesArg, JobsArg, RulesArg, SeedArg, as_given, command
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import message, say, with_marks
from guinote.engine.policy.naming import SideLike

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart
    from guinote.analysis.stats.samples import Sample

_CYCLES_TOLD = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class Tournament(Result):
    """`ratings` on the Elo scale, best first; `win_rates[a][b]`; and `cycles` in which each beats the next."""

    ratings: Mapping[str, Estimate]
    win_rates: Mapping[str, Mapping[str, Estimate]]
    cycles: tuple[tuple[str, ...], ...]
    _lead: Estimate  # of the first over the second

    def to_frame(self) -> pd.DataFrame:
        """A row for each policy, with its rating as `value`, and then its win rate against each rival."""
        frame = frame_of(["policy"], self.ratings)
        for rival in self.ratings:
            frame[f"against {rival}"] = [row[rival].value if rival in row else 0.5 for row in self.win_rates.values()]
        return frame

    def _findings(self) -> dict[str, Any]:
        return {"ratings": self.ratings, "win_rates": self.win_rates, "cycles": self.cycles}

    @property
    def _labels(self) -> dict[str, str]:
        """Each entrant's name as text shows it."""
        named = zip(distinct_names(self._sides), self._sides, strict=True)
        return {name: name.replace(side.name, side.label, 1) for name, side in named}

    def _headline(self) -> str:
        first, second, *_ = map(self._labels.get, self.ratings)
        if self._lead.excludes(0):
            return say(
                "{first} is the strongest, {lead} Elo above {second}.",
                first=first,
                lead=rounded(self._lead),
                second=second,
            )
        return say("{first} rates highest, but not clearly above {second}.", first=first, second=second)

    def _provenance(self) -> str:
        return say(
            "Games for each pair: {games:,}. Rules: {rules}. Seed: {seed}.",
            games=self.games,
            rules=self.rules,
            seed=self.seed,
        )

    def _widest(self) -> float:
        return max(rate.half_width for rates in self.win_rates.values() for rate in rates.values())

    def _summary(self) -> Summary:
        labels = self._labels
        rows = [
            [
                "",
                say("Elo (95% interval)"),
                *(say("v {place}", place=place) for place in range(1, len(self.ratings) + 1)),
            ]
        ]
        for place, (name, rates) in enumerate(self.win_rates.items(), 1):
            cells = [with_marks(f"{rates[rival].value:.1%}") if rival in rates else "-" for rival in self.ratings]
            rows.append([f"{place}. {labels[name]}", with_interval(self.ratings[name], signed=True), *cells])
        notes = [
            say(
                "The mean rating is 0. Win rates are the row's, and good to {points:.2g} points (95%).",
                points=100 * self._widest(),
            )
        ]
        notes += [
            say("A cycle: {a} beats {b} beats {c} beats {a}.", a=a, b=b, c=c)
            for a, b, c in (map(labels.get, cycle) for cycle in self.cycles[:_CYCLES_TOLD])
        ]
        if self.cycles:
            notes.append(
                say(
                    "Cycles in all: {cycles}. One rating cannot tell the whole story: read the table.",
                    cycles=len(self.cycles),
                )
            )
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Heat

        style, labels = ".2%" if self._widest() < 0.002 else ".1%", self._labels
        return Heat(
            self._headline(),
            say("Games won by the row's policy"),
            say("Rival"),
            say("Policy"),
            {labels[a]: {labels[b]: rate for b, rate in rates.items()} for a, rates in self.win_rates.items()},
            number=lambda rate: with_marks(format(rate, style)),
            reference=0.5,
        )


@command(
    message("Rate several policies by playing every pair."),
    message(
        "All pairs play the same shuffles, and --games counts the games of each pair. Ctrl-C prints the result so far."
    ),
)
def tournament(
    *policies: Annotated[
        SideLike | Iterable[SideLike],
        Arg(
            message("Policies, folders of them, or sweeps such as mine.toml:late=1..6."),
            POLICY,
            as_given,
            required=True,
        ),
    ],
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Tournament:
    """Play `games` games between every pair of policies, on the same duplicate deals.

    A folder stands for its TOML files, and a sweep such as `"mine.toml:late=1..6"` for a policy with each value.
    """
    sides, base, seed, start = parse_entrants(policies), as_rules(rules), parse_seed(seed), time.perf_counter()
    from guinote.analysis.experiments.ratings import cross_table, cycles, ratings, round_robin
    from guinote.analysis.experiments.stopping import play_until
    from guinote.analysis.parallel.runner import Runner, games_to_play

    experiment, names = round_robin(base, sides), distinct_names(sides)
    count = games_to_play(games, experiment.tables)

    def result(sample: Sample) -> Tournament:
        rated, rates = ratings(sample, len(sides)), cross_table(sample, len(sides))
        shown = [_repeatable(rating.estimate()) for rating in rated]
        order = sorted(range(len(sides)), key=lambda entrant: -shown[entrant].value)
        return Tournament(
            ratings={names[a]: shown[a] for a in order},
            win_rates={names[a]: {names[b]: rates[a, b].estimate() for b in order if a != b} for a in order},
            cycles=tuple(tuple(names[entrant] for entrant in cycle) for cycle in cycles(sample, len(sides))),
            _lead=(rated[order[0]] - rated[order[1]]).estimate(family=len(sides) - 1),
            seed=seed,
            games=sample.games,
            rules=base,
            _sides=tuple(sides),
            _seconds=time.perf_counter() - start,
        )

    with Runner(jobs, cluster) as runner:
        return play_until(experiment, count, seed, runner, result)


def _repeatable(rating: Estimate) -> Estimate:
    """The last digits of linear algebra depend on the processor."""
    return Estimate(*(round(end, 6) + 0.0 for end in (rating.value, rating.low, rating.high)))
