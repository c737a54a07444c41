"""From the text of an expression to a Python syntax tree, which is only ever read, never run."""

import ast
import re
from collections.abc import Container
from dataclasses import dataclass

from guinote.engine import limits
from guinote.engine.errors import InputError, located, shortened
from guinote.engine.inputs.spelling import refuse_ambiguous_number, refuse_curly_quotes, unaccented

_TYPESET = str.maketrans({"–": "-", "—": "-", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="})
_SLIPS = (
    (r"=[<>]", "Write `<=` or `>=`."),
    (r"(?<![=!<>])=(?!=)", "To compare, write `==` instead of `=`."),
    (r"&&", "Write `and`."),
    (r"\|\|", "Write `or`."),
    (r"<>", "Write `!=`."),
    (r"!(?!=)|~", "Write `not` for a truth, or take a set away with `-`."),
    (r"[/%]|\*\*", "Numbers are whole, and have only +, - and *. For a chance, write `chance(0.25)`."),
    (r"(?<=[0-9]),(?=[0-9])", "Write decimals with a point, and thousands without a comma."),
    (r"\b[0-9][0-9_.]*[a-z]\w*", "Cards are named by sets, as in `aces & trumps`, and numbers are plain digits."),
    (r"[^a-z0-9_ ().,&|+*<>=!-]", "An expression has only words, numbers, (brackets) and & | + - * < > == !=."),
)


@dataclass(frozen=True)
class Source:
    """An expression as it was written, and where."""

    text: str
    where: str

    def error(self, problem: str, remedy: object) -> InputError:
        """An error in this expression."""
        return InputError(self.message(problem, remedy))

    def message(self, problem: str, remedy: object) -> str:
        """Where, what, and how to mend it."""
        return f"{self.where}: {problem} in `{shortened(' '.join(self.text.split()))}`. {remedy}"


def read_expression(source: Source, names: Container[str]) -> ast.expr:
    """The tree of an expression, with its words in their one spelling. `names` are the words that it may use."""
    if len(source.text) > limits.EXPRESSION_LENGTH:
        raise source.error("too much text", f"The limit is {limits.EXPRESSION_LENGTH:_} characters: use [let] names.")
    text = " ".join(unaccented(re.sub("#.*", "", source.text).translate(_TYPESET)).split())
    if not text:
        raise InputError(f"{source.where}: an expression is empty. Write one, or leave its line out.")
    with located(source.where):
        refuse_curly_quotes(text)
        for number in re.findall(r"[0-9][0-9.,]*", text):
            refuse_ambiguous_number(number)
    for pattern, remedy in _SLIPS:
        if slip := re.search(pattern, text):
            raise source.error(f"`{shortened(slip[0])}` is not understood", remedy)
    if text.count("(") != text.count(")"):
        raise source.error("the brackets do not match", "Close each `(` with one `)`.")
    text = re.sub(r"\w+(?:-\w+)*", lambda words: _joined(words[0], names), text)
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_deep(source) from None
        rest = text[error.offset - 1 :] if error.offset else ""
        problem = f"cannot read from `{shortened(rest)}` on" if rest else "something is missing at the end"
        raise source.error(problem, "Put one operator, such as `and`, `&` or `>`, between each two values.") from None
    except (RecursionError, MemoryError):  # how Python's parser says that its stack is full
        raise too_deep(source) from None


def too_deep(source: Source) -> InputError:
    """The error for an expression that goes beyond the limit on depth."""
    return source.error("nesting is too deep", f"The limit is {limits.EXPRESSION_DEPTH} levels, [let] names included.")


def _joined(words: str, names: Container[str]) -> str:
    """`must-beat` is one word, but `hand-pairs` is a subtraction."""
    joined = words.replace("-", "_")
    return (
        joined if joined in names and not all(word in names or word.isdigit() for word in words.split("-")) else words
    )
