"""The search for rules: price the turns that a list reaches, change it where the prices say, and go round again."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from guinote.analysis.commands.distil.ledger import Insertion, Ledger, Step, places_in
from guinote.analysis.commands.distil.prices import PricedTurns, priced_turns
from guinote.analysis.experiments.experiment import Experiment, run, wins
from guinote.analysis.parallel.progress import progress_bar
from guinote.analysis.parallel.runner import Runner
from guinote.engine import limits
from guinote.engine.compiler.recipe import Rule
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import Message, message
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy, overridden
from guinote.engine.table import Table

_ROUNDS = 3  # of the list's own play
_MOST_PRICED = 100_000  # games in a round, whose turns must fit in memory
_USUAL_TARGET, _USUAL_RULES = 101, 40  # beyond these, a game takes more memory, so fewer are priced
_ORDERING_GAMES = 60_000
_TEACHERS_SLIPS = 0.15  # so that it meets the turns to which worse play leads


@dataclass(frozen=True)
class RuleSearch:
    """Adds at most `room` rules to the policy `start`, and moves or drops its own, to win more against `rivals`.

    Each round prices `priced` games. The lists that the rounds end with then play `games` each, and the best is kept.
    """

    start: Policy
    room: int
    rivals: tuple[Side, ...]
    rules: Rules
    priced: int
    games: int
    runner: Runner
    dice: np.random.Generator

    def found(self, teacher: Side | None = None) -> Policy:
        """A `teacher`, if any, first plays a round in the list's place, which lets a list grow from nothing.

        Prices from one list's own play overrate what it puts off, and underrate it once it is done at once. So every
        round's prices are kept: together they hold the balance.
        """
        steps: list[Step] = list(range(len(self.start._recipe.rules)))
        turns, games, lists, rounds = list[PricedTurns](), 0, [], _ROUNDS + (teacher is not None)
        with ThreadPoolExecutor(self.runner.jobs) as threads:
            for number in range(1, rounds + 1):
                stage = {"round": number, "rounds": rounds}
                for rival in self.rivals:
                    turns.append(self._priced(steps, teacher if number == 1 else None, rival, stage))
                    games += self._games_priced
                ledger = Ledger(PricedTurns.joined(turns), games, self.start, threads)
                turns = [ledger.turns]
                room = self.room if teacher else -(-self.room * number // rounds)
                label = message("Trying rules, round {round} of {rounds}", **stage)
                with progress_bar(label, len(steps) + room - _ideas(steps)) as show:
                    for done, changed in enumerate(self._changed(steps, ledger, room), 1):
                        steps = changed
                        show(done)
                lists.append(steps)
        finalists = [self._policy(steps) for steps in lists[1:]]
        return finalists[self._strongest(finalists, self.rivals, self.games, message("Playing the best lists"))]

    def lessons(self, policy: Policy) -> list[int]:
        """The numbers of a list's rules, each the one that adds most to those before it.

        The rival is the whole list, which is like the player that it came from, and far quicker.
        """
        order, left, games = list[int](), list(range(len(policy._recipe.rules))), min(self.games, _ORDERING_GAMES)
        while len(left) > 1:
            label = message("Choosing lesson {number}", number=len(order) + 1)
            lists = [only(policy, [*order, number]) for number in left]
            order.append(left.pop(self._strongest(lists, [Side((policy,))], games, label)))
        return order + left

    @property
    def _games_priced(self) -> int:
        """Against each rival in each round: an even number."""
        weight = max(self.rules.target / _USUAL_TARGET, 1) * max(len(self.start._recipe.rules) / _USUAL_RULES, 1)
        return 2 * max(int(min(self.priced, _MOST_PRICED) / weight / len(self.rivals) / 2), 1)

    def _priced(self, steps: list[Step], teacher: Side | None, rival: Side, stage: dict[str, int]) -> PricedTurns:
        player = without_search(teacher or Side((self._policy(steps),)))
        slipping = _with(player, slip=_TEACHERS_SLIPS) if teacher else player
        played, played_on = (Table(self.rules, (each, without_search(rival))) for each in (slipping, player))
        label = message("Pricing cards, round {round} of {rounds}", **stage)
        return priced_turns(self.start, played, played_on, self._games_priced, self._seed(), self.runner, label)

    def _changed(self, steps: list[Step], ledger: Ledger, room: int) -> Iterator[list[Step]]:
        """The list after each rule has been taken out in turn for the best that could go in, and as it then grows."""
        for step in list(steps):
            place = steps.index(step)
            others = steps[:place] + steps[place + 1 :]
            places = sorted({place, *places_in(len(others))})
            gains = ledger.gains(step, others, places) - ledger.charge_for(step)
            choices = [Insertion(gains.max(), step, places[gains.argmax()])]
            choices += [] if isinstance(step, int) else self._best(others, ledger)
            best, kept = max(choices, key=lambda choice: choice.gain), gains[places.index(place)]
            margin = ledger.charge * (3 if isinstance(step, int) else 0.25)
            if max(best.gain, 0) > kept + margin:
                steps = best.into(others) if best.gain > 0 else others
            yield steps
        while _ideas(steps) < room and (found := self._best(steps, ledger)):
            yield (steps := found[0].into(steps))

    def _best(self, steps: list[Step], ledger: Ledger) -> list[Insertion]:
        """The best insertion, if there is any whose name is free."""
        taken = {folded(rule.name) for rule in (*self.start._recipe.rules, *map(self._rule, steps))}
        return [each for each in ledger.best(steps) if folded(self._rule(each.step).name) not in taken][:1]

    def _strongest(self, policies: Sequence[Policy], rivals: Sequence[Side], games: int, label: Message) -> int:
        """Which of them wins most, on the same fresh shuffles."""
        sides = [without_search(Side((policy,))) for policy in policies]
        matches = [Experiment((Table(self.rules, (a, without_search(b))),), wins) for a in sides for b in rivals]
        samples = run(matches, max(games // len(rivals), 2), self._seed(), self.runner, label)
        return int(np.reshape([sample.total("won") for sample in samples], (len(sides), -1)).sum(axis=1).argmax())

    def _rule(self, step: Step) -> Rule:
        return self.start._recipe.rules[step] if isinstance(step, int) else step.rule

    def _policy(self, steps: Sequence[Step]) -> Policy:
        return _with_rules(self.start, [*map(self._rule, steps)])

    def _seed(self) -> int:
        return int(self.dice.integers(limits.SEED))


def only(policy: Policy, numbers: Iterable[int]) -> Policy:
    """With only these of its rules, in the order that they have there."""
    return _with_rules(policy, [policy._recipe.rules[number] for number in sorted(numbers)])


def _with_rules(policy: Policy, rules: Sequence[Rule]) -> Policy:
    return replace(policy, _recipe=replace(policy._recipe, rules=tuple(rules)))


def without_search(whole: Side) -> Side:
    """A searcher is far too slow to play every card out, so its rules or its net stand in for it."""
    return _with(whole, worlds=0) if any(policy._recipe.worlds for policy in whole.policies) else whole


def _with(whole: Side, **overrides: object) -> Side:
    return Side(tuple(overridden(policy, overrides) for policy in whole.policies))


def _ideas(steps: Sequence[Step]) -> int:
    return sum(not isinstance(step, int) for step in steps)
