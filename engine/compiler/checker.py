"""The type checker: from a recipe's expressions to the checked ones that the kernel runs."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from guinote.engine import limits
from guinote.engine.compiler.expressions import Source, read_expression, too_deep
from guinote.engine.compiler.recipe import ALWAYS, Recipe, Rule
from guinote.engine.compiler.syntax import CheckedNet, Expr, Kind, PlayRule, Strategy
from guinote.engine.compiler.words import FUNCTIONS, WORDS, Word
from guinote.engine.errors import InputError, quoted, shortened, suggestion, warn
from guinote.engine.game.rules import largest_number
from guinote.engine.inputs.spelling import TRUTHS
from guinote.engine.messages import Message, Text, message

if TYPE_CHECKING:
    from guinote.engine.nets.file import Net

_LARGEST_WORD = largest_number()
_WHOLE_DECK = (
    "trumps",
    "plain",
    "aces",
    "threes",
    "reyes",
    "sotas",
    "caballos",
    "sevens",
    "brescas",
    "blanks",
    "pihicas",
)
_OPERATORS = {ast.BitAnd: "&", ast.BitOr: "|", ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_REMEDIES = {
    (Kind.SET, Kind.NUMBER): message("Use `count(...)` or `points(...)`; sets are joined with `|`."),
    (Kind.TRUTH, Kind.NUMBER): message("Truths are joined with `and` and `or`."),
    (Kind.TRUTH, Kind.SET): message("Truths are joined with `and` and `or`, and sets with `&`, `|` and `-`."),
    (Kind.NUMBER, Kind.SET): message(
        "Name cards by sets, such as `hand & trumps`; conditions are joined with `and` and `or`."
    ),
    (Kind.NUMBER, Kind.TRUTH): message("Compare it with something, as in `... > 0`."),
}

_KIND_NAMES = {"set": message("a set of cards"), "number": message("a number"), "truth": message("a truth")}


@dataclass(frozen=True)
class _SizedExpr:
    """A checked expression, and what the limits need to know of it with each `let` written out."""

    expr: Expr
    words: frozenset[str] = frozenset()
    magnitude: int = 0  # no value of it is further from zero
    depth: int = 1
    size: int = 1


class Checked(NamedTuple):
    """A recipe's checked form, warnings about what is probably not meant, and the params and `let`s that count."""

    strategy: Strategy
    warnings: list[Message]
    names_read: frozenset[str]


def check(recipe: Recipe) -> Checked:
    checker = _PolicyChecker(recipe)
    for name in recipe.lets:
        checker.let(name, depth=0)
    strategy = Strategy(
        plays=tuple(map(checker.play, recipe.rules)),
        sing=checker.declaration("sing", recipe.sing),
        swap=checker.declaration("swap", recipe.swap),
        mind=recipe.mind,
        worlds=recipe.worlds,
        rivals=recipe.rivals,
        nets=tuple(map(_checked_net, recipe.nets)),
        net_declares=tuple(key for key in ("swap", "sing") if recipe.nets and getattr(recipe, key) == ALWAYS),
    )
    return Checked(strategy, checker.warnings, checker.names_read())


def check_expression(source: Source, kind: Kind | None, words: Mapping[str, Word] = WORDS, role: str = "") -> Expr:
    """An expression on its own, of one `kind` or of any, in these `words`. It warns as a policy would.

    Two of the same text have draws of their own, unless they have the same `role` too.
    """
    checker = _PolicyChecker(Recipe(), words)
    term = _ExpressionChecker(checker, source, role + source.text).read(kind)
    for doubt in checker.warnings:
        warn(doubt)
    return term.expr


@lru_cache(maxsize=16)
def _checked_net(net: "Net") -> CheckedNet:
    from guinote.engine.nets.file import BAD_INPUT

    def checked(texts: Iterable[str], *kinds: Kind) -> Iterator[Expr]:
        for text in texts:
            try:
                expr = check_expression(Source(text, net.name), None)
            except InputError:
                expr = None
            if expr is None or expr.kind not in kinds:
                raise InputError(BAD_INPUT(name=net.name, text=shortened(text)))
            yield expr

    inputs = net.header.inputs
    numbers, settings = (
        tuple(checked((text for text, _, _ in ranged), Kind.NUMBER, Kind.TRUTH))
        for ranged in (inputs.numbers, inputs.settings)
    )
    return CheckedNet(net, tuple(checked(inputs.planes, Kind.SET)), numbers, settings)


