"""`measure` and `spot` by brute force: a fork is the whole game played again, with one decision changed."""

import random
from types import SimpleNamespace

from .cards import DECK, pair, trick_winner
from .game import Game
from .policy import Names, Policy, Seats
from .words import View


def _names(game, seat, **words):
    """Every word that a question has at the time, worked out now because the game moves on."""
    view = View(game, seat)
    names = Names(Policy(""), view, None)
    for who in ("next", "partner", "previous"):
        other = getattr(view, who)
        names[f"{who}_hand"] = set() if other is None else set(game.hands[other])
    names.update(words)
    return names


class _Watched(Seats):
    """Tells `watch` of each decision that is open, and makes those that are `forced` as it is told."""

    def __init__(self, policies, watch=lambda *_, **__: None, forced=()):
        super().__init__(list(policies) * 4, random.Random(0))
        self.watch, self.forced = watch, dict(forced)

    def choose(self, game):
        key = "card", len(game.deals), len(game.plays)
        card, reason = super().choose(game, self.forced.get(key, DECK))
        self.watch(key, game, game.to_play, card={card})
        return card, reason

    def swap(self, game):
        key, own = ("swap", len(game.deals), game.trick), super().swap(game)
        for seat in filter(game.can_swap, game.winning_seats()):
            self.watch(key, game, seat, does=own is not None)
            if key in self.forced:
                return seat if self.forced[key] else None
        return own

    def _sings(self, game, seat):
        suits = super()._sings(game, seat)
        sung = suits[:1] if game.rules.cantes_per_trick == "one" else suits
        for suit in game.unsung_pairs(seat):
            key = "sing", len(game.deals), game.trick, suit
            self.watch(key, game, seat, cante=pair(suit), does=suit in sung)
            if key in self.forced:
                suits = [suit] * self.forced[key] + [other for other in suits if other != suit]
        return suits

    def declare(self, game):
        if any(map(game.has_tute, game.singers())):  # the cantes are open all the same
            for seat in game.singers():
                self._sings(game, seat)
            return next(filter(game.has_tute, game.singers())), []
        return super().declare(game)

    def play(self, rules, packs):
        """`packs` has the cards of each deal: the hands from mano on, the stock, and the pinta."""
        game, size = Game(rules), rules.hand_size
        while game.winner is None:
            pack = packs[len(game.deals)]
            places = [(seat - game.next_dealer - 1) % rules.players for seat in range(rules.players)]
            game.deal([pack[at * size : (at + 1) * size] for at in places], pack[rules.players * size : -1], pack[-1])
            self.play_deal(game)
        return game


def measure(rules, policies, packs, expressions):
    """The values of the expressions at each card of a game."""
    takers, rows = [], []

    def note_takers(key, game, seat, card=None, **_):
        if card and len(game.table) == rules.players - 1:
            takers.extend([game.leader + trick_winner([*game.table, *card], game.trump)] * rules.players)

    winner = _Watched(policies, note_takers).play(rules, packs).winner

    def note_row(key, game, seat, card=None, **_):
        if card:
            outcomes = {"takes_trick": takers[len(rows)] % 2 == seat % 2, "wins_game": winner == seat % 2}
            rows.append(list(map(_names(game, seat, card=card, **outcomes).evaluate, expressions)))

    _Watched(policies, note_row).play(rules, packs)
    return rows


def spots(rules, policy, packs, when, choices, by, declare=None):
    """Each spot of a game, with its `by`, and for each choice whether it is `chosen` and whether it has `won`."""
    found = []

    def note(key, game, seat, card=None, does=None, **words):
        if key[0] != (declare or "card") or not (names := _names(game, seat, **words)).evaluate(when):
            return
        options = [True, False] if declare else [names.evaluate(choice) & game.legal() for choice in choices]
        if declare or (len(game.legal()) > 1 and all(options)):
            chosen = [option == does if declare else card <= option for option in options]
            won = [_Watched([policy], forced={key: option}).play(rules, packs).winner == seat % 2 for option in options]
            found.append(SimpleNamespace(by=names.evaluate(by), chosen=chosen, won=won))

    _Watched([policy], note).play(rules, packs)
    return found
