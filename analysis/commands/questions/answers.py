"""What the results of `spot` and `measure` share: how often the question arises, its groups, and its cautions."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from guinote.analysis.commands.questions.rare_parts import Rarity
from guinote.analysis.output.results import Result, rounded
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.syntax import Kind
from guinote.engine.messages import plural, say, with_marks
from guinote.engine.queries.expressions import Expression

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
