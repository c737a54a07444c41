"""Make a PettingZoo environment. PettingZoo is imported only then."""

from collections.abc import Mapping
from typing import Any

from guinote.analysis.extras import needing
from guinote.engine.errors import InputError, located
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.inputs.spelling import parse_name, parse_seed, parse_whole
from guinote.engine.messages import message
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.table import Table


def env(
    rules: RulesLike = None,
    *,
    others: SideLike | Mapping[int, SideLike] | None = None,
    seed: int | str | None = None,
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment, with an `action_mask`, in which an episode is a game. It needs the extra `rl`.

    Every seat is an agent, from `player_0` on. With `others`, that policy plays all seats but 0; a dict gives a policy
    for each of some seats, and the rest are agents. `render_mode` is "ansi", to return text, or "human", to print it.
    With no `seed`, here or in `reset`, each environment deals games of its own.
    """
    with needing("rl"):
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper

        from guinote.analysis.commands.env.environment import Environment

    table_rules = as_rules(rules)
    if render_mode is not None:
        render_mode = parse_name(render_mode, Environment.metadata["render_modes"], "render_mode")
    with located("others"):
        seated = _seated(others, table_rules)
    return OrderEnforcingWrapper(
        Environment(table_rules, seated, None if seed is None else parse_seed(seed), render_mode)
    )


def _seated(others: SideLike | Mapping[int, SideLike] | None, rules: Rules) -> dict[int, Side]:
    if others is None:
        return {}
    if isinstance(others, Mapping):
        seated = {parse_whole(seat, 0, rules.players - 1): side(policy) for seat, policy in others.items()}
    else:
        seated = dict.fromkeys(range(1, rules.players), side(others))
    if len(seated) == rules.players:
        raise InputError(message("every seat has a policy, so no agent is left. Leave a seat out, or use `simulate`."))
    for each in dict.fromkeys(seated.values()):
        Table(rules, (each, each))  # refuses now what could not sit there
    return seated
