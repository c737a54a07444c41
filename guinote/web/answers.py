"""Results as the page draws them: the command's own words and table, with rates to chart and examples to lay out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from guinote.analysis.stats.estimates import Estimate

if TYPE_CHECKING:
    from guinote import Comparison, SpotResult, WhatIf

_CHARTED_ARMS = 9  # more are easier to read in the table


def comparison(result: Comparison) -> dict[str, Any]:
    rate, (a, b) = result.win_rate, (each["name"] for each in result.to_dict()["policies"])
    bars = [_bar(a, rate), _bar(b, Estimate(1 - rate.value, 1 - rate.high, 1 - rate.low))]
    return vars(result._shown()) | {"charts": {"won": bars}, "examples": []}


def what_if(result: WhatIf) -> dict[str, Any]:
    """The edge is drawn as the better side's win rate, which is a half more."""
    charts: dict[str, list[dict[str, Any]]] = {}
    for measure, base in {"vueltas": 0, "mano_wins": 0, "edge": 0.5}.items():
        for arm in result.arms if len(result.arms) <= _CHARTED_ARMS else ():
            level = arm.levels[measure]
            rate = Estimate(level.value + base, level.low + base, level.high + base)
            charts.setdefault(measure, []).append(_bar(str(arm), rate, arm.changes[measure] if arm.set else None))
    return vars(result._shown()) | {"charts": charts, "examples": []}


def spot(result: SpotResult) -> dict[str, Any]:
    """Its examples are shown as cards, in place of their TOML."""
    named = zip(result._names(), result.choices, strict=True)
    bars = [_bar(name, choice.win_rate) for name, choice in named if choice.win_rate]
    examples = []
    for example in (each for each in result.examples if each.plays):
        position = example.position
        last = position.get("tricks", [""])[-1].split()
        examples.append(
            {
                "hand": position["hand"].split(),
                "table": last[: len(last) % result.rules.players],
                "trump": position["pinta"][-1],
                "plays": list(zip(result._names(), example.plays, strict=True)),
            }
        )
    charts = {"won": bars} if bars else {}
    return vars(replace(result, examples=())._shown()) | {"charts": charts, "examples": examples}


def _bar(label: str, rate: Estimate, change: Estimate | None = None) -> dict[str, Any]:
    return {"label": label, "rate": rate.to_dict(), "change": change and change.to_dict()}
