"""Advice on each position in a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import FILE, Arg, ClusterArg, JobsArg, RulesArg, SeedArg, as_given, command, policy_arg
from guinote.engine import limits
from guinote.engine.errors import error_at, located
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_seed, parse_whole
from guinote.engine.messages import message
from guinote.engine.policy.naming import SideLike, side
from guinote.engine.records.format import Record, parse_record
from guinote.engine.records.positions import Typed, is_typed, parse_position
from guinote.engine.records.reader import Source, answers, outcomes

if TYPE_CHECKING:
    from guinote.analysis.output.results import Result
    from guinote.analysis.parallel.runner import Runner

InferArg = Annotated[bool, Arg(message("Weigh the hidden cards by the play so far, or take all layouts as alike."))]
LayoutsArg = Annotated[
    int | str | None,
    Arg(message("Play every card out on so many layouts, and not only for as long as it matters."), "N"),
]


class Consultation(ExitStack):
    """What all the positions of one run share. The kernel is not loaded until one of them has been read."""

    def __init__(
        self,
        options: Mapping[str, Any],
        *,
        policy: SideLike | None,
        infer: bool,
        seat: int | str | None,
        games: int | str | None,
        seed: int | str | None,
        jobs: int | None,
        cluster: Any,
    ) -> None:
        super().__init__()
        with located("games"):
            self.layouts = None if games is None else parse_whole(games, 1, limits.WORLDS)
        with located("seat"):
            self.seat = None if seat is None else parse_whole(seat, 0, 3)
        self.seed, self.side = parse_seed(seed), None if policy is None else side(policy)
        self.infer, self._options, self._workers = infer, options, (jobs, cluster)

    @cached_property
    def runner(self) -> Runner:
        from guinote.analysis.parallel.runner import Runner

        return self.enter_context(Runner(*self._workers))

    def read(self, value: object, where: object, source: Source) -> Typed | Record:
        if is_typed(value):
            folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
            return parse_position(value, where, self._options, folder)
        return parse_record(value, where, self._options)


def adviser(shared: Consultation, source: Source, open_hands: bool) -> Callable[[object, object], Result]:
    """A function that answers one position of the `source`, and is told where it is."""

    def answer(value: object, where: object) -> Result:
        if open_hands and is_typed(value):
            raise error_at(where, message("open hands need a whole record, and this position gives only one hand."))
        question = shared.read(value, where, source)
        from guinote.analysis.commands.advise.asking import asked
        from guinote.analysis.commands.advise.pricing import Pricer, solved

        if open_hands and isinstance(question, Record):
            return solved(question, where, shared.seed, shared.runner)
        turn = asked(question, where, shared.seat)
        return Pricer(shared.side, shared.layouts, shared.seed, shared.infer, shared.runner).advice(turn)

    return answer


def _printed(terminal: Terminal, source: str, *, open: bool, rules: object, **given: Any) -> None:
    with Consultation(terminal.options, **given) as shared:
        each = outcomes(source, adviser(shared, source, open))
        terminal.print_each(each, lambda advice, where: f"{advice}" if where == source else f"\n{where}\n{advice}")


@command(
    message("Say what to declare, and give the chance of winning with each legal card."),
    message(
        "It uses only what the player to move can know, from the tricks or from memory. A position is played "
        "under its own rules, unless --rules, --set or --players say otherwise."
    ),
    printed=_printed,
    plot=False,
)
def advise(
    source: Annotated[
        Source, Arg(message("A typed position (TOML), or records that stop at a turn (JSON)."), FILE, as_given)
    ],
    *,
    open: Annotated[
        bool, Arg(message("Solve the arrastre of a record's first deal exactly, with all hands open."))
    ] = False,
    policy: Annotated[
        SideLike | None, policy_arg(message("Who plays on from here, in all seats; by default master."))
    ] = None,
    infer: InferArg = True,
    seat: Annotated[
        int | str | None, Arg(message("In a record, ask for this seat, and not for the next to play."), "N")
    ] = None,
    rules: RulesArg = None,
    games: LayoutsArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Any:
    """What to declare, and the chance of winning with each legal card, from what the player to move can know.

    A dict or a TOML file is one position, typed or recorded, and gives one result; a JSON file or a list gives a list.
    `policy` (by default `master`) plays each card out until it is clearly out of the running, or in so many `games`.
    A layout of the hidden cards counts by how likely the play so far would be in it, unless `infer` is false. `seat`
    asks about a record for another seat than the next to play. With `open`, each card's exact margin with all hands
    open is given instead. `rules` replace the position's.
    """
    options = {} if rules is None else as_rules(rules).to_dict()
    workers = {"jobs": jobs, "cluster": cluster}
    with Consultation(options, policy=policy, infer=infer, seat=seat, games=games, seed=seed, **workers) as shared:
        return answers(source, adviser(shared, source, open))
