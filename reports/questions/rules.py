"""What do house rules change? Each option is changed alone, and played on the same shuffles as the rules it left."""

from collections.abc import Iterable, Iterator, Mapping

from guinote.analysis.commands.what_if.arms import Variant
from guinote.analysis.commands.what_if.measures import Design
from guinote.analysis.commands.what_if.result import Arm
from guinote.analysis.experiments.match_odds import win_rate
from guinote.analysis.output.charts import Forest
from guinote.analysis.stats.estimates import Estimate, holm
from guinote.engine.errors import collected_warnings
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.options import Value, written
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Fold, Page, Section
from guinote.reports.render.setting_names import where
from guinote.reports.render.voice import MATTERS, Voice, trend
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.rungs import duel, step_of

PLACE = 13
TRIED: dict[str, tuple[Value, ...]] = {  # beside the usual value; an option with few values has them all tried
    "hand_size": (4, 10),
    "veinte": (0, 40),
    "cuarenta": (0, 80),
    "ultimas": (0, 30),
    "card_points": ((6, 6, 6, 6, 6),),
    "target": (81, 151),
    "minimum": (30,),
}
RACES = {"games_per_coto": (1, 2, 3, 5), "cotos_to_win": (1, 2, 3)}  # these change no single game
ONLY_NAMES = ("figures",)  # it calls two cards by each other's names, and so changes no result
MEASURES = {"edge": "gain", "mano_wins": "gain", "vueltas": "gain", "tricks": "signed", "cantes": "signed_fine"}
OPPOSED = {"up", "down"}
FEW = 5  # the changes that a small chart shows

Change = tuple[str, Value]
Arms = Mapping[Change, Arm]
Found = dict[Setting, Arms]


def write(study: Study) -> Page:
    """The report."""
    grid, lead = study.grid, study.grid.lead
    settings = [each for each in grid.settings if each.rules == lead.rules][: 1 if study.quick else None]
    # Compiling each table takes longer than a quick run's games on it.
    settings += [] if study.quick else [Setting(rules, lead.side) for rules in grid.firsts[1:]]
    measured = {setting: _measure(study, setting, _changes(setting)) for setting in settings}
    found = {setting: arms for setting, (_, arms) in measured.items()}
    unchanged, arms = measured[lead]
    better, worse = step_of(study, lead.side)
    disputed, strange = _disputed(found, lead), [change for change in arms if _is_strange(lead, change)]
    ranked = sorted(arms, key=lambda change: -arms[change].changes["edge"].value)
    say = study.say.within("skill", better=better, worse=worse, total=len(arms))
    answer = []
    for side, change in _extremes(arms).items():
        if change:
            answer.append(say("most", side, rule=_name(say, change), gain=arms[change].changes["edge"]))
            answer += [say(name) for name, some in (("strange", strange), ("disputed", disputed)) if change in some]
    return Page(
        answer=" ".join(answer) or say("most", "neither"),
        chart=_forest(say, arms, ranked, "edge", band=MATTERS),
        opening=[
            say("text", table=lead.rules, won=unchanged.levels["edge"].value + 0.5),
            say("untrained", changes=[_name(say, change) for change in strange]) if strange else "",
            _sheet(study, lead, arms),
        ],
        sections=[
            *_matters_of_style(study, found, [change for change in ranked if change in disputed]),
            *(_what_moves(study, measure, unchanged, arms) for measure in MEASURES if measure != "edge"),
            *_elsewhere(study, found),
            _races(study),
        ],
        method=[study.say("method"), study.say("limits")],
        headlines=_headlines(study, arms),
    )


def _headlines(study: Study, arms: Arms) -> dict[str, Estimate]:
    """A value that the first table has already is measured as a change from the next table that lacks it."""
    found, lead = dict(arms), study.grid.lead
    for setting in (Setting(rules, lead.side) for rules in study.grid.tables if rules.players == lead.rules.players):
        if lacking := [change for change in _changes(setting) if change not in found]:
            found |= _measure(study, setting, lacking)[1]
    return {f"edge_change/{arm}": arm.changes["edge"] for arm in found.values()}


def _is_strange(setting: Setting, change: Change) -> bool:
    """Whether a net was never trained with it."""
    with collected_warnings(silent=True) as doubts:
        setting.table(**dict([change]))
    return bool(doubts)


def _changes(setting: Setting) -> Iterator[Change]:
    for name, option in OPTIONS.items():
        if name not in (*RACES, *ONLY_NAMES) and not (name == "players" and len(setting.side.policies) > 1):
            values = getattr(option.values, "choices", None) or (getattr(Rules(), name), *TRIED[name])
            yield from ((name, value) for value in values if value != getattr(setting.rules, name))


def _measure(study: Study, setting: Setting, changes: Iterable[Change]) -> tuple[Arm, Arms]:
    """The unchanged rules, and each change."""
    step, is_lead = step_of(study, setting.side), setting == study.grid.lead
    options: dict[Change | None, dict[str, Value]] = {change: dict([change]) for change in changes}
    options[None] = {}
    variants = [Variant(changed, setting.rules.replace(**changed)) for changed in options.values()]
    games = study.laboratory.size([setting.table()], DUEL / 4 if is_lead else DETAIL / 4)
    with collected_warnings(silent=True):  # the page names what a net never met
        found = Design(setting.rules, [step], "game", None).arms(variants, games, study.seed(), study.laboratory.runner)
    arms = dict(zip(options, found, strict=True))
    return arms[None], {key: arm for key, arm in arms.items() if key}


