"""Monte Carlo rollouts: each choice is played out on the same layouts of the hidden cards."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.exact import Chances, Minimax, ending_worth
from guinote.engine.advice.knowledge import Knowledge
from guinote.engine.game.card_sets import CardSet
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import BY_SEARCH
from guinote.engine.kernel.structs import Grid, Program
from guinote.engine.play.block import Block, Layouts
from guinote.engine.play.driver import Dealer
from guinote.engine.play.vueltas_odds import vueltas_chances
from guinote.engine.policy.naming import Side, side
from guinote.engine.table import Table, dealer_of

DEFAULT_POLICY = "master"
_NET_DEALS = 12_288  # for the table of the vueltas, which is waited for and which a net is slow to fill
_SMALL_ENDING = 14  # cards; each trick more takes far longer to solve, and without duties too long
_FEW_LARGE_ENDINGS = 11  # layouts: all that someone with ten cards who has counted is left with

# What is measured in each layout, for the seat's side.
CHANCE, PLAYED_OUT, TAKES_TRICK, POINTS, ULTIMAS, LENGTH = range(6)
Outcomes = NDArray[np.float64]  # [choice, measure, layout]


class Answer(NamedTuple):
    """What is declared at one moment: the kernel's cards for a swap or cantes, and the seat with a tute."""

    wanted: CardSet = 0
    tute: int | None = None


Choice = Answer | int | None  # a declaration, a card, or whatever the policy does


@cache
def default_side() -> Side:
    """Always the same object, so that the engine keeps what it has compiled and measured for it."""
    return side(DEFAULT_POLICY)


@dataclass(frozen=True)
class Company:
    """Who plays on, in all seats. A searcher does so by its rules or its net."""

    rules: Rules
    side: Side

    @property
    def table(self) -> Table:
        return _table(self)

    @property
    def compiled(self) -> bool:
        """Whether the kernel's program plays its cards. Otherwise it is asked for each, which is slow."""
        return all(player.takes_rules for player in self.table.players)

    @property
    def dealer(self) -> Dealer:
        dealer = dealer_of(self.table)
        return dealer._replace(overrule=None) if self.compiled else dealer

    @property
    def model(self) -> Program:
        """A fast program that stands for it, where millions of cards are needed."""
        return (self if self.compiled else Company(self.rules, default_side())).dealer.program

    @property
    def odds(self) -> tuple[Grid, int]:
        """See `vueltas_chances`."""
        with _measuring:
            return _odds(self if self.compiled else Company(self.rules, default_side()))

    @property
    def silent(self) -> int:
        return 0 if any(player.strategy.sings for player in self.table.players) else 0b1111


_measuring = threading.Lock()


@lru_cache(maxsize=32)
def _table(company: Company) -> Table:
    return Table(company.rules, (company.side, company.side))


@lru_cache(maxsize=32)
def _odds(company: Company) -> tuple[Grid, int]:
    if any(player.strategy.nets for player in company.table.players):
        return vueltas_chances(company.dealer, _NET_DEALS)
    return vueltas_chances(company.dealer)


def is_solved(known: Knowledge) -> bool:
    """Whether each layout is solved with open hands. Only two players come to know every card."""
    settings, step = known.start.settings, known.start.step
    small = 40 - step <= _SMALL_ENDING or (known.rules.arrastre and known.most_layouts <= _FEW_LARGE_ENDINGS)
    return settings.players == 2 and step // 2 >= settings.draws - 1 and small


def reached(known: Knowledge, program: Program, layouts: Layouts, answers: Sequence[Answer]) -> Block:
    """Up to a block of layouts, after these `answers` and the cards on the table."""
    block = known.start.under(program, len(layouts.keys), layouts)
    for answer in answers:
        block.answer(*answer)
    for card in known.table:
        block.play(card)
    return block


def play_out(
    known: Knowledge,
    company: Company,
    layouts: Layouts,
    answers: Sequence[Answer],
    choices: Sequence[Choice],
    solved: bool,
) -> Outcomes:
    """What follows each choice in each layout. Where a card is not legal, the policy's own is played."""
    dealer, (odds, _), ours = company.dealer, company.odds, known.seat % 2
    outcomes = np.empty((len(choices), LENGTH + 1, len(layouts.keys)))
    for first in range(0, len(layouts.keys), LANES):
        some = layouts.rows(slice(first, first + LANES))
        before, lanes = reached(known, dealer.program, some, answers), np.arange(LANES) < len(some.keys)
        if dealer.overrule and not before.ended:
            dealer.overrule(before)
        minimax = Minimax.of(before, odds, company.silent) if solved else None
        for outcome, choice in zip(outcomes[:, :, first : first + LANES], choices, strict=True):
            block = _with(choice, before, dealer)
            exact = minimax and _exactly(minimax, block, choice, lanes)
            _finish_trick(block, dealer)
            takes_trick = block.leaders % 2 == ours
            while dealer.overrule and not block.ended:
                _finish_trick(block, dealer)
            if not block.ended:
                block.finish()
            played_out, length = ending_worth(block, odds), block.tricks_counted - before.tricks_counted
            whole_deal = length == block.settings.tricks - before.step // block.rules.players
            chances = np.stack([played_out if exact is None else exact, played_out])
            points, ultimas = block.scores[ours] - before.scores[ours], whole_deal & (block.leaders % 2 == ours)
            outcome[:] = np.vstack([1 - chances if ours else chances, takes_trick, points, ultimas, length])[:, lanes]
    return outcomes


def _with(choice: Choice, before: Block, dealer: Dealer) -> Block:
    block = before.copy()
    if isinstance(choice, Answer):
        block.answer(*choice)
        if dealer.overrule and not block.ended:
            dealer.overrule(block)
    elif choice is not None:
        block.choose(np.flatnonzero(block.legal >> choice & 1), 1 << choice, BY_SEARCH)
    return block


def _exactly(minimax: Minimax, block: Block, choice: Choice, lanes: NDArray[np.bool_]) -> Chances:
    if isinstance(choice, int) and not block.ended:
        cards, allowed = np.full(LANES, 1 << choice), block.legal >> choice & 1 == 1
        own = minimax.now(block, lanes & ~allowed)
        return np.where(allowed, minimax.after(block, cards, lanes & allowed), own)
    return minimax.now(block, lanes)


def _finish_trick(block: Block, dealer: Dealer) -> None:
    if dealer.overrule is None and not block.ended:
        block.finish_trick()
    trick = block.trick
    while dealer.overrule and not block.ended and block.trick == trick:
        block.proceed()
        if not block.ended:
            dealer.overrule(block)
