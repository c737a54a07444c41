"""The list of commands, and what is added to each."""

from importlib import import_module
from typing import Annotated, Any

import typer

import guinote
from guinote.cli.output import stdout_reserved
from guinote.engine.messages import LANGUAGES, language

# Each is the function of its name in the module of its name, which imports nothing heavy until it runs.
COMMANDS = (
    "serve",
    "report",
    "compare",
    "spot",
    "measure",
    "tournament",
    "what_if",
    "ablate",
    "tune",
    "train",
    "simulate",
    "show",
    "replay",
    "advise",
    "review",
    "policies",
    "rules",
)


def build_app() -> Any:
    """The `guinote` command. Its help is plain text, since rich would double the wait for it."""
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_main)
    for name in COMMANDS:
        app.command(name.replace("_", "-"))(getattr(import_module(f"guinote.cli.commands.{name}"), name))
    root: Any = typer.main.get_command(app)
    lang = next(param for param in root.params if param.name == "lang")
    for command in root.commands.values():
        if command.name != "serve":  # it runs no Python of the user's, and prints its own URL
            command.callback = stdout_reserved()(command.callback)
        if own := next((param for param in command.params if param.name == "lang"), None):
            own.default = language()
        else:
            command.params.append(lang)
    if language() != LANGUAGES[0]:
        from guinote.cli.translation import translate

        translate(root)
    return root


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"guinote {guinote.__version__}")
        raise typer.Exit


def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
    # Only declared here: the language is needed before the line is parsed, for its help and its errors.
    lang: Annotated[
        str | None,
        typer.Option(metavar="en|es", expose_value=False, help="The language; by default GUINOTE_LANG's, or English."),
    ] = None,
) -> None:
    """Find out what works in Guiñote by playing millions of games.

    Start with `guinote compare expert casual`, or `guinote report --quick`.
    """
