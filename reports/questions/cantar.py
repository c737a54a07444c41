"""What is a cante worth? Its points, the cards that come with it, and playing for it are measured apart."""

from functools import partial

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.game.cards import parse_cards
from guinote.engine.game.rules import Rules
from guinote.engine.policy.policy import blind_to
from guinote.engine.table import Table
from guinote.reports.render import figures
from guinote.reports.render.page import Cards, Cell, Habit, Page, Section
from guinote.reports.render.voice import trend
from guinote.reports.study.census import census, sung_by_trick
from guinote.reports.study.duels import Change, changes, duels
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import Study
from guinote.reports.study.people import beside_people
from guinote.reports.study.variants import each_policy, plays_by_rules, with_rules, with_settings

PLACE = 1
CANTES = ("cuarenta", "veinte")
SUITS = {"either": "(trumps | plain)", "cuarenta": "trumps", "veinte": "plain"}
SINGS_ALL_BUT = {"either": "false", "cuarenta": "cante & plain", "veinte": "cante & trumps"}
WAYS = ("pair", "half", "trump")

Worth = dict[str, dict[Setting, Estimate]]


def write(study: Study) -> Page:
    """The report."""
    grid = study.grid
    samples = study.run({setting: _without_points(setting) for setting in grid.settings}, share=1)
    worth = {cante: _worth(samples, cante) for cante in CANTES}
    sung = [cante for cante in CANTES if samples[grid.lead].total(cante)]
    say = study.say.within("worth", **{name: values[grid.lead] for name, values in worth["cuarenta"].items()})
    clauses = {
        cante: say(
            f"clauses.{cante}",
            "nothing" if not getattr(grid.lead.rules, cante) else "sung" if cante in sung else "never",
            points=worth[cante]["points"][grid.lead],
        )
        for cante in CANTES
    }
    rows = {
        say(cante): {say(f"series.{name}"): worth[cante][name][grid.lead] for name in ("won", "bare")}
        for cante in CANTES
    }
    choice, singing = _choice(study)
    playing_for_it, habits = _playing_for_it(study)
    return Page(
        answer=say("answer", "sung" if "cuarenta" in sung else "never", **clauses),
        chart=figures.forest(say, rows, "rate", reference=0.5),
        opening=[
            figures.grid_sheet(say, **{cante: (worth[cante]["points"], "gain") for cante in CANTES}),
            say("quoted", setting=grid.lead),
        ],
        sections=[
            _how_often(study),
            *(_points_or_cards(study, cante, worth[cante]) for cante in sung),
            choice,
            *playing_for_it,
            *beside_people(study),
        ],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("cuarenta_points_alone", worth["cuarenta"]["points"]),
            **grid.named("veinte_points_alone", worth["veinte"]["points"]),
            **grid.named("cuarenta_singers_win", worth["cuarenta"]["won"]),
            **grid.named("veinte_singers_win", worth["veinte"]["won"]),
            **grid.named("singing_gain", {setting: each.gain for setting, each in singing.items()}),
        },
        habits=[singing[grid.lead].habit(study.say("choice.advice"), "choice"), *habits],
    )


def _without_points(setting: Setting) -> Experiment:
    """The last table shows who sings a veinte even where the rules give nothing for it. Otherwise it is the first."""
    marked = setting.table(veinte=setting.rules.veinte or 1)
    tables = (setting.table(), setting.table(cuarenta=0), setting.table(veinte=0), marked)
    return Experiment(tables, partial(_singers, setting.rules), duplicate=False)


def _singers(rules: Rules, games: Games, no_cuarenta: Games, no_veinte: Games, marked: Games) -> Measures:
    """How the side that sang fared, with the points and without. A deal in which both sang a veinte is left out."""
    ours, theirs = (marked[f"cantes_{side}"] > rules.cuarenta * (marked["cuarenta"] == side) for side in (0, 1))
    singers = {"cuarenta": games["cuarenta"], "veinte": np.where(ours == theirs, -1, theirs)}
    measures = {}
    for cante, bare in zip(CANTES, (no_cuarenta, no_veinte), strict=True):
        singer = singers[cante]
        measures[cante] = singer >= 0
        for name, played in (("won", games), ("bare", bare)):
            measures[f"{cante}_{name}"] = played["winner"] == singer
            lead = played["points_0"] - played["points_1"]
            measures[f"{cante}_{name}_margin"] = lead * (singer == 0) - lead * (singer == 1)
    return measures


def _worth(samples: dict[Setting, Sample], cante: str) -> Worth:
    worth: Worth = {}
    for setting, sample in samples.items():
        won, bare = (sample.rate(f"{cante}_{name}", cante) for name in ("won", "bare"))
        margin, bare_margin = (sample.mean(f"{cante}_{name}_margin", cante) for name in ("won", "bare"))
        found = {"won": won, "bare": bare, "points": won - bare, "cards": bare - 0.5}
        found |= {"margin": margin, "bare_margin": bare_margin}
        for name, statistic in found.items():
            worth.setdefault(name, {})[setting] = statistic.estimate()
    return worth


