"""From the ways of naming a policy to the side that plays it."""

import os
from dataclasses import dataclass
from pathlib import Path

from guinote.engine import limits
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.inputs.files import PathLike
from guinote.engine.messages import LANGUAGES, message, speaking
from guinote.engine.policy.policy import Policy, overridden, read_policy
from guinote.engine.policy.python import Choose, PythonFunction, recipe_under
from guinote.engine.policy.sources import PYTHON_SPEC, bundled_only, find, find_from_file, from_file

_LABELS = {"none": message("{name}"), "partner": message("{name} (peeks at partner)"), "all": message("{name} (peeks)")}


@dataclass(frozen=True)
class Side:
    """One policy for all of a side's seats, or two for a mixed partnership."""

    policies: tuple[Policy, ...]

    @property
    def name(self) -> str:
        """What JSON and the keys of results call it: its `label` in English."""
        with speaking(LANGUAGES[0]):
            return self.label

    @property
    def label(self) -> str:
        """What text calls it, in the language in force. A policy that sees hidden cards is marked."""
        return "+".join(str(_LABELS[each._strategy.mind.peek](name=each.name)) for each in self.policies)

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
        function = PythonFunction(given=spec)
        return Side((Policy(function.name, "", recipe_under(spec), _function=function),))
    raise InputError(
        message("{given} is not a policy. Give a bundled name, a path, a Policy or a function.", given=quoted(spec))
    )


def policy_in_file(spec: str, folder: Path) -> Policy:
    """The policy that a file in `folder` names. Unlike `side`, this never runs Python."""
    name, overrides = split_overrides(spec)
    return overridden(read_policy(find_from_file(name, folder)), overrides)


def bundled_side(spec: str) -> Side:
    """As `side`, for a name from someone who may neither read files nor run Python."""
    with bundled_only():
        return Side(tuple(policy_in_file(partner, Path()) for partner in _split(spec)))


def policy_from_text(text: str, name: str) -> Policy:
    """As `Policy.from_toml`, likewise."""
    with bundled_only():
        return Policy.from_toml(text, name)


def _partners(spec: str) -> list[str]:
    """Split at `+`, but not inside the path of a file that exists."""
    if "+" not in spec or _is_file(spec):
        return [spec]
    cuts = [[spec[:at], spec[at + 1 :]] for at, mark in enumerate(spec[: limits.EXPRESSION_LENGTH]) if mark == "+"]
    for cut in cuts:
        if all(part.strip() and ("+" not in part or _is_file(part)) for part in cut):
            return [spec] if _ends_in_a_folder(*cut) else cut
    return _split(spec)


def _ends_in_a_folder(first: str, second: str) -> bool:
    """Whether this `+` is in a folder's name, as in `C:/a+b/mine.toml`, though that file is missing."""
    folder = os.path.dirname(second)
    if not folder or _is_file(first):
        return False
    bare_path = bool(os.path.dirname(first)) and "." not in os.path.basename(first)
    return bare_path or os.path.isdir(os.path.expanduser(f"{first}+{folder}"))


def _is_file(spec: str) -> bool:
    """Whether this is a file's path, with any function and overrides after it. A drive has a colon, too."""
    ends = [*(at for at, mark in enumerate(spec[: limits.EXPRESSION_LENGTH]) if mark == ":"), len(spec)]
    return any("+" not in spec[end:] and os.path.isfile(os.path.expanduser(spec[:end].strip())) for end in ends)


def _split(spec: str) -> list[str]:
    if "+" not in spec:
        return [spec]
    partners = spec.split("+")
    if len(partners) != 2 or not all(map(str.strip, partners)):
        raise error_at(quoted(spec), message("a partnership is two policies, as in expert+casual."))
    return partners


def _policy(spec: str) -> Policy:
    name, overrides = split_overrides(spec)
    if python := PYTHON_SPEC.fullmatch(name):
        found = PythonFunction.read(python["path"], python["function"] or "choose")
        policy = Policy(f"{Path(found.path).name}:{found.name}", "", recipe_under(found.function), _function=found)
    elif ":" in os.path.basename(name) and not os.path.isfile(name):
        raise error_at(
            quoted(spec), message("after `:` come overrides of the form KEY=VALUE, as in casual:memory=none.")
        )
    else:
        policy = read_policy(find(name, Path()))
    return overridden(policy, overrides, stated=True)
