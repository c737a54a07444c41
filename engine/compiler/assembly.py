"""The assembler: graphs to bytecode, with scheduling, fusion of intersections, and register allocation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guinote.engine.compiler.graph import COLUMN, EMPTY, MASK, SIDE_1_LEADS, TRUE, Node, Value, apply
from guinote.engine.game.card_sets import ALL
from guinote.engine.kernel import layout, opcodes as op
from guinote.engine.kernel.structs import NO_NETS, Grid, Program

Outputs = tuple[tuple[int, Value], ...]  # columns, and the values to leave in them

_ON_NUMBERS = {op.CHANCE, op.ADD, op.MULTIPLY, op.GREATER, op.EQUAL}
_ON_CHANCE = {op.RANDOM, op.CHANCE, op.FORGOTTEN}


class _Instruction(NamedTuple):
    operation: int
    terms: tuple[Value, ...]  # x, y and v, as far as they are needed; those that are not complements first
    others: tuple[Value, ...]  # w and z, or z alone
    keep: int
    tag: int

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.terms + self.others

    @property
    def form(self) -> tuple[int, int]:
        """Its fields FORM and PLAIN."""
        terms, plain = len(self.terms) or 1, sum(not term.flip for term in self.terms)
        if self.operation > op.PAIRS:
            return self.operation, plain
        return op.form_of(self.operation, terms if self.operation <= op.ANY or plain else 2, plain), plain


def _readers(roots: Iterable[Node]) -> Counter[Node]:
    """How many instructions read each node. Each reader of a mask applies it again, and so reads what is under it."""
    readers, waiting = Counter[Node](), list(roots)
    while waiting:
        node = waiting.pop()
        readers[node] += 1
        if readers[node] == 1 or node.operation == MASK:
            waiting += (operand.node for operand in node.operands)
    return readers


def _terms(value: Value, room: int, readers: Counter[Node]) -> tuple[list[Value], int]:
    """A value as the intersection of at most `room` columns and a constant."""
    terms: list[Value] = []
    waiting, keep = [value], ALL
    while waiting:
        term = waiting.pop()
        # An intersection with many readers is cheaper to work out once.
        fusible = term.is_a(op.AND) and (term == value or readers[term.node] <= 2)
        if term.known is not None:
            keep &= term.known
        elif term.is_a(MASK):
            keep &= term.node.tag
        elif not fusible or len({*terms, *waiting, *term.node.operands}) > room:
            is_placeholder = term.node.operation == COLUMN and term.node.tag < 0  # which only w and z can hold
            terms.append(apply(op.ADD, term, EMPTY) if is_placeholder else term)
            continue
        waiting += (part for part in term.node.operands if part not in terms and part not in waiting)
    return terms, keep


def _instruction(node: Node, readers: Counter[Node]) -> _Instruction:
    if node.operation in _ON_NUMBERS:
        return _Instruction(node.operation, (), node.operands, ALL, node.tag)
    if node.operation in (op.AND, MASK):
        return _on_cards(op.AND, (Value(node),), 0, readers)
    return _on_cards(node.operation, node.operands, node.tag, readers)


def _on_cards(operation: int, operands: tuple[Value, ...], tag: int, readers: Counter[Node]) -> _Instruction:
    cards, *others = operands
    terms, keep = _terms(cards, 3 if operation <= op.ANY else 2, readers)
    return _Instruction(operation, tuple(sorted(terms, key=lambda term: -term.flip)), tuple(others), keep, tag)


def _schedule(outputs: Outputs) -> Iterator[tuple[Node | int, _Instruction]]:
    """Instructions, depth first so that few values are alive at once, each with its node or its output column."""
    readers = _readers(value.node for _, value in outputs)
    done: set[Node] = set()
    for column, value in outputs:
        computed = not value.flip and value.node.operation != COLUMN and readers[value.node] == 1
        last = _instruction(value.node, readers) if computed else _on_cards(op.AND, (value,), 0, readers)
        path: list[tuple[Node | int, _Instruction]] = [(column, last)]
        while path:
            for operand in reversed(path[-1][1].operands):
                if operand.node.operation != COLUMN and operand.node not in done:
                    done.add(operand.node)
                    path.append((operand.node, _instruction(operand.node, readers)))
                    break
            else:
                yield path.pop()


def _chooses_by_side(todo: _Instruction) -> bool:
    return todo.operation == op.SELECT and len(todo.terms) == 1 and todo.terms[0] & todo.keep == SIDE_1_LEADS


def _needed(schedule: list[tuple[Node | int, _Instruction]]) -> dict[Node | int, int]:
    """For each result, whose lead it is in the lanes that need it. Only a select on that narrows it."""
    needed: dict[Node | int, int] = {}
    for target, todo in reversed(schedule):
        narrowed = [needed.setdefault(target, op.EITHER_LEADS)] * len(todo.operands)
        if _chooses_by_side(todo):
            narrowed[1:] = narrowed[0] & op.SIDE_1_LEADS, narrowed[0] & op.SIDE_0_LEADS
        for operand, lanes in zip(todo.operands, narrowed, strict=True):
            needed[operand.node] = needed.get(operand.node, 0) | lanes
    return needed


def _without_registers(
    schedule: list[tuple[Node | int, _Instruction]], needed: dict[Node | int, int]
) -> dict[Node | int, int]:
    """The results that have another column for a home. Where that spares work, it narrows `needed`."""
    columns: dict[Node | int, int] = {}
    for target, todo in schedule:
        if not _chooses_by_side(todo) or any(flip for _, flip in todo.others):
            continue
        side_1, side_0 = (node for node, _ in todo.others)
        if isinstance(target, int):
            # Side 0's result is left in the output, so that only side 1's lanes need the select.
            if side_0.operation != COLUMN and needed[side_0] == op.SIDE_0_LEADS and side_0 not in columns:
                columns[side_0], needed[target] = target, op.SIDE_1_LEADS
        elif needed[target] != op.EITHER_LEADS:
            own = side_0 if needed[target] == op.SIDE_0_LEADS else side_1
            if all(node.operation == COLUMN and node.tag >= 0 for node in (side_0, side_1)):
                columns[target], needed[target] = own.tag, 0
    return columns


class _Routine(NamedTuple):
    code: Grid
    reads: frozenset[int]
    height: int
    one_sided: int = 0  # how many of its instructions only one side needs


@lru_cache(maxsize=2048)  # tables that differ in one rule or option have most of their moments in common
def _routine(outputs: Outputs, first_free: int) -> _Routine:
    """The code for one moment. A column is free again once its value has been read for the last time."""
    schedule = list(_schedule(outputs))
    last_read = {operand.node: at for at, (_, todo) in enumerate(schedule) for operand in todo.operands}
    held: dict[Node, int] = {}
    free: list[int] = []
    needed, rows = _needed(schedule), []
    columns = _without_registers(schedule, needed)

    def place(node: Node) -> int:
        return node.tag if node.operation == COLUMN else (columns if node in columns else held)[node]

    for at, (target, todo) in enumerate(schedule):
        if not needed[target]:
            continue
        terms = [place(term.node) for term in (*todo.terms, TRUE, TRUE, TRUE)[:3]]
        others = [field for node, flip in (EMPTY, EMPTY, *todo.others)[-2:] for field in (place(node), flip)]
        for node, _ in todo.operands:
            if last_read[node] == at and node in held:
                free.append(held.pop(node))
        if target in columns:
            out = columns[target]
        elif isinstance(target, Node):
            out = held[target] = free.pop() if free else first_free + len(held)
        else:
            out = target
        rows.append([*todo.form, needed[target], 1, out, *terms, todo.keep, *others, todo.tag])
    reads = {node.tag for node in last_read if node.operation == COLUMN}
    reads |= {layout.KEY for _, todo in schedule if todo.operation in _ON_CHANCE}
    for row, after in zip(rows[-2::-1], rows[::-1], strict=False):
        row[op.RUN] += after[op.RUN] * (row[op.NEEDED] == after[op.NEEDED])
    code = np.array(rows, np.int64)
    code[:, [op.OUT, op.X, op.Y, op.V, op.W, op.Z]] *= layout.LANES
    one_sided = int(np.count_nonzero(code[:, op.NEEDED] != op.EITHER_LEADS))
    return _Routine(code, frozenset(reads), first_free + len(free), one_sided)


class Assembler:
    """Gathers the code for each moment of a deal. Moments that come to the same work share their code."""

    def __init__(self, outputs: int = 0) -> None:
        """`outputs` columns from REGISTERS on are left for the program's results."""
        self._first_free = layout.REGISTERS + outputs
        self._routines = [_Routine(np.empty((0, op.INSTRUCTION_SIZE), np.int64), frozenset(), self._first_free)]
        self._entries = np.zeros((2, 20, layout.MOMENTS, 4), np.int64)
        self._spans: dict[Outputs, tuple[int, int]] = {(): (0, 0)}
        self._length = 0
        self._one_sided = np.zeros((2, 20), np.int64)

    def add(self, vueltas: bool, trick: int, moment: int, outputs: Outputs, for_nets: Outputs = ()) -> None:
        """What a moment leaves in the block and, if it has questions `for_nets`, in their banks."""
        self._entries[int(vueltas), trick, moment] = (*self._span(outputs), *self._span(for_nets))
        if moment < layout.SWAPPING:
            routines = (_routine(each, self._first_free) for each in (outputs, for_nets) if each)
            self._one_sided[int(vueltas), trick] += sum(routine.one_sided for routine in routines)

    def _span(self, outputs: Outputs) -> tuple[int, int]:
        if outputs not in self._spans:
            self._routines.append(routine := _routine(outputs, self._first_free))
            self._spans[outputs] = self._length, self._length + len(routine.code)
            self._length += len(routine.code)
        return self._spans[outputs]

    def program(self, remembering: bool = False, has_nets: bool = False) -> Program:
        """With `remembering`, the kernel keeps every memory column, for readers other than this program."""
        columns = {column for routine in self._routines for column in routine.reads if 0 <= column < layout.TABLE}
        reads = sum(1 << column for column in columns) | (1 << layout.KEY if has_nets else 0)  # to explore
        for group in (layout.LACKS_BITS, layout.LEADS_BITS, layout.HISTORY_BITS):
            reads |= group if reads & group else 0
        return Program(
            code=np.concatenate([routine.code for routine in self._routines]),
            entries=self._entries,
            reads=-1 if remembering else reads,
            one_sided=int(np.median(self._one_sided[self._one_sided > 0])) if self._one_sided.any() else 0,
            height=max(routine.height for routine in self._routines),
            nets=NO_NETS,
        )


def filled(program: Program, numbers: Sequence[int]) -> Program:
    """The program with these numbers for its placeholders."""
    code = program.code.copy()
    for column, flip in ((op.W, op.W_FLIP), (op.Z, op.Z_FLIP)):
        rows = np.flatnonzero(code[:, column] < 0)
        code[rows, flip] ^= np.take(numbers, ~(code[rows, column] // layout.LANES))
        code[rows, column] = layout.ZERO * layout.LANES
    return program._replace(code=code)