class _PolicyChecker:
    """Checks one policy, and holds what its expressions share."""

    def __init__(self, recipe: Recipe, words: Mapping[str, Word] = WORDS) -> None:
        self.recipe, self.words = recipe, words
        self.names = dict.fromkeys([*words, *recipe.params, *recipe.lets, "true", "false"])
        self.operations = 0
        self.warnings: list[Message] = []
        self._lets: dict[str, _SizedExpr] = {}
        self._open_lets: list[str] = []
        self._reads: dict[str | None, set[str]] = defaultdict(set)  # by each `let`, and by all else

    def note_read(self, name: str) -> None:
        self._reads[self._open_lets[-1] if self._open_lets else None].add(name)

    def names_read(self) -> frozenset[str]:
        found: set[str] = set()
        waiting = self._reads[None]
        while waiting := waiting - found:
            found |= waiting
            waiting = {name for let in waiting for name in self._reads[let]}
        return frozenset(found)

    def let(self, name: str, depth: int) -> _SizedExpr:
        if name not in self._lets:
            source = self.recipe.lets[name]
            if name in self._open_lets:
                circle = " -> ".join([*self._open_lets[self._open_lets.index(name) :], name])
                raise source.error(
                    message("a cycle of names ({names})", names=shortened(circle)),
                    message("A [let] name cannot depend on itself."),
                )
            self._open_lets.append(name)
            self._lets[name] = _ExpressionChecker(self, source, f"let {name}").read(None, depth)
            self._open_lets.pop()
        return self._lets[name]

    def play(self, rule: Rule) -> PlayRule:
        when = _ExpressionChecker(self, rule.when, f"when {rule.name}").read(Kind.TRUTH)
        cards = _ExpressionChecker(self, rule.cards, f"cards {rule.name}").read(Kind.SET)
        _refuse_cante(when, rule.when)
        _refuse_cante(cards, rule.cards)
        pick = cards.expr
        if not rule.picks:
            return PlayRule(rule.name, when.expr, pick, picker=None)
        if pick.op != "call" or not FUNCTIONS[pick.name].picks:
            pickers = ", ".join(f"`{name}(...)`" for name, function in FUNCTIONS.items() if function.picks)
            raise rule.cards.error(
                message("`card` has no picker"),
                message("Put the whole of it inside one of {pickers}.", pickers=pickers),
            )
        return PlayRule(rule.name, when.expr, pick.args[0], pick.name, pick.salt)

    def declaration(self, key: str, source: Source) -> Expr:
        term = _ExpressionChecker(self, source, key).read(Kind.TRUTH)
        if key != "sing":
            _refuse_cante(term, source)
        if words := sorted(word for word in term.words if WORDS[word].in_trick):
            raise source.error(
                message("'{word}' is about a trick in progress", word=words[0]),
                message("`{setting}` is asked between tricks, so it cannot use that word.", setting=key),
            )
        return term.expr


