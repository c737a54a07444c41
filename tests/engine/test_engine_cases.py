"""The engine itself against the stored cases. Those for records and endings are with `replay` and `advise`."""

from functools import cache

import cases
import model
import pytest
from model import cards

import guinote
from guinote.engine.compiler.programs import lowering_of, probe_program
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import WORDS
from guinote.engine.records.format import parse_record
from guinote.engine.records.referee import refereed
from guinote.engine.records.state import GameState

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


def referee_of(record):
    return refereed(parse_record(record, "case", {}), "case")


@cache
def words_program(settings, rules):
    player = lowering_of(guinote.Policy.from_toml(settings)._strategy, rules)
    return probe_program(rules, lambda now, at: [word.value(player.at(now, at).me, now) for word in WORDS.values()])


def words_at(record, settings):
    referee = referee_of(record)
    values = dict(zip(WORDS, referee.batch.probe(words_program(settings, referee.rules), len(WORDS)), strict=True))
    read = {Kind.SET: lambda value: set(referee.cards.names_of(value)), Kind.NUMBER: int, Kind.TRUTH: bool}
    return {name: read[WORDS[name].kind](int(value[0])) for name, value in values.items()}


def test_legal_cards():
    for case in cases.load("legal"):
        legal = guinote.legal_cards(case["hand"], trick=case["trick"], trump=case["trump"], rules=case["rules"])
        assert sorted(legal) == sorted(case["legal"])


def test_words():
    for case in cases.load("words"):
        found = words_at(case["record"], f'memory = "{case["memory"]}"')
        expected = {word: cards(value) if isinstance(value, str) else value for word, value in case["words"].items()}
        assert {word: found[word] for word in expected} == expected


@pytest.mark.parametrize("peek", [True, "partner"])
def test_words_with_peek_are_the_models(peek):
    for case in cases.load("words")[::4]:
        found = words_at(case["record"], f'memory = "{case["memory"]}"\npeek = "{peek}"')
        view = model.View(model.replay(case["record"]), memory=case["memory"], peek=peek)
        assert {word: found[word] for word in case["words"]} == {word: getattr(view, word) for word in case["words"]}


def test_choices():
    for case in cases.load("choices"):
        record, policy = parse_record(case["record"], "case", {}), guinote.Policy.from_toml(case["policy"])
        state = GameState(record.rules)
        for deal in record.deals:
            state.deal(deal)
            while state.to_move is not None:
                state.apply(state.suggestion(policy))
            assert [trick.recorded.cards for trick in state.deals[-1].tricks] == [trick.cards for trick in deal.tricks]
        assert (state.winner, state.score) == (record.winner, record.score)
