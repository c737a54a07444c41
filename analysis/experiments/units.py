"""What is played to: a game, a coto or a match."""

import math
from typing import Literal, cast

from guinote.engine.game.rules import Rules
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.messages import Message, message

Unit = Literal["game", "coto", "match"]
Races = tuple[int, ...]  # the wins that a unit takes: none for a game, its games for a coto, and then its cotos

UNITS: dict[Unit, Message] = {"game": message("games"), "coto": message("cotos"), "match": message("matches")}


def parse_unit(given: object) -> Unit:
    return cast(Unit, parse_name(given, UNITS, "unit"))


def races_of(rules: Rules, unit: Unit) -> Races:
    return (rules.games_per_coto, rules.cotos_to_win)[: list(UNITS).index(unit)]


def most_games(races: Races) -> int:
    return math.prod(2 * needed - 1 for needed in races)
