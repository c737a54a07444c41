"""The training loop and its checkpoints.

Each round of games is played while the net learns from the round before, so it is played with weights that are one
round old. That is so on one core too, and the number of cores does not change what is learnt.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from guinote.analysis.commands.train.features import INPUTS
from guinote.analysis.commands.train.model import (
    FLOATS,
    Weights,
    as_floats,
    new_weights,
    paired,
    quantised,
    under,
    weights_of,
)
from guinote.analysis.commands.train.ppo import Experience, Learner, experience_of, observed, torch_threads
from guinote.analysis.commands.train.self_play import SelfPlay, net_in_training, play
from guinote.analysis.commands.train.tables import GAMES_A_TABLE, TrainingTable, drawn, usual, varied
from guinote.analysis.output.destinations import replacing
from guinote.engine.compiler.recipe import Recipe
from guinote.engine.compiler.syntax import Mind
from guinote.engine.errors import InputError, error_at
from guinote.engine.game.rules import Rules
from guinote.engine.messages import message, say
from guinote.engine.nets.file import Arrays, Net, read_net
from guinote.engine.nets.header import ENOUGH_GAMES, FORMAT, Header, fact
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy
from guinote.engine.table import Table, new_dealer

_TABLES_A_ROUND = {0: 4, 200_000: 8, 8_000_000: 16}  # by a net's games: the younger, the sooner its play is stale
_IMITATING = 0.1  # the share of a run that starts from a rule list in which the net only copies it
_GOING_ON, _WARMING = 0.4, 8192  # a trained net learns at this share of the rate, reached over so many games
_CHECKPOINT_SECONDS = 30
_WATCHED_SHARE = 25  # strength so far is measured on this many times fewer games than usual
_DECIDING = 12  # times that many choose the weights to keep
_LAGGING, _MEAN, _MOMENTS = "lagging/", "mean/", "moments/"  # a checkpoint's arrays, besides those of a net

_DAMAGED = message("this checkpoint is damaged. Delete it, and the same command starts afresh.")
_OTHER_RUN = message(
    "this is not a checkpoint of this run: its start, rival, rules or seed differ. Delete it, or choose another `out`."
)


@dataclass(frozen=True)
class TrainingPlan:
    """A run. It starts from the net `start`, or by copying a `teacher`, or from nothing."""

    out: Path
    command: str
    identity: str  # all that may not change when it goes on from a checkpoint
    start: Net | None
    teacher: Policy | None
    rival: Side | None
    yardstick: Side
    rules: Rules
    mind: Mind
    varied: bool
    seed: int
    games: int | None
    seconds: float | None

    @property
    def checkpoint(self) -> Path:
        return self.out.expanduser().with_suffix(".checkpoint.npz")

    def share_done(self, games: int, seconds: float) -> float:
        return games / self.games if self.games else seconds / (self.seconds or 1)

    def side(self, net: Net) -> Side:
        return Side((Policy(net.name, "", Recipe(mind=self.mind, nets=(net,))),))


@dataclass(frozen=True)
class Checkpoint:
    """A run between two rounds. Each entry of `history` is the games so far, and the games won of so many in a test."""

    weights: Weights
    lagging: Weights  # a round older: they play the next round
    mean: Weights  # over the run
    moments: Arrays = field(default_factory=dict)
    games: int = 0
    seconds: float = 0
    history: list[list[int]] = field(default_factory=list)
    practice: Counter[str] = field(default_factory=Counter)  # as in a header, in this run alone


class _PendingGames(NamedTuple):
    experience: Future[Experience]
    games: int
    practice: Counter[str]
    imitating: bool


class Trainer:
    def __init__(self, plan: TrainingPlan) -> None:
        self._plan, self._home = plan, TrainingTable(plan.rules, (plan.mind, plan.mind))
        self._games_before = plan.start.header.games if plan.start else 0
        self._tables = varied(plan.rules, Random(f"{plan.seed} {self._games_before}")) if plan.varied else [self._home]
        self._usual = usual(self._home) if plan.varied else [self._home]
        first = weights_of(plan.start) if plan.start else new_weights(plan.seed)
        self.untrained = net_in_training(plan.out.stem, quantised(first)[0])
        self._self_play = {teacher: SelfPlay(first, plan.rival, teacher) for teacher in {None, plan.teacher}}
        self.state = self._resumed() if plan.checkpoint.exists() else Checkpoint(first, first, first)

    def run(self, jobs: int) -> Net:
        """The trained net. Whatever stops this or what follows, all that has been learnt is in the checkpoint."""
        plan, players = self._plan, min(max(jobs // 2, 1), max(_TABLES_A_ROUND.values()))
        if plan.share_done(self.state.games, self.state.seconds) < 1:
            try:
                with torch_threads(max(jobs - players, 1)), _threads(1) as collector, _threads(players) as pool:
                    self._report()
                    self._train(collector, pool, overlapping=jobs > 1)
                    self._report()
            finally:
                if self.state.games:
                    self._save()
        # A mature net's weights wander, and their mean plays better than any of them. A young one's last are its best.
        weights = self._tidied(max(self.state.weights, self.state.mean, key=partial(self._tested, size=_DECIDING)))
        return self._net(weights, as_floats(weights))

    def _tidied(self, weights: Weights) -> Weights:
        games = play(weights, [(self._self_play[None].seated(self._home), range(GAMES_A_TABLE))], ~self._plan.seed)
        with torch_threads(1):
            return paired(weights, observed(games.tape, games.shared, games.seating)[0])

    def _train(self, collector: ThreadPoolExecutor, pool: ThreadPoolExecutor, overlapping: bool) -> None:
        plan, state = self._plan, self.state
        learner, saved, began = Learner(state.weights, state.moments), state.seconds, time.monotonic()
        upcoming = self._start_round(collector, pool, state.lagging, state.games)
        while upcoming and (done := plan.share_done(state.games, state.seconds)) < 1:
            played, experience, games = upcoming, upcoming.experience.result(), state.games + upcoming.games
            upcoming = self._start_round(collector, pool, state.weights, games)
            if upcoming and not overlapping:
                upcoming.experience.result()
            pace = (1 - done) * (_GOING_ON * min(games / _WARMING, 1) if plan.start else 1)
            learner.learn(experience, pace, played.imitating)
            seconds, practice = state.seconds + time.monotonic() - began, state.practice + played.practice
            weights, share = learner.weights(), played.games / games
            mean = {name: each + share * (weights[name] - each) for name, each in state.mean.items()}
            self.state = state = Checkpoint(
                weights, state.weights, mean, learner.moments(), games, seconds, state.history, practice
            )
            if seconds >= saved + _CHECKPOINT_SECONDS and plan.share_done(games, seconds) < 1:
                saved = seconds
                self._report()
                self._save()
            began = time.monotonic()

    def _start_round(
        self, collector: ThreadPoolExecutor, pool: ThreadPoolExecutor, weights: Weights, played: int
    ) -> _PendingGames | None:
        plan, first = self._plan, self._games_before + played  # so a net that goes on never meets its old deals
        if (done := plan.share_done(played, self.state.seconds)) >= 1:
            return None
        size = GAMES_A_TABLE * max(tables for age, tables in _TABLES_A_ROUND.items() if first >= age)
        games = range(first, first + (min(size, plan.games - played) if plan.games else size))
        dice, teacher = Random(f"{plan.seed} {first}"), plan.teacher if done < _IMITATING else None
        maturity = (1 + done) / 2 if plan.start or plan.teacher else done
        tables, practice = [], Counter[str]()
        for start in range(0, len(games), GAMES_A_TABLE):
            table, some = drawn(self._tables, self._usual, maturity, dice), games[start : start + GAMES_A_TABLE]
            tables.append((self._self_play[teacher].seated(table), some))
            practice.update({fact(*each): len(some) for each in table.met()})

        def collect() -> Experience:
            # No command takes a negative seed, so no later measurement can be on these games.
            decisions = play(weights, tables, ~plan.seed, pool.map)
            return experience_of(decisions, weights, first, maturity, plan.seed)

        return _PendingGames(collector.submit(collect), len(games), practice, teacher is not None)

    def _tested(self, weights: Weights, size: int = 1) -> tuple[int, int]:
        """The games won against the yardstick, of so many."""
        plan = self._plan
        table = Table(plan.rules, (plan.side(net_in_training(plan.out.stem, quantised(weights)[0])), plan.yardstick))
        dealer, shuffles = new_dealer(table), range(table.usual_games // _WATCHED_SHARE * size)
        won = sum(int((dealer.play(~(plan.seed ^ 1), shuffles, mano)["winner"] == 0).sum()) for mano in (0, 1))
        return won, 2 * len(shuffles)

    def _report(self) -> None:
        plan, state = self._plan, self.state
        won, tested = self._tested(state.weights)
        state.history.append([state.games, won, tested])
        so_far = message("{done:4.0%}  after {games:,} games, it wins {rate:.1%} against {rival}")
        done, rate = min(plan.share_done(state.games, state.seconds), 1), won / tested
        print(so_far(done=done, games=state.games, rate=rate, rival=plan.yardstick.name), file=sys.stderr)

    def _net(self, weights: Weights, more: Arrays) -> Net:
        return Net(self._plan.out.stem, self._header(), {**quantised(weights)[0], **more})

    def _header(self) -> Header:
        """What the net has met and practised, in this run and in those that it goes on from."""
        plan, practice = self._plan, self.state.practice.copy()
        met = {fact(*each): each for table in (*self._usual, *self._tables) for each in table.met()}
        if plan.start:
            before = plan.start.header
            earlier = [
                (name, each) for name, values in (before.rules | {"memory": before.memories}).items() for each in values
            ]
            practice.update(before.practice or {fact(*each): min(before.games, ENOUGH_GAMES) for each in earlier})
            # It soon forgets another number of players. And a net taught a lesser memory is to play with that one.
            dropped = ("players",) if plan.mind == Mind() else ("players", "memory")
            met |= {fact(*each): each for each in earlier if each[0] not in dropped}
        values: dict[str, list[Any]] = {}
        for key in sorted(met, key=lambda key: (key.partition("=")[0], len(key), key)):
            values.setdefault(met[key][0], []).append(met[key][1])
        return Header(
            format=FORMAT,
            inputs=INPUTS,
            memories=values.pop("memory"),
            rules=values,
            games=self._games_before + self.state.games,
            seed=plan.seed,
            commands=[*(plan.start.header.commands if plan.start else ()), plan.command],
            practice={key: practice[key] for key in sorted(met)},
        )

    def _save(self) -> None:
        """A checkpoint's file is a net like any other, with more arrays."""
        state, path = self.state, self._plan.checkpoint
        progress = {name: getattr(state, name) for name in ("games", "seconds", "history", "practice")}
        text = json.dumps({"run": self._plan.identity, **progress})
        arrays: dict[str, Any] = {"progress": np.frombuffer(text.encode(), np.uint8)}
        parts = {FLOATS: state.weights, _LAGGING: state.lagging, _MEAN: state.mean, _MOMENTS: state.moments}
        for prefix, part in parts.items():
            arrays |= {prefix + name: each for name, each in part.items()}
        with replacing(path, updates=[path]) as temporary:
            temporary.write_bytes(self._net(state.weights, arrays).data)

    def _resumed(self) -> Checkpoint:
        path = self._plan.checkpoint
        try:
            net = read_net(path, path.name)
            weights = weights_of(net)
            # Format 1 has neither.
            lagging, mean = (
                weights_of(net, each) if under(each, net.arrays) else weights for each in (_LAGGING, _MEAN)
            )
        except InputError:
            raise error_at(path, _DAMAGED) from None
        try:
            saved = json.loads(net.arrays["progress"].tobytes())
            progress = int(saved["games"]), float(saved["seconds"]), list(saved["history"])
            is_ours, practice = saved["run"] == self._plan.identity, Counter(saved.get("practice", {}))
        except (KeyError, TypeError, ValueError):
            is_ours = False
        if not is_ours:
            raise error_at(path, _OTHER_RUN)
        print(say("Going on from {path}, after {games:,} games.", path=path, games=progress[0]), file=sys.stderr)
        return Checkpoint(weights, lagging, mean, under(_MOMENTS, net.arrays), *progress, practice)


@contextmanager
def _threads(how_many: int) -> Iterator[ThreadPoolExecutor]:
    """On the way out, it does not wait for a round that nobody will learn from."""
    pool = ThreadPoolExecutor(how_many)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
