"""The shapes of requests. A policy in one is a bundled name or its own text, and rules are a table: never a file."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from guinote.engine import limits
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.inputs.schema import Schema
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.policy.naming import policy_from_text
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.records.format import Seat, whole


def _rules(given: object) -> Rules:
    """A table of options, or a preset's name."""
    return as_rules(given if isinstance(given, Mapping) else {"preset": given})


TableRules = Annotated[Any, BeforeValidator(_rules)]
Bundled = Annotated[str, BeforeValidator(partial(parse_name, known=BUNDLED, what="policy"))]
Count = Annotated[int, whole(0, limits.NUMBER)]


class RolloutPolicy(Schema):
    partner: Bundled = "master"
    rival: Bundled = "master"


class NewGame(RolloutPolicy):
    rules: TableRules = Rules()


class Versioned(Schema):
    version: Count


class Turn(Versioned):
    move: Literal["card", "declare", "pass", "undo"]
    card: str = ""
    kind: Literal["swap", "cante", "tute"] = "cante"
    suit: str | None = None


class Seated(Schema):
    seat: Seat | None = None


class Fork(Seated, RolloutPolicy):
    step: Count


class Upload(Schema):
    name: str = ""
    text: str
    number: Annotated[int, whole(1, limits.NUMBER)] | None = None


class OwnPolicy(Schema):
    name: Annotated[str, Field(pattern=r"^[a-z]{1,20}$")]
    text: str

    @property
    def file(self) -> str:
        """What the page calls it when it is downloaded."""
        return f"{self.name}.toml"

    def read(self) -> Policy:
        return policy_from_text(self.text, self.name)
