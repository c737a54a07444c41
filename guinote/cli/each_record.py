"""What the commands that answer each record of a file share."""

from collections.abc import Callable
from typing import Any, TypeVar

from guinote.cli import flags
from guinote.cli.output import BAD_INPUT, Printable, print_error, print_json, print_text
from guinote.engine.errors import InputError
from guinote.engine.game.rules import parse_settings
from guinote.engine.messages import Text
from guinote.engine.records.reader import outcomes

T = TypeVar("T", bound=Printable)


def changed_options(rules: str | None, settings: list[str] | None, players: str | None) -> dict[str, Any]:
    """The options that the flags put in place of a record's own: with --rules, all of them."""
    options = flags.chosen_rules(rules, settings, players).to_dict()
    named = {*parse_settings(settings or ()), *(["players"] if players else [])}
    return {name: value for name, value in options.items() if rules is not None or name in named}


def printed_each(file: str, answer: Callable[[object, Text], T], text: Callable[[T, str], str], as_json: bool) -> bool:
    """Print the answer for each record, or why it or the file is refused. Whether all were answered."""
    answered = True
    try:
        for where, outcome in outcomes(file, answer):
            if isinstance(outcome, InputError):
                print_error(str(outcome))
                answered = False
            elif as_json:
                print_json(outcome.to_dict(), one_line=True)
            else:
                print_text(text(outcome, str(where)))
    except InputError as error:
        print_error(str(error))
        return False
    return answered


def print_each(file: str, answer: Callable[[object, Text], T], text: Callable[[T, str], str], as_json: bool) -> None:
    """The same, but after a refusal the command ends as on bad input."""
    if not printed_each(file, answer, text, as_json):
        raise SystemExit(BAD_INPUT)
