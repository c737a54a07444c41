"""One simulated game, card by card."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated, Any, Self

from guinote._pickles import Form, built, plain
from guinote.analysis.commands.replay import Game
from guinote.analysis.output.escaping import printable
from guinote.analysis.output.results import envelope
from guinote.analysis.request import Arg, FirstSide, RulesArg, SecondSide, SeedArg, command
from guinote.engine import limits
from guinote.engine.errors import located
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_seed, parse_whole
from guinote.engine.messages import message, say
from guinote.engine.policy.naming import Side, side
from guinote.engine.records.format import parse_record, records_of

if TYPE_CHECKING:
    from guinote.engine.table import Table


class SimulatedGame(Game):
    """Game number `game` of a `seed`, with the rule behind each card."""

    def __init__(self, table: Table, seed: int, game: int) -> None:
        start = time.perf_counter()
        from guinote.analysis.commands.simulate.rows import reasons
        from guinote.engine.play.deal_arrays import Deals
        from guinote.engine.records.referee import refereed
        from guinote.engine.table import trace

        summary, traced = trace(table, seed, range(game, game + 1))
        (self._record,) = records_of(summary, traced, table.rules)
        where = message("game {number}", number=game)
        names = reasons(Deals(traced, table.rules), table).to_pylist()
        super().__init__(refereed(parse_record(self._record, where, {}), where), names)
        self.seed, self.game = seed, game
        self._sides, self._seconds = table.sides, time.perf_counter() - start

    def to_dict(self) -> dict[str, Any]:
        """All that `--json` prints: the game's record, the rule behind each card in `reasons`, and where it is from."""
        about = envelope(self.seed, 1, self.rules, self._sides, self._seconds)
        return {
            **self._record,
            "reasons": list(self._reasons),
            "game": self.game,
            **about,
            "warnings": list(self.warnings),
        }

    def _form(self) -> Form:
        origin = {"seed": self.seed, "game": self.game, "sides": plain(self._sides), "seconds": self._seconds}
        return super()._form() | {"record": self._record, **origin}

    @classmethod
    def _from_form(cls, form: Form) -> Self:
        game = super()._from_form(form)
        game._record, game.seed, game.game = form["record"], form["seed"], form["game"]
        game._sides, game._seconds = built(tuple[Side, Side], form["sides"]), form["seconds"]
        return game

    def __str__(self) -> str:
        wording, names = (
            message("Side {side} (seats {side} and {partner}): {name}")
            if self.rules.players == 4
            else message("Side {side} (seat {side}): {name}"),
            (each.label for each in self._sides),
        )
        sides = [
            str(wording(side=number, partner=number + 2, name=printable(name))) for number, name in enumerate(names)
        ]
        title = say("Game {game}. Rules: {rules}. Seed: {seed}.", game=self.game, rules=self.rules, seed=self.seed)
        return "\n".join([title, *sides, "", super().__str__()])

    __repr__ = __str__


@command(
    message("Tell one game, with the rule behind each card."),
    message("It is game N of `simulate` with the same policies, rules and seed. With --json, its record is printed."),
    plot=False,
)
def show(
    a: FirstSide,
    b: SecondSide,
    game: Annotated[int | str, Arg(message("Which game, counting from 0."), "N", flag="--game")] = 0,
    *,
    rules: RulesArg = None,
    seed: SeedArg = None,
) -> SimulatedGame:
    """Game number `game` of `simulate` with the same policies, rules and seed."""
    with located("game"):
        number = parse_whole(game, 0, limits.GAMES - 1)
    from guinote.engine.table import Table

    return SimulatedGame(Table(as_rules(rules), (side(a), side(b))), parse_seed(seed), number)
