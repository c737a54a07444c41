"""From the text of an expression to a Python syntax tree, which is only ever read, never run."""

import ast
import re
from collections.abc import Container
from dataclasses import dataclass, field

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located, shortened
from guinote.engine.inputs.spelling import refuse_ambiguous_number, refuse_odd_characters, unaccented
from guinote.engine.messages import Message, Text, message

_TYPESET = str.maketrans({"–": "-", "—": "-", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="})
_SLIPS = (
    (r"=[<>]", message("Write `<=` or `>=`.")),
    (r"(?<![=!<>])=(?!=)", message("To compare, write `==` instead of `=`.")),
    (r"&&", message("Write `and`.")),
    (r"\|\|", message("Write `or`.")),
    (r"<>", message("Write `!=`.")),
    (r"!(?!=)|~", message("Write `not` for a truth, or take a set away with `-`.")),
    (r"[/%]|\*\*", message("Numbers are whole, and have only +, - and *. For a chance, write `chance(0.25)`.")),
    (r"(?<=[0-9]),(?=[0-9])", message("Write decimals with a point, and thousands without a comma.")),
    (
        r"\b[0-9][0-9_.]*[a-z]\w*",
        message("Cards are named by sets, as in `aces & trumps`, and numbers are plain digits."),
    ),
    (
        r"[^a-z0-9_ ().,&|+*<>=!-]",
        message("An expression has only words, numbers, (brackets) and & | + - * < > == !=."),
    ),
)


@dataclass(frozen=True)
class Source:
    """An expression as it was written, and where."""

    text: str
    where: Text
    stated: bool = field(default=False, compare=False)  # by the user, and not by what is bundled or derived
    blind: frozenset[str] = frozenset()  # the sets of cards that are empty in it

    def error(self, problem: Text, remedy: Text) -> InputError:
        """An error in this expression."""
        return InputError(self.fault(problem, remedy))

    def fault(self, problem: Text, remedy: Text) -> Message:
        """Where, what, and how to mend it."""
        text = shortened(" ".join(self.text.split()))
        fault = message("{problem} in `{text}`. {remedy}", problem=problem, text=text, remedy=remedy)
        return message("{where}: {problem}", where=self.where, problem=fault)


def uncommented(text: str) -> str:
    """An expression on one line, fit to stand inside another."""
    return " ".join(re.sub("#.*", "", text).split())


def read_expression(source: Source, names: Container[str]) -> ast.expr:
    """The tree of an expression, with its words in their one spelling. `names` are the words that it may use."""
    if len(source.text) > limits.EXPRESSION_LENGTH:
        raise source.error(
            message("too much text"),
            message("The limit is {limit:_} characters: use [let] names.", limit=limits.EXPRESSION_LENGTH),
        )
    text = uncommented(unaccented(source.text.translate(_TYPESET)))
    if not text:
        raise error_at(source.where, message("an expression is empty. Write one, or leave its line out."))
    with located(source.where):
        refuse_odd_characters(text)
        for number in re.findall(r"[0-9][0-9.,]*", text):
            refuse_ambiguous_number(number)
    for pattern, remedy in _SLIPS:
        if slip := re.search(pattern, text):
            raise source.error(message("`{text}` is not understood", text=shortened(slip[0])), remedy)
    if text.count("(") != text.count(")"):
        raise source.error(message("the brackets do not match"), message("Close each `(` with one `)`."))
    text = re.sub(r"\w+(?:-\w+)*", lambda words: _joined(words[0], names), text)
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_deep(source) from None
        rest = text[error.offset - 1 :] if error.offset else ""
        problem = (
            message("cannot read from `{rest}` on", rest=shortened(rest))
            if rest
            else message("something is missing at the end")
        )
        raise source.error(
            problem, message("Put one operator, such as `and`, `&` or `>`, between each two values.")
        ) from None
    except (RecursionError, MemoryError):  # how Python's parser says that its stack is full
        raise too_deep(source) from None


def too_deep(source: Source) -> InputError:
    """The error for an expression that goes beyond the limit on depth."""
    return source.error(
        message("nesting is too deep"),
        message("The limit is {limit} levels, [let] names included.", limit=limits.EXPRESSION_DEPTH),
    )


def _joined(words: str, names: Container[str]) -> str:
    """`must-beat` is one word, but `hand-pairs` is a subtraction."""
    joined = words.replace("-", "_")
    return (
        joined if joined in names and not all(word in names or word.isdigit() for word in words.split("-")) else words
    )
