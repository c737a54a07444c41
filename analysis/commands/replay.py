"""One game, card by card: `replay` checks and scores recorded ones, and `show` tells a simulated one."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Annotated, Any, Self

from guinote._pickles import Form, Pickled, built, plain
from guinote.analysis.output.escaping import printable
from guinote.analysis.output.results import envelope
from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import FILE, Arg, FirstSide, RulesArg, SecondSide, SeedArg, as_given, command
from guinote.engine import limits
from guinote.engine.errors import error_at, located
from guinote.engine.game.cards import card_name
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.spelling import parse_seed, parse_whole
from guinote.engine.messages import message, say
from guinote.engine.policy.naming import Side, side
from guinote.engine.records.format import parse_record, records_of
from guinote.engine.records.history import record_of
from guinote.engine.records.positions import is_typed
from guinote.engine.records.reader import Source, answers, outcomes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from guinote.engine.records.state import GameState
    from guinote.engine.table import Table

_PLAY_COLUMNS = ("deal", "trick", "position", "seat", "card", "hand", "trick_winner", "score_0", "score_1")


class Game(Pickled):
    """One game, whole or not, which prints as its story.

    It has `rules`, a `score` and a `winner`, which is None until the end. Inside a deal, `to_play` is the seat to move
    and `legal` its legal cards.
    """

    warnings: tuple[str, ...] = ()
    _about: Mapping[str, Any] = {}  # its record's `date` and `names`

    def __init__(self, state: GameState, reasons: Sequence[str] = ()) -> None:
        self.rules, self.winner, self.score = state.rules, state.winner, list(state.score)
        self.to_play, self.legal = state.to_play, state.legal
        self._deals, self._reasons = state.deals, reasons

    def to_dict(self) -> dict[str, Any]:
        """All that `--json` prints."""
        unfinished = {"to_play": self.to_play, "legal": self.legal} if self.winner is None else {}
        warnings = {"warnings": list(self.warnings)} if self.warnings else {}
        return {"winner": self.winner, "score": self.score, **unfinished, **warnings}

    def to_record(self) -> dict[str, Any]:
        """The game as a record, which `replay`, `advise` and `review` read. They also take the game itself."""
        return {**record_of(self.rules, self._deals, self.winner, self.score), **self._about}

    def to_frame(self) -> pd.DataFrame:
        """A row for each card played, with the hand that it came from and the score after its trick."""
        import pandas as pd

        rows = [
            (number, count, position, seat, card_name(card), " ".join(hand), trick.winner, *trick.score)
            for number, deal in enumerate(self._deals, 1)
            for count, trick in enumerate(deal.tricks, 1)
            for position, (seat, card, hand) in enumerate(
                zip(trick.seats, trick.recorded.cards, trick.hands, strict=True), 1
            )
        ]
        frame = pd.DataFrame(rows, columns=_PLAY_COLUMNS).astype({"trick_winner": "Int64"})
        return frame.assign(rule=list(self._reasons)) if self._reasons else frame

    def plot(self, path: PathLike | None = None) -> Figure:
        """The running score, also saved to `path` (.png, .svg or .pdf) if one is given."""
        from guinote.analysis.output.charts import Lines
        from guinote.analysis.output.results import drawn
        from guinote.analysis.stats.estimates import Estimate

        scores = [(0, 0), *(trick.score for deal in self._deals for trick in deal.tricks if trick.winner is not None)]
        series = {
            say("side {side}", side=side): {
                float(tricks): Estimate(*[score[side]] * 3) for tricks, score in enumerate(scores)
            }
            for side in (0, 1)
        }
        chart = Lines(
            self._outcome(),
            say("Points"),
            say("Tricks played"),
            series,
            number="{:g}".format,
            reference=self.rules.target,
        )
        return drawn(chart, path)

    def _form(self) -> Form:
        about = {"rules": self.rules.to_dict(), "reasons": list(self._reasons), "warnings": self.warnings}
        return {"record": self.to_record(), **about}

    @classmethod
    def _from_form(cls, form: Form) -> Self:
        game = cls.__new__(cls)
        vars(game).update(
            vars(replay(form["record"], rules=form["rules"])), _reasons=form["reasons"], warnings=form["warnings"]
        )
        return game

    def _outcome(self) -> str:
        """How the game ended, or where it stands."""
        if self.winner is not None:
            wording = (
                message("Side {side} wins {ours} to {theirs}.")
                if self._deals[-1].tricks[-1].recorded.tute is None
                else message("Side {side} wins with a tute, at {ours} to {theirs}.")
            )
            return str(wording(side=self.winner, ours=self.score[self.winner], theirs=self.score[1 - self.winner]))
        wording = (
            message("Unfinished: side 0 has {first} and side 1 has {second}. A deal is due.")
            if self.to_play is None
            else message("Unfinished: side 0 has {first} and side 1 has {second}. Seat {seat} may play {cards}.")
        )
        return str(wording(first=self.score[0], second=self.score[1], seat=self.to_play, cards=" ".join(self.legal)))

    def __str__(self) -> str:
        from guinote.analysis.output.narration import story

        return "\n\n".join([*story(self._deals, self.rules, self._reasons), self._outcome()])

    def __repr__(self) -> str:
        return f"<Game: {self._outcome()}>"

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(str(self))}</pre>'


def replayed(value: object, where: object, options: Mapping[str, Any]) -> Game:
    if is_typed(value):
        is_game = isinstance(value, Mapping) and "dealt" in value
        raise error_at(
            where,
            message("this is a typed game, which has only one seat's cards. Give it to `review`.")
            if is_game
            else message("this is a typed position, not a record of a game. Give it to `advise`."),
        )
    record = parse_record(value, where, options)
    from guinote.engine.records.referee import refereed  # a record that cannot be read need not wait for the kernel

    game, about = Game(refereed(record, where)), {"date": record.date and str(record.date), "names": record.names}
    game._about = {key: each for key, each in about.items() if each}
    return game


def _printed(
    terminal: Terminal,
    source: str,
    *,
    tell: Annotated[bool, Arg(message("Tell each game trick by trick, as `show` does."))] = False,
    **_: object,
) -> None:
    games = outcomes(source, partial(replayed, options=terminal.options))
    terminal.print_each(games, lambda game, where: f"\n{where}\n\n{game}" if tell else f"{where}: {game._outcome()}")


@command(
    message("Check and score recorded games."),
    message(
        "An illegal record is refused, naming its line, deal, trick, seat and the rule broken; the others are "
        "still reported. Each record is played under its own rules, unless --rules, --set or --players say "
        "otherwise."
    ),
    printed=_printed,
    plot=False,
)
def replay(
    source: Annotated[
        Source, Arg(message("Game records: a .jsonl file with one a line, or a .json file."), FILE, as_given)
    ],
    *,
    rules: RulesArg = None,
) -> Any:
    """Check and score a record, giving a `Game`; or a file or a list of records, giving a list.

    `rules` replace the records' own. The first illegal record raises an `InputError` that says where, and why.
    """
    return answers(source, partial(replayed, options={} if rules is None else as_rules(rules).to_dict()))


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
