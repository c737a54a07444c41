"""A paired experiment at one turn: the layouts to try, and the declarations and cards to try on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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

_WIDTH = 16 * LANES  # layouts played out at a time
_SMALL_ENDING = 14  # cards; each trick more takes far longer to solve, and without duties too long
_FEW_LARGE_ENDINGS = 11  # layouts: all that someone with ten cards who has counted is left with
_FEW, _ENOUGH_FOR_ALL = 64, 4096  # of so few layouts, so many draws miss one less than once in 10**12
_MOST_SOLVED = 2048, 256  # layouts that are solved in a few seconds, after the last draw and at it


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
    company: RolloutPolicy,
    layouts: Layouts,
    answers: Sequence[int],
    choices: Sequence[Choice],
    solved: bool,
) -> Outcomes:
    """What follows each choice in each layout. Where a card is not legal, the policy's own is played."""
    dealer, (odds, _), ours = company.dealer, company.odds, known.seat % 2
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
            minimax = Minimax.of(states, odds, company.silent)
            chances = np.array([_exactly(minimax, states, choice) for choice in choices])
        length = ends.tricks - states[at.TRICKS]
        whole_deal = length == states.settings.tricks - states.cards_played // states.rules.players
        measures = [1 - each if ours else each for each in (chances, played_out)]
        measures += [ends.trick_winners % 2 == ours, ends.scores[ours] - states.scores[ours]]
        outcomes[:, :, some] = np.stack([*measures, whole_deal & (ends.last_winners % 2 == ours), length], axis=1)
    return outcomes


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


@dataclass(frozen=True, eq=False)
class Trial:
    """If it is `exhaustive`, `layouts` are all that there are, each once. Otherwise they are a sample."""

    known: Knowledge
    company: RolloutPolicy
    layouts: Layouts
    exhaustive: bool = False
    copies: Numbers | None = None  # the sample, as rows of `layouts`, if those were kept only once

    @classmethod
    def of(cls, known: Knowledge, company: RolloutPolicy, rng: np.random.Generator, size: int) -> "Trial":
        if not is_solved(known):
            return cls(known, company, known.layouts(rng, size))
        if known.most_layouts <= _FEW:
            return cls(known, company, _distinct(known.layouts(rng, _ENOUGH_FOR_ALL))[0], exhaustive=True)
        at_last_draw = known.start.trick < known.start.settings.draws
        return cls.on(known, company, known.layouts(rng, min(size, _MOST_SOLVED[at_last_draw])))

    @classmethod
    def on(cls, known: Knowledge, company: RolloutPolicy, sample: Layouts) -> "Trial":
        if not is_solved(known):
            return cls(known, company, sample)
        layouts, copies = _distinct(sample)
        return cls(known, company, layouts, copies=copies)

    @property
    def size(self) -> int:
        """How many layouts are played out."""
        return len(self.layouts.keys)

    def part(self, answers: Sequence[int], choices: Sequence[Choice], rows: range) -> Outcomes:
        layouts = self.layouts.rows(slice(rows.start, rows.stop))
        return play_out(self.known, self.company, layouts, answers, choices, is_solved(self.known))

    def joined(self, parts: Sequence[Outcomes]) -> Outcomes:
        outcomes = np.concatenate(parts, axis=2)
        return outcomes if self.copies is None else outcomes[:, :, self.copies]

    def outcomes(self, answers: Sequence[int], choices: Sequence[Choice]) -> Outcomes:
        return self.joined([self.part(answers, choices, range(self.size))])

    def reached(self, answers: Sequence[int]) -> StateBatch:
        return reached(self.known, self.company.dealer.program, self.layouts.rows(slice(LANES)), answers)

    def hand(self, answers: Sequence[int]) -> CardSet:
        """The seat's named cards after these answers."""
        known = self.known
        swapped = known.start.swapping and bool(answers) and answers[0]
        return known.named ^ (scoring.SWAP | known.start.row().pinta if swapped else 0)

    def candidates(self, answers: Sequence[int]) -> list[int]:
        """The named cards that the seat may play: with a partial hand, in some layouts at least."""
        if not self.known.moves:
            return []
        legal = np.bitwise_or.reduce(self.reached(answers).legal_actions()) if self.known.table else -1
        return cards_in(self.hand(answers) & int(legal))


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


Play = Callable[[Sequence[int], Sequence[Choice]], Outcomes]


def declarations(trial: Trial, play: Play, harms: Callable[[Outcomes], bool]) -> tuple[list[int], list[Weighed]]:
    """The answers that lead to the next card, and the seat's open declarations. Each is made unless it `harms`.

    What others could declare has been declined, or it would be known.
    """
    known, weighed = trial.known, []
    answers: list[int] = []
    position, moments = known.start.row().position_of(known.seat), 1 if known.before_draw else 2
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
