"""A review of each game in a file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.commands.advise.command import Consultation, InferArg, LayoutsArg
from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import FILE, Arg, ClusterArg, JobsArg, RulesArg, SeedArg, as_given, command, policy_arg
from guinote.engine.errors import InputError, error_at, located, quoted, warn
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import unaccented
from guinote.engine.messages import Text, message, plural
from guinote.engine.policy.naming import SideLike
from guinote.engine.records.format import Record
from guinote.engine.records.positions import TypedGame
from guinote.engine.records.reader import Source, answers, outcomes
from guinote.engine.records.saved import SavedGame, is_saved

if TYPE_CHECKING:
    from guinote.analysis.commands.review.result import Review

_GAMES = message("Game records or saved games (JSON), typed games (TOML), or a folder of them.")
_SUFFIXES = (".json", ".jsonl", ".toml")
_NAMES_SHOWN = 12
_A_POSITION = message(
    "this is a position, which does not say what you held at each turn. Give it to `advise`, or write `dealt` (your "
    "first hand) and `drew` (the cards that you drew, in order) in place of `hand`."
)


@dataclass
class _Reviewer:
    """Reviews each game: with a `name`, only that person's seat, and only where they have one."""

    shared: Consultation
    name: str | None
    _reviewed: int = 0
    _passed_over: int = 0
    _others: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        if self.name is not None and self.shared.seat is not None:
            raise InputError(message("give a `name` or a `seat`, not both."))

    def review(self, source: Source, value: object, where: object) -> Review | None:
        seat, saved = self.shared.seat, SavedGame.read(value, where) if is_saved(value) else None
        if saved:
            if saved.kind == "entered" and seat not in (None, saved.seat):
                raise error_at(
                    where, message("this game was entered with the cards of seat {seat} only.", seat=saved.seat)
                )
            with located(where):
                value = saved.played().to_record() | {"names": saved.names, "date": saved.date}
            seat = saved.seat if seat is None else seat
        game = self.shared.read(value, where, source)
        if not isinstance(game, Record | TypedGame):
            raise error_at(where, _A_POSITION)
        if self.name is not None:
            only = game.seat if isinstance(game, TypedGame) else seat if saved and saved.kind == "entered" else None
            if (seat := self._seat_named(game.names or [], only, self.name, where)) is None:
                self._passed_over += 1
                return None
        from guinote.analysis.commands.review.judging import reviewed

        self._reviewed += 1
        aided = saved and (saved.helped or saved.kind in ("replayed", "problem"))
        return replace(reviewed(game, seat, where, self.shared), _unaided=not aided)

    def _seat_named(self, by_seat: list[str], only: int | None, name: str, where: object) -> int | None:
        """Some games have the cards of `only` one seat."""
        names = {seat: each for seat, each in enumerate(by_seat) if only in (None, seat)}
        seats = [seat for seat, each in names.items() if unaccented(each).split() == unaccented(name).split()]
        if len(seats) > 1:
            raise error_at(where, message("`names` has {name} twice. Tell the two apart.", name=quoted(name)))
        if len(self._others) < _NAMES_SHOWN:
            self._others.update(filter(None, names.values()))
        return seats[0] if seats else None

    def close(self) -> None:
        if self._passed_over and not self._reviewed:
            known = message("The games' `names` are {names:list}.", names=[*map(quoted, sorted(self._others))])
            hint = known if self._others else message('Add `names = ["Ana", "Blas", …]` to each game, by seat.')
            raise InputError(message("no game has the cards of {name}. {hint}", name=quoted(self.name), hint=hint))
        if self._passed_over:
            left_out = plural("One game without {name} is left out.", "{count:,} games without {name} are left out.")
            warn(left_out(count=self._passed_over, name=quoted(self.name)))


def _is_folder(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(os.path.expanduser(source))


def _files(folder: Any) -> list[str]:
    """In the order of their names, so that the vueltas of a typed game can follow its first deal."""
    paths = sorted(Path(folder).expanduser().glob("[!.]*"), key=lambda path: (path.stem, path.suffix))
    if not (files := [str(path) for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file()]):
        raise error_at(folder, message("this folder has no file that ends in {suffixes:or}.", suffixes=_SUFFIXES))
    return files


def _printed(
    terminal: Terminal,
    source: Annotated[list[str], Arg(_GAMES, FILE, as_given, many=True)],
    *,
    summary: Annotated[bool, Arg(message("Print only the summary of the games, also with --json."))] = False,
    name: str | None,
    rules: object,
    **given: Any,
) -> None:
    """Each review is printed as it comes, and only their sums are kept."""
    from guinote.analysis.commands.review.summary import ReviewTotals

    def counted(file: str) -> Iterator[tuple[Text, Review | InputError]]:
        for where, found in outcomes(file, partial(reviewer.review, file)):
            if found and not isinstance(found, InputError):
                totals.add(found)
            if isinstance(found, InputError) or (found and not summary):
                yield where, found

    with terminal.plotting() as plot, Consultation(terminal.options, **given) as shared:
        reviewer, totals = _Reviewer(shared, name), ReviewTotals()
        for file in [file for each in source for file in (_files(each) if _is_folder(each) else [each])]:
            terminal.print_each(
                counted(file), lambda game, where: f"{game}" if [where] == source else f"\n{where}\n{game}"
            )
        reviewer.close()
        if not totals.reviews:
            raise SystemExit(terminal.status)
        summed_up = summary or totals.reviews > 1
        if summed_up and not terminal.as_json:
            terminal.print(totals if summary else f"\n{totals}")
        for each in totals.summaries() if summary and terminal.as_json else ():
            terminal.print_json(each.to_dict(), one_line=True)
        plot([*totals.summaries()[:summed_up], totals.last][0])


@command(
    message("Say what each choice in a game cost, and how much was luck."),
    message(
        "Each choice is judged only by what that seat could know. Several games are summed up at the end, by "
        "where the most was lost; and one person's, by level."
    ),
    printed=_printed,
)
def review(
    source: Annotated[Source, Arg(_GAMES, FILE, as_given)],
    *,
    seat: Annotated[int | str | None, Arg(message("Review only this seat of each record."), "N")] = None,
    name: Annotated[
        str | None, Arg(message("Review the seat that has this name in each game's `names`."), message("NAME"))
    ] = None,
    policy: Annotated[
        SideLike | None, policy_arg(message("Who plays each choice out, in all seats; by default master."))
    ] = None,
    infer: InferArg = True,
    rules: RulesArg = None,
    games: LayoutsArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Any:
    """What each choice in a game cost, judged only by what that seat could know, and how much was luck.

    A dict, a game of `show` or a TOML file is one game, typed or recorded, and gives a `Review`. A JSON file, a folder
    or a list gives `Reviews`, a list of them that prints where the most was lost. Without a `seat` or a `name`, every
    seat of a record is reviewed. `policy`, `infer` and `games` are as in `advise`.
    """
    options, workers = {} if rules is None else as_rules(rules).to_dict(), {"jobs": jobs, "cluster": cluster}
    with Consultation(options, policy=policy, infer=infer, seat=seat, games=games, seed=seed, **workers) as shared:
        reviewer = _Reviewer(shared, name)
        found = [
            answers(each, partial(reviewer.review, each))
            for each in (_files(source) if _is_folder(source) else [source])
        ]
        reviewer.close()
    if not _is_folder(source) and not isinstance(found[0], list):
        return found[0]
    from guinote.analysis.commands.review.summary import Reviews

    return Reviews(each for part in found for each in (part if isinstance(part, list) else [part]) if each)
