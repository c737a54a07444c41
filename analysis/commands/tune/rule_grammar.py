"""The short rules that discovery tries: what to do with which cards, and when, each part with its words.

Only words that no param or `let` may shadow are used, so that a rule means the same in every policy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import Rule

T = TypeVar("T")


class Part(NamedTuple):
    """A piece of an expression, and how a player says it. Some make sense only once a card has been led."""

    text: str = ""
    said: str = ""
    following: bool = False


NOTHING = Part()
AVOID = Part("avoid", "keep every")
LEADING = Part("leading", "leading")
ACTIONS = (AVOID, AVOID, *(Part(picker, f"play the {picker}") for picker in ("lowest", "highest", "cheapest")))
CARDS = (
    Part("hand", "card"),
    Part("winners", "winner", following=True),
    Part("legal - winners", "loser", following=True),
    Part("sure", "sure winner"),
    Part("masters", "master"),
    Part("brescas", "bresca"),
    Part("aces", "ace"),
    Part("threes", "three"),
    Part("blanks", "blank"),
    Part("trumps", "trump"),
    Part("pairs", "card of a cante"),
    Part("halves", "half cante"),
    Part("masters & trumps", "master trump"),
    Part("shortest(hand & plain)", "card of the shortest suit"),
    Part("longest(hand & plain)", "card of the longest suit"),
    Part("partner_led", "card of the partner's suit"),
    Part("their_led", "card of the rivals' suit"),
)
LIMITS = (  # each is said around the name of the cards
    *[Part("", "{}")] * 4,
    *[Part("- trumps", "plain {}")] * 3,
    Part("& trumps", "{} in trumps"),
    Part("- brescas", "{} below a three"),
    Part("- masters", "beatable {}"),
    Part("& suits_of(unseen & brescas)", "{} with a bresca of its suit out"),
    Part("- suits_of(unseen & brescas)", "{} with no bresca of its suit out"),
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
    *[Part("not partner_winning", "the partner is not winning", following=True)] * 2,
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
_SETTLED_BY = {  # limits that add nothing to cards named with these words
    "- trumps": ("trumps", "plain"),
    "& trumps": ("trumps", "plain", "masters"),
    "- brescas": ("brescas", "aces", "threes", "blanks", "pairs", "halves"),
    "- masters": ("masters", "aces", "sure"),
}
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
        cards = self.cards.text
        if self.limit.text:
            cards = (
                f"({cards}) {self.limit.text}" if " " in cards and "(" not in cards else f"{cards} {self.limit.text}"
            )
        when = " and ".join(part.text for part in (self.turn, self.stage, self.condition) if part.text)
        moment = " and ".join(part.said for part in (self.turn, self.condition) if part.said)
        words = (
            self.action.said,
            self.limit.said.format(self.cards.said),
            self.stage.said,
            moment and f"when {moment}",
        )
        name, picks = " ".join(filter(None, words)), self.action != AVOID
        action = f"{self.action.text}({cards})" if picks else cards
        return Rule(name, Source(when or "true", name), Source(action, name), picks)

    @property
    def makes_sense(self) -> bool:
        """False for some rules that could only be pointless, or say the same thing twice."""
        too_early = self.turn == LEADING and (self.cards.following or self.condition.following)
        return not too_early and not any(word in self.cards.text for word in _SETTLED_BY.get(self.limit.text, ()))


def any_of(options: Sequence[T], dice: np.random.Generator) -> T:
    """One of the options. Those listed twice are twice as likely."""
    return options[int(dice.integers(len(options)))]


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
