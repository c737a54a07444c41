"""What any rule would gain at any place in a list, summed over priced turns.

To a first order, a list gains what its new cards are worth more than its old ones, at the turns that it reaches (the
performance-difference lemma: Li et al. 2021, arXiv 2108.06898). So one set of rollouts prices millions of rules.
"""

from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import combinations, compress, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.distil import grammar
from guinote.analysis.commands.distil.grammar import FACTS, MOST_CONDITIONS, SETS, SITUATIONS, Idea, reads_any
from guinote.analysis.commands.distil.prices import WIN, WORDS, PricedTurns, action_of
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.insertion.gains import ACTIONS, LOWEST, Insertions, Scratch, Sums, sum_gains
from guinote.engine.kernel.insertion.joins import BEST_SIZE, Cells, Gains, find_best
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.policy.policy import Policy

Step = Idea | int  # a rule in a list: of the grammar, or the policy's own of that number

_ALWAYS = len(FACTS)
_TRIED = np.array([[WORDS.index(noun.text), WORDS.index(limit.cards)] for noun, limit in SETS])
_MOST_PLACES = 24  # in a longer list, some are skipped
_SPREAD = 0.26  # of the difference between two cards' rollouts
_LEAST_CHARGE = 0.0002  # for a word, in win rate
_FOR_A_RULE, _FOR_A_FACT = 2, 1.5  # in words


class Insertion(NamedTuple):
    """A rule, where to put it, and the win rate that it would gain, less its charge."""

    gain: float
    step: Step
    place: int

    def into(self, steps: Sequence[Step]) -> list[Step]:
        return [*steps[: self.place], self.step, *steps[self.place :]]


