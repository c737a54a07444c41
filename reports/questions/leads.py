"""What should I lead? A table of decisions."""

from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.rows import advice_rows, chapter_page
from guinote.reports.render.page import Page
from guinote.reports.study.lab import Study

PLACE = 5
SWITCHES = True


def write(study: Study) -> Page:
    """The report."""
    return chapter_page(study, advice_rows(study, chapter("leads")))
