"""The coach: it reviews finished games in the background, sums them up, and brings mistakes back as drills."""

import math
import statistics
import threading
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, date, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

from fsrs import Card, Rating, Scheduler

import guinote
from guinote.analysis.commands.review.summary import level_of
from guinote.analysis.stats.estimates import Estimate, critical
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.messages import LANGUAGES, message
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.engine.records.history import SeatView
from guinote.engine.records.saved import Drill, Judgement, SavedGame
from guinote.engine.records.state import GameState
from guinote.web import tasks
from guinote.web.games import LiveGame
from guinote.web.jobs import Job, Jobs, Outcome
from guinote.web.store import Listed, Store
from guinote.web.views import Shown, card_moves, duties, seating, table_view
from guinote.web.wording import RefusedError, in_each_language

# The parts of the game from which fresh problems are drawn.
TOPICS: dict[str, Callable[[SeatView], bool]] = {
    "leading": lambda view: not (view.vueltas or view.arrastre or view.table),
    "following": lambda view: not (view.vueltas or view.arrastre) and bool(view.table),
    "arrastre": lambda view: not view.vueltas and view.arrastre,
    "vueltas": lambda view: view.vueltas,
}

_WRONG = 0.02  # what a card must clearly cost to be refused in a drill, as it must to be marked in a review
_TREND_GAMES = 5  # in each half, below which no trend is looked for
_WEAK_SPOT_GAMES = 4
_LOOKS = 5  # a trend is looked for after every game, so its interval is of 99%
_TREND_POINTS = 12
_PROBLEM_GAMES = 200  # that are gone through for one fresh problem
_SCHEDULER = Scheduler(learning_steps=(), enable_fuzzing=False)


class Coach:
    """Keeps one job in hand while any finished game has no judgement, the newest first. If not `eager`, none."""

    def __init__(self, store: Store, jobs: Jobs, eager: bool) -> None:
        self._store, self._jobs, self._eager = store, jobs, eager
        self._lock = threading.Lock()
        self._working = False
        self._failed: set[tuple[str, int]] = set()

    def review(self, game: LiveGame, seat: int) -> Job | Outcome:
        """The review that was kept, or else the job that is making it."""
        id, record = game.saved.id, game.state.to_record()
        kept = self._store.review(id, seat, tasks.digest_of(record))
        if isinstance(kept, dict) and kept.keys() >= set(LANGUAGES):
            return kept
        return self._jobs.submit(
            "review", tasks.A_REVIEW, tasks.review, self._store.folder, id, record, seat, again=True
        )

    def waiting(self, listing: Sequence[Listed]) -> list[SavedGame]:
        own = (each.game for each in listing if each.game and each.game.kind in ("played", "entered"))
        unjudged = (game for game in own if game.won is not None and not game.judgement)
        return [game for game in unjudged if (game.id, game.version) not in self._failed]

    def catch_up(self) -> None:
        with self._lock:
            if self._eager and not self._working:
                self._working = True
                threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while not self._jobs.closed:
            with self._lock:
                if not (waiting := self.waiting(self._store.listing())):
                    self._working = False
                    return
            saved = min(waiting, key=lambda game: not game.counts)
            if not self.judge(saved.id):
                self._failed.add((saved.id, saved.version))

    def judge(self, id: str) -> bool:
        """Wait for a game's review, and then for its drills. Whether that went well."""
        with suppress(InputError):
            game = LiveGame(self._store.load(id))
            review = self.review(game, game.seat)
            if result := (review.wait() if isinstance(review, Job) else review).get(LANGUAGES[0], {}).get("result"):
                order = (self._store.folder, id, game.state.to_record(), result)
                judged = self._jobs.submit("review", tasks.A_REVIEW, judge, *order, again=True).wait()
                return "result" in judged.get(LANGUAGES[0], {})
        return False


