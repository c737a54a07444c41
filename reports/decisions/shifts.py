"""Behavioural diffs: the everyday decisions that two tables take differently, each left to itself."""

from guinote.engine.table import Table
from guinote.reports.decisions import wording
from guinote.reports.decisions.definition import Decision, chapter
from guinote.reports.decisions.pricing import unprompted
from guinote.reports.maxims.definition import bundled_decisions
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Section
from guinote.reports.study.lab import DETAIL, Study

SHOWN = 4
NOTICEABLE = 0.03  # of the turns at which a decision comes up


def everyday(study: Study) -> list[Decision]:
    """The sayings, and the chapters' decisions that hold at any score and need no hindsight."""
    chapters = (decision for page in ("leads", "trumps", "cantar", "ultimas") for decision in chapter(page))
    return [decision for decision in (*bundled_decisions(), *chapters) if decision.applies(study.grid.lead.rules)]


def shifts(study: Study, without: Table, with_it: Table) -> list[Section]:
    """The decisions that differ most, if their intervals lie apart. All seats of a table play alike."""
    if study.quick:  # too few games to tell any apart
        return []
    decisions = everyday(study)
    samples = unprompted(study, decisions, {table: table for table in (without, with_it)}, DETAIL / 2)
    rows: dict[float, list[Cell]] = {}
    for number, decision in enumerate(decisions):
        before, after = (samples[table].rate(f"follows {number}", f"turns {number}") for table in (without, with_it))
        low, high = sorted((each.estimate(len(decisions)) for each in (before, after)), key=lambda each: each.value)
        if low.high < high.low and high.value - low.value >= NOTICEABLE:
            rows[high.value - low.value] = [wording.advice(study.say, decision), before.estimate(), after.estimate()]
    say = study.say.within("shifts", count=len(decisions))
    if not rows:
        return [figures.section(say, say("none"))]
    shown = [rows[size] for size in sorted(rows, reverse=True)[:SHOWN]]
    sheet = figures.sheet(say, {"advice": None, "without": "percent", "with_it": "percent"}, shown)
    return [figures.section(say, say("text"), sheet)]
