"""The tables and policies that every headline is measured for."""

from collections.abc import Mapping
from dataclasses import dataclass

from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.table import Table

PLAYERS = (4, 2)
PRESETS = ("basic", "aragon")
WEAK, STRONG = "casual", "expert"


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
    """Each of `tables` with each of `sides`, weakest first. `own_policy` says that the user chose the side."""

    tables: tuple[Rules, ...]
    sides: tuple[Side, ...]
    own_policy: bool = False

    @classmethod
    def chosen(cls, rules: RulesLike, options: Mapping[str, object], policy: SideLike | None) -> "Grid":
        """The default grid, but for what the user chose: one table, changes to every table, or one policy."""
        if rules is None:
            tables = [Rules.preset(preset, players=players) for players in PLAYERS for preset in PRESETS]
        else:
            tables = [as_rules(rules)]
        sides = (side(WEAK), side(STRONG)) if policy is None else (side(policy),)
        if rules is None and len(sides[0].policies) > 1:  # a mixed partnership needs partners
            tables = [table for table in tables if table.players == 4]
        grid = cls(tuple(dict.fromkeys(table.replace(**options) for table in tables)), sides, policy is not None)
        for setting in grid.settings:
            setting.table()  # refuses a side that cannot sit at these tables
        return grid

    @property
    def settings(self) -> list[Setting]:
        """Every cell."""
        return [Setting(rules, each) for rules in self.tables for each in self.sides]

    @property
    def strong(self) -> list[Setting]:
        """The strongest side at each table."""
        return [Setting(rules, self.sides[-1]) for rules in self.tables]

    @property
    def slow(self) -> bool:
        """Whether search or Python plays in it."""
        return self.lead.table().slow

    @property
    def lead(self) -> Setting:
        """The cell that the sentences quote."""
        return self.strong[0]

    def named(self, name: str, values: Mapping[Setting, Estimate]) -> dict[str, Estimate]:
        """A headline for JSON: the lead's under `name`, and every cell's under `name/preset/players/policy`."""
        return {name: values[self.lead]} | {f"{name}/{setting.key}": value for setting, value in values.items()}