def judge(folder: Path, id: str, record: dict[str, Any], review: dict[str, Any], *, jobs: int | None) -> Outcome:
    """A worker's task: note in a game what its review found, unless it has been played on since."""
    store = Store(folder)
    state = LiveGame(store.load(id)).state
    starts, drills, broken = card_moves(state), [], defaultdict[str, float](float)
    for decision in review["decisions"] if state.to_record() == record else ():
        if decision["mark"] and decision["played"]:
            turn = state.rewound(starts[decision["step"]])
            for drill in _drill_at(turn, decision["played"], jobs):
                drills.append(drill)
                if (rule := tasks.book_rule(turn)) and rule[1] in drill.accepted:
                    broken[rule[0]] += decision["cost"]["value"]
    judgement = Judgement(loss=review["total_cost"], peers=review["peers"], broken=broken, drills=drills)

    def noted(saved: SavedGame) -> SavedGame:
        same = saved.judgement is None and LiveGame(saved).state.to_record() == record
        return saved.changed(judgement=judgement) if same else saved

    store.update(id, noted)
    return in_each_language(lambda: {"result": {}})


def _drill_at(state: GameState, wrong: str, jobs: int | None) -> list[Drill]:
    """A turn as a problem, if pricing every card afresh bears out that the `wrong` one is clearly worse."""
    costs = {card: each["cost"] for card, each in guinote.advise(tasks.position_at(state), jobs=jobs).cards.items()}
    accepted = [card for card, cost in costs.items() if cost.low <= 0 or cost.value < _WRONG]
    return [] if wrong in accepted else [Drill(moves=len(state.moves), accepted=accepted, played=wrong)]


def fresh_problem(
    folder: Path, id: str, options: dict[str, Any], topic: str, seed: int, *, jobs: int | None
) -> Outcome:
    """A worker's task: keep the first turn of a topic at which `casual` goes clearly wrong in a game of experts."""
    for number in range(_PROBLEM_GAMES):
        state = GameState.seeded(Rules(**options), (seed + number) % 2**63)
        for seat, move in _disputed_turns(state, topic):
            for drill in _drill_at(state, move, jobs):
                judgement = Judgement(loss=0, drills=[drill.model_copy(update={"played": None})])
                about: dict[str, Any] = {"id": id, "rules": options, "seed": (seed + number) % 2**63, "seat": seat}
                Store(folder).add(SavedGame(**about, moves=[*state.moves], topic=topic, judgement=judgement))
                return in_each_language(lambda: {"result": {"id": id}})
    raise InputError(message("No clear problem of that kind came up under these rules. Try another kind."))


def _disputed_turns(state: GameState, topic: str) -> Iterator[tuple[int, str]]:
    while (seat := state.to_move) is not None:
        move = state.suggestion("expert")
        if len(state.legal) > 1 and TOPICS[topic](state.view(seat)):
            casual = state.suggestion("casual").card
            if casual and casual != move.card:
                yield seat, casual
        state.apply(move)


def _now() -> datetime:
    return datetime.now(UTC)


def _due(drill: Drill) -> datetime:
    """One that has not been tried is due, and so is one whose schedule cannot be read."""
    card = _card(drill)
    return card.due if card else datetime.fromtimestamp(0, UTC)


def _card(drill: Drill) -> Card | None:
    with suppress(KeyError, TypeError, ValueError):
        card = Card.from_dict(cast(Any, drill.schedule))
        return card if card.due.tzinfo else None
    return None


def drills_in(listing: Sequence[Listed]) -> list[tuple[datetime, str, Drill]]:
    """When each is due, and its game: the soonest first, and of the untried, the last played."""
    games = (each.game for each in listing if each.game and each.game.judgement)
    found = [(_due(drill), game.id, drill) for game in games if game.judgement for drill in game.judgement.drills]
    return sorted(found, key=lambda each: each[0])


def drill_summary(listing: Sequence[Listed]) -> Shown:
    dues, now = [due for due, _, _ in drills_in(listing)], _now()
    later = [due.timestamp() for due in dues if due > now]
    return {"due": len(dues) - len(later), "total": len(dues), "next": min(later, default=None)}


def next_drill(store: Store, listing: Sequence[Listed]) -> Shown | None:
    for due, id, drill in drills_in(listing):
        if due <= _now():
            with suppress(InputError):
                return drill_view(store.load(id), drill.moves)
    return None


def drill_of(saved: SavedGame, moves: int) -> tuple[Drill, GameState]:
    for drill in saved.judgement.drills if saved.judgement else ():
        if drill.moves == moves and (state := LiveGame(saved).state.rewound(moves)).view(saved.seat).legal:
            return drill, state
    raise RefusedError(404, message("That problem is gone, since its game has been changed or deleted."))


