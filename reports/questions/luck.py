"""Is the two-player game mostly luck, and the four-player game skill? The same gaps in skill are tried at both."""

from collections.abc import Mapping
from itertools import pairwise

from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.experiments.match_odds import win_rate
from guinote.analysis.experiments.skill import games_to_show, same_cards_win
from guinote.analysis.experiments.units import Unit
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Sample
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Column, Grouped, Page, Section, Sheet
from guinote.reports.render.setting_names import where
from guinote.reports.render.voice import Voice, trend
from guinote.reports.study.duels import changes, duels
from guinote.reports.study.grid import STRONG, Setting, bundled
from guinote.reports.study.lab import MINOR, Study
from guinote.reports.study.rungs import RULE_LISTS, SEARCH_SHARE, Step, duel, step_of
from guinote.reports.study.variants import plays_by_rules, with_rules

PLACE = 12
UNITS: tuple[Unit, ...] = ("game", "coto", "match")
SLIP = {"name": "luck: a card at random", "when": "chance(0.1)", "card": "random(legal)"}

Duels = dict[tuple[Step, Rules], Sample]


def write(study: Study) -> Page:
    """The report."""
    grid, firsts = study.grid, study.grid.firsts
    step = step_of(study, grid.lead.side)
    able = [each for each in grid.settings if each.side != grid.sides[0] or grid.own_policy]
    samples = study.run({each: duel(each.rules, step_of(study, each.side)) for each in able})
    chances = {unit: {each: win_rate(sample, each.rules, unit) for each, sample in samples.items()} for unit in UNITS}
    same = {each: same_cards_win(sample) for each, sample in samples.items()}
    quoted = [each for each in grid.strong if each.rules in firsts]
    leading = {unit: chances[unit][grid.lead] for unit in UNITS}
    say = study.say.within("gap", better=step[0], worse=step[1], table=grid.lead.rules, same=same[grid.lead], **leading)
    careless, slips = _slips(study)
    mano, mano_wins = _mano(study)
    rows = {say(f"units.{unit}"): {each.rules: chances[unit][each] for each in quoted} for unit in UNITS}
    table: list[list[Cell]] = [
        [say.name(each.rules), *(chances[unit][each] for unit in UNITS), same[each]] for each in grid.strong
    ]
    climbs = _climbs(study)
    return Page(
        answer=_answer(study, say, step, {each.rules.players: chances["game"][each] for each in quoted}),
        chart=figures.forest(say, rows, "rate", reference=0.5),
        opening=[
            figures.sheet(say, {"table": None, **dict.fromkeys([*UNITS, "same"], "rate")}, table),
            say("text"),
        ],
        sections=[
            _steps(study, climbs),
            careless,
            _cards(study, climbs),
            _patience(study, {(step, each.rules): samples[each] for each in grid.strong} | climbs),
            mano,
        ],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("better_side_wins", chances["game"]),
            **grid.named("same_cards_win", same),
            "slips_cost": slips[Setting(grid.lead.rules, _careful(study)[-1])],
            **{f"slips_cost/{setting.key}": gain for setting, gain in slips.items()},
            **grid.named("mano_wins", mano_wins),
        },
    )


def _answer(study: Study, say: Voice, step: Step, won: Mapping[int, Estimate]) -> str:
    """Skill counts for more at one table only if both ways of measuring it say so."""
    if len(won) == 1:
        return say("answer")
    careful = _careful(study)[-1]
    pairs = {"ladder": step, "slips": (careful, with_rules(careful, SLIP))}
    four, two = study.grid.firsts
    found = changes(study, {name: (Table(four, pair), Table(two, pair)) for name, pair in pairs.items()}, MINOR)
    ladder, slips = (trend(found[name]) for name in pairs)
    finding = ladder if ladder == slips else "unclear" if "unclear" in (ladder, slips) else "mixed"
    return f"{say('verdict', finding)} {say('both', won_2=won[2], won_4=won[4])}"


