"""The tables that a net trains at: their rules, the two sides' minds, and the rule lists that sometimes sit in."""

from dataclasses import replace
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from guinote.engine.compiler.recipe import MEMORIES
from guinote.engine.compiler.syntax import Mind
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules
from guinote.engine.inputs.options import OneOf, Truth

RULE_LISTS = ("random", "greedy", "casual", "counter", "expert")
_VARIED_TABLES = 256
_HOME_AT_LAST = 0.5
_TARGETS = (51, 51, 61, 71, 71, 81, 101, 121, 151, 171, 201)
_POINTS = (
    *({"ultimas": points} for points in (0, 0, 0, 20, 30, 30, 30)),
    *({"veinte": 20 * times, "cuarenta": 40 * times} for times in (0, 0, 2)),
    *({"veinte": points} for points in (0, 40)),
    *({"cuarenta": points} for points in (0, 20, 60, 80)),
)
_CHOICES = [
    name
    for name, option in OPTIONS.items()
    if isinstance(option.values, Truth | OneOf) and name not in ("players", "figures")  # `figures` only renames cards
]


class TrainingTable(NamedTuple):
    """The net sits on side 0 with the first mind, and on side 1, unless there is a `rival`, with the second."""

    rules: Rules
    minds: tuple[Mind, Mind]
    partner: str | None = None
    rival: str | None = None

    def met(self) -> set[tuple[str, Any]]:
        """Each option that bears on a game with its value, and each way of remembering, as a net's header has them."""
        minds = self.minds[: 1 if self.rival else 2]
        memories = {mind.memory for mind in minds}
        memories |= {"forgets" for mind in minds if mind.forget} | {"uncounted" for mind in minds if not mind.score}
        options = (name for name in OPTIONS if name not in ("figures", "games_per_coto", "cotos_to_win"))
        return {(name, getattr(self.rules, name)) for name in options} | {("memory", each) for each in memories}


def varied(home: Rules, dice: Random) -> list[TrainingTable]:
    """Tables in the proportions in which they are to be played, with `home` and full memory the commonest."""
    targets = cycle([*_TARGETS, *[home.target] * 9])  # in turn, as chance would leave some too rare to learn
    return [_table(_rules(home, next(targets), dice), dice) for _ in range(_VARIED_TABLES)]


def drawn(tables: list[TrainingTable], home: TrainingTable, done: float, dice: Random) -> TrainingTable:
    """One to play at. `home` crowds out the others as the run goes on, so that the net ends strongest there."""
    return home if dice.random() < _HOME_AT_LAST * done else dice.choice(tables)


def _rules(home: Rules, target: int, dice: Random) -> Rules:
    dealt_out = {"hand_size": home.hand_size} if home.hand_size * home.players == 40 else {}  # a game of its own
    presets = [Rules.preset(name, players=home.players, **dealt_out) for name in PRESETS]
    rules = home if dice.random() < 0.7 else dice.choice([each for each in presets if each != home])
    rules = rules.replace(target=target)
    if dice.random() < 0.35:
        rules = rules.replace(**dice.choice(_POINTS))
    if dice.random() < 0.2:
        name = dice.choice(_CHOICES)
        values: Any = OPTIONS[name].values
        rules = rules.replace(**{name: dice.choice([each for each in values.choices if each != getattr(rules, name)])})
    return rules


def _table(rules: Rules, dice: Random) -> TrainingTable:
    first = _mind(dice)
    minds = first, first if dice.random() < 0.5 else _mind(dice)
    partner = dice.choice(RULE_LISTS[2:]) if rules.players == 4 and dice.random() < 0.1 else None
    rival = dice.choices(RULE_LISTS, [1, 1, 3, 3, 4])[0] if dice.random() < (0.5 if partner else 0.1) else None
    return TrainingTable(rules, minds, partner, rival)


def _mind(dice: Random) -> Mind:
    minds = [*map(Mind, MEMORIES), Mind(forget=dice.choice([0.1, 0.25, 0.5])), Mind(score=False)]
    mind = dice.choices(minds, [10, 5, 3, 3, 71, 3, 5])[0]
    return replace(mind, slip=dice.choice([0.1, 0.2])) if dice.random() < 0.1 else mind
