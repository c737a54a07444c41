"""How much do the 10 de últimas matter? What they decide, who takes them, and whether to play for them."""

from functools import partial

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.samples import Measures
from guinote.engine.play.deal_arrays import Array
from guinote.engine.policy.policy import Policy, rules_reading
from guinote.engine.table import Table
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Habit, Page, Section
from guinote.reports.render.voice import trend
from guinote.reports.study.census import MANY_TRUMPS, census, ultimas_by_trumps
from guinote.reports.study.duels import changes
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import DETAIL, Study
from guinote.reports.study.variants import plays_by_rules, with_rules, without_rules

PLACE = 3
BONUSES = range(0, 31, 5)
FEWEST_IN_A_CELL = 30
KEEP_A_TRUMP = {
    "late": "tricks_left == 2",
    "always": "arrastre and not table & brescas",
    "sure": "arrastre and not sure",
}
WAYS = (*KEEP_A_TRUMP, "own")


def write(study: Study) -> Page:
    """The report."""
    grid, lead = study.grid, study.grid.lead
    samples = study.run({setting: _against_nothing(setting, setting.rules.ultimas) for setting in grid.settings}, 1 / 2)
    winner = {setting: each.rate("winner_changes").estimate() for setting, each in samples.items()}
    vueltas = {setting: each.rate("vueltas_change").estimate() for setting, each in samples.items()}
    takers = {setting: each.rate("takers_win", "taken").estimate() for setting, each in samples.items()}
    bare = {setting: each.rate("takers_win_bare", "taken").estimate() for setting, each in samples.items()}
    backfires = samples[lead].rate("backfires").estimate()
    advice, playing, habits = _playing_for_them(study) if plays_by_rules(lead.side) else ("", [], [])
    say = study.say.within(
        "decide",
        "something" if lead.rules.ultimas else "nothing",
        bonus=lead.rules.ultimas,
        winner=winner[lead],
        vueltas=vueltas[lead],
    )
    return Page(
        answer=f"{say('answer')} {advice if lead.rules.ultimas else ''}".strip(),
        chart=figures.bars(say, figures.by_table(winner), "rate"),
        opening=[
            figures.grid_sheet(
                say, winner=(winner, "rate"), vueltas=(vueltas, "rate"), takers=(takers, "rate"), bare=(bare, "rate")
            ),
            say("quoted", setting=lead),
            *figures.across(say("columns.winner"), say, winner, "rate"),
            say("takers", takers=takers[lead], bare=bare[lead]),
            say("backfires", share=backfires) if trend(backfires, matters=0.001) == "up" else "",
        ],
        sections=[_who_takes_them(study), *playing, _bonus(study)],
        method=[study.say("method"), study.say("limits")],
        headlines=grid.named("winner_changes", winner) | grid.named("vueltas_change", vueltas),
        habits=habits,
    )


def _against_nothing(setting: Setting, bonus: int) -> Experiment:
    return Experiment((setting.table(ultimas=bonus), setting.table(ultimas=0)), _what_changes, duplicate=False)


def _what_changes(games: Games, bare: Games) -> Measures:
    return {
        "winner_changes": games["winner"] != bare["winner"],
        "vueltas": games["deals"] > 1,
        "vueltas_change": (games["deals"] > 1) != (bare["deals"] > 1),
        "backfires": (games["winner"] != bare["winner"]) & (games["ultimas"] == bare["winner"]),
        "taken": games["ultimas"] >= 0,
        "takers_win": games["ultimas"] == games["winner"],
        "takers_win_bare": games["ultimas"] == bare["winner"],
    }


def _who_takes_them(study: Study) -> Section:
    """A heat map for each number of players."""
    samples = census(study)
    maps: list[Block] = []
    for setting in {each.rules.players: each for each in reversed(study.grid.strong)}.values():
        say = study.say.within("who", setting=setting, top=samples[setting].rate("top_takes", "top").estimate())
        cells = {
            say("top_row" if top else "other_row"): {
                f"{trumps}+" if trumps == MANY_TRUMPS else str(trumps): chance
                for trumps, chance in ultimas_by_trumps(samples[setting], top=top, fewest=FEWEST_IN_A_CELL).items()
            }
            for top in (True, False)
        }
        maps.insert(0, figures.heat(say, cells, "rate", reference=0.5))
    return figures.section(say, say("text"), *maps)


