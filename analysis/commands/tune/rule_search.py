"""Better rules for a policy: drop one, move one or add one, round after round."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from guinote.analysis.commands.tune.edits import Draft, Placing
from guinote.analysis.commands.tune.racing import Trials
from guinote.analysis.commands.tune.rule_grammar import Idea, any_idea, any_of, varied
from guinote.engine import limits
from guinote.engine.compiler.recipe import Rule
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import message

LEAST_WORTH = 0.001  # of win rate: a change that gains less is not worth a reader's while
_ROUNDS = 5
_GAMES_FOR_EACH_CANDIDATE, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 4_000, 16, 1_000  # in a round


def with_better_rules(draft: Draft, trials: Trials) -> Draft:
    """`draft` with each change that won a race, and then held on fresh shuffles."""
    count = min(max(trials.games // _GAMES_FOR_EACH_CANDIDATE, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    proposer = _Proposer(trials.dice)
    for number in range(1, _ROUNDS + 1):
        trials = replace(
            trials, label=message("Finding rules, round {round} of {rounds}", round=number, rounds=_ROUNDS)
        )
        placings = {draft.edited(placing): placing for placing in proposer.proposals(draft, count)}
        finalists = [placings[each] for each in trials.race(draft, list(placings))]
        proposer.encourage(finalists)
        for placing in finalists:
            if _has_room(draft) and trials.holds(draft, draft.edited(placing), len(finalists), LEAST_WORTH):
                draft = draft.edited(placing)
        draft = without_idle_edits(draft, trials, LEAST_WORTH)
    return draft


def without_idle_edits(draft: Draft, trials: Trials, least: float = 0) -> Draft:
    """Undoes each edit that is not surely of use beside the others, as when a later rule does its work better."""
    for edit in draft.edits:
        if not trials.holds(draft.undone(edit), draft, least=least):
            draft = draft.undone(edit)
    return draft


def _has_room(draft: Draft) -> bool:
    return len(draft.places) < limits.POLICY_RULES


class _Proposer:
    """Thinks up changes: some to the order of the rules, some out of the blue, and some near those that did well."""

    def __init__(self, dice: np.random.Generator) -> None:
        self._dice = dice
        self._ideas: dict[Rule, Idea] = {}
        self._promising: list[Placing] = []

    def encourage(self, placings: list[Placing]) -> None:
        self._promising += [placing for placing in placings if placing.rule in self._ideas]

    def proposals(self, draft: Draft, count: int) -> Iterator[Placing]:
        taken = {folded(rule.name) for rule in (*draft.original._recipe.rules, *draft.places)}
        yield from self._rearrangements(draft, count // 4)
        for _ in range(count - count // 4 if _has_room(draft) else 0):
            if folded((placing := self._addition(draft)).name) not in taken:
                yield placing

    def _rearrangements(self, draft: Draft, count: int) -> list[Placing]:
        rules = list(draft.places)
        drops = [Placing(rules[number], None) for number in self._dice.permutation(len(rules))[: count // 2]]
        moved = [any_of(rules, self._dice) for _ in range(count - len(drops) if rules else 0)]
        return drops + [Placing(rule, self._any_place(draft)) for rule in moved]

    def _addition(self, draft: Draft) -> Placing:
        place: float | None = self._any_place(draft)
        if self._promising and self._dice.random() < 1 / 3:
            parent = any_of(self._promising, self._dice)
            idea, place = varied(self._ideas[parent.rule], self._dice), any_of([parent.place, place], self._dice)
        else:
            idea = any_idea(self._dice)
        self._ideas[idea.rule] = idea
        return Placing(idea.rule, place)

    def _any_place(self, draft: Draft) -> float:
        """Between two rules, or at an end. Early places are likelier, since the last rules are seldom reached."""
        places = list(draft.places.values()) or [0]
        edges = [places[0] - 1, *places, places[-1] + 1]
        gap = min(self._dice.integers(len(edges) - 1, size=2))
        return float(self._dice.uniform(edges[gap], edges[gap + 1]))
