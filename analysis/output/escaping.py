"""Escaping: users' text stays text in a terminal, a spreadsheet, HTML and Markdown."""

import html
import re

from guinote.engine.inputs.spelling import readable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with a space for each control character."""
    return "".join(each if each.isprintable() or each == "\N{NO-BREAK SPACE}" else " " for each in readable(text))


def for_terminal(text: str) -> str:
    """`text` with its lines and tabs, and with whatever else a terminal would obey written out."""
    return _CONTROL.sub(lambda control: ascii(control[0]).strip("'"), text)


def as_text(text: str) -> str:
    """`text` such that a spreadsheet shows it, and does not run it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def for_page(text: str) -> str:
    """`text` with its lines. Other control characters, and those that turn its direction, become spaces."""
    return _SURROGATE.sub(" ", _CONTROL.sub(" ", text))


def as_html(text: str) -> str:
    """`text` as HTML that shows just that, in an element or an attribute."""
    return html.escape(for_page(text))


def as_markdown(text: str) -> str:
    """`text` as Markdown that shows just that, on one line."""
    text = re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", " ".join(for_page(text).split()))
    return html.escape(re.sub(r"^(\d*)([-+=.)])(?=[-=\s]|$)", r"\1\\\2", text), quote=False)


def fenced(code: str) -> str:
    """A block of code in Markdown, in a fence longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code.strip()}\n{fence}"
