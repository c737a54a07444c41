"""How much skill counts: the page of rules, luck, house rules and the ladder of players."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import guinote
from guinote.analysis.experiments.experiment import Experiment, wins
from guinote.analysis.stats.estimates import Estimate, proportion
from guinote.analysis.stats.samples import Sample
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.options import Value, written
from guinote.engine.players.net import default_policy
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table
from guinote.reports import chapters
from guinote.reports.experiments.lab import BEST, DETAIL, MINOR, STRONG, WEAK, Figures, Lab, Setting, bundled
from guinote.reports.experiments.variants import with_settings, without_rules

_LISTS = ("random", "greedy", WEAK, "counter", "primer", STRONG)
_MEANT_TO_BEAT = (
    *pairwise(_LISTS),
    ("counter", STRONG),
    (STRONG, "search"),
    (STRONG, BEST),
    (BEST, "champion"),
    ("search", "oracle"),
)
_SLIP = 0.1
_TRIED: dict[str, tuple[Value, ...]] = {  # beside the usual value; an option with few values has them all tried
    "hand_size": (4, 10),
    "veinte": (0, 40),
    "cuarenta": (0, 80),
    "ultimas": (0, 30),
    "card_points": ((6, 6, 6, 6, 6),),
    "target": (81, 151),
    "minimum": (30,),
}
_PAIRS = 16  # in a championship


def _duel(rules: Rules, better: Side, worse: Side) -> Experiment:
    return Experiment((Table(rules, (better, worse)),), wins)


def _won(sample: Sample) -> Estimate:
    return sample.rate("won").estimate()


def primer(lab: Lab) -> Figures:
    """The page's rules, and their strength as each is learnt: next, whichever then gains most on other shuffles."""
    rules, whole, casual = lab.lead.rules, bundled("primer"), bundled(WEAK)
    names = list(chapters.primer_rules(rules.players))

    def knowing(known: Sequence[str]) -> Experiment:
        return _duel(rules, without_rules(whole, lambda _: [name for name in names if name not in known]), casual)

    learnt: list[str] = []
    while others := [name for name in names if name not in learnt]:
        tried = lab.run({name: knowing([*learnt, name]) for name in others}, DETAIL / 2, fresh=1)
        learnt.append(max(others, key=lambda name: tried[name].total("won")))
    curve = lab.run({str(count): knowing(learnt[:count]) for count in range(1, len(names) + 1)})
    master = bundled(default_policy(rules, quiet=True))
    rivals = lab.run({name: _duel(rules, bundled(name), master) for name in (WEAK, "primer")}, MINOR)
    return {
        "rules": names,
        "learnt": learnt,
        "curve": {count: _won(sample) for count, sample in curve.items()},
        "against_casual": _won(curve[str(len(names))]),
        "best": master.name,
        **{f"{name}_against_best": _won(sample) for name, sample in rivals.items()},
    }


def two(lab: Lab) -> Figures:
    duel = _duel(lab.lead.rules.replace(players=2), bundled("primer"), bundled(WEAK))
    return {"rules": list(chapters.primer_rules(2)), "against_casual": _won(lab.one(duel))}


def luck(lab: Lab) -> Figures:
    """The same gaps in skill, at each table; and how often a championship goes to its best pair."""
    able = [each for each in lab.settings if each.side != bundled(WEAK) or lab.lineup.own_policy]
    duels = lab.run({each: _duel(each.rules, *_ordered(lab, each)) for each in able}, MINOR)
    slipping = {each: each.table(each.side, with_settings(each.side, slip=_SLIP)) for each in lab.settings}
    alike = lab.run({each: Experiment((each.table(),), wins, duplicate=False) for each in lab.settings}, MINOR)
    figures = {
        **lab.named("better_side_wins", {each: _won(sample) for each, sample in duels.items()}),
        **lab.named("same_cards_win", {each: _same_cards_win(sample) for each, sample in duels.items()}),
        **lab.named("slips_cost", lab.duels(slipping, MINOR)),
        **lab.named("mano_wins", {each: _won(sample) for each, sample in alike.items()}),
        "step": [each.name for each in _ordered(lab, lab.lead)],
    }
    best, tables = default_policy(lab.lead.rules, quiet=True), [lab.lead.rules.replace(players=n) for n in (4, 2)]
    steps = [(WEAK, f"{WEAK}:slip={_SLIP}"), ("primer", WEAK), (STRONG, WEAK), (best, STRONG)][: 3 + (best == BEST)]
    both = {step: tuple(Table(rules, (bundled(step[0]), bundled(step[1]))) for rules in tables) for step in steps}
    figures["steps"] = []
    for step, sample in lab.run({step: Experiment(both[step], wins) for step in steps}, MINOR).items():
        four, two = sample.rate("won_0"), sample.rate("won_1")
        gap = (two - four).estimate(len(steps))
        shows_more = 2 if gap.low > 0 else 4 if gap.high < 0 else None
        figures["steps"].append({"who": step, "won": [four.estimate(), two.estimate()], "shows_more": shows_more})
    games = lab.size([Table(lab.lead.rules, (bundled(BEST),) * 2)], DETAIL / 8)
    asked = {"rules": lab.lead.rules, "games": games, "seed": lab.seed, "jobs": lab.workers["jobs"]}
    if not lab.is_draft:
        formats = guinote.event(pairs=_PAIRS, format="knockout,league", unit="game,coto", **asked).formats
        figures["events"] = {
            f"{each.format}_{each.unit}": {"won": each.best_wins, "games": each.games} for each in formats
        }
    return figures


