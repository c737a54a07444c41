"""Figures from 1.7 million online games between people, beside ours. Nothing is ever tuned to them."""

from guinote.reports.render.figures import label, section, sheet
from guinote.reports.render.page import Cell, Section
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
    """A section for a page about four players."""
    samples = {setting: sample for setting, sample in census(study).items() if setting.rules.players == 4}
    if study.grid.lead not in samples:
        return []
    ours = {
        setting: {name: sample.rate(name, given).estimate() for name, (given, _) in PEOPLE.items()}
        for setting, sample in samples.items()
    }
    quoted = ours[study.grid.lead]
    apart = [name for name, (_, theirs) in PEOPLE.items() if abs(quoted[name].value - theirs) > NEAR]
    apart = [name for name in apart if quoted[name].excludes(PEOPLE[name][1])]
    say = study.say.within("people", setting=study.grid.lead)
    gaps = [say("gap", what=say(f"measures.{name}"), ours=quoted[name], theirs=PEOPLE[name][1]) for name in apart]
    rows: list[list[Cell]] = [[say("people"), *(theirs for _, theirs in PEOPLE.values())]]
    rows += [[label(say, setting), *figures.values()] for setting, figures in ours.items()]
    table = sheet(say, {"setting": None} | dict.fromkeys(PEOPLE, "exact_rate"), rows)
    remark = say("remark", "apart" if gaps else "alike", gaps="; ".join(gaps))
    return [section(say, say("text"), table, (remark, say("caveat")))]
