"""`train`: from what the user asks for to a plan, and from the trained net to its file and its measured strength."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from guinote.analysis.commands.compare import compare
from guinote.analysis.commands.train.result import Training
from guinote.analysis.extras import needing
from guinote.analysis.output.destinations import check, is_stream, replacing
from guinote.analysis.request import POLICY, Arg, JobsArg, RulesArg, SeedArg, as_given, command, command_of
from guinote.analysis.stats.estimates import proportion
from guinote.engine import limits
from guinote.engine.compiler.syntax import Mind
from guinote.engine.errors import InputError, error_at, quoted, warn
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.inputs.files import PathLike, files_read
from guinote.engine.inputs.spelling import parse_games, parse_seed
from guinote.engine.messages import message
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy

if TYPE_CHECKING:
    from guinote.engine.nets.file import Net

_USUAL_MINUTES = 5
_STOPPED = message("Stopped. What was learnt is in {path}: repeat the command to go on.")


@command(
    message("Train a net that teaches itself to play."),
    message(
        "It needs PyTorch, and uses a GPU if there is one. After Ctrl-C or a kill, the same command goes on from "
        "the last checkpoint. The file that it writes is a policy."
    ),
)
def train(
    out: Annotated[PathLike, Arg(message("Where to write the net."), message("FILE.npz"), flag="--out")],
    *,
    start: Annotated[
        SideLike | None,
        Arg(message("A net to go on from, or a rule list to copy first."), POLICY, as_given, flag="--from"),
    ] = None,
    against: Annotated[
        SideLike | None, Arg(message("A rival to learn to beat; by default itself."), POLICY, as_given)
    ] = None,
    games: Annotated[int | str | None, Arg(message("How many games to train on."), "N")] = None,
    minutes: Annotated[float | str | None, Arg(message("How long to train for; 5 by default."), "M")] = None,
    varied: Annotated[
        bool, Arg(message("Also meet other presets, changed rules, every memory and other players."))
    ] = False,
    rules: RulesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
) -> Training:
    """Train a net for so many `games` or `minutes`, by default 5, and write it to `out`, an .npz file.

    It plays itself, or else the policy that it is `against`. It goes on from the net of the policy `start`, with that
    policy's memory; a `start` that is a rule list is first copied. With `varied`, it also meets the other presets,
    changed rules, every memory and other players. A run that is stopped goes on from its checkpoint when asked again.
    """
    began, home, number = time.perf_counter(), as_rules(rules), parse_seed(seed)
    if Path(out).suffix.lower() != ".npz" or is_stream(out):
        raise error_at(out, message("the name of a net's file must end in .npz."))
    count, seconds = _budget(games, minutes)
    read_before = set(files_read())
    first = None if start is None else side(start)
    own_files = set(files_read()) - read_before
    rival, expert = None if against is None else side(against), side("expert")
    from guinote.analysis.parallel.runner import usable_cores
    from guinote.engine.table import Table, prepare

    Table(home, (expert, rival or expert))
    net, teacher = _beginning(first, home)
    check(out, updates=own_files)
    with needing("train"), _passive_threads():
        from guinote.analysis.commands.train.trainer import Trainer, TrainingPlan

    typed = {"out": out, "start": _as_typed(start, first), "against": _as_typed(against, rival), "varied": varied}
    typed |= {"games": count, "minutes": seconds and f"{seconds / 60:g}", "rules": home, "seed": number}
    plan = TrainingPlan(
        out=Path(out),
        command=command_of(train).line(typed),
        identity=repr((first and first.hash, rival and rival.hash, varied, home, number)),
        start=net,
        teacher=teacher,
        rival=rival,
        yardstick=rival or expert,
        rules=home,
        mind=replace(first.policies[0]._strategy.mind, peek="none", slip=0.0) if first else Mind(),
        varied=varied,
        seed=number,
        games=count,
        seconds=seconds,
    )
    prepare()
    trainer = Trainer(plan)
    try:
        trained = trainer.run(jobs or usable_cores())
        sides = plan.side(trained), rival or first or plan.side(trainer.untrained)
        win_rate, against_expert = (
            compare(sides[0], other, rules=home, seed=number, jobs=jobs).win_rate for other in (sides[1], expert)
        )
    except KeyboardInterrupt:
        if trainer.state.games:
            print(_STOPPED(path=plan.checkpoint), file=sys.stderr)
        raise KeyboardInterrupt from None  # without the part of a comparison that it may carry
    # Last of all, since `out` may be the start, which must be as it was for the same command to go on.
    with replacing(out, updates=own_files, backup=True) as temporary:
        temporary.write_bytes(trained.data)
    plan.checkpoint.unlink(missing_ok=True)
    return Training(
        out=str(out),
        win_rate=win_rate,
        against_expert=against_expert,
        _rival=sides[1].name if rival or first else None,
        _history={played: proportion(won, tested) for played, won, tested in trainer.state.history},
        _yardstick=plan.yardstick.name,
        seed=number,
        games=trainer.state.games,
        rules=home,
        _sides=sides,
        _seconds=time.perf_counter() - began,
    )


@contextmanager
def _passive_threads() -> Iterator[None]:
    """PyTorch reads this as it loads. Threads that spin make a busy machine ten times slower."""
    unset = "OMP_WAIT_POLICY" not in os.environ
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        yield
    finally:
        if unset:
            del os.environ["OMP_WAIT_POLICY"]


def _as_typed(given: SideLike | None, read: Side | None) -> object:
    """A policy's name lacks its file's folder and suffix."""
    return os.fspath(given) if isinstance(given, str | os.PathLike) else read


def _budget(games: int | str | None, minutes: float | str | None) -> tuple[int | None, float | None]:
    """The games to play, or else the seconds."""
    if games is not None:
        if minutes is not None:
            raise InputError(message("give either `games` or `minutes`, not both."))
        return parse_games(games), None
    try:
        length = _USUAL_MINUTES if minutes is None else float(str(minutes).replace(",", "."))
    except ValueError:
        length = 0
    if not 0 < length <= limits.MINUTES:
        raise error_at(
            "minutes",
            message(
                "{given} is not allowed: it must be a number above 0 and up to {limit}.",
                given=quoted(minutes),
                limit=f"{limits.MINUTES:_}",
            ),
        )
    return None, 60 * length


def _beginning(start: Side | None, rules: Rules) -> tuple[Net | None, Policy | None]:
    """The net to go on from, or the rule list to copy."""
    if start is None:
        return None, None
    from guinote.engine.players.kinds import player_of

    player = player_of(start.policies[0])
    checked = player.strategy.net_for(rules)
    if len(start.policies) > 1 or not (checked or player.follows_rules):
        raise InputError(
            message(
                "training cannot start from {name}. Name one net, or one TOML policy that does not search.",
                name=start.name,
            )
        )
    if checked and player.strategy.plays:
        warn(
            message(
                "{name} has rules over its net. Only the net is trained and written: lay them over it again with "
                "`extends`.",
                name=start.name,
            )
        )
    return (checked.net, None) if checked else (None, player.policy)
