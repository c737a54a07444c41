"""What a cante, the swap, counting and the últimas are worth: the same games with each, and without."""

from collections.abc import Callable
from functools import partial

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games, summaries
from guinote.analysis.stats.samples import Measures, Sample, Statistic
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy, blind_to, rules_reading
from guinote.engine.table import Table, trace
from guinote.reports.experiments.deals import SUITS_OF, beside_people, census
from guinote.reports.experiments.lab import BEST, DETAIL, MINOR, WEAK, Figures, Lab, Setting, bundled
from guinote.reports.experiments.variants import (
    REMEMBERED,
    each_policy,
    has_net,
    plays_by_rules,
    told,
    unannounced,
    with_its_net,
    with_rules,
    with_settings,
    without_rules,
)

_HUNCH = {"name": "keep a trump on a hunch", "when": "arrastre", "avoid": "highest(hand & trumps)"}


def cantar(lab: Lab) -> Figures:
    """Its points, and playing for it, are measured apart."""
    samples = lab.run({setting: _without_cantes(setting) for setting in lab.settings}, 1 / 2)
    figures: Figures = {}
    for cante in SUITS_OF:
        for name, statistic in _CANTE_FIGURES.items():
            found = {setting: statistic(sample, cante).estimate() for setting, sample in samples.items()}
            figures |= lab.named(f"{cante}_{name}", found)
    singing = {each: each.table(*(with_settings(each.side, sing=x) for x in (True, False))) for each in lab.settings}
    figures |= lab.named("singing_gain", lab.duels(singing, MINOR))
    figures["pairs_sung"] = census(lab).rate("pairs_sung", "pairs_held").estimate()
    if lab.lead.rules.players == 4:
        figures["people"] = beside_people(lab)

    def heedless(side: Side) -> Side:
        return with_settings(each_policy(side, lambda policy: blind_to(policy, ("pairs", "halves"))), sing=True)

    return figures | _playing_for(lab, heedless, "master-no-cantes", veinte=0, cuarenta=0)


def _gain(sample: Sample, name: str, given: str | None = None) -> Statistic:
    return sample.rate(f"{name}_won", given) - sample.rate(f"{name}_bare", given)


_CANTE_FIGURES: dict[str, Callable[[Sample, str], Statistic]] = {
    "points_alone": lambda sample, cante: _gain(sample, f"{cante}_first", f"{cante}_first"),
    "singers_win": lambda sample, cante: sample.rate(f"{cante}_first_won", f"{cante}_first"),
    "points_when_sung": lambda sample, cante: _gain(sample, cante, cante),
    "points_a_game": lambda sample, cante: _gain(sample, cante) / 2,  # for one side
}


def _without_cantes(setting: Setting) -> Experiment:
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
    for cante, bare in zip(SUITS_OF, (no_cuarenta, no_veinte), strict=True):
        singer, deal = games[f"{cante}_singer"], games[f"{cante}_deal"]
        for name, counted in ((cante, deal >= 0), (f"{cante}_first", deal == 0)):
            measures[name] = counted & (singer >= 0)
            measures[f"{name}_won"] = counted & (games["winner"] == singer)
            measures[f"{name}_bare"] = counted & (bare["winner"] == singer)
    return measures


def _playing_for(lab: Lab, heedless: Callable[[Side], Side], specialist: str, **options: int) -> Figures:
    """What the lead gains on its `heedless` self, which plays as if these options held and still takes what turns up.

    A net keeps its habits when it is only told so. So master meets a `specialist`, trained on without those points, and
    `specialist_gain` shows that this one has learnt that game: it is what it gains there on master.
    """
    lead, figures = lab.lead, Figures()
    if not plays_by_rules(lead.side):
        return figures
    rival = lead.side
    if lead == Setting(lead.rules.preset("aragon"), bundled(BEST)):
        rival = Side((Policy.from_toml(f'net = "{specialist}"', specialist),))
        theirs = unannounced(lead.table(), **options)
        figures["specialist_gain"] = lab.duel(Table(theirs.rules, (rival, theirs.sides[1])))
    return figures | {"playing_for_them_gain": lab.duel(lead.table(lead.side, told(heedless(rival), **options)))}


