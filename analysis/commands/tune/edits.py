"""A policy with some changes, each of which can be undone alone."""

from dataclasses import dataclass, replace
from functools import cached_property

from guinote.engine.compiler.recipe import Rule
from guinote.engine.policy.policy import Policy


@dataclass(frozen=True)
class ParamChange:
    """Another value for a param."""

    name: str
    value: int


@dataclass(frozen=True)
class Placing:
    """A rule, new or old, put at a `place` among the original ones, which stand at 0, 1, 2… None drops it."""

    rule: Rule
    place: float | None

    @property
    def name(self) -> str:
        return self.rule.name


Edit = ParamChange | Placing


@dataclass(frozen=True)
class Draft:
    """The `original` policy with at most one edit for each param and rule."""

    original: Policy
    edits: tuple[Edit, ...] = ()

    def edited(self, *edits: Edit) -> "Draft":
        """With these edits, in place of any to the same params and rules."""
        by_subject = {(type(edit), edit.name): edit for edit in (*self.edits, *edits)}
        return replace(self, edits=tuple(by_subject.values()))

    def undone(self, edit: Edit) -> "Draft":
        """Without this edit."""
        return replace(self, edits=tuple(other for other in self.edits if other != edit))

    def is_new(self, rule: Rule) -> bool:
        """Whether the original lacks this rule."""
        return rule not in self.original._recipe.rules

    @cached_property
    def places(self) -> dict[Rule, float]:
        """The rules in force, in order."""
        places: dict[Rule, float | None] = {rule: place for place, rule in enumerate(self.original._recipe.rules)}
        places |= {edit.rule: edit.place for edit in self.edits if isinstance(edit, Placing)}
        kept = [(rule, place) for rule, place in places.items() if place is not None]
        return dict(sorted(kept, key=lambda entry: entry[1]))

    @cached_property
    def policy(self) -> Policy:
        """The policy that the edits make of the original."""
        values = {edit.name: edit.value for edit in self.edits if isinstance(edit, ParamChange)}
        recipe = self.original._recipe.with_overrides(values, self.original.name)
        return replace(self.original, _recipe=replace(recipe, rules=tuple(self.places)))
