"""How much do the 10 de últimas matter? What they decide, who takes them, and whether to play for them."""

from itertools import islice

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.output.charts import Chart
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import rules_reading
from guinote.reports.decisions.definition import chapter
from guinote.reports.decisions.rows import Row, advice_rows, chief_advice, habits, table
from guinote.reports.decisions.shifts import shifts
from guinote.reports.render import figures
from guinote.reports.render.page import Habit, Page, Section, Stake
from guinote.reports.study.census import MANY_TRUMPS, census, ultimas_by_trumps
from guinote.reports.study.duels import worth_heeding
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import DETAIL, Study
from guinote.reports.study.variants import plays_by_rules, told, unannounced, without_rules

PLACE = 3
SWITCHES = True
BONUSES = range(0, 31, 10)
FEWEST_IN_A_CELL = 30


def write(study: Study) -> Page:
    """The report."""
    grid, lead = study.grid, study.grid.lead
    samples = study.run({setting: _against_nothing(setting, setting.rules.ultimas) for setting in grid.settings})
    winner = {setting: each.rate("winner_changes").estimate() for setting, each in samples.items()}
    vueltas = {setting: each.rate("vueltas_change").estimate() for setting, each in samples.items()}
    taken = {setting: _worth(each, "taken").estimate() for setting, each in samples.items()}
    a_game = {setting: (_worth(each) / 2).estimate() for setting, each in samples.items()}
    takers, bare = (samples[lead].rate(name, "taken").estimate() for name in ("takers_win", "takers_win_bare"))
    rows = advice_rows(study, chapter("ultimas")) if plays_by_rules(lead.side) else []
    advice = islice(chief_advice(study.say.within("decisions"), rows), 1)
    sections, playing, taught = _playing_for_them(study, rows) if plays_by_rules(lead.side) else ([], None, [])
    quoted = {"winner": winner[lead], "vueltas": vueltas[lead], "taken": taken[lead], "a_game": a_game[lead]}
    say = study.say.within(
        "decide", "something" if lead.rules.ultimas else "nothing", bonus=lead.rules.ultimas, **quoted
    )
    arises = (samples[lead].rate("taken") / 2).between(0, 1).estimate()
    return Page(
        answer=" ".join([say("answer"), *(advice if lead.rules.ultimas else ())]),
        chart=_bonus(study),
        opening=[
            say("takers", takers=takers, bare=bare),
            figures.folded_sheet(say, taken=(taken, "gain"), winner=(winner, "rate"), vueltas=(vueltas, "rate")),
        ],
        sections=[_who_takes_them(study), *sections],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("winner_changes", winner),
            **grid.named("vueltas_change", vueltas),
            **grid.named("points_alone", taken),
            **grid.named("points_a_game", a_game),
            **({"playing_for_them_gain": playing} if playing else {}),
        },
        habits=taught,
        stakes=[Stake(say("name"), a_game[lead], taken[lead], arises, say("note"))],
    )


def _against_nothing(setting: Setting, bonus: int) -> Experiment:
    tables = (unannounced(setting.table(), ultimas=bonus), unannounced(setting.table(), ultimas=0))
    return Experiment(tables, _what_changes, duplicate=False)


def _worth(sample: Sample, given: str | None = None) -> Statistic:
    """What the bonus adds to the chances of the side that takes the first deal's last trick."""
    return sample.rate("takers_win", given) - sample.rate("takers_win_bare", given)


def _what_changes(games: Games, bare: Games) -> Measures:
    return {
        "winner_changes": games["winner"] != bare["winner"],
        "vueltas_change": (games["deals"] > 1) != (bare["deals"] > 1),
        "taken": games["ultimas"] >= 0,
        "takers_win": games["ultimas"] == games["winner"],
        "takers_win_bare": games["ultimas"] == bare["winner"],
    }


def _who_takes_them(study: Study) -> Section:
    sample = census(study)[study.grid.lead]
    say = study.say.within("who", top=sample.rate("top_takes", "top").estimate())
    cells = {
        say("top_row" if top else "other_row"): {
            f"{trumps}+" if trumps == MANY_TRUMPS else str(trumps): chance
            for trumps, chance in ultimas_by_trumps(sample, top=top, fewest=FEWEST_IN_A_CELL).items()
        }
        for top in (True, False)
    }
    return figures.section(say, say("text"), figures.heat(say, cells, "rate", reference=0.5))


def _playing_for_them(study: Study, rows: list[Row]) -> tuple[list[Section], Estimate, list[Habit]]:
    """Against the same side playing as if they were worth nothing."""
    lead = study.grid.lead
    gain, beside = worth_heeding(study, _heedless)
    heedless = _heedless(lead.side)
    say = study.say.within("playing", side=lead.side, gain=gain)
    sections = [
        figures.section(say, (say("text"), *beside), *table(study, rows)),
        *shifts(study, lead.table(heedless, heedless), lead.table()),
    ]
    return sections, gain, list(habits(say, rows))


def _heedless(side: Side) -> Side:
    return told(without_rules(side, lambda policy: rules_reading(policy, ["ultimas"])), ultimas=0)


def _bonus(study: Study) -> Chart:
    lead = study.grid.lead
    samples = study.run({bonus: _against_nothing(lead, bonus) for bonus in BONUSES}, DETAIL / 2)
    worth = {bonus: _worth(sample, "taken").estimate() for bonus, sample in samples.items()}
    say = study.say.within("bonus", most=BONUSES[-1], gain=worth[BONUSES[-1]])
    return figures.lines(say, {"": worth}, "gain")
