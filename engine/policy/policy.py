"""A way of playing, and the ways to derive one from another."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from guinote._old_pickles import policy_form
from guinote._pickles import Form, Pickled, plain
from guinote.engine.compiler.checker import check
from guinote.engine.compiler.expressions import Source
from guinote.engine.compiler.recipe import ALWAYS, Param, Recipe, Rule
from guinote.engine.compiler.syntax import Expr, Strategy
from guinote.engine.errors import InputError, error_at, quoted, warn
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import Message, Text, message, within
from guinote.engine.policy.doubts import idle_names, idle_rules
from guinote.engine.policy.python import PythonFunction, mark_of
from guinote.engine.policy.sources import PolicyText, resolved

_NOT_PYTHON = message("a Python policy cannot have [[play]] rules or `worlds`. Use a TOML one.")


@dataclass(frozen=True, repr=False, init=False)
class Policy(Pickled):
    """A checked policy. Make one with `Policy.from_toml(text)`, and use it wherever a policy's name is accepted."""

    name: str
    description: str = field(compare=False)
    _recipe: Recipe = field(compare=False)
    _function: PythonFunction | None
    _digest: str = field(init=False)
    _strategy: Strategy = field(init=False, compare=False)
    _warnings: list[Message] = field(init=False, compare=False)
    _names_read: frozenset[str] = field(init=False, compare=False)

    def __init__(
        self, name: str, description: str, _recipe: Recipe, *pickled: Any, _function: PythonFunction | None = None
    ) -> None:
        if pickled:
            vars(self).update(vars(self._from_form(policy_form(name, description, _recipe, *pickled))))
            return
        if _function and _recipe.worlds:
            raise error_at(name, _NOT_PYTHON)
        strategy, doubts, names_read = check(_recipe)
        vars(self).update(name=name, description=description, _recipe=_recipe, _function=_function)
        vars(self).update(_digest=_digest(strategy), _strategy=strategy, _warnings=doubts, _names_read=names_read)

    @property
    def hash(self) -> str:
        """Identifies how it plays, whatever its name, description, comments and layout."""
        python = self._function
        return self._digest if python is None else _digest(self._strategy, python.code + (python.cards or ""))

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

    def _form(self) -> Form:
        """The keys of a policy file, with all that it extends merged in. It is checked again when it is loaded."""

        recipe = self._recipe
        settings = {key: each for key, each in vars(recipe).items() if isinstance(each, int | float | str)}
        return {
            "name": self.name,
            "description": self.description,
            "settings": vars(recipe.mind) | settings,
            "sing": expression_form(recipe.sing),
            "swap": expression_form(recipe.swap),
            "params": plain(recipe.params),
            "let": {name: expression_form(each) for name, each in recipe.lets.items()},
            "play": [
                {
                    "name": rule.name,
                    "when": expression_form(rule.when),
                    "cards": expression_form(rule.cards),
                    "picks": rule.picks,
                }
                for rule in recipe.rules
            ],
            "nets": [(net.data, net.name) for net in recipe.nets],
            "python": self._function and vars(self._function),
        }

    @classmethod
    def _from_form(cls, form: Form) -> Self:
        name, nets = form["name"], form["nets"]

        def source(expression: Form | None, *place: str) -> Source:
            if expression is None:
                return ALWAYS
            return Source(
                expression["text"], within(name, *place), expression["stated"], frozenset(expression["blind"])
            )

        if nets:
            from guinote.engine.nets.file import parse_net

            nets = [parse_net(*net) for net in nets]
        recipe = replace(
            Recipe().with_overrides(form["settings"], name),
            sing=source(form["sing"], "sing"),
            swap=source(form["swap"], "swap"),
            params={key: Param(**each) for key, each in form["params"].items()},
            lets={key: source(each, key) for key, each in form["let"].items()},
            rules=tuple(
                Rule(
                    rule["name"], source(rule["when"], rule["name"]), source(rule["cards"], rule["name"]), rule["picks"]
                )
                for rule in form["play"]
            ),
            nets=tuple(nets),
        )
        return cls(name, form["description"], recipe, _function=form["python"] and PythonFunction(**form["python"]))


def expression_form(source: Source) -> Form | None:
    """An expression without its place. None is a `sing` or `swap` left unsaid, which a net decides."""
    return None if source == ALWAYS else {"text": source.text, "stated": source.stated, "blind": sorted(source.blind)}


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
    if recipe.rules and policy._function and not mark_of(policy._function.function, "extends"):
        raise error_at(policy.name, _NOT_PYTHON)
    return replace(policy, name=name or policy.name, _recipe=recipe)


def with_function(policy: Policy, function: PythonFunction) -> Policy:
    """`policy` with a copy of its Python function. It is not checked again, and so shares what is compiled for it."""
    other = Policy.__new__(Policy)
    vars(other).update(vars(policy), _function=function)
    return other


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


def _digest(strategy: Strategy, python: str | None = None) -> str:
    numbers = _numbered(_roots(strategy))
    parts: tuple[object, ...] = (
        [(node.op, node.name, node.value, node.salt, [numbers[arg] for arg in node.args]) for node in numbers],
        [(numbers[play.when], numbers[play.cards], play.picker, play.salt) for play in strategy.plays],
        (numbers[strategy.sing], numbers[strategy.swap], strategy.worlds, python),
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
