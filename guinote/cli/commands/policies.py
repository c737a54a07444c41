"""`guinote policies`."""

from typing import Annotated

import typer

import guinote
from guinote.cli.flags import JsonFlag
from guinote.cli.output import print_columns, print_json, print_text
from guinote.engine.messages import LANGUAGES, say, speaking


def policies(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="A bundled policy, or a file to check.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the bundled policies, or print one to start from."""
    if name is not None:
        text = guinote.policies(name)
        if as_json:
            print_json({"name": name, "text": text})
        else:
            print_text(text)
    elif as_json:
        with speaking(LANGUAGES[0]):
            print_json([{"name": name, "description": text} for name, text in guinote.policies().items()])
    else:
        print_columns(list(guinote.policies().items()))
        print_text("\n" + say("To start one of your own: guinote policies casual > mine.toml"))
