"""Command lines that reproduce a figure."""

import shlex
from collections.abc import Mapping

from guinote.engine.game.rules import Rules, nearest_preset
from guinote.engine.inputs.options import Value, written
from guinote.engine.inputs.spelling import readable
from guinote.engine.queries.spots import Spot
from guinote.reports.render.page import Code


def set_flags(options: Mapping[str, Value]) -> list[str]:
    return [word for name, value in options.items() for word in ("--set", f"{name}={written(value)}")]


def rules_flags(rules: Rules) -> list[str]:
    """A rules file is spelled out, so that the command works without it."""
    preset, changes = nearest_preset(rules)
    return ["--rules", preset, *set_flags(changes)]


def command(words: list[str], rules: Rules, games: int, seed: int) -> Code:
    line = ["guinote", *words, *rules_flags(rules), "--games", str(games), "--seed", str(seed)]
    return Code(readable(shlex.join(line)))


def spot_words(spot: Spot) -> list[str]:
    by = [] if str(spot.by) == "vueltas" else ["--by", str(spot.by)]
    return [
        "spot",
        str(spot.when),
        *map(str, spot.choices),
        *(["--declare", spot.declare] if spot.declare else []),
        *by,
    ]
