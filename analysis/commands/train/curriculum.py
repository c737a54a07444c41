"""The tables that a net trains at: their rules, the two sides' memories, and the strangers who sometimes sit in."""

from random import Random
from typing import Any, NamedTuple

from guinote.engine.compiler.recipe import MEMORIES
from guinote.engine.compiler.syntax import Mind
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules
from guinote.engine.inputs.options import OneOf, Truth

STRANGERS = ("random", "greedy", "casual", "counter", "expert")
_VARIED_TABLES = 512
_PLAIN_AT_LAST = 0.8
_POINTS = ("veinte", "cuarenta", "ultimas")
_CHOICES = [
    name
    for name, option in OPTIONS.items()
    if isinstance(option.values, Truth | OneOf) and name not in ("players", "figures")  # `figures` only renames cards
]


class Lesson(NamedTuple):
    """The net sits on side 0 with the first mind, and on side 1, unless there is a `rival`, with the second."""

    rules: Rules
    minds: tuple[Mind, Mind]
    partner: str | None = None
    rival: str | None = None


def varied(home: Rules, seed: int) -> list[Lesson]:
    """Lessons in the proportions in which they are to be played, with `home` and full memory the commonest."""
    dice = Random(seed)
    return [_lesson(home, dice) for _ in range(_VARIED_TABLES)]


def drawn(lessons: list[Lesson], plain: Lesson, done: float, dice: Random, how_many: int) -> list[Lesson]:
    """The next to be played. The `plain` one crowds out the others as the run goes on, which ends strongest there."""
    return [plain if dice.random() < _PLAIN_AT_LAST * done else dice.choice(lessons) for _ in range(how_many)]


def _lesson(home: Rules, dice: Random) -> Lesson:
    dealt_out = {"hand_size": home.hand_size} if home.hand_size * home.players == 40 else {}  # a game of its own
    presets = [Rules.preset(name, players=home.players, **dealt_out) for name in PRESETS]
    rules = home if dice.random() < 0.6 else dice.choice([each for each in presets if each != home])
    if dice.random() < 0.3:
        for _ in range(dice.choice([1, 1, 2])):
            rules = _changed(rules, dice)
    first = _mind(dice)
    minds = first, first if dice.random() < 0.5 else _mind(dice)
    partner = dice.choice(STRANGERS[2:]) if home.players == 4 and dice.random() < 0.08 else None
    rival = dice.choices(STRANGERS, [1, 1, 3, 3, 4])[0] if dice.random() < (0.5 if partner else 0.1) else None
    return Lesson(rules, minds, partner, rival)


def _changed(rules: Rules, dice: Random) -> Rules:
    if dice.random() < 0.5:
        name = dice.choice(_POINTS)
        return rules.replace(**{name: round(getattr(Rules(), name) * dice.choice([0, 0, 0, 0.5, 1.5, 2, 2]))})
    name = dice.choice(_CHOICES)
    values: Any = OPTIONS[name].values
    return rules.replace(**{name: dice.choice([each for each in values.choices if each != getattr(rules, name)])})


def _mind(dice: Random) -> Mind:
    memory = dice.choices([*MEMORIES, "forgets"], [14, 5, 3, 3, 73, 2])[0]
    return Mind(forget=dice.choice([0.1, 0.25, 0.5])) if memory == "forgets" else Mind(memory)


def met_in(lessons: list[Lesson]) -> tuple[dict[str, list[Any]], list[str]]:
    """The values of each rule option that bears on a game, and the memories, as a net's header lists them."""
    tables = [rules.to_dict() for rules in dict.fromkeys(lesson.rules for lesson in lessons)]
    names = [name for name in OPTIONS if name not in ("figures", "games_per_coto", "cotos_to_win")]
    minds = [mind for lesson in lessons for mind in lesson.minds]
    memories = [mind.memory for mind in minds] + ["forgets" for mind in minds if mind.forget]
    return {name: distinct([table[name] for table in tables]) for name in names}, distinct(memories)


def distinct(values: list[Any]) -> list[Any]:
    """Each value once, in order of its text."""
    return [value for _, value in sorted({(len(str(value)), str(value)): value for value in values}.items())]
