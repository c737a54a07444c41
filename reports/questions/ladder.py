"""How strong are the bundled policies? A round robin for those that play by rules, and short duels for the slow."""

from dataclasses import dataclass
from itertools import pairwise

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.experiments.ratings import cross_table, ratings, round_robin
from guinote.analysis.experiments.skill import carried, rating_gap
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side
from guinote.reports.render import figures
from guinote.reports.render.page import Cell, Code, Grouped, Page, Section, Sheet, Term
from guinote.reports.render.voice import Voice, trend
from guinote.reports.study.grid import STRONG, WEAK, Setting
from guinote.reports.study.lab import DETAIL, DUEL, Study
from guinote.reports.study.rungs import LADDER, SEARCH_SHARE, Step, duel, first_tables, rule_rungs, rung
from guinote.reports.study.variants import plays_by_rules

PLACE = 8


@dataclass(frozen=True)
class _Standings:
    """How often each side beats each other one that it met, and its rating beside the strong policy's."""

    wins: dict[Step, Estimate]
    ratings: dict[Side, Estimate]


def write(study: Study) -> Page:
    """The report."""
    grid, bundled = study.grid, list(map(rung, LADDER))
    own = [each for each in grid.sides if each not in bundled]
    found = {rules: _standings(study, rules, own) for rules in grid.tables}
    lead = found[grid.lead.rules]
    ranked = sorted(lead.ratings, key=lambda each: -lead.ratings[each].value)
    weak, strong, search = rung(WEAK), rung(STRONG), rung("search")
    steps = {
        (rules, step): each.wins[step]
        for rules, each in found.items()
        for step in pairwise(reversed(bundled))
        if step in each.wins
    }
    doubts = {case: way for case, won in steps.items() if (way := trend(won, 0.5, matters=0)) != "up"}
    say = study.say.within("ratings", best=ranked[0], worst=ranked[-1], strong=strong, weak=weak, table=grid.lead.rules)
    order = "sure" if not doubts else "broken" if "down" in doubts.values() else "unsure"
    first = [say("own", side=each, won=lead.wins[each, strong]) for each in own] or [say("order", order)]
    rows = {each: {rules: found[rules].ratings[each] for rules in first_tables(study)} for each in ranked}
    return Page(
        answer=" ".join([*first, say("answer", won=lead.wins[strong, weak], search=lead.wins[search, strong])]),
        chart=figures.forest(say, rows, "signed_count"),
        glance=figures.forest(say, figures.alone({each: lead.ratings[each] for each in ranked}), "signed_count"),
        opening=[
            _ratings(say, {grid.lead.rules: lead}),
            say("text"),
            tuple(
                say("doubt", "down" if way == "down" else "unclear", better=better, worse=worse, table=rules)
                for (rules, (better, worse)), way in doubts.items()
            ),
            figures.folded(say, _ratings(say, found)) if len(found) > 1 else "",
        ],
        sections=[_cross_tables(study, found, ranked), _who(study, bundled), _cost(study, [*bundled, *own])],
        method=[study.say("method"), study.say("limits")],
        headlines={
            f"wins_against_{worse.name}/{Setting(rules, better).key}": won
            for (rules, (better, worse)), won in steps.items()
        },
    )


def _standings(study: Study, rules: Rules, own: list[Side]) -> _Standings:
    fast = [*rule_rungs(), *filter(plays_by_rules, own)]
    strong, search, oracle = rung(STRONG), rung("search"), rung("oracle")
    sample = study.one(round_robin(rules, fast))
    wins = {(fast[a], fast[b]): rate.estimate() for (a, b), rate in cross_table(sample, len(fast)).items()}
    rated = dict(zip(fast, ratings(sample, len(fast)), strict=True))
    gaps = {each: (rating - rated[strong]).estimate() for each, rating in rated.items()}
    gaps[strong] = Estimate(0, 0, 0)
    slow = {(each, strong): DUEL for each in own if each not in fast}
    if rules in first_tables(study):
        slow |= {(search, strong): SEARCH_SHARE, (oracle, strong): DETAIL}
    if rules == study.grid.lead.rules:
        slow[oracle, search] = DETAIL
    for (better, worse), share in slow.items():
        sample = study.one(duel(rules, (better, worse)), share)
        wins[better, worse] = sample.rate("won").estimate()
        wins[worse, better] = carried(wins[better, worse], lambda won: 1 - won)
        if worse == strong:
            gaps[better] = rating_gap(sample)
    return _Standings(wins, gaps)


def _ratings(say: Voice, found: dict[Rules, _Standings]) -> Sheet:
    strong = rung(STRONG)
    rows: list[list[Cell]] = [
        [Grouped(say.name(rules), say.name(each)), 0 if each == strong else rating, standings.wins.get((each, strong))]
        for rules, standings in found.items()
        for each, rating in sorted(standings.ratings.items(), key=lambda rated: -rated[1].value)
    ]
    return figures.sheet(say, {"policy": None, "rating": "signed_count", "wins": "rate"}, rows)


def _cross_tables(study: Study, found: dict[Rules, _Standings], ranked: list[Side]) -> Section:
    charts = []
    for rules in first_tables(study):
        wins = found[rules].wins
        say = study.say.within("cross", table=rules, won=wins[rung(STRONG), rung(WEAK)], strong=STRONG, weak=WEAK)
        cells = {row: {rival: wins[row, rival] for rival in ranked if (row, rival) in wins} for row in ranked}
        charts.append(figures.heat(say, cells, "size", reference=0.5))
    return figures.section(say, say("text"), *charts)


def _who(study: Study, bundled: list[Side]) -> Section:
    say = study.say.within("who")
    return figures.section(
        say, *(Term(say.name(each), [say(name)]) for name, each in zip(LADDER, bundled, strict=True))
    )


def _cost(study: Study, sides: list[Side]) -> Section:
    """A count, since a time would differ from one run to the next."""
    lead, say = study.grid.lead, study.say.within("cost")
    tricks = study.one(Experiment((lead.table(),), _length, duplicate=False), DETAIL).mean("tricks").value
    deals = tricks * lead.rules.players / len(DECK)
    rows: list[list[Cell]] = []
    for each in sides:
        player = player_of(each.policies[0])
        if (weighed := player.cards_weighed(lead.rules)) is not None:
            cards, rules = deals * weighed, len(player.strategy.plays)
            rows.append([say.name(each), rules, float(f"{cards:.2g}"), float(f"{cards * rules:.2g}")])
    columns = {"policy": None, "rules": "count", "cards": "count", "checks": "count"}
    return figures.section(
        say, say("text"), figures.sheet(say, columns, rows), say("speed"), Code("guinote compare search expert --json")
    )


def _length(games: Games) -> Measures:
    return {"tricks": games["tricks"]}
