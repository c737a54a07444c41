"""Which format of an event finds the best pair, and how long it takes."""

import time
from collections.abc import Iterable, Iterator
from typing import Annotated, cast

from guinote.analysis.commands.event.result import FORMAT_NAMES, Event, Plan
from guinote.analysis.commands.tournament import Entrants, parse_entrants
from guinote.analysis.experiments.units import UNITS, parse_unit
from guinote.analysis.output.results import distinct_names
from guinote.analysis.request import POLICY, Arg, ClusterArg, JobsArg, RulesArg, SeedArg, as_given, command, whole
from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_games, parse_name, parse_seed, parse_whole
from guinote.engine.messages import message
from guinote.engine.policy.naming import side

_USUAL_PAIRS = 16

Names = str | Iterable[str] | None


@command(
    message("Find which format of a championship crowns the best pair, and how long it takes."),
    message(
        "The engine measures each pairing of the field once, and many events are then simulated from those chances. "
        "Without --format, every format is tried with games, cotos and matches."
    ),
)
def event(
    *policies: Annotated[
        Entrants,
        Arg(message("Who takes part: policies, folders of them, or sweeps."), POLICY, as_given, flag="--field"),
    ],
    field: Entrants | None = None,
    pairs: Annotated[
        int | str | None,
        Arg(
            message("Or so many pairs, from casual to master in even steps; 16 by default."),
            "N",
            whole(2, limits.PAIRS),
        ),
    ] = None,
    format: Annotated[
        Names,
        Arg(message("knockout, double-knockout, swiss:ROUNDS or league; or several."), "F,F", as_given, many=True),
    ] = None,
    unit: Annotated[
        Names, Arg(message("What a tie is played to: game, coto or match; or several."), "U,U", as_given, many=True)
    ] = None,
    events: Annotated[
        int | str | None, Arg(message("How many events of each kind to simulate."), "N", whole(1, limits.EVENTS))
    ] = None,
    rules: RulesArg = None,
    games: Annotated[int | str | None, Arg(message("How many games measure each pairing."), "N", parse_games)] = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Event:
    """Simulate championships in each `format`, with ties of each `unit`. Both may be lists.

    The pairs are the policies given, by position or as `field`; or else so many `pairs`, spread evenly in rating from
    `casual` to `master`.
    """
    given = [*policies, *([] if field is None else [field])]
    if given and pairs is not None:
        raise InputError(message("give either --field or --pairs, not both."))
    base, seed, start = as_rules(rules), parse_seed(seed), time.perf_counter()
    sides = parse_entrants(given, limits.PAIRS) if given else []
    spread = None if given else int(pairs or _USUAL_PAIRS)
    plans = _plans(format, unit, spread or len(sides))

    from guinote.analysis.commands.event.field import Field, simulated
    from guinote.analysis.parallel.runner import Runner
    from guinote.engine.players.net import default_policy

    sides = sides or [side(default_policy(base)), side("casual")]
    with Runner(jobs, cluster) as runner:
        measured = Field.measured(base, sides, spread, cast(int | None, games), seed, runner)
        formats = simulated(measured, plans, base, cast(int | None, events), seed, runner)
    best = measured.best()
    return Event(
        formats=tuple(formats),
        pairs=measured.pairs,
        best=distinct_names(sides)[min(best, 1) if spread else best],
        _is_spread=bool(spread),
        _is_best_clear=measured.is_best_clear(seed),
        seed=seed,
        games=measured.games,
        rules=base,
        _sides=tuple(sides),
        _seconds=time.perf_counter() - start,
    )


def _plans(formats: Names, units: Names, pairs: int) -> list[Plan]:
    with located("format"):
        chosen = [_format(text, pairs) for text in _listed(FORMAT_NAMES if formats is None else formats)]
    with located("unit"):
        usual = UNITS if formats is None else "game"
        played_to = [parse_unit(text) for text in _listed(usual if units is None else units)]
    return list(dict.fromkeys(Plan(*each, unit) for each in chosen for unit in played_to))


def _listed(given: object) -> Iterator[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError(message("{given} is not a name, or a list of names.", given=quoted(given)))
    return (name.strip() for text in texts for name in str(text).split(","))


def _format(text: str, pairs: int) -> tuple[str, int]:
    """Its name, and the most rounds that it takes."""
    name, colon, rounds = text.partition(":")
    name = parse_name(name, FORMAT_NAMES, "format")
    knockout, league = (pairs - 1).bit_length(), pairs - 1 + pairs % 2
    if not colon:
        usual = {"knockout": knockout, "double-knockout": 2 * knockout + 1, "swiss": min(knockout + 1, league)}
        return name, usual.get(name, league)
    if name != "swiss":
        raise InputError(message("only swiss takes a number of rounds: write {name} alone.", name=name))
    with located(message("rounds of a Swiss among {pairs}", pairs=pairs)):
        return name, parse_whole(rounds, 1, league)
