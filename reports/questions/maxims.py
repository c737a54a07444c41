"""Which sayings are true? Each is played against what a reasonable player would do instead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import neg

from guinote.analysis.experiments.skill import carried
from guinote.analysis.output.charts import Forest
from guinote.engine.game.cards import SUITS
from guinote.reports.maxims.definition import ARMS, Maxim, bundled_paths, read_maxims
from guinote.reports.maxims.verdicts import SETTLED, Trial, trials
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Code, Fold, Grouped, Habit, Link, Page, Section, Sheet, Term
from guinote.reports.render.setting_names import where
from guinote.reports.render.voice import MATTERS, Voice, trend
from guinote.reports.study.lab import Study
from guinote.reports.study.turning_points import turning_point

PLACE = 6
AT_A_GLANCE = 2  # of the best, and of the worst


@dataclass(frozen=True, eq=False)
class _Saying:
    """A maxim as the page tells it: `say` knows its claim, and `trials` has its headline first."""

    maxim: Maxim
    say: Voice
    anchor: str
    claim: str
    trials: Sequence[Trial]

    @property
    def verdict(self) -> str:
        return self.trials[0].verdict if self.trials else "inapplicable"

    @property
    def gain(self) -> float:
        return self.trials[0].gain.value if self.trials else 0


def check(study: Study) -> None:
    """Refuse a faulty file of the user's."""
    read_maxims(study.files, study.grid.sides)


def write(study: Study) -> Page:
    """The report."""
    maxims = read_maxims([*(bundled_paths() if study.bundled else []), *study.files], study.grid.sides)
    sayings = [_told(study.say, number, *tried) for number, tried in enumerate(trials(study, maxims).items(), 1)]
    sayings.sort(key=lambda saying: (saying.maxim.bundled, saying.verdict == "inapplicable", -saying.gain))
    played = {saying: saying.trials[0] for saying in sayings if saying.trials}
    verdicts = [saying.verdict for saying in sayings]
    say = study.say.within(
        "all",
        "one" if len(sayings) == 1 else "several",
        total=len(sayings),
        true=verdicts.count("true"),
        false=verdicts.count("false"),
        verdict=study.say("verdicts", verdicts[0]),
    )
    extremes = sorted(played, key=lambda saying: -saying.gain)
    del extremes[AT_A_GLANCE:-AT_A_GLANCE]
    return Page(
        answer=" ".join(_answer(say, sayings)),
        chart=_forest(say, played) if played else None,
        glance=_forest(say, {saying: played[saying] for saying in extremes}) if played else None,
        opening=[_overview(say, sayings)],
        sections=[_section(study, saying) for saying in sayings],
        method=[study.say("method"), study.say("limits"), study.say("your_own"), Code("guinote report mine.toml")],
        headlines={saying.maxim.name: trial.gain for saying, trial in played.items()},
        habits=[_habit(saying, trial) for saying, trial in played.items() if _teaches(saying)],
    )


def _told(say: Voice, number: int, maxim: Maxim, found: Sequence[Trial]) -> _Saying:
    claim = say(f"sayings.{maxim.name}.claim") if maxim.bundled else maxim.claim
    voice = say.within("saying", claim=claim, quote=claim.removesuffix("."))
    return _Saying(maxim, voice, f"saying-{number}", claim, found)


def _answer(say: Voice, sayings: Sequence[_Saying]) -> Iterator[str]:
    if len(sayings) == 1:
        yield sayings[0].say("answer", verdict=say("verdicts", sayings[0].verdict))
        yield _finding(sayings[0])
        return
    yield say("answer")
    for verdict in ("true", "false"):
        if judged := [each for each in sayings if each.verdict == verdict and each.maxim.expect == "better"]:
            most = max(judged, key=lambda saying: abs(saying.gain))
            yield most.say("most", verdict, gain=most.gain)


def _finding(saying: _Saying) -> str:
    if saying.verdict == "inapplicable":
        return saying.say("finding", "alike" if saying.trials else "ruled_out")
    return saying.say("finding", trend(saying.trials[0].gain), gain=saying.trials[0].gain)


def _forest(say: Voice, played: Mapping[_Saying, Trial]) -> Forest:
    rows = {}
    for saying, trial in played.items():
        label = saying.say("label", verdict=say("verdicts", saying.verdict))
        while label in rows:  # two files may make the same claim
            label += " "
        rows[label] = trial.gain
    return figures.forest(say, figures.alone(rows), "gain", band=MATTERS)


