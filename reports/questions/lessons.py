"""What does master know that expert does not? The decisions in which they differ most, and master is right."""

from operator import neg
from typing import NamedTuple

from guinote.analysis.experiments.skill import carried
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.decisions import rows, wording
from guinote.reports.decisions.definition import FOLLOW
from guinote.reports.decisions.pricing import ASIDE, BETTER, Price, decider, prices
from guinote.reports.decisions.shifts import NOTICEABLE, everyday
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Fold, Page
from guinote.reports.study.grid import BEST, STRONG, Setting, bundled
from guinote.reports.study.lab import Study

PLACE = 10
SWITCHES = True
MOST = 6


class _Lesson(NamedTuple):
    """The better `choice` in a deal, what it gains each time, and how often each player makes it."""

    price: Price
    deal: str
    choice: int
    gain: Estimate
    teacher: Estimate
    pupil: Estimate


def write(study: Study) -> Page:
    """The report. The pupil is the user's own policy, if they chose one."""
    rules, teacher, pupil = study.grid.lead.rules, bundled(BEST), decider(study.grid).side
    pupil = bundled(STRONG) if pupil == teacher else pupil
    decisions = [decision for decision in everyday(study) if decision.expect == "better"]
    taught = prices(study, decisions, Setting(rules, teacher))
    learnt = prices(study, decisions, Setting(rules, pupil), 1 if study.grid.own_policy or study.quick else ASIDE)
    found = [max(some, key=_weight) for each in decisions if (some := _lessons(taught[each], learnt[each]))]
    lessons = sorted(found, key=_weight, reverse=True)[:MOST]
    say = study.say.within("lessons", teacher=teacher, pupil=pupil, count=len(decisions))
    title, method = say("title"), [say("method"), study.say.within("decisions")("how")]
    if not lessons:
        return Page(title=title, answer=say("none"), chart=None, method=method)
    told = {lesson: wording.advice(say, lesson.price.decision, lesson.choice, lesson.deal) for lesson in lessons}
    cells: list[list[Cell]] = [[told[each], each.teacher, each.pupil, each.gain] for each in lessons]
    details = []
    for lesson, advice in told.items():
        decision = lesson.price.decision
        detail = rows.detail(study, rows.Row(decision, advice, lesson.price))
        details.append(Fold(advice, [wording.reading(say, decision), *detail], decision.anchor))
    first = lessons[0]
    shares = {told[each]: {teacher: each.teacher, pupil: each.pupil} for each in lessons[:3]}
    columns = {"advice": None, "teacher": "percent", "pupil": "percent", "gain": "gain"}
    return Page(
        title=title,
        answer=say("answer", advice=told[first], ours=first.teacher, theirs=first.pupil, gain=first.gain),
        chart=figures.bars(say, shares, "percent"),
        opening=[figures.sheet(say, columns, cells, details)],
        method=method,
    )


def _lessons(teacher: Price, pupil: Price) -> list[_Lesson]:
    lessons = []
    for deal, verdict, gain in teacher.rulings:
        if (choice := BETTER.get(verdict)) is not None and pupil.arises(deal).value:
            ours, theirs = teacher.chosen(choice, deal), pupil.chosen(choice, deal)
            if ours.low - theirs.high >= NOTICEABLE:
                better = gain if choice == FOLLOW else carried(gain, neg)
                lessons.append(_Lesson(teacher, deal, choice, better, ours, theirs))
    return lessons


def _weight(lesson: _Lesson) -> float:
    return (lesson.teacher.value - lesson.pupil.value) * lesson.gain.value * lesson.price.arises(lesson.deal).value
