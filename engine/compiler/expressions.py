"""From the text of an expression to a Python syntax tree, which is only ever read, never run."""

import ast
import re
from collections.abc import Container
from dataclasses import dataclass, field

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located, shortened
from guinote.engine.inputs.spelling import refuse_ambiguous_number, refuse_curly_quotes, unaccented
from guinote.engine.messages import Message, Text, message

_TYPESET = str.maketrans({"–": "-", "—": "-", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="})
_SLIPS = (
    (r"=[<>]", message("expressions.slips.order")),
    (r"(?<![=!<>])=(?!=)", message("expressions.slips.equals")),
    (r"&&", message("expressions.slips.and")),
    (r"\|\|", message("expressions.slips.or")),
    (r"<>", message("expressions.slips.differs")),
    (r"!(?!=)|~", message("expressions.slips.not")),
    (r"[/%]|\*\*", message("expressions.slips.division")),
    (r"(?<=[0-9]),(?=[0-9])", message("expressions.slips.comma")),
    (r"\b[0-9][0-9_.]*[a-z]\w*", message("expressions.slips.card")),
    (r"[^a-z0-9_ ().,&|+*<>=!-]", message("expressions.slips.sign")),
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
        fault = message("expressions.fault", problem=problem, text=text, remedy=remedy)
        return message("common.located", where=self.where, problem=fault)


def read_expression(source: Source, names: Container[str]) -> ast.expr:
    """The tree of an expression, with its words in their one spelling. `names` are the words that it may use."""
    if len(source.text) > limits.EXPRESSION_LENGTH:
        raise source.error(
            message("expressions.long.problem"), message("expressions.long.remedy", limit=limits.EXPRESSION_LENGTH)
        )
    text = " ".join(unaccented(re.sub("#.*", "", source.text).translate(_TYPESET)).split())
    if not text:
        raise error_at(source.where, message("expressions.empty"))
    with located(source.where):
        refuse_curly_quotes(text)
        for number in re.findall(r"[0-9][0-9.,]*", text):
            refuse_ambiguous_number(number)
    for pattern, remedy in _SLIPS:
        if slip := re.search(pattern, text):
            raise source.error(message("expressions.slip", text=shortened(slip[0])), remedy)
    if text.count("(") != text.count(")"):
        raise source.error(message("expressions.brackets.problem"), message("expressions.brackets.remedy"))
    text = re.sub(r"\w+(?:-\w+)*", lambda words: _joined(words[0], names), text)
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_deep(source) from None
        rest = text[error.offset - 1 :] if error.offset else ""
        problem = (
            message("expressions.syntax.unread", rest=shortened(rest))
            if rest
            else message("expressions.syntax.unfinished")
        )
        raise source.error(problem, message("expressions.syntax.remedy")) from None
    except (RecursionError, MemoryError):  # how Python's parser says that its stack is full
        raise too_deep(source) from None


def too_deep(source: Source) -> InputError:
    """The error for an expression that goes beyond the limit on depth."""
    return source.error(
        message("expressions.deep.problem"), message("expressions.deep.remedy", limit=limits.EXPRESSION_DEPTH)
    )


def _joined(words: str, names: Container[str]) -> str:
    """`must-beat` is one word, but `hand-pairs` is a subtraction."""
    joined = words.replace("-", "_")
    return (
        joined if joined in names and not all(word in names or word.isdigit() for word in words.split("-")) else words
    )
