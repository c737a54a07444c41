"""What is counting trumps worth? The same player with a memory and without, and what the memory is used for."""

from dataclasses import replace

import numpy as np

from guinote.analysis.experiments.experiment import Experiment
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.engine.compiler.recipe import MEMORIES
from guinote.engine.game.card_sets import ACES, THREES
from guinote.engine.game.rules import Rules
from guinote.engine.play.deal_arrays import Array, as_sets
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import rules_reading
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Page, Section
from guinote.reports.render.voice import MATTERS
from guinote.reports.study.census import SHARE, FirstDeals, first_deals
from guinote.reports.study.duels import Change, changes, duels
from guinote.reports.study.grid import WEAK, Setting
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.variants import plays_by_rules, with_rules, with_settings, without_rules

PLACE = 2
LEVELS = MEMORIES[1:]
FORGETTING = (0, 0.25, 0.5, 0.75, 1)
SOURCES = ("ultimas", "saved", "caught", "other", "cantes")
REMEMBERED = (
    *("unseen", "masters", "threats", "sure", "ruffed", "halves", "my_played"),
    *(f"{who}_{what}" for who in ("next", "partner", "previous") for what in ("holds", "lacks", "played")),
)
HUNCH = {"name": "counting: keep a trump on a hunch", "when": "arrastre", "avoid": "highest(hand & trumps)"}


def write(study: Study) -> Page:
    """The report."""
    if not study.grid.own_policy:  # the usual weak policy has no use for a memory
        study.grid = replace(study.grid, sides=(side("counter"), *study.grid.sides[1:]))
    grid, lead = study.grid, study.grid.lead
    found = duels(study, {(each, level): _duel(each, memory=level) for each in grid.settings for level in LEVELS})
    gains = {level: {each: found[each, level].gain for each in grid.settings} for level in LEVELS}
    fair, fair_gains = _fair_rival(study, gains)
    most = max(grid.settings, key=lambda each: gains["full"][each].value)
    say = study.say.within(
        "levels", most=gains["full"][most], where=most, **{level: gains[level][lead] for level in LEVELS}
    )
    rows = {
        say(f"memories.{level}"): {each: gains[level][Setting(lead.rules, each)] for each in grid.sides}
        for level in LEVELS
    }
    return Page(
        answer=say(
            "answer", "elsewhere" if gains["full"][most].low > max(gains["full"][lead].high, MATTERS) else "here"
        ),
        chart=figures.forest(say, rows, "gain"),
        opening=[
            figures.grid_sheet(say, **{level: (gains[level], "gain") for level in LEVELS}),
            say("quoted", setting=lead),
            *(
                term
                for level in ("trumps", "full")
                for term in figures.across(say(f"memories.{level}"), say, gains[level])
            ),
        ],
        sections=[fair, _sources(study), _forgetting(study), *_partners(study, gains["trumps"]), _search(study, gains)],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("counting_trumps_gain", gains["trumps"]),
            **grid.named("full_memory_gain", gains["full"]),
            **grid.named("counting_trumps_gain_against_adapted", fair_gains),
        },
        habits=[found[lead, "trumps"].habit(say("advice.trumps")), _remembering_all(study).habit(say("advice.full"))],
    )


def _duel(setting: Setting, **mind: object) -> tuple[Rules, Side, Side]:
    """The setting's side with this mind, against itself with no memory."""
    return setting.rules, with_settings(setting.side, **mind), with_settings(setting.side, memory="none")


def _remembering_all(study: Study) -> Change:
    """What is left to gain for one who already counts trumps."""
    lead = study.grid.lead
    pair = (lead.rules, with_settings(lead.side, memory="full"), with_settings(lead.side, memory="trumps"))
    return duels(study, {lead: pair})[lead]


def _fair_rival(study: Study, gains: dict[str, dict[Setting, Estimate]]) -> tuple[Section, dict[Setting, Estimate]]:
    """Against whichever way of playing without a memory holds out best, chosen on other shuffles."""
    settings, lead = study.details.settings, study.grid.lead
    rivals = {setting: _ways_without_memory(study, setting) for setting in settings}
    trials = {
        (setting, name): (setting.rules, with_settings(setting.side, memory="trumps"), rival)
        for setting in settings
        for name, rival in rivals[setting].items()
    }
    tried = duels(study, trials, DETAIL, fresh=1)
    best = {each: min(rivals[each], key=lambda name: tried[each, name].gain.value) for each in settings}
    pairs = {
        (each, level): (each.rules, with_settings(each.side, memory=level), rivals[each][best[each]])
        for each in settings
        for level in ("trumps", "full")
    }
    found = duels(study, pairs)
    trumps, full = ({each: found[each, level].gain for each in settings} for level in ("trumps", "full"))
    say = study.say.within("fair", trumps=trumps[lead], full=full[lead], before=gains["trumps"][lead])
    rows: list[list[Cell]] = [
        [figures.label(say, each), say(f"rivals.{best[each]}"), trumps[each], full[each]] for each in settings
    ]
    return figures.section(
        say,
        say("text", count=len(rivals[lead]), rival=say(f"rivals.{best[lead]}")),
        figures.forest(say, figures.by_table(trumps), "gain"),
        figures.agreement(say, trumps, "gain"),
        figures.folded(
            say, figures.sheet(say, {"setting": None, "rival": None, "trumps": "gain", "full": "gain"}, rows)
        ),
    ), trumps


