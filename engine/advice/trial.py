"""A paired experiment at one turn: the layouts to try, and the declarations and cards to try on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.belief import Belief, resampled
from guinote.engine.advice.exact import Chances, Minimax
from guinote.engine.advice.knowledge import Knowledge
from guinote.engine.game import scoring
from guinote.engine.game.card_sets import TRUMPS, CardSet, paired_sotas
from guinote.engine.game.cards import SUITS, cards_in
from guinote.engine.game.scoring import PASS, holds_tute
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Numbers, Program
from guinote.engine.play.state import Layouts, StateBatch
from guinote.engine.records.history import SWAP, TUTE, Declaration, cante_in
from guinote.engine.rollout import RolloutPolicy, rollout

# What is measured in each layout, for the seat's side.
CHANCE, PLAYED_OUT, TAKES_TRICK, POINTS, ULTIMAS, LENGTH = range(6)
Outcomes = NDArray[np.float64]  # [choice, measure, layout]
Choice = int | None  # an action, or whatever the policy does
Raced = dict[Choice, Outcomes]  # [measure, layout], for as many of the sample's first layouts as each was tried in
Umpire = Callable[[dict[Choice, Chances]], list[Choice]]

_WIDTH = 16 * LANES  # layouts played out at a time
_SMALL_ENDING = 14  # cards; each trick more takes far longer to solve, and without duties too long
_FEW_LARGE_ENDINGS = 11  # layouts: all that someone with ten cards who has counted is left with
_FEW, _ENOUGH_FOR_ALL = 64, 4096  # of so few layouts, so many draws miss one less than once in 10**12
_SHARES = 1 << 14  # into which a belief divides so few
_MOST_SOLVED = 2048, 256  # layouts that are solved in a few seconds, after the last draw and at it


def belief_of(known: Knowledge, policy: RolloutPolicy, rng: np.random.Generator, replays: int) -> Belief | None:
    """None where the play so far can say nothing: it is not known, there has been none, or no card is hidden."""
    informed = known.history is not None and known.cards_played and known.most_layouts > 1
    return Belief(known, policy.model, rng, replays) if informed else None


def is_solved(known: Knowledge) -> bool:
    """Whether each layout is solved with open hands. Only two players come to know every card."""
    settings, played = known.start.settings, known.start.cards_played
    small = 40 - played <= _SMALL_ENDING or (known.rules.arrastre and known.most_layouts <= _FEW_LARGE_ENDINGS)
    return settings.players == 2 and played // 2 >= settings.draws - 1 and small


def reached(known: Knowledge, program: Program, layouts: Layouts, answers: Sequence[int]) -> StateBatch:
    """A row for each layout, after the declarations `answers` and the cards on the table."""
    states = known.start.under(program, layouts)
    for action in (*answers, *(1 << card for card in known.table)):
        states.step(action)
    return states


def play_out(
    known: Knowledge,
    policy: RolloutPolicy,
    layouts: Layouts,
    answers: Sequence[int],
    choices: Sequence[Choice],
    solved: bool,
) -> Outcomes:
    """What follows each choice in each layout. Where a card is not legal, the policy's own is played."""
    dealer, (odds, _), ours = policy.dealer, policy.odds, known.seat % 2
    outcomes = np.empty((len(choices), LENGTH + 1, len(layouts.keys)))
    for some in (slice(first, first + _WIDTH) for first in range(0, len(layouts.keys), _WIDTH)):
        states = reached(known, dealer.program, layouts.rows(some), answers)
        if dealer.overrule and not states.ended:
            dealer.overrule(states)
        own, legal = states.actions(), -1 if states.declaring else states.legal_actions()
        actions = [own if each is None else np.where(each & ~legal, own, np.full_like(own, each)) for each in choices]
        ends = rollout(states, np.array(actions), dealer)
        chances = played_out = ends.chances(odds)
        if solved:
            minimax = Minimax.of(states, odds, policy.silent)
            chances = np.array([_exactly(minimax, states, choice) for choice in choices])
        length = ends.tricks - states[at.TRICKS]
        whole_deal = length == states.settings.tricks - states.cards_played // states.rules.players
        measures = [1 - each if ours else each for each in (chances, played_out)]
        measures += [ends.trick_winners % 2 == ours, ends.scores[ours] - states.scores[ours]]
        outcomes[:, :, some] = np.stack([*measures, whole_deal & (ends.last_winners % 2 == ours), length], axis=1)
    return outcomes


def _play_rows(
    known: Knowledge,
    policy: RolloutPolicy,
    layouts: Layouts,
    answers: Sequence[int],
    choices: Sequence[Choice],
    rows: range,
) -> Outcomes:
    return play_out(known, policy, layouts.rows(slice(rows.start, rows.stop)), answers, choices, is_solved(known))


def _exactly(minimax: Minimax, states: StateBatch, choice: Choice) -> Chances:
    everywhere = np.ones(len(states), np.bool_)
    if choice is None or states.ended:
        return minimax.now(states, everywhere)
    if states.declaring:
        (states := states.copy()).step(choice)
        return minimax.now(states, everywhere)
    allowed = states.legal_actions() & choice != 0
    return np.where(
        allowed, minimax.after(states, np.full(len(states), choice), allowed), minimax.now(states, ~allowed)
    )


Spread = Callable[[Callable[[range], Outcomes], int], Iterable[Outcomes]]  # does a task's rows in parts, in order


def _at_once(task: Callable[[range], Outcomes], rows: int) -> list[Outcomes]:
    return [task(range(rows))]


