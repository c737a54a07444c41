"""The book's Markdown as HTML pages, each of which needs no other file; and the book that comes with guinote."""

import base64
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from guinote.engine.messages import LANGUAGES
from guinote.reports import chapters

SIGNATURE = "Written by guinote report"  # near the top of each page

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_PAGE = Environment(loader=FileSystemLoader(chapters.FOLDER), autoescape=True)


def as_page(markdown: str, language: str, image: Callable[[str], str]) -> str:
    """`image` gives the text of each SVG file that the Markdown shows."""
    tokens = _MARKDOWN.parse(markdown)
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "image":
            data = base64.b64encode(image(str(token.attrs["src"])).encode(errors="replace")).decode()
            token.attrs["src"] = f"data:image/svg+xml;base64,{data}"
        elif token.type == "link_open":
            token.attrs["href"] = str(token.attrs["href"]).replace(".md", ".html")
    body = Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
    title = opening(markdown)[0]
    return _PAGE.get_template("page.html").render(language=language, title=title, signature=SIGNATURE, body=body)


def opening(markdown: str) -> tuple[str, str]:
    """A page's title, and the first paragraph after it that is not quoted, in plain text."""
    tokens = _MARKDOWN.parse(markdown)
    start = next(place for place, token in enumerate(tokens) if token.tag == "h1")
    texts = (_plain(token) for token in tokens[start:] if token.type == "inline" and token.level == 1)
    return next(texts), next(texts, "")


def _plain(inline: Token) -> str:
    kept = ("text", "code_inline", "softbreak")
    return "".join(child.content or " " for child in inline.children or () if child.type in kept).strip()


def shipped_folder(language: str) -> Path:
    """Where the shipped book's Markdown and charts are."""
    root = Path(str(files("guinote.book")))
    return root if language == LANGUAGES[0] else root / language


@cache
def shipped_pages() -> dict[str, tuple[str, Path]]:
    """The language and source of each page, by its address: `index.html`, `es/index.html` and so on."""
    root = shipped_folder(LANGUAGES[0])
    return {
        path.relative_to(root).with_suffix(".html").as_posix(): (language, path)
        for language in LANGUAGES
        for path in shipped_folder(language).glob("*.md")
    }


def shipped_page(address: str) -> str | None:
    """The HTML of a page of the shipped book, if there is one at this address."""
    if address not in shipped_pages():
        return None
    language, path = shipped_pages()[address]
    return as_page(path.read_text("utf-8"), language, lambda name: path.with_name(name).read_text("utf-8"))


def chapter_of(rule: str) -> str:
    """The page that explains a rule of `primer`."""
    return (chapters.primer_rules(2) | chapters.primer_rules(4)).get(rule, "primer")
