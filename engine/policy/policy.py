"""A way of playing, and the ways to derive one from another."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from guinote.engine.compiler.checker import check
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import Recipe
from guinote.engine.compiler.syntax import Expr, Strategy
from guinote.engine.errors import InputError, error_at, quoted, warn
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import Message, Text, message
from guinote.engine.policy.doubts import idle_names, idle_rules
from guinote.engine.policy.marks import mark_of
from guinote.engine.policy.sources import PolicyText, resolved
from guinote.engine.policy.user_code import PythonChoice


@dataclass(frozen=True, repr=False)
class Policy:
    """A checked policy. Make one with `Policy.from_toml(text)`, and use it wherever a policy's name is accepted.

    `hash` identifies how it plays, whatever its name, description, comments and layout.
    """

    name: str
    description: str = field(compare=False)
    _recipe: Recipe = field(compare=False)
    _function: PythonChoice | None = None
    hash: str = field(init=False)
    _strategy: Strategy = field(init=False, compare=False)
    _warnings: list[Message] = field(init=False, compare=False)
    _names_read: frozenset[str] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        if self._function and (
            self._recipe.worlds or (self._recipe.rules and not mark_of(self._function.function, "extends"))
        ):
            raise error_at(
                self.name, message("a Python policy cannot have [[play]] rules or `worlds`. Use a TOML one.")
            )
        strategy, doubts, names_read = check(self._recipe)
        object.__setattr__(self, "_names_read", names_read)
        object.__setattr__(self, "_strategy", strategy)
        object.__setattr__(self, "_warnings", doubts)
        object.__setattr__(self, "hash", _digest(strategy, self._function))

    @classmethod
    def from_toml(cls, text: str, name: str = "policy") -> "Policy":
        """The policy that this text describes. A path in its `extends` starts from the working folder."""
        if not isinstance(text, str):
            raise InputError(
                message(
                    "{given} is not the text of a policy. A path needs no Policy: pass it as it is.", given=quoted(text)
                )
            )
        return read_policy(PolicyText(text, str(name), str(name)))

    def __repr__(self) -> str:
        return f"<Policy {self.name!r} {self.hash}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel as text, which is small and shallow, and be checked again on arrival."""
        return Policy, (self.name, self.description, self._recipe, self._function)


def read_policy(text: PolicyText) -> Policy:
    """Check a policy's text, and warn of what is probably not meant."""
    found = resolved(text)
    policy = Policy(found.name, found.description, found.recipe)
    if text.path and not found.stated:
        warn(message("{where} is empty, so it always plays the lowest card.", where=text.where))
    idle = idle_names(found.recipe, policy._names_read, found.stated, text.where)
    for doubt in (*policy._warnings, *idle, *idle_rules(found.recipe, policy._strategy)):
        warn(doubt)
    return policy


def overridden(policy: Policy, overrides: Mapping[str, object], *, stated: bool = False) -> Policy:
    """`policy` with other settings or params, named as on the command line: `expert:memory=none,late=2`.

    If the user `stated` them, those that can have no effect draw a warning.
    """
    if not overrides:
        return policy
    changes = ",".join(f"{key}={value}".lower() for key, value in overrides.items())
    name = f"{policy.name}{',' if '=' in policy.name else ':'}{changes}"
    changed = replace(policy, name=name, _recipe=policy._recipe.with_overrides(overrides, name, stated=stated))
    for doubt in idle_names(changed._recipe, changed._names_read, [*map(folded, overrides)], name) if stated else ():
        warn(doubt)
    return changed


def overlaid(policy: Policy, fragment: object, where: Text, name: str | None = None) -> Policy:
    """`policy` extended by a table of `play`, `without`, `let`, `params` and settings. `where` is for errors."""
    from guinote.engine.inputs.schema import validated
    from guinote.engine.policy.document import Fragment, laid_over

    recipe = laid_over(policy._recipe, validated(Fragment, fragment, where), where)
    return replace(policy, name=name or policy.name, _recipe=recipe)


def blind_to(policy: Policy, words: Collection[str]) -> Policy:
    """`policy` with these sets of cards empty in the rules and `let`s that it has now."""

    def blinded(source: Source) -> Source:
        return replace(source, blind=source.blind.union(words))

    recipe = policy._recipe
    rules = tuple(replace(rule, when=blinded(rule.when), cards=blinded(rule.cards)) for rule in recipe.rules)
    lets = {name: blinded(source) for name, source in recipe.lets.items()}
    return replace(policy, _recipe=replace(recipe, rules=rules, lets=lets))


def words_read(policy: Policy) -> frozenset[str]:
    """The words and functions that a policy's rules, `sing`, `swap` and net use, rule options among them."""
    nets = policy._strategy.nets
    roots = [*_roots(policy._strategy), *(expr for net in nets for expr in (*net.planes, *net.numbers, *net.settings))]
    flags = (flag.partition("=")[0] for each in nets for flag in each.net.header.inputs.flags)
    return frozenset([*(node.name for node in _numbered(roots) if node.name), *flags])


def rules_reading(policy: Policy, words: Collection[str]) -> list[str]:
    """The names of the rules that use any of these words."""
    plays = policy._strategy.plays
    return [play.name for play in plays if any(node.name in words for node in _numbered([play.when, play.cards]))]


def _roots(strategy: Strategy) -> list[Expr]:
    return [strategy.sing, strategy.swap, *(part for play in strategy.plays for part in (play.when, play.cards))]


def _numbered(roots: list[Expr]) -> dict[Expr, int]:
    """Every node under `roots` once, each after its arguments."""
    numbers: dict[Expr, int] = {}

    def visit(node: Expr) -> None:
        if node not in numbers:
            for argument in node.args:
                visit(argument)
            numbers[node] = len(numbers)

    for root in roots:
        visit(root)
    return numbers


def _digest(strategy: Strategy, function: PythonChoice | None) -> str:
    numbers = _numbered(_roots(strategy))
    parts: tuple[object, ...] = (
        [(node.op, node.name, node.value, node.salt, [numbers[arg] for arg in node.args]) for node in numbers],
        [(numbers[play.when], numbers[play.cards], play.picker, play.salt) for play in strategy.plays],
        (numbers[strategy.sing], numbers[strategy.swap], strategy.worlds, function and function.identity),
        (strategy.mind.memory, strategy.mind.forget, strategy.mind.peek),
    )
    # What came after the first release counts only where it is used, so that older policies keep their hashes.
    if strategy.nets:
        parts += ([each.net.digest for each in strategy.nets], strategy.net_declares)
    if strategy.worlds and strategy.rivals != "casual":
        parts += (strategy.rivals,)
    if strategy.mind.slip or not strategy.mind.score:
        parts += (strategy.mind.slip, strategy.mind.score)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
