"""Which sayings are true? Each is a spot, or two policies, set against the best reasonable alternative."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from guinote.analysis.output.charts import Forest
from guinote.analysis.stats.estimates import Estimate
from guinote.reports.decisions import rows, wording
from guinote.reports.decisions.examples import turning_point
from guinote.reports.decisions.pricing import decider
from guinote.reports.maxims.definition import ARMS, Maxim, bundled_paths, read_maxims
from guinote.reports.maxims.verdicts import SETTLED, Trial, trials
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Code, Fold, Grouped, Link, Page, Sheet
from guinote.reports.render.setting_names import where
from guinote.reports.render.voice import MATTERS, Voice, trend
from guinote.reports.study.lab import Study
from guinote.reports.study.repeating import command

PLACE = 4
SWITCHES = True
ORDER = ("true", "turns", "false", "partly", "small", "undecided", "inapplicable")


@dataclass(frozen=True, eq=False)
class _Saying:
    """A maxim as the page tells it. One that is a spot has its `row`; `trials` has the headline first."""

    maxim: Maxim
    say: Voice
    claim: str
    row: rows.Row | None
    trials: Sequence[Trial]

    @property
    def kind(self) -> str:
        """One of `ORDER`. A saying `turns` if it is true in one deal and false in the other."""
        if not self.row:
            return self.trials[0].verdict if self.trials else "inapplicable"
        verdicts = {ruling.verdict for ruling in self.row.rulings}
        if not verdicts:
            return "undecided" if self.row.arises else "inapplicable"
        sure = verdicts & {"true", "false"}
        if len(verdicts) == 1 and not (sure and self.row.rulings[0].deal):
            return verdicts.pop()
        return "turns" if len(sure) == 2 else "partly" if sure else "undecided"

    @property
    def verdict(self) -> str:
        return self.row.verdict(self.say) if self.row else self.say("verdicts", self.kind)

    @property
    def weight(self) -> float:
        return self.row.weight if self.row else abs(self.trials[0].gain.value) if self.trials else 0


def check(study: Study) -> None:
    """Refuse a faulty file of the user's."""
    read_maxims(study.files, study.grid.sides)


def write(study: Study) -> Page:
    """The report."""
    maxims = read_maxims([*(bundled_paths() if study.name in study.wanted else []), *study.files], study.grid.sides)
    found = trials(study, maxims)
    priced = rows.rows_of(study, [maxim.decision for maxim in maxims if maxim.decision])
    sayings = []
    for maxim in maxims:
        claim = study.say(f"claims.{maxim.name}") if maxim.bundled else maxim.claim
        row = replace(priced[maxim.decision], title=claim) if maxim.decision else None
        voice = study.say.within("saying", claim=claim, quote=claim.removesuffix("."))
        sayings.append(_Saying(maxim, voice, claim, row, found[maxim]))
    sayings = [
        each for each in sayings if not each.maxim.bundled or each.maxim.applies(study.grid.lead.rules)
    ] or sayings
    sayings.sort(key=lambda saying: (saying.maxim.bundled, ORDER.index(saying.kind), -saying.weight))
    spots = [saying.row for saying in sayings if saying.row]
    say = study.say.within("decisions", setting=decider(study.grid))
    return Page(
        answer=" ".join(_answer(study.say.within("all"), sayings)),
        chart=rows.forest(say, spots) or _forest(study.say.within("all"), sayings),
        opening=[say("key") if spots else "", _overview(study, sayings), rows.second_opinion(say, spots)],
        method=[*([say("how")] if spots else []), study.say("method"), Code("guinote report mine.toml")],
        headlines={maxim.name: some[0].gain for maxim, some in found.items() if some},
        files={_file(maxim): maxim.text for maxim in maxims if maxim.bundled and not maxim.decision},
        habits=list(rows.habits(say, [each.row for each in sayings if each.row and each.maxim.bundled])),
    )


def _answer(say: Voice, sayings: Sequence[_Saying]) -> Iterator[str]:
    if len(sayings) == 1:
        yield sayings[0].say("answer", verdict=sayings[0].verdict)
        yield from _findings(sayings[0])
        return
    kinds = Counter(saying.kind for saying in sayings)
    counts = [
        say(f"counts.{kind}", "many" if count > 1 else "one", count=count) for kind in ORDER if (count := kinds[kind])
    ]
    yield say("answer", total=len(sayings), counts="; ".join(counts))
    for kind in ("turns", "false"):
        if judged := [each for each in sayings if each.kind == kind and each.maxim.expect == "better"]:
            most = max(judged, key=lambda saying: saying.weight)
            yield most.say("answer", verdict=most.verdict)


def _findings(saying: _Saying) -> Iterator[str]:
    say, row = saying.say, saying.row
    if saying.kind == "inapplicable":
        yield say(
            "finding", ("never" if row.price else "ruled_out") if row else "alike" if saying.trials else "ruled_out"
        )
    elif row:
        yield from (say("each_time", ruling.deal or "both", gain=ruling.gain) for ruling in row.rulings)
        yield from [] if row.rulings else [say("finding", "rare")]
    else:
        yield say("finding", trend(saying.trials[0].gain), gain=saying.trials[0].gain)


