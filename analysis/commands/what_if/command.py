"""What a change of rules does to the game."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from guinote.analysis.commands.what_if.arms import Changes, parse_arms
from guinote.analysis.experiments.experiment import Experiment, Games, run
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.parallel.runner import Runner, games_to_play
from guinote.analysis.stats.estimates import Estimate, holm
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine.errors import InputWarning
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.inputs.options import Value, written
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart


class _Measure(NamedTuple):
    title: str
    scale: int = 100
    unit: str = "%"


_MEASURES = {
    "edge": _Measure("the better side's edge"),
    "mano_wins": _Measure("games won by mano"),
    "vueltas": _Measure("games with vueltas"),
    "tricks": _Measure("tricks a game", 1, ""),
    "cantes": _Measure("cantes a deal", 1, ""),
    "winner_changes": _Measure("games that change winner"),
}
_READ_THROUGH = {
    "swap_seven": "can_swap",
    "card_points": "points",
    "arrastre": "",
    "figures": "",
}  # options that are not words
_BEYOND_A_GAME = ("games_per_coto", "cotos_to_win")


@dataclass(frozen=True)
class Arm:
    """The options `set`, the `levels` of each measure under them, and its `changes` from the unchanged rules."""

    set: Mapping[str, Value]
    levels: Mapping[str, Estimate]
    changes: Mapping[str, Estimate]
    _p_values: Mapping[str, float] = field(repr=False)

    def __str__(self) -> str:
        return ", ".join(f"{name}={written(value)}" for name, value in self.set.items()) or "unchanged"


@dataclass(frozen=True, kw_only=True, repr=False)
class WhatIf(Result):
    """The `arms`, of which the first is the unchanged rules, and any `warnings` about reading them."""

    arms: tuple[Arm, ...]
    warnings: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each arm and measure: its level as `value`, and its `change`, each with its interval."""
        levels = {(str(arm), name): arm.levels[name] for arm in self.arms for name in _MEASURES}
        changes = [arm.changes[name] for arm in self.arms for name in _MEASURES]
        return frame_of(["arm", "measure"], levels).assign(
            change=[change.value for change in changes],
            change_low=[change.low for change in changes],
            change_high=[change.high for change in changes],
        )

    def _findings(self) -> dict[str, Any]:
        arms = [{"set": arm.set, "levels": arm.levels, "changes": arm.changes} for arm in self.arms]
        return {"arms": arms, "summary": self._sentence(), "warnings": self.warnings}

    def _moved(self) -> tuple[Arm, list[str]]:
        """The arm that changes the most winners, and its measures that surely moved, the furthest first."""
        claims = [(arm, name) for arm in self.arms[1:] for name in arm._p_values]
        stands = holm([arm._p_values[name] for arm, name in claims])
        moved = [claim for claim, sure in zip(claims, stands, strict=True) if sure]
        arms = [arm for arm, _ in moved] or self.arms[1:]
        most = max(arms, key=lambda arm: arm.levels["winner_changes"].value)
        names = [name for arm, name in moved if arm is most]
        sizes = {name: max(abs(level.value), 0.1) for name, level in self.arms[0].levels.items()}
        return most, sorted(names, key=lambda name: -abs(most.changes[name].value) / sizes[name])

    def _sentence(self, clauses: int = 3) -> str:
        arm, names = self._moved()
        if not any(change.value for each in self.arms for change in each.changes.values()):
            return f"With {arm if len(self.arms) == 2 else 'any of these rules'}, nothing changes."
        moves = [self._move(arm, name) for name in _MEASURES if name in names[:clauses]] or ["no measure moves clearly"]
        winners = f"{rounded(arm.levels['winner_changes'], 100, '%')} of games change winner"
        opening = f"With {arm}" if len(self.arms) == 2 else f"The largest effect is with {arm}"
        return f"{opening}: {'; '.join([*moves, winners])}."

    def _move(self, arm: Arm, name: str) -> str:
        title, scale, unit = _MEASURES[name]
        before, after = (rounded(each.levels[name], scale, unit) for each in (self.arms[0], arm))
        return f"{title} {'up' if arm.changes[name].value > 0 else 'down'} from {before} to {after}"

    def _summary(self) -> Summary:
        rows = [["", "level (95% interval)", "change (95% interval)"]]
        for name, (title, scale, unit) in _MEASURES.items():
            rows.append([title, "", ""])
            for arm in self.arms[name == "winner_changes" :]:
                level, change = with_interval(arm.levels[name], scale, unit), ""
                if arm.set and self.rules.replace(**arm.set) == self.rules:
                    level, change = "as unchanged", "none"
                elif arm.set and name != "winner_changes":
                    change = with_interval(arm.changes[name], scale, signed=True)
                rows.append([f"  {arm}", level, change])
        policy, weaker = (each.name for each in self._sides)
        note = f"The edge is {policy}'s win rate against {weaker}, less 50%. The rest is {policy} against itself."
        return Summary(self._sentence(), rows, [note])

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Panels

        panels = {
            title + (" (% points)" if unit else ""): {
                str(arm): _scaled(arm.changes[name], scale) for arm in self.arms[1:]
            }
            for name, (title, scale, unit) in _MEASURES.items()
        }
        axis = f"Change from {self.rules}, with 95% intervals"
        return Panels(self._sentence(clauses=1), axis, panels, number="{:z.4g}".format, reference=0)


