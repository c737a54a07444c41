"""The intermediate representation: a dataflow graph, with constant folding and shared subexpressions.

Building a value folds constants, and equal work yields the same node, so that it is done once.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import count as serial_numbers
from typing import NamedTuple

from guinote.engine.game import card_sets
from guinote.engine.game.card_sets import ALL, ALL_CARDS
from guinote.engine.kernel import layout, opcodes as op

COLUMN, MASK = -1, -2  # nodes that are not operations: a column of the block, and `operand & tag`
_PICKING = op.LOWEST, op.HIGHEST, op.SHORTEST, op.LONGEST, op.PAIRS  # these give some of the cards that they are given
_CARD_COLUMNS = {*range(layout.HAND, layout.SUNG + 1), layout.PLAYED, layout.SHOWN, layout.TABLE, layout.LEGAL}
_DEEPEST = 150  # how far two graphs are compared, which keeps well within Python's stack


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    operation: int
    operands: tuple["Value", ...]
    tag: int
    bits: int = ALL  # it never has others
    supersets: frozenset["Value"] = frozenset()  # some values that always have all the bits that it has
    serial: int = field(default_factory=serial_numbers().__next__)


@lru_cache(maxsize=1 << 16)  # forgetting a node can only cost repeated work, never a wrong answer
def _node(operation: int, operands: tuple["Value", ...], tag: int) -> Node:
    bits, supersets = ALL, frozenset[Value]()
    if operation in (op.AND, MASK, *_PICKING):
        bits = reduce(operator.and_, (each.bits for each in operands), tag if operation == MASK else ALL)
        supersets = supersets.union(*(each.supersets for each in operands))
    elif operation == op.AVOID:
        kept = operands[1]
        bits, supersets = kept.bits, kept.node.supersets if kept.is_a(op.AVOID) else kept.supersets
    elif operation in (op.FIRST_OF, op.SELECT):
        a, b = operands[-2:]
        bits, supersets = a.bits | b.bits, a.supersets & b.supersets
    elif operation in (op.SUITS_OF, op.MATES) or (operation == COLUMN and tag in _CARD_COLUMNS):
        bits = ALL_CARDS
    return Node(operation, operands, tag, bits, supersets)


class Value(NamedTuple):
    """A node's result with the bits of `flip` inverted: a set of cards, a number, or a truth of all ones or zeros."""

    node: Node
    flip: int = 0

    @property
    def known(self) -> int | None:
        """The value, if it is the same in every lane."""
        return self.flip if self.node is _ZERO else None

    @property
    def bits(self) -> int:
        return self.node.bits | self.flip

    @property
    def supersets(self) -> frozenset["Value"]:
        return frozenset([self]) if self.flip else self.node.supersets | {self}

    def is_a(self, operation: int) -> bool:
        return self.node.operation == operation and not self.flip

    def __invert__(self) -> "Value":
        return Value(self.node, ~self.flip)

    def __and__(self, other: "Value | int") -> "Value":
        return _both(self, constant(other) if isinstance(other, int) else other)

    def __or__(self, other: "Value | int") -> "Value":
        other = constant(other) if isinstance(other, int) else other
        a, b = _unmasked(self), _unmasked(other)
        for keep in (each.node.tag for each in (self, other) if each.is_a(MASK)):
            if all(own == keep or (own == ALL and not core.bits & ~keep) for core, own in (a, b)):
                return ~(~a[0] & ~b[0]) & keep
        return ~(~self & ~other)


_ZERO = Node(COLUMN, (), layout.ZERO, 0)
FALSE = EMPTY = Value(_ZERO)
TRUE = ~FALSE


def constant(number: int) -> Value:
    return Value(_ZERO, number)


def truth(holds: object) -> Value:
    return TRUE if holds else FALSE


def column(number: int) -> Value:
    return Value(_node(COLUMN, (), number))


def placeholder(place: int) -> Value:
    """A constant that is filled in once the program has been assembled. It stands for a column that does not exist."""
    return column(~place)


def apply(operation: int, *operands: Value, tag: int = 0) -> Value:
    """An operation's result, folded if its operands are known and it draws no chance."""
    if operation in _FOLDS and all(operand.node is _ZERO for operand in operands):
        return constant(_FOLDS[operation](*(operand.flip for operand in operands)))
    return Value(_node(operation, operands, tag))


_FOLDS: dict[int, Callable[..., int]] = {
    op.ANY: card_sets.mask,
    op.COUNT: card_sets.count,
    op.LOWEST: card_sets.lowest,
    op.HIGHEST: card_sets.highest,
    op.SHORTEST: card_sets.shortest,
    op.LONGEST: card_sets.longest,
    op.SUITS_OF: card_sets.suits_of,
    op.LOWER_IN_SUIT: card_sets.lower_in_suit,
    op.MATES: card_sets.mates,
    op.MULTIPLY: operator.mul,
    op.GREATER: lambda a, b: card_sets.mask(a > b),
    op.EQUAL: lambda a, b: card_sets.mask(a == b),
}


