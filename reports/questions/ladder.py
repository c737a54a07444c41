"""How strong are the bundled policies? A round robin for the rule lists, and short duels for the slower."""

import math
from dataclasses import dataclass
from itertools import pairwise

from guinote.analysis.experiments.ratings import cross_table, ratings, round_robin
from guinote.analysis.experiments.skill import carried, rating_gap
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Grouped, Page, Section, Sheet, Term
from guinote.reports.render.voice import Voice, trend
from guinote.reports.study.grid import BEST, STRONG, WEAK, Setting, bundled
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.rungs import RULE_LISTS, SEARCH_SHARE, Step, duel
from guinote.reports.study.variants import plays_by_rules

PLACE = 14
LADDER = (*RULE_LISTS, "search", BEST, "champion", "oracle")
MEANT_TO_BEAT = (*pairwise(RULE_LISTS), (STRONG, "search"), (STRONG, BEST), (BEST, "champion"), ("search", "oracle"))


@dataclass(frozen=True)
class _Standings:
    """How often each side beats each other one that it met, and its rating beside the strong policy's."""

    wins: dict[Step, Estimate]
    ratings: dict[Side, Estimate]


def write(study: Study) -> Page:
    """The report."""
    grid = study.grid
    own = [each for each in grid.sides if each not in map(bundled, LADDER)]
    found = {rules: _standings(study, rules, own) for rules in grid.tables}
    lead = found[grid.lead.rules]
    ranked = sorted(lead.ratings, key=lambda each: -lead.ratings[each].value)
    weak, strong, best, champion = map(bundled, (WEAK, STRONG, BEST, "champion"))
    steps = {
        (rules, step): each.wins[step]
        for rules, each in found.items()
        for step in ((bundled(better), bundled(worse)) for worse, better in MEANT_TO_BEAT)
        if step in each.wins
    }
    doubts = {case: way for case, won in steps.items() if (way := trend(won, 0.5, matters=0)) != "up"}
    say = study.say.within("ratings", best=ranked[0], worst=ranked[-1], strong=strong, weak=weak, table=grid.lead.rules)
    order = "sure" if not doubts else "broken" if "down" in doubts.values() else "unsure"
    first = [say("own", side=each, won=lead.wins[each, strong]) for each in own] or [say("order", order)]
    rows = {
        each: {rules: found[rules].ratings[each] for rules in grid.firsts if each in found[rules].ratings}
        for each in ranked
    }
    answer = [say("answer", expert=lead.wins[strong, weak], master=lead.wins[best, strong])]
    answer += (
        [say("champion", "placed" if won.excludes(0.5) else "unplaced", won=won)]
        if (won := lead.wins.get((champion, best)))
        else []
    )
    return Page(
        answer=" ".join([*answer, *first]),
        chart=figures.forest(say, rows, "signed_count"),
        opening=[
            _ratings(say, {grid.lead.rules: lead}),
            (say("text"), say("too_slow")) if study.quick else say("text"),
            tuple(
                say("doubt", "down" if way == "down" else "unclear", better=better, worse=worse, table=rules)
                for (rules, (better, worse)), way in doubts.items()
            ),
            figures.folded(say, _ratings(say, found)) if len(found) > 1 else "",
        ],
        sections=[_cross_tables(study, found, ranked), _who(study)],
        method=[study.say("method"), study.say("limits")],
        headlines={
            f"wins_against_{worse.name}/{Setting(rules, better).key}": won
            for (rules, (better, worse)), won in steps.items()
        },
    )


def _standings(study: Study, rules: Rules, own: list[Side]) -> _Standings:
    fast = [*map(bundled, RULE_LISTS), *filter(plays_by_rules, own)]
    strong, best, search, champion, oracle = map(bundled, (STRONG, BEST, "search", "champion", "oracle"))
    sample = study.one(round_robin(rules, fast))
    wins = {(fast[a], fast[b]): rate.estimate() for (a, b), rate in cross_table(sample, len(fast)).items()}
    rated = dict(zip(fast, ratings(sample, len(fast)), strict=True))
    gaps = {each: (rating - rated[strong]).estimate() for each, rating in rated.items()}
    gaps[strong] = Estimate(0, 0, 0)
    slow = {(each, strong): DUEL for each in own if each not in fast}
    slow[search, strong] = SEARCH_SHARE if rules in study.grid.firsts else DETAIL / 2
    if rules in study.grid.firsts or not study.quick:
        slow[best, strong] = DUEL if rules in study.grid.firsts else DETAIL
    if rules in study.grid.firsts:
        slow |= {(oracle, strong): DETAIL / 2, (best, bundled(WEAK)): DUEL}
    if rules in study.grid.firsts and not study.quick:
        slow[champion, best] = DUEL if rules == study.grid.lead.rules else DUEL / 2
    if rules.players == study.grid.lead.rules.players:
        slow[oracle, search] = DETAIL / 2
    for (better, worse), share in slow.items():
        sample = study.one(duel(rules, (better, worse)), share)
        wins[better, worse] = sample.rate("won").estimate()
        wins[worse, better] = carried(wins[better, worse], lambda won: 1 - won)
        if better not in gaps:
            gaps[better] = _above(gaps[worse], rating_gap(sample))
    return _Standings(wins, gaps)


def _above(rating: Estimate, gap: Estimate) -> Estimate:
    """The two come from different pairs of players, so their errors are taken as independent."""
    below, above = (
        math.hypot(getattr(rating, end) - rating.value, getattr(gap, end) - gap.value) for end in ("low", "high")
    )
    return Estimate(value := rating.value + gap.value, value - below, value + above)


def _ratings(say: Voice, found: dict[Rules, _Standings]) -> Sheet:
    strong = bundled(STRONG)
    rows: list[list[Cell]] = [
        [Grouped(say.name(rules), say.name(each)), 0 if each == strong else rating, standings.wins.get((each, strong))]
        for rules, standings in found.items()
        for each, rating in sorted(standings.ratings.items(), key=lambda rated: -rated[1].value)
    ]
    return figures.sheet(say, {"policy": None, "rating": "signed_count", "wins": "rate"}, rows)


def _cross_tables(study: Study, found: dict[Rules, _Standings], ranked: list[Side]) -> Section:
    charts = []
    for rules in study.grid.firsts:
        wins = found[rules].wins
        say = study.say.within("cross", table=rules, won=wins[bundled(BEST), bundled(WEAK)], strong=BEST, weak=WEAK)
        cells = {row: {rival: wins[row, rival] for rival in ranked if (row, rival) in wins} for row in ranked}
        charts.append(figures.heat(say, cells, "size", reference=0.5))
    return figures.section(say, say("text"), *charts)


def _who(study: Study) -> Section:
    say = study.say.within("who")
    return figures.section(say, *(Term(say.name(bundled(name)), [say(name)]) for name in LADDER))
