"""What is a signal between partners worth? The value of one bit of information, at one decision."""

from collections.abc import Sequence
from dataclasses import replace

from guinote.analysis.experiments.skill import carried
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.rows import Row, advice_rows, chapter_page
from guinote.reports.render.page import Page, Term
from guinote.reports.study.lab import Study

PLACE = 9


def write(study: Study) -> Page:
    """The report."""
    rows = advice_rows(study, chapter("signals"))
    if not rows:
        return Page(answer=study.say("alone"), chart=None)
    names = dict.fromkeys(row.decision.name for row in rows)
    worth = {name: _worth([row for row in rows if row.decision.name == name]) for name in names}
    useful = {name: gain for name, gain in worth.items() if gain}
    says = {name: study.say.within("signal", words=study.say(f"words.{name}"), gain=worth[name]) for name in names}
    terms = [Term(say("title"), [say("finding", "turns" if worth[name] else "idle")]) for name, say in says.items()]
    answer = study.say("none", count=len(names))
    if useful:
        answer = says[max(useful, key=lambda name: useful[name].value)]("answer", count=len(names))
    page = chapter_page(study, rows, study.say("text"), *terms, answer=answer)
    return replace(page, headlines={f"worth/{name}": gain for name, gain in useful.items()} | dict(page.headlines))


def _worth(cases: Sequence[Row]) -> Estimate | None:
    """Without the signal, a player makes the choice that is better over both cases, and so loses the lesser one.

    None unless the better choice is surely another in each.
    """
    gains = [gain for row in cases if row.price and (gain := row.price.a_game())]
    if len(gains) < 2 or min(gain.high for gain in gains) >= 0 or max(gain.low for gain in gains) <= 0:
        return None
    lesser = min(gains, key=lambda gain: abs(gain.value))
    return carried(lesser, abs)
