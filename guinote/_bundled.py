"""What is bundled, and its text to start from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

from guinote.engine.game.rules import PRESETS, Rules, RulesLike, as_rules, rules_toml
from guinote.engine.inputs.files import PathLike, parse_toml
from guinote.engine.messages import message, translated
from guinote.engine.policy.policy import read_policy
from guinote.engine.policy.sources import BUNDLED, find

_PRESETS = {
    "basic": message("The simplest table: no duty to beat, and no swap of the seven."),
    "aragon": message("What most published rules and most programs agree on."),
    "fournier": message("The card maker's printed rules: ten cards each, and tute."),
}


@overload
def policies(name: None = None) -> dict[str, str]: ...
@overload
def policies(name: PathLike) -> str: ...
def policies(name: PathLike | None = None) -> dict[str, str] | str:
    """Each bundled policy's description, weakest first; or the TOML of the policy named, once it is checked."""
    if name is None:
        return {name: translated(parse_toml(find(name, Path()).text, name)["description"]) for name in BUNDLED}
    found = find(os.fspath(name), Path())
    read_policy(found)
    return found.text


@overload
def rules(name: None = None) -> dict[str, str]: ...
@overload
def rules(name: PathLike | Rules | Mapping[str, Any]) -> str: ...
def rules(name: RulesLike = None) -> dict[str, str] | str:
    """Each preset's description; or a rules file for the rules named, with every option explained."""
    return {preset: str(_PRESETS[preset]) for preset in PRESETS} if name is None else rules_toml(as_rules(name))
