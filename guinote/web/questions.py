"""The questions that the page asks: each is a public function's arguments, and the command that repeats it."""

import shlex
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import BeforeValidator, Field

import guinote
from guinote.analysis.commands.advise.asking import asked
from guinote.analysis.commands.what_if.arms import parse_arms
from guinote.engine import limits
from guinote.engine.game.rules import DEFAULT_PRESET, OPTIONS, Rules, nearest_preset
from guinote.engine.inputs.options import written
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.messages import LANGUAGES, language, message
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.queries.spots import spot_of
from guinote.engine.records.format import header_of, whole
from guinote.engine.records.positions import parse_position
from guinote.web import answers
from guinote.web.forms import Bundled, Count, OwnPolicy, TableRules


def command_line(*words: str) -> str:
    """A command to paste into a shell, which answers in the language in force."""
    return shlex.join(["guinote", *words, *(() if language() == LANGUAGES[0] else ("--lang", language()))])


class Question(Schema):
    """One that plays many games."""

    rules: TableRules = Rules()
    games: Annotated[int, whole(1, limits.JOB_GAMES)] | None = None

    @abstractmethod
    def check(self) -> None:
        """Refuse what is wrong with it, without playing."""

    @abstractmethod
    def answer(self, jobs: int | None) -> Any: ...

    @abstractmethod
    def words(self) -> list[str]:
        """Its command and that command's own arguments."""

    @abstractmethod
    def shown(self, result: Any) -> dict[str, Any]:
        """Its result as the page draws it, in the language in force."""

    @property
    def command(self) -> str:
        preset, changes = nearest_preset(self.rules)
        flags = [] if preset == DEFAULT_PRESET else ["--rules", preset]
        flags += [word for name, value in changes.items() for word in ("--set", f"{name}={written(value)}")]
        return command_line(*self.words(), *flags, *(("--games", str(self.games)) if self.games else ()))


def _contender(given: object) -> OwnPolicy | str:
    if isinstance(given, Mapping):
        return validated(OwnPolicy, given, message("policy"))
    return parse_name(given, BUNDLED, "policy")


class Comparing(Question):
    a: Annotated[Any, BeforeValidator(_contender)]
    b: Annotated[Any, BeforeValidator(_contender)]

    def check(self) -> None:
        self._sides()

    def answer(self, jobs: int | None) -> Any:
        return guinote.compare(*self._sides(), rules=self.rules, games=self.games, jobs=jobs)

    def words(self) -> list[str]:
        return ["compare", *(each if isinstance(each, str) else each.file for each in (self.a, self.b))]

    def shown(self, result: Any) -> dict[str, Any]:
        return answers.comparison(result)

    def _sides(self) -> list[Policy | str]:
        return [each if isinstance(each, str) else each.read() for each in (self.a, self.b)]


class WhatIf(Question):
    changes: list[str]
    policy: Bundled = "expert"
    weaker: Bundled = "casual"

    def check(self) -> None:
        for change in self.changes:  # not whole sets of rules, which may be files
            parse_name(change.partition("=")[0], OPTIONS, "option")
        parse_arms(self.changes, self.rules)

    def answer(self, jobs: int | None) -> Any:
        players = {"policy": self.policy, "weaker": self.weaker}
        return guinote.what_if(*self.changes, **players, rules=self.rules, games=self.games, jobs=jobs)

    def words(self) -> list[str]:
        return ["what-if", *self.changes, "--policy", self.policy, "--weaker", self.weaker]

    def shown(self, result: Any) -> dict[str, Any]:
        return answers.what_if(result)


class Spot(Question):
    when: str
    choices: list[str] = Field(default_factory=list)
    declare: Literal["swap", "sing"] | None = None
    by: str | None = None
    policy: Bundled = "master"

    def check(self) -> None:
        spot_of(self.when, self.choices, self.by, self.declare)

    def answer(self, jobs: int | None) -> Any:
        how: dict[str, Any] = {"policy": self.policy, "by": self.by, "declare": self.declare}
        return guinote.spot(self.when, *self.choices, **how, rules=self.rules, games=self.games, jobs=jobs)

    def words(self) -> list[str]:
        flags = {"--declare": self.declare, "--by": self.by, "--policy": self.policy}
        given = [word for flag, value in flags.items() if value for word in (flag, value)]
        return ["spot", self.when, *self.choices, *given]

    def shown(self, result: Any) -> dict[str, Any]:
        return answers.spot(result)


QUESTIONS: dict[str, type[Question]] = {"compare": Comparing, "what_if": WhatIf, "spot": Spot}


class Position(Schema):
    """The keys of a position from memory."""

    rules: TableRules = Rules()
    trick: Count
    hand: str
    pinta: str
    table: str | None = None
    gone: str | None = None
    score: list[Count] | None = None
    vueltas: bool | None = None
    sung: str | None = None
    lacks: dict[str, str] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"rules": header_of(self.rules)["rules"], **self.model_dump(exclude={"rules"}, exclude_none=True)}

    def check(self) -> None:
        """Refuse one that cannot have happened."""
        where = message("The position")
        asked(parse_position(self.to_dict(), where, {}, Path()), where, None)

    def to_toml(self) -> str:
        """A line for each key, as people write them."""
        document = tomlkit.document()
        for key, value in self.to_dict().items():
            document[key] = _inline(value) if isinstance(value, dict) else value
        return document.as_string()


def _inline(values: Mapping[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table
