"""What is bundled, and its text to start from."""

import os
from pathlib import Path
from typing import overload

from guinote.engine.game.rules import PRESETS, Rules, as_rules, rules_toml
from guinote.engine.inputs.files import PathLike
from guinote.engine.policy.policy import read_policy
from guinote.engine.policy.sources import BUNDLED, find


@overload
def policies(name: None = None) -> dict[str, str]: ...
@overload
def policies(name: PathLike) -> str: ...
def policies(name: PathLike | None = None) -> dict[str, str] | str:
    """Each bundled policy's description, weakest first; or the TOML of the policy named, once it is checked."""
    if name is None:
        return {name: read_policy(find(name, Path())).description for name in BUNDLED}
    found = find(os.fspath(name), Path())
    read_policy(found)
    return found.text


@overload
def rules(name: None = None) -> dict[str, str]: ...
@overload
def rules(name: PathLike | Rules) -> str: ...
def rules(name: PathLike | Rules | None = None) -> dict[str, str] | str:
    """Each preset's description; or a rules file for the rules named, with every option explained."""
    return dict(PRESETS) if name is None else rules_toml(as_rules(name))
