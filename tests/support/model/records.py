"""Replaying a record."""

from .game import Game
from .rules import make_rules


class Recorded:
    """The voice that says what a recorded trick says."""

    def __init__(self, trick):
        self.trick = trick

    def swap(self, game):
        return self.trick.get("swap")

    def declare(self, game):
        return self.trick.get("tute"), [(cante["seat"], cante["suit"]) for cante in self.trick.get("cantes", [])]


def replay(record):
    """The game as it stands where the record stops."""
    game = Game(make_rules(**record["rules"]), record["deals"][0]["dealer"])
    for deal in record["deals"]:
        assert deal["dealer"] == game.next_dealer
        game.deal(deal["hands"], deal["stock"], deal["pinta"])
        for trick in deal["tricks"]:
            for card in trick["cards"]:
                assert game.in_play
                game.play(card, Recorded(trick))
    return game
