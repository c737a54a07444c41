"""Goes through a game, and measures the cost of each choice and the luck of each card dealt or drawn."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from guinote.analysis.commands.advise.asking import ONLY_ITS_SEAT, checked_seat
from guinote.analysis.commands.advise.command import Consultation
from guinote.analysis.commands.advise.gauge import NO_COST, Gauge, Tried, margin, ranked
from guinote.analysis.commands.advise.pricing import usual_layouts
from guinote.analysis.commands.advise.reasons import deed, plain_reason, reason, unsung
from guinote.analysis.commands.review.luck import Draw, Luck, dealt, drawn
from guinote.analysis.commands.review.result import MARKS, Decision, Review
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.advice.exact import Chances
from guinote.engine.advice.knowledge import Knowledge, knowledge_of
from guinote.engine.advice.trial import CHANCE, Choice, Raced, Trial, belief_of, is_solved, reached
from guinote.engine.errors import error_at
from guinote.engine.game.card_sets import ALL_CARDS, CardSet, index_of
from guinote.engine.game.cards import parse_card
from guinote.engine.messages import Message, message
from guinote.engine.players.search import bundled_program
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.records.format import Record
from guinote.engine.records.history import Move
from guinote.engine.records.positions import TypedGame
from guinote.engine.records.referee import decline_all, refereed
from guinote.engine.records.state import GameState
from guinote.engine.records.witness import witness
from guinote.engine.rollout import RolloutPolicy

PEERS: list[str] = [name for name in ("casual", "primer", "expert", "master") if name in BUNDLED]
_TO_PRICE, _TO_CHOOSE, _FOR_LUCK, _FIRST_LAP = 4096, 2048, 2048, 256  # layouts
_REPLAYS_TO_PRICE, _REPLAYS_TO_CHOOSE = 4096, 1024
_SLIGHT = 0.01  # a card is no longer tried once it cannot be so much better than the best


class _Turn(NamedTuple):
    """A card chosen among several, or a declaration passed over. `time` counts the game's tricks, in fractions."""

    known: Knowledge
    move: Move
    answer: int  # with the declaration made
    deal: int
    time: float


class _Verdict(NamedTuple):
    """With what each of PEERS would have given away there."""

    decision: Decision
    peers: dict[str, float]


def reviewed(game: Record | TypedGame, seat: int | None, where: object, shared: Consultation) -> Review:
    start = time.perf_counter()
    state, seats, named = _played(game, where, seat)
    policy, peers = RolloutPolicy.of(state.rules, shared.side), PEERS if len(seats) == 1 else []
    judge, events = _Judge(policy, shared.layouts, shared.infer, peers, shared.seed), list(_events(state, seats, named))
    parts = shared.runner.map(partial(judge.some, events), len(events), [policy.table], message("Reviewing"), 1)
    found = [each for _, part in parts for each in part]
    verdicts, draws = [v for v in found if isinstance(v, _Verdict)], [d for d in found if isinstance(d, Luck)]
    decisions, gained = [each.decision for each in verdicts], sum(each.after - each.before for each in draws)
    decline_all(closed := state.copy())
    return Review(
        decisions=[each for each in decisions if each.declaration is None],
        declarations=[each for each in decisions if each.declaration],
        total_cost=[
            float(sum(each.cost.value for each in decisions if each.seat == seat)) if seat in seats else None
            for seat in range(state.rules.players)
        ],
        luck=[gained * (-1) ** side if side in {seat % 2 for seat in seats} else None for side in (0, 1)],
        before=[draws[0].before, 1 - draws[0].before],
        winner=closed.winner,
        peers={name: float(sum(each.peers.get(name, 0) for each in verdicts)) for name in peers} or None,
        date=game.date.isoformat() if game.date else None,
        seed=shared.seed,
        games=judge.size(_TO_PRICE),
        rules=state.rules,
        _tricks=sum(len(deal.tricks) for deal in state.deals),
        _carried=state.carried,
        _carries=closed.score if closed.deal_due else None,
        _sides=(policy.side,),
        _seconds=time.perf_counter() - start,
    )


def _played(game: Record | TypedGame, where: object, seat: int | None) -> tuple[GameState, Sequence[int], CardSet]:
    """The game, the seats to review, and which cards of their last hands are known."""
    if isinstance(game, TypedGame):
        if seat not in (None, game.seat):
            raise error_at(where, ONLY_ITS_SEAT)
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
        batch = state.batch
        yield dealt(state, seats)
        while state.to_move is not None and (move := next(moves, None)):
            if move.seat in seats and (len(state.legal) > 1 or not move.made):
                when = earlier + batch.cards_played / game.rules.players
                yield _Turn(knowledge_of(state, move.seat), move, state.made | state.action(move), number, when)
            if move.card and batch.position == game.rules.players - 1 and batch.trick < batch.settings.draws:
                tricks = deal.tricks[: batch.trick + 1]
                if draw := drawn(state, tricks, seats, named if tricks[-1] is game.deals[-1].tricks[-1] else ALL_CARDS):
                    yield draw
            state.apply(move)
        earlier += len(deal.tricks)


