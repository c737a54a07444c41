"""A user's own file of spots and measures, as a page of the book."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

import guinote
from guinote.analysis.commands.questions.measure import Measure
from guinote.analysis.request import command_of
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.errors import error_at, located, quoted
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.messages import message
from guinote.engine.policy.document import Expression
from guinote.engine.queries.forks import check_players
from guinote.engine.queries.spots import Spot, spot_of
from guinote.reports.experiments.lab import DUEL, Figures, Lab
from guinote.reports.maxim_files import sentence, slug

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


class _QuestionsFile(Schema):
    title: Title = ""
    spot: list[_Spot] = Field(default_factory=list)
    measure: list[_Measure] = Field(default_factory=list)


@dataclass(frozen=True)
class QuestionFile:
    """The checked questions of a file, each with its spot if it is one, by a name made from its title."""

    path: Path
    title: str
    questions: Mapping[str, tuple[_Spot | _Measure, Spot | None]]

    @classmethod
    def of(cls, path: Path, table: Mapping[str, Any]) -> "QuestionFile":
        # A lone question under [spot], where [[spot]] was meant, has one meaning.
        file = validated(
            _QuestionsFile, {key: [each] if isinstance(each, dict) else each for key, each in table.items()}, path
        )
        if not 0 < len(file.spot) + len(file.measure) <= limits.QUESTIONS:
            raise error_at(
                path,
                message(
                    "a file of questions has from 1 to {most} of them, each under [[spot]] or [[measure]].",
                    most=limits.QUESTIONS,
                ),
            )
        questions: dict[str, tuple[_Spot | _Measure, Spot | None]] = {}
        entries: list[_Spot | _Measure] = [*file.spot, *file.measure]
        for entry in entries:
            with located(message("{path}, question {title}", path=path, title=quoted(entry.title))):
                if isinstance(entry, _Spot):
                    spot = spot_of(entry.when, entry.choices, entry.by, entry.declare)
                else:
                    spot = None
                    Measure.of(entry.expr, entry.when, entry.by)
            if not entry.title:
                raise error_at(path, message("a question's `title` is empty. Write there what it asks."))
            questions[slug(entry.title, {*questions, "answer", "method"}, "question")] = entry, spot
        return cls(path, file.title or path.stem, questions)

    def check(self, lab: Lab) -> None:
        """Refuse a choice that the policy cannot be held to."""
        with located(self.path):
            spots = [spot for _, spot in self.questions.values() if spot]
            check_players(lab.lead.table(), spots)

    def figures(self, lab: Lab) -> Figures:
        """Each question as its own command answers it."""
        figures: Figures = {"title": self.title, "questions": []}
        table = {"rules": lab.lead.rules, "games": lab.size([lab.lead.table()], DUEL), "seed": lab.seed}
        for name, (entry, spot) in self.questions.items():
            command, asked = command_of(guinote.spot if spot else guinote.measure), entry.model_dump(exclude={"title"})
            result = command.run({**asked, **table, "policy": lab.lead.side, **lab.workers})
            summary = result._summary()
            figures["questions"].append(
                {
                    "title": entry.title,
                    **vars(summary),
                    "chart": result._chart().svg() if summary.rows else "",
                    "command": command.line({**asked, **table, "policy": lab.lineup.own_policy or lab.lead.side}),
                }
            )
            figures |= {f"{name}/{measure}": estimate for measure, estimate in _estimates(result) if estimate}
        return figures


def _estimates(result: "guinote.SpotResult | guinote.MeasureResult") -> Iterator[tuple[str, Estimate | None]]:
    yield "arises", result.arises
    if isinstance(result, guinote.MeasureResult):
        yield "mean", result.mean
    else:
        for number, choice in enumerate(result.choices, 1):
            yield from ((f"win_rate/{number}", choice.win_rate), (f"cost/{number}", choice.cost))
