"""A review of each game in a file."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.commands.advise.command import Consultation
from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import FILE, Arg, ClusterArg, JobsArg, RulesArg, SeedArg, as_given, command, policy_arg
from guinote.engine.errors import error_at
from guinote.engine.game.rules import as_rules
from guinote.engine.messages import message
from guinote.engine.policy.naming import SideLike
from guinote.engine.records.format import Record
from guinote.engine.records.positions import TypedGame
from guinote.engine.records.reader import Source, answers, outcomes

if TYPE_CHECKING:
    from guinote.analysis.commands.review.result import Review

_GAMES = message("Game records (JSON), or typed games (TOML).")


def reviewer(shared: Consultation, source: Source) -> Callable[[object, object], Review]:
    """A function that reviews one game of the `source`, and is told where it is."""

    def answer(value: object, where: object) -> Review:
        game = shared.read(value, where, source)
        if not isinstance(game, Record | TypedGame):
            raise error_at(
                where,
                message(
                    "this is a position, which does not say what you held at each turn. Give it to `advise`, or write "
                    "`dealt` (your first hand) and `drew` (the cards that you drew, in order) in place of `hand`."
                ),
            )
        from guinote.analysis.commands.review.judging import reviewed

        return reviewed(game, where, shared)

    return answer


def _printed(
    terminal: Terminal,
    source: Annotated[list[str], Arg(_GAMES, FILE, as_given, many=True)],
    rules: object,
    **given: Any,
) -> None:
    """Each review is printed as it comes, and only their sums are kept."""
    from guinote.analysis.commands.review.habits import Tally

    tally = Tally()

    def counted(file: str, value: object, where: object) -> Review:
        tally.add(found := reviewer(shared, file)(value, where))
        return found

    with terminal.plotting() as plot, Consultation(terminal.options, **given) as shared:
        for file in source:
            each = outcomes(file, partial(counted, file))
            terminal.print_each(each, lambda game, where: f"{game}" if [where] == source else f"\n{where}\n{game}")
        if not tally.games:
            raise SystemExit(terminal.status)
        if tally.games > 1 and not terminal.as_json:
            terminal.print(f"\n{tally.habits()}")
        plot(tally.habits() if tally.games > 1 else tally.last)


@command(
    message("Say what each choice in a game cost, and how much was luck."),
    message(
        "Each choice is judged only by what that seat could know. Several games are summed up at the end, by "
        "where the most was lost."
    ),
    printed=_printed,
)
def review(
    source: Annotated[Source, Arg(_GAMES, FILE, as_given)],
    *,
    seat: Annotated[int | str | None, Arg(message("Review only this seat of each record."), "N")] = None,
    policy: Annotated[
        SideLike | None, policy_arg(message("Who plays each choice out, in all seats; by default master."))
    ] = None,
    rules: RulesArg = None,
    games: Annotated[
        int | str | None, Arg(message("How many layouts of the hidden cards to play each card out on."), "N")
    ] = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Any:
    """What each choice in a game cost, judged only by what that seat could know, and how much was luck.

    A dict, a game of `show` or a TOML file is one game, typed or recorded, and gives a `Review`. A JSON file or a list
    gives `Reviews`, a list of them that prints where the most was lost. Without `seat`, every seat of a record is
    reviewed. Each card is played out by `policy` (by default `master`) in so many `games`.
    """
    options = {} if rules is None else as_rules(rules).to_dict()
    shared = Consultation(options, policy=policy, seat=seat, games=games, seed=seed, jobs=jobs, cluster=cluster)
    with shared:
        found = answers(source, reviewer(shared, source))
    from guinote.analysis.commands.review.habits import Reviews

    return Reviews(found) if isinstance(found, list) else found