def _how_often(study: Study) -> Section:
    samples, lead = census(study), study.grid.lead
    sung, unsung = {}, {}
    for cante in CANTES:
        sung[cante] = {each: sample.rate(f"{cante}_sung").estimate() for each, sample in samples.items()}
        unsung[cante] = {
            each: sample.rate(f"{cante}_unsung", f"{cante}_held").estimate() for each, sample in samples.items()
        }
    when = {cante: sung_by_trick(samples[lead], cante) for cante in CANTES}
    half_way = next((trick for trick, share in when["cuarenta"].items() if share.value >= 0.5), None)
    say = study.say.within("how_often", "sung" if half_way else "never", trick=half_way)
    return figures.section(
        say,
        (Cards(parse_cards("12o 10o")), say("pair")),
        say("text", **{cante: sung[cante][lead] for cante in CANTES}, unsung=unsung["cuarenta"][lead]),
        figures.lines(say, {say(cante): when[cante] for cante in CANTES}, "rate"),
        figures.folded_sheet(
            say,
            cuarenta=(sung["cuarenta"], "rate"),
            cuarenta_unsung=(unsung["cuarenta"], "rate"),
            veinte=(sung["veinte"], "rate"),
            veinte_unsung=(unsung["veinte"], "rate"),
        ),
    )


def _points_or_cards(study: Study, cante: str, worth: Worth) -> Section:
    lead = {name: values[study.grid.lead] for name, values in worth.items()}
    say = study.say.within("split", **lead).within(f"the_{cante}")
    return figures.section(
        say,
        (say("text"), say("cards_text", trend(lead["cards"])), say("margin_text")),
        figures.forest(say, figures.by_table(worth["points"]), "gain"),
        figures.agreement(say, worth["points"], "gain"),
        figures.folded_sheet(
            say,
            won=(worth["won"], "rate"),
            bare=(worth["bare"], "rate"),
            margin=(worth["margin"], "signed"),
            bare_margin=(worth["bare_margin"], "signed"),
        ),
    )


def _choice(study: Study) -> tuple[Section, dict[Setting, Change]]:
    """A side that sings against one that keeps quiet."""
    lead = study.grid.lead
    pairs = {
        (setting, cante): (
            setting.rules,
            with_settings(setting.side, sing=True),
            with_settings(setting.side, sing=sing),
        )
        for setting in study.grid.settings
        for cante, sing in SINGS_ALL_BUT.items()
        if cante == "either" or setting == lead
    }
    found = duels(study, pairs)
    singing = {setting: found[setting, "either"] for setting in study.grid.settings}
    gains = {setting: each.gain for setting, each in singing.items()}
    say = study.say.within("choice", gain=gains[lead], margin=singing[lead].margin)
    rows: list[list[Cell]] = [
        [say(f"rows.{cante}"), found[lead, cante].gain, found[lead, cante].margin] for cante in SINGS_ALL_BUT
    ]
    return figures.section(
        say,
        say("text", **{cante: found[lead, cante].gain for cante in CANTES}),
        figures.forest(say, figures.by_table(gains), "gain"),
        figures.agreement(say, gains, "gain"),
        figures.folded(say, figures.sheet(say, {"silence": None, "gain": "gain", "margin": "signed"}, rows)),
    ), singing


def _playing_for_it(study: Study) -> tuple[list[Section], list[Habit]]:
    lead = study.grid.lead
    if not plays_by_rules(lead.side):
        return [], []
    steps = {
        (setting, cante, way): tables
        for setting in study.details.settings
        for cante in (SUITS if setting == lead else ["either"])
        for way, tables in _ways(setting, SUITS[cante]).items()
    }
    found = changes(study, steps)
    gains = {way: {setting: found[setting, "either", way].gain for setting in study.details.settings} for way in WAYS}
    best = max(WAYS, key=lambda way: gains[way][lead].value)
    say = study.say.within("playing_for_it", **{way: gains[way][lead] for way in WAYS})
    rows = {say(f"ways.{way}"): {say(cante): found[lead, cante, way].gain for cante in SUITS} for way in WAYS}
    points: list[list[Cell]] = [
        [say(f"ways.{way}"), *(found[lead, cante, way].margin for cante in SUITS)] for way in WAYS
    ]
    margins = figures.sheet(say.within("margins"), {"way": None} | dict.fromkeys(SUITS, "signed"), points)
    section = figures.section(
        say,
        say("text"),
        figures.forest(say.within("best", way=say(f"ways.{best}"), gain=gains[best][lead]), rows, "gain"),
        *(term for way in WAYS for term in figures.across(say(f"ways.{way}"), say, gains[way])),
        figures.folded(say, margins, figures.grid_sheet(say, **{way: (gains[way], "gain") for way in WAYS})),
    )
    return [section], [found[lead, "either", way].habit(say(f"advice.{way}"), section.anchor) for way in WAYS]


def _ways(setting: Setting, suits: str) -> dict[str, tuple[Table, Table]]:
    """Each way of playing for a cante, without and with. The last two are added to keeping every pair."""
    heedless = each_policy(setting.side, lambda policy: blind_to(policy, ("pairs", "halves")))
    keep = {"name": "cantar: keep the pair", "avoid": "pairs"}
    hope = {
        "name": "cantar: keep a half",
        "when": "not arrastre and hand & blanks & plain and not table & brescas",
        "avoid": f"halves & {suits}",
    }
    spend = {
        "name": "cantar: trump to sing",
        "when": f"pairs & {suits} and not leading and not partner_winning and not winners & plain",
        "card": "lowest(winners)",
    }
    keeper = with_rules(heedless, keep)
    sides = {
        "pair": (heedless, with_rules(heedless, keep | {"avoid": f"pairs & {suits}"})),
        "half": (keeper, with_rules(heedless, keep, hope)),
        "trump": (keeper, with_rules(heedless, keep, spend)),
    }
    return {way: (setting.table(without), setting.table(with_it)) for way, (without, with_it) in sides.items()}