class _ExpressionChecker:
    """Checks one expression. `scope` names it, for the salts of its random draws."""

    def __init__(self, checker: _PolicyChecker, source: Source, scope: str) -> None:
        self.checker = checker
        self.source = source
        self.scope = scope
        self.draws = 0

    def read(self, kind: Kind | None, depth: int = 0) -> _SizedExpr:
        return self._typed(read_expression(self.source, self.checker.names), kind, depth)

    def _typed(self, node: ast.expr, kind: Kind | None, depth: int) -> _SizedExpr:
        """The term for `node`, which lies `depth` levels down and must be of `kind`, if one is given."""
        if depth >= limits.EXPRESSION_DEPTH:
            raise too_deep(self.source)
        term = self._term(node, depth + 1)
        if term.depth > limits.EXPRESSION_DEPTH:
            raise too_deep(self.source)
        return term if kind is None else self._as_kind(term, kind, node)

    def _as_kind(self, term: _SizedExpr, kind: Kind, node: ast.expr) -> _SizedExpr:
        found = term.expr.kind
        if found is kind:
            return term
        if (found, kind) == (Kind.SET, Kind.TRUTH):
            return self._operation("any", Kind.TRUTH, [term])
        raise self.source.error(
            message(
                "{part} is {found} where {wanted} is needed",
                part=_shown(node),
                found=_named(found),
                wanted=_named(kind),
            ),
            _REMEDIES[found, kind],
        )

    def _term(self, node: ast.expr, depth: int) -> _SizedExpr:
        match node:
            case ast.Name(id=name):
                return self._name(name, depth)
            case ast.Constant(value=int(value)):
                return self._number(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
                return self._number(-value)
            case ast.Constant(value=float()):
                raise self.source.error(
                    message("{part} is not whole", part=_shown(node)), message("Only `chance(...)` takes a fraction.")
                )
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._arithmetic("-", self._number(0), self._typed(operand, Kind.NUMBER, depth))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._operation("not", Kind.TRUTH, [self._typed(operand, Kind.TRUTH, depth)])
            case ast.BoolOp(op=op, values=values):
                terms = [self._typed(value, Kind.TRUTH, depth) for value in values]
                return self._operation("and" if isinstance(op, ast.And) else "or", Kind.TRUTH, terms)
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                return self._binary(node, _OPERATORS[type(op)], depth)
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                return self._comparison(node, depth)
            case ast.Compare():
                raise self.source.error(
                    message("`in` and `is` are not understood"), message("Use `&` for sets, and `==` to compare.")
                )
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node.args, depth)
        raise self.source.error(
            message("{part} is not part of the language", part=_shown(node)),
            message("Use words, numbers, comparisons, and, or, not, & | + - *."),
        )

    def _name(self, name: str, depth: int) -> _SizedExpr:
        recipe = self.checker.recipe
        if name in recipe.params or name in recipe.lets:
            self.checker.note_read(name)
        if name in recipe.params:
            return self._number(recipe.params[name].value)
        if name in recipe.lets:
            term = self.checker.let(name, depth)
            return replace(term, depth=term.depth + 1)
        if name in self.source.blind:
            hands = [_SizedExpr(Expr("word", Kind.SET, name="hand"), frozenset(["hand"])) for _ in range(2)]
            return self._operation("without", Kind.SET, hands)
        if name in self.checker.words:
            return _SizedExpr(Expr("word", self.checker.words[name].kind, name=name), frozenset([name]), _LARGEST_WORD)
        if name in TRUTHS:
            return _SizedExpr(Expr("constant", Kind.TRUTH, value=int(TRUTHS[name])))
        if name in FUNCTIONS or name == "chance":
            raise self.source.error(
                message("'{name}' is a function", name=name), message("Write `{name}(...)`.", name=name)
            )
        raise self.source.error(message("unknown name {name}", name=quoted(name)), suggestion(name, self.checker.names))

    def _number(self, value: int) -> _SizedExpr:
        if abs(value) > limits.NUMBER:
            raise self.source.error(
                message("a number is too large"), message("The limit is {limit:_}.", limit=limits.NUMBER)
            )
        return _SizedExpr(Expr("constant", Kind.NUMBER, value=value), magnitude=abs(value))

    def _binary(self, node: ast.BinOp, op: str, depth: int) -> _SizedExpr:
        left = self._typed(node.left, None, depth)
        on_sets = op in "&|" or (op == "-" and left.expr.kind is Kind.SET)
        kind = Kind.SET if on_sets else Kind.NUMBER
        left, right = self._as_kind(left, kind, node.left), self._typed(node.right, kind, depth)
        if not on_sets:
            return self._arithmetic(op, left, right)
        if op == "|" and _lacks_brackets(node):
            raise self.source.error(
                message("`|` meets `&` or `-` without brackets"),
                message("Add brackets to say which comes first: `(a | b) & c`."),
            )
        return self._operation("without" if op == "-" else op, Kind.SET, [left, right])

    def _arithmetic(self, op: str, left: _SizedExpr, right: _SizedExpr) -> _SizedExpr:
        magnitude = left.magnitude * right.magnitude if op == "*" else left.magnitude + right.magnitude
        if magnitude > limits.ARITHMETIC:
            raise self.source.error(
                message("a calculation could grow too large"),
                message("The limit is {limit:_}.", limit=limits.ARITHMETIC),
            )
        return replace(self._operation(op, Kind.NUMBER, [left, right]), magnitude=magnitude)

    def _comparison(self, node: ast.Compare, depth: int) -> _SizedExpr:
        ops = [_COMPARISONS[type(op)] for op in node.ops]
        first = self._typed(node.left, None if set(ops) <= {"==", "!="} else Kind.NUMBER, depth)
        terms = [first, *(self._typed(other, None, depth) for other in node.comparators)]
        if len(kinds := {term.expr.kind: None for term in terms}) > 1:
            raise self.source.error(
                reduce(_compared, map(_named, kinds)),
                message("Compare like with like; `count(...)` and `points(...)` turn a set into a number."),
            )
        links = [self._operation(op, Kind.TRUTH, pair) for op, pair in zip(ops, pairwise(terms), strict=True)]
        return links[0] if len(links) == 1 else self._operation("and", Kind.TRUTH, links)

    def _call(self, name: str, arguments: list[ast.expr], depth: int) -> _SizedExpr:
        if name == "chance":
            match arguments:
                case [ast.Constant(value=int(value) | float(value))] if 0 <= value <= 1:
                    return self._operation("chance", Kind.TRUTH, [], value=float(value), salt=self._salt())
            raise self.source.error(
                message("`chance` takes one plain number from 0 to 1"), message("Write it as in `chance(0.25)`.")
            )
        if name not in FUNCTIONS:
            remedy = message("Leave out the brackets.") if name in WORDS else suggestion(name, [*FUNCTIONS, "chance"])
            raise self.source.error(message("unknown function {name}", name=quoted(name)), remedy)
        if len(arguments) != 1:
            raise self.source.error(
                message("`{name}` takes one set of cards", name=name),
                message("Write it as in `{name}(hand & trumps)`.", name=name),
            )
        cards = self._typed(arguments[0], Kind.SET, depth)
        if name == "count" and cards.expr.op == "word" and (word := cards.expr.name) in _WHOLE_DECK:
            problem = message("`count({word})` counts the whole deck's, so it never changes,", word=word)
            self.checker.warnings.append(
                self.source.fault(problem, message("Did you mean `hand & {word}`?", word=word))
            )
        salt = self._salt() if name == "random" else 0
        return self._operation("call", FUNCTIONS[name].kind, [cards], name=name, salt=salt)

    def _operation(
        self, op: str, kind: Kind, terms: Sequence[_SizedExpr], name: str = "", value: float = 0, salt: int = 0
    ) -> _SizedExpr:
        self.checker.operations += max(1, len(terms) - 1)
        if self.checker.operations > limits.POLICY_OPERATIONS:
            raise self.source.error(
                message("the policy grows too large"),
                message("The limit is {limit:_} operations in all.", limit=limits.POLICY_OPERATIONS),
            )
        size = 1 + sum(term.size for term in terms)
        if size > limits.EXPRESSION_SIZE:
            raise self.source.error(
                message("the [let] names expand to too large an expression"),
                message("The limit is {limit:_} parts.", limit=limits.EXPRESSION_SIZE),
            )
        return _SizedExpr(
            Expr(op, kind, tuple(term.expr for term in terms), name, value, salt),
            frozenset().union(*(term.words for term in terms)),
            _LARGEST_WORD,
            1 + max((term.depth for term in terms), default=0),
            size,
        )

    def _salt(self) -> int:
        self.draws += 1
        place = f"{self.scope} {self.draws}".encode(errors="replace")
        return int.from_bytes(hashlib.sha256(place).digest()[:4])


def _refuse_cante(term: _SizedExpr, source: Source) -> None:
    if "cante" in term.words:
        raise source.error(
            message("'cante' has a value only for `sing`, and is used"), message("Did you mean 'pairs'?")
        )


def _lacks_brackets(union: ast.BinOp) -> bool:
    """Whether an operand of `|` is another set operation with no brackets round it, which would set it in."""
    return any(
        isinstance(operand, ast.BinOp) and not isinstance(operand.op, ast.BitOr) and flush
        for operand, flush in (
            (union.left, union.left.col_offset == union.col_offset),
            (union.right, union.right.end_col_offset == union.end_col_offset),
        )
    )


def _named(kind: Kind) -> Message:
    return _KIND_NAMES[kind.name.lower()]


def _compared(first: Message, second: Message) -> Message:
    return message("{first} is compared with {second}", first=first, second=second)


def _shown(node: ast.expr) -> Text:
    try:
        return f"`{shortened(ast.unparse(node))}`"
    except RecursionError:
        return message("a part")
