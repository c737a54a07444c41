"""What is a cante worth? Its points, the cards that come with it, and playing for it are measured apart."""

from functools import lru_cache, partial

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games, summaries
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.game.cards import parse_cards
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import blind_to
from guinote.engine.table import Table, trace
from guinote.reports.decisions.definition import DEALS, chapter
from guinote.reports.decisions.rows import advice_rows, habits, table
from guinote.reports.decisions.shifts import shifts
from guinote.reports.render import figures
from guinote.reports.render.page import Cards, Habit, Page, Section, Stake
from guinote.reports.study.census import SUITS_OF, census, sung_by_trick
from guinote.reports.study.duels import duels, worth_heeding
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import MINOR, Study
from guinote.reports.study.people import beside_people
from guinote.reports.study.variants import each_policy, plays_by_rules, told, unannounced, with_settings

PLACE = 1
SWITCHES = True
CANTES = ("cuarenta", "veinte")
SHARES = {4: 1, 2: 0.6}  # by players: two sing about twice as often

Worth = dict[str, dict[Setting, Estimate]]


def write(study: Study) -> Page:
    """The report."""
    grid, lead = study.grid, study.grid.lead
    samples = {
        each: study.run({each: _without_points(each)}, SHARES[each.rules.players])[each] for each in grid.settings
    }
    worth, first, later = (
        {cante: _worth(samples, f"{cante}{deal}") for cante in CANTES} for deal in ("", "_first", "_vueltas")
    )
    quoted = {cante: {name: values[lead] for name, values in worth[cante].items()} for cante in CANTES}
    sung = [cante for cante in CANTES if samples[lead].total(cante)]
    say = study.say.within("worth", **quoted["cuarenta"])
    clauses = {
        cante: say(
            f"clauses.{cante}",
            "nothing" if not getattr(lead.rules, cante) else "sung" if cante in sung else "never",
            **quoted[cante],
        )
        for cante in CANTES
    }
    rows = {say(cante): {say(f"series.{name}"): quoted[cante][name] for name in ("won", "bare")} for cante in CANTES}
    chart = figures.forest(say, rows, "rate", reference=0.5)
    by_deal = tuple(
        say("each_deal", cante=say(cante), first=first[cante]["points"][lead], vueltas=later[cante]["points"][lead])
        for cante in CANTES
        if all(samples[lead].total(f"{cante}_{deal}") for deal in DEALS)
    )
    singing = _singing(study)
    sections, playing, taught = _playing_for_it(study) if plays_by_rules(lead.side) else ([], {}, [])
    columns = {cante: (worth[cante]["points"], "gain") for cante in CANTES} | {"singing": (singing, "gain")}
    return Page(
        answer=say("answer", "sung" if "cuarenta" in sung else "never", **clauses),
        chart=chart,
        glance=chart,
        opening=[by_deal, say("singing", gain=singing[lead]), figures.folded_sheet(say, **columns)],
        sections=[*sections, _how_often(study), *beside_people(study)],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("cuarenta_points_alone", first["cuarenta"]["points"]),
            **grid.named("veinte_points_alone", first["veinte"]["points"]),
            **grid.named("cuarenta_singers_win", first["cuarenta"]["won"]),
            **grid.named("veinte_singers_win", first["veinte"]["won"]),
            **grid.named("singing_gain", singing),
            **grid.named("cuarenta_points_when_sung", worth["cuarenta"]["points"]),
            **grid.named("veinte_points_when_sung", worth["veinte"]["points"]),
            **grid.named("cuarenta_points_a_game", worth["cuarenta"]["a_game"]),
            **grid.named("veinte_points_a_game", worth["veinte"]["a_game"]),
            **playing,
        },
        habits=taught,
        stakes=[
            Stake(say(cante), its["a_game"], its["points"], its["arises"], say("note"))
            for cante, its in quoted.items()
            if cante in sung
        ],
    )


@lru_cache(maxsize=32)  # a new partial would make it another experiment, and the page of each table would play it
def _without_points(setting: Setting) -> Experiment:
    usual = setting.table()
    tables = (usual, unannounced(usual, cuarenta=0), unannounced(usual, veinte=0))
    return Experiment(tables, _singers, duplicate=False, source=partial(_with_singers, usual))


def _with_singers(usual: Table, table: Table, seed: int, games: range, mano: int) -> Games:
    """At the `usual` table, also the first deal in which each cante is sung, and by which side if only by one."""
    if table != usual:
        return summaries(table, seed, games, mano)
    summary, deals = trace(table, seed, games, mano)
    found = dict(summary)
    for cante, suits in SUITS_OF.items():
        seats = deals.cantes[..., suits].max(axis=1)
        ours, theirs = (((seats >= 0) & (seats % 2 == side)).any(axis=1) for side in (0, 1))
        rows = np.flatnonzero(ours | theirs)
        game, earliest = np.unique(deals.game[rows] - games.start, return_index=True)
        for name, values in (("singer", np.where(ours == theirs, -1, theirs)), ("deal", deals.deal)):
            found[f"{cante}_{name}"] = column = np.full(len(games), -1, np.int16)
            column[game] = values[rows[earliest]]
    return found


def _singers(games: Games, no_cuarenta: Games, no_veinte: Games) -> Measures:
    """How the side that sang fared, with the points and without."""
    measures = {}
    for cante, bare in zip(CANTES, (no_cuarenta, no_veinte), strict=True):
        singer, deal = games[f"{cante}_singer"], games[f"{cante}_deal"]
        for name, counted in ((cante, deal >= 0), (f"{cante}_first", deal == 0), (f"{cante}_vueltas", deal > 0)):
            measures[name] = counted & (singer >= 0)
            measures[f"{name}_won"] = counted & (games["winner"] == singer)
            measures[f"{name}_bare"] = counted & (bare["winner"] == singer)
    return measures


def _worth(samples: dict[Setting, Sample], cante: str) -> Worth:
    worth: Worth = {}
    for setting, sample in samples.items():
        won, bare = (sample.rate(f"{cante}_{name}", cante) for name in ("won", "bare"))
        arises = sample.rate(cante) / 2  # for one side
        found = {"won": won, "bare": bare, "points": won - bare, "arises": arises.between(0, 1)}
        found["a_game"] = (sample.rate(f"{cante}_won") - sample.rate(f"{cante}_bare")) / 2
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


def _singing(study: Study) -> dict[Setting, Estimate]:
    """A side that sings against one that keeps quiet."""
    pairs = {
        each: (each.rules, with_settings(each.side, sing=True), with_settings(each.side, sing=False))
        for each in study.grid.settings
    }
    return duels(study, pairs, MINOR)


def _playing_for_it(study: Study) -> tuple[list[Section], dict[str, Estimate], list[Habit]]:
    """Against the same side playing as if no cante were to be had, which still sings what turns up."""
    lead = study.grid.lead
    gain, beside = worth_heeding(study, _heedless)
    heedless = _heedless(lead.side)
    say, rows = study.say.within("playing", side=lead.side, gain=gain), advice_rows(study, chapter("cantar"))
    sections = [
        figures.section(say, (say("text"), *beside), *table(study, rows)),
        *shifts(study, lead.table(heedless, heedless), lead.table()),
    ]
    return sections, {"playing_for_them_gain": gain}, list(habits(say, rows))


def _heedless(side: Side) -> Side:
    blind = each_policy(side, lambda policy: blind_to(policy, ("pairs", "halves")))
    return with_settings(told(blind, veinte=0, cuarenta=0), sing=True)
