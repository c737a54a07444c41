"""A table of decisions: a row for each, which opens on its detail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from guinote.analysis.output.charts import Forest
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.decisions import wording
from guinote.reports.decisions.definition import AGAINST, DEALS, FOLLOW, Decision
from guinote.reports.decisions.examples import Scene, scene_of
from guinote.reports.decisions.pricing import ASIDE, BETTER, Price, Ruling, decider, prices, second_master
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Fold, Habit, Page, Sheet
from guinote.reports.render.voice import MATTERS, Voice
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import Study
from guinote.reports.study.repeating import command, spot_words
from guinote.reports.study.variants import has_net

CHARTED = 5
KEYS = {"first": "first_deal", "vueltas": "vueltas"}  # in JSON
COLUMNS = {"first": "gain", "vueltas": "gain", "arises": "fine", "a_game": "gain"}


@dataclass(frozen=True, eq=False)
class Row:
    """A decision under its `title`. `price` is None where the rules leave no room for it."""

    decision: Decision
    title: str
    price: Price | None
    elsewhere: Sequence[Price] = ()
    second: Price | None = None  # by a net trained from another seed

    @property
    def rulings(self) -> list[Ruling]:
        return self.price.rulings if self.price else []

    @property
    def arises(self) -> bool:
        return bool(self.price and self.price.arises().value)

    @property
    def weight(self) -> float:
        """What is at stake in a game, whichever way each deal goes."""
        parts = (self.price.a_game(deal) for deal in DEALS if self.price)
        return sum(abs(part.value) for part in parts if part)

    def verdict(self, say: Voice) -> str:
        verdicts = {ruling.deal: say("verdicts", ruling.verdict) for ruling in self.rulings}
        if not verdicts:
            return say("verdicts", "undecided" if self.arises else "inapplicable")
        if len(verdicts) > 1:
            return say("by_deal.apart", **verdicts)
        [(deal, verdict)] = verdicts.items()
        return say(f"by_deal.{deal}", verdict=verdict) if deal else verdict

    def cells(self) -> list[Cell]:
        """Under `COLUMNS`."""
        if not self.price:
            return [None] * len(COLUMNS)
        return [*map(self.price.gain, DEALS), self.price.arises(), self.price.a_game()]


def rows_of(study: Study, decisions: Sequence[Decision]) -> dict[Decision, Row]:
    """Each decision for the lead and, unless the run is quick, for other players and rules. They have no titles yet."""
    grid, lead = study.grid, decider(study.grid)
    found, shared = prices(study, decisions, lead), [each for each in decisions if not each.baseline]
    others = [each for each in grid.around if (each.rules == lead.rules) != (each.side == lead.side)]
    others = [] if study.quick or lead != grid.lead else others
    elsewhere = [prices(study, shared, each, ASIDE / 4 if has_net(each.side) else ASIDE) for each in others]
    second = second_master() if not grid.own_policy and lead.rules.players == 4 else None
    again = prices(study, shared, Setting(lead.rules, second), 1 if study.quick else ASIDE) if second else {}
    return {
        each: Row(each, "", found.get(each), [some[each] for some in elsewhere if each in some], again.get(each))
        for each in decisions
    }


def advice_rows(study: Study, decisions: Sequence[Decision]) -> list[Row]:
    """The rows of a chapter, each under the advice that it tests."""
    applying = [each for each in decisions if each.applies(study.grid.lead.rules)]
    return [
        Row(each, wording.advice(study.say, each), row.price, row.elsewhere, row.second)
        for each, row in rows_of(study, applying).items()
    ]


def table(study: Study, rows: Sequence[Row]) -> list[Block]:
    """The table of a chapter, with how to read it."""
    say = study.say.within("decisions", setting=decider(study.grid))
    cells = [[row.title, row.verdict(say), *row.cells()] for row in rows]
    folds = [
        Fold(row.title, [wording.reading(say, row.decision), *detail(study, row)], row.decision.anchor) for row in rows
    ]
    sheet = figures.sheet(say, {"advice": None, "verdict": None, **COLUMNS}, cells, folds)
    return [say("key"), sheet, second_opinion(say, rows)] if rows else []


def chapter_page(study: Study, rows: Sequence[Row], *opening: Block, answer: str = "") -> Page:
    """A report that is one table of decisions. Its `answer` is by default the two that matter most."""
    say = study.say.within("decisions")
    return Page(
        answer=answer or " ".join(chief_advice(say, rows)) or say("nothing_sure"),
        chart=forest(say, rows),
        opening=[*opening, *table(study, rows)],
        method=[study.say("method"), say("how")],
        headlines={
            f"{row.decision.anchor}{suffix}": gain
            for row in rows
            for deal, suffix in (("", ""), *((deal, f"/{key}") for deal, key in KEYS.items()))
            if row.price and (gain := row.price.gain(deal))
        },
        habits=list(habits(say, rows)),
    )


def chief_advice(say: Voice, rows: Sequence[Row]) -> Iterator[str]:
    """The sure ruling that a game turns on most, and one from another row, if possible going the other way."""
    sure = [(row.price, each) for row in rows for each in row.rulings if row.price and each.verdict in BETTER]
    sure.sort(key=lambda found: -abs(found[1].gain.value) * found[0].arises(found[1].deal).value)
    others = [found for found in sure if found[0] is not sure[0][0]]
    others.sort(key=lambda found: found[1].verdict == sure[0][1].verdict)
    for price, ruling in (*sure[:1], *others[:1]):
        decision, choice, (first, before) = price.decision, BETTER[ruling.verdict], sure[0]
        told = wording.advice(say, decision, choice, ruling.deal)
        if price is not first and (decision.name, ruling.deal) == (first.decision.name, before.deal):
            told = wording.other_case(say, decision, choice)
        yield say("chief", advice=told, gain=ruling.gain)


def forest(say: Voice, rows: Sequence[Row]) -> Forest | None:
    """The few that matter most, by deal."""
    drawn: dict[str, dict[str, Estimate]] = {}
    for row in sorted(rows, key=lambda row: -row.weight)[:CHARTED]:
        gains = {say(f"columns.{deal}"): gain for deal in DEALS if row.price and (gain := row.price.gain(deal))}
        label = row.title.removesuffix(".")
        while label in drawn:  # two files may make the same claim
            label += " "
        drawn |= {label: gains} if gains else {}
    return figures.forest(say, drawn, "gain", band=MATTERS) if drawn else None


def detail(study: Study, row: Row) -> list[Block]:
    """An example, how far the finding carries, and the command that repeats it."""
    if not (price := row.price):
        return []
    say, setting = study.say.within("decisions"), price.setting
    policy = row.decision.baseline[1] if row.decision.baseline else setting.side.name
    if setting.side in study.grid.sides and not row.decision.baseline:
        policy = study.grid.own_policy or policy
    words = [*spot_words(row.decision.spot), "--policy", policy]
    return [
        say("chosen", side=setting.side, share=price.chosen(FOLLOW)) if row.rulings else "",
        *_example(say, price, study.seed()),
        *_carries(say, row),
        command(words, setting.rules, price.sample.tally.games, study.seed()),
    ]


def second_opinion(say: Voice, rows: Sequence[Row]) -> str:
    """Where a net trained from another seed puts a sure verdict on the other side of zero."""
    checked = [
        (row, ruling, gain)
        for row in rows
        for ruling in row.rulings
        if ruling.verdict in BETTER and row.decision.expect == "better"
        if row.second and (gain := row.second.gain(ruling.deal))
    ]
    doubts = [
        say("doubt", ruling.deal or "both", title=row.title.removesuffix("."), gain=gain)
        for row, ruling, gain in checked
        if gain.value * ruling.gain.value <= 0
    ]
    return say("second", "differs" if doubts else "agrees", doubts="; ".join(doubts)) if checked else ""


def habits(say: Voice, rows: Sequence[Row]) -> Iterator[Habit]:
    """The better choice of each sure ruling that a policy could make."""
    for row in rows:
        decision = row.decision
        if decision.expect == "better" and not decision.spot.declare and not decision.spot.hindsight:
            for deal, verdict, _ in row.rulings:
                if (choice := BETTER.get(verdict)) is not None:
                    name = "-".join(filter(None, [decision.anchor, deal, "" if choice == FOLLOW else "not"]))
                    told = wording.advice(say, decision, choice, deal)
                    yield Habit(told, name, decision.fragment(choice, deal), decision.anchor)


def scene_blocks(say: Voice, scene: Scene) -> list[Block]:
    """What the player saw."""
    say = say.within("scene", trick=scene.trick, ours=scene.score[0], theirs=scene.score[1], trumps=scene.trumps)
    stage = (say("stage", "stock"), scene.pinta) if scene.pinta.cards else (say("stage", "arrastre"),)
    return [
        (say("deal", "vueltas" if scene.vueltas else "first"), *stage),
        (say("table"), scene.table) if scene.table.cards else say("leading"),
        (say("hand"), scene.hand),
    ]


def _example(say: Voice, price: Price, seed: int) -> list[Block]:
    if price.decision.spot.declare or not price.sample.examples:
        return []
    table = price.setting.table()
    scenes = [scene_of(example, table, seed) for example in price.sample.examples]
    scene, cards = min(scenes, key=lambda found: max(found[0].score) >= table.rules.target)  # one still to be won
    return [*scene_blocks(say, scene), (say("following"), cards[FOLLOW], say("otherwise"), cards[AGAINST])]


def _carries(say: Voice, row: Row) -> list[Sheet]:
    others = [*row.elsewhere, *([row.second] if row.second else [])]
    cells = [[say.name(each.setting), *map(each.gain, DEALS)] for each in others if each.gain()]
    return [figures.sheet(say.within("carries"), {"setting": None} | dict.fromkeys(DEALS, "gain"), cells)] * bool(cells)
