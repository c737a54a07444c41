"""`guinote rules`."""

from typing import Annotated

import typer

import guinote
from guinote.cli.flags import JsonFlag, PlayersFlag, RulesFlag, SetFlag, chosen_rules
from guinote.cli.output import print_columns, print_json, print_text
from guinote.engine.errors import warn
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules
from guinote.engine.inputs.options import written
from guinote.engine.messages import message, say


def rules(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="A preset, or a rules file to check.")] = None,
    start: RulesFlag = None,
    settings: SetFlag = None,
    players: PlayersFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """List the presets, or print a rules file to start from."""
    if name and start and name != start:
        warn(message("--rules {other} is not used, as {name} is named too.", name=name, other=start))
    if name or start or settings or players:
        chosen = chosen_rules(name or start, settings, players)
        if as_json:
            print_json(chosen.to_dict())
        else:
            print_text(guinote.rules(chosen))
    elif as_json:
        print_json({preset: Rules.preset(preset).to_dict() for preset in PRESETS})
    else:
        _print_presets()


def _print_presets() -> None:
    presets = [Rules.preset(preset) for preset in PRESETS]
    rows = [
        [name, *(written(getattr(preset, name)) for preset in presets), str(option.values)]
        for name, option in OPTIONS.items()
    ]
    print_columns(list(guinote.rules().items()))
    print_text("")
    print_columns([[say("option"), *PRESETS, say("allowed")], *rows])
    print_text("\n" + say("To start a file of your own, with each option explained: guinote rules aragon > house.toml"))
