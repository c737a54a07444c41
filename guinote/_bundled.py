"""What is bundled, and its text to start from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, overload

from guinote.analysis.output.results import aligned
from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import Arg, RulesArg, command
from guinote.engine.errors import warn
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules, RulesLike, as_rules, rules_toml
from guinote.engine.inputs.files import PathLike, parse_toml
from guinote.engine.inputs.options import written
from guinote.engine.messages import LANGUAGES, message, say, speaking, translated
from guinote.engine.policy.policy import read_policy
from guinote.engine.policy.sources import BUNDLED, find

_PRESETS = {
    "basic": message("The simplest table: no duty to beat, and no swap of the seven."),
    "aragon": message("What most published rules and most programs agree on."),
    "fournier": message("The card maker's printed rules: ten cards each, and tute."),
}


def _print_policies(terminal: Terminal, name: str | None) -> None:
    if name is not None and terminal.as_json:
        terminal.print_json({"name": name, "text": policies(name)})
    elif name is not None:
        terminal.print(policies(name))
    elif terminal.as_json:
        with speaking(LANGUAGES[0]):
            terminal.print_json([{"name": name, "description": text} for name, text in policies().items()])
    else:
        terminal.print(aligned(list(policies().items()), figures=False))
        terminal.print("\n" + say("To start one of your own: guinote policies casual > mine.toml"))


def _print_rules(terminal: Terminal, name: Rules | None, *, rules: RulesArg = None) -> None:
    if name and rules and name != rules:
        warn(message("--rules {other} is not used, as {name} is named too.", name=name, other=rules))
    presets = {preset: Rules.preset(preset) for preset in PRESETS}
    if name or terminal.options:
        chosen = name or as_rules(terminal.options)
        if terminal.as_json:
            terminal.print_json(chosen.to_dict())
        else:
            terminal.print(rules_toml(chosen))
    elif terminal.as_json:
        terminal.print_json({preset: each.to_dict() for preset, each in presets.items()})
    else:
        rows = [
            [key, *(written(getattr(each, key)) for each in presets.values()), str(option.values)]
            for key, option in OPTIONS.items()
        ]
        parts = [
            aligned([[preset, str(_PRESETS[preset])] for preset in PRESETS], figures=False),
            aligned([[say("option"), *PRESETS, say("allowed")], *rows], figures=False),
            say("To start a file of your own, with each option explained: guinote rules aragon > house.toml"),
        ]
        terminal.print("\n\n".join(parts))


@overload
def policies(name: None = None) -> dict[str, str]: ...
@overload
def policies(name: PathLike) -> str: ...
@command(message("List the bundled policies, or print one to start from."), printed=_print_policies, plot=False)
def policies(
    name: Annotated[PathLike | None, Arg(message("A bundled policy, or a file to check."), message("NAME"))] = None,
) -> dict[str, str] | str:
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
@command(message("List the presets, or print a rules file to start from."), printed=_print_rules, plot=False)
def rules(
    name: Annotated[RulesLike, Arg(message("A preset, or a rules file to check."), message("NAME"), as_rules)] = None,
) -> dict[str, str] | str:
    """Each preset's description; or a rules file for the rules named, with every option explained."""
    return {preset: str(_PRESETS[preset]) for preset in PRESETS} if name is None else rules_toml(as_rules(name))
