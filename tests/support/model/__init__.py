"""A plain, slow model of Guiñote and of the policy language, to check the engine against.

It uses card names and Python sets, and imports nothing from guinote.
"""

from .cards import DECK, SUITS, cards, points, trick_winner
from .endings import margins
from .game import Game, Illegal
from .policy import Policy, play_game, play_like
from .questions import measure, spots
from .records import replay
from .rules import legal_cards, make_rules
from .words import View

__all__ = [
    "DECK",
    "SUITS",
    "Game",
    "Illegal",
    "Policy",
    "View",
    "cards",
    "legal_cards",
    "make_rules",
    "margins",
    "measure",
    "play_game",
    "play_like",
    "points",
    "replay",
    "spots",
    "trick_winner",
]