@dataclass(frozen=True)
class _Judge:
    """Given a number of `layouts`, it stops nothing early."""

    policy: RolloutPolicy
    layouts: int | None
    infer: bool
    peers: list[str]
    seed: int

    def size(self, usual: int) -> int:
        return self.layouts or usual_layouts(self.policy, usual)

    def some(self, events: list[_Turn | Draw], which: range) -> list[_Verdict | Luck]:
        return [self._one(event) for event in events[which.start : which.stop]]

    def _one(self, event: _Turn | Draw) -> _Verdict | Luck:
        known = event.known
        rng = np.random.default_rng([self.seed, event.deal, known.cards_played, known.seat, isinstance(event, Draw)])
        if isinstance(event, Draw):
            return event.luck(self.policy, self.size(_FOR_LUCK), rng)
        return self._silence(event, rng) if event.move.declaration else self._card(event, rng)

    def _trial(self, known: Knowledge, rng: np.random.Generator, size: int, replays: int) -> Trial:
        belief = belief_of(known, self.policy, rng, self.layouts or replays) if self.infer else None
        return Trial.of(known, self.policy, belief, rng, self.size(size))

    def _priced(self, turn: _Turn, rng: np.random.Generator, better: int, played: int) -> tuple[Gauge, Raced]:
        trial = self._trial(turn.known, rng, _TO_PRICE, _REPLAYS_TO_PRICE)
        return Gauge(trial), trial.race([], [better, played], self.layouts or 2 * _FIRST_LAP, _until_marked)

    def _silence(self, turn: _Turn, rng: np.random.Generator) -> _Verdict:
        assert turn.move.declaration
        gauge, found = self._priced(turn, rng, turn.answer, turn.known.singing)
        made, passed = (each[CHANCE] for each in found.values())
        missed = message("It could {deed}, and did not.", deed=deed(turn.move.declaration, turn.known.cards.trump))
        return _Verdict(_decision(turn, None, gauge.gap(made, passed), gauge.chance(passed), (missed,)), {})

    def _card(self, turn: _Turn, rng: np.random.Generator) -> _Verdict:
        """The best card is chosen in one trial and priced in another, or the luckiest would pass for the best."""
        known, card = turn.known, turn.known.cards.kernel[parse_card(turn.move.card)]
        trial = self._trial(known, rng, _TO_CHOOSE, _REPLAYS_TO_CHOOSE)
        stand_ins, first_lap = trial.candidates([]), self.layouts or _FIRST_LAP
        cards, played = sorted(set(stand_ins.values())), stand_ins[card]
        gauge, found = Gauge(trial), trial.race([], [1 << each for each in cards], first_lap, _challengers)
        furthest = max(each.shape[1] for each in found.values())
        finishers = ranked(Tried.of(each, found[1 << each]) for each in cards if found[1 << each].shape[1] == furthest)
        level = any(each.card == played and each.chance == finishers[0].chance for each in finishers)
        best = played if level else finishers[0].card
        # Later laps are run only for cards that did well, so only the first compares them fairly.
        lap = {each: found[1 << each][CHANCE, : None if is_solved(known) else first_lap].mean() for each in cards}
        behind = {name: lap[played] - lap[stand_ins[_card_of(name, trial)]] for name in self.peers}
        if best != played and (trial.belief or not trial.exhaustive):
            gauge, found = self._priced(turn, rng, 1 << best, 1 << played)
        ours, theirs = Tried.of(card, found[1 << played]), Tried.of(card if level else best, found[1 << best])
        cost = NO_COST if level else gauge.gap(theirs.outcomes[CHANCE], ours.outcomes[CHANCE])
        why = (reason(known, ours, theirs, unsung(known, known.named)), plain_reason(known, theirs))[: 2 - level]
        decision = _decision(turn, known.cards.names[theirs.card], cost, gauge.chance(ours.outcomes[CHANCE]), why)
        return _Verdict(decision, {name: cost.value + more for name, more in behind.items()})


def _card_of(player: str, trial: Trial) -> int:
    """What a bundled player would play. It sees no hidden card, so any layout will do."""
    program = bundled_program(player, trial.known.rules)
    return index_of(int(reached(trial.known, program, trial.layouts.rows(slice(1)), []).actions()[0]))


def _challengers(chances: dict[Choice, Chances]) -> list[Choice]:
    leader = max(chances, key=lambda choice: chances[choice].mean())
    gains = {choice: own - chances[leader] for choice, own in chances.items() if choice != leader}
    going_on = [choice for choice, gain in gains.items() if gain.mean() + margin(gain, 2) > _SLIGHT]
    return [leader, *going_on] if going_on else []


def _until_marked(chances: dict[Choice, Chances]) -> list[Choice]:
    """Both go on while the cost could be on either side of a mark."""
    better, played = chances.values()
    cost, doubt = (better - played).mean(), margin(better - played, 2)
    return list(chances) if any(abs(cost - least) < doubt for least in MARKS.values()) else []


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
