"""What a reader must know about the players of any result."""

from collections.abc import Iterable

from guinote.engine.game.rules import Rules
from guinote.engine.messages import Message, message
from guinote.engine.policy.naming import Side

_OF_PARTNER = ("partner_holds", "partner_lacks")
_OF_RIVALS = ("next_lacks", "previous_lacks", "threats", "sure", "ruffed")  # which a partner's cards also narrow
_OF_ANYONE = (*_OF_PARTNER, *_OF_RIVALS, "next_holds", "previous_holds")


def idle_peeks(sides: Iterable[Side], rules: Rules) -> list[Message]:
    """A note for each policy that is shown cards which it cannot use, lest its result pass for their worth."""
    notes = {}
    from guinote.engine.players.kinds import player_of

    policies = (policy for side in sides for policy in side.policies)
    for player in (player_of(policy) for policy in policies if policy._strategy.mind.peek != "none"):
        name, peek = player.policy.name, player.strategy.mind.peek
        if peek == "partner" and rules.players == 2:
            notes[name] = message("{name} has no partner to peek at, with two players.", name=name)
        elif not player.follows_rules:
            continue
        elif all(map(player.blind_to, _OF_ANYONE if peek == "all" else _OF_PARTNER + _OF_RIVALS)):
            notes[name] = message(
                "The rules of {name} cannot use what they see: none reads a word that peeking changes. A policy "
                "that searches does use it.",
                name=name,
            )
        elif peek == "partner" and all(map(player.blind_to, _OF_PARTNER)):
            notes[name] = message(
                "The rules of {name} cannot use what they see, but to rule those cards out for the rivals: none "
                "reads {words:or}. So this is not what seeing the partner's hand is worth; search:peek=partner "
                "measures that.",
                name=name,
                words=_OF_PARTNER,
            )
    return list(notes.values())
