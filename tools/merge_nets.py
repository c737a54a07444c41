"""Teach one net what its specialists have learnt, each at its own table. It needs PyTorch.

python tools/merge_nets.py master-4.npz merged.npz --at ultimas=0 a.npz --at "veinte=0 cuarenta=0" b.npz c.npz

The net plays, and learns to give each card the odds that that table's teachers give it, with their logits averaged.
`--at ""` is the table with no change. At the other tables of `train --varied`, it is held to what it was, or to the
teachers `--elsewhere`. A table that is given twice is played twice as much.
"""

import argparse
import shlex
import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from guinote import Rules
from guinote.analysis.commands.train import model, ppo, self_play, tables
from guinote.analysis.commands.train.tables import GAMES_A_TABLE
from guinote.analysis.output.destinations import replacing
from guinote.engine.compiler.syntax import Mind
from guinote.engine.inputs.spelling import parse_assignment
from guinote.engine.nets.file import Net, read_net
from guinote.engine.table import prepare

TABLES_A_LESSON = 3  # in each round
ROWS_A_STEP, KEPT = 4096, 0.5  # KEPT is the share of decisions that is learnt from
PACE, WARMING = 1.0, 0.03  # of the trainer's learning rate; and of the run
VALUE = 6.0  # the weight of the critic's error, at the third of the steps that look at it
SPARSITY = 0.07  # the price of having every pair of the first layer's units active, since the kernel skips the others


class Lesson(NamedTuple):
    tables: list[tables.TrainingTable]
    teachers: list[model.Weights]


def merged(weights: model.Weights, lessons: list[Lesson], games: int, seed: int) -> model.Weights:
    learner, seats, dice = ppo.Learner(weights, {}), self_play.SelfPlay(weights, None), Random(seed)
    teachers = [[model.laid_out(ppo.on_device(each)) for each in lesson.teachers] for lesson in lessons]
    shuffler, played = np.random.default_rng(seed), 0
    while played < games:
        rounds, pace, latest = [], PACE * (1 - played / games), learner.weights()
        for lesson in lessons:
            starts = range(played, played := played + TABLES_A_LESSON * GAMES_A_TABLE, GAMES_A_TABLE)
            seated = [(seats.seated(dice.choice(lesson.tables)), range(at, at + GAMES_A_TABLE)) for at in starts]
            rounds.append(self_play.play(latest, seated, ~seed))
        kept = [shuffler.permutation(len(each.tape))[: int(KEPT * len(each.tape))] for each in rounds]
        steps = max(sum(map(len, kept)) // ROWS_A_STEP, 1)
        for step in range(steps):
            with learner.stepping(pace * min(played / games / WARMING, 1)) as parts:
                for number, (decisions, rows) in enumerate(zip(rounds, kept, strict=True)):
                    some = np.sort(rows[step::steps])
                    seen = ppo.observed(decisions.tape[some], decisions.shared[some], decisions.seating[some])[0]
                    valuing = (step + number) % min(len(lessons), 3) == 0
                    loss, activations = _loss(parts, teachers[number], seen, valuing)
                    pairs = (activations[0] / learner.tensors["peaks.0"].clamp(min=0.25)).view(len(some), -1, 2).sum(2)
                    ((loss + SPARSITY * (pairs / (pairs + 0.05)).mean(1).sum()) / ROWS_A_STEP).backward()
                    learner.note_peaks(activations if step < 3 else [], fading=step == number == 0)
    return learner.weights()


def _loss(
    parts: dict[str, torch.Tensor], teachers: list[dict[str, torch.Tensor]], seen: model.Observations, valuing: bool
) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """The critic, which shares the first layer, follows the first teacher's, so that training can go on."""
    with torch.no_grad():
        taught = [model.acted(each, seen) for each in teachers]
        wanted = torch.stack([logits for logits, _ in taught]).mean(0).T.contiguous().softmax(0)
        worth = model.valued(teachers[0], seen, taught[0][1][0])[0] if valuing else None
    logits, activations = model.acted(parts, seen)
    loss = -(wanted * logits.T.contiguous().log_softmax(0)).sum()
    if worth is None:
        return loss, activations
    values, later = model.valued(parts, seen, activations[0])
    return loss + VALUE * (values - worth).square().sum(), activations + later


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("start", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--at", nargs="+", action="append", required=True, metavar=("CHANGES", "TEACHER"))
    parser.add_argument("--elsewhere", nargs="+", metavar="TEACHER")
    parser.add_argument("--rules", default="aragon")
    parser.add_argument("--games", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args(arguments)
    prepare()
    start, home = read_net(given.start, "start"), Rules.preset(given.rules)
    commands, lessons, table = list(start.header.commands), [], tables.TrainingTable(home, (Mind(), Mind()))

    def add_lesson(where: list[tables.TrainingTable], paths: list[str]) -> None:
        nets = [read_net(Path(path), path) for path in paths]
        lessons.append(Lesson(where, list(map(model.weights_of, nets))))
        commands.extend(command for net in nets for command in net.header.commands)

    for changes, *paths in given.at:
        rules = home.replace(**dict(map(parse_assignment, changes.split())))
        add_lesson(
            [each for each in tables.usual(table) if each.rules == rules] or [table._replace(rules=rules)], paths
        )
    taught = {lesson.tables[0].rules for lesson in lessons}
    others = [
        each
        for each in tables.varied(home, Random(given.seed))
        if each.rules not in taught or each.minds != table.minds
    ]
    add_lesson(others, given.elsewhere or [given.start])
    weights = merged(model.weights_of(start), lessons, given.games, given.seed)
    commands.append(f"python tools/merge_nets.py {shlex.join(arguments)}")
    header = start.header.model_copy(update={"commands": list(dict.fromkeys(commands))})
    with replacing(given.out, updates=[given.start], backup=True) as temporary:
        temporary.write_bytes(Net("merged", header, model.quantised(weights)[0] | model.as_floats(weights)).data)


if __name__ == "__main__":
    main(sys.argv[1:])
