"""The base of the pydantic models for files that users write, with errors in our own words."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from guinote.engine.errors import InputError, quoted, shortened
from guinote.engine.inputs.spelling import parse_keys

_EXPECTED = {
    "string_type": 'text in "quotes"',
    "list_type": "a list in [brackets]",
    "dict_type": "a table of key = value",
    "model_type": "a table of key = value",
}


class Schema(BaseModel):
    """A table whose keys may be spelled loosely, but must be known."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, table: Any) -> Any:
        return parse_keys(table, cls.model_fields) if isinstance(table, Mapping) else table


S = TypeVar("S", bound=Schema)


def validated(schema: type[S], table: object, where: object) -> S:
    """`table` as a `schema`, or an `InputError` about its first fault."""
    try:
        return schema.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
    path = " ".join(str(step + 1) if isinstance(step, int) else shortened(step) for step in fault["loc"])
    if fault["type"] == "missing":
        raise InputError(f"{where}: `{path}` is missing. Add it.")
    if fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    elif fault["type"] in _EXPECTED:
        problem = f"{quoted(fault['input'])} is not allowed: it must be {_EXPECTED[fault['type']]}."
    else:
        problem = f"{quoted(fault['input'])} is not allowed. {fault['msg']}."
    raise InputError(f"{where}, {path}: {problem}" if path else f"{where}: {problem}")
