"""A page of the book as the Book tab shows it: with the page's names for players and rules, and no terminal."""

import html
import re

from guinote.analysis.output.rule_names import value_name
from guinote.engine.game.rules import PRESETS
from guinote.engine.messages import say, speaking
from guinote.web.wording import PLAYERS, in_words, player_name

_LEFT_OUT = (
    r' · <a href="(\.\.|\w\w)/\w+\.html">[^<]*</a>',  # the other language, for which the page has its own button
    r"<pre><code>guinote [^<]*</code></pre>",
    r"<details><summary>[^<]*</summary>\s*</details>",
    # A sentence with a command or a file, and the question that it answers.
    r'(?<=[>.])([^<>.?]*\?)?[^<>.?]*(<code>guinote [^<]*</code>|<a href="[^"]*\.json">.*?</a>)[^<>.]*\.',
)
_NAMES = "|".join(PLAYERS)
# Most names are ordinary words too, in one language or the other. These are the places where they are names.
_IN_CELL = rf"\b(?:{_NAMES})\b(?::slip=[\d.]+| \(peeks\))?"
_SET_APART = rf"(?m)(?<=<em>){_IN_CELL}(?=</em>)|(?:^|(?<=<p>))(?:{_NAMES})(?=: )"
_IN_PROSE = r"(?<=\s)(?:master|expert|casual(?!\s(?:player|one)))(?=[\s,.])"
_NARROW = "@media (max-width: 30rem) { td small { display: block; white-space: normal; } }"


def for_players(page: str, language: str) -> str:
    """`page` is the HTML that `report` writes in that language."""
    head, main, body = page.partition("<main>")
    for pattern in _LEFT_OUT:
        body = re.sub(pattern, "", body)
    with speaking(language):
        body = re.sub(r"<td[^>]*>[^<]*", lambda cell: _presets(re.sub(_IN_CELL, _name, cell[0])), body)
        body = re.sub(r"<p><small>[^<]*", lambda footer: _presets(in_words(footer[0])), body)
        body = re.sub(_SET_APART, _name, body)
        body = re.sub(_IN_PROSE, lambda found: say("“{text}”", text=_name(found)), body)
    return head.replace("</style>", f"{_NARROW}\n</style>") + main + body


def _name(found: re.Match[str]) -> str:
    name = player_name(re.split("[: ]", found[0])[0])
    return html.escape(say("{player} with slips", player=name) if ":" in found[0] else name)


def _presets(text: str) -> str:
    return re.sub(rf"\b({'|'.join(PRESETS)})\b", lambda found: html.escape(value_name(found[1])), text)
