"""The result of `what_if`, as data, text, a table and a chart."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate, holm
from guinote.engine.inputs.options import Value, written
from guinote.engine.messages import message, say, speaking, with_marks

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

IS_RATE = {"edge": True, "mano_wins": True, "vueltas": True, "tricks": False, "cantes": False, "winner_changes": True}

_MEASURE_NAMES = {
    "edge": message("the better side's edge"),
    "mano_wins": message("games won by mano"),
    "vueltas": message("games with vueltas"),
    "tricks": message("tricks a game"),
    "cantes": message("cantes a deal"),
    "winner_changes": message("games that change winner"),
}


class _Measure(NamedTuple):
    title: str
    scale: int
    unit: str

    def scaled(self, estimate: Estimate) -> Estimate:
        return Estimate(estimate.value * self.scale, estimate.low * self.scale, estimate.high * self.scale)

    @property
    def heading(self) -> str:
        return say("{title} (% points)", title=self.title) if self.unit else self.title


@dataclass(frozen=True)
class Arm:
    """The options `set`, the `levels` of each measure under them, and its `changes` from the unchanged rules."""

    set: Mapping[str, Value]
    levels: Mapping[str, Estimate]
    changes: Mapping[str, Estimate]
    _p_values: Mapping[str, float] = field(repr=False)

    def __str__(self) -> str:
        return ", ".join(f"{name}={written(value)}" for name, value in self.set.items()) or say("unchanged")


@dataclass(frozen=True, kw_only=True, repr=False)
class WhatIf(Result):
    """The `arms`, of which the first is the unchanged rules, and any `warnings` about reading them."""

    arms: tuple[Arm, ...]
    _own: tuple[tuple[str, bool], ...] = ()  # the user's measures, and whether each is a rate
    _when: str | None = None

    @property
    def summary(self) -> str:
        """The finding in one English sentence, as in the JSON."""
        with speaking("en"):
            return self._sentence()

    def to_frame(self) -> pd.DataFrame:
        """A row for each arm and measure: its level as `value`, its `change`, and the value of each option changed."""
        rows = [(arm, name) for arm in self.arms for name in self._measures() if name in arm.changes]
        with speaking("en"):
            frame = frame_of(["arm", "measure"], {(str(arm), name): arm.levels[name] for arm, name in rows})
        changes = [arm.changes[name] for arm, name in rows]
        return frame.assign(
            change=[change.value for change in changes],
            change_low=[change.low for change in changes],
            change_high=[change.high for change in changes],
            **{option: [self._value(arm, option) for arm, _ in rows] for option in self.arms[-1].set},
        )

    def _value(self, arm: Arm, option: str) -> int | str:
        value = arm.set.get(option, getattr(self.rules, option))
        return written(value) if isinstance(value, tuple) else value

    def _findings(self) -> dict[str, Any]:
        arms = [{"set": arm.set, "levels": arm.levels, "changes": arm.changes} for arm in self.arms]
        return {"arms": arms, "summary": self.summary}

    def _measures(self) -> dict[str, _Measure]:
        return {
            name: _Measure(str(_MEASURE_NAMES[name]) if name in IS_RATE else name, *((100, "%") if rate else (1, "")))
            for name, rate in (*IS_RATE.items(), *self._own)
        }

    def _moved(self) -> tuple[Arm, list[str]]:
        """The arm that changes the most winners, and its measures that surely moved: the user's, then the furthest."""
        claims = [(arm, name) for arm in self.arms[1:] for name in arm._p_values]
        stands = holm([arm._p_values[name] for arm, name in claims])
        moved = [claim for claim, sure in zip(claims, stands, strict=True) if sure]
        arms = [arm for arm, _ in moved] or self.arms[1:]
        most = max(arms, key=lambda arm: arm.levels["winner_changes"].value)
        names = [name for arm, name in moved if arm is most]
        sizes = {name: max(abs(level.value), 0.1) for name, level in self.arms[0].levels.items()}
        return most, sorted(names, key=lambda name: (name in IS_RATE, -abs(most.changes[name].value) / sizes[name]))

    def _sentence(self, clauses: int = 3) -> str:
        (arm, names), alone = self._moved(), len(self.arms) == 2
        if not any(change.value for each in self.arms for change in each.changes.values()):
            return (
                say("With {arm}, nothing changes.", arm=arm)
                if alone
                else say("With any of these rules, nothing changes.")
            )
        moves = [self._move(arm, name) for name in self._measures() if name in names[:clauses]]
        winners = say("{share} of games change winner", share=rounded(arm.levels["winner_changes"], 100, "%"))
        effects = "; ".join([*(moves or [say("no measure moves clearly")]), winners])
        return (
            say("With {arm}: {effects}.", arm=arm, effects=effects)
            if alone
            else say("The largest effect is with {arm}: {effects}.", arm=arm, effects=effects)
        )

    def _move(self, arm: Arm, name: str) -> str:
        title, scale, unit = self._measures()[name]
        before, after = (rounded(each.levels[name], scale, unit) for each in (self.arms[0], arm))
        wording = (
            message("{title} up from {before} to {after}")
            if arm.changes[name].value > 0
            else message("{title} down from {before} to {after}")
        )
        return str(wording(title=title, before=before, after=after))

    def _summary(self) -> Summary:
        rows = [["", say("level (95% interval)"), say("change (95% interval)")]]
        for name, measure in self._measures().items():
            rows.append([measure.title, "", ""])
            rows += ([f"  {arm}", *self._cells(arm, name, measure)] for arm in self.arms[name == "winner_changes" :])
        policy, weaker = (each.name for each in self._sides)
        notes = [
            say(
                "The edge is {policy}'s win rate against {weaker}, less 50%. The rest is {policy} against itself.",
                policy=policy,
                weaker=weaker,
            )
        ]
        if self._own:
            notes.append(
                say("An expression is averaged over the turns at which `{when}`.", when=self._when)
                if self._when
                else say("An expression is averaged over every card played.")
            )
        return Summary(self._sentence(), rows, notes)

    def _cells(self, arm: Arm, name: str, measure: _Measure) -> tuple[str, str]:
        if arm.set and self.rules.replace(**arm.set) == self.rules:
            return say("as unchanged"), say("none")
        if name not in arm.levels:
            return say("never came up"), ""
        has_change = arm.set and name != "winner_changes" and name in arm.changes
        change = with_interval(arm.changes[name], measure.scale, signed=True) if has_change else ""
        return with_interval(arm.levels[name], measure.scale, measure.unit), change

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Heat, Panels

        arms, title = self.arms[1:], self._sentence(clauses=1)
        measures = {name: each for name, each in self._measures().items() if all(name in arm.changes for arm in arms)}
        swept = [option for option in arms[0].set if len({arm.set[option] for arm in arms}) > 1]
        if len(swept) != 2:
            panels = {
                measure.heading: {str(arm): measure.scaled(arm.changes[name]) for arm in arms}
                for name, measure in measures.items()
            }
            return Panels(
                title,
                say("Change from {rules}, with 95% intervals", rules=self.rules),
                panels,
                number=partial(_written, "z.4g"),
                reference=0,
            )
        candidates = (*dict(self._own), *self._moved()[1], "winner_changes")
        name, cells = next(name for name in candidates if name in measures), dict[str, dict[str, Estimate]]()
        # A phone has more room for rows than for columns.
        across, down = sorted(swept, key=lambda option: len({arm.set[option] for arm in arms}))
        for arm in arms:
            row = cells.setdefault(written(arm.set[down]), {})
            row[written(arm.set[across])] = measures[name].scaled(arm.changes[name])
        axis = say(
            "Change in {measure} from {rules}, with 95% intervals", measure=measures[name].heading, rules=self.rules
        )
        number = partial(_written, "+z.1f" if measures[name].unit else "+z.3f")
        return Heat(title, axis, across, down, cells, number=number, reference=0)


def _written(style: str, value: float) -> str:
    return with_marks(format(value, style))