def _overview(say: Voice, sayings: Sequence[_Saying]) -> Block:
    rows: list[list[Cell]] = [
        [
            Link(saying.claim, f"#{saying.anchor}"),
            say("verdicts", saying.verdict),
            *([saying.trials[0].gain, saying.trials[0].differs] if saying.trials else [None, None]),
        ]
        for saying in sayings
    ]
    return figures.sheet(say, {"saying": None, "verdict": None, "gain": "gain", "differs": "rate"}, rows)


def _section(study: Study, saying: _Saying) -> Section:
    say, maxim = saying.say, saying.maxim
    origin = say("origins", maxim.origin) if maxim.bundled else maxim.origin
    blocks: list[Block] = [
        Term(say("verdicts", saying.verdict).capitalize(), [_finding(saying), *_elsewhere(saying)]),
        say("test", reading=say(f"sayings.{maxim.name}.reading")) if maxim.bundled else "",
    ]
    if saying.trials:
        first = saying.trials[0]
        blocks += [
            say("arms", setting=first.setting, follow=first.follow, against=first.against, differs=first.differs),
            _game(study, saying),
            figures.folded(say, _by_setting(saying)),
        ]
    blocks.append(Fold(say("file"), [say("origin", origin=origin) if origin else "", Code(maxim.text)]))
    return Section(saying.anchor, saying.claim, blocks)


def _elsewhere(saying: _Saying) -> Iterator[str]:
    """The settings in which the verdict is surely another."""
    settings = [trial.setting for trial in saying.trials]
    for verdict in SETTLED:
        found = [trial.setting for trial in saying.trials if trial.verdict == verdict]
        if found and verdict != saying.verdict:
            yield saying.say("elsewhere", verdict, where=where(saying.say, found, settings))
    if len(settings) > 1 and saying.verdict in SETTLED and len({each.verdict for each in saying.trials}) == 1:
        yield saying.say("everywhere", count=len(settings))


def _by_setting(saying: _Saying) -> Sheet:
    say = saying.say
    rows: list[list[Cell]] = [
        [
            Grouped(
                say.name(each.setting.rules), say("row", side=each.setting.side, verdict=say("verdicts", each.verdict))
            ),
            each.follow,
            each.against,
            each.gain,
            each.differs,
        ]
        for each in saying.trials
    ]
    return figures.sheet(
        say, {"setting": None, "follow": "rate", "against": "rate", "gain": "gain", "differs": "rate"}, rows
    )


def _game(study: Study, saying: _Saying) -> Block:
    """A game won by the arm that wins more of them, and lost by the other."""
    tables = saying.trials[0].tables
    better, worse = ARMS if saying.gain >= 0 else reversed(ARMS)
    turn = turning_point(tables[better], tables[worse], study.laboratory.seed)
    if not turn:
        return ""
    lines = {better: turn.won, worse: turn.lost}
    trumps = saying.say("suits", SUITS[turn.pinta.cards[0] % 4])
    say = saying.say.within(
        "game", game=turn.game, trick=turn.trick, trumps=trumps, ours=turn.score[0], theirs=turn.score[1]
    )
    moment = say("deal", "vueltas" if turn.vueltas else "first"), say("stage", "arrastre" if turn.arrastre else "stock")
    endings = {
        arm: say("ending", "won" if line is turn.won else "lost", ours=line.score[0], theirs=line.score[1])
        for arm, line in lines.items()
    }
    rows: list[list[Cell]] = [
        [str(trick), *(lines[arm].tricks.get(trick) for arm in ARMS)] for trick in turn.won.tricks | turn.lost.tricks
    ]
    blocks: list[Block] = [
        (*moment, *([] if turn.arrastre else [turn.pinta])),
        (say("table"), turn.table) if turn.table.cards else say("leading"),
        (say("hand"), turn.hand),
        *((say("choice", arm), lines[arm].card, endings[arm]) for arm in ARMS),
        figures.sheet(say, {"trick": None, "follow": None, "against": None}, rows),
    ]
    return Fold(say("heading"), blocks, anchor=f"{saying.anchor}-game")


def _teaches(saying: _Saying) -> bool:
    return saying.maxim.bundled and saying.maxim.expect == "better" and saying.verdict in ("true", "false")


def _habit(saying: _Saying, trial: Trial) -> Habit:
    """A false saying teaches its other arm."""
    follow, against = trial.tables.values()
    if saying.verdict == "true":
        return Habit(saying.claim.removesuffix("."), trial.gain, against, follow, saying.anchor)
    return Habit(
        saying.say(f"sayings.{saying.maxim.name}.instead"), carried(trial.gain, neg), follow, against, saying.anchor
    )
