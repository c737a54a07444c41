"""A decision: a spot with a choice to follow and one against. The chapters' own are in `chapters.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from guinote.engine.compiler.expressions import Source
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.queries.spots import Spot, spot_of
from guinote.reports.decisions.requirements import holds
from guinote.reports.study.variants import REMEMBERED

FOLLOW, AGAINST = range(2)
DEALS = {"first": 0, "vueltas": 1}  # the groups of a spot


@dataclass(frozen=True)
class Decision:
    """`name` finds its words, with those of the `case` that narrows it. It is told in the report `page`.

    A `baseline`, with the name that a command knows it by, plays in place of the report's policies.
    """

    name: str
    page: str
    spot: Spot
    requires: Source | None = None
    expect: str = "better"
    case: str = ""
    baseline: tuple[Side, str] | None = None

    @property
    def anchor(self) -> str:
        return f"{self.name}-{self.case}" if self.case else self.name

    def applies(self, rules: Rules) -> bool:
        return self.requires is None or holds(self.requires, rules)

    def fragment(self, choice: int, deal: str = "") -> dict[str, object]:
        """The piece of a policy that makes one choice whenever the decision comes up, in one deal or in both."""
        spot = self.spot
        conditions = [f"({spot.when})", *(f"legal & ({cards})" for cards in spot.choices)]
        conditions += [{"first": "not vueltas", "vueltas": "vueltas"}[deal]] if deal else []
        name = f"{self.anchor} {deal}".strip()
        rule = {"name": name, "when": " and ".join(conditions), "avoid": f"legal - ({spot.choices[choice]})"}
        remembers = any(each.words.intersection(REMEMBERED) for each in (spot.when, *spot.choices))
        return ({"memory": "full"} if remembers else {}) | {"play": [rule]}


def two_way(when: str, follow: str, against: str | None) -> Spot:
    """With no `against`, the other choice is every other card."""
    if against is None:
        against = f"legal - ({spot_of(when, [follow, follow]).choices[FOLLOW]})"
    return spot_of(when, [follow, against])


@cache
def chapter(page: str) -> tuple[Decision, ...]:
    """The decisions of a report. One that has `cases` stands for a decision in each."""
    decisions = []
    for name, entry in (
        tomllib.loads((Path(__file__).parent / "chapters.toml").read_text("utf-8")).get(page, {}).items()
    ):
        requires = Source(entry["requires"], name) if "requires" in entry else None
        for case, condition in entry.get("cases", {"": ""}).items():
            when = " and ".join(filter(None, [entry.get("when"), condition]))
            if "declare" in entry:
                spot = spot_of(when, declare=entry["declare"])
            else:
                spot = two_way(when, entry["follow"], entry.get("against"))
            decisions.append(Decision(name, page, spot, requires, case=case))
    return tuple(decisions)
