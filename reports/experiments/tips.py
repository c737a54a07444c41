"""The chapters' tips, surveys and facts (see `chapters/claims.toml`), measured as `spot` and `measure` would."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import guinote
from guinote.analysis.commands.questions.spot_samples import Outcomes, SpotSample, spot_samples
from guinote.analysis.request import command_of
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy
from guinote.engine.queries.spots import Spot, spot_of
from guinote.reports import chapters
from guinote.reports.experiments.lab import BEST, WEAK, Figures, Lab, Setting, bundled
from guinote.reports.experiments.variants import has_net

DO, INSTEAD = range(2)
DEALS = {"first_deal": 0, "vueltas": 1}  # the groups of a spot
LEARNERS = (WEAK, "primer")
SECOND = "master-b"  # a four-player net, briefly trained from another seed

# Shares of the run's games: the most that a spot is looked for in, and the turns that a tip aims to play out.
_RAREST, _TURNS = 1 / 3, 1 / 18
_CHECK = 1 / 3  # of those, for a cell of a survey or a second opinion
_CHEAP = 3  # times as many games, where no net plays
_FACT = 1 / 32
_PILOT, _BUSIEST, _HALVINGS = 400, 2.5, 6  # games; turns a game that are played out
_FEWEST = 30  # turns played out, for a figure to be shown


class Question(NamedTuple):
    setting: Setting
    spot: Spot
    part: float = 1  # of the usual turns


class Priced(NamedTuple):
    """What the book keeps of a question, which leaves out the spots themselves."""

    whole: Outcomes
    deals: dict[str, Outcomes]
    exceptions: list[tuple[str, Outcomes]]

    @classmethod
    def of(cls, sample: SpotSample) -> "Priced":
        deals = {deal: sample.outcomes(group) for deal, group in DEALS.items()}
        return cls(sample.outcomes(), deals, sample.exceptions())


def figures_of(report: str, lab: Lab) -> Figures:
    """The spots of all the run's reports are found in the same games, which are then not played again."""
    entry, decider = chapters.claims().get(report, {}), lab.lineup.decider
    if mine := list(_questions(report, lab)):
        price(lab, [*mine, *(question for name in lab.wanted for question in _questions(name, lab))])
    figures: Figures = {}
    for name in chapters.tip_names(report):
        opinions = _opinions(name, lab)
        if (question := opinions.pop("gain", None)) and (tip := described(lab, question)):
            others = {who: gain for who, each in opinions.items() if (gain := gain_of(lab, each))}
            tip |= {"learners": {who: others.pop(who) for who in LEARNERS if who in others}, **others}
            figures.setdefault("tips", {})[name] = tip
            figures |= {name: tip["gain"], **{f"{name}/{deal}": tip[deal] for deal in DEALS if deal in tip}}
    if survey := _survey(report, lab):
        figures["survey"] = {}
        for (row, column), question in survey.items():
            if gain := gain_of(lab, question):
                figures["survey"].setdefault(row, {})[column] = gain
    for name, fact in entry.get("facts", {}).items():
        asked: dict[str, Any] = {
            "when": _spelled(fact["when"]),
            "games": lab.size([decider.table()], _FACT),
            "seed": lab.seed,
        }
        if mean := guinote.measure(fact["expr"], policy=decider.side, rules=decider.rules, **asked, **lab.workers).mean:
            figures[name] = mean
    return figures


def _spelled(expression: str) -> str:
    return expression.format(**chapters.claims()["words"])


def _spot(entry: Mapping[str, Any], *narrower: str) -> Spot:
    choices = [_spelled(entry[key]) for key in ("do", "instead") if key in entry]
    return spot_of(" and ".join([_spelled(entry["when"]), *narrower]), choices, declare=entry.get("declare"))


@cache
def _second_net() -> Side:
    return Side((Policy.from_toml(f'net = "{SECOND}"', SECOND),))


