"""The short rules that the search tries, each part with the words in which a player would say it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import Rule
from guinote.engine.messages import Message, message, say

ACTIONS = ("lowest", "highest", "cheapest", "avoid")  # in the kernel's order
MOST_CONDITIONS = 3


class Condition(NamedTuple):
    """A simple condition. It is said on its own, or after "if" or "unless"."""

    text: str
    said: Message
    after: str = ""
    following: bool = False  # it never holds when leading


def _both_ways(text: str, opposite: str, said: Message, following: bool = False) -> tuple[Condition, Condition]:
    return Condition(text, said, "if", following), Condition(opposite, said, "unless")


def _truth(text: str, said: Message, following: bool = False) -> tuple[Condition, Condition]:
    return _both_ways(text, f"not {text}", said, following)


def _at_least(number: str, least: int, said: Message, following: bool = False) -> tuple[Condition, Condition]:
    return _both_ways(f"{number} >= {least}", f"{number} < {least}", said(count=least), following)


def _at_most(number: str, most: int | str, said: Message) -> tuple[Condition, Condition]:
    return _both_ways(f"{number} <= {most}", f"{number} > {most}", said(count=most))


LEADING = Condition("leading", message("when leading"))
_RICH = message("the trick has at least {count} points")

# Where the player stands. A rule may join any of these; among those that say the same, the first is taken.
SITUATIONS = (
    LEADING,
    Condition("not leading", message("when following"), following=True),
    Condition("last", message("last to play"), following=True),
    Condition("not last", message("you play last"), "unless"),
    Condition("position == 2", message("second to play"), following=True),
    Condition("position == 3", message("third to play"), following=True),
    Condition("position >= 3", message("third or last to play"), following=True),
    Condition("position <= 2", message("first or second to play")),
    Condition("arrastre", message("in the arrastre")),
    Condition("not arrastre", message("before the arrastre")),
    Condition("draws_left == 1", message("at the last draw")),
    Condition("draws_left > 1", message("before the last draw")),
    Condition("draws_left > 2", message("before the last two draws")),
    Condition("tricks_left == 2", message("on the last trick but one")),
    Condition("tricks_left > 2", message("before the last two tricks")),
    Condition("tricks_left <= 3", message("in the last three tricks")),
    Condition("vueltas", message("in the vueltas")),
    Condition("not vueltas", message("in the first deal")),
    *_truth("partner_winning", message("the trick is your partner's"), following=True),
    Condition("rival_winning", message("the trick is a rival's"), "if", following=True),
    Condition("partner_safe", message("your partner's trick is safe"), "if", following=True),
    *_at_least("points(table)", 10, _RICH, following=True),
    *_both_ways("points(table) > 0", "points(table) == 0", message("the trick has points"), following=True),
)

# What else the player knows. A rule may ask for one of these, or for its opposite.
FACTS = (
    _truth("table & trumps", message("there is a trump on the table"), following=True),
    _truth("led & trumps", message("trumps were led"), following=True),
    _truth("best & brescas", message("a bresca holds the trick"), following=True),
    _at_least("points(table)", 3, _RICH, following=True),
    _truth("pairs", message("you hold a cante")),
    _truth("can_swap", message("your 7 could take the pinta")),
    _truth("pinta & brescas", message("the pinta is a bresca")),
    _truth("pinta - blanks", message("the pinta has points")),
    _truth("masters & trumps", message("you hold the best trump left")),
    *(_at_least("count(hand & trumps)", n, message("you hold at least {count} trumps")) for n in (2, 3)),
    _truth("unseen & trumps", message("any trump is still out")),
    *(_at_least("count(unseen & trumps)", n, message("at least {count} trumps are still out")) for n in (2, 3)),
    _both_ways(
        "count(hand & trumps) >= count(unseen & trumps)",
        "count(hand & trumps) < count(unseen & trumps)",
        message("you hold at least as many trumps as are still out"),
    ),
    _both_ways("our_points > their_points", "our_points <= their_points", message("you are ahead")),
    _at_most("their_need", "points(table)", message("the points on the table would take them out")),
    *(_at_most("our_need", n, message("you are within {count} of the game")) for n in (10, 20, 30)),
    *(_at_most("their_need", n, message("they are within {count} of the game")) for n in (10, 20, 30)),
)


class Noun(NamedTuple):
    """A kind of card, and what each action that suits it calls the card. `{which}` stands for a `Limit`."""

    text: str
    said: dict[str, Message]
    limits: str = ""  # the words of those that suit it, of `LIMITS`


class Limit(NamedTuple):
    """Narrows a noun, by `&` or by `-`."""

    text: str
    said: Message | str = ""

    @property
    def cards(self) -> str:
        return f"hand {self.text}".strip()


def _ranked(text: str, limits: str, lowest: Message, highest: Message, avoid: Message) -> Noun:
    return Noun(text, {"lowest": lowest, "highest": highest, "avoid": avoid}, limits)


def _single(text: str, limits: str, said: Message) -> Noun:
    return Noun(text, {"lowest": said, "avoid": said}, limits)


ANY, WINNING, LOSING = Limit(""), Limit("& winners"), Limit("- winners", message("that cannot win"))
LIMITS = (
    ANY,
    WINNING,
    LOSING,
    Limit("& sure", message("that is sure to win")),
    Limit("- sure", message("that is not sure to win")),
    Limit("& masters", message("that is the best of its suit")),
    Limit("- masters", message("that is not the best of its suit")),
    Limit("& enough", message("that would take you out")),
    Limit("- trumps", message("that is not a trump")),
    Limit("& trumps", message("of trumps")),
    Limit("& lone", message("that is alone in a plain suit")),
    Limit("& short_suit", message("of your shortest plain suit")),
    Limit("& long_suit", message("of your longest plain suit")),
    Limit("& partner_led", message("of the suit that your partner last led")),
    Limit("& ace_suits", message("of a plain suit whose As you hold")),
    Limit("- ace_suits", message("of a suit whose As you lack")),
    Limit("& blank_suits", message("of a plain suit in which you hold no points")),
    Limit("- ruffed", message("that no rival is known to trump")),
    Limit("- pairs", message("that breaks no cante")),
    Limit("- halves", message("that is not waiting for a cante")),
    Limit("& sung", message("already sung")),
    Limit("- brescas", message("that is not a bresca")),
    Limit("- aces", message("that is not an As")),
    Limit("- top_trump", message("other than your best trump")),
)
_SHAPES = "lone short_suit long_suit partner_led"
_PLAIN_SHAPES = f"{_SHAPES} ace_suits"  # "whose As you lack" is true only of a card that is no trump
NOUNS = (
    Noun(
        "hand",
        {
            "lowest": message("your lowest card {which}"),
            "highest": message("your highest card {which}"),
            "cheapest": message("your cheapest card {which}"),
            "avoid": message("a card {which}"),
        },
        f"winners sure masters enough {_SHAPES} blank_suits pairs brescas aces top_trump",
    ),
    _ranked(
        "plain",
        "winners sure masters ace_suits ruffed pairs halves brescas aces",
        message("your lowest plain card {which}"),
        message("your highest plain card {which}"),
        message("a plain card {which}"),
    ),
    _ranked(
        "trumps",
        "winners sure masters enough pairs brescas top_trump",
        message("your lowest trump {which}"),
        message("your highest trump {which}"),
        message("a trump {which}"),
    ),
    _ranked(
        "spare",
        f"winners sure {_PLAIN_SHAPES} ruffed halves sung",
        message("your lowest spare card {which}"),
        message("your highest spare card {which}"),
        message("a spare card {which}"),
    ),
    _ranked(
        "brescas",
        "winners sure masters trumps",
        message("your lowest bresca {which}"),
        message("your highest bresca {which}"),
        message("a bresca {which}"),
    ),
    _ranked(
        "loads",
        f"winners sure masters {_SHAPES} ruffed",
        message("your lowest plain bresca {which}"),
        message("your highest plain bresca {which}"),
        message("a plain bresca {which}"),
    ),
    _ranked(
        "faces",
        "winners trumps lone pairs halves sung",
        message("your lowest figure {which}"),
        message("your highest figure {which}"),
        message("a figure {which}"),
    ),
    _ranked(
        "blanks",
        "winners trumps lone short_suit long_suit",
        message("your lowest blank {which}"),
        message("your highest blank {which}"),
        message("a blank {which}"),
    ),
    _ranked(
        "winners",
        "masters pairs brescas top_trump",
        message("your lowest card {which}"),
        message("your highest card {which}"),
        message("a card {which}"),
    ),
    Noun("enough & sure", {"highest": message("your highest sure winner that takes you out")}),
    _single("aces", "winners trumps lone ruffed", message("an As {which}")),
    _single("threes", "winners masters trumps lone", message("a Tres {which}")),
    _single("reyes", "winners trumps", message("a Rey {which}")),
    _single("caballos", "winners trumps", message("a Caballo {which}")),
    *(
        Noun(text, {"avoid": said})
        for text, said in {
            "pairs": message("a card of a cante"),
            "halves": message("half a cante"),
            "top_trump": message("your best trump"),
            "sevens & trumps": message("the 7 of trumps"),
            "trumps | pairs": message("a trump or a card of a cante"),
            "trumps | brescas": message("a trump or a bresca"),
            "trumps | aces": message("a trump or an As"),
            "brescas | pairs": message("a bresca or a card of a cante"),
            "brescas | reyes": message("a bresca or a Rey"),
            "pairs | halves": message("a Rey or Sota that could still be sung"),
        }.items()
    ),
)
SETS = tuple(
    (noun, limit)
    for noun in NOUNS
    for limit in LIMITS
    if limit is ANY or limit.text.split()[1] in noun.limits.split()
    if (noun.text, limit) != ("hand", WINNING)
)


@dataclass(frozen=True)
class Idea:
    """A rule of this grammar: some `SITUATIONS`, perhaps one of `FACTS` or its opposite, and one of `SETS`."""

    situations: tuple[int, ...]
    fact: int | None
    opposite: bool
    action: int
    cards: int

    @property
    def conditions(self) -> list[Condition]:
        fact = [] if self.fact is None else [FACTS[self.fact][self.opposite]]
        return [*(SITUATIONS[number] for number in self.situations), *fact]

    @cached_property
    def rule(self) -> Rule:
        """Named in the language in force."""
        action, cards, name = ACTIONS[self.action], set_text(*SETS[self.cards]), self._sentence()
        when = " and ".join(condition.text for condition in self.conditions) or "true"
        picks = action != "avoid"
        return Rule(name, Source(when, name), Source(f"{action}({cards})" if picks else cards, name), picks)

    def _sentence(self) -> str:
        alone, needed, barred = (
            [condition.said for condition in self.conditions if condition.after == word]
            for word in ("", "if", "unless")
        )
        alone = [said for said in alone if said != LEADING.said]  # the verb says it
        opening = [say("if {conditions:and}", conditions=needed)] if needed else []
        closing = [say("unless {conditions:or}", conditions=barred)] if barred else []
        sentence = ", ".join(map(str, [*alone, *opening, self._deed(), *closing]))
        return " ".join(sentence.split()).replace(" ,", ",")

    def _deed(self) -> Message:
        """At a lead every card is among the `winners`, which the verb must not hide."""
        action, (noun, limit) = ACTIONS[self.action], SETS[self.cards]
        leads, follows = LEADING in self.conditions, any(each.following for each in self.conditions)
        card, wins = noun.said[action](which=limit.said), noun.text == "winners" or limit is WINNING
        if action == "avoid" and (noun.text, limit) in _WHOLE_DEEDS:
            return _WHOLE_DEEDS[noun.text, limit]
        verb = "lead" if leads else "play" if not wins else "win" if follows else "lead or win"
        return _VERBS[verb][action == "avoid"](card=card)


_VERBS = {
    "play": (message("play {card}"), message("do not play {card}")),
    "lead": (message("lead {card}"), message("do not lead {card}")),
    "win": (message("take the trick with {card}"), message("do not take the trick with {card}")),
    "lead or win": (message("lead or win with {card}"), message("do not lead or win with {card}")),
}
_WHOLE_DEEDS = {
    ("winners", ANY): message("let the trick go"),
    ("hand", LOSING): message("take the trick if you can"),
}
# What a sentence cannot hold in one breath.
GLOSSARY = {
    "spare": message("A spare card is no trump, no bresca and no part of a cante."),
    "partner_safe": message(
        "Your partner's trick is safe if you play last or, before the arrastre, if it is held with a trump."
    ),
}


def set_text(noun: Noun, limit: Limit) -> str:
    return f"{noun.text} {limit.text}".removeprefix("hand & ").strip()


def reads_any(text: str, names: Collection[str]) -> bool:
    """Whether an expression has one of these names, which a policy's own params or `let`s may have taken."""
    return any(word in names for word in re.findall(r"\w+", text))
