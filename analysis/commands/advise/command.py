"""Advice on each position in a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guinote.engine import limits
from guinote.engine.errors import InputError, located
from guinote.engine.game.rules import RulesLike, as_rules
from guinote.engine.inputs.spelling import parse_seed, parse_whole
from guinote.engine.records.format import parse_record
from guinote.engine.records.positions import is_typed, parse_position
from guinote.engine.records.reader import Source, answers

if TYPE_CHECKING:
    from guinote.analysis.output.results import Result
    from guinote.analysis.parallel.runner import Runner

DEFAULT_WORLDS = 10_000


@contextmanager
def adviser(
    source: Source,
    options: Mapping[str, Any],
    open_hands: bool,
    games: int | str | None,
    seed: int | str | None,
    jobs: int | None,
    cluster: Any,
) -> Iterator[Callable[[object, str], Result]]:
    """A function that answers the positions of `source`. The kernel is not loaded until one of them has been read."""
    with located("games"):
        worlds = DEFAULT_WORLDS if games is None else parse_whole(games, 1, limits.WORLDS)
    folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
    number = parse_seed(seed)

    @cache
    def runner() -> Runner:
        from guinote.analysis.parallel.runner import Runner

        return workers.enter_context(Runner(jobs, cluster))

    def answer(value: object, where: str) -> Result:
        if open_hands and is_typed(value):
            raise InputError(f"{where}: open hands need a whole record, and this position gives only one hand.")
        asked = (
            parse_position(value, where, options, folder) if is_typed(value) else parse_record(value, where, options)
        )
        from guinote.analysis.commands.advise.pricing import checked, searched, solved

        if open_hands:
            return solved(checked(asked, where), where, number, runner())
        return searched(checked(asked, where), worlds, number, runner())

    with ExitStack() as workers:
        yield answer


def advise(
    source: Source,
    *,
    open: bool = False,
    rules: RulesLike = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
) -> Any:
    """The chance of winning now and with each legal card, from what the player to move can know.

    A dict or a TOML file is one position, typed or recorded, and gives one result; a JSON file or a list gives a list.
    Each card is played out in so many `games`. With `open`, each card's exact margin with all hands open is given
    instead. `rules` replace the position's own.
    """
    options = {} if rules is None else as_rules(rules).to_dict()
    with adviser(source, options, open, games, seed, jobs, cluster) as answer:
        return answers(source, answer)