@dataclass(frozen=True, eq=False)
class Trial:
    """A sample of layouts, in which each counts alike. If it is `exhaustive`, it has all that there are."""

    known: Knowledge
    policy: RolloutPolicy
    layouts: Layouts
    copies: Numbers  # the sample, as rows of `layouts`: those that must be solved are kept only once
    belief: Belief | None = None  # that it was drawn from; or else it is uniform
    exhaustive: bool = False
    spread: Spread = _at_once

    @classmethod
    def of(
        cls, known: Knowledge, policy: RolloutPolicy, belief: Belief | None, rng: np.random.Generator, size: int
    ) -> "Trial":
        if not is_solved(known):
            return cls(known, policy, (belief or known).layouts(rng, size), np.arange(size), belief)
        if known.most_layouts <= _FEW:
            layouts = _distinct(known.layouts(rng, _ENOUGH_FOR_ALL))[0]
            copies = resampled(belief.weights(layouts), _SHARES, rng) if belief else np.arange(len(layouts.keys))
            return cls(known, policy, layouts, copies, belief, exhaustive=True)
        size = min(size, _MOST_SOLVED[known.start.trick < known.start.settings.draws])
        return cls(known, policy, *_distinct((belief or known).layouts(rng, size)), belief)

    def __len__(self) -> int:
        return len(self.copies)

    def outcomes(self, answers: Sequence[int], choices: Sequence[Choice], rows: slice = slice(None)) -> Outcomes:
        """In these rows of the sample."""
        needed, copies = np.unique(self.copies[rows], return_inverse=True)
        task = partial(_play_rows, self.known, self.policy, self.layouts.rows(needed), answers, choices)
        return np.concatenate(list(self.spread(task, len(needed))), axis=2)[:, :, copies]

    def race(self, answers: Sequence[int], choices: Sequence[Choice], first: int, going_on: Umpire) -> Raced:
        """Plays the choices out in `first` layouts, and then those `going_on` in twice as many, and so on."""
        found = {choice: np.empty((LENGTH + 1, 0)) for choice in choices}
        racing, done = list(choices), 0
        while racing and done < len(self):
            rows = slice(done, done := len(self) if is_solved(self.known) else max(2 * done, first))
            for choice, more in zip(racing, self.outcomes(answers, racing, rows), strict=True):
                found[choice] = np.hstack([found[choice], more])
            racing = going_on({choice: found[choice][CHANCE] for choice in racing})
        return found

    def reached(self, answers: Sequence[int]) -> StateBatch:
        return reached(self.known, self.policy.dealer.program, self.layouts.rows(slice(LANES)), answers)

    def hand(self, answers: Sequence[int]) -> CardSet:
        """The seat's named cards after these answers."""
        known = self.known
        swapped = known.start.swapping and bool(answers) and answers[0]
        return known.named ^ (scoring.SWAP | known.row.pinta if swapped else 0)

    def candidates(self, answers: Sequence[int]) -> dict[int, int]:
        """The named cards that the seat may play: with a partial hand, in some layouts at least.

        With each is its stand-in. A policy may treat two cards apart that differ in nothing, so only that one is tried.
        """
        if not self.known.moves:
            return {}
        legal = np.bitwise_or.reduce(self.reached(answers).legal_actions()) if self.known.table else -1
        return self.known.stand_ins(self.hand(answers) & int(legal))


def _distinct(layouts: Layouts) -> tuple[Layouts, Numbers]:
    parts = (layouts.hands, layouts.stock, layouts.mano, layouts.score)
    rows = np.column_stack([part for part in parts if part is not None])
    _, first, copies = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return layouts.rows(first), copies.ravel()


class Weighed(NamedTuple):
    """A declaration, what it gains in each layout, and whether it is advised."""

    declaration: Declaration
    gains: Outcomes
    made: bool


def declarations(trial: Trial, harms: Callable[[Outcomes], bool]) -> tuple[list[int], list[Weighed]]:
    """The answers that lead to the next card, and the seat's open declarations. Each is made unless it `harms`.

    What others could declare has been declined, or it would be known.
    """
    known, play, weighed = trial.known, trial.outcomes, []
    answers: list[int] = []
    position, moments = known.row.position_of(known.seat), 1 if known.before_draw else 2
    while known.start.declaring and len(answers) < moments and (states := trial.reached(answers)).declaring:
        hand, answer = trial.hand(answers), PASS if states.swapping else known.singing
        named = hand if states.swapping else paired_sotas(hand) | holds_tute(hand) & scoring.TUTES
        still_open = partial(_still_open, states, position, named)
        if tute := still_open(answer) & scoring.TUTES:
            chances = play(answers, [tute, answer])[:, CHANCE]
            weighed.append(Weighed(TUTE, chances[0] - chances[1], made=True))
            answer = tute
        elif cards := sorted(cards_in(still_open(answer)), key=lambda card: not TRUMPS >> card & 1):
            # Each is weighed with all the others that may go with it.
            without = [answer | still_open(answer | 1 << card) for card in cards]
            chances = play(answers, [*(rest | 1 << card for rest, card in zip(without, cards, strict=True)), *without])
            gains = dict(zip(cards, chances[: len(cards), CHANCE] - chances[len(cards) :, CHANCE], strict=True))
            for card in sorted(cards, key=lambda card: -gains[card].mean()):
                answer |= PASS if harms(gains[card]) else still_open(answer) & 1 << card
            for card in cards:
                declaration = SWAP if states.swapping else cante_in(known.cards.real[card] % len(SUITS))
                weighed.append(Weighed(declaration, gains[card], bool(answer >> card & 1)))
        answers.append(answer)
    return answers, weighed


def _still_open(states: StateBatch, position: int, named: int, made: int) -> int:
    return 0 if position % 2 else int(states.legal_actions(position, made)[0]) & named
