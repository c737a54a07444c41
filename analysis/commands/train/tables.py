"""The tables that a net trains at: their rules, the two sides' minds, and the rule lists that sometimes sit in."""

from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from guinote.engine.compiler.recipe import MEMORIES
from guinote.engine.compiler.syntax import Mind
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules
from guinote.engine.inputs.options import OneOf, Truth

RULE_LISTS = ("random", "greedy", "casual", "counter", "expert")
GAMES_A_TABLE = 128  # in a round
_VARIED_TABLES = 384
_USUAL_AT_LAST = 0.95
_TARGETS = (51, 51, 61, 71, 71, 81, 101, 121, 151, 171, 201)
_WHAT_IFS: list[dict[str, int]] = [{"ultimas": 0}, {"ultimas": 30}, {"veinte": 0, "cuarenta": 0}]  # the commonest
_POINTS: list[dict[str, int]] = [
    *_WHAT_IFS * 2,
    *({"ultimas": 20}, {"veinte": 40, "cuarenta": 80}, {"veinte": 0}, {"veinte": 40}),
    *({"cuarenta": points} for points in (0, 20, 60, 80)),
]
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
    # These come in turn, as chance would leave some too rare to learn.
    targets, points = [*_TARGETS, *[home.target] * 13], [*_POINTS, *[{}] * 21]
    dice.shuffle(targets)
    dice.shuffle(points)
    turns = islice(zip(cycle(targets), cycle(points)), _VARIED_TABLES)
    return [_table(_rules(home, dice).replace(target=target, **worth), dice) for target, worth in turns]


def usual(home: TrainingTable) -> list[TrainingTable]:
    """The tables that are asked about most, in their proportions: `home`, its commonest what-ifs, and mixed company."""
    what_ifs = [home._replace(rules=home.rules.replace(**worth)) for worth in _WHAT_IFS]
    mixed = home._replace(partner="casual" if home.rules.players == 4 else None)
    return [
        *[home] * 8,
        *what_ifs * 2,
        mixed,
        *[mixed._replace(rival="expert")] * 2,
        *[home._replace(rival="expert")] * 4,
    ]


def drawn(tables: list[TrainingTable], usual: list[TrainingTable], maturity: float, dice: Random) -> TrainingTable:
    """One to play at. A net this small cannot be at its best everywhere, so the `usual` crowd out the others."""
    return dice.choice(usual if dice.random() < _USUAL_AT_LAST * maturity else tables)


def _rules(home: Rules, dice: Random) -> Rules:
    # A deal with no stock is a game of its own, which is never left, and seldom visited.
    kept = {"hand_size": home.hand_size} if home.hand_size * home.players == 40 or dice.random() < 0.6 else {}
    presets = [Rules.preset(name, players=home.players, **kept) for name in PRESETS]
    rules = home if dice.random() < 0.75 else dice.choice([each for each in presets if each != home])
    if dice.random() < 0.2:
        name = dice.choice(_CHOICES)
        values: Any = OPTIONS[name].values
        rules = rules.replace(**{name: dice.choice([each for each in values.choices if each != getattr(rules, name)])})
    return rules


def _table(rules: Rules, dice: Random) -> TrainingTable:
    first = _mind(dice)
    minds = first, first if dice.random() < 0.5 else _mind(dice)
    partner = dice.choices(RULE_LISTS, [0, 0, 3, 1, 1])[0] if rules.players == 4 and dice.random() < 0.2 else None
    rival = dice.choices(RULE_LISTS, [1, 1, 3, 3, 8])[0] if dice.random() < (0.5 if partner else 0.15) else None
    return TrainingTable(rules, minds, partner, rival)


def _mind(dice: Random) -> Mind:
    minds = [*map(Mind, MEMORIES), Mind(forget=dice.choice([0.1, 0.25, 0.5])), Mind(score=False)]
    mind = dice.choices(minds, [10, 5, 3, 3, 71, 3, 5])[0]
    return replace(mind, slip=dice.choice([0.1, 0.2])) if dice.random() < 0.1 else mind
