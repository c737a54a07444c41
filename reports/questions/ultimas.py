"""How much do the 10 de últimas matter? What they decide, who takes them, and whether to play for them."""

from functools import partial

from guinote.analysis.estimates import Estimate
from guinote.analysis.experiments import Experiment, Games
from guinote.analysis.samples import Measures
from guinote.engine.deals import Array
from guinote.engine.games import Table
from guinote.engine.language.naming import Side
from guinote.engine.language.policy import Policy, overridden, rules_reading
from guinote.engine.spelling import folded
from guinote.reports import figures
from guinote.reports.catalogue import trend
from guinote.reports.census import MANY_TRUMPS, census, ultimas_by_trumps
from guinote.reports.duels import changes
from guinote.reports.grid import Setting
from guinote.reports.page import Block, Habit, Page, Section
from guinote.reports.study import DETAIL, Study
from guinote.reports.variants import each_policy, plays_by_rules, with_rules, without_rules

PLACE = 3
BONUSES = range(0, 31, 5)
FEWEST_IN_A_CELL = 30
WAYS = {
    "top": {"name": "últimas: keep the top trump", "when": "arrastre", "avoid": "highest(masters & trumps)"},
    "any": {"name": "últimas: keep the best trump", "when": "arrastre", "avoid": "highest(hand & trumps)"},
}


def write(study: Study) -> Page:
    """The report."""
    grid, lead = study.grid, study.grid.lead
    samples = study.run({setting: _against_nothing(setting, setting.rules.ultimas) for setting in grid.settings}, 1 / 2)
    winner = {setting: each.rate("winner_changes").estimate() for setting, each in samples.items()}
    vueltas = {setting: each.rate("vueltas_change").estimate() for setting, each in samples.items()}
    takers = {setting: each.rate("takers_win", "taken").estimate() for setting, each in samples.items()}
    bare = {setting: each.rate("takers_win_bare", "taken").estimate() for setting, each in samples.items()}
    playing, habits = _playing_for_them(study) if plays_by_rules(lead.side) else ([], [])
    say = study.say.within(
        "decide",
        "something" if lead.rules.ultimas else "nothing",
        bonus=lead.rules.ultimas,
        winner=winner[lead],
        vueltas=vueltas[lead],
    )
    advice = [say("advice", gain=habits[0].gain)] if habits and lead.rules.ultimas else []
    return Page(
        answer=" ".join([say("answer"), *advice]),
        chart=figures.bars(say, figures.by_table(winner), "rate"),
        opening=[
            figures.grid_sheet(
                say, winner=(winner, "rate"), vueltas=(vueltas, "rate"), takers=(takers, "rate"), bare=(bare, "rate")
            ),
            (say("quoted", setting=lead), figures.agreement(say, winner, "rate")),
            say("takers", takers=takers[lead], bare=bare[lead]),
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
        maps.insert(0, figures.heat(say, cells, "percent", reference=0.5))
    return figures.section(say, say("text"), *maps)


def _playing_for_them(study: Study) -> tuple[list[Section], list[Habit]]:
    lead, settings = study.grid.lead, study.grid.settings
    steps = {(setting, way): _tables(setting, way) for setting in settings for way in WAYS}
    samples = study.run(
        {key: Experiment(tables, partial(_trade, key[0].rules.ultimas)) for key, tables in steps.items()}
    )
    found: dict[tuple[str, str], dict[Setting, Estimate]] = {
        (way, name): {setting: samples[setting, way].mean(name).estimate() for setting in settings}
        for way in WAYS
        for name in ("won", "taken", "card_points")
    }
    say = study.say.within("playing")
    blocks: list[Block] = [say("text")]
    for way in WAYS:
        gain, taken, cards = (found[way, name] for name in ("won", "taken", "card_points"))
        part = say.within(way, gain=gain[lead], taken=taken[lead], cards=cards[lead])
        blocks += [
            (part("text"), part("taken", trend(taken[lead])), part("price", trend(cards[lead], matters=0.05))),
            figures.forest(part, figures.by_table(gain), "gain"),
            figures.agreement(part, gain, "gain"),
            figures.folded_sheet(part, gain=(gain, "gain"), taken=(taken, "gain"), cards=(cards, "signed_fine")),
        ]
    best = max(WAYS, key=lambda way: found[way, "won"][lead].value)
    habit = Habit(say(f"{best}.advice"), found[best, "won"][lead], *steps[lead, best], anchor=say.anchor)
    return [figures.section(say, *blocks)], [habit]


def _tables(setting: Setting, way: str, **options: object) -> tuple[Table, Table]:
    """A side that gives the últimas no thought, and the same side with one rule for them."""
    heedless = _heedless(setting.side)
    return setting.table(heedless, **options), setting.table(with_rules(heedless, WAYS[way]), **options)


def _heedless(side: Side) -> Side:
    """It counts trumps even so, or it could not know the top one."""

    def for_the_ultimas(policy: Policy) -> list[str]:
        reading = rules_reading(policy, ["ultimas"])
        return [rule.name for rule in policy._strategy.plays if rule.name in reading or "ultimas" in folded(rule.name)]

    def counting(policy: Policy) -> Policy:
        return overridden(policy, {"memory": "trumps"}) if policy._strategy.mind.memory == "none" else policy

    return each_policy(without_rules(side, for_the_ultimas), counting)


def _trade(bonus: int, without: Games, with_it: Games) -> Measures:
    """What side 0 gains from the rule: games, últimas and card points."""

    def measures(games: Games) -> dict[str, Array]:
        taken = (games["ultimas"] == 0).astype(int)
        cards = games["points_0"] - games["cantes_0"] - bonus * taken
        return {"won": (games["winner"] == 0).astype(int), "taken": taken, "card_points": cards}

    before = measures(without)
    return {name: after - before[name] for name, after in measures(with_it).items()}


def _bonus(study: Study) -> Section:
    lead, strong = study.grid.lead, study.grid.strong
    samples = study.run({(each, bonus): _against_nothing(each, bonus) for each in strong for bonus in BONUSES}, DETAIL)
    winner, vueltas = (
        {each.rules: {bonus: samples[each, bonus].rate(name).estimate() for bonus in BONUSES} for each in strong}
        for name in ("winner_changes", "vueltas")
    )
    most = BONUSES[-1]
    say = study.say.within("bonus", most=most, side=lead.side, winner=winner[lead.rules][most])
    shares = vueltas[lead.rules]
    blocks: list[Block] = [
        say("text"),
        figures.lines(say, winner, "rate"),
        figures.lines(say.within("vueltas", start=shares[0], end=shares[most]), vueltas, "rate"),
    ]
    if plays_by_rules(lead.side):
        found = changes(study, {bonus: _tables(lead, "top", ultimas=bonus) for bonus in BONUSES}, DETAIL)
        gains = {bonus: change.gain for bonus, change in found.items()}
        blocks.append(figures.lines(say.within("reward", start=gains[0], end=gains[most]), {lead: gains}, "gain"))
    return figures.section(say, *blocks)
