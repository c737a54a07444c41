"""Diagnosis of a condition that seldom or never holds: which of its parts is to blame."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from guinote.analysis.commands.questions.runs import PILOT, Plan, in_batches, total
from guinote.analysis.parallel.runner import Runner
from guinote.engine.messages import message, say
from guinote.engine.queries.expressions import Expression
from guinote.engine.queries.rarity import MOST_PARTS, patterns
from guinote.engine.queries.spots import Spot
from guinote.engine.table import Table

RARE = 0.01  # turns a game
_COMMON = 0.05  # of all turns

_NEVER_OPEN = {
    "card": message("No turn had a choice of cards."),
    "swap": message("The swap was never open. The rule option `swap_seven` allows it, as in `--rules aragon`."),
    "sing": message("No cante was ever open under these rules."),
}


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
        wording = (
            message(
                "The part that does not go with the rest is {part}: alone it holds at {alone:,} of the {turns:,} "
                "turns looked at in the first {games:,} games."
            )
            if self.alone >= _COMMON * self.turns and not self.together
            else message(
                "The rare part is {part}: it holds at {alone:,} of the {turns:,} turns looked at in the first "
                "{games:,} games."
            )
        )
        yield str(wording(part=part, alone=self.alone, turns=self.turns, games=self.games))
        if self.without < self.turns:
            yield say(
                "The rest of the question holds at {without:,} of them, and the whole at {together:,}.",
                without=self.without,
                together=self.together,
            )


def surveyed(
    table: Table, when: Expression | None, spot: Spot | None, plan: Plan, seed: int, runner: Runner
) -> tuple[Rarity | None, Plan]:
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