def _sure(arms: Arms, measure: str) -> list[Change]:
    """The changes that surely move a measure, allowing for how many were tried, from most down to most up."""
    stands = holm([arm._p_values[measure] for arm in arms.values()])
    moved = [change for change, sure in zip(arms, stands, strict=True) if sure]
    return sorted(moved, key=lambda change: arms[change].changes[measure].value)


def _ways(arms: Arms) -> dict[Change, str]:
    """Which way each change surely moves the better side's edge."""
    return {change: trend(arms[change].changes["edge"]) for change in _sure(arms, "edge")}


def _disputed(found: Found, setting: Setting) -> set[Change]:
    """The changes that surely go the other way for other players at the same table."""
    ways = _ways(found[setting])
    others = [_ways(arms) for each, arms in found.items() if each.rules == setting.rules]
    return {change for change, way in ways.items() if any({way, each.get(change)} == OPPOSED for each in others)}


def _extremes(arms: Arms) -> dict[str, Change | None]:
    """The change that most rewards "skill", and the one that most rewards "luck", if any surely does."""
    ways = _ways(arms)
    up, down = ([change for change in ways if ways[change] == way] for way in ("up", "down"))
    return {"skill": up[-1] if up else None, "luck": down[0] if down else None}


def _name(say: Voice, change: Change) -> str:
    name, value = change
    return say(f"options.{name}", written(value), value=written(value))


def _forest(say: Voice, arms: Arms, shown: list[Change], measure: str, band: float = 0) -> Forest:
    rows = figures.alone({_name(say, change): arms[change].changes[measure] for change in shown})
    return figures.forest(say, rows, MEASURES[measure], band=band)


def _sheet(study: Study, setting: Setting, arms: Arms) -> Fold:
    say = study.say.within("every", setting=setting)
    rows: list[list[Cell]] = [
        [_name(say, change), *(arm.changes[measure] for measure in MEASURES)] for change, arm in arms.items()
    ]
    return Fold(say("summary"), [figures.sheet(say, {"rule": None, **MEASURES}, rows), say("key")])


def _what_moves(study: Study, measure: str, unchanged: Arm, arms: Arms) -> Section:
    largest = sorted(_sure(arms, measure), key=lambda change: -abs(arms[change].changes[measure].value))[:FEW]
    say = study.say.within(measure, level=unchanged.levels[measure])
    if not largest:
        return figures.section(say, say("unmoved"))
    most = arms[largest[0]]
    way = "up" if most.changes[measure].value > 0 else "down"
    title = say.within("most", way, rule=_name(say, largest[0]), after=most.levels[measure])
    largest.sort(key=lambda change: -arms[change].changes[measure].value)
    return figures.section(say, say("text"), _forest(title, arms, largest, measure))


def _matters_of_style(study: Study, found: Found, disputed: list[Change]) -> list[Section]:
    if not disputed:
        return []
    say = study.say.within("style")
    steps = {each: step_of(study, each.side) for each in reversed(found) if each.rules == study.grid.lead.rules}
    names = {each: say("step", better=better, worse=worse) for each, (better, worse) in steps.items()}
    rows = {
        _name(say, change): {name: found[each][change].changes["edge"] for each, name in names.items()}
        for change in disputed
    }
    return [figures.section(say, say("text"), figures.forest(say, rows, "gain"))]


def _elsewhere(study: Study, found: Found) -> list[Section]:
    if len(found) == 1:
        return []
    say, lead = study.say.within("elsewhere"), study.grid.lead
    rows: list[list[Cell]] = [
        [
            figures.label(say, setting),
            *(_name(say, change) if change else say("none") for change in _extremes(found[setting]).values()),
        ]
        for setting in found
    ]
    blocks: list[Block] = [say("text"), figures.sheet(say, dict.fromkeys(["setting", "skill", "luck"]), rows)]
    ways = {setting: _ways(arms) for setting, arms in found.items() if setting.side == lead.side}
    for change, way in ways[lead].items():
        if opposite := [setting for setting in ways if {way, ways[setting].get(change)} == OPPOSED]:
            blocks.append(say("reversed", way, rule=_name(say, change), where=where(say, opposite, ways)))
    return [figures.section(say, *blocks, *(_sheet(study, each, found[each]) for each in found if each != lead))]


def _races(study: Study) -> Section:
    rules, step = study.grid.lead.rules, step_of(study, study.grid.lead.side)
    sample = study.one(duel(rules, step))
    say = study.say.within("races", better=step[0], worse=step[1], game=win_rate(sample, rules, "game"))
    lines = {
        say("series", cotos=cotos): {
            games: win_rate(sample, rules.replace(games_per_coto=games, cotos_to_win=cotos), "match")
            for games in RACES["games_per_coto"]
        }
        for cotos in RACES["cotos_to_win"]
    }
    match = win_rate(sample, rules, "match")
    chart = figures.lines(say.within("usual", match=match), lines, "rate", reference=0.5)
    return figures.section(say, say("text"), chart)
