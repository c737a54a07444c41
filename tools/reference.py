"""Generated documentation: the parts of the manual that are drawn from the code and the book.

Run this file to bring them up to date. Each stands between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import inspect
import re
import tomllib
from pathlib import Path

import guinote
from guinote.cli.flags import COMMANDS, command_named
from guinote.engine import limits
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules
from guinote.engine.inputs.options import written
from guinote.engine.queries.expressions import QUERY_WORDS, checked
from guinote.reports import site

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
EXAMPLES = tomllib.loads(Path(__file__).with_name("word_examples.toml").read_text(encoding="utf-8"))


def words(kind):
    options = [name for name in OPTIONS if name in WORDS and name != "arrastre"]
    yield from word_rows({name: word for name, word in WORDS.items() if word.kind is kind and name not in options})
    if options := [f"`{name}`" for name in options if WORDS[name].kind is kind]:
        yield ", ".join(options), "the [rule option](rules.md#options) of that name"


def query_words():
    return word_rows({name: word for name, word in QUERY_WORDS.items() if name not in WORDS})


def word_rows(words):
    """A row for each word, except that those which differ only in the seat share the next player's."""
    yield "word", "meaning"
    twins = {
        name: [twin for seat in ("partner", "previous", "my") if (twin := name.replace("next", seat)) in words]
        for name in words
        if name.startswith("next_")
    }
    for name, word in words.items():
        if not any(name in others for others in twins.values()):
            others = twins.get(name, [])
            names = ", ".join(f"`{each}`" for each in [name, *others])
            yield (
                names + " †" * word.in_trick,
                word.meaning + "; likewise for the others" * bool(others) + example(name),
            )


def example(name):
    """A word's example, checked, and what it says. A table's cell cannot hold a bare `|`."""
    if name not in EXAMPLES:
        return ""
    text, says = EXAMPLES[name]
    checked(text, name, None)
    assert re.search(rf"\b{name}\b", text), f"the example of `{name}` does not use it"
    return f" (`{text}`: {says})".replace("|", r"\|")


def functions():
    yield "function", "gives"
    for name, function in FUNCTIONS.items():
        yield f"`{name}(S)`" + " (picker)" * function.picks, function.meaning + example(name)


def bundled():
    yield "name", "how it plays"
    for name, description in guinote.policies().items():
        yield f"`{name}`", description


def commands():
    yield "command", "does"
    for name in COMMANDS:
        yield f"`{name}`", str(command_named(name).summary)


def options():
    yield "option", "meaning", "values", *(f"`{preset}`" for preset in PRESETS)
    for name, option in OPTIONS.items():
        values = (written(getattr(Rules.preset(preset), name)) for preset in PRESETS)
        yield f"`{name}`", str(option.meaning), str(option.values), *values


def input_limits():
    yield "limit", "of what"
    for name, what in re.findall(r"^([A-Z_]+) = [^#\n]*(?:# (.*))?", inspect.getsource(limits), re.MULTILINE):
        assert what, f"limits.{name} needs a comment"
        value = getattr(limits, name)
        yield f"{value:,}" if isinstance(value, int) else f"{value:f}".rstrip("0"), what


def finding(language):
    """From the book's first page: the page of rules, the three questions, and their chart."""
    folder = site.shipped_folder(language)
    rules, _, *answers = (folder / "index.md").read_text(encoding="utf-8").split("\n\n")[3:8]
    return "\n\n".join([rules, *answers]).replace("](", f"]({folder.relative_to(ROOT).as_posix()}/")


def table(rows):
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


PARTS = {
    "sets": lambda: table(words(Kind.SET)),
    "numbers": lambda: table(words(Kind.NUMBER)),
    "truths": lambda: table(words(Kind.TRUTH)),
    "hindsight": lambda: table(query_words()),
    "functions": lambda: table(functions()),
    "bundled": lambda: table(bundled()),
    "commands": lambda: table(commands()),
    "options": lambda: table(options()),
    "limits": lambda: table(input_limits()),
    "finding": lambda: finding("en"),
    "hallazgo": lambda: finding("es"),
}


def refreshed(page):
    """The text of a page, with its generated parts up to date."""
    return re.sub(
        r"(<!-- generated: (\w+) -->).*?<!-- end -->",
        lambda place: f"{place[1]}\n\n{PARTS[place[2]]()}\n\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
