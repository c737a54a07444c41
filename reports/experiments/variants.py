"""Ablations: the same side, playing a little differently."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from guinote.engine.game.rules import Rules
from guinote.engine.nets.file import Net
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy, overlaid, overridden
from guinote.engine.table import Table

Rule = Mapping[str, str]  # as under [[play]]

REMEMBERED = (  # the words whose value depends on the policy's `memory`
    *("unseen", "masters", "threats", "sure", "ruffed", "halves", "my_played"),
    *(f"{who}_{what}" for who in ("next", "partner", "previous") for what in ("holds", "lacks", "played")),
)


def each_policy(side: Side, change: Callable[[Policy], Policy]) -> Side:
    """`side` with both partners changed alike."""
    return Side(tuple(map(change, side.policies)))


def with_settings(side: Side, **settings: object) -> Side:
    """`side` with another `memory`, `sing`, `peek` and so on."""
    return each_policy(side, lambda policy: overridden(policy, settings))


def with_rules(side: Side, *rules: Rule) -> Side:
    """`side` trying these rules before its own."""
    return each_policy(side, lambda policy: overlaid(policy, {"play": list(rules)}, policy.name))


def without_rules(side: Side, names: Callable[[Policy], list[str]]) -> Side:
    """`side` without the rules that `names` picks from each of its policies."""
    return each_policy(side, lambda policy: overlaid(policy, {"without": names(policy)}, policy.name))


def plays_by_rules(side: Side) -> bool:
    """Whether one more rule changes its cards, as it does a net's. Python and search choose for themselves."""
    return all(player_of(policy).follows_rules for policy in side.policies)


def has_net(side: Side) -> bool:
    return any(player_of(policy).strategy.nets for policy in side.policies)


def told(side: Side, **options: int) -> Side:
    """`side` with any net shown these values of some rule options, whatever the table's are."""

    def change(policy: Policy) -> Policy:
        nets = tuple(_told(net, tuple(options.items())) for net in policy._recipe.nets)
        return replace(policy, _recipe=replace(policy._recipe, nets=nets)) if nets else policy

    return each_policy(side, change)


def with_its_net(side: Side, rules: Rules) -> Side:
    """`side` with only the net that it would use under these rules, so that a change of settings cannot swap it."""

    def change(policy: Policy) -> Policy:
        used = policy._strategy.net_for(rules)
        return replace(policy, _recipe=replace(policy._recipe, nets=(used.net,))) if used else policy

    return each_policy(side, change)


def unannounced(table: Table, **options: int) -> Table:
    """`table` with other points for a cante or the últimas, of which no net is told.

    One that knew would play otherwise from the first card, and the two games could no longer be told from any two.
    """
    if (rules := table.rules.replace(**options)) == table.rules:
        return table
    usual = {name: getattr(table.rules, name) for name in options}
    first, second = (told(with_its_net(side, table.rules), **usual) for side in table.sides)
    return Table(rules, (first, second))


@lru_cache(maxsize=32)
def _told(net: Net, options: tuple[tuple[str, int], ...]) -> Net:
    values, header = dict(options), net.header
    settings = [(str(values.get(text, text)), low, high) for text, low, high in header.inputs.settings]
    changes = {
        "inputs": header.inputs.model_copy(update={"settings": settings}),
        "rules": {name: met for name, met in header.rules.items() if name not in values},
    }
    return Net(net.name, header.model_copy(update=changes), net.arrays)
