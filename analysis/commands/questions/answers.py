"""What the results of `spot` and `measure` share: how often the question arises, why if seldom, and its groups."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from guinote.analysis.commands.questions.runs import PILOT, RunLength, in_batches, total
from guinote.analysis.output.results import Result, rounded
from guinote.analysis.parallel.runner import Runner
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.syntax import Kind
from guinote.engine.messages import message, plural, say, with_marks
from guinote.engine.queries.expressions import Expression
from guinote.engine.queries.measures import MOST_PARTS, patterns
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table

RARE = 0.01  # turns a game
_COMMON = 0.05  # of all turns

_NEVER_OPEN = {
    "card": message("No turn had a choice of cards."),
    "swap": message("The swap was never open. The rule option `swap_seven` allows it, as in `--rules aragon`."),
    "sing": message("No cante was ever open under these rules."),
}

_THE_REST = message("The rest of the question holds at {without:,} of them, and the whole at {together:,}.")
_CLASH = message(
    "The part that does not go with the rest is {part}: alone it holds at {alone:,} of the {turns:,} turns looked "
    "at in the first {games:,} games."
)
_RARE_PART = message(
    "The rare part is {part}: it holds at {alone:,} of the {turns:,} turns looked at in the first {games:,} games."
)


@dataclass(frozen=True)
class Rarity:
    """The rarest `part` of a condition, or a choice that seldom has a legal card, as seen in the first `games`.

    Of all `turns`, it holds at so many `alone`; the rest of the question holds at so many `without` it, and the whole
    at so many `together`.
    """

    part: str
    is_choice: bool
    games: int
    turns: int
    alone: int
    without: int
    together: int

    def sentences(self, declare: str | None = None) -> Iterator[str]:
        if not self.turns:
            yield str(_NEVER_OPEN[declare or "card"])
            return
        part = say("a legal card in `{text}`", text=self.part) if self.is_choice else f"`{self.part}`"
        wording = _CLASH if self.alone >= _COMMON * self.turns and not self.together else _RARE_PART
        yield str(wording(part=part, alone=self.alone, turns=self.turns, games=self.games))
        if self.without < self.turns:
            yield str(_THE_REST(without=self.without, together=self.together))


def surveyed(
    table: Table, when: Expression | None, spot: Spot | None, plan: RunLength, seed: int, runner: Runner
) -> tuple[Rarity | None, RunLength]:
    """What makes a question rare, if it is; and the plan, cut short if nobody chose its size and nothing turns up."""
    if when is None:
        return None, plan
    parts = tuple(when.parts()) if len(when.parts()) <= MOST_PARTS else (when,)
    names = [*map(str, parts), *map(str, spot.choices if spot else ())]
    everything, task = (1 << len(names)) - 1, in_batches(partial(_patterns, table, parts, spot, seed), PILOT)
    longer = min(plan.most, plan.usual // 10)
    for games in dict.fromkeys([min(PILOT, longer), longer]):
        (turns,) = total(task, table, games, runner)
        if turns[everything] >= RARE * games:
            return None, plan

    def rarity(place: int) -> Rarity:
        alone = sum(count for bits, count in turns.items() if bits >> place & 1)
        without = turns[everything] + turns[everything ^ 1 << place]
        return Rarity(names[place], place >= len(parts), games, turns.total(), alone, without, turns[everything])

    # The part to blame is one that never holds, or else the one without which the question would be commonest.
    found = min(map(rarity, range(len(names))), key=lambda each: (each.alone > 0, -each.without, each.alone))
    return found, plan if found.together or plan.games else plan._replace(games=games)


def _patterns(
    table: Table, parts: tuple[Expression, ...], spot: Spot | None, seed: int, games: range
) -> list[Counter[int]]:
    return [patterns(table, parts, spot, seed, games)]


_FEW = 100  # turns
GroupValue = int | bool | tuple[int | bool, ...]  # a tuple, where an answer is split by several expressions


@dataclass(frozen=True, kw_only=True, repr=False)
class Answer(Result):
    """`arises` is in turns a game. If that is seldom, `rare` says why. `hindsight` lists words that no player knows."""

    arises: Estimate
    rare: Rarity | None
    hindsight: tuple[str, ...]
    _turns: int
    _by: str | tuple[str, ...] | None
    _short_of: float | None  # a precision that was asked for and not reached

    def _about(self) -> dict[str, Any]:
        return {"hindsight": self.hindsight, "rare": self.rare and asdict(self.rare)}

    def _label(self, by: GroupValue) -> str:
        if isinstance(by, tuple):
            return ", ".join(map(_label, self._by or (), by))
        return _label(str(self._by), by)

    def _cautions(self, declare: str | None = None) -> Iterator[str]:
        if 0 < self._turns < _FEW:
            yield str(
                plural(
                    "This rests on a single turn: play more games.",
                    "This rests on only {count} turns: play more games.",
                    count=self._turns,
                )
            )
        if self.rare:
            yield from self.rare.sentences(declare)
        if self.hindsight:
            yield say(
                "Hindsight: {words:and} cannot be known at the table.", words=[f"`{word}`" for word in self.hindsight]
            )
        if self._short_of and self._turns:
            yield say("The run stopped short of a precision of {precision:g}.", precision=self._short_of)


def _label(expression: str, value: int | bool) -> str:
    if expression == "vueltas":
        return say("vueltas") if value else say("first deal")
    if isinstance(value, bool):
        return expression if value else f"not ({expression})" if " " in expression else f"not {expression}"
    return f"{expression} = {value}"


def group_value(by: Expression, group: int) -> int | bool:
    return bool(group) if by.kind is Kind.TRUTH else group


def how_often(arises: Estimate) -> str:
    """Such as `1.25 times a game`, or `once in 340 games`."""
    if arises.value >= 0.1:
        return say("{times} times a game", times=rounded(coarse(arises, 0.01)))
    return say("once in {games:,} games", games=round(float(f"{1 / arises.value:.2g}")))


def coarse(estimate: Estimate, half_width: float) -> Estimate:
    """For a sentence, which needs fewer decimals than the interval would allow."""
    reach = max(estimate.half_width, half_width * 3.01)
    return Estimate(estimate.value, estimate.value - reach, estimate.value + reach)


def percent(value: float) -> str:
    return with_marks(f"{value:.0%}")
