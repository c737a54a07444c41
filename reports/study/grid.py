"""The experimental design: the tables and policies that every headline is measured for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.table import Table

PLAYERS = (4, 2)
PRESETS = ("aragon", "basic")
WEAK, STRONG, BEST = "casual", "expert", "master"


@cache
def bundled(name: str) -> Side:
    """A bundled policy, read only once."""
    return side(name)


def house(rules: Rules) -> str:
    """The name of some rules, whatever the number of players: `aragon, ultimas=0`."""
    return str(rules.replace(players=Rules().players))


@dataclass(frozen=True)
class Setting:
    """One cell of the grid: some rules, and how everyone at the table plays."""

    rules: Rules
    side: Side

    @property
    def key(self) -> str:
        """Its name in JSON."""
        return f"{house(self.rules).replace(' ', '')}/{self.rules.players}/{self.side.name}"

    def table(self, ours: Side | None = None, theirs: Side | None = None, /, **options: object) -> Table:
        """The table of this setting, with either side or some options changed."""
        return Table(self.rules.replace(**options), (ours or self.side, theirs or self.side))


@dataclass(frozen=True)
class Grid:
    """Each of `tables` with each of `sides`, weakest first.

    `own_policy` is how the user named the side, if they chose it. The page being written is about the table `shown`.
    """

    tables: tuple[Rules, ...]
    sides: tuple[Side, ...]
    own_policy: str = ""
    shown: int = 0  # a place in `firsts`
    lean: bool = False  # master, whose tables are slow to prepare, plays only where it gives a headline

    @classmethod
    def chosen(cls, rules: RulesLike, options: Mapping[str, object], policy: SideLike | None) -> "Grid":
        """The default grid, but for what the user chose: one table, changes to every table, or one policy."""
        if rules is None:
            tables = [Rules.preset(preset, players=players) for players in PLAYERS for preset in PRESETS]
        else:
            tables = [as_rules(rules)]
        sides = tuple(map(bundled, (WEAK, STRONG, BEST))) if policy is None else (side(policy),)
        if rules is None and len(sides[0].policies) > 1:  # a mixed partnership needs partners
            tables = [table for table in tables if table.players == 4]
        named = "" if policy is None else os.fspath(policy) if isinstance(policy, str | os.PathLike) else sides[0].name
        grid = cls(tuple(dict.fromkeys(table.replace(**options) for table in tables)), sides, named)
        for setting in grid.settings:
            setting.table()  # refuses a side that cannot sit at these tables
        return grid

    @property
    def settings(self) -> list[Setting]:
        """Every cell."""
        cells = (Setting(rules, each) for rules in self.tables for each in reversed(self.sides))
        return [each for each in cells if not self.lean or each.rules in self.firsts or each.side != bundled(BEST)]

    @property
    def firsts(self) -> list[Rules]:
        """The first table for each number of players: those that give the headlines."""
        counts = dict.fromkeys(rules.players for rules in self.tables)
        return [next(rules for rules in self.tables if rules.players == count) for count in counts]

    @property
    def strong(self) -> list[Setting]:
        """The cells of the strongest side."""
        return [setting for setting in self.settings if setting.side == self.sides[-1]]

    @property
    def lead(self) -> Setting:
        """The cell that the sentences quote."""
        return Setting(self.firsts[self.shown], self.sides[-1])

    @property
    def around(self) -> list[Setting]:
        """The cells with as many players as the lead."""
        return [setting for setting in self.settings if setting.rules.players == self.lead.rules.players]

    @property
    def slow(self) -> bool:
        """Whether search or Python plays in it."""
        return self.lead.table().slow

    def is_aside(self, setting: Setting) -> bool:
        """Whether it is a cell that only shows how far a headline carries."""
        return setting in self.settings and not (setting.rules in self.firsts and setting.side == self.sides[-1])

    def named(self, name: str, values: Mapping[Setting, Estimate]) -> dict[str, Estimate]:
        """A headline for JSON: the lead's under `name`, and every cell's under `name/preset/players/policy`."""
        return {name: values[self.lead]} | {f"{name}/{setting.key}": value for setting, value in values.items()}
