"""A review of each game in a file."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from guinote.analysis.commands.advise.command import Consultation
from guinote.engine.errors import error_at
from guinote.engine.game.rules import RulesLike, as_rules
from guinote.engine.messages import message
from guinote.engine.records.format import Record
from guinote.engine.records.positions import TypedGame
from guinote.engine.records.reader import Source, answers

if TYPE_CHECKING:
    from guinote.analysis.commands.review.result import Review
    from guinote.engine.policy.naming import SideLike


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


def review(
    source: Source,
    *,
    seat: int | str | None = None,
    policy: SideLike | None = None,
    rules: RulesLike = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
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
