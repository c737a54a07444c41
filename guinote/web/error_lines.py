"""Which line of a policy's text an error is about. TOML's parser keeps no positions, so it is found by its content."""

import re
import tomllib
from collections.abc import Iterator

from guinote.engine.errors import InputError
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import Message, say
from guinote.web.wording import as_sentence, in_words, places_of

_RULE = re.compile(r"\s*\[\[\s*play\s*\]\]", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""\s*["']?([\w-]+)["']?\s*=\s*["']*([^#"']*)""")


def fault_in(error: InputError, name: str, text: str) -> dict[str, object]:
    """The error and its line. What is not TOML at all is told in our words, since the parser has only English."""
    line, said = _line_of(error, name, text), in_words(str(error)).removeprefix(name).lstrip(",: ")
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as fault:
        if str(fault).partition(" (at ")[0].lower() in str(error).lower():
            said = say("The marked line is badly written, or repeats another. Check its quotes, brackets and = sign.")
            line = line or len(text.rstrip().split("\n"))
    return {"error": as_sentence(said), "line": line}


def _line_of(error: InputError, name: str, text: str) -> int | None:
    """The line, from 1, in the `text` of the policy `name`. None if the fault is on no one line, or is inherited."""
    steps, problem = places_of(error)
    if not steps or steps[0] != name:
        return None
    lines = dict(enumerate(text.split("\n"), 1))
    keys, rule = [], None
    for step in steps[1:]:
        if not isinstance(step, Message):
            keys.append(folded(str(step)))
        elif step.text.startswith("line "):
            return int(step.values["number"])
        elif step.text.startswith("rule "):
            lines = _rule(lines, step.values["number"])
            rule = next(iter(lines), None)
        elif "name" in step.values:
            keys.append(step.values["name"])
    assigned = {number: found.groups() for number, line in lines.items() if (found := _ASSIGNMENT.match(line))}
    quotes = {each.strip("'") for each in _quotes(problem)}
    by_key = (number for wanted in keys[::-1] for number, (key, _) in assigned.items() if folded(key) == wanted)
    by_value = (
        number for number, (key, value) in assigned.items() if " ".join(value.split()) in quotes and key != "name"
    )
    by_name = (number for number, (key, _) in assigned.items() if key in quotes)
    return next(by_key, None) or next(by_value, None) or next(by_name, rule)


def _quotes(problem: Message) -> Iterator[str]:
    """The texts that a message holds, such as the expression or the key at fault. Not those that it suggests."""
    for role, value in problem.values.items():
        if isinstance(value, str):
            yield value
        elif isinstance(value, Message) and role not in ("remedy", "suggestion"):
            yield from _quotes(value)


def _rule(lines: dict[int, str], number: int) -> dict[int, str]:
    """The lines from that `[[play]]` up to the next heading."""
    starts = [at for at, line in lines.items() if _RULE.match(line)]
    if number > len(starts):
        return {}
    start = starts[number - 1]
    end = next((at for at, line in lines.items() if at > start and line.lstrip().startswith("[")), len(lines) + 1)
    return {at: lines[at] for at in range(start, end)}