def _ways_without_memory(study: Study, setting: Setting) -> dict[str, Side]:
    _, counting, same = _duel(setting, memory="trumps")
    ways = {"same": same, "casual": side(WEAK)}
    if plays_by_rules(same):
        doubtful = [name for policy in same.policies for name in rules_reading(policy, REMEMBERED)]
        if not study.quick:  # with games enough to tell, it keeps those of them that still do it good
            steps = {
                name: (setting.table(same, counting), setting.table(_dropping(same, [name]), counting))
                for name in doubtful
            }
            doubtful = [
                name for name, drop in changes(study, steps, DETAIL / 2, fresh=2).items() if drop.gain.value > 0
            ]
        simpler = _dropping(same, doubtful)
        ways |= {"simpler": simpler, "hunch": with_rules(same, HUNCH), "simpler_hunch": with_rules(simpler, HUNCH)}
    return ways


def _dropping(forgetful: Side, names: list[str]) -> Side:
    return without_rules(
        forgetful, lambda policy: [name for name in rules_reading(policy, REMEMBERED) if name in names]
    )


def _sources(study: Study) -> Section:
    """Where the first deal's extra points come from."""
    lead = study.grid.lead
    forgetful = with_settings(lead.side, memory="none")
    experiments = {
        level: Experiment(
            (lead.table(forgetful, forgetful), lead.table(with_settings(lead.side, memory=level), forgetful)),
            _extra_points,
            source=first_deals,
        )
        for level in ("trumps", "full")
    }
    samples = study.run(experiments, SHARE)
    extra = {name: {level: each.mean(name).estimate() for level, each in samples.items()} for name in SOURCES}
    chief = max(SOURCES, key=lambda name: extra[name]["trumps"].value)
    say = study.say.within(
        "sources",
        "found" if extra[chief]["trumps"].low > 0 else "none",
        chief=study.say(f"sources.phrases.{chief}"),
        points=extra[chief]["trumps"],
        total=samples["trumps"].mean("total").estimate(),
    )
    rows = {
        say(f"rows.{name}"): {say(f"memories.{level}"): extra[name][level] for level in samples} for name in SOURCES
    }
    return figures.section(say, say("text"), figures.forest(say, rows, "signed_fine"))


def _extra_points(without: FirstDeals, counting: FirstDeals) -> Measures:
    before = _points(without)
    return {name: after - before[name] for name, after in _points(counting).items()}


def _points(played: FirstDeals) -> dict[str, Array]:
    """Side 0's points by source. It saves the brescas that it plays to its own tricks, and catches the rivals'."""
    games, deals = played
    taken = as_sets(deals.trace.card) * (deals.trace.winner % 2 == 0)[..., None]
    points = {"ultimas": deals.rules.ultimas * (games["ultimas"] == 0), "cantes": games["cantes_0"]}
    for name, player in (("saved", 0), ("caught", 1)):
        cards = (taken * (deals.seat % 2 == player)).sum(axis=(1, 2))
        aces, threes = (np.bitwise_count(cards & rank).astype(int) for rank in (ACES, THREES))
        points[name] = aces * deals.rules.card_points[0] + threes * deals.rules.card_points[1]
    return points | {"other": games["points_0"] - sum(points.values()), "total": games["points_0"]}


def _forgetting(study: Study) -> Section:
    strong, lead = study.details.strong, study.grid.lead
    pairs = {(each, slip): _duel(each, memory="full", forget=slip) for each in strong for slip in FORGETTING}
    found = duels(study, pairs, SHARE)
    gains = {each.rules: {slip: found[each, slip].gain for slip in FORGETTING} for each in strong}
    say = study.say.within("forgetting", side=lead.side, perfect=gains[lead.rules][0], quarter=gains[lead.rules][0.25])
    return figures.section(say, say("text"), figures.lines(say, gains, "gain", "percent"))


def _partners(study: Study, both: dict[Setting, Estimate]) -> list[Section]:
    """One partner counting, where there are partners."""
    pairs = {}
    for setting in study.details.strong:
        rules, counting, forgetful = _duel(setting, memory="trumps")
        if rules.players == 4:
            pairs[setting] = (rules, Side((counting.policies[0], forgetful.policies[-1])), forgetful)
    if not pairs:
        return []
    one = {setting: change.gain for setting, change in duels(study, pairs).items()}
    first = next(iter(one))
    say = study.say.within("partners", one=one[first], both=both[first])
    rows = {setting: {say("one"): one[setting], say("both"): both[setting]} for setting in one}
    return [figures.section(say, say("text"), figures.forest(say, rows, "gain"))]


def _search(study: Study, gains: dict[str, dict[Setting, Estimate]]) -> Section:
    """A player that has no rules to lean on its memory, and what seeing every card would add."""
    lead = study.grid.lead
    search = Setting(lead.rules, side("search"))
    found = duels(study, {level: _duel(search, memory=level) for level in ("trumps", "full")})
    found |= duels(study, {"oracle": (lead.rules, side("oracle"), search.side)}, DUEL / 4)
    say = study.say.within("search", **{name: change.gain for name, change in found.items()})
    rows = {
        say(f"memories.{level}"): {lead.side: gains[level][lead], search.side: found[level].gain}
        for level in ("trumps", "full")
    }
    rows[say("open")] = {side("oracle"): found["oracle"].gain}
    return figures.section(say, say("text"), figures.forest(say, rows, "gain"), say("oracle_text"))
