"""What each move is worth in a position: from what one seat knows, or exactly with open hands."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from guinote.analysis.commands.advise.asking import AskedTurn, next_player
from guinote.analysis.commands.advise.gauge import NO_COST, Gauge, Tried, margin, ranked
from guinote.analysis.commands.advise.reasons import deed, foil, reason, unsung
from guinote.analysis.commands.advise.result import Advice, OpenEnding
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.advice.exact import Chances, margins
from guinote.engine.advice.knowledge import Knowledge, knowledge_of
from guinote.engine.advice.recollection import Recollection
from guinote.engine.advice.trial import CHANCE, Choice, Outcomes, Trial, belief_of, declarations, is_solved
from guinote.engine.errors import error_at
from guinote.engine.game.card_sets import BRESCAS, TRUMPS
from guinote.engine.game.cards import cards_in
from guinote.engine.messages import Message, message
from guinote.engine.policy.naming import Side
from guinote.engine.records.format import Record
from guinote.engine.records.history import SWAP, Move
from guinote.engine.records.referee import refereed
from guinote.engine.records.state import GameState
from guinote.engine.rollout import RolloutPolicy

_LAYOUTS, _FIRST_LAP = 6_000, 750  # the first is enough for 1.3 points either way
_OUT_AT = 3  # standard errors behind the best card
_CARDS_A_REPLAY = 10  # each layout gets a replay for so many cards played, since more of them are harder to weigh


@dataclass(frozen=True)
class Pricer:
    """How positions are priced. `side` plays on. Given a number of `layouts`, no card is dropped early."""

    side: Side | None
    layouts: int | None
    seed: int
    infer: bool
    runner: Runner

    def advice(self, turn: AskedTurn) -> Advice:
        start, known = time.perf_counter(), turn.known
        trial = self._trial(known, policy := RolloutPolicy.of(known.rules, self.side))
        gauge = Gauge(trial)
        answers, weighed = declarations(trial, harms=lambda gains: gauge.gap(gains).high < 0)
        declared = [
            (made, declaration._asdict() | {"gain": gauge.gap(gains)}, deed(declaration, known.cards.trump))
            for declaration, gains, made in weighed
        ]
        if known.before_draw and turn.draws_on and turn.state:
            (state := turn.state.copy()).apply(Move(known.seat, None, SWAP, weighed[0].made))
            later = replace(self, side=policy.side).advice(AskedTurn(knowledge_of(state, known.seat), state))
            return replace(later, _declared=(*declared, *later._declared), _seconds=time.perf_counter() - start)
        return Advice(
            **self._cards(gauge, answers),
            holders=_holders(gauge) if self.infer else None,
            exact=trial.exhaustive,
            seat=known.seat,
            seed=self.seed,
            games=len(trial.layouts.keys) if trial.exhaustive else len(trial),
            rules=known.rules,
            _declared=tuple(declared),
            _seated=not isinstance(known, Recollection) or known.mano is not None,
            _partial_hand=known.partial,
            _solved=is_solved(known),
            _inferred=trial.belief is not None,
            _sides=(policy.side,),
            _seconds=time.perf_counter() - start,
        )

    def _trial(self, known: Knowledge, policy: RolloutPolicy) -> Trial:
        rng, size = np.random.default_rng(self.seed), self.layouts or usual_layouts(policy, _LAYOUTS)
        belief = belief_of(known, policy, rng, size * known.cards_played // _CARDS_A_REPLAY) if self.infer else None

        def spread(task: Callable[[range], Outcomes], rows: int) -> Iterator[Outcomes]:
            largest = -(-rows // 16) if is_solved(known) else None
            return (part for _, part in self.runner.map(task, rows, [policy.table], message("Playing out"), largest))

        return replace(Trial.of(known, policy, belief, rng, size), spread=spread)

    def _cards(self, gauge: Gauge, answers: list[int]) -> dict[str, Any]:
        """With a partial hand the best card may be one of the unnamed, so the policy's own choice is tried too."""
        trial, known = gauge.trial, gauge.trial.known
        stand_ins = trial.candidates(answers)
        cards = sorted(set(stand_ins.values()))
        own: list[Choice] = [None] if known.partial or not cards else []
        first_lap = len(trial) if self.layouts or own else _FIRST_LAP
        found = trial.race(answers, [*(1 << card for card in cards), *own], first_lap, _in_the_running)
        finishers = [each[CHANCE] for each in found.values() if each.shape[1] == len(trial)]
        best = max(finishers, key=np.mean)
        rates = {card: gauge.chance(found[1 << card][CHANCE], best) for card in cards}
        tried = ranked(Tried(card, found[1 << card], rates[card].value) for card in cards)
        tried.sort(key=lambda each: each.outcomes.shape[1] < len(trial) and each.chance >= best.mean())  # never first
        pairs = unsung(known, trial.hand(answers), answers[-1] if answers else 0)
        figures: dict[str, dict[str, Estimate]] = {}
        reasons: dict[str, Message] = {}
        for each in tried:
            first, name = each is tried[0], known.cards.names[each.card]
            cost = NO_COST if first else gauge.gap(tried[0].outcomes[CHANCE], each.outcomes[CHANCE])
            figures[name] = {"win_rate": rates[each.card], "cost": cost, **gauge.prospects(each.outcomes)}
            reasons[name] = reason(known, each, foil(each, tried[1:]) if first else tried[0], pairs)
            for twin in (known.cards.names[card] for card in stand_ins if stand_ins[card] == each.card != card):
                figures[twin] = dict(figures[name])
                reasons[twin] = message("{card} does just what {other} does.", card=twin, other=name)
        won = trial.reached(answers).ended
        return {
            "win_rate": Estimate(1.0, 1.0, 1.0) if won else gauge.chance(best) if own else rates[tried[0].card],
            "best": next(iter(figures), None),
            "cards": figures,
            "reasons": {} if won else reasons,
            "_won": won,
        }


