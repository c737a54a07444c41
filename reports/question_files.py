"""A user's own file of spots and measures, as a page of the book."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from guinote.analysis.commands.questions.measure import Measure, MeasureResult
from guinote.analysis.commands.questions.runs import RunLength
from guinote.analysis.commands.questions.spot import SpotResult, spot_answer
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.errors import error_at, located, quoted
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.messages import message
from guinote.engine.policy.document import Expression
from guinote.engine.queries.forks import check_players
from guinote.engine.queries.spots import Spot, spot_of
from guinote.reports.maxims.definition import sentence, slug
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cell, Grouped, Page, Section, Sheet
from guinote.reports.render.voice import Voice
from guinote.reports.study.lab import DUEL, Study
from guinote.reports.study.repeating import command, spot_words

KINDS = ("spot", "measure")

Title = Annotated[str, AfterValidator(sentence)]


class _Spot(Schema):
    title: Title
    when: Expression
    choices: list[Expression] = Field(default_factory=list)
    by: Expression | None = None
    declare: str | None = None


class _Measure(Schema):
    title: Title
    expr: Expression
    when: Expression | None = None
    by: Expression | None = None


class _File(Schema):
    title: Title = ""
    spot: list[_Spot] = Field(default_factory=list)
    measure: list[_Measure] = Field(default_factory=list)


@dataclass(frozen=True)
class QuestionFile:
    """The checked questions of a file, each with its title, by an anchor made from that."""

    path: Path
    title: str
    questions: Mapping[str, tuple[str, Spot | Measure]]

    SWITCHES = True

    @classmethod
    def of(cls, path: Path, table: Mapping[str, Any]) -> "QuestionFile":
        # A lone question under [spot], where [[spot]] was meant, has one meaning.
        file = validated(_File, {key: [each] if isinstance(each, dict) else each for key, each in table.items()}, path)
        if not 0 < len(file.spot) + len(file.measure) <= limits.QUESTIONS:
            raise error_at(
                path,
                message(
                    "a file of questions has from 1 to {most} of them, each under [[spot]] or [[measure]].",
                    most=limits.QUESTIONS,
                ),
            )
        questions: dict[str, tuple[str, Spot | Measure]] = {}
        entries: list[_Spot | _Measure] = [*file.spot, *file.measure]
        for entry in entries:
            with located(message("{path}, question {title}", path=path, title=quoted(entry.title))):
                if isinstance(entry, _Spot):
                    question: Spot | Measure = spot_of(entry.when, entry.choices, entry.by, entry.declare)
                else:
                    question = Measure.of(entry.expr, entry.when, entry.by)
            if not entry.title:
                raise error_at(path, message("a question's `title` is empty. Write there what it asks."))
            questions[slug(entry.title, {*questions, "answer", "method"}, "question")] = entry.title, question
        return cls(path, file.title or path.stem, questions)

    def check(self, study: Study) -> None:
        """Refuse a choice that the policy cannot be held to."""
        with located(self.path):
            spots = [question for _, question in self.questions.values() if isinstance(question, Spot)]
            check_players(study.grid.lead.table(), spots)

    def write(self, study: Study) -> Page:
        """Each question as its own command would answer it."""
        say, lead, runner = study.say, study.grid.lead, study.laboratory.runner
        table, policy = lead.table(), ["--policy", study.grid.own_policy or lead.side.name]
        plan = RunLength.of(table, study.laboratory.size([table], DUEL), None)
        study.played[table] = plan.most
        sections, headlines = [], dict[str, Estimate]()
        for anchor, (title, question) in self.questions.items():
            result: SpotResult | MeasureResult
            if isinstance(question, Spot):
                result = spot_answer(question, table, plan, study.seed(), runner)
                words, declare = spot_words(question), question.declare
                sheet, notes = _spot_sheet(say, result), list(result._exceptions())
            else:
                result = question.answer(table, plan, study.seed(), runner)
                words, declare, sheet, notes = _measure_words(question), None, _measure_sheet(say, result), []
            blocks: list[Block] = [
                result._summary().headline,
                result._chart() if result._turns else "",
                sheet if result._turns else "",
                *notes,
                *result._cautions(declare),
                command([*words, *policy], lead.rules, plan.most, study.seed()),
            ]
            sections.append(Section(anchor, title, blocks))
            headlines |= {f"{anchor}/{name}": estimate for name, estimate in _estimates(result) if estimate}
        return Page(
            title=self.title,
            answer=say("answer", count=len(sections), file=self.path.name, setting=lead),
            chart=None,
            sections=sections,
            method=[say("method")],
            headlines=headlines,
        )


def _measure_words(question: Measure) -> list[str]:
    flags = (("--when", question.when), ("--by", question.by))
    return ["measure", str(question.expr), *(word for flag, given in flags if given for word in (flag, str(given)))]


def _parts(say: Voice, result: SpotResult | MeasureResult) -> list[tuple[str, Any]]:
    groups = [(result._label(group.by), group) for group in result.groups]
    return [(say("all"), result), *(groups if len(groups) > 1 else [])]


def _spot_sheet(say: Voice, result: SpotResult) -> Sheet:
    rows: list[list[Cell]] = [
        [Grouped(say("group", label=label, arises=part.arises), name), choice.win_rate, choice.cost, choice.chosen]
        for label, part in _parts(say, result)
        for name, choice in zip(result._names(), part.choices, strict=True)
    ]
    columns = {"choice": None, "win_rate": "rate", "cost": "size", "chosen": "percent"}
    return figures.sheet(say.within("spot"), columns, rows)


def _measure_sheet(say: Voice, result: MeasureResult) -> Sheet:
    rows: list[list[Cell]] = [[label, part.mean, part.arises] for label, part in _parts(say, result)]
    columns = {"group": None, "mean": "rate" if result._is_truth else "fine", "arises": "fine"}
    return figures.sheet(say.within("measure"), columns, rows)


def _estimates(result: SpotResult | MeasureResult) -> Iterator[tuple[str, Estimate | None]]:
    yield "arises", result.arises
    if isinstance(result, MeasureResult):
        yield "mean", result.mean
    else:
        for number, choice in enumerate(result.choices, 1):
            yield from ((f"win_rate/{number}", choice.win_rate), (f"cost/{number}", choice.cost))
