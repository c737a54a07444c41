"""A paired experiment on the rules: what a change does to the game, on the same shuffles."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from guinote.analysis.commands.what_if.arms import Changes, parse_arms
from guinote.analysis.commands.what_if.result import Arm, WhatIf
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
from guinote.engine.game.cards import SUITS
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.inputs.options import Value
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import Message, message, plural
from guinote.engine.policy.naming import Side, SideLike, side

if TYPE_CHECKING:
    from guinote.analysis.commands.what_if.own_measures import OwnMeasures
    from guinote.analysis.experiments.experiment import Experiment, Games
    from guinote.analysis.stats.samples import Measures, Sample, Statistic

_READ_THROUGH = {"swap_seven": "can_swap", "card_points": "points", "arrastre": ""}  # options that are not words
_BEYOND_A_GAME = ("games_per_coto", "cotos_to_win")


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
            message("Such as ultimas=0,10,20 or ultimas=0..30:5. Two make a grid."),
            message("KEY=VALUES"),
            as_given,
            required=True,
        ),
    ],
    policy: Annotated[SideLike, policy_arg(message("The policy whose games are measured."))] = "expert",
    weaker: Annotated[SideLike, policy_arg(message("Its rival, for the better side's edge."))] = "casual",
    measure: Annotated[
        str | Sequence[str] | None,
        Arg(message("Also measure this, as `guinote measure` would; repeatable."), EXPRESSION, as_given, many=True),
    ] = None,
    when: Annotated[
        str | None, Arg(message("For --measure, count only the turns at which this holds."), CONDITION)
    ] = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
    **options: object,
) -> WhatIf:
    """Play changed rules and the unchanged ones on the same shuffles.

    Give changes as texts, `"ultimas=0..30:5"`, or as options, `ultimas=[0, 20]`. Several options make a grid.
    `measure` adds the mean of one or more expressions over the cards played at which `when` holds.
    """
    settings, base, sides = [{}, *parse_arms([*changes, options])], as_rules(rules), (side(policy), side(weaker))
    from guinote.analysis.commands.what_if.own_measures import OwnMeasures
    from guinote.analysis.experiments.experiment import run
    from guinote.analysis.parallel.runner import Runner, games_to_play
    from guinote.engine.table import Table

    count = games_to_play(games, [Table(base, sides)])
    own = OwnMeasures.of(measure, when, count)
    experiments = [each for setting in settings for each in arm_experiments(base, setting, *sides, own)]
    seed, start = parse_seed(seed), time.perf_counter()
    with Runner(jobs, cluster) as runner:
        samples = run(experiments, count, seed, runner)
    for caution in _cautions(base, settings, sides):
        warn(caution)
    return WhatIf(
        arms=tuple(measured_arm(*arm, own) for arm in zip(settings, samples[::2], samples[1::2], strict=True)),
        _own=own.rates if own else (),
        _when=str(own.when) if own and own.when else None,
        seed=seed,
        games=count,
        rules=base,
        _sides=sides,
        _seconds=time.perf_counter() - start,
    )


def arm_experiments(
    rules: Rules, setting: Mapping[str, Value], policy: Side, weaker: Side, own: OwnMeasures | None = None
) -> tuple[Experiment, Experiment]:
    """For one arm: `policy` against `weaker` in duplicate, and against itself on each shuffle once."""
    both = (rules, rules.replace(**setting))
    from guinote.analysis.experiments.experiment import Experiment, summaries
    from guinote.engine.table import Table

    return (
        Experiment(tuple(Table(each, (policy, weaker)) for each in both), _duel),
        Experiment(tuple(Table(each, (policy, policy)) for each in both), _self_play, False, own or summaries),
    )


def measured_arm(setting: Mapping[str, Value], duel: Sample, self_play: Sample, own: OwnMeasures | None = None) -> Arm:
    """An arm, from the samples of its two experiments."""
    before, after = (
        _statistics(duel, self_play, when) | (own.statistics(self_play, when) if own else {})
        for when in ("before", "after")
    )
    changes = {name: after[name] - before[name] for name in after if name in before}
    winners = {"winner_changes": self_play.rate("winner_changes").estimate()}
    return Arm(
        setting,
        {name: level.estimate() for name, level in after.items()} | winners,
        {name: change.estimate() for name, change in changes.items()} | winners,
        {name: change.p_value() for name, change in changes.items()},
    )


def _duel(before: Games, after: Games) -> Measures:
    return {"won_before": before["winner"] == 0, "won_after": after["winner"] == 0}


def _self_play(before: Games, after: Games) -> Measures:
    measures = {"winner_changes": before["winner"] != after["winner"]}
    from guinote.analysis.commands.what_if.own_measures import OwnMeasures

    for when, games in (("before", before), ("after", after)):
        measures |= {f"{name}_{when}": games[name] for name in ("tricks", "cantes", "deals", *OwnMeasures.among(games))}
        measures |= {f"mano_wins_{when}": games["winner"] == 0, f"vueltas_{when}": games["deals"] > 1}
    return measures


def _statistics(duel: Sample, self_play: Sample, when: str) -> dict[str, Statistic]:
    return {
        "edge": duel.rate(f"won_{when}") - 0.5,
        "mano_wins": self_play.rate(f"mano_wins_{when}"),
        "vueltas": self_play.rate(f"vueltas_{when}"),
        "tricks": self_play.mean(f"tricks_{when}").between(0, math.inf),
        "cantes": self_play.mean(f"cantes_{when}", given=f"deals_{when}").between(0, len(SUITS)),
    }


def _cautions(rules: Rules, settings: Sequence[Mapping[str, Value]], sides: Sequence[Side]) -> Iterator[Message]:
    changed = {name: None for setting in settings for name, value in setting.items() if value != getattr(rules, name)}
    from guinote.engine.players.kinds import player_of

    players = {policy.name: player_of(policy) for each in sides for policy in each.policies}
    for option in changed:
        blind = [name for name, player in players.items() if player.blind_to(_READ_THROUGH.get(option, option))]
        if option in _BEYOND_A_GAME:
            yield message(
                "{option} changes no single game. To see what it does, use compare with the unit coto or match.",
                option=option,
            )
        elif option == "figures":
            yield message(
                "figures only exchanges the names of the Sota and the Caballo, so it changes nothing in the games "
                "of a policy that names no card."
            )
        elif blind:
            yield plural(
                "{names:and} does not read {option}. People would adapt their play to the change, so the effect may "
                "differ.",
                "{names:and} do not read {option}. People would adapt their play to the change, so the effect may "
                "differ.",
                names=blind,
                count=len(blind),
                option=option,
            )
