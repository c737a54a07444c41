"""A page of the book as the Book tab shows it: without what is for a terminal."""

import re

_LEFT_OUT = (
    r' · <a href="(\.\.|\w\w)/\w+\.html">[^<]*</a>',  # the other language, for which the page has its own button
    r"<pre><code>guinote [^<]*</code></pre>",
    r"<details><summary>[^<]*</summary>\s*</details>",
    # A sentence with a command or a file, and the question that it answers.
    r'(?<=[>.])([^<>.?]*\?)?[^<>.?]*(<code>guinote [^<]*</code>|<a href="[^"]*\.json">.*?</a>)[^<>.]*\.',
)


def for_players(page: str) -> str:
    """`page` is the HTML that `report` writes."""
    for pattern in _LEFT_OUT:
        page = re.sub(pattern, "", page)
    return page
