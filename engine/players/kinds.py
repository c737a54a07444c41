"""The kinds of player, and which of them plays a policy."""

from guinote.engine.players.interface import Player
from guinote.engine.players.net import NetPlayer
from guinote.engine.players.python import PythonPlayer
from guinote.engine.players.search import Searcher
from guinote.engine.policy.policy import Policy

KINDS: tuple[type[Player], ...] = (PythonPlayer, Searcher, NetPlayer, Player)


def player_of(policy: Policy) -> Player:
    """The first kind that `plays` a policy has it."""
    return next(kind(policy) for kind in KINDS if kind.plays(policy))
