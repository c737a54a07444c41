"""What is counting trumps worth? The same player with a memory and without, and what the memory is used for."""

from dataclasses import replace

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.experiments.skill import carried
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.engine.compiler.recipe import MEMORIES
from guinote.engine.game.card_sets import ACES, THREES
from guinote.engine.game.rules import Rules
from guinote.engine.play.deal_arrays import Array, as_sets
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import rules_reading
from guinote.engine.table import Table
from guinote.reports.decisions.shifts import shifts
from guinote.reports.render import figures
from guinote.reports.render.page import Page, Section, Stake
from guinote.reports.study.census import FirstDeals, first_deals
from guinote.reports.study.duels import changes, duels
from guinote.reports.study.grid import WEAK, Setting, bundled
from guinote.reports.study.lab import DETAIL, MINOR, Study
from guinote.reports.study.variants import REMEMBERED, plays_by_rules, with_rules, with_settings, without_rules

PLACE = 2
SWITCHES = True
LEVELS = MEMORIES[1:]
HEADLINES = ("trumps", "full")
FORGETTING = 0.25
SOURCES = ("ultimas", "saved", "caught", "other", "cantes")
HUNCH = {"name": "counting: keep a trump on a hunch", "when": "arrastre", "avoid": "highest(hand & trumps)"}


def write(study: Study) -> Page:
    """The report."""
    if not study.grid.own_policy:  # the usual weak policy has no use for a memory
        study.grid = replace(study.grid, sides=(bundled("counter"), *study.grid.sides[1:]))
    grid, lead = study.grid, study.grid.lead
    pairs = {(each, level): _duel(each, memory=level) for each in grid.settings for level in HEADLINES}
    between = {(lead, level): _duel(lead, memory=level) for level in LEVELS if level not in HEADLINES}
    found = duels(study, pairs) | duels(study, between, MINOR)
    gains = {level: {each: found[each, level] for each in grid.settings} for level in HEADLINES}
    adapted = _against_adapted(study)
    say = study.say.within(
        "levels", "learnt" if _learnt(lead.side) else "rules", side=lead.side, **{x: found[lead, x] for x in LEVELS}
    )
    rows = {say(f"memories.{level}"): found[lead, level] for level in LEVELS}
    columns = {level: (gains[level], "gain") for level in HEADLINES} | {"adapted": (adapted, "gain")}
    forgetful = with_settings(lead.side, memory="none")
    remembering = lead.table(*[with_settings(lead.side, memory="full")] * 2)
    return Page(
        answer=say("answer"),
        chart=figures.forest(say, figures.alone(rows), "gain"),
        opening=[say("fair"), figures.folded(say, figures.grid_sheet(say, **columns)), *_imperfectly(study)],
        sections=[*shifts(study, lead.table(forgetful, forgetful), remembering), _sources(study)],
        method=[study.say("method"), study.say("limits")],
        headlines={
            **grid.named("counting_trumps_gain", gains["trumps"]),
            **grid.named("full_memory_gain", gains["full"]),
            **grid.named("counting_trumps_gain_against_adapted", adapted),
        },
        stakes=[_stake(study, level, found[lead, level]) for level in HEADLINES],
    )


def _duel(setting: Setting, **mind: object) -> tuple[Rules, Side, Side]:
    """The setting's side with this mind, against itself with no memory."""
    return setting.rules, with_settings(setting.side, **mind), with_settings(setting.side, memory="none")


def _learnt(player: Side) -> bool:
    """Whether it is a net that was trained with each of the memories."""
    nets = [each.net for policy in player.policies for each in policy._strategy.nets]
    return bool(nets) and all(set(MEMORIES) <= set(net.header.memories) for net in nets)


def _stake(study: Study, level: str, gain: Estimate) -> Stake:
    """A memory comes into a game when it changes a card. The other games go alike, and gain nothing."""
    rules, counting, forgetful = _duel(study.grid.lead, memory=level)
    tables = (Table(rules, (forgetful, forgetful)), Table(rules, (counting, forgetful)))
    arises = study.one(Experiment(tables, wins), DETAIL / 2).rate("differs_1").estimate()
    when = carried(gain, lambda value: max(-1, min(value / (arises.value or 1), 1)))
    return Stake(study.say(f"stakes.{level}"), gain, when, arises, study.say("stakes.note"))


def _against_adapted(study: Study) -> dict[Setting, Estimate]:
    """Counting trumps, against whichever way of playing without a memory holds out best on other shuffles."""
    grid = study.grid
    settings = grid.settings
    if study.quick:  # compiling each table takes longer than its games
        plain = [each for each in grid.settings if each.side == grid.sides[min(1, len(grid.sides) - 1)]]
        settings = list(dict.fromkeys([grid.lead, *plain[:2]]))
    rivals = {setting: _ways_without_memory(study, setting) for setting in settings}
    counting = {setting: with_settings(setting.side, memory="trumps") for setting in settings}
    trials = {
        (each, name): (each.rules, counting[each], rival)
        for each in settings
        for name, rival in rivals[each].items()
        if len(rivals[each]) > 1
    }
    tried = {key: gain.value for key, gain in duels(study, trials, DETAIL, fresh=1).items()}
    best = {each: min(rivals[each], key=lambda name: tried.get((each, name), 0)) for each in settings}
    return duels(study, {each: (each.rules, counting[each], rivals[each][best[each]]) for each in settings})


def _ways_without_memory(study: Study, setting: Setting) -> dict[str, Side]:
    _, counting, same = _duel(setting, memory="trumps")
    if _learnt(same):
        return {"same": same}
    ways = {"same": same, "casual": bundled(WEAK)}
    if plays_by_rules(same):
        doubtful = [name for policy in same.policies for name in rules_reading(policy, REMEMBERED)]
        if not study.quick:  # with games enough to tell, it keeps those of them that still do it good
            steps = {
                name: (setting.table(same, counting), setting.table(_dropping(same, [name]), counting))
                for name in doubtful
            }
            doubtful = [name for name, drop in changes(study, steps, DETAIL / 2, fresh=2).items() if drop.value > 0]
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
        for level in HEADLINES
    }
    samples = study.run(experiments, DETAIL)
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


def _imperfectly(study: Study) -> list[str]:
    """A memory that slips and, where there are partners, one that only one of them has."""
    lead = study.grid.lead
    rules, counting, forgetful = _duel(lead, memory="trumps")
    pairs = {"forgetting": _duel(lead, memory="full", forget=FORGETTING)}
    if rules.players == 4:
        pairs["partner"] = (rules, Side((counting.policies[0], forgetful.policies[-1])), forgetful)
    return [study.say(name, gain=gain) for name, gain in duels(study, pairs, MINOR).items()]
