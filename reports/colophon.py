"""The foot of every page: all that is needed to obtain its figures again."""

import guinote
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.options import written
from guinote.reports.render.page import Block, Code, Fold
from guinote.reports.study.lab import Study


def colophon(study: Study, command: str) -> list[Block]:
    """The seed, games, rules, policies and version, and the command."""
    grid = study.grid
    say = study.say.within("colophon")
    sides = [f"{say.name(side)} ({side.hash})" for side in grid.sides]
    facts = say(
        "facts",
        seed=study.laboratory.seed,
        played=sum(study.played.values()),
        games=study.laboratory.games,
        tables=grid.tables,
        sides=sides,
        version=guinote.__version__,
    )
    in_full = [block for rules in grid.tables for block in (say.name(rules), Code(_spelled_out(rules)))]
    return [say("intervals"), facts, Code(command), Fold(say("rules"), in_full)]


def _spelled_out(rules: Rules) -> str:
    return " ".join(f"{name}={written(getattr(rules, name))}" for name in rules.to_dict())
