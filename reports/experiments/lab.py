"""The tables and policies of a book, its budget of games, and a memo that plays each experiment once."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

from guinote.analysis.experiments.experiment import Experiment, run, wins
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Sample
from guinote.engine import limits
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.players.net import default_policy
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.table import Table
from guinote.reports.experiments.variants import has_net, plays_by_rules

Key = TypeVar("Key", bound=Hashable)
Figures = dict[str, Any]  # of one report, as JSON can hold them. Its own estimates are its headlines

WEAK, STRONG, BEST = "casual", "expert", "master"

# Shares of the games of the largest experiment.
DUEL = 1 / 4  # puts a win rate on duplicate deals within ±0.3 at the default size
MINOR = 1 / 8  # for a figure that a sentence quotes in passing
DETAIL = 1 / 16
FEWEST = 8


class Budget(NamedTuple):
    """For one kind of table: the games of the largest experiment, `usual` and `quick`.

    Beside faster tables it plays `among_faster`, and where it is not the one quoted only the part `aside` of its share.
    """

    usual: int
    quick: int
    among_faster: int
    aside: float


BY_RULES = Budget(1_000_000, 20_000, 1_000_000, 1 / 2)
BY_NET = Budget(360_000, 6_000, 360_000, 1 / 16)
SLOW = Budget(1_000, 50, 4_000, 1 / 4)  # search, or Python
SLOWEST = Budget(100, 16, 800, 1 / 4)  # search on a net


def budget(table: Table) -> Budget:
    nets = [each for each in table.sides if has_net(each)]
    if table.slow:
        return SLOW if all(map(plays_by_rules, nets)) else SLOWEST
    return BY_NET if nets else BY_RULES


@cache
def bundled(name: str) -> Side:
    return side(name)


def house(rules: Rules) -> str:
    """The name of some rules, whatever the number of players: `aragon, ultimas=0`."""
    return str(rules.replace(players=Rules().players))


@dataclass(frozen=True)
class Setting:
    """Some rules, and how everyone at the table plays."""

    rules: Rules
    side: Side

    @property
    def key(self) -> str:
        """Its name in JSON."""
        return f"{house(self.rules).replace(' ', '')}/{self.rules.players}/{self.side.name}"

    def table(self, ours: Side | None = None, theirs: Side | None = None) -> Table:
        return Table(self.rules, (ours or self.side, theirs or self.side))


@dataclass(frozen=True)
class Lineup:
    """The settings that each headline is measured in. The sentences quote the first.

    `own_policy` is how the user named the side, if they chose it.
    """

    settings: tuple[Setting, ...]
    own_policy: str

    @classmethod
    def chosen(cls, rules: RulesLike, options: Mapping[str, object], policy: SideLike | None) -> "Lineup":
        """The default, but for what the user chose: one table, changes to every table, or one policy."""
        own = None if policy is None else side(policy)
        if rules is None:
            counts = (4,) if own and len(own.policies) > 1 else (4, 2)  # a mixed partnership needs partners
            given = [Rules.preset(preset, players=players) for players in counts for preset in ("aragon", "basic")]
        else:
            given = [as_rules(rules)]
        tables = list(dict.fromkeys(table.replace(**options) for table in given))
        sides = [own] if own else dict.fromkeys(map(bundled, (default_policy(*tables), STRONG, WEAK)))
        settings = tuple(Setting(table, each) for table in tables for each in sides)
        for setting in settings:
            setting.table()  # refuses a side that cannot sit at these tables
        return cls(settings, os.fspath(policy) if isinstance(policy, str | os.PathLike) else own.name if own else "")

    @property
    def lead(self) -> Setting:
        return self.settings[0]

    @property
    def tables(self) -> list[Rules]:
        return list(dict.fromkeys(setting.rules for setting in self.settings))

    @property
    def sides(self) -> list[Side]:
        return list(dict.fromkeys(setting.side for setting in self.settings))

    @property
    def decider(self) -> Setting:
        """The lead, unless it searches or is Python, which are too slow to play out single decisions."""
        return self.lead if plays_by_rules(self.lead.side) else Setting(self.lead.rules, bundled(STRONG))


@dataclass
class Lab:
    """Plays experiments and keeps their samples. `games` is the size of the largest, at the lead's table."""

    lineup: Lineup
    games: int
    seed: int
    runner: Runner
    workers: Mapping[str, Any]  # `jobs` and `cluster`, for the commands that a report calls
    wanted: tuple[str, ...]  # the reports of the run
    label: str = ""  # of the progress bar
    samples: dict[tuple[Experiment, int, int], Sample] = field(default_factory=dict)
    kept: dict[Hashable, Any] = field(default_factory=dict)  # other results that reports share
    cannot_play: bool = False  # games were asked for, and none has ever come back

    @property
    def lead(self) -> Setting:
        return self.lineup.lead

    @property
    def is_draft(self) -> bool:
        return self.games <= budget(self.lead.table()).quick

    @property
    def settings(self) -> list[Setting]:
        """A draft leaves out the net's other tables, which take longer to prepare than to play at."""
        return [
            each
            for each in self.lineup.settings
            if each == self.lead or not self.is_draft or self.lineup.own_policy or not has_net(each.side)
        ]

    def named(self, name: str, values: Mapping[Setting, Estimate]) -> Figures:
        """A headline: the lead's under `name`, and each setting's under `name/rules/players/policy`."""
        first = {name: values[self.lead]} if self.lead in values else {}
        return first | {f"{name}/{setting.key}": value for setting, value in values.items()}

    def size(self, tables: Iterable[Table], share: float, *, aside: bool = False) -> int:
        """How many games a `share` comes to at these tables."""
        kind = min(map(budget, tables))
        slower = min(kind.among_faster / budget(self.lead.table()).among_faster, 1)
        return max(round(self.games * share * slower * (kind.aside if aside else 1)), FEWEST)

    def fresh_seed(self, fresh: int) -> int:
        return (self.seed + fresh) % (limits.SEED + 1)

    def run(self, experiments: Mapping[Key, Experiment], share: float = DUEL, *, fresh: int = 0) -> dict[Key, Sample]:
        """The sample of each experiment. One whose key is or holds a setting other than the lead gets fewer games.

        What was selected on one set of shuffles is measured again on another: each value of `fresh` has its own.
        """
        orders, seed = {}, self.fresh_seed(fresh)
        for key, experiment in experiments.items():
            parts = key if isinstance(key, tuple) else (key,)
            aside = any(isinstance(part, Setting) and part != self.lead for part in parts)
            orders[key] = experiment, self.size(experiment.tables, share, aside=aside), seed
        new = [order for order in dict.fromkeys(orders.values()) if order not in self.samples]
        for games in dict.fromkeys(games for _, games, _ in new):  # together, since they may share tables
            batch = [order for order in new if order[1] == games]
            self.cannot_play = not self.samples
            found = run([experiment for experiment, *_ in batch], games, seed, self.runner, self.label)
            self.cannot_play = False
            self.samples.update(zip(batch, found, strict=True))
        return {key: self.samples[order] for key, order in orders.items()}

    def one(self, experiment: Experiment, share: float = DUEL, *, fresh: int = 0) -> Sample:
        return self.run({None: experiment}, share, fresh=fresh)[None]

    def duels(self, tables: Mapping[Key, Table], share: float = DUEL, *, fresh: int = 0) -> dict[Key, Estimate]:
        """What side 0 gains on side 1, which wins exactly half against itself, so that needs no playing."""
        samples = self.run({key: Experiment((table,), wins) for key, table in tables.items()}, share, fresh=fresh)
        return {key: (sample.rate("won") - 0.5).estimate() for key, sample in samples.items()}

    def duel(self, table: Table, share: float = DUEL) -> Estimate:
        return self.duels({None: table}, share)[None]