def _opinions(name: str, lab: Lab) -> dict[str, Question]:
    """Who is asked about a tip: the book's player for its "gain", and those who may refute it."""
    entry, decider = chapters.tips()[name], lab.lineup.decider
    spot, rules = _spot(entry), decider.rules.replace(players=entry.get("players", decider.rules.players))
    if rules.players == 2 and len(decider.side.policies) > 1:
        return {}
    asked, check = {"gain": Question(Setting(rules, decider.side), spot)}, spot.unsearched()
    if "beside" in entry:
        asked["beside"] = Question(Setting(rules.replace(players=entry["beside"]), decider.side), check, _CHECK)
    if entry.get("expect") != "same":
        asked |= {who: Question(Setting(rules, bundled(who)), check, 1 / 2) for who in LEARNERS}
        if decider.side == bundled(BEST) and rules == Rules.preset("aragon"):
            asked["second"] = Question(Setting(rules, _second_net()), check, _CHECK)
    return asked


def _survey(report: str, lab: Lab) -> dict[tuple[str, str], Question]:
    entry = chapters.claims().get(report, {}).get("survey", {})
    return {
        (row, column): Question(lab.lineup.decider, _spot(entry, across, down).unsearched(), _CHECK)
        for row, across in entry.get("rows", {}).items()
        for column, down in entry.get("columns", {"": "true"}).items()
    }


def _questions(report: str, lab: Lab) -> Iterator[Question]:
    yield from _survey(report, lab).values()
    for name in chapters.tip_names(report):
        yield from _opinions(name, lab).values()


def price(lab: Lab, questions: Iterable[Question]) -> None:
    """Play out those not yet priced. A common spot needs fewer games, to be played out about as many times."""
    new = [question for question in dict.fromkeys(questions) if question not in lab.kept]
    for setting in dict.fromkeys(question.setting for question in new):
        table, here = setting.table(), [question for question in new if question.setting == setting]
        most = lab.size([table], _RAREST * (max(each.part for each in here) if has_net(setting.side) else _CHEAP))
        sizes = [max(lab.size([table], _RAREST * each.part) // 4, 1) for each in here]
        if not lab.is_draft:  # in which the pilot would cost more than it saves
            pilot = spot_samples(table, [each.spot.unsearched() for each in here], _PILOT, lab.seed, lab.runner)
            turns = (most * min(sample.outcomes().arises.value, _BUSIEST) for sample in pilot)
            spare = (found / lab.size([table], _TURNS * each.part) for found, each in zip(turns, here, strict=True))
            sizes = [max(most >> min(int(math.log2(max(times, 1))), _HALVINGS), 1) for times in spare]
        for games in dict.fromkeys(sizes):
            batch = [question for question, size in zip(here, sizes, strict=True) if size == games]
            spots = [each.spot for each in batch]
            priced = map(Priced.of, spot_samples(table, spots, games, lab.seed, lab.runner, lab.label))
            lab.kept.update(zip(batch, priced, strict=True))


def _gain(outcomes: Outcomes) -> Estimate | None:
    return outcomes.gain(DO, INSTEAD).estimate() if outcomes.played >= _FEWEST else None


def gain_of(lab: Lab, question: Question) -> Estimate | None:
    """What its first choice gains each time, if it came up often enough to say."""
    return _gain(lab.kept[question].whole)


def described(lab: Lab, question: Question) -> Figures:
    """A priced question's gain, in all and in each deal; its exceptions; and the command that asks it."""
    (whole, deals, exceptions), spot = lab.kept[question], question.spot
    if not (gain := gain_of(lab, question)):
        return {}
    asked = {"when": str(spot.when), "choices": [*map(str, spot.choices)], "declare": spot.declare}
    policy = lab.lineup.own_policy if question.setting.side == lab.lead.side else ""
    table = {"policy": policy or question.setting.side, "rules": question.setting.rules}
    return {
        "gain": gain,
        **{deal: found for deal, outcomes in deals.items() if (found := _gain(outcomes))},
        "arises": whole.arises.estimate(),
        "exceptions": [{"when": when, "gain": _gain(outcomes)} for when, outcomes in exceptions],
        "command": command_of(guinote.spot).line({**asked, **table, "games": whole.sample.games, "seed": lab.seed}),
    }
