"""A linter for policies: what is allowed, but can have no effect."""

from collections.abc import Collection, Iterator

from guinote.engine.compiler.recipe import Recipe
from guinote.engine.compiler.syntax import Expr, PlayRule, Strategy
from guinote.engine.errors import quoted, suggestion
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.messages import Message, Text, message, plural, within

_ALL_CANDIDATES = ("hand", "legal")


def idle_names(recipe: Recipe, read: Collection[str], stated: Collection[str], where: Text) -> Iterator[Message]:
    """Of the params, `let`s and settings `stated` at `where`, those that change nothing. Its rules `read` some."""
    for name in stated:
        if name in recipe.params and name not in read:
            hint = suggestion(name, others) if (others := [p for p in recipe.params if p in read]) else None
            doubt = (
                message("no rule reads it, so it changes nothing. {suggestion}", suggestion=hint)
                if hint
                else message("no rule reads it, so it changes nothing. Use it in a rule, or remove it.")
            )
            yield _at(within(where, message("param '{name}'", name=name)), doubt)
        elif name in recipe.lets and name not in read:
            yield _at(
                within(where, message("let '{name}'", name=name)),
                message("no rule reads it, so it changes nothing. Use it in a rule, or remove it."),
            )
        elif name == "rivals" and name not in read and not recipe.worlds:
            yield _at(
                within(where, name),
                message("this changes nothing, as the policy does not search. Give it `worlds` too."),
            )
        elif name == "forget" and recipe.mind.forget and recipe.mind.memory == "none":
            yield _at(
                within(where, name),
                message("this changes nothing, as with memory=none there is nothing to forget. Set `memory` too."),
            )


def idle_rules(recipe: Recipe, strategy: Strategy) -> Iterator[Message]:
    """The rules that are never reached, as one that always finds a card comes first, and those that avoid nothing."""
    shapes = _Shapes()
    catching: list[tuple[frozenset[int], str]] = []
    for number, (rule, play) in enumerate(zip(recipe.rules, strategy.plays, strict=True), start=1):
        conditions = shapes.conditions(play.when)
        if first := next((name for needed, name in catching if needed <= conditions), None):
            yield _at(
                rule.cards.where,
                message(
                    "this rule is never reached: wherever it applies, {first} has already picked a card. Move it above "
                    "that rule.",
                    first=quoted(first),
                ),
            )
        elif _names_every_candidate(play) and not rule.picks:
            yield _at(
                rule.cards.where,
                message("avoiding every card avoids none, so this rule changes nothing. Name fewer cards."),
            )
        elif _names_every_candidate(play) and conditions:
            catching.append((conditions, rule.name))
        elif _names_every_candidate(play):
            if later := recipe.rules[number:]:
                yield _at(
                    rule.cards.where,
                    plural(
                        "this rule always picks a card, so the one after it, {next}, is never reached. Move it to the "
                        "end, or give it a `when`.",
                        "this rule always picks a card, so the {count} after it, from {next} on, are never reached. "
                        "Move it to the end, or give it a `when`.",
                        count=len(later),
                        next=quoted(later[0].name),
                    ),
                )
            if recipe.nets:
                yield _at(
                    rule.cards.where,
                    message("this rule always picks a card, so the net never does. Give it a `when`, or remove it."),
                )
            return


def idle_under(recipe: Recipe, rules: Rules) -> Iterator[Message]:
    """The settings that the user stated, and that these rules leave no room for."""
    if recipe.swap.stated and rules.swap_seven == "never":
        yield _at(
            recipe.swap.where,
            message("this changes nothing under swap_seven=never. Try --rules aragon, or --set swap_seven=any."),
        )
    elif recipe.swap.stated and not settings_of(rules).draws:
        yield _at(
            recipe.swap.where,
            message("this changes nothing when all the cards are dealt, as no pinta is left to swap for."),
        )


def _at(where: Text, doubt: Message) -> Message:
    return message("{where}: {problem}", where=where, problem=doubt)


def _names_every_candidate(play: PlayRule) -> bool:
    return play.cards.op == "word" and play.cards.name in _ALL_CANDIDATES


class _Shapes:
    """Numbers expressions so that two which are written alike have one number."""

    def __init__(self) -> None:
        self._of_node: dict[Expr, int] = {}
        self._numbers: dict[object, int] = {}

    def conditions(self, when: Expr) -> frozenset[int]:
        """All that must hold for this to hold."""
        if when.op == "and":
            return frozenset().union(*map(self.conditions, when.args))
        return frozenset() if when.op == "constant" and when.value else frozenset([self._number(when)])

    def _number(self, node: Expr) -> int:
        if node not in self._of_node:
            shape = (node.op, node.name, node.value, node.salt, *map(self._number, node.args))
            self._of_node[node] = self._numbers.setdefault(shape, len(self._numbers))
        return self._of_node[node]