def drill_view(saved: SavedGame, moves: int) -> Shown:
    """The table and all that has been played in this deal, which the person could have remembered. Not the answer."""
    view = drill_of(saved, moves)[1].view(saved.seat)
    gone = [card for trick in view.deals[-1].tricks if trick.winner is not None for card in trick.cards]
    return seating(saved, saved.seat) | {
        "moves": moves,
        "view": table_view(view),
        "illegal": duties(view),
        "gone": gone,
    }


def answered(saved: SavedGame, moves: int, card: str) -> SavedGame:
    """With the drill scheduled again. An answer that comes before it is due, as a second tap does, changes nothing."""
    drill, state = drill_of(saved, moves)
    if card not in state.legal:
        raise InputError(message("That card cannot be played here. Choose another."))
    assert saved.judgement
    if _due(drill) > _now():
        return saved
    schedule, _ = _SCHEDULER.review_card(
        _card(drill) or Card(0), Rating.Good if card in drill.accepted else Rating.Again, _now()
    )
    tried = drill.model_copy(update={"schedule": dict(schedule.to_dict())})
    drills = [tried if each is drill else each for each in saved.judgement.drills]
    return saved.changed(judgement=saved.judgement.model_copy(update={"drills": drills}))


def due_time(drill: Drill) -> float:
    return _due(drill).timestamp()


def tables_in(listing: Sequence[Listed]) -> list[Shown]:
    """The person's level under each set of rules, the last played first."""
    games: dict[Rules, list[tuple[str, float, Judgement]]] = defaultdict(list)
    for each in listing:
        if each.game and each.game.counts and each.game.judgement:
            day = each.game.date or date.fromtimestamp(each.time).isoformat()
            games[each.game.table].append((day, each.time, each.game.judgement))
    return [
        _table(rules, [each[2] for each in sorted(found, key=lambda each: each[:2])]) for rules, found in games.items()
    ]


def _table(rules: Rules, judgements: Sequence[Judgement]) -> Shown:
    losses = [each.loss for each in judgements]
    level = level_of((each.loss, each.peers) for each in judgements)
    return {
        "rules": rules.to_dict(),
        "games": len(losses),
        "broken": costliest_rules(judgements, _book_rules()),
        "level": level and asdict(level),
        "trend": trend(losses),
    }


@cache
def _book_rules() -> set[str]:
    """Games that an earlier release judged may name others."""
    return set(player_of(side("primer").policies[0]).reasons.values())


def costliest_rules(judgements: Sequence[Judgement], rules: Container[str]) -> list[Shown]:
    """Up to three, with what each has cost a game. A few bad games do not make a weak spot."""
    costs = defaultdict[str, list[float]](list)
    for name, cost in (item for each in judgements for item in each.broken.items() if item[0] in rules):
        costs[name].append(cost)
    often = sorted((name for name in costs if len(costs[name]) >= _WEAK_SPOT_GAMES), key=lambda name: -sum(costs[name]))
    return [
        tasks.rule_view(name, games=len(costs[name]), cost=sum(costs[name]) / len(judgements)) for name in often[:3]
    ]


def _mean(values: Sequence[float]) -> tuple[float, float]:
    """And its variance."""
    mean = statistics.fmean(values)
    return mean, math.fsum((each - mean) ** 2 for each in values) / (len(values) - 1) / len(values)


def trend(losses: Sequence[float]) -> Shown | None:
    """The mean loss in runs of games, oldest first, and the `change` from the earlier half to the later."""
    if (half := len(losses) // 2) < _TREND_GAMES:
        return None
    (before, first), (after, second) = _mean(losses[:half]), _mean(losses[half:])
    reach = critical(half, family=_LOOKS) * math.sqrt(first + second)
    runs = min(len(losses) // _TREND_GAMES, _TREND_POINTS)
    ends = [round(len(losses) * run / runs) for run in range(runs + 1)]
    points = [{"games": end, "loss": statistics.fmean(losses[start:end])} for start, end in pairwise(ends)]
    return {
        "points": points,
        "change": Estimate(after - before, after - before - reach, after - before + reach).to_dict(),
    }
