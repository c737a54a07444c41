"""The page speaks a player's words: names for what the terminal calls by its code, and refusals without that code."""

import gettext
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from guinote.analysis.output.rule_names import option_name, player_name, value_name
from guinote.engine.errors import InputError, dissected
from guinote.engine.game.rules import OPTIONS
from guinote.engine.messages import LANGUAGES, Message, in_context, message, say, speaking, translations, with_marks

STATIC = Path(__file__).parent / "static"

DAMAGED = message("This saved game is damaged, and cannot be opened. Your other games are safe.")
NOT_OVER = message("The game is not over yet. Finish it first.")

# A bundled policy that is not here is shown by its own description.
PLAYERS = {
    "random": message("Plays any card that the rules allow."),
    "greedy": message("Takes every trick that it can, its partner's too."),
    "casual": message("Loads the partner and saves trumps, but counts nothing."),
    "counter": message("Plays for fun too, but counts the trumps."),
    "primer": message("Follows the dozen rules that the hints quote."),
    "expert": message("Remembers every card, and plays to the score."),
    "search": message("Imagines the others' hands, and tries each card."),
    "master": message("Has learnt by playing millions of games against itself."),
    "champion": message("The master, thinking ahead. The strongest fair player."),
    "oracle": message("Sees your cards, and everyone else's."),
}
DISTINCT_NAMES = PLAYERS.keys() - {"random", "counter", "search"}  # which no sentence has as ordinary words
_FIELDS = {
    "games": message("Games to play"),
    "when": in_context("field", "When"),
    "by": message("Split the answer by"),
    "choices": in_context("field", "Choices"),
    "declare": message("The choice is"),
    "changes": message("The rule to change"),
    "policy": message("Who plays"),
    "weaker": message("A weaker player, to measure how much skill counts"),
    "a": message("This way of playing"),
    "b": message("Against this one"),
    "pairs": message("How many pairs enter"),
    "unit": message("What is counted"),
    "trick": in_context("field", "Trick"),
    "hand": message("My hand"),
    "pinta": in_context("field", "Pinta"),
    "table": in_context("field", "Table"),
    "gone": in_context("field", "Gone"),
    "score": in_context("field", "Points"),
    "sung": in_context("field", "Cantes"),
    "leader": message("My partner has just taken a trick, and has yet to lead"),
    "lacks": message("Missing suits"),
    "date": in_context("field", "Date"),
    "names": in_context("field", "Names"),
}
_TERMINAL = re.compile(r"\bguinote [a-z]|(?<!\S)--[a-z]")


class RefusedError(InputError):
    """A request that is refused with another status than 400."""

    def __init__(self, status: int, reason: Message) -> None:
        super().__init__(reason)
        self.status = status


def field_name(key: str) -> str | None:
    """The label of the control for a key or a rule option."""
    label = option_name(key) if key in OPTIONS else _FIELDS.get(key.partition(".")[0])
    return None if label is None else str(label)


def in_words(text: str, policies: Iterable[str] = ()) -> str:
    """A command's text with the page's names for rule options and these `policies`, less what it says of a terminal."""

    def setting(found: re.Match[str]) -> str:
        label = field_name(found[1])
        return say("“{text}”", text=f"{label}: {value_name(found[2])}" if found[2] else label)

    def player(found: re.Match[str]) -> str:
        name = player_name(found[1])
        return say("“{text}”", text=say("{player} with slips", player=name) if found[2] else name)

    text = text.replace("--by", say("“{text}”", text=_FIELDS["by"]))
    text = " ".join(each for each in re.split(r"(?<=\.) ", text) if not _TERMINAL.search(each))
    text = re.sub(r"\b\d{1,3}(_\d{3})+\b", lambda found: with_marks(f"{int(found[0]):,}"), text)
    underscored = "|".join(name for name in OPTIONS if "_" in name)
    text = re.sub(rf"\b((?:{'|'.join(OPTIONS)})(?==\w)|(?:{underscored})\b)(?:=([\w/]+))?", setting, text)
    text = re.sub(r"\brules=(\w+)", lambda found: say("“{text}”", text=value_name(found[1])), text)
    known = "|".join(PLAYERS.keys() & set(policies))
    return re.sub(rf"\b({known})\b(:slip=[\d.]*\d)?", player, text) if known else text


def places_of(error: InputError) -> tuple[list[object], Message]:
    """Each step of the way to a fault, outermost first, and the fault."""

    def steps(place: object) -> Iterator[object]:
        if isinstance(place, Message) and "places" in place.values:
            for inner in place.values["places"]:
                yield from steps(inner)
        else:
            yield place

    places, problem = dissected(error)
    return [step for place in places for step in steps(place)], problem


def plainly(error: InputError) -> str:
    """A refusal that names the control at fault by its label, and no key or file."""
    places, problem = places_of(error)
    named = [str(each) if isinstance(each, Message) else field_name(str(each)) for each in places]
    text = ": ".join(filter(None, [", ".join(dict.fromkeys(filter(None, named))), in_words(str(problem))]))
    return as_sentence(text)


def as_sentence(text: str) -> str:
    """With a capital, and with the user's own code in quotation marks."""
    return re.sub("`(.+?)`", lambda found: say("“{text}”", text=found[1]), text[:1].upper() + text[1:])


def in_each_language(word: Callable[[], dict[str, Any]]) -> dict[str, dict[str, Any]]:
    worded = {}
    for language in LANGUAGES:
        with speaking(language):
            worded[language] = word()
    return worded


@cache
def page_texts(language: str) -> dict[str, str | dict[str, str]]:
    """The catalogue's entries that the scripts use. A plural has a form for each of `Intl.PluralRules`' categories."""
    from babel import Locale

    found = translations(language)
    if not isinstance(found, gettext.GNUTranslations):
        return {}
    scripts = "".join(path.read_text("utf-8") for path in STATIC.glob("js/**/*.js"))
    examples = {Locale(language).plural_form(count): count for count in range(200, -1, -1)}
    texts: dict[str, str | dict[str, str]] = {}
    for key, text in vars(found)["_catalog"].items():
        english = key if isinstance(key, str) else key[0]
        if english and f'"{english.rpartition(chr(4))[2]}"' in scripts:
            forms = {category: found.ngettext(english, english, count) for category, count in examples.items()}
            texts[english] = text if isinstance(key, str) else forms
    return texts