def _in_the_running(chances: dict[Choice, Chances]) -> list[Choice]:
    best = max(chances.values(), key=np.mean)
    return [choice for choice, own in chances.items() if (best - own).mean() <= margin(best - own, _OUT_AT)]


def usual_layouts(policy: RolloutPolicy, most: int) -> int:
    """A policy that is asked for each card gets through far fewer layouts."""
    return most if policy.compiled else min(most, policy.table.usual_games // 4)


def _holders(gauge: Gauge) -> dict[str, dict[str, Estimate]]:
    """For each unseen trump and bresca, trumps and high cards first: how often each player has it, or nobody."""
    trial, known = gauge.trial, gauge.trial.known
    layouts, players = trial.layouts.rows(trial.copies), known.rules.players
    others = {"next": 1, "partner": 2, "previous": 3} if players == 4 else {"next": 1}
    places = {name: layouts.hands[:, (known.seat + offset) % players] for name, offset in others.items()}
    places |= {"me": layouts.hands[:, known.seat]} if known.partial else {}
    places |= {"stock": (1 << layouts.stock).sum(axis=1)} if known.stock_size else {}
    cards = [card for cards in (TRUMPS, BRESCAS & ~TRUMPS) for card in cards_in(cards & known.unseen)[::-1]]
    return {
        known.cards.names[card]: {name: gauge.mean((held >> card & 1) * 1.0) for name, held in places.items()}
        for card in cards
    }


def solved(record: Record, where: object, seed: int, runner: Runner) -> OpenEnding:
    start, state = time.perf_counter(), refereed(record, where)
    seat, block = next_player(state, where), state.batch
    if block.vueltas or block.trick < block.settings.draws:
        stops = message("in the vueltas") if block.vueltas else message("with cards left to draw")
        raise error_at(
            where,
            message(
                "open hands are solved only in the arrastre of a first deal, and this record stops {stops}. Ask "
                "without --open.",
                stops=stops,
            ),
        )
    if not state.rules.arrastre and (left := 40 - block.cards_played) > limits.FREE_ENDING:
        raise error_at(
            where,
            message(
                "with free play, open hands are solved from {most} cards left, and this record has {left}. Stop it "
                "later, or ask without --open.",
                most=limits.FREE_ENDING,
                left=left,
            ),
        )
    # Compiled code is deaf to Ctrl-C, so even this one task goes to a worker.
    ((_, found),) = runner.map(partial(_margins, state), 1, [], message("Solving"))
    order = sorted(found, key=lambda card: -found[card])
    return OpenEnding(
        best=order[0],
        cards={card: {"margin": found[card]} for card in order},
        seat=seat,
        seed=seed,
        games=0,
        rules=state.rules,
        _sides=(),
        _seconds=time.perf_counter() - start,
    )


def _margins(state: GameState, _: range) -> dict[str, int]:
    return {state.cards.names[card]: margin for card, margin in margins(state.batch).items()}
