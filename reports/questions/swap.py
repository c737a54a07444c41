"""What is the swap of the 7 worth? Having it at all, and making it now or later."""

from dataclasses import replace

from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.rows import advice_rows, chapter_page
from guinote.reports.render.page import Page
from guinote.reports.study.duels import duels
from guinote.reports.study.lab import MINOR, Study
from guinote.reports.study.variants import with_settings

PLACE = 8
SWITCHES = True


def write(study: Study) -> Page:
    """The report."""
    lead = study.grid.lead
    if lead.rules.swap_seven == "never":
        return Page(answer=study.say("never", table=lead.rules), chart=None)
    pair = (lead.rules, with_settings(lead.side, swap=True), with_settings(lead.side, swap=False))
    gain = duels(study, {lead: pair}, MINOR)[lead]
    page = chapter_page(study, advice_rows(study, chapter("swap")), study.say("waiting"))
    answer = f"{study.say('answer', gain=gain)} {page.answer}"
    return replace(page, answer=answer, headlines={"swapping_gain": gain, **page.headlines})
