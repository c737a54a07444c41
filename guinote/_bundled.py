"""What is bundled, and its text to start from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

from guinote.engine.game.rules import PRESETS, Rules, RulesLike, as_rules, rules_toml
from guinote.engine.inputs.files import PathLike, parse_toml
from guinote.engine.messages import LANGUAGES, language, lookup, say
from guinote.engine.policy.policy import read_policy
from guinote.engine.policy.sources import BUNDLED, find


@overload
def policies(name: None = None) -> dict[str, str]: ...
@overload
def policies(name: PathLike) -> str: ...
def policies(name: PathLike | None = None) -> dict[str, str] | str:
    """Each bundled policy's description, weakest first; or the TOML of the policy named, once it is checked."""
    if name is None:
        return {name: _description(name) for name in BUNDLED}
    found = find(os.fspath(name), Path())
    read_policy(found)
    return found.text


def _description(name: str) -> str:
    """The English is in the policy's own file."""
    english = parse_toml(find(name, Path()).text, name)["description"]
    return str(english if language() == LANGUAGES[0] else lookup("help_policies.bundled").get(name, english))


@overload
def rules(name: None = None) -> dict[str, str]: ...
@overload
def rules(name: PathLike | Rules | Mapping[str, Any]) -> str: ...
def rules(name: RulesLike = None) -> dict[str, str] | str:
    """Each preset's description; or a rules file for the rules named, with every option explained."""
    return (
        {preset: say(f"rules.presets.{preset}") for preset in PRESETS} if name is None else rules_toml(as_rules(name))
    )
