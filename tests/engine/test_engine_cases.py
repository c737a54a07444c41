"""The engine itself against the stored cases. Those for records and endings are with `replay` and `advise`."""

from functools import cache

import cases
import model
import pytest
from model import cards

import guinote
from guinote.engine.compiler.programs import table_program
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import WORDS
from guinote.engine.game.cards import to_kernel
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.structs import new_block
from guinote.engine.play.block import GivenDeal
from guinote.engine.records.format import names_of, pack_of, parse_record
from guinote.engine.records.referee import refereed

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


def referee_of(record):
    return refereed(parse_record(record, "case", {}), "case")


@cache
def strategy_with(settings):
    return guinote.Policy.from_toml(settings)._strategy


def words_at(record, settings):
    referee = referee_of(record)
    values = referee.now.words(strategy_with(settings))
    read = {Kind.SET: lambda value: set(names_of(value, referee.trump)), Kind.NUMBER: int, Kind.TRUTH: bool}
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


class PolicyDeal(GivenDeal):
    """A given pack, with a program to make the decisions."""

    def __init__(self, program, *deal):
        self._program = program
        super().__init__(*deal)

    def _open(self, deal, log):
        dealt, self.program, self.columns = self.columns, self._program, new_block(self._program.height)
        self.columns[: at.REGISTERS] = dealt[: at.REGISTERS]
        self.columns[at.WILL_TUTE] = -1
        super()._open(deal, log)


def test_choices():
    for case in cases.load("choices"):
        record, strategy = parse_record(case["record"], "case", {}), guinote.Policy.from_toml(case["policy"])._strategy
        program, score = table_program(record.rules, ((strategy,), (strategy,))), (0, 0)
        for number, deal in enumerate(record.deals):
            trump, mano = deal.pinta % 4, (deal.dealer + 1) % record.rules.players
            pack = [to_kernel(card, trump) for card in pack_of(deal, record.rules)]
            block = PolicyDeal(program, record.rules, pack, mano, score, number)
            for card in (card for trick in deal.tricks for card in trick.cards):
                assert card_of(block[at.CHOICE]) == 1 << to_kernel(card, trump)
                block.advance()
            assert block.ended
            score = (block[at.SCORE], block[at.SCORE + 1])
        assert (block[at.WINNER], score) == (record.winner, record.score)
