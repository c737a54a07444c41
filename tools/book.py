"""Write the shipped book from its file of figures, with no game played.

`python tools/book.py [FIGURES]` writes docs/book in every language, from those figures or else its own.
`python tools/book.py --site FOLDER` writes it as a static site.
"""

import argparse
import os
import shutil
from pathlib import Path

from babel import Locale

from guinote.engine.messages import LANGUAGES, speaking
from guinote.reports import site, writing

STORED = site.shipped_folder(LANGUAGES[0]) / writing.FIGURES


def edition(language, figures):
    def path_to(place):
        return Path(os.path.relpath(place, site.shipped_folder(language))).as_posix()

    others = (other for other in LANGUAGES if other != language)
    editions = {Locale(other).display_name.capitalize(): f"{path_to(site.shipped_folder(other))}/" for other in others}
    with speaking(language):
        return writing.Edition(writing.loaded(figures), editions, path_to(STORED))


def write_markdown(figures):
    editions = {language: edition(language, figures) for language in LANGUAGES}
    for language, book in editions.items():
        folder = site.shipped_folder(language)
        folder.mkdir(exist_ok=True)
        for old in (*folder.glob("*.md"), *folder.glob("*.svg")):
            old.unlink()
        for name, text in book.files.items():
            (folder / name).write_text(text, "utf-8")
    STORED.write_text(figures, "utf-8")
    for name, page in editions[LANGUAGES[0]].pages.items():
        if page.unmet:
            print(f"{name}: the figures do not bear out {', '.join(sorted(page.unmet))}")


def write_site(folder):
    for address in site.shipped_pages():
        (folder / address).parent.mkdir(parents=True, exist_ok=True)
        (folder / address).write_text(site.shipped_page(address), "utf-8")
    shutil.copy(STORED, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the shipped book from its figures.")
    parser.add_argument("figures", nargs="?", type=Path, default=STORED)
    parser.add_argument("--site", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.site:
        write_site(arguments.site)
    else:
        write_markdown(arguments.figures.read_text("utf-8"))
