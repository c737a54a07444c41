"""The page's two catalogues: alike, and in step with the scripts that use them."""

import json
import re

from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game.rules import OPTIONS, PRESETS
from guinote.engine.messages import LANGUAGES
from guinote.web.app import STATIC

TEXTS = {language: json.loads((STATIC / "texts" / f"{language}.json").read_text("utf-8")) for language in LANGUAGES}
SCRIPTS = "\n".join(path.read_text("utf-8") for path in STATIC.glob("js/**/*.js"))
KEYS = set(TEXTS["en"])
AREAS = "|".join({key.partition(".")[0] for key in KEYS})
NAMED = {*re.findall(rf'"((?:{AREAS})\.[a-z_.]+)"', SCRIPTS), *re.findall(r'\bt\("(\w+)"', SCRIPTS)}
BUILT = [re.sub(r"\$\{.*?\}", ".+", key) for key in re.findall(rf"`((?:{AREAS})\.[^`]*)`", SCRIPTS)]


def test_each_language_has_every_text_with_the_same_blanks():
    english, *others = (
        {key: set(re.findall(r"\{\w+\}", text)) for key, text in each.items()} for each in TEXTS.values()
    )
    assert others == [english] * (len(LANGUAGES) - 1)


def test_every_text_that_a_script_names_is_there():
    assert {key for key in NAMED if not key.endswith((".toml", ".json"))} <= KEYS
    assert [pattern for pattern in BUILT if not any(re.fullmatch(pattern, key) for key in KEYS)] == []


def test_no_text_is_unused():
    assert [key for key in KEYS - NAMED if not any(re.fullmatch(pattern, key) for pattern in BUILT)] == []


def test_every_rule_option_and_every_choice_has_a_name():
    choices = [each for option in OPTIONS.values() for each in getattr(option.values, "choices", ())]
    values = [str(each).lower() for each in (*choices, *PRESETS) if type(each) is not int]
    assert {*(f"option.{name}" for name in OPTIONS), *(f"value.{value}" for value in values)} <= KEYS


def test_the_glossary_has_only_words_of_the_language():
    assert set() < {key.removeprefix("word.") for key in KEYS if key.startswith("word.")} <= {*WORDS, *FUNCTIONS}
