"""A cross table and ratings for several policies."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.experiments.units import UNITS, Unit, parse_unit, races_of
from guinote.analysis.output.results import Result, Summary, distinct_names, frame_of, rounded, with_interval
from guinote.analysis.request import (
    POLICY,
    Arg,
    ClusterArg,
    GamesArg,
    JobsArg,
    RulesArg,
    SeedArg,
    as_given,
    command,
    policy_arg,
)
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located, shortened
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.options import grid, swept
from guinote.engine.inputs.spelling import folded, parse_seed
from guinote.engine.messages import message, say, with_marks
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.sources import BUNDLED

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart
    from guinote.analysis.stats.samples import Sample


Entrants = SideLike | Iterable[SideLike]

_RANGE = re.compile(r"(?<==)([^=,+/\\]*\.\.[^=,+/\\]*)(?=[,+]|$)")
_CYCLES_TOLD = 5
_MEAN_IS_ZERO = message("The mean rating is 0.")


@dataclass(frozen=True, kw_only=True, repr=False)
class Tournament(Result):
    """`ratings` on the Elo scale, best first; `win_rates[a][b]`; and `cycles` in which each beats the next."""

    ratings: Mapping[str, Estimate]
    win_rates: Mapping[str, Mapping[str, Estimate]]
    cycles: tuple[tuple[str, ...], ...]
    _lead: Estimate  # of the first over the second
    unit: Unit = "game"
    anchor: str | None = None

    def to_frame(self) -> pd.DataFrame:
        """A row for each policy, with its rating as `value`, and then its win rate against each rival."""
        frame = frame_of(["policy"], self.ratings)
        for rival in self.ratings:
            frame[f"against {rival}"] = [row[rival].value if rival in row else 0.5 for row in self.win_rates.values()]
        return frame

    def _findings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("ratings", "win_rates", "cycles", "unit", "anchor")}

    @property
    def _labels(self) -> dict[str, str]:
        """Each entrant's name as text shows it."""
        named = zip(distinct_names(self._sides), self._sides, strict=True)
        return {name: name.replace(side.name, side.label, 1) for name, side in named}

    def _headline(self) -> str:
        first, second, *_ = map(self._labels.get, self.ratings)
        if not self._lead.excludes(0):
            return say("{first} rates highest, but not clearly above {second}.", first=first, second=second)
        strongest = message("{first} is the strongest, {lead} Elo above {second}.")
        return str(strongest(first=first, lead=rounded(self._lead), second=second))

    def _provenance(self) -> str:
        text = message("Games for each pair: {games:,}. Rules: {rules}. Seed: {seed}.")
        return str(text(games=self.games, rules=self.rules, seed=self.seed))

    def _widest(self) -> float:
        return max(rate.half_width for rates in self.win_rates.values() for rate in rates.values())

    def _summary(self) -> Summary:
        labels, places = self._labels, range(1, len(self.ratings) + 1)
        rows = [["", say("Elo (95% interval)"), *(say("v {place}", place=place) for place in places)]]
        for place, (name, rates) in enumerate(self.win_rates.items(), 1):
            rating = "0" if name == self.anchor else with_interval(self.ratings[name], signed=True)
            cells = [with_marks(f"{rates[rival].value:.1%}") if rival in rates else "-" for rival in self.ratings]
            rows.append([f"{place}. {labels[name]}", rating, *cells])
        zero = message("Ratings count from {name}.", name=labels[self.anchor]) if self.anchor else _MEAN_IS_ZERO
        cells_are = message("{zero} Cells are the {units} won by the row, good to {points:.2g} points (95%).")
        notes = [str(cells_are(zero=zero, units=UNITS[self.unit], points=100 * self._widest()))]
        for a, b, c in (map(labels.get, cycle) for cycle in self.cycles[:_CYCLES_TOLD]):
            notes.append(say("A cycle: {a} beats {b} beats {c} beats {a}.", a=a, b=b, c=c))
        if count := len(self.cycles):
            notes.append(
                say("Cycles in all: {cycles}. One rating cannot tell the whole story: read the table.", cycles=count)
            )
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Heat

        style, labels = ".2%" if self._widest() < 0.002 else ".1%", self._labels
        return Heat(
            self._headline(),
            say("Share of {units} won by the row's policy", units=UNITS[self.unit]),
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
        Entrants,
        Arg(
            message("Policies, folders of them, or sweeps such as mine.toml:late=1..6."),
            POLICY,
            as_given,
            required=True,
        ),
    ],
    unit: Annotated[str, Arg(message("What the win rate counts."), choices=tuple(UNITS))] = "game",
    anchor: Annotated[
        SideLike | None, policy_arg(message("Put this policy at 0 Elo. It takes part, if it is not named already."))
    ] = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Tournament:
    """Play `games` games between every pair of policies, on the same duplicate deals.

    A folder stands for its TOML files, and a sweep such as `"mine.toml:late=1..6"` for a policy with each value. Win
    rates and ratings are of the `unit`: "game", "coto" or "match". An `anchor` is rated 0, in place of the mean.
    """
    fixed = None if anchor is None else side(anchor)
    sides = parse_entrants(policies, limits.ENTRANTS, fixed)
    zero = [each.hash for each in sides].index(fixed.hash) if fixed else None
    base, contest, seed, start = as_rules(rules), parse_unit(unit), parse_seed(seed), time.perf_counter()

    from guinote.analysis.experiments.match_odds import chance_between
    from guinote.analysis.experiments.ratings import cross_table, cycles, ratings, round_robin
    from guinote.analysis.experiments.stopping import play_until
    from guinote.analysis.parallel.runner import Runner, games_to_play

    races, names = races_of(base, contest), distinct_names(sides)
    experiment = round_robin(base, sides, races)

    def result(sample: Sample) -> Tournament:
        rated = ratings(sample, len(sides), races, zero)
        rates = cross_table(sample, len(sides), races)
        shown = [_repeatable(rating.estimate()) for rating in rated]
        order = sorted(range(len(sides)), key=lambda entrant: -shown[entrant].value)
        return Tournament(
            ratings={names[a]: shown[a] for a in order},
            win_rates={
                names[a]: {names[b]: chance_between(rates[a, b].estimate(), races) for b in order if a != b}
                for a in order
            },
            cycles=tuple(tuple(names[entrant] for entrant in cycle) for cycle in cycles(rates)),
            unit=contest,
            anchor=None if zero is None else names[zero],
            _lead=(rated[order[0]] - rated[order[1]]).estimate(family=len(sides) - 1),
            seed=seed,
            games=sample.games,
            rules=base,
            _sides=tuple(sides),
            _seconds=time.perf_counter() - start,
        )

    with Runner(jobs, cluster) as runner:
        return play_until(experiment, games_to_play(games, experiment.tables), seed, runner, result)


