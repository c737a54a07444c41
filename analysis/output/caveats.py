"""What a reader must know about the players of any result."""

from collections.abc import Iterable

from guinote.engine.game.rules import Rules
from guinote.engine.messages import Message, message
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side

_OF_PARTNER = ("partner_holds", "partner_lacks")
_OF_RIVALS = ("next_lacks", "previous_lacks", "threats", "sure", "ruffed")  # which a partner's cards also narrow
_OF_ANYONE = (*_OF_PARTNER, *_OF_RIVALS, "next_holds", "previous_holds")


def idle_peeks(sides: Iterable[Side], rules: Rules) -> list[Message]:
    """A note for each policy that is shown cards which it cannot use, lest its result pass for their worth."""
    notes = {}
    for player in (player_of(policy) for side in sides for policy in side.policies):
        name, peek = player.policy.name, player.strategy.mind.peek
        if peek == "partner" and rules.players == 2:
            notes[name] = message("results.peek.no_partner", name=name)
        elif peek == "none" or not player.follows_rules:
            continue
        elif all(map(player.blind_to, _OF_ANYONE if peek == "all" else _OF_PARTNER + _OF_RIVALS)):
            notes[name] = message("results.peek.unused", name=name)
        elif peek == "partner" and all(map(player.blind_to, _OF_PARTNER)):
            notes[name] = message("results.peek.half_used", name=name, words=_OF_PARTNER)
    return list(notes.values())
