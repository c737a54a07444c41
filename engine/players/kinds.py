"""The kinds of player, and which of them plays a policy."""

from guinote.engine.players.interface import Player
from guinote.engine.players.python_function import PythonPlayer
from guinote.engine.players.search import Searcher
from guinote.engine.policy.policy import Policy

KINDS: tuple[type[Player], ...] = (PythonPlayer, Searcher, Player)  # the first that `plays` a policy has it


def player_of(policy: Policy) -> Player:
    return next(kind(policy) for kind in KINDS if kind.plays(policy))