def _unmasked(value: Value) -> tuple[Value, int]:
    if value.node is _ZERO:
        return TRUE, value.flip
    if value.is_a(MASK):
        return value.node.operands[0], value.node.tag
    return value, ALL


def _given(value: Value, known: Value, keep: int) -> Value:
    """Something no dearer than `value`, and the same as it in the bits that `known & keep` has."""
    if value.node.operation == MASK and value.flip in (0, ALL) and not known.bits & keep & ~value.node.tag:
        value = Value(value.node.operands[0].node, value.node.operands[0].flip ^ value.flip)
    supersets = known.supersets
    if value in supersets or ~value in supersets:
        return truth(value in supersets)
    if value.node.operation == op.AND and value.flip in (0, ALL):
        for redundant, needed in (value.node.operands, value.node.operands[::-1]):
            if redundant in supersets:
                return Value(needed.node, needed.flip ^ value.flip)
    return value


def _both(a: Value, b: Value) -> Value:
    """`a & b`, with the constant part lifted to the top, where the instruction that reads it applies it for free."""
    (a, keep_a), (b, keep_b) = _unmasked(a), _unmasked(b)
    keep = keep_a & keep_b
    b, keep_b = _unmasked(_given(b, a, keep))
    a, keep_a = _unmasked(_given(a, b, keep := keep & keep_b))
    keep &= keep_a
    if not keep & a.bits & b.bits:
        return EMPTY
    if a.node is _ZERO or b.node is _ZERO:
        core = b if a.node is _ZERO else a
    else:
        core = Value(_node(op.AND, (a, b) if a.node.serial < b.node.serial else (b, a), 0))
    if core.node is _ZERO:
        return constant(keep)
    return core if not core.bits & ~keep else Value(_node(MASK, (core,), keep))


def select(test: Value, yes: Value, no: Value) -> Value:
    """`yes` where `test` is not zero."""
    if test.known is not None or yes == no:
        return yes if test.known else no
    if no == EMPTY and yes.is_a(MASK):
        return select(test, yes.node.operands[0], EMPTY) & yes.node.tag
    return apply(op.SELECT, test, yes, no)


SIDE_1_LEADS = column(layout.LEADER) & 1


def either(test: Value, yes: Value, no: Value) -> Value:
    """`select`; but where the two are the same work on other numbers, it selects those, and the work is done once."""
    merged: dict[tuple[Value, Value], Value | None] = {}

    def merge(a: Value, b: Value, depth: int) -> Value | None:
        if a == b or a.node is b.node is _ZERO:
            return select(test, a, b)
        if (a.flip, a.node.operation, a.node.tag) != (b.flip, b.node.operation, b.node.tag) or depth > _DEEPEST:
            return None
        if (a, b) not in merged:
            merged[a, b] = None
            for others in (b.node.operands, b.node.operands[::-1])[: 2 if a.node.operation == op.AND else 1]:
                operands = [merge(x, y, depth + 1) for x, y in zip(a.node.operands, others, strict=True)]
                if operands and all(operands) and (a.node.operation != op.RANDOM or operands[1] == others[1]):
                    merged[a, b] = Value(_node(a.node.operation, tuple(operands), a.node.tag), a.flip)
                    break
        return merged[a, b]

    return merge(yes, no, 0) or select(test, yes, no)


def offer(cards: Value, otherwise: Value, tag: int = 0) -> Value:
    """`cards`, tagged, unless there are none."""
    if cards.known is not None:
        return constant(cards.known | tag) if cards.known else otherwise
    return apply(op.OFFER if tag else op.FIRST_OF, cards, _unflipped(otherwise), tag=tag)


def avoid(unwanted: Value, cards: Value) -> Value:
    """`cards` without the `unwanted`, unless that leaves none."""
    unwanted, keep = _unmasked(unwanted)
    unwanted = _given(unwanted, cards, keep) & keep
    if unwanted.known is not None:
        return offer(cards & ~unwanted, cards) if unwanted.known else cards
    return apply(op.AVOID, unwanted, _unflipped(cards))


def _unflipped(value: Value) -> Value:
    return Value(_node(MASK, (value,), ALL)) if value.flip else value


def add(a: Value, b: Value, extra: int = 0) -> Value:
    if a.known is not None and b.known is not None:
        return constant(a.known + b.known + extra)
    if b.known is not None and b.known + extra == 0:
        return a
    return apply(op.ADD, a, b, tag=extra)


def subtract(a: Value, b: Value) -> Value:
    return add(a, ~b, 1)


def greater(a: Value, b: Value) -> Value:
    if a.is_a(op.COUNT) and b.known in (0, 1):
        return apply(op.SEVERAL if b.known else op.ANY, a.node.operands[0])
    if a.is_a(op.COUNT):
        return apply(op.MORE_THAN, a.node.operands[0], b)
    if b.is_a(op.COUNT) and a.known is not None:
        return ~greater(b, constant(a.known - 1))
    return apply(op.GREATER, a, b)


def equal(a: Value, b: Value) -> Value:
    if a.is_a(op.COUNT) and b == EMPTY:
        return ~apply(op.ANY, a.node.operands[0])
    return apply(op.EQUAL, a, b)
