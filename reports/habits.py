"""The habits worth most to a learner: each is a rule laid over that policy, and the book saves it as a file."""

import json
import os
from collections.abc import Mapping
from functools import reduce
from typing import Any

from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.inputs.files import looks_like_file
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import overlaid
from guinote.engine.table import Table
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Fold, Habit, Link, Page, Section
from guinote.reports.study.duels import changes, duels
from guinote.reports.study.grid import WEAK, bundled
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.repeating import command
from guinote.reports.study.variants import each_policy, plays_by_rules

MOST = 10
LEAST = 0.001  # a gain worth a place in the list
FRESH = 1_000  # beyond those that the reports use to choose or to measure


def habits_section(study: Study, pages: Mapping[str, Page]) -> tuple[list[Section], dict[str, str]]:
    """The section, if any habit gains, and the text of each habit's file.

    The best of many estimates flatter their habits, so those chosen are measured again.
    """
    rules, (learner, named) = study.grid.lead.rules, _learner(study)
    offered = {habit: name for name, page in pages.items() for habit in page.habits}
    pairs = {habit: (rules, _taught(learner, habit), learner) for habit in offered}
    tried = duels(study, pairs, 2 * DETAIL)
    chosen = _distinct(study, learner, {habit: gain.value for habit, gain in tried.items() if gain.low > 0})
    gains = duels(study, {habit: pairs[habit] for habit in chosen}, DUEL, fresh=FRESH)
    ranked = sorted((habit for habit in chosen if gains[habit].low > LEAST), key=lambda habit: -gains[habit].value)
    if not ranked:
        return [], {}
    together = duels(study, {None: (rules, _taught(learner, *ranked), learner)}, DUEL, fresh=FRESH)[None]
    say = study.say.within("habits", learner=learner, together=together)
    games = study.laboratory.size([Table(rules, (learner, learner))], DUEL)
    rows: list[list[Cell]] = [[f"{place}. {habit.advice}", gains[habit]] for place, habit in enumerate(ranked, 1)]
    folds = []
    for habit, (title, _) in zip(ranked, rows, strict=True):
        blocks: list[Block] = [
            Link(say("why"), f"{offered[habit]}#{habit.anchor}"),
            (say("repeat"), Link(_file(habit), _file(habit))),
            command(["compare", _file(habit), named], rules, games, study.seed(FRESH)),
        ]
        folds.append(Fold(str(title), blocks, f"habit-{habit.name}"))
    sheet = figures.sheet(say, {"habit": None, "gain": "gain"}, rows, folds)
    return [figures.section(say, say("text"), sheet)], {_file(habit): _policy_text(habit, named) for habit in ranked}


def _learner(study: Study) -> tuple[Side, str]:
    """The user's own policy if a file can extend it, and how a file or a command in any folder names it."""
    side, named = study.grid.lead.side, study.grid.own_policy
    if not named or len(side.policies) > 1 or not plays_by_rules(side):
        return bundled(WEAK), WEAK
    return side, os.path.abspath(os.path.expanduser(named)) if looks_like_file(split_overrides(named)[0]) else named


def _taught(learner: Side, *habits: Habit) -> Side:
    """The first habit is tried first."""
    return each_policy(
        learner,
        lambda policy: reduce(lambda so_far, habit: overlaid(so_far, habit.fragment, habit.name), habits[::-1], policy),
    )


def _distinct(study: Study, learner: Side, gains: Mapping[Habit, float]) -> list[Habit]:
    """The best, but for those that lose most of their gain to the better ones, which they then only repeat."""
    chosen: list[Habit] = []
    rules = study.grid.lead.rules
    for habit in sorted(gains, key=lambda habit: -gains[habit]):
        if len(chosen) < MOST:
            before, after = (Table(rules, (_taught(learner, *some), learner)) for some in (chosen, [*chosen, habit]))
            if changes(study, {None: (before, after)}, 2 * DETAIL)[None].value >= gains[habit] / 2:
                chosen.append(habit)
    return chosen


def _file(habit: Habit) -> str:
    return f"habit-{habit.name}.toml"


def _policy_text(habit: Habit, learner: str) -> str:
    settings: dict[str, Any] = {"description": habit.advice, "extends": learner, **habit.fragment}
    [rule] = settings.pop("play")
    lines = [
        [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in part.items()] for part in (settings, rule)
    ]
    return "\n".join([*lines[0], "", "[[play]]", *lines[1], ""])
