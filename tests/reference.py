"""The manual's tables that are drawn from the code. Each stands between `<!-- table: NAME -->` and `<!-- end -->`."""

import inspect
import re

import guinote
from guinote.engine import limits
from guinote.engine.language.syntax import Kind
from guinote.engine.language.words import FUNCTIONS, WORDS
from guinote.engine.options import written
from guinote.engine.rules import OPTIONS, PRESETS, Rules


def words(kind):
    yield "word", "meaning"
    options = [name for name in OPTIONS if name in WORDS and name != "arrastre"]
    for name, word in WORDS.items():
        if word.kind is kind and name not in options:
            yield f"`{name}`{' †' * word.in_trick}", word.meaning
    if options := [f"`{name}`" for name in options if WORDS[name].kind is kind]:
        yield ", ".join(options), "the [rule option](rules.md#options) of that name"


def functions():
    yield "function", "gives", "meaning"
    for name, function in FUNCTIONS.items():
        yield f"`{name}(S)`", "a card (picker)" if function.picks else function.kind.value, function.meaning


def bundled():
    yield "name", "how it plays"
    for name, description in guinote.policies().items():
        yield f"`{name}`", description


def options():
    yield "option", "meaning", "values", *(f"`{preset}`" for preset in PRESETS)
    for name, option in OPTIONS.items():
        values = (written(getattr(Rules.preset(preset), name)) for preset in PRESETS)
        yield f"`{name}`", option.meaning, str(option.values), *values


def input_limits():
    yield "limit", "of what"
    for name, what in re.findall(r"^([A-Z_]+) = [^#\n]*(?:# (.*))?", inspect.getsource(limits), re.MULTILINE):
        assert what, f"limits.{name} needs a comment"
        value = getattr(limits, name)
        yield f"{value:,}" if isinstance(value, int) else f"{value:f}".rstrip("0"), what


TABLES = {
    "sets": lambda: words(Kind.SET),
    "numbers": lambda: words(Kind.NUMBER),
    "truths": lambda: words(Kind.TRUTH),
    "functions": functions,
    "bundled": bundled,
    "options": options,
    "limits": input_limits,
}


def refreshed(page):
    """The text of a page, with its tables as the code now has them."""

    def table(place):
        header, *rows = TABLES[place[1]]()
        lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
        return "\n".join([f"<!-- table: {place[1]} -->", "", *lines, "", "<!-- end -->"])

    return re.sub(r"<!-- table: (\w+) -->.*?<!-- end -->", table, page, flags=re.DOTALL)
