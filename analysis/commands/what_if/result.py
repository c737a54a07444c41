"""The result of `what_if`, as data, text, a table and a chart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from guinote.analysis.experiments.units import UNITS, Unit
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.stats.estimates import Estimate, holm
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.options import Value, written
from guinote.engine.messages import Text, in_context, message, say, speaking, with_marks

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

Reward = Literal["skill", "luck", "disputed"]


class _Display(NamedTuple):
    """How a measure is shown."""

    title: Text
    scale: int = 1
    unit: str = ""

    def scaled(self, estimate: Estimate) -> Estimate:
        return Estimate(estimate.value * self.scale, estimate.low * self.scale, estimate.high * self.scale)

    @property
    def heading(self) -> str:
        return say("{title} (% points)", title=self.title) if self.unit else str(self.title)


MEASURES = {
    "edge": _Display(message("the better side's edge"), 100, "%"),
    "games": _Display(message("games a coto")),
    "mano_wins": _Display(message("games won by mano"), 100, "%"),
    "vueltas": _Display(message("games with vueltas"), 100, "%"),
    "tricks": _Display(message("tricks a game")),
    "cantes": _Display(message("cantes a deal")),
    "winner_changes": _Display(message("games that change winner"), 100, "%"),
}
_OF_A_GAME = [name for name in MEASURES if name not in ("edge", "games")]
_REWARDS = {
    "skill": in_context("rewards", "skill"),
    "luck": in_context("rewards", "luck"),
    "disputed": message("depends who plays"),
}
_VERDICTS = {
    "skill": message("With {arm} skill counts for more: the better side wins {after} of {units}, not {before}."),
    "luck": message("With {arm} luck counts for more: the better side wins {after} of {units}, not {before}."),
}


@dataclass(frozen=True)
class Arm:
    """What is `set`, the `levels` of each measure under the `rules` that result, and its `changes` from the unchanged.

    `edges` has the change of the edge for each of three matchups. An arm `rewards` "skill" or "luck" where all three
    surely agree, and is "disputed" where they surely disagree.
    """

    set: Mapping[str, Value]
    levels: Mapping[str, Estimate]
    changes: Mapping[str, Estimate]
    _p_values: Mapping[str, float] = field(repr=False)
    edges: Mapping[str, Estimate]
    rules: Rules
    rewards: Reward | None = None

    def __str__(self) -> str:
        return ", ".join(f"{name}={_typed(value)}" for name, value in self.set.items()) or say("unchanged")


@dataclass(frozen=True, kw_only=True, repr=False)
class WhatIf(Result):
    """The `arms`, of which the first is the unchanged rules. Their edges are of this `unit`."""

    arms: tuple[Arm, ...]
    unit: Unit = "game"
    _checks: tuple[tuple[str, str], ...] = ()  # the names of the other matchups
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
            **{option: [_value(arm, option) for arm, _ in rows] for option in self.arms[-1].set},
        )

    def _findings(self) -> dict[str, Any]:
        keys = ("set", "levels", "changes", "edges", "rewards")
        arms = [{key: getattr(arm, key) for key in keys} | {"rules": arm.rules.to_dict()} for arm in self.arms]
        return {"arms": arms, "unit": self.unit, "summary": self.summary}

    def _measures(self) -> dict[str, _Display]:
        measures = {name: each for name, each in MEASURES.items() if name in self.arms[0].levels}
        if self.unit == "match":
            measures["games"] = _Display(message("games a match"))
        return measures | {name: _Display(name, 100, "%") if rate else _Display(name) for name, rate in self._own}

    def _is_still(self, name: str) -> bool:
        return all(name in arm.changes and not arm.changes[name].value for arm in self.arms)

    def _shown_measures(self) -> dict[str, _Display]:
        """Where only cotos or matches change, the measures of a single game are left out."""
        measures = self._measures()
        if self.unit != "game" and all(map(self._is_still, _OF_A_GAME)):
            return {name: each for name, each in measures.items() if name not in _OF_A_GAME}
        return measures

    def _moved(self) -> tuple[Arm, str] | None:
        """Of the changes that are sure, the user's own measure, or else the one that is largest beside its level.

        The edge is left out where the other matchups do not bear it out.
        """
        claims = [(arm, name) for arm in self.arms[1:] for name in arm._p_values]
        stands = holm([arm._p_values[name] for arm, name in claims])
        sizes = {name: max(abs(level.value), 0.1) for name, level in self.arms[0].levels.items()}

        def rank(claim: tuple[Arm, str]) -> tuple[bool, bool, float]:
            arm, name = claim
            return name not in MEASURES, name == "edge", abs(arm.changes[name].value) / sizes[name]

        sure = [claim for claim, stand in zip(claims, stands, strict=True) if stand]
        return max(
            ((arm, name) for arm, name in sure if name != "edge" or arm.rewards in _VERDICTS), key=rank, default=None
        )

    def _sentence(self) -> str:
        unchanged, *arms = self.arms
        alone = len(arms) == 1
        if not (moved := self._moved()):
            if not all(map(self._is_still, self._measures())):
                return say("No change is clear in these games.")
            nothing = message("With {arm}, nothing changes.")(arm=arms[0])
            return str(nothing) if alone else say("With any of these rules, nothing changes.")
        arm, name = moved
        if name == "edge" and arm.rewards:
            before, after = (with_marks(f"{each.levels[name].value + 0.5:.1%}") for each in (unchanged, arm))
            return str(_VERDICTS[arm.rewards](arm=arm, units=UNITS[self.unit], before=before, after=after))
        title, scale, unit = self._measures()[name]
        # The sentence is as precise as a twentieth of the change, or as its interval.
        doubt = max(abs(arm.changes[name].value) / 20, arm.changes[name].half_width)
        levels = (each.levels[name].value for each in (unchanged, arm))
        before, after = (rounded(Estimate(level, level - doubt, level + doubt), scale, unit) for level in levels)
        up, down = message("{title} up from {before} to {after}"), message("{title} down from {before} to {after}")
        move = (up if arm.changes[name].value > 0 else down)(title=title, before=before, after=after)
        sentence = (
            message("With {arm}: {effects}.") if alone else message("The largest effect is with {arm}: {effects}.")
        )
        return str(sentence(arm=arm, effects=move))

    def _summary(self) -> Summary:
        rows = [["", say("level (95% interval)"), say("change (95% interval)"), say("rewards")]]
        for name, measure in self._shown_measures().items():
            rows.append([str(measure.title), "", "", ""])
            for arm in self.arms[name == "winner_changes" :]:
                reward = str(_REWARDS[arm.rewards]) if name == "edge" and arm.rewards else ""
                rows.append([f"  {arm}", *self._cells(arm, name, measure), reward])
            if name == "edge":
                rows += self._check_rows()
        width = 4 if any(arm.rewards for arm in self.arms) else 3
        return Summary(self._sentence(), [row[:width] for row in rows], list(self._notes()))

    def _cells(self, arm: Arm, name: str, measure: _Display) -> tuple[str, str]:
        if arm.set and arm.rules == self.rules:
            return say("as unchanged"), say("none")
        if name not in arm.levels:
            return say("never came up"), ""
        has_change = arm.set and name != "winner_changes" and name in arm.changes
        change = with_interval(arm.changes[name], measure.scale, signed=True) if has_change else ""
        return with_interval(arm.levels[name], measure.scale, measure.unit), change

    def _check_titles(self) -> dict[int, str]:
        """By their places in `edges`."""
        named = enumerate(self._checks, 1)
        return {place: say("edge of {better} against {weaker}", better=a, weaker=b) for place, (a, b) in named}

    def _check_rows(self) -> Iterator[list[str]]:
        changed = [arm for arm in self.arms if arm.rules != self.rules]
        for place, title in self._check_titles().items() if changed else ():
            yield [title, "", "", ""]
            for arm in changed:
                yield [f"  {arm}", "", with_interval([*arm.edges.values()][place], 100, signed=True), ""]

    def _notes(self) -> Iterator[str]:
        policy, weaker = (each.label for each in self._sides)
        edge = message("The edge is the share of {units} that {policy} wins against {weaker}, less 50%.")
        yield str(edge(units=UNITS[self.unit], policy=policy, weaker=weaker))
        yield say("The other measures are of {policy} against itself.", policy=policy)
        if "vueltas" not in self._shown_measures():
            yield say("No single game changes.")
        if self._own and self._when:
            yield say("An expression is averaged over the turns at which `{when}`.", when=self._when)
        elif self._own:
            yield say("An expression is averaged over every card played.")

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Heat, Panels

        arms, title = self.arms[1:], self._sentence()
        shown = self._shown_measures().items()
        measures = {name: each for name, each in shown if all(name in arm.changes for arm in arms)}
        swept = [option for option in arms[0].set if len({arm.set[option] for arm in arms}) > 1]
        if len(swept) != 2:
            axis = say("Change from {rules}, with 95% intervals", rules=self.rules)
            return Panels(title, axis, dict(self._panels(measures)), number=partial(_number, "z.4g"), reference=0)
        moved = self._moved()
        candidates = (*dict(self._own), *(moved[1:] if moved else ()), "winner_changes", "edge")
        name, cells = next(name for name in candidates if name in measures), dict[str, dict[str, Estimate]]()
        # A phone has more room for rows than for columns.
        across, down = sorted(swept, key=lambda option: len({arm.set[option] for arm in arms}))
        for arm in arms:
            row = cells.setdefault(_typed(arm.set[down]), {})
            row[_typed(arm.set[across])] = measures[name].scaled(arm.changes[name])
        heading = measures[name].heading
        axis = say("Change in {measure} from {rules}, with 95% intervals", measure=heading, rules=self.rules)
        number = partial(_number, "+z.1f" if measures[name].unit else "+z.3f")
        return Heat(title, axis, across, down, cells, number=number, reference=0)

    def _panels(self, measures: Mapping[str, _Display]) -> Iterator[tuple[str, dict[str, Estimate]]]:
        for name, measure in measures.items():
            yield measure.heading, {str(arm): measure.scaled(arm.changes[name]) for arm in self.arms[1:]}
            for place, title in self._check_titles().items() if name == "edge" else ():
                yield title, {str(arm): measure.scaled([*arm.edges.values()][place]) for arm in self.arms[1:]}


def _typed(value: Value) -> str:
    return value if isinstance(value, str) else written(value)


def _value(arm: Arm, option: str) -> int | str:
    value = arm.set.get(option, str(arm.rules) if option == "rules" else getattr(arm.rules, option))
    return written(value) if isinstance(value, tuple) else value


def _number(style: str, value: float) -> str:
    return with_marks(format(value, style))
