"""A short list of rules that does as well as it can in a player's place."""

from __future__ import annotations

import textwrap
import time
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.output.destinations import replacing
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.request import (
    FILE,
    Arg,
    ClusterArg,
    GamesArg,
    JobsArg,
    RulesArg,
    SeedArg,
    command,
    policy_arg,
    whole,
)
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.compiler.recipe import MEMORIES, Recipe, Rule
from guinote.engine.compiler.syntax import Mind
from guinote.engine.errors import error_at
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.spelling import parse_name, parse_seed
from guinote.engine.messages import message, plural, say, with_marks
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy

if TYPE_CHECKING:
    import pandas as pd
    from tomlkit.items import Table as TomlTable

    from guinote.analysis.experiments.experiment import Games
    from guinote.analysis.output.charts import Chart
    from guinote.analysis.stats.samples import Measures

NAME_WIDTH = 60  # at which a rule's sentence is wrapped in a table
_USUAL_GAMES = 100_000
_PRICED = 0.35  # of the games, in each round


@dataclass(frozen=True)
class Lesson:
    """A rule, its `place` in the file, the `win_rate` of the list once it is learnt, and the `gain` that it brings."""

    name: str
    place: int
    win_rate: Estimate
    gain: Estimate


@dataclass(frozen=True, kw_only=True, repr=False)
class Distillation(Result):
    """The list as a `policy`, its `win_rate` against the player, and its `lessons` in the order in which to learn them.

    All is measured on games that chose nothing.
    """

    policy: Policy
    win_rate: Estimate
    lessons: tuple[Lesson, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, with the win rate of the list so far."""
        rates = {(number, each.name): each.win_rate for number, each in enumerate(self.lessons, 1)}
        return frame_of(["rules", "name"], rates)

    def to_dict(self) -> dict[str, Any]:
        """All that `--json` prints. Here `rules` is the list, and the rules of the game are the `table`."""
        lessons = [
            {"name": each.name, "place": each.place, "win_rate": each.win_rate.to_dict(), "gain": each.gain.to_dict()}
            for each in self.lessons
        ]
        return super().to_dict() | {"rules": lessons, "table": self.rules.to_dict()}

    def _findings(self) -> dict[str, Any]:
        return {"win_rate": self.win_rate}

    def _headline(self) -> str:
        return str(
            plural(
                "{count} rule wins {rate} of games against {name}.",
                "{count} rules win {rate} of games against {name}.",
                count=len(self.lessons),
                rate=rounded(self.win_rate, 100, "%"),
                name=self._sides[1].label,
            )
        )

    def _summary(self) -> Summary:
        if not self.lessons:
            return Summary(say("No rule stood out from chance. More games may find some."), [])
        rows = [[say("in the order in which to learn them"), say("in the file"), say("won so far (95% interval)")]]
        for number, lesson in enumerate(self.lessons, 1):
            first, *more = textwrap.wrap(f"{number:2}. {lesson.name}", NAME_WIDTH, subsequent_indent="    ")
            rows += [
                [first, str(lesson.place), with_interval(lesson.win_rate, 100, "%")],
                *([line, "", ""] for line in more),
            ]
        notes = [say("Where two rules apply, the one that comes first in the file decides.")]
        return Summary(self._headline(), rows, [*notes, *glossary(self.policy)])

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Lines

        return Lines(
            self._headline(),
            say("Games won against {name}, with 95% intervals", name=self._sides[1].label),
            say("Rules learnt"),
            {"": {number: each.win_rate for number, each in enumerate(self.lessons, 1)} or {0: self.win_rate}},
            number=lambda rate: with_marks(f"{rate:.1%}"),
            tick=lambda rate: with_marks(f"{100 * rate:.4g}%"),
        )


@command(
    message("Find a short list of rules that plays most like a player."),
    message(
        "Each rule is a sentence that you could follow at a table. --games counts the games that measure the list; "
        "the search grows with it."
    ),
)
def distil(
    policy: Annotated[SideLike | None, policy_arg(message("The player to learn from; master by default."))] = None,
    *,
    size: Annotated[int, Arg(message("At most so many rules."), "N", whole(1, limits.DISTILLED))] = 12,
    out: Annotated[PathLike | None, Arg(message("Where to write the list, as a policy."), FILE)] = None,
    memory: Annotated[
        str,
        Arg(
            message("What the list may remember."),
            read=partial(parse_name, known=MEMORIES, what="memory"),
            choices=MEMORIES,
        ),
    ] = "trumps",
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Distillation:
    """Find the list of at most `size` simple rules that wins most against `policy`. Write it to `out`, if given.

    The list is measured in `games` games, and the effort of the search grows with that number.
    """
    import numpy as np

    from guinote.analysis.commands.distil.search import RuleSearch, only, without_search
    from guinote.analysis.experiments.experiment import Experiment, run
    from guinote.analysis.parallel.runner import Runner, games_to_play
    from guinote.engine.players.net import default_policy
    from guinote.engine.table import Table

    rules, seed, start = as_rules(rules), parse_seed(seed), time.perf_counter()
    teacher = side(default_policy(rules) if policy is None else policy)
    empty = Policy(Path(out).stem if out else "distilled", "", Recipe(mind=Mind(memory=memory)))
    count, effort = (
        games_to_play(games, []) if games else min(Table(rules, (each, each)).usual_games, _USUAL_GAMES)
        for each in (teacher, without_search(teacher))
    )
    with nullcontext() if out is None else replacing(policy_path(out), backup=True) as temporary:
        with Runner(jobs, cluster) as runner:
            dice = np.random.default_rng(seed)
            search = RuleSearch(empty, size, (teacher,), rules, int(_PRICED * effort), effort, runner, dice)
            found = search.found(teacher)
            order = search.lessons(found)
            lists = [only(found, order[:learnt]) for learnt in range(len(order) + 1)]
            tables = tuple(Table(rules, (Side((each,)), teacher)) for each in lists)
            (sample,) = run([Experiment(tables, _wins)], count, seed, runner, message("Measuring the list"))
        rates = [sample.rate(str(learnt)) for learnt in range(len(lists))]
        lessons = tuple(
            Lesson(found._recipe.rules[at].name, at + 1, after.estimate(), (after - before).between(-1, 1).estimate())
            for at, before, after in zip(order, rates, rates[1:], strict=False)
        )
        result = Distillation(
            policy=found,
            win_rate=rates[-1].estimate(),
            lessons=lessons,
            seed=seed,
            games=sample.games,
            rules=rules,
            _sides=(Side((found,)), teacher),
            _seconds=time.perf_counter() - start,
        )
        if temporary:
            temporary.write_text(_text(result), encoding="utf-8")
    return result


def _wins(*tables: Games) -> Measures:
    return {str(learnt): games["winner"] == 0 for learnt, games in enumerate(tables)}


def policy_path(out: PathLike) -> PathLike:
    """`out`, unless its suffix would make a policy pass for something else."""
    if Path(out).suffix.lower() in (".py", ".npz"):
        raise error_at(out, message("the policy is written as TOML. End the name in .toml."))
    return out


def rule_table(rule: Rule) -> TomlTable:
    """A rule as a policy file has it."""
    import tomlkit

    table, when = tomlkit.table(), {} if rule.when.text == "true" else {"when": rule.when.text}
    table.update({"name": rule.name, **when, "card" if rule.picks else "avoid": rule.cards.text})
    return table


def glossary(policy: Policy) -> list[str]:
    """What the names of its found rules take for granted."""
    from guinote.analysis.commands.distil.grammar import GLOSSARY, reads_any

    own = {*policy._recipe.params, *policy._recipe.lets}
    texts = " ".join(f"{rule.when.text} {rule.cards.text}" for rule in policy._recipe.rules)
    return [str(meaning) for word, meaning in GLOSSARY.items() if reads_any(texts, [word]) and word not in own]


def _text(result: Distillation) -> str:
    import tomlkit

    document, plays, shown = tomlkit.document(), tomlkit.aot(), result._shown()
    for line in shown.notes:
        document.add(tomlkit.comment(line))
    document.update(description=shown.headline, memory=result.policy._recipe.mind.memory)
    lessons = sorted(enumerate(result.lessons, 1), key=lambda each: each[1].place)
    for rule, (number, lesson) in zip(result.policy._recipe.rules, lessons, strict=True):
        worth = with_interval(lesson.gain, 100, signed=True)
        plays.append(rule_table(rule).comment(say("Lesson {number}: {worth} wins in 100.", number=number, worth=worth)))
    if plays:
        document["play"] = plays
    return tomlkit.dumps(document)
