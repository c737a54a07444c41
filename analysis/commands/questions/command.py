"""`spot`: when this comes up, what should I play? And `measure`: how often, or how many?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from guinote.analysis.request import (
    CONDITION,
    EXPRESSION,
    Arg,
    ClusterArg,
    GamesArg,
    JobsArg,
    RulesArg,
    SeedArg,
    as_given,
    command,
    policy_arg,
)
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import message
from guinote.engine.policy.naming import SideLike, side

if TYPE_CHECKING:
    from guinote.analysis.commands.questions.measure import MeasureResult
    from guinote.analysis.commands.questions.spot import SpotResult

PlayerArg = Annotated[
    SideLike | None, policy_arg(message("Who plays every seat: master, or expert under rules that it has not learnt."))
]


@command(
    message("Find what to play when something comes up."),
    message(
        "Wherever WHEN holds and each CHOICE has a legal card, the game is played to its end once for each "
        "choice, with the same hidden cards. Both are written in the words of policies."
    ),
)
def spot(
    when: Annotated[str, Arg(message('A condition, such as "leading and hand & aces".'), message("WHEN"))],
    *choices: Annotated[
        str | list[str], Arg(message('Two or more sets of cards, such as "aces" "blanks".'), message("CHOICE"))
    ],
    policy: PlayerArg = None,
    by: Annotated[
        str | list[str] | tuple[str, ...] | None,
        Arg(
            message("Split by a number or a truth, up to three times; by default, vueltas."),
            EXPRESSION,
            as_given,
            many=True,
        ),
    ] = None,
    declare: Annotated[
        str | None, Arg(message("Ask whether to make that declaration, in place of choices."), choices=("swap", "sing"))
    ] = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    precision: Annotated[
        float | str | None, Arg(message("Play until the intervals have this half-width, such as 0.5%."), "X")
    ] = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> SpotResult:
    """Wherever `when` holds, play the game out once for each of the `choices`, which are sets of cards.

    `policy` plays every seat, and picks the card within each set. With `declare`, "swap" or "sing", the choices are yes
    and no. `by` splits the answer by a number or a truth, or by a list of up to three. With `precision`, play until
    every win rate and difference has that half-width; `games` is then the most that may be played.
    """
    sets = [each for given in choices for each in (given if isinstance(given, list | tuple) else [given])]
    from guinote.analysis.commands.questions.runs import RunLength
    from guinote.analysis.commands.questions.spot import spot_answer
    from guinote.analysis.parallel.runner import Runner
    from guinote.engine.players.net import default_policy
    from guinote.engine.queries.spots import spot_of
    from guinote.engine.table import Table

    question, player = spot_of(when, sets, by, declare), side(policy or default_policy(as_rules(rules)))
    table, seed = Table(as_rules(rules), (player, player)), parse_seed(seed)
    plan = RunLength.of(table, games, precision)
    with Runner(jobs, cluster) as runner:
        return spot_answer(question, table, plan, seed, runner)


@command(
    message("Find how often something happens, or how many there are."),
    message(
        "Gives the mean of EXPR over the cards played. Besides the words of policies it has card, takes_trick, "
        "wins_game, next_hand, partner_hand and previous_hand."
    ),
)
def measure(
    expr: Annotated[str, Arg(message('A number or a truth, such as "count(hand & trumps)".'), EXPRESSION)],
    *,
    when: Annotated[str | None, Arg(message("Count only the turns at which this holds."), CONDITION)] = None,
    by: Annotated[str | None, Arg(message("Split by a number or a truth."), EXPRESSION)] = None,
    policy: PlayerArg = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    precision: Annotated[
        float | str | None, Arg(message("Play until the interval has this half-width, such as 0.001."), "X")
    ] = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> MeasureResult:
    """The mean of `expr`, a number or a truth, over every card played at which `when` holds for its player.

    `policy` plays every seat, and `by` splits the answer by a number or a truth. With `precision`, play until the
    mean's interval has that half-width; `games` is then the most that may be played.
    """
    from guinote.analysis.commands.questions.measure import Measure
    from guinote.analysis.commands.questions.runs import RunLength
    from guinote.analysis.parallel.runner import Runner
    from guinote.engine.players.net import default_policy
    from guinote.engine.table import Table

    asked = Measure.of(expr, when, by)
    player = side(policy or default_policy(as_rules(rules)))
    table, seed = Table(as_rules(rules), (player, player)), parse_seed(seed)
    plan = RunLength.of(table, games, precision)
    with Runner(jobs, cluster) as runner:
        return asked.answer(table, plan, seed, runner)