def _forest(say: Voice, sayings: Sequence[_Saying]) -> Forest | None:
    gains: dict[str, Estimate] = {}
    for saying in sayings:
        label = saying.say("label", verdict=saying.verdict)
        while label in gains:  # two files may make the same claim
            label += " "
        gains |= {label: saying.trials[0].gain} if saying.trials else {}
    return figures.forest(say, figures.alone(gains), "gain", band=MATTERS) if gains else None


def _overview(study: Study, sayings: Sequence[_Saying]) -> Sheet:
    """Of a spot's columns, a maxim of two policies has only the last."""
    width = len(rows.COLUMNS) if any(saying.row for saying in sayings) else 1
    cells: list[list[Cell]] = []
    for saying in sayings:
        whole: list[Cell] = [*[None] * (width - 1), saying.trials[0].gain if saying.trials else None]
        cells.append([saying.claim, saying.verdict, *(saying.row.cells() if saying.row else whole)])
    columns = {"saying": None, "verdict": None} | dict(list(rows.COLUMNS.items())[-width:])
    details = [Fold(saying.claim, _detail(study, saying), saying.maxim.name) for saying in sayings]
    return figures.sheet(study.say.within("decisions"), columns, cells, details)


def _detail(study: Study, saying: _Saying) -> list[Block]:
    say, maxim, row = saying.say, saying.maxim, saying.row
    origin = say("origins", maxim.origin) if maxim.bundled else maxim.origin
    ending: list[Block] = [say("origin", origin=origin) if origin else ""]
    if row and row.rulings:
        always = (
            say("always", gain=trial.gain)
            for trial in saying.trials
            if row.price and trial.setting == row.price.setting
        )
        return [wording.reading(say, row.decision) if maxim.bundled else "", *always, *rows.detail(study, row), *ending]
    blocks: list[Block] = [(*_findings(saying), *([] if row else _elsewhere(saying)))]
    if row:
        return [*blocks, *rows.detail(study, row), *ending]
    if saying.trials:
        first = saying.trials[0]
        blocks += [
            say("arms", setting=first.setting, follow=first.follow, against=first.against, differs=first.differs),
            *_game(study, saying),
            _by_setting(saying) if len(saying.trials) > 1 else "",
        ]
    return [*blocks, Code(maxim.text), *_repeated(study, saying), *ending]


def _repeated(study: Study, saying: _Saying) -> list[Block]:
    """The page's own command repeats a file of the user's. A bundled one is saved beside the page."""
    if not (saying.maxim.bundled and saying.trials):
        return []
    policy = ["--policy", study.grid.own_policy] if study.grid.own_policy else []
    words, rules = ["report", _file(saying.maxim), *policy, "--out", "again"], saying.trials[0].setting.rules
    return [Link(_file(saying.maxim), _file(saying.maxim)), command(words, rules, study.laboratory.games, study.seed())]


def _file(maxim: Maxim) -> str:
    return f"maxims-{maxim.name}.toml"


def _elsewhere(saying: _Saying) -> Iterator[str]:
    """The settings in which the verdict is surely another."""
    settings = [trial.setting for trial in saying.trials]
    for verdict in SETTLED:
        found = [trial.setting for trial in saying.trials if trial.verdict == verdict]
        if found and verdict != saying.kind:
            yield saying.say("elsewhere", verdict, where=where(saying.say, found, settings))


def _by_setting(saying: _Saying) -> Sheet:
    say = saying.say
    cells: list[list[Cell]] = [
        [
            Grouped(
                say.name(each.setting.rules), say("row", side=each.setting.side, verdict=say("verdicts", each.verdict))
            ),
            each.gain,
            each.differs,
        ]
        for each in saying.trials
    ]
    return figures.sheet(say, {"setting": None, "gain": "gain", "differs": "rate"}, cells)


def _game(study: Study, saying: _Saying) -> list[Block]:
    """A game won by the arm that wins more of them, and lost by the other."""
    first = saying.trials[0]
    better, worse = ARMS if first.gain.value >= 0 else reversed(ARMS)
    turn = turning_point(first.tables[better], first.tables[worse], study.seed())
    if not turn:
        return []
    lines, say = {better: turn.won, worse: turn.lost}, saying.say.within("game", game=turn.game)
    endings = {
        arm: say("ending", "won" if line is turn.won else "lost", ours=line.score[0], theirs=line.score[1])
        for arm, line in lines.items()
    }
    cells: list[list[Cell]] = [
        [str(trick), *(lines[arm].tricks.get(trick) for arm in ARMS)] for trick in turn.won.tricks | turn.lost.tricks
    ]
    blocks: list[Block] = [
        *rows.scene_blocks(say, turn.scene),
        *((say("choice", arm), lines[arm].card, endings[arm]) for arm in ARMS),
        figures.sheet(say, {"trick": None, "follow": None, "against": None}, cells),
    ]
    return [Fold(say("heading"), blocks, f"{saying.maxim.name}-game")]
