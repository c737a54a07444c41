"""What each card is worth in a position: by search from what one seat knows, or exactly with open hands."""

import time
from functools import cache, partial
from typing import Any

import numpy as np

from guinote.analysis.commands.advise.result import Advice, OpenEnding
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate, critical, reach
from guinote.engine import limits
from guinote.engine.errors import InputError
from guinote.engine.game.cards import card_map
from guinote.engine.play.block import GivenDeal
from guinote.engine.play.deal_arrays import Array
from guinote.engine.players import search
from guinote.engine.policy.naming import Side, side
from guinote.engine.records.format import Record
from guinote.engine.records.positions import Situation
from guinote.engine.records.referee import decline_all, play_deal, refereed
from guinote.engine.records.state import GameState
from guinote.engine.table import Table


def checked(question: Record | Situation, where: str) -> Situation:
    """The situation asked about, if the rules allow it and a card is due in it."""
    if isinstance(question, Situation):
        _mover(_referee(question, where), where)
        return question
    referee = refereed(question, where)
    seat, carried = _mover(referee, where), referee.deals[-2].tricks[-1].score if len(referee.deals) > 1 else None
    return Situation(question.rules, carried, question.deals[-1], seat)


@cache
def _searcher() -> Side:
    """Always the same object, so that the engine keeps what it has compiled and measured for it."""
    return side("search")


def searched(situation: Situation, worlds: int, seed: int, runner: Runner) -> Advice:
    start, searcher = time.perf_counter(), _searcher()
    table = Table(situation.rules, (searcher, searcher))
    outlooks = runner.map(partial(_outlook, situation, searcher, seed), worlds, [table], "Playing out")
    return Advice(
        **_weighed([outlook for _, outlook in outlooks], card_map(situation.trump, "sota").names),
        seat=situation.seat,
        seed=seed,
        games=worlds,
        rules=situation.rules,
        _sides=(searcher,),
        _seconds=time.perf_counter() - start,
    )


def solved(situation: Situation, where: str, seed: int, runner: Runner) -> OpenEnding:
    start, block = time.perf_counter(), _block(situation)
    if block.vueltas or block.trick < block.settings.draws:
        raise InputError(
            f"{where}: open hands are solved only in the arrastre of a first deal, and this record stops "
            f"{'in the vueltas' if block.vueltas else 'with cards left to draw'}. Ask without --open."
        )
    if not situation.rules.arrastre and (left := 40 - block.step) > limits.FREE_ENDING:
        raise InputError(
            f"{where}: with free play, open hands are solved from {limits.FREE_ENDING} cards left, and this record "
            f"has {left}. Stop it later, or ask without --open."
        )
    # Compiled code is deaf to Ctrl-C, so even this one task goes to a worker.
    ((_, margins),) = runner.map(partial(_margins, situation), 1, [], "Solving")
    ranked = sorted(margins, key=lambda card: -margins[card])
    return OpenEnding(
        best=ranked[0],
        cards={card: {"margin": margins[card]} for card in ranked},
        seat=situation.seat,
        seed=seed,
        games=0,
        rules=situation.rules,
        _sides=(),
        _seconds=time.perf_counter() - start,
    )


def _referee(situation: Situation, where: str = "position") -> GameState:
    referee = GameState(situation.rules, situation.carried)
    play_deal(referee, situation.deal, where)
    decline_all(referee)
    return referee


def _block(situation: Situation) -> GivenDeal:
    """A block of one's own, since probing it writes to it."""
    block = _referee(situation).block
    assert block
    return block


def _mover(referee: GameState, where: str) -> int:
    if referee.to_play is None:
        why = "no deal is in play" if referee.winner is None else f"side {referee.winner} has won the game"
        raise InputError(f"{where}: there is no card to choose: {why}. Stop at the turn that you are asking about.")
    return referee.to_play


def _margins(situation: Situation, _: range) -> dict[str, int]:
    return {
        card_map(situation.trump, "sota").names[card]: margin
        for card, margin in search.margins(_block(situation)).items()
    }


def _outlook(situation: Situation, searcher: Side, seed: int, worlds: range) -> search.Outlook:
    return search.outlook(_block(situation), searcher.policies[0]._strategy, seed, worlds, situation.seat)


def _weighed(outlooks: list[search.Outlook], names: list[str]) -> dict[str, Any]:
    """The findings of an `Advice`. Every card is tried in the same worlds, so a cost is surer than the win rates."""
    chances = {card: np.concatenate([each.chances[card] for each in outlooks]) for card in outlooks[0].chances}
    ranked, races = sorted(chances, key=lambda card: -chances[card].mean()), outlooks[0].races
    best = chances[ranked[0]]
    cards = {
        names[card]: {
            "win_rate": _mean(chances[card], races, lowest=0),
            "cost": _mean(best - chances[card], races, lowest=-1),
        }
        for card in ranked
        if card is not None
    }
    return {"win_rate": _mean(best, races, lowest=0), "best": next(iter(cards), None), "cards": cards}


def _mean(chances: Array, races: int, lowest: float) -> Estimate:
    """A chance that is not 0 or 1 was itself measured, on so many `races` of the vueltas, and adds their error."""
    worlds, mean, size = len(chances), float(chances.mean()), np.abs(chances)
    variance = chances.var() / max(worlds - 1, 1) + (size * (1 - size)).mean() / max(races, 1)
    half = reach(float(variance), 1 / worlds, critical(worlds))
    return Estimate(mean, max(mean - half, float(lowest)), min(mean + half, 1.0))