def _climbs(study: Study) -> Duels:
    """Each rung against the one below."""
    rungs = list(map(bundled, RULE_LISTS))
    steps, top = [(better, worse) for worse, better in pairwise(rungs)], (bundled("search"), rungs[-1])
    by_rules = study.run({(step, rules): duel(rules, step) for step in steps for rules in study.grid.tables})
    return by_rules | study.run({(top, rules): duel(rules, top) for rules in study.grid.firsts}, SEARCH_SHARE)


def _by_step(study: Study, values: Mapping[tuple[Step, Rules], Estimate]) -> figures.Rows:
    rows: dict[str, dict[Rules, Estimate]] = {}
    for (step, rules), value in values.items():
        if rules in study.grid.firsts:
            rows.setdefault(_name(study, step), {})[rules] = value
    return rows


def _name(study: Study, step: Step) -> str:
    return study.say("step", better=step[0], worse=step[1])


def _steps(study: Study, climbs: Duels) -> Section:
    chances = {case: [win_rate(sample, case[1], unit) for unit in UNITS] for case, sample in climbs.items()}
    games = {case: game for case, (game, *_) in chances.items()}
    step, rules = max(games, key=lambda case: games[case].low)
    say = study.say.within("steps", step=_name(study, step), table=rules, won=games[step, rules])
    rows: list[list[Cell]] = [
        [Grouped(_name(study, step), say.name(rules)), *each] for (step, rules), each in chances.items()
    ]
    return figures.section(
        say,
        say("text"),
        figures.forest(say, _by_step(study, games), "rate", reference=0.5),
        figures.folded(say, figures.sheet(say, {"step": None, **dict.fromkeys(UNITS, "rate")}, rows)),
    )


def _careful(study: Study) -> list[Side]:
    return list(filter(plays_by_rules, study.grid.sides)) or [bundled(STRONG)]


def _slips(study: Study) -> tuple[Section, dict[Setting, Estimate]]:
    """A step of the same size at every table."""
    settings = [Setting(rules, each) for rules in study.grid.tables for each in _careful(study)]
    gains = duels(study, {each: (each.rules, each.side, with_rules(each.side, SLIP)) for each in settings}, MINOR)
    lead = Setting(study.grid.lead.rules, settings[-1].side)
    say = study.say.within("slips", gain=gains[lead], setting=lead)
    chart = figures.forest(say, figures.by_table(gains), "gain")
    return figures.section(say, say("text"), chart), gains


def _cards(study: Study, climbs: Duels) -> Section:
    same = {case: same_cards_win(sample) for case, sample in climbs.items()}
    rows = _by_step(study, same)
    shown = [each.value for row in rows.values() for each in row.values()]
    say = study.say.within("cards", least=min(shown), most=max(shown))
    return figures.section(say, say("text"), figures.bars(say, rows, "percent"))


def _patience(study: Study, climbs: Duels) -> Section:
    needed = {case: games_to_show(sample.rate("won").estimate()) for case, sample in climbs.items()}
    say, tables = study.say.within("patience"), study.grid.firsts
    rows: list[list[Cell]] = [
        [_name(study, step), *(needed[step, rules] or say("unknown") for rules in tables)]
        for step in dict.fromkeys(step for step, _ in climbs)
    ]
    columns = [Column(say("columns.step")), *(Column(say.name(rules), "count") for rules in tables)]
    return figures.section(say, say("text"), Sheet(say("caption"), columns, rows))


def _mano(study: Study) -> tuple[Section, dict[Setting, Estimate]]:
    """Played once, each shuffle has side 0 as mano."""
    samples = study.run(
        {each: Experiment((each.table(),), wins, duplicate=False) for each in study.grid.settings}, MINOR
    )
    won = {setting: sample.rate("won").estimate() for setting, sample in samples.items()}
    ways = {setting: trend(rate, 0.5) for setting, rate in won.items()}
    lead = study.grid.lead
    say = study.say.within("mano", "split" if {"up", "down"} <= set(ways.values()) else ways[lead], won=won[lead])
    settings = {way: [setting for setting in ways if ways[setting] == way] for way in ("up", "down", "same")}
    places = [
        say("places", way, where=where(say, some, ways)) for way, some in settings.items() if 0 < len(some) < len(ways)
    ]
    chart = figures.forest(say, figures.by_table(won), "rate", reference=0.5)
    return figures.section(say, (say("text"), *places), chart), won
