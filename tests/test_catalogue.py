"""Every text is in every language, with the same blanks, and is given its values."""

import re
from string import Formatter

import catalogue
import pytest

from guinote.engine.messages import LANGUAGES, in_context, message, plural, speaking


def blanks(texts):
    texts = [texts] if isinstance(texts, str) else texts
    return {re.match(r"\w*", name)[0] for text in texts for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_language_has_every_text_and_no_other(language):
    stored, due = catalogue.read(language), catalogue.updated(language, catalogue.sources())
    assert not catalogue.untranslated(due), "run tools/catalogue.py, and translate these"
    assert len(stored) == len(due), "run tools/catalogue.py"
    assert not [each.id for each in due if each.id and blanks(each.id) != blanks(each.string)]


def test_a_text_is_given_all_its_values():
    faults = []
    for path, call in catalogue.calls():
        given = {keyword.arg for keyword in call.keywords}
        is_whole = call.func.id == "say" or given  # a bare message may be given its values later
        if is_whole and None not in given and blanks(catalogue.marked(path, call)[1]) - given:
            faults.append(f"{path}:{call.lineno}")
    assert not faults


def test_a_message_is_worded_when_it_is_shown():
    texts = [
        message("{names:and}; {names:or}; {games:,.1f}", names="abc")(games=1234.5),
        plural("1 mala", "{count} malas", count=1),
        in_context("rule", "any card"),
    ]
    assert [*map(str, texts)] == ["a, b and c; a, b or c; 1,234.5", "1 mala", "any card"]
    with speaking("es"):
        assert [*map(str, texts)] == ["a, b y c; a, b o c; 1.234,5", "1 mala", "cualquier carta"]