def _ordered(lab: Lab, setting: Setting) -> tuple[Side, Side]:
    """A side and its usual rival, the better first."""
    player, rival = setting.side, bundled("greedy" if setting.side.hash == bundled(WEAK).hash else WEAK)
    if lab.lineup.own_policy and lab.one(_duel(lab.lead.rules, player, rival), DETAIL).rate("won").value < 0.5:
        return rival, player
    return player, rival


def _same_cards_win(duel: Sample) -> Estimate:
    """The share of duplicate pairs that the sides split, so that the same cards won whoever held them."""
    won = duel.names.index("won")
    # A pair's wins t are 0, 1 or 2, and t * (2 - t) picks out the 1.
    return proportion(2 * duel.total("won") - duel.products[won, won], duel.shuffles)


def house_rules(lab: Lab) -> Figures:
    """Each option changed alone, as `what-if` answers it. master answers for those that it has learnt."""
    own, lead = lab.lineup.own_policy, lab.lead
    groups: dict[Side, dict[str, Rules]] = {}
    for name, value in _changes(lead):
        rules = lead.rules.replace(**{name: value})
        side = lead.side if own else bundled(STRONG if lab.is_draft else default_policy(lead.rules, rules, quiet=True))
        groups.setdefault(side, {})[f"{name}={written(value)}"] = rules
    arms: dict[str, Any] = {}
    for side, changed in groups.items():
        asked: dict[str, Any] = {
            "rules": lead.rules,
            "games": lab.size([lead.table(side, side)], DETAIL / 2),
            "seed": lab.seed,
        }
        found = guinote.what_if({"rules": [*changed.values()]}, policy=side, **asked, **lab.workers)
        arms |= dict(zip(changed, found.arms[1:], strict=True))
    return {
        **{f"edge_change/{name}": arm.changes["edge"] for name, arm in arms.items()},
        "arms": {name: {"rewards": arm.rewards, "vueltas": arm.changes["vueltas"]} for name, arm in arms.items()},
    }


def _changes(setting: Setting) -> Iterator[tuple[str, Value]]:
    for name, option in OPTIONS.items():
        values = getattr(option.values, "choices", ()) or (getattr(Rules(), name), *_TRIED.get(name, ()))
        # The figures only call two cards by each other's names.
        if name != "figures" and not (name == "players" and len(setting.side.policies) > 1):
            yield from ((name, value) for value in values if value != getattr(setting.rules, name))


def ladder(lab: Lab) -> Figures:
    """Each bundled policy against the one that it is meant to beat. The slow ones play only at the first table."""
    figures, steps = Figures(), []
    own = [(STRONG, lab.lineup.own_policy)] if lab.lineup.own_policy else []
    for worse, better in [*_MEANT_TO_BEAT, *own]:
        side = lab.lead.side if better == lab.lineup.own_policy else bundled(better)
        is_slow = Table(lab.lead.rules, (side, bundled(worse))).slow
        if better == "champion" and lab.is_draft:
            continue
        tables = lab.lineup.tables[: 1 if is_slow or lab.is_draft else None]
        found = lab.run({rules: _duel(rules, side, bundled(worse)) for rules in tables}, DETAIL)
        figures |= {f"wins_against_{worse}/{Setting(rules, side).key}": _won(each) for rules, each in found.items()}
        steps.append(
            {
                "better": side.name if better == lab.lineup.own_policy else better,
                "worse": worse,
                "won": _won(found[lab.lead.rules]),
            }
        )
    return figures | {"steps": steps}
