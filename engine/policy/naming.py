"""From the ways of naming a policy to the side that plays it."""

import os
from dataclasses import dataclass
from pathlib import Path

from guinote.engine.compiler.recipe import Recipe, split_overrides
from guinote.engine.errors import InputError, quoted
from guinote.engine.inputs.files import PathLike
from guinote.engine.policy.policy import Policy, overridden, read_policy
from guinote.engine.policy.sources import PYTHON_SPEC, find, find_from_file, from_file
from guinote.engine.policy.user_code import CallableChoice, Choose, FileChoice

_PEEK_LABELS = {"none": "", "partner": " (peeks at partner)", "all": " (peeks)"}


@dataclass(frozen=True)
class Side:
    """One policy for all of a side's seats, or two for a mixed partnership."""

    policies: tuple[Policy, ...]

    @property
    def name(self) -> str:
        """What every output calls it. A policy that sees hidden cards is labelled."""
        return "+".join(policy.name + _PEEK_LABELS[policy._strategy.mind.peek] for policy in self.policies)

    @property
    def hash(self) -> str:
        return "+".join(policy.hash for policy in self.policies)


SideLike = PathLike | Policy | Side | Choose


def side(spec: SideLike) -> Side:
    """The side meant by a name such as `expert:memory=none+mine.toml`, a path, a function or a `Policy`."""
    if isinstance(spec, Side):
        return spec
    if isinstance(spec, Policy):
        return Side((spec,))
    if isinstance(spec, os.PathLike):
        path = os.fspath(spec)
        return Side((_policy(path) if PYTHON_SPEC.fullmatch(path) else read_policy(from_file(Path(path))),))
    if isinstance(spec, str):
        return Side(tuple(map(_policy, _partners(spec))))
    if callable(spec):
        choice = CallableChoice(spec)
        return Side((Policy(choice.name, "", Recipe(), choice),))
    raise InputError(f"{quoted(spec)} is not a policy. Give a bundled name, a path, a Policy or a function.")


def policy_in_file(spec: str, folder: Path) -> Policy:
    """The policy that a file in `folder` names. Unlike `side`, this never runs Python."""
    name, overrides = split_overrides(spec)
    return overridden(read_policy(find_from_file(name, folder)), overrides)


def _partners(spec: str) -> list[str]:
    """Split at `+`, unless it is part of the path of a file that exists."""
    if "+" not in spec or (os.path.isfile(spec.partition(":")[0]) and "+" not in spec.partition(":")[2]):
        return [spec]
    partners = spec.split("+")
    if len(partners) != 2 or not all(map(str.strip, partners)):
        raise InputError(f"{quoted(spec)}: a partnership is two policies, as in expert+casual.")
    return partners


def _policy(spec: str) -> Policy:
    name, overrides = split_overrides(spec)
    if python := PYTHON_SPEC.fullmatch(name):
        choice = FileChoice.read(python["path"], python["function"] or "choose")
        policy = Policy(f"{Path(choice.path).name}:{choice.name}", "", Recipe(), choice)
    elif ":" in os.path.basename(name) and not os.path.isfile(name):
        raise InputError(f"{quoted(spec)}: after `:` come overrides of the form KEY=VALUE, as in casual:memory=none.")
    else:
        policy = read_policy(find(name, Path()))
    return overridden(policy, overrides)
