"""What each move is worth in a position: from what one seat knows, or exactly with open hands."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from guinote.analysis.commands.advise.asking import Asked, next_player
from guinote.analysis.commands.advise.measures import NO_COST, Gauge, ranked
from guinote.analysis.commands.advise.reasons import Tried, deed, foil, reason, unsung
from guinote.analysis.commands.advise.result import Advice, OpenEnding
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.advice import evidence
from guinote.engine.advice.exact import margins
from guinote.engine.advice.knowledge import knowledge_of
from guinote.engine.advice.recollection import Recollection
from guinote.engine.advice.trial import CHANCE, Choice, Outcomes, Trial, declarations, is_solved
from guinote.engine.errors import error_at, warn
from guinote.engine.game.card_sets import BRESCAS, TRUMPS
from guinote.engine.game.cards import cards_in
from guinote.engine.messages import message
from guinote.engine.play.state import Layouts
from guinote.engine.policy.naming import Side
from guinote.engine.records.format import Record
from guinote.engine.records.history import SWAP, Move
from guinote.engine.records.referee import refereed
from guinote.engine.records.state import GameState
from guinote.engine.rollout import RolloutPolicy, default_side

_WORLDS, _INFERRED_WORLDS = 6_000, 4 * evidence.LAYOUTS  # the first is enough for 1.3 points either way


@dataclass(frozen=True)
class Pricer:
    """How positions are weighed. `side` plays on; by default, the bundled net."""

    side: Side | None
    worlds: int | None
    seed: int
    infer: bool
    runner: Runner

    def advice(self, asked: Asked) -> Advice:
        start, known = time.perf_counter(), asked.known
        company = RolloutPolicy(known.rules, self.side or default_side())
        gauge = self._gauge(asked, company)
        trial, play = gauge.trial, partial(self._play, gauge.trial)
        answers, weighed = declarations(trial, play, harms=lambda gains: gauge.gap(gains).high < 0)
        declared = [
            (
                each.made,
                each.declaration._asdict() | {"gain": gauge.gap(each.gains)},
                deed(each.declaration, known.cards.trump),
            )
            for each in weighed
        ]
        if known.before_draw and asked.draws_on and asked.state:
            (state := asked.state.copy()).apply(Move(known.seat, None, SWAP, weighed[0].made))
            later = self.advice(Asked(knowledge_of(state, known.seat), state))
            return replace(later, _declared=(*declared, *later._declared), _seconds=time.perf_counter() - start)
        return Advice(
            **self._cards(gauge, answers),
            holders=_holders(gauge) if self.infer else None,
            exact=trial.exhaustive,
            seat=known.seat,
            seed=self.seed,
            games=trial.size if trial.copies is None else len(trial.copies),
            rules=known.rules,
            _declared=tuple(declared),
            _seated=not isinstance(known, Recollection) or known.mano is not None,
            _partial_hand=known.partial,
            _solved=is_solved(known),
            _inferred=gauge.together > 1,
            _sides=(company.side,),
            _seconds=time.perf_counter() - start,
        )

    def _gauge(self, asked: Asked, company: RolloutPolicy) -> Gauge:
        if self.infer and asked.state is None:
            warn(
                message(
                    "A position from memory does not say who played what, so nothing is inferred. Type its `tricks` "
                    "for that."
                )
            )
        if not (self.infer and asked.state and asked.state.batch.cards_played):
            worlds = self.worlds or usual_worlds(company, _WORLDS)
            return Gauge(Trial.of(asked.known, company, np.random.default_rng(self.seed), worlds))
        if not company.compiled:
            warn(
                message(
                    "{name} is too slow to be asked about every layout, so the play so far is weighed as if it were "
                    "{other}'s.",
                    name=company.side.name,
                    other=default_side().name,
                )
            )
        blocks = -(-(self.worlds or usual_worlds(company, _INFERRED_WORLDS)) // evidence.LAYOUTS)
        task = partial(_inferred, evidence.Evidence.of(asked.known, asked.state), company, self.seed)
        parts = self.runner.map(task, blocks, [company.table], message("Weighing the layouts"), largest=1)
        return Gauge(Trial.on(asked.known, company, Layouts.joined([part for _, part in parts])), evidence.PER_CHAIN)

    def _play(self, trial: Trial, answers: Sequence[int], choices: Sequence[Choice]) -> Outcomes:
        task, largest = partial(trial.part, answers, choices), -(-trial.size // 16) if is_solved(trial.known) else None
        parts = self.runner.map(task, trial.size, [trial.company.table], message("Playing out"), largest)
        return trial.joined([part for _, part in parts])

    def _cards(self, gauge: Gauge, answers: list[int]) -> dict[str, Any]:
        """With a partial hand the best card may be one of the unnamed, so the policy's own choice is tried too."""
        trial, known = gauge.trial, gauge.trial.known
        cards = trial.candidates(answers)
        actions = [1 << card for card in cards]
        outcomes = self._play(trial, answers, [*actions, None] if known.partial or not cards else actions)
        order = ranked(outcomes[: len(cards)])
        tried = [Tried(cards[number], outcomes[number]) for number in order]
        pairs = unsung(known, trial.hand(answers), answers[-1] if answers else 0)
        figures, reasons = {}, {}
        for each in tried:
            name, chances = known.cards.names[each.card], each.outcomes[CHANCE]
            cost = NO_COST if each is tried[0] else gauge.gap(tried[0].outcomes[CHANCE] - chances)
            figures[name] = {"win_rate": gauge.chance(chances), "cost": cost, **gauge.prospects(each.outcomes)}
            reasons[name] = reason(known, each, foil(each, tried[1:]) if each is tried[0] else tried[0], pairs)
        won = trial.reached(answers).ended
        best = outcomes[outcomes[:, CHANCE].mean(axis=1).argmax() if known.partial or not cards else order[0], CHANCE]
        return {
            "win_rate": Estimate(1.0, 1.0, 1.0) if won else gauge.chance(best),
            "best": next(iter(figures), None),
            "cards": figures,
            "reasons": {} if won else reasons,
            "_won": won,
        }


def usual_worlds(company: RolloutPolicy, most: int) -> int:
    """A policy that is asked for each card gets through far fewer layouts."""
    return most if company.compiled else min(most, company.table.usual_games // 4)


def _inferred(seen: evidence.Evidence, company: RolloutPolicy, seed: int, blocks: range) -> Layouts:
    return Layouts.joined([seen.layouts(company.model, np.random.default_rng([seed, block])) for block in blocks])


def _holders(gauge: Gauge) -> dict[str, dict[str, Estimate]]:
    """For each unseen trump and bresca, trumps and high cards first: how often each player has it, or nobody."""
    trial, known = gauge.trial, gauge.trial.known
    layouts = trial.layouts if trial.copies is None else trial.layouts.rows(trial.copies)
    players = known.rules.players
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
