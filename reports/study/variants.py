"""The same side, playing a little differently."""

from collections.abc import Callable, Mapping

from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy, overlaid, overridden

Rule = Mapping[str, str]  # as under [[play]]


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
    """Whether rules choose its cards, so that one more changes them. Python and search choose for themselves."""
    return all(player_of(policy).follows_rules for policy in side.policies)
