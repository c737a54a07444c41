"""A paired experiment at one turn: the layouts to try, and the declarations and cards to try on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from guinote.engine.advice.knowledge import Knowledge
from guinote.engine.advice.playouts import CHANCE, Answer, Choice, Company, Outcomes, is_solved, play_out, reached
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, TRUMPS, CardSet, paired_sotas
from guinote.engine.game.cards import SUITS, card_set, cards_in
from guinote.engine.game.scoring import holds_tute
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Numbers
from guinote.engine.play.block import Block, Layouts
from guinote.engine.records.history import SWAP, TUTE, Declaration, cante_in

_FEW, _ENOUGH_FOR_ALL = 64, 4096  # of so few layouts, so many draws miss one less than once in 10**12
_MOST_SOLVED = 2048, 256  # layouts that are solved in a few seconds, after the last draw and at it


@dataclass(frozen=True, eq=False)
class Trial:
    """If it is `exhaustive`, `layouts` are all that there are, each once. Otherwise they are a sample."""

    known: Knowledge
    company: Company
    layouts: Layouts
    exhaustive: bool = False
    copies: Numbers | None = None  # the sample, as rows of `layouts`, if those were kept only once

    @classmethod
    def of(cls, known: Knowledge, company: Company, rng: np.random.Generator, size: int) -> "Trial":
        if not is_solved(known):
            return cls(known, company, known.layouts(rng, size))
        if known.most_layouts <= _FEW:
            return cls(known, company, _distinct(known.layouts(rng, _ENOUGH_FOR_ALL))[0], exhaustive=True)
        at_last_draw = known.start.trick < known.start.settings.draws
        return cls.on(known, company, known.layouts(rng, min(size, _MOST_SOLVED[at_last_draw])))

    @classmethod
    def on(cls, known: Knowledge, company: Company, sample: Layouts) -> "Trial":
        if not is_solved(known):
            return cls(known, company, sample)
        layouts, copies = _distinct(sample)
        return cls(known, company, layouts, copies=copies)

    @property
    def size(self) -> int:
        """How many layouts are played out."""
        return len(self.layouts.keys)

    def part(self, answers: Sequence[Answer], choices: Sequence[Choice], rows: range) -> Outcomes:
        layouts = self.layouts.rows(slice(rows.start, rows.stop))
        return play_out(self.known, self.company, layouts, answers, choices, is_solved(self.known))

    def joined(self, parts: Sequence[Outcomes]) -> Outcomes:
        outcomes = np.concatenate(parts, axis=2)
        return outcomes if self.copies is None else outcomes[:, :, self.copies]

    def outcomes(self, answers: Sequence[Answer], choices: Sequence[Choice]) -> Outcomes:
        return self.joined([self.part(answers, choices, range(self.size))])

    def reached(self, answers: Sequence[Answer]) -> Block:
        return reached(self.known, self.company.dealer.program, self.layouts.rows(slice(LANES)), answers)

    def hand(self, answers: Sequence[Answer]) -> CardSet:
        """The seat's named cards after these answers."""
        known = self.known
        swapped = known.start.swapping and bool(answers) and answers[0].wanted
        return known.named ^ (SEVEN_OF_TRUMPS | known.start.pinta if swapped else 0)

    def candidates(self, answers: Sequence[Answer]) -> list[int]:
        """The named cards that the seat may play: with a partial hand, in some layouts at least."""
        if not self.known.moves:
            return []
        legal = np.bitwise_or.reduce(self.reached(answers).legal) if self.known.table else -1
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


Play = Callable[[Sequence[Answer], Sequence[Choice]], Outcomes]


def declarations(trial: Trial, play: Play, harms: Callable[[Outcomes], bool]) -> tuple[list[Answer], list[Weighed]]:
    """The answers that lead to the next card, and the seat's open declarations. Each is made unless it `harms`.

    What others could declare has been declined, or it would be known.
    """
    known, weighed = trial.known, []
    answers: list[Answer] = []
    position, moments = known.start.position_of(known.seat), 1 if known.before_draw else 2
    while known.start.declaring and len(answers) < moments and (block := trial.reached(answers)).declaring:
        hand = trial.hand(answers) * (position % 2 == 0)
        offered = int(block.open_declarations(position & 2)[0]) & (hand if block.swapping else paired_sotas(hand))
        answer = Answer(0 if block.swapping else known.singing)
        if block.settings.one_cante and known.singing & hand:
            offered = 0
        if not block.swapping and known.rules.tute and holds_tute(hand) and position < 2 * block.settings.singers:
            without, answer = answer, Answer(tute=known.seat)
            chances = play(answers, [answer, without])[:, CHANCE]
            weighed.append(Weighed(TUTE, chances[0] - chances[1], made=True))
        elif cards := sorted(cards_in(offered & ~known.singing), key=lambda card: not TRUMPS >> card & 1):
            gains = _gains(partial(play, answers), answer.wanted, cards, bool(block.settings.one_cante))
            made = [not harms(gain) for gain in gains]
            if block.settings.one_cante:
                best = int(np.argmax([gain.mean() for gain in gains]))
                made = [number == best and made[number] for number in range(len(cards))]
            for card, gain, advised in zip(cards, gains, made, strict=True):
                suit = known.cards.real[card] % len(SUITS)
                weighed.append(Weighed(SWAP if block.swapping else cante_in(suit), gain, advised))
                answer = Answer(answer.wanted | advised << card)
        answers.append(answer)
    return answers, weighed


def _gains(play: Callable[[Sequence[Choice]], Outcomes], made: CardSet, cards: list[int], only_one: bool) -> Outcomes:
    """For each, the chance with it less the chance without: with all the others made, or with none if `only_one`."""
    base = made if only_one else made | card_set(cards)
    chances = play([Answer(base), *(Answer(base ^ 1 << card) for card in cards)])[:, CHANCE]
    return np.asarray((chances[1:] - chances[0]) * (1 if only_one else -1))
