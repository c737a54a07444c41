"""Goes through a game, and measures the cost of each choice and the luck of each card dealt or drawn."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from guinote.analysis.commands.advise.asking import checked_seat
from guinote.analysis.commands.advise.command import Consultation
from guinote.analysis.commands.advise.measures import NO_COST, Gauge, ranked
from guinote.analysis.commands.advise.pricing import usual_worlds
from guinote.analysis.commands.advise.reasons import Tried, deed, plain_reason, reason, unsung
from guinote.analysis.commands.review.luck import Draw, Luck, dealt, drawn
from guinote.analysis.commands.review.result import Decision, Review
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.advice.knowledge import Knowledge, knowledge_of
from guinote.engine.advice.trial import CHANCE, Trial
from guinote.engine.errors import error_at
from guinote.engine.game.card_sets import ALL_CARDS, CardSet
from guinote.engine.game.cards import parse_card
from guinote.engine.messages import Message, message
from guinote.engine.records.format import Record
from guinote.engine.records.history import Move
from guinote.engine.records.positions import TypedGame
from guinote.engine.records.referee import decline_all, refereed
from guinote.engine.records.state import GameState
from guinote.engine.records.witness import witness
from guinote.engine.rollout import RolloutPolicy, default_side

_WORLDS = 4096


class _Turn(NamedTuple):
    """A card chosen among several, or a declaration passed over. `time` counts the game's tricks, in fractions."""

    known: Knowledge
    move: Move
    answer: int  # with the declaration made
    deal: int
    time: float


def reviewed(game: Record | TypedGame, where: object, shared: Consultation) -> Review:
    start = time.perf_counter()
    state, seats, named = _played(game, where, shared.seat)
    company = RolloutPolicy(state.rules, shared.side or default_side())
    judge = _Judge(company, shared.worlds or usual_worlds(company, _WORLDS), shared.seed)
    events = list(_events(state, seats, named))
    parts = shared.runner.map(partial(judge.some, events), len(events), [company.table], message("Reviewing"), 1)
    found = [each for _, part in parts for each in part]
    decisions = [each for each in found if isinstance(each, Decision)]
    draws, sides = [each for each in found if isinstance(each, Luck)], {seat % 2 for seat in seats}
    gained = sum(each.after - each.before for each in draws)
    decline_all(closed := state.copy())
    return Review(
        decisions=[each for each in decisions if each.declaration is None],
        declarations=[each for each in decisions if each.declaration],
        total_cost=[
            float(sum(each.cost.value for each in decisions if each.seat == seat)) if seat in seats else None
            for seat in range(state.rules.players)
        ],
        luck=[gained * (-1) ** side if side in sides else None for side in (0, 1)],
        before=[draws[0].before, 1 - draws[0].before],
        winner=closed.winner,
        seed=shared.seed,
        games=judge.worlds,
        rules=state.rules,
        _tricks=sum(len(deal.tricks) for deal in state.deals),
        _sides=(company.side,),
        _seconds=time.perf_counter() - start,
    )


def _played(game: Record | TypedGame, where: object, seat: int | None) -> tuple[GameState, Sequence[int], CardSet]:
    """The game, the seats to review, and which cards of their last hands are known."""
    if isinstance(game, TypedGame):
        if seat not in (None, game.seat):
            raise error_at(
                where, message("a typed position shows only the cards of its own `seat`. Ask without --seat.")
            )
        state, named, _ = witness(game, where, at_own_turn=False)
        return state, [game.seat], named
    state = refereed(game, where, open_ended=True)
    if not state.deals:
        raise error_at(where, message("there is no deal in this record, and so nothing to review."))
    return state, range(state.rules.players) if seat is None else [checked_seat(seat, state, where)], ALL_CARDS