def _repeatable(rating: Estimate) -> Estimate:
    """The last digits of linear algebra depend on the processor."""
    return Estimate(*(round(end, 6) + 0.0 for end in (rating.value, rating.low, rating.high)))


def parse_entrants(given: Iterable[Entrants], limit: int, anchor: Side | None = None) -> list[Side]:
    """A folder stands for its TOML files, and `mine.toml:late=1..6` for a policy with each value.

    An `anchor` comes last, unless it is among them.
    """
    specs = list(islice(_expanded(given, limit), limit + 1))
    if len(specs) > limit:
        raise InputError(message("too many policies: the limit is {limit}.", limit=limit))
    sides = [side(spec) for spec in specs]
    if anchor and all(each.hash != anchor.hash for each in sides):
        sides.append(anchor)
    if len(sides) < 2:
        raise InputError(message("give at least two policies. Name them, a folder, or a sweep like p.toml:n=1..6."))
    return sides


def _expanded(given: Iterable[Entrants], limit: int) -> Iterator[SideLike]:
    for entry in given:
        if isinstance(entry, str | os.PathLike) and _is_folder(entry):
            yield from _policies_in(Path(entry).expanduser())
        elif isinstance(entry, str):
            pieces = _RANGE.split(entry)
            with located(shortened(entry)):
                axes = [swept(piece, limit) if at % 2 else [piece] for at, piece in enumerate(pieces)]
                yield from map("".join, grid(axes, limit))
        elif isinstance(entry, Iterable):
            yield from _expanded(entry, limit)
        else:
            yield entry


def _is_folder(entry: str | os.PathLike[str]) -> bool:
    return os.path.isdir(os.path.expanduser(entry)) and not (isinstance(entry, str) and folded(entry) in BUNDLED)


def _policies_in(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml")
    if not files:
        raise error_at(folder, message("this folder holds no .toml policy."))
    return files
