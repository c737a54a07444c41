"""A plain, slow model of a net at play, on the plain model's words; and nets with random weights."""

import json
import random

import numpy as np
from model.cards import DECK, strength, suit
from model.game import Game
from model.policy import Seats
from model.rules import make_rules

SING, SWAP, DECLINE, GATE = 40, 44, 45, 48


def random_net(path, inputs, seed, widths=(128, 64), **header):
    """Writes a net file with nothing but numpy, as its format is documented."""
    dice = np.random.default_rng(seed)
    rows = sum(high - low + 1 for _, low, high in inputs["numbers"] + inputs["settings"]) + len(inputs["flags"]) + 3
    arrays = {
        "planes": dice.integers(-127, 128, (40 * len(inputs["planes"]), widths[0]), np.int8),
        "numbers": dice.integers(-150, 150, (rows, widths[0]), np.int16),
        "gain": np.array([3000], np.int32),
    }
    for number, (width_in, width_out) in enumerate(zip(widths, [*widths[1:], 64], strict=True)):
        arrays[f"weights_{number}"] = dice.integers(-127, 128, (width_out, width_in), np.int8)
        arrays[f"biases_{number}"] = dice.integers(-5000, 5000, width_out, np.int32)
    memories = ["none", "trumps", "brescas", "cards", "full", "uncounted"]
    header = {"format": 1, "inputs": inputs, "rules": {}, "memories": memories, "games": 0, "seed": seed} | header
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


class PlainNet:
    def __init__(self, path):
        with np.load(path) as file:
            self.inputs = json.loads(file["header"].tobytes())["inputs"]
            self.arrays = {name: file[name].astype(np.int64) for name in file if not name.startswith("floats")}

    def logits(self, names, game, settings, moment):
        """The logit of each output, and the output of each card."""
        planes = [names.evaluate(text) for text in self.inputs["planes"]]

        def rank(letter):
            hand, led, unseen = ({card for card in plane if suit(card) == letter} for plane in planes[:3])
            return bool(led), len(hand), sum(1 << strength(card) for card in hand), len(unseen)

        suits = [*sorted((each for each in "oceb" if each != game.trump), key=rank, reverse=True), game.trump]
        index = {card: 4 * strength(card) + suits.index(suit(card)) for card in DECK}
        rows, first = [-3 + moment], 0
        for text, low, high in self.inputs["numbers"] + self.inputs["settings"]:
            rows.append(first + min(max(int(names.evaluate(text)), low), high) - low)
            first += high - low + 1
        for row, flag in enumerate(self.inputs["flags"], first):
            name, value = flag.split("=")
            if str(settings.get(name, getattr(game.rules, name, False))).lower() == value:
                rows.append(row)
        bits = [40 * number + index[card] for number, plane in enumerate(planes) for card in plane]
        sums, shift = self.arrays["planes"][bits].sum(axis=0) + self.arrays["numbers"][rows].sum(axis=0), 3
        for layer in range(sum(name.startswith("weights") for name in self.arrays)):
            sums = self.arrays[f"weights_{layer}"] @ np.clip(sums >> shift, 0, 127) + self.arrays[f"biases_{layer}"]
            shift = 8
        for gate, plane in enumerate(planes[3:11]):
            sums[[index[card] for card in plane]] += sums[GATE + gate]
        return sums, index


class NetSeats(Seats):
    """Seats whose policies may have a `net`, and may avoid some cards before asking it."""

    def _logits(self, game, seat, moment):
        policy, names = self.policies[seat], self._names(game, seat)
        if moment:
            position = (seat - game.leader) % game.rules.players + 1
            names.update(position=position, last=position == game.rules.players, partner_winning=False)
            names.update(winners=names["hand"], led=set(), table=set(), best=set())
        return policy.net.logits(names, game, policy.settings, moment)

    def choose(self, game):
        card, reason = super().choose(game)
        policy = self.policies[game.to_play]
        if reason or not hasattr(policy, "net"):
            return card, reason
        candidates, names = game.legal(), self._names(game, game.to_play)
        for rule in policy.plays.values():
            if "avoid" in rule:
                candidates = candidates - names.evaluate(rule["avoid"]) or candidates
        logits, index = self._logits(game, game.to_play, 0)
        return max(candidates, key=lambda card: (logits[index[card]], -index[card])), "net"

    def _wants(self, game, seat, question, **words):
        if not hasattr(self.policies[seat], "net") or self.policies[seat].settings[question] != "true":
            return super()._wants(game, seat, question, **words)
        logits, index = self._logits(game, seat, 1 if question == "swap" else 2)
        return logits[SWAP if question == "swap" else SING + index[min(words["cante"])] % 4] >= logits[DECLINE]


def play_like(record, policies):
    game = Game(make_rules(**record["rules"]), record["deals"][0]["dealer"])
    seats, reasons = NetSeats(policies, random.Random(0)), []
    for deal in record["deals"]:
        if game.winner is None:
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            reasons += seats.play_deal(game)
    return game, reasons
