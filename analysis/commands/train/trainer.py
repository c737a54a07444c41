"""The training loop: play, learn, and now and then measure the net and write a checkpoint."""

import sys
import time
from dataclasses import dataclass
from random import Random

import numpy as np

from guinote.analysis.commands.train.checkpoints import Checkpoint, Progress, floats_of, with_floats
from guinote.analysis.commands.train.curriculum import Lesson, drawn
from guinote.analysis.commands.train.features import Encoding
from guinote.analysis.commands.train.ppo import Learner
from guinote.analysis.commands.train.quantising import quantised
from guinote.analysis.commands.train.self_play import School
from guinote.analysis.parallel.progress import stop_if_cancelled
from guinote.engine.compiler.recipe import Recipe
from guinote.engine.compiler.syntax import Mind
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.messages import message, say
from guinote.engine.nets.file import Net
from guinote.engine.nets.header import Header
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy
from guinote.engine.table import Table, new_dealer

_TABLES_A_ROUND, _GAMES_A_TABLE = 8, 128
_IMITATING = 0.1  # the share of a run that starts from a rule list in which the net only copies it
_GOING_ON, _WARMING = 0.6, 0.01  # a trained net learns at this share of the rate, reached over this share of the run
_CHECKPOINT_SECONDS = 30
_WATCHED_SHARE = 25  # strength so far is measured on this many times fewer games than usual


@dataclass(frozen=True)
class Plan:
    """A run. It starts from the net `start`, or by copying a `teacher`, or from nothing."""

    header: Header
    widths: list[int]
    start: Net | None
    teacher: Policy | None
    rival: Side | None
    yardstick: Side
    rules: Rules
    mind: Mind
    lessons: list[Lesson]
    seed: int
    games: int | None
    seconds: float | None

    def share_done(self, progress: Progress) -> float:
        return progress.games / self.games if self.games else progress.seconds / (self.seconds or 1)

    def side(self, net: Net) -> Side:
        return Side((Policy(net.name, "", Recipe(mind=self.mind, nets=(net,))),))


class Trainer:
    def __init__(self, plan: Plan, name: str, checkpoint: Checkpoint, threads: int | None) -> None:
        self._plan, self._name, self._checkpoint, self.progress = plan, name, checkpoint, Progress()
        self._encoding = Encoding(plan.header.inputs)
        self._learner = Learner(self._encoding, plan.widths, plan.seed, threads)
        self.untrained = self._net()
        start, self.progress = checkpoint.load() or (plan.start, self.progress)
        if start and not self._learner.load_floats(floats_of(start)):
            raise InputError(
                message(
                    "{name} holds only the weights that play, not those that were trained, so training cannot go on "
                    "from it.",
                    name=start.name,
                )
            )
        if self.progress.games:
            print(
                say("Going on from {path}, after {games:,} games.", path=checkpoint.path, games=self.progress.games),
                file=sys.stderr,
            )

    def run(self) -> Net:
        """The trained net. Whatever stops it sooner, what has been learnt is in the checkpoint."""
        plan, progress = self._plan, self.progress
        schools = {each: School(self.untrained, self._encoding, plan.rival, each) for each in (None, plan.teacher)}
        saved, plain = progress.seconds, Lesson(plan.rules, (plan.mind, plan.mind))
        self._report()
        try:
            while (done := plan.share_done(progress)) < 1:
                stop_if_cancelled()
                began, teacher = time.monotonic(), plan.teacher if done < _IMITATING else None
                size = min(_TABLES_A_ROUND * _GAMES_A_TABLE, (plan.games or 1 << 62) - progress.games)
                lessons = drawn(plan.lessons, plain, done, Random(f"{plan.seed} {progress.games}"), _TABLES_A_ROUND)
                # No command takes a negative seed, so no later measurement can be on these games.
                net = self._net()
                played = schools[teacher].play(net, lessons, ~plan.seed, range(progress.games, progress.games + size))
                maturity = (1 + done) / 2 if plan.start or plan.teacher else done
                pace = (1 - done) * (_GOING_ON * min(done / _WARMING, 1) if plan.start else 1)
                self._learner.learn(played, net.header.games, maturity, pace, imitating=teacher is not None)
                progress.games += size
                progress.seconds += time.monotonic() - began
                if progress.seconds >= saved + _CHECKPOINT_SECONDS and plan.share_done(progress) < 1:
                    saved = progress.seconds
                    self._report()
                    self._save()
        except KeyboardInterrupt:
            self._save()
            print(
                say("Stopped. What was learnt is in {path}: repeat the command to go on.", path=self._checkpoint.path),
                file=sys.stderr,
            )
            raise
        self._report()
        return with_floats(self._net(), self._learner.floats(), np.float16)

    def _net(self) -> Net:
        header = self._plan.header.model_copy(update={"games": self._plan.header.games + self.progress.games})
        return Net(self._name, header, quantised(self._encoding, *self._learner.model.layers()))

    def _save(self) -> None:
        self._checkpoint.save(with_floats(self._net(), self._learner.floats(), np.float32), self.progress)

    def _report(self) -> None:
        plan, progress = self._plan, self.progress
        table = Table(plan.rules, (plan.side(self._net()), plan.yardstick))
        dealer, shuffles = new_dealer(table), range(table.usual_games // _WATCHED_SHARE)
        won = sum(int((dealer.play(~(plan.seed ^ 1), shuffles, mano)["winner"] == 0).sum()) for mano in (0, 1))
        progress.history.append([progress.games, won, 2 * len(shuffles)])
        done, rate = min(plan.share_done(progress), 1), won / (2 * len(shuffles))
        print(
            say(
                "{done:4.0%}  after {games:,} games, it wins {rate:.1%} against {rival}",
                done=done,
                games=progress.games,
                rate=rate,
                rival=plan.yardstick.name,
            ),
            file=sys.stderr,
        )
