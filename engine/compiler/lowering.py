"""Lowering: from a strategy's typed trees to dataflow graphs of what it decides at one moment."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import NamedTuple

from guinote.engine.compiler import graph
from guinote.engine.compiler.graph import EMPTY, FALSE, TRUE, Value
from guinote.engine.compiler.syntax import Expr, Kind, PlayRule, Strategy
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import FUNCTIONS, WORDS, Clock, Word
from guinote.engine.game.card_sets import FIRST_SUIT, PLAIN, REYES, SOTAS
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import opcodes as op

_SLIP_SALT = 1 << 32  # above the salts of a policy's own draws
_BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    "without": lambda a, b: a & ~b,
    "+": graph.add,
    "-": graph.subtract,
    "*": lambda a, b: graph.apply(op.MULTIPLY, a, b),
    ">": graph.greater,
    "<": lambda a, b: graph.greater(b, a),
    ">=": lambda a, b: ~graph.greater(b, a),
    "<=": lambda a, b: ~graph.greater(a, b),
    "==": graph.equal,
    "!=": lambda a, b: ~graph.equal(a, b),
}


class Evaluator:
    """The values of expressions from one viewpoint. Those that do not read the clock are worked out only once."""

    def __init__(self, me: Viewpoint, words: Mapping[str, Word] = WORDS) -> None:
        self.me, self._words = me, words
        self._timeless: dict[Expr, Value] = {}
        self._timed: dict[tuple[Expr, Clock], Value] = {}
        self._clock_reads = 0
        # Swaps and cantes are asked of several seats and pairs at one moment, and each needs draws of its own.
        self._salt = 0 if me.playing else (me.position << 6 | me.cante.bit_length()) << 32

    def value(self, expr: Expr, now: Clock) -> Value:
        if (found := self._timeless.get(expr)) is not None:
            return found
        if (found := self._timed.get((expr, now))) is not None:
            self._clock_reads += 1
            return found
        before = self._clock_reads
        found = self._work_out(expr, now)
        if self._clock_reads == before:
            self._timeless[expr] = found
        else:
            self._timed[expr, now] = found
        return found

    def _work_out(self, expr: Expr, now: Clock) -> Value:
        match expr.op:
            case "word":
                word = self._words[expr.name]
                if word.timed:
                    self._clock_reads += 1
                return word.value(self.me, now)
            case "constant":
                return graph.truth(expr.value) if expr.kind is Kind.TRUTH else graph.constant(int(expr.value))
            case "chance" if expr.value in (0, 1):
                return graph.truth(expr.value)
            case "chance":
                return graph.apply(op.CHANCE, graph.constant(round(expr.value * 2**32)), tag=self._salt + expr.salt)
            case "call":
                return FUNCTIONS[expr.name].of(self.me, self.value(expr.args[0], now), self._salt + expr.salt)
            case "any":
                return graph.apply(op.ANY, self.value(expr.args[0], now))
            case "not":
                return ~self.value(expr.args[0], now)
            case "and":
                return _every(self.value(arg, now) for arg in expr.args)
            case "or":
                return ~_every(~self.value(arg, now) for arg in expr.args)
        return _BINARY[expr.op](self.value(expr.args[0], now), self.value(expr.args[1], now))


def _every(truths: Iterator[Value]) -> Value:
    result = TRUE
    for truth in truths:
        result &= truth
        if result == FALSE:
            break
    return result


class Offer(NamedTuple):
    """The candidates that a rule picks from where it applies."""

    rule: int
    play: PlayRule
    cards: Value


class Lowering:
    """One strategy under one set of rules, or if `late` under all that differ only in `LATE_OPTIONS`."""

    def __init__(self, strategy: Strategy, rules: Rules, late: bool = False) -> None:
        self.strategy, self.rules, self._settings, self._late = strategy, rules, settings_of(rules), late
        self._evaluators: dict[tuple[int, bool, bool, int], Evaluator] = {}
        self._choices: dict[tuple[Clock, int, int | None, Value], Value] = {}

    def at(self, now: Clock, position: int, playing: bool = True, cante: int = 0) -> Evaluator:
        arrastre = now.trick >= self._settings.draws
        key = position, arrastre, playing, cante
        if key not in self._evaluators:
            me = Viewpoint(self.rules, self.strategy.mind, self.strategy.sings, *key, self._late)
            self._evaluators[key] = Evaluator(me)
        return self._evaluators[key]

    def reach(
        self, now: Clock, position: int, without: int | None = None, within: Value = TRUE
    ) -> tuple[list[Offer], Value]:
        """For each rule that may apply, the candidates that it names; and those left for when no rule picks."""
        evaluator = self.at(now, position)
        candidates, named = evaluator.me.legal, []
        candidates = graph.offer(candidates & within, candidates) if within != TRUE else candidates
        for rule, play in enumerate(self.strategy.plays):
            when = evaluator.value(play.when, now)
            if when == FALSE or rule == without:
                continue
            cards = evaluator.value(play.cards, now)
            named.append(Offer(rule, play, candidates & when & cards))
            if play.picker is None and cards != EMPTY:
                candidates = graph.avoid(when & cards, candidates)
        return named, candidates

    def choice(self, now: Clock, position: int, without: int | None = None, within: Value = TRUE) -> Value:
        """The tagged cards of a slip, or else of the first rule that picks, built from the last rule back.

        The candidates are the legal cards `within` a set, or all of them where it has none.
        """
        if (key := (now, position, without, within)) not in self._choices:
            me = self.at(now, position).me
            meant = self._chain(me, *self.reach(now, position, without, within), self._held(now))
            self._choices[key] = graph.offer(self.slip(now, position) & within, meant, op.tag_of(op.BY_SLIP))
        return self._choices[key]

    def slip(self, now: Clock, position: int) -> Value:
        """The card that is played at random in place of the player's own; at most turns, none."""
        if not (rate := self.strategy.mind.slip) or self._held(now) == 1:
            return EMPTY
        legal = self.at(now, position).me.legal
        slips = graph.apply(op.CHANCE, graph.constant(round(rate * 2**32)), tag=_SLIP_SALT)
        card = graph.apply(op.RANDOM, legal, graph.constant(self._held(now)), tag=2 * _SLIP_SALT)
        return card & slips & graph.greater(graph.apply(op.COUNT, legal), graph.constant(1))

    def _held(self, now: Clock) -> int:
        return min(self.rules.hand_size, self._settings.tricks - now.trick)

    @staticmethod
    def _chain(me: Viewpoint, named: list[Offer], choice: Value, held: int) -> Value:
        for rule, play, cards in reversed(named):
            if play.picker is None:
                continue
            tag = op.tag_of(rule) | (op.PLAY_HIGHEST if play.picker == "highest" else 0)
            if play.picker == "random":
                cards = graph.apply(op.RANDOM, cards, graph.constant(held), tag=play.salt)
            elif play.picker not in ("lowest", "highest", "cheapest"):  # which need no instruction of their own
                cards = FUNCTIONS[play.picker].of(me, cards, play.salt)
            choice = graph.offer(cards, choice, tag)
            if play.picker == "cheapest":
                choice = graph.offer(cards & PLAIN, choice, tag)
        return choice

    def swaps(self, now: Clock, position: int) -> Value:
        return self.at(now, position, playing=False).value(self.strategy.swap, now)

    def sings(self, now: Clock, position: int) -> Value:
        """The pairs that the player would sing, given them."""
        pairs = [(REYES | SOTAS) & FIRST_SUIT << suit for suit in range(4)]
        wanted = (self.at(now, position, False, pair).value(self.strategy.sing, now) & pair for pair in pairs)
        return reduce(Value.__or__, wanted)