def _events(game: GameState, seats: Sequence[int], named: CardSet) -> Iterator[_Turn | Draw]:
    """In order. A turn holds only what its seat knew then."""
    state, moves, earlier = GameState(game.rules, game.carried), iter(game.moves), 0
    for number, deal in enumerate(game.deals, 1):
        state.deal(deal.recorded)
        block = state.batch
        yield dealt(state, seats)
        while state.to_move is not None and (move := next(moves, None)):
            if move.seat in seats and (len(state.legal) > 1 or not move.made):
                known = knowledge_of(state, move.seat)
                yield _Turn(
                    known,
                    move,
                    state.made | state.action(move),
                    number,
                    earlier + block.cards_played / game.rules.players,
                )
            if move.card and block.position == game.rules.players - 1 and block.trick < block.settings.draws:
                tricks = deal.tricks[: block.trick + 1]
                if draw := drawn(state, tricks, seats, named if tricks[-1] is game.deals[-1].tricks[-1] else ALL_CARDS):
                    yield draw
            state.apply(move)
        earlier += len(deal.tricks)


@dataclass(frozen=True)
class _Judge:
    company: RolloutPolicy
    worlds: int
    seed: int

    def some(self, events: list[_Turn | Draw], which: range) -> list[Decision | Luck]:
        return [
            self._turn(each) if isinstance(each, _Turn) else each.luck(self.company, self.worlds, self._rng(each, 0))
            for each in events[which.start : which.stop]
        ]

    def _rng(self, event: _Turn | Draw, purpose: int) -> np.random.Generator:
        known = event.known
        return np.random.default_rng(
            [self.seed, event.deal, known.start.cards_played + len(known.table), known.seat, purpose]
        )

    def _turn(self, turn: _Turn) -> Decision:
        """The best card is chosen on some layouts and priced on others, or the luckiest would pass for the best."""
        known, move = turn.known, turn.move
        trial = Trial.of(known, self.company, self._rng(turn, 2), self.worlds)
        gauge, decision = Gauge(trial), partial(_decision, turn)
        if move.declaration:
            made, passed = trial.outcomes([], [turn.answer, known.singing])[:, CHANCE]
            missed = message("It could {deed}, and did not.", deed=deed(move.declaration, known.cards.trump))
            return decision(None, gauge.gap(made - passed), gauge.chance(passed), (missed,))
        cards, played = trial.candidates([]), known.cards.kernel[parse_card(move.card)]
        outcomes = dict(zip(cards, trial.outcomes([], [1 << card for card in cards]), strict=True))
        best = cards[ranked(np.stack(list(outcomes.values())))[0]]
        if outcomes[best][CHANCE].mean() == outcomes[played][CHANCE].mean():
            best = played
        if not trial.exhaustive:
            gauge, both = Gauge(Trial.of(known, self.company, self._rng(turn, 3), self.worlds)), list({best, played})
            outcomes = dict(zip(both, gauge.trial.outcomes([], [1 << card for card in both]), strict=True))
        ours, theirs = Tried(played, outcomes[played]), Tried(best, outcomes[best])
        cost = NO_COST if best == played else gauge.gap((theirs.outcomes - ours.outcomes)[CHANCE])
        why = (reason(known, ours, theirs, unsung(known, known.named)), plain_reason(known, theirs))
        return decision(known.cards.names[best], cost, gauge.chance(ours.outcomes[CHANCE]), why[: 1 + (best != played)])


def _decision(turn: _Turn, best: str | None, cost: Estimate, chance: Estimate, why: tuple[Message, ...]) -> Decision:
    start = turn.known.start
    last_draw = start.settings.draws - 1
    stage = "drawing" if start.trick < last_draw else "last_draw" if start.trick == last_draw else "arrastre"
    return Decision(
        deal=turn.deal,
        trick=start.trick + 1,
        seat=turn.move.seat,
        played=turn.move.card,
        best=best,
        cost=cost,
        win_rate=chance,
        reasons=why,
        declaration=turn.move.declaration,
        stage="vueltas" if start.vueltas else stage,
        leads=not turn.known.table,
        time=turn.time,
    )