def what_if(
    *changes: Changes,
    policy: SideLike = "expert",
    weaker: SideLike = "casual",
    rules: RulesLike = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
    **options: object,
) -> WhatIf:
    """Play changed rules and the unchanged ones on the same shuffles.

    Give changes as texts, `"ultimas=0..30:5"`, or as options, `ultimas=[0, 20]`. Several options make a grid.
    """
    settings, base, sides = [{}, *parse_arms([*changes, options])], as_rules(rules), (side(policy), side(weaker))
    experiments = [each for setting in settings for each in arm_experiments(base, setting, *sides)]
    count = games_to_play(games, [table for experiment in experiments for table in experiment.tables])
    seed, start = parse_seed(seed), time.perf_counter()
    with Runner(jobs, cluster) as runner:
        samples = run(experiments, count, seed, runner)
    cautions = tuple(_cautions(base, settings, sides))
    for caution in cautions:
        warnings.warn(caution, InputWarning, stacklevel=2)
    return WhatIf(
        arms=tuple(map(measured_arm, settings, samples[::2], samples[1::2])),
        warnings=cautions,
        seed=seed,
        games=count,
        rules=base,
        _sides=sides,
        _seconds=time.perf_counter() - start,
    )


def arm_experiments(
    rules: Rules, setting: Mapping[str, Value], policy: Side, weaker: Side
) -> tuple[Experiment, Experiment]:
    """For one arm: `policy` against `weaker` in duplicate, and against itself on each shuffle once."""
    both = (rules, rules.replace(**setting))
    return (
        Experiment(tuple(Table(each, (policy, weaker)) for each in both), _duel),
        Experiment(tuple(Table(each, (policy, policy)) for each in both), _self_play, duplicate=False),
    )


def measured_arm(setting: Mapping[str, Value], duel: Sample, self_play: Sample) -> Arm:
    """An arm, from the samples of its two experiments."""
    before, after = (_statistics(duel, self_play, when) for when in ("before", "after"))
    changes = {name: after[name] - before[name] for name in after}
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
    for when, games in (("before", before), ("after", after)):
        measures |= {f"{name}_{when}": games[name] for name in ("tricks", "cantes", "deals")}
        measures |= {f"mano_wins_{when}": games["winner"] == 0, f"vueltas_{when}": games["deals"] > 1}
    return measures


def _statistics(duel: Sample, self_play: Sample, when: str) -> dict[str, Statistic]:
    return {
        "edge": duel.rate(f"won_{when}") - 0.5,
        "mano_wins": self_play.rate(f"mano_wins_{when}"),
        "vueltas": self_play.rate(f"vueltas_{when}"),
        "tricks": self_play.mean(f"tricks_{when}"),
        "cantes": self_play.mean(f"cantes_{when}", given=f"deals_{when}"),
    }


def _cautions(rules: Rules, settings: Sequence[Mapping[str, Value]], sides: Sequence[Side]) -> Iterator[str]:
    changed = {name: None for setting in settings for name, value in setting.items() if value != getattr(rules, name)}
    players = {policy.name: player_of(policy) for each in sides for policy in each.policies}
    for option in changed:
        word = _READ_THROUGH.get(option, option)
        blind = [name for name, player in players.items() if player.blind_to(word)]
        if option in _BEYOND_A_GAME:
            yield f"{option} changes no single game. To see what it does, use compare with the unit coto or match."
        elif blind:
            subject = f"{' and '.join(blind)} {'does' if len(blind) == 1 else 'do'}"
            yield f"{subject} not read {option}. People would adapt their play to the change, so the effect may differ."


def _scaled(estimate: Estimate, scale: float) -> Estimate:
    return Estimate(estimate.value * scale, estimate.low * scale, estimate.high * scale)
