"""One module a question. Each has `PLACE`, its place in the book, and `write(study) -> Page`.

One with `SWITCHES` is written once for each number of players, with the grid's lead at that table. One that reads
the user's files also has `check(study)`, which refuses a bad one before any game is played.
"""

import pkgutil

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]
