"""How should I play the vueltas? The chance of winning by the score carried, and decisions by the score."""

from dataclasses import replace

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import proportion
from guinote.analysis.stats.samples import Counts, Measures
from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.rows import advice_rows, chapter_page
from guinote.reports.render import figures
from guinote.reports.render.page import Page
from guinote.reports.study.lab import MINOR, Study

PLACE = 7
SWITCHES = True
BAND, BANDS = 10, 7  # points of lead; the last band takes all the rest
FEWEST = 30  # games in a band, for it to be shown


def write(study: Study) -> Page:
    """The report."""
    page = chapter_page(study, advice_rows(study, chapter("vueltas")))
    sample = study.one(Experiment((study.grid.lead.table(),), _by_lead, duplicate=False), MINOR)
    often, ahead = sample.rate("vueltas").estimate(), sample.rate("ahead_wins", "ahead").estimate()
    say = study.say.within("carried", often=often, ahead=ahead)
    chances = {
        say(
            "band", "last" if band == BANDS - 1 else "other", least=band * BAND + 1, most=(band + 1) * BAND
        ): proportion(won, lost + won)
        for band, (lost, won) in enumerate(sample.counts["leads"])
        if lost + won >= FEWEST
    }
    if not chances:
        return page
    chart = figures.forest(say, figures.alone(chances), "percent", reference=0.5)
    headlines = {"played": often, "side_ahead_wins": ahead, **page.headlines}
    return replace(page, answer=f"{say('answer')} {page.answer}", chart=chart, headlines=headlines)


def _by_lead(games: Games) -> Measures:
    lead = games["points_0"].astype(int) - games["points_1"]
    ahead, won = (games["deals"] > 1) & (lead != 0), games["winner"] == (lead < 0)
    cells = 2 * np.minimum((abs(lead) - 1) // BAND, BANDS - 1) + won
    leads = Counts(np.bincount(cells[ahead], minlength=2 * BANDS).reshape(BANDS, 2))
    return {"vueltas": games["deals"] > 1, "ahead": ahead, "ahead_wins": ahead & won, "leads": leads}
