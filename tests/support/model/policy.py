"""TOML policies, evaluated by Python itself on the model's sets."""

import random
import tomllib
from functools import cache
from pathlib import Path

from .cards import DECK, pair
from .game import Game
from .rules import make_rules
from .words import View

BUNDLED = Path(__file__).parents[3] / "engine" / "policy" / "bundled"
DEFAULTS = {"memory": "full", "forget": 0, "peek": False, "sing": "true", "swap": "true", "slip": 0, "score": True}


@cache
def compiled(expression):
    return compile(f"({expression})", "<policy>", "eval")


class Policy:
    def __init__(self, text, **overrides):
        source = tomllib.loads(text)
        parent = Policy.bundled(source["extends"]) if "extends" in source else None
        self.settings = (parent.settings if parent else DEFAULTS) | {k: source[k] for k in DEFAULTS if k in source}
        params = {name: p["value"] if isinstance(p, dict) else p for name, p in source.get("params", {}).items()}
        self.params = (parent.params if parent else {}) | params
        self.lets = (parent.lets if parent else {}) | source.get("let", {})

        own = {rule["name"]: rule for rule in source.get("play", [])}
        inherited = parent.plays if parent else {}
        plays = {name: rule for name, rule in own.items() if name not in inherited} | inherited | own
        self.plays = {name: rule for name, rule in plays.items() if name not in source.get("without", [])}

        for name, value in overrides.items():
            (self.params if name in self.params else self.settings)[name] = value

    @classmethod
    def bundled(cls, name, **overrides):
        return cls((BUNDLED / f"{name}.toml").read_text(encoding="utf-8"), **overrides)


class Names(dict):
    """What the names in an expression mean to one seat."""

    def __init__(self, policy, view, rng):
        super().__init__(policy.params, true=True, false=False)
        self["chance"] = lambda probability: rng.random() < probability
        self["random"] = lambda some: {rng.choice(sorted(some))} if some else set()
        self.lets, self.view = policy.lets, view

    def __missing__(self, name):
        if name in self.lets:
            self[name] = self.evaluate(self.lets[name])
            return self[name]
        return getattr(self.view, name) if hasattr(self.view, name) else getattr(self.view.rules, name)

    def evaluate(self, expression):
        return eval(compiled(expression), {}, self)


class Seats:
    """A policy in each seat: they choose cards, and are the voice of a game."""

    def __init__(self, policies, rng):
        self.policies, self.rng = policies, rng
        self.lapses = {}  # (deal, seat, card): whether it was forgotten

    def _forgotten(self, game, seat, rate):
        keys = [(len(game.deals), seat, card) for card in game.played] if rate else []
        return {key[2] for key in keys if self.lapses.setdefault(key, self.rng.random() < rate)}

    def _names(self, game, seat):
        settings = self.policies[seat].settings
        forgotten = self._forgotten(game, seat, settings["forget"])
        sings = settings["sing"] != "false"
        view = View(game, seat, settings["memory"], settings["peek"], sings, forgotten, settings["score"])
        return Names(self.policies[seat], view, self.rng)

    def slip(self, game):
        """The card that the seat to move plays at random, if this is such a turn."""
        rate, legal = self.policies[game.to_play].settings["slip"], sorted(game.legal())
        return self.rng.choice(legal) if rate and len(legal) > 1 and self.rng.random() < rate else None

    def choose(self, game, within=DECK):
        """The card that the seat to move plays, and the name of the rule that picked it."""
        names = self._names(game, game.to_play)
        candidates = game.legal() & within
        if (card := self.slip(game)) in candidates:
            return card, "(slip)"
        for name, rule in self.policies[game.to_play].plays.items():
            if not names.evaluate(rule.get("when", "true")):
                continue
            if "avoid" in rule:
                candidates = candidates - names.evaluate(rule["avoid"]) or candidates
                continue
            picker, among = rule["card"].strip().removesuffix(")").split("(", 1)
            if picked := names[picker](candidates & names.evaluate(among)):
                return picked.pop(), name
        return names["lowest"](candidates).pop(), None

    def _wants(self, game, seat, question, **words):
        names = self._names(game, seat)
        names.update(words)
        return names.evaluate(self.policies[seat].settings[question])

    def swap(self, game):
        willing = [seat for seat in game.winning_seats() if game.can_swap(seat) and self._wants(game, seat, "swap")]
        return willing[0] if willing else None

    def _sings(self, game, seat):
        return [suit for suit in game.unsung_pairs(seat) if self._wants(game, seat, "sing", cante=pair(suit))]

    def declare(self, game):
        cantes = []
        for seat in game.singers():
            if game.has_tute(seat):
                return seat, []
            suits = self._sings(game, seat)
            cantes += [(seat, letter) for letter in (suits[:1] if game.rules.cantes_per_trick == "one" else suits)]
        return None, cantes

    def play_deal(self, game):
        """Plays the deal to its end, and lists the rule behind each card."""
        reasons = []
        while game.in_play:
            card, reason = self.choose(game)
            game.play(card, self)
            reasons.append(reason)
        return reasons


def play_game(rules, policies, rng, dealer=None):
    """A whole game on fresh shuffles. `policies` go round the table: give one for each side, or for each seat."""
    game, seats = Game(rules, dealer), Seats(list(policies) * 2, rng)
    while game.winner is None:
        game.shuffle_and_deal(rng)
        seats.play_deal(game)
    return game


def play_like(record, policies):
    """The game that `policies` play with the cards dealt in `record`, and the rule behind each card."""
    game = Game(make_rules(**record["rules"]), record["deals"][0]["dealer"])
    seats, reasons = Seats(list(policies) * 2, random.Random(0)), []
    for deal in record["deals"]:
        if game.winner is None:
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            reasons += seats.play_deal(game)
    return game, reasons