def _playing_for_them(study: Study) -> tuple[str, list[Section], list[Habit]]:
    """A sentence for the answer, the section, and the best of the ways that fit in one rule."""
    grid, lead = study.details, study.grid.lead
    steps = {(way, setting): tables for setting in grid.settings for way, tables in _ways(setting).items()}
    trade = partial(_trade, lead.rules.ultimas)
    samples = study.run({key: Experiment(tables, trade) for key, tables in steps.items()})
    found = {key: {name: each.mean(name).estimate() for name in each.names} for key, each in samples.items()}
    gains = {way: {each: found[way, each]["gain"] for each in grid.settings if (way, each) in found} for way in WAYS}
    ways = [way for way in WAYS if lead in gains[way]]
    best = max(ways, key=lambda way: gains[way][lead].value)
    chosen = found[best, lead]
    say = study.say.within("playing", way=study.say(f"playing.ways.{best}"), **chosen)
    rows = {
        say(f"ways.{way}"): {each.side: gain for each, gain in gains[way].items() if each.rules == lead.rules}
        for way in ways
    }
    trades: list[list[Cell]] = [[say(f"ways.{way}"), *found[way, lead].values()] for way in ways]
    section = figures.section(
        say,
        say("text"),
        figures.forest(say, rows, "gain"),
        (
            say("best", "helps" if trend(chosen["gain"]) == "up" else "idle"),
            say("taken", trend(chosen["taken"])),
            say("price", trend(chosen["cards"], matters=0.05)),
        ),
        figures.sheet(say, {"way": None, "gain": "gain", "taken": "gain", "cards": "signed_fine"}, trades),
        figures.agreement(say, gains[best], "gain"),
        figures.folded_sheet(say.within("everywhere"), **{way: (gains[way], "gain") for way in ways}),
        _reward(study, best),
    )
    by_cards = trend(chosen["gain"]) == "up" and chosen["cards"].value > lead.rules.ultimas * chosen["taken"].value
    rule = max(KEEP_A_TRUMP, key=lambda way: gains[way][lead].value)
    habit = Habit(say(f"advice.{rule}"), gains[rule][lead], *steps[rule, lead], anchor=section.anchor)
    return say("answer", "cards" if by_cards else "plain"), [section], [habit]


def _reward(study: Study, way: str) -> Block:
    """What one way of playing for them gains as the bonus grows."""
    lead = study.grid.lead
    found = changes(study, {bonus: _ways(lead, ultimas=bonus)[way] for bonus in BONUSES}, DETAIL)
    gains = {bonus: change.gain for bonus, change in found.items()}
    say = study.say.within("reward", most=BONUSES[-1], start=gains[0], end=gains[BONUSES[-1]])
    return figures.lines(say, {say(f"playing.everywhere.columns.{way}"): gains}, "gain")


def _ways(setting: Setting, **options: object) -> dict[str, tuple[Table, Table]]:
    """A side that gives the últimas no thought, and then with one rule for them, or with any of its own."""
    heedless = without_rules(setting.side, _rules_for_the_ultimas)
    sides = {
        way: with_rules(heedless, {"name": "últimas: keep a trump", "when": when, "avoid": "highest(hand & trumps)"})
        for way, when in KEEP_A_TRUMP.items()
    }
    if heedless != setting.side:
        sides["own"] = setting.side
    return {way: (setting.table(heedless, **options), setting.table(side, **options)) for way, side in sides.items()}


def _rules_for_the_ultimas(policy: Policy) -> list[str]:
    return rules_reading(policy, ["ultimas"])


def _trade(bonus: int, without: Games, with_it: Games) -> Measures:
    """What side 0 gains from the rule: games, últimas and card points."""

    def measures(games: Games) -> dict[str, Array]:
        taken = (games["ultimas"] == 0).astype(int)
        cards = games["points_0"] - games["cantes_0"] - bonus * taken
        return {"gain": (games["winner"] == 0).astype(int), "taken": taken, "cards": cards}

    before = measures(without)
    return {name: after - before[name] for name, after in measures(with_it).items()}


def _bonus(study: Study) -> Section:
    lead, strong = study.grid.lead, study.details.strong
    samples = study.run({(each, bonus): _against_nothing(each, bonus) for each in strong for bonus in BONUSES}, DETAIL)
    winner, vueltas = (
        {each.rules: {bonus: samples[each, bonus].rate(name).estimate() for bonus in BONUSES} for each in strong}
        for name in ("winner_changes", "vueltas")
    )
    most = BONUSES[-1]
    say = study.say.within("bonus", most=most, side=lead.side, winner=winner[lead.rules][most])
    shares = vueltas[lead.rules]
    return figures.section(
        say,
        say("text"),
        figures.lines(say, winner, "rate"),
        figures.lines(say.within("vueltas", start=shares[0], end=shares[most]), vueltas, "rate"),
    )