class Ledger:
    """The priced turns of so many `games`, sorted into cells: those at which the same `SITUATIONS` hold."""

    def __init__(self, turns: PricedTurns, games: int, policy: Policy, threads: Executor) -> None:
        order = np.lexsort((turns.facts, turns.situations))
        self.turns = PricedTurns._make(column[order] for column in turns)
        self._policy, self._threads, self._unit = policy, threads, 1 / (WIN * games)
        # Each word is charged for, and more where there is more noise that it could fit.
        self.charge = _LEAST_CHARGE + _SPREAD / 3 / games**0.5
        cells, starts = np.unique(self.turns.situations, return_index=True)
        self._spans = [slice(*bounds) for bounds in pairwise([*starts.tolist(), len(order)])]
        self._taken = {*policy._recipe.params, *policy._recipe.lets}
        self._joins, members = _distinct_joins(cells, self._taken)
        join_charges = np.array([int(len(join) * self.charge / self._unit) for join in self._joins])
        self._joining = members, join_charges, self._set_charges()
        self._lately: list[dict[object, Gains]] = [{} for _ in cells]
        self._cards: dict[Step, NDArray[np.int16]] = {}

    def charge_for(self, step: Step) -> float:
        """What a rule must gain to pay for its words. The policy's own rules are free."""
        if isinstance(step, int):
            return 0
        words = len(step.situations) + _FOR_A_FACT * (step.fact is not None) + _extra_words(step.cards)
        return self.charge * (_FOR_A_RULE + words)

    def best(self, steps: Sequence[Step]) -> list[Insertion]:
        """The best insertion with each fact, each opposite and neither, if it pays for its words; the best first."""
        places = places_in(len(steps))
        found = list(self._threads.map(partial(self._in_cell, tuple(steps), places), range(len(self._spans))))
        gains = [np.zeros((1, _ALWAYS + 1, ACTIONS, len(_TRIED)), np.int32), *(each for each, _ in found)]
        firsts = np.cumsum([len(each) for each in gains])[:-1]
        rows = np.reshape([rows for _, rows in found], (len(found), len(places))).T + firsts
        cells = Cells(np.concatenate(gains), np.ascontiguousarray(rows, np.int64), *self._joining)
        facts = [number for number, (fact, _) in enumerate(FACTS) if not reads_any(fact.text, self._taken)]
        asked = [(None, False), *product(facts, (False, True))]
        best = self._threads.map(lambda ask: self._best_with(cells, places, *ask), asked)
        return sorted((each for each in best if each.gain > 0), key=lambda each: -each.gain)

    def _best_with(self, cells: Cells, places: list[int], fact: int | None, opposite: bool) -> Insertion:
        room = MOST_CONDITIONS - (fact is not None)
        sums = np.empty((1 + sum(len(join) <= room for join in self._joins), len(_TRIED)), np.int32)
        best = np.zeros(BEST_SIZE, np.int64)
        entry(find_best)(cells, _ALWAYS if fact is None else fact, int(opposite), sums[1:], sums[:1], best)
        net, join, place, action, cards = best.tolist()
        gain = net * self._unit - self.charge * (_FOR_A_RULE + _FOR_A_FACT * (fact is not None))
        return Insertion(gain, Idea(self._joins[join], fact, opposite, action, cards), places[place])

    def gains(self, step: Step, steps: Sequence[Step], places: Sequence[int]) -> NDArray[np.floating]:
        """The win rate that one rule would gain at each of these places, which are in order."""
        rows = np.flatnonzero(self._named(step))
        words = np.column_stack([self.turns.words[rows, :2], self._named(step)[rows]])
        facts, tried = np.ones(len(rows), np.int64), np.array([[2, 2]])
        sums = self._sums(words, rows, facts, steps, places, tried, 1)
        return sums[:, 0, self._action(step), 0] * self._unit

    def _action(self, step: Step) -> int:
        return action_of(self._policy._strategy.plays[step]) if isinstance(step, int) else step.action

    def _named(self, step: Step) -> NDArray[np.int16]:
        """A rule's cards at each turn, where it applies."""
        if step not in self._cards:
            self._cards[step] = self._named_afresh(step)
        return self._cards[step]

    def _named_afresh(self, step: Step) -> NDArray[np.int16]:
        if isinstance(step, int):
            return np.ascontiguousarray(self.turns.own[:, step])
        wanted, (noun, limit) = sum(1 << number for number in step.situations), _TRIED[step.cards]
        applies = self.turns.situations & wanted == wanted
        if step.fact is not None:
            applies &= self.turns.facts >> step.fact & 1 != step.opposite
        return self.turns.words[:, noun] & self.turns.words[:, limit] * applies

    def _in_cell(self, steps: tuple[Step, ...], places: list[int], cell: int) -> tuple[Gains, Numbers]:
        """A cell's gains, and the row of them for each place.

        Only the rules that apply in the cell count, so places fall together, and like lists share most cells' gains.
        """
        span = self._spans[cell]
        applies = [bool(self._named(step)[span].any()) for step in steps]
        own_places, rows = np.unique(np.cumsum([0, *applies])[places], return_inverse=True)
        key = tuple(compress(steps, applies)), tuple(own_places.tolist())
        if (gains := self._lately[cell].pop(key, None)) is None:
            gains = self._sums(self.turns.words[span], span, self.turns.facts[span], *key, _TRIED, _ALWAYS + 1)
        self._lately[cell] = dict([*self._lately[cell].items(), (key, gains)][-2:])
        return gains, rows

    def _sums(
        self,
        words: NDArray[np.int16],
        rows: slice | Numbers,
        facts: Numbers,
        steps: Sequence[Step],
        places: Sequence[int],
        tried: Numbers,
        how_many_facts: int,
    ) -> Gains:
        """[place, fact, action, set]."""
        named = np.array([*(self._named(step)[rows] for step in steps), self.turns.own[rows, -1]])
        actions, prices = np.array([*map(self._action, steps), LOWEST]), self.turns.prices[rows]
        lanes, subsets = -(-ACTIONS * len(places) // 8) * 8, 1 << prices.shape[1]  # lanes fill whole vectors
        scratch = Scratch(
            running := np.zeros((len(tried), lanes), np.int32),
            running.reshape(1, -1),
            np.empty((subsets, lanes), np.int32),
            np.full(subsets, -1),
            np.empty(len(actions) + 1, np.int64),
            np.empty((len(tried) + 1, 2), np.int64),
        )
        sums = np.zeros((how_many_facts, len(tried) * lanes), np.int32)
        entry(sum_gains)(Insertions(words, prices, facts, named, actions, np.array(places), tried), scratch, sums)
        by_place = sums.reshape(how_many_facts, len(tried), -1, ACTIONS)[:, :, : len(places)]
        return np.ascontiguousarray(by_place.transpose(2, 0, 3, 1))

    def _set_charges(self) -> Sums:
        """For each action and set. What cannot be said costs more than any rule gains."""
        charges = np.full((ACTIONS, len(SETS)), 1 << 30, np.int32)
        for number, (noun, limit) in enumerate(SETS):
            if not reads_any(grammar.set_text(noun, limit), self._taken):
                actions = [grammar.ACTIONS.index(action) for action in noun.said]
                charges[actions, number] = self.charge * _extra_words(number) / self._unit
        return charges


def _distinct_joins(cells: Numbers, taken: Collection[str]) -> tuple[list[tuple[int, ...]], Grid]:
    """The shortest join of situations for each set of cells that one picks out; and `Cells.joins`."""
    usable = [number for number, each in enumerate(SITUATIONS) if not reads_any(each.text, taken)]
    joins: dict[bytes, tuple[int, ...]] = {}
    for size in range(MOST_CONDITIONS + 1):
        for join in combinations(usable, size):
            wanted = sum(1 << number for number in join)
            joins.setdefault((cells & wanted == wanted).tobytes(), join)
    within = np.array([list(each) for each in joins]).T
    return list(joins.values()), np.ascontiguousarray(np.sort(np.where(within, range(len(joins)), len(joins))))


def _extra_words(cards: int) -> int:
    return " " in grammar.set_text(*SETS[cards])


def places_in(rules: int) -> list[int]:
    return np.linspace(0, rules, min(rules + 1, _MOST_PLACES)).round().astype(int).tolist()
