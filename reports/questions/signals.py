"""What is a signal between partners worth? The value of one bit of information, at one decision."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from guinote.analysis.experiments.skill import carried
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.decisions.definition import DEALS, chapter
from guinote.reports.decisions.pricing import BETTER
from guinote.reports.decisions.rows import KEYS, Row, advice_rows, chapter_page
from guinote.reports.render.page import Page, Term
from guinote.reports.render.voice import Voice
from guinote.reports.study.lab import Study

PLACE = 9


def write(study: Study) -> Page:
    """The report."""
    rows = advice_rows(study, chapter("signals"))
    if not rows:
        return Page(answer=study.say("alone"), chart=None)
    names = dict.fromkeys(row.decision.name for row in rows)
    says, headlines = {}, {}
    for name, deal in product(names, DEALS):
        if gain := _worth([row for row in rows if row.decision.name == name], deal):
            headlines[f"worth/{name}/{KEYS[deal]}"] = gain
            says[name, deal] = _signal(study, name, deal=study.say(f"deals.{deal}"), gain=gain), gain
    terms = [
        Term(
            _signal(study, name)("title"),
            [say("turns") for (signal, _), (say, _) in says.items() if signal == name] or [study.say("idle")],
        )
        for name in names
    ]
    best = max(says.values(), key=lambda found: found[1].value, default=None)
    answer = best[0]("answer", count=len(names)) if best else study.say("none", count=len(names))
    page = chapter_page(study, rows, study.say("text"), *terms, answer=answer)
    return replace(page, headlines=headlines | dict(page.headlines))


def _signal(study: Study, name: str, **values: object) -> Voice:
    return study.say.within("signal", words=study.say(f"words.{name}"), **values)


def _worth(cases: Sequence[Row], deal: str) -> Estimate | None:
    """Without the signal, a player makes the choice that is better over both cases, and so loses the lesser one.

    None unless the better choice in this deal is surely another in each.
    """
    priced = [row.price for row in cases if row.price]
    if {ruling.verdict for price in priced if (ruling := price.ruling(deal))} != set(BETTER):
        return None
    gains = [gain for price in priced if (gain := price.a_game(deal))]
    return carried(min(gains, key=lambda gain: abs(gain.value)), abs)
