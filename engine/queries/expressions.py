"""Expressions that stand alone in a question, and the words of hindsight that only they have."""

import ast
import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from guinote.engine.compiler.checker import check_expression
from guinote.engine.compiler.expressions import Source, read_expression, uncommented
from guinote.engine.compiler.graph import Value, add, apply, column, select
from guinote.engine.compiler.recipe import expression_text
from guinote.engine.compiler.syntax import Expr, Kind, Mind
from guinote.engine.compiler.viewpoint import NEXT, PARTNER, PREVIOUS, Viewpoint
from guinote.engine.compiler.words import SET, TRUTH, WORDS, Word
from guinote.engine.errors import InputError, error_at, in_english, located, shortened
from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.kernel import layout, opcodes as op
from guinote.engine.kernel.watch.structs import GAME_WINNER, TRICK_WINNER
from guinote.engine.messages import Message, message


def card_chosen(choice: Value) -> Value:
    """The card that a tagged choice stands for."""
    return select(choice & op.PLAY_HIGHEST, apply(op.HIGHEST, choice & ALL_CARDS), apply(op.LOWEST, choice & ALL_CARDS))


def _hand(who: str, other: int) -> Word:
    return Word(SET, f"the cards that {who} really holds", lambda me: replace(me, mind=Mind(peek="all")).holds(other))


def _ours(me: Viewpoint, seat_or_side: int) -> Value:
    return ~apply(op.ANY, add(me.seat, column(seat_or_side)) & 1)


HIDDEN_HANDS = {
    "next_hand": _hand("the next player", NEXT),
    "partner_hand": _hand("my partner", PARTNER),
    "previous_hand": _hand("the previous player", PREVIOUS),
}
OUTCOMES = {
    "takes_trick": Word(TRUTH, "my side goes on to take this trick", lambda me: _ours(me, TRICK_WINNER)),
    "wins_game": Word(TRUTH, "my side goes on to win the game", lambda me: _ours(me, GAME_WINNER)),
}
AFTER_CHOOSING = {
    "card": Word(SET, "the card about to be played", lambda _: card_chosen(column(layout.CHOICE))),
    **OUTCOMES,
}
QUERY_WORDS = WORDS | HIDDEN_HANDS | AFTER_CHOOSING


NO_CANTE = message(
    "'cante' has a value only with `spot --declare sing`, and is used in `{text}`. Did you mean 'pairs'?"
)


@dataclass(frozen=True)
class Expression:
    """Two are equal when their texts, kinds and roles are. In each role, a text has random draws of its own."""

    text: str
    kind: Kind
    role: str
    tree: Expr = field(compare=False, repr=False)
    words: frozenset[str] = field(compare=False, repr=False)
    where: Any = field(compare=False, repr=False)

    def __str__(self) -> str:
        return uncommented(self.text)

    @property
    def bounds(self) -> tuple[float, float]:
        """No value of it lies beyond these."""
        return (0, 1) if self.kind is Kind.TRUTH else (-math.inf if _subtracts(self.tree) else 0, math.inf)

    def error(self, problem: Message) -> InputError:
        return error_at(self.where, problem)

    def without(self, words: Collection[str], why: Message) -> "Expression":
        """Itself, unless it uses any of these words. `why` is given the `word` and the `text`."""
        if used := sorted(self.words.intersection(words)):
            raise self.error(why(word=used[0], text=shortened(str(self))))
        return self

    def parts(self) -> list["Expression"]:
        """The conditions that `and` joins in it."""
        whole = read_expression(Source(self.text, self.where), QUERY_WORDS)
        return [
            replace(self, text=ast.unparse(_Bracketing().visit(node)), tree=tree, words=_words(tree))
            for node, tree in _conjuncts(whole, self.tree)
        ]


class _Bracketing(ast.NodeTransformer):
    """Keeps the brackets that the language needs beside `|`, and Python would leave out."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitOr):
            node.left, node.right = (
                ast.Name(f"({ast.unparse(side)})") if isinstance(side, ast.BinOp) else side
                for side in (node.left, node.right)
            )
        return node


def checked(given: object, where: Any, kind: Kind | None, place: int = 0) -> Expression:
    """An expression in any of the words that questions have. `where` names it, with its `place` if it may repeat."""
    with located(where):
        text = expression_text(given)
    role = f"{in_english([where])[0]} {place}"
    tree = check_expression(Source(text, where), kind, QUERY_WORDS, role)
    return Expression(text, tree.kind, role, tree, _words(tree), where)


def condition(given: object, where: Any) -> Expression:
    """A truth about a card being played, in the words of `measure`."""
    return checked(given, where, Kind.TRUTH).without(["cante"], NO_CANTE)


def quantity(given: object, where: Any) -> Expression:
    """A number or a truth about a card being played, in the words of `measure`."""
    return number_or_truth(given, where).without(["cante"], NO_CANTE)


def number_or_truth(given: object, where: Any, place: int = 0) -> Expression:
    """A test on sets, such as `card & trumps`, is a truth as in a policy. A set's bare name could mean its size."""
    found = checked(given, where, None, place)
    if found.kind is not Kind.SET:
        return found
    if found.tree.op == "word":
        raise found.error(
            message(
                "`{word}` is a set of cards where a number or a truth is needed. Write `count({word})`, "
                "`points({word})` or `count({word}) > 0`.",
                word=found.tree.name,
            )
        )
    return replace(found, kind=Kind.TRUTH, tree=Expr("any", Kind.TRUTH, (found.tree,)))


def _words(tree: Expr) -> frozenset[str]:
    return frozenset([tree.name] if tree.op == "word" else []).union(*map(_words, tree.args))


def _subtracts(tree: Expr) -> bool:
    return tree.op == "-" or tree.value < 0 or any(map(_subtracts, tree.args))


def _conjuncts(node: ast.expr, tree: Expr) -> list[tuple[ast.expr, Expr]]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for pair in zip(node.values, tree.args, strict=True) for part in _conjuncts(*pair)]
    return [(node, tree)]
