"""The short rules that discovery tries: what to do with which cards, and when, each part with its words.

Only words that no param or `let` may shadow are used, so that a rule means the same in every policy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from guinote.engine.language.expressions import Source
from guinote.engine.language.recipe import Rule

T = TypeVar("T")


class Part(NamedTuple):
    """A piece of an expression, and how a player says it. Some make sense only once a card has been led."""

    text: str = ""
    said: str = ""
    following: bool = False


NOTHING = Part()
AVOID = Part("avoid", "hold back")
LEADING = Part("leading", "leading")
ACTIONS = (AVOID, AVOID, *(Part(picker, f"play the {picker} of") for picker in ("lowest", "highest", "cheapest")))
CARDS = (
    Part("hand", "the cards"),
    Part("winners", "the winners", following=True),
    Part("legal - winners", "the losers", following=True),
    Part("sure", "the sure winners"),
    Part("masters", "the masters"),
    Part("brescas", "the brescas"),
    Part("aces", "the aces"),
    Part("threes", "the threes"),
    Part("blanks", "the blanks"),
    Part("trumps", "the trumps"),
    Part("pairs", "the cantes"),
    Part("halves", "the half cantes"),
    Part("highest(hand & trumps)", "the best trump"),
    Part("shortest(hand & plain)", "the shortest suit"),
    Part("longest(hand & plain)", "the longest suit"),
    Part("partner_led", "the partner's suit"),
    Part("their_led", "the rivals' suit"),
)
LIMITS = (
    *[NOTHING] * 4,
    *[Part("- trumps", "outside trumps")] * 3,
    Part("& trumps", "in trumps"),
    Part("- brescas", "but for brescas"),
    Part("- masters", "but for masters"),
    Part("& suits_of(unseen & brescas)", "in suits with a bresca out"),
    Part("- suits_of(unseen & brescas)", "in suits with no bresca out"),
)
TURNS = (
    NOTHING,
    LEADING,
    LEADING,
    Part("not leading", "following"),
    Part("last", "last"),
    Part("not last", "not last"),
    Part("position == 2", "second"),
)
STAGES = (
    *[NOTHING, Part("arrastre", "in the arrastre"), Part("not arrastre", "before the arrastre")] * 2,
    Part("vueltas", "in the vueltas"),
    Part("not vueltas", "in the first deal"),
    Part("draws_left == 1", "at the last draw"),
    Part("tricks_left <= 2", "in the last two tricks"),
    Part("tricks_left > 2", "before the last two tricks"),
)
CONDITIONS = (
    *[NOTHING] * 8,
    *[Part("partner_winning", "the partner is winning", following=True)] * 2,
    *[Part("not partner_winning", "a rival is winning", following=True)] * 2,
    *(Part(f"points(table) >= {n}", f"the trick is worth {n} or more", following=True) for n in (3, 10, 14)),
    *(Part(f"points(table) < {n}", f"the trick is worth under {n}", following=True) for n in (3, 10)),
    Part("led & trumps", "trumps were led", following=True),
    Part("pairs", "holding a cante"),
    Part("not pairs", "holding no cante"),
    Part("can_swap", "able to swap"),
    Part("pinta & brescas", "the pinta is a bresca"),
    Part("count(hand & trumps) >= 3", "long in trumps"),
    Part("count(hand & trumps) <= 1", "short of trumps"),
    Part("not unseen & trumps", "no trump is out"),
    *(Part(f"target - our_points <= {n}", f"within {n} of the game") for n in (15, 30)),
    Part("target - their_points <= 20", "the rivals are within 20 of the game"),
)
_CHOICES = {"action": ACTIONS, "cards": CARDS, "limit": LIMITS, "turn": TURNS, "stage": STAGES, "condition": CONDITIONS}


@dataclass(frozen=True)
class Idea:
    """A rule in parts, so that it can be varied."""

    action: Part
    cards: Part
    limit: Part
    turn: Part
    stage: Part
    condition: Part

    @property
    def rule(self) -> Rule:
        """The rule, named after what it does."""
        cards = f"{self.cards.text} {self.limit.text}".strip()
        when = " and ".join(part.text for part in (self.turn, self.stage, self.condition) if part.text)
        moment = " and ".join(part.said for part in (self.turn, self.condition) if part.said)
        words = (self.action.said, self.cards.said, self.limit.said, self.stage.said, moment and f"when {moment}")
        name, picks = " ".join(filter(None, words)), self.action != AVOID
        action = f"{self.action.text}({cards})" if picks else cards
        return Rule(name, Source(when or "true", name), Source(action, name), picks)

    @property
    def makes_sense(self) -> bool:
        """False for some rules that could only be pointless, or say the same thing twice."""
        too_early = self.turn == LEADING and (self.cards.following or self.condition.following)
        subject = self.limit.text[2:].replace("trumps", "trumps plain").split()
        return not too_early and not any(word in self.cards.text for word in subject)


def any_of(options: Sequence[T], dice: np.random.Generator) -> T:
    """One of the options. Those listed twice are twice as likely."""
    return options[dice.integers(len(options))]


def any_idea(dice: np.random.Generator) -> Idea:
    """A rule by chance."""
    while not (idea := Idea(**{key: any_of(parts, dice) for key, parts in _CHOICES.items()})).makes_sense:
        continue
    return idea


def varied(idea: Idea, dice: np.random.Generator) -> Idea:
    """`idea` with one of its parts changed."""
    while True:
        key = any_of(list(_CHOICES), dice)
        other = replace(idea, **{key: any_of(_CHOICES[key], dice)})
        if other != idea and other.makes_sense:
            return other
