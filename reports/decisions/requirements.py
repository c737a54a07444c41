"""A maxim's `requires`: a predicate on the rule options, type-checked and folded to a constant."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from guinote.engine.compiler.checker import check_expression
from guinote.engine.compiler.expressions import Source, read_expression
from guinote.engine.compiler.lowering import Evaluator
from guinote.engine.compiler.syntax import Expr, Kind, Mind
from guinote.engine.compiler.viewpoint import Viewpoint
from guinote.engine.compiler.words import WORDS, Clock
from guinote.engine.errors import error_at, located, shortened
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.messages import message

_UNQUOTED = str.maketrans("", "", "'\"")  # `swap_seven == 'never'` has one meaning
_NAMED = [name for name in OPTIONS if isinstance(getattr(Rules(), name), str)]
_SPELLINGS = {*WORDS, *OPTIONS, *(value for name in _NAMED for value in getattr(OPTIONS[name].values, "choices", ()))}


@lru_cache(maxsize=256)
def holds(requires: Source, rules: Rules) -> bool:
    """Whether it is true under these rules. It is refused if it reads anything but their options."""
    written = read_expression(replace(requires, text=requires.text.translate(_UNQUOTED)), _SPELLINGS)
    with located(requires.where):
        settled = ast.unparse(_Settler(rules).visit(written))
    tree = check_expression(replace(requires, text=settled), Kind.TRUTH)
    known = None
    if all(node.name in OPTIONS if node.op == "word" else node.op != "chance" for node in _nodes(tree)):
        me = Viewpoint(rules, Mind(), True, 0, False, True, 0)
        known = Evaluator(me, WORDS).value(tree, Clock(0, False)).known
    if known is None:
        raise error_at(
            requires.where,
            message(
                "only rule options can be tested in `{text}`. Put anything else in a rule's `when`.",
                text=shortened(requires.text),
            ),
        )
    return bool(known)


def _nodes(tree: Expr) -> Iterator[Expr]:
    yield tree
    for argument in tree.args:
        yield from _nodes(argument)


class _Settler(ast.NodeTransformer):
    """The policy language has no words for `swap_seven != never` or the option `arrastre`, so they are settled here."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _truth(self._rules.arrastre) if node.id == "arrastre" else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        match node:
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as test], [ast.Name(value)]) if name in _NAMED:
                return _truth((getattr(self._rules, name) == OPTIONS[name].parse(value)) == isinstance(test, ast.Eq))
        return self.generic_visit(node)


def _truth(value: bool) -> ast.Name:
    return ast.Name(str(value).lower())