def swap(lab: Lab) -> Figures:
    if lab.lead.rules.swap_seven == "never":
        return {}
    sides = (with_settings(lab.lead.side, swap=swaps) for swaps in (True, False))
    return {"swapping_gain": lab.duel(lab.lead.table(*sides), MINOR)}


def ultimas(lab: Lab) -> Figures:
    tables = {each: (each.table(), unannounced(each.table(), ultimas=0)) for each in lab.settings}
    samples = lab.run({each: Experiment(tables[each], _last_tricks, duplicate=False) for each in tables})
    statistics: dict[str, Callable[[Sample], Statistic]] = {
        "winner_changes": lambda sample: sample.rate("winner_changes"),
        "vueltas_change": lambda sample: sample.rate("vueltas_change"),
        "points_alone": lambda sample: _gain(sample, "taken", "taken"),
        "points_a_game": lambda sample: _gain(sample, "taken") / 2,
    }
    figures: Figures = {}
    for name, statistic in statistics.items():
        figures |= lab.named(name, {setting: statistic(sample).estimate() for setting, sample in samples.items()})
    figures["top_trump_takes"] = census(lab).rate("top_takes", "top").estimate()

    def heedless(side: Side) -> Side:
        return without_rules(side, lambda policy: rules_reading(policy, ["ultimas"]))

    return figures | _playing_for(lab, heedless, "master-no-ultimas", ultimas=0)


def _last_tricks(games: Games, bare: Games) -> Measures:
    return {
        "winner_changes": games["winner"] != bare["winner"],
        "vueltas_change": (games["deals"] > 1) != (bare["deals"] > 1),
        "taken": games["ultimas"] >= 0,
        "taken_won": games["ultimas"] == games["winner"],
        "taken_bare": games["ultimas"] == bare["winner"],
    }


def counting(lab: Lab) -> Figures:
    """Each memory, against the same player with none."""
    lead = lab.lead

    def remembering(setting: Setting, memory: str, rival: Side | None = None) -> Table:
        forgetful = with_settings(setting.side, memory="none")
        return setting.table(with_settings(setting.side, memory=memory), rival or forgetful)

    # The usual weak policy has no use for a memory.
    swapped = {} if lab.lineup.own_policy else {bundled(WEAK): bundled("counter")}
    settings = [Setting(each.rules, swapped.get(each.side, each.side)) for each in lab.settings]
    scoreless = with_its_net(with_settings(lead.side, score=False), lead.rules)
    rivals = {each: _best_without_memory(lab, each) for each in settings}
    figures = {
        **lab.named("counting_trumps_gain", lab.duels({each: remembering(each, "trumps") for each in settings})),
        **lab.named("full_memory_gain", lab.duels({each: remembering(each, "full") for each in settings})),
        **lab.named(
            "counting_trumps_gain_against_adapted",
            lab.duels({each: remembering(each, "trumps", rivals[each]) for each in settings}),
        ),
        **lab.duels({f"{memory}_memory_gain": remembering(lead, memory) for memory in ("brescas", "cards")}),
        "counting_points_gain": lab.duel(lead.table(with_settings(scoreless, score=True), scoreless)),
    }
    if lead.rules.players == 4 and not lab.is_draft:  # of the bundled players, only a search can use what it sees
        figures["partners_hand_gain"] = lab.duel(lead.table(bundled("search:peek=partner"), bundled("search")), 1 / 3)
    return figures


def _best_without_memory(lab: Lab, setting: Setting) -> Side:
    """Whichever way of playing with no memory holds out best against counting trumps, on other shuffles."""
    same = with_settings(setting.side, memory="none")
    if has_net(same) or not plays_by_rules(same) or lab.is_draft:  # a net has learnt its own way
        return same
    simpler = without_rules(same, lambda policy: rules_reading(policy, REMEMBERED))
    ways = [same, simpler, with_rules(same, _HUNCH), with_rules(simpler, _HUNCH), bundled(WEAK)]
    counter = with_settings(setting.side, memory="trumps")
    tried = lab.duels({(setting, way): setting.table(counter, way) for way in ways}, DETAIL, fresh=1)
    return min(ways, key=lambda way: tried[setting, way].value)
