"""Figures from 1.7 million online games between people, beside ours. Nothing is ever tuned to them."""

from guinote.reports.render.figures import label, section, sheet
from guinote.reports.render.page import Cell, Section
from guinote.reports.render.voice import trend
from guinote.reports.study.census import census
from guinote.reports.study.lab import Study

# Sergio Torralba, Universidad de Zaragoza, as reported in Heraldo de Aragón on 28 August 2023.
# For each measure of the census: the measure that it is a share of, and the figure for people.
PEOPLE = {
    "cuarenta_sung": (None, 0.2265),
    "cuarenta_won": ("cuarenta_sung", 0.8755),
    "top_trumps": (None, 0.4885),
    "top_trumps_won": ("top_trumps", 0.7803),
}
NEAR = 0.01


def beside_people(study: Study) -> list[Section]:
    """A section for the grid's four-player tables, if it has any."""
    samples = {setting: sample for setting, sample in census(study).items() if setting.rules.players == 4}
    if not samples:
        return []
    ours = {
        setting: {name: sample.rate(name, given).estimate() for name, (given, _) in PEOPLE.items()}
        for setting, sample in samples.items()
    }
    quoted = list(ours)[-1]  # the strongest side under the commonest rules
    say = study.say.within("people", setting=quoted)
    remarks = {
        name: say(name, trend(ours[quoted][name], theirs, NEAR), ours=ours[quoted][name], theirs=theirs)
        for name, (_, theirs) in PEOPLE.items()
    }
    rows: list[list[Cell]] = [[say("people"), *(theirs for _, theirs in PEOPLE.values())]]
    rows += [[label(say, setting), *figures.values()] for setting, figures in ours.items()]
    table = sheet(say, {"setting": None} | dict.fromkeys(PEOPLE, "exact_rate"), rows)
    cuarenta = (remarks["cuarenta_sung"], remarks["cuarenta_won"])
    top_trumps = (remarks["top_trumps"], remarks["top_trumps_won"])
    return [section(say, say("text"), table, cuarenta, top_trumps, say("caveat"))]
