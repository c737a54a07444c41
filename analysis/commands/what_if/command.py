"""A paired experiment on the rules: what a change does to the game, on the same shuffles."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, cast, get_args

from guinote.analysis.commands.what_if.arms import Changes, Variant, parse_arms
from guinote.analysis.commands.what_if.result import WhatIf
from guinote.analysis.experiments.units import UNITS, Unit, parse_unit
from guinote.analysis.request import (
    CONDITION,
    EXPRESSION,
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
from guinote.engine.errors import warn
from guinote.engine.game.rules import OPTIONS, RulesLike, as_rules
from guinote.engine.inputs.spelling import parse_games, parse_seed
from guinote.engine.messages import Message, message, plural
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy, overlaid

_SLIP = 0.2
_CHECKS = (("expert", "casual"), ("casual", "greedy"), ("expert", "greedy"))  # other kinds of skill, and quick to play
_NET_GAMES = 40_000  # by default, since each arm plays a net at two tables
_READ_THROUGH = {"swap_seven": "can_swap", "card_points": "points", "arrastre": ""}  # options that are not words


def _rules_or_sets(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else as_rules(given)


@command(
    message("Measure what a change of rules does to the game."),
    message(
        "Each change is played on the same shuffles as the unchanged rules, which --rules, --set and --players give."
    ),
)
def what_if(
    *changes: Annotated[
        Changes,
        Arg(
            message("Such as ultimas=0,20, ultimas=0..30:5 or rules=aragon,village.toml. Two make a grid."),
            message("KEY=VALUES"),
            as_given,
            required=True,
        ),
    ],
    policy: Annotated[
        SideLike | None, policy_arg(message("Whose games are measured: master, or expert where it has not learnt."))
    ] = None,
    weaker: Annotated[
        SideLike | None, policy_arg(message("Its rival for the better side's edge: itself with slip=0.2 by default."))
    ] = None,
    unit: Annotated[str | None, Arg(message("What the edge counts."), choices=tuple(UNITS))] = None,
    measure: Annotated[
        str | Sequence[str] | None,
        Arg(message("Also measure this, as `guinote measure` would; repeatable."), EXPRESSION, as_given, many=True),
    ] = None,
    when: Annotated[
        str | None, Arg(message("For --measure, count only the turns at which this holds."), CONDITION)
    ] = None,
    rules: Annotated[RulesLike | Sequence[RulesLike], replace(get_args(RulesArg)[1], read=_rules_or_sets)] = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
    **options: object,
) -> WhatIf:
    """Play changed rules and the unchanged ones on the same shuffles.

    Give changes as texts, `"ultimas=0..30:5"`, or as options, `ultimas=[0, 20]`. Several options make a grid. Whole
    sets of rules are arms too: `"rules=aragon,fournier"`, or a list as `rules`. `measure` adds the mean of one or more
    expressions over the cards played at which `when` holds.
    """
    if isinstance(rules, list | tuple):
        rules, options = None, {"rules": rules, **options}
    base, seed, start = as_rules(cast(RulesLike, rules)), parse_seed(seed), time.perf_counter()
    variants = [Variant({}, base), *parse_arms([*changes, options], base)]
    changed = [name for name in OPTIONS if any(getattr(each.rules, name) != getattr(base, name) for each in variants)]
    # Whole sets may differ in the length of a coto too, but that is the question only where nothing else differs.
    needs = _least_units(changed, variants)
    asked = changed if len(needs) == len(changed) else [name for name in changed if name in variants[-1].set]
    least = next((needed for name, needed in needs.items() if name in asked), "game")
    counted = parse_unit(least if unit is None else unit)

    from guinote.analysis.commands.what_if.measures import Design, OwnMeasures
    from guinote.analysis.parallel.runner import Runner
    from guinote.engine.players.net import default_policy

    better = side(default_policy(*(each.rules for each in variants)) if policy is None else policy)
    sides = better, Side(tuple(map(_slipping, better.policies))) if weaker is None else side(weaker)
    checks = [(side(a), side(b)) for a, b in _CHECKS if (a, b) != (sides[0].name, sides[1].name)][:2]
    count = _usual_games(sides) if games is None else parse_games(games)
    own = OwnMeasures.of(measure, when, count)
    with Runner(jobs, cluster) as runner:
        arms = Design(base, [sides, *checks], counted, own).arms(variants, count, seed, runner)
    for caution in _cautions(changed, asked, needs, counted, sides[: 1 if weaker is None else 2]):
        warn(caution)
    return WhatIf(
        arms=arms,
        unit=counted,
        _checks=tuple((a.name, b.name) for a, b in checks),
        _own=own.rates if own else (),
        _when=str(own.when) if own and own.when else None,
        seed=seed,
        games=count,
        rules=base,
        _sides=sides,
        _seconds=time.perf_counter() - start,
    )


def _least_units(changed: Sequence[str], variants: Sequence[Variant]) -> dict[str, Unit]:
    """For each changed option that alters no single game, the least unit that shows it; the longest first."""
    units: dict[str, Unit] = {"cotos_to_win": "match", "games_per_coto": "coto"}
    if all(each.rules.next_dealer != "rotates" for each in variants):  # the others deal the vueltas alike
        units["next_dealer"] = "coto"
    return {name: unit for name, unit in units.items() if name in changed}


def _slipping(policy: Policy) -> Policy:
    """The same policy, slipping in a share of the turns in which it did not."""
    slip = round(1 - (1 - policy._strategy.mind.slip) * (1 - _SLIP), 6)
    name = f"{policy.name}{',' if '=' in policy.name else ':'}slip={slip:g}"
    return overlaid(policy, {"slip": slip}, name, name)


def _usual_games(sides: Sequence[Side]) -> int:
    from guinote.engine.players.kinds import player_of

    players = [player_of(policy) for each in sides for policy in each.policies]
    return min(
        min(player.usual_games, _NET_GAMES) if player.strategy.nets else player.usual_games for player in players
    )


def _cautions(
    changed: Sequence[str], asked: Sequence[str], needs: Mapping[str, Unit], unit: Unit, sides: Sequence[Side]
) -> Iterator[Message]:
    from guinote.engine.players.kinds import player_of

    if "figures" in asked:
        yield message(
            "figures only exchanges the names of the Sota and the Caballo, so it changes nothing in the games "
            "of a policy that names no card."
        )
    for option, least in needs.items():
        if option in asked and unit not in (least, "match"):
            yield message("to see what {option} does, use --unit {unit}.", option=option, unit=least)
    players = {policy.name: player_of(policy) for each in sides for policy in each.policies}
    unread: dict[tuple[str, ...], list[str]] = {}
    for option in changed:
        word = _READ_THROUGH.get(option, option)
        blind = tuple(name for name, player in players.items() if player.blind_to(word))
        if blind and option not in ("figures", *needs):
            unread.setdefault(blind, []).append(option)
    for names, options in unread.items():
        yield plural(
            "{names:and} does not read {options:or}. People would adapt their play to the change, so the effect may "
            "differ.",
            "{names:and} do not read {options:or}. People would adapt their play to the change, so the effect may "
            "differ.",
            names=names,
            count=len(names),
            options=options,
        )
