"""Users' text on one line of a terminal, or in a cell of a CSV file."""

from guinote.engine.inputs.spelling import readable


def printable(text: str) -> str:
    """`text` with a space for each control character."""
    return "".join(each if each.isprintable() or each == "\N{NO-BREAK SPACE}" else " " for each in readable(text))


def as_text(text: str) -> str:
    """`text` such that a spreadsheet shows it, and does not run it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
