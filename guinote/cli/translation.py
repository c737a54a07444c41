"""Help and usage errors in a language other than typer's English, from the catalogue's `help` files.

Typer's older versions use click and the newer their own copy, so their objects are known here only by their attributes.
"""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from inspect import cleandoc
from pathlib import Path
from typing import Any

from guinote.engine.errors import quoted, suggestion
from guinote.engine.messages import Message, language, message

_HELP = Path(__file__).parents[2] / "engine/texts"


def lookup(key: str) -> Any:
    area, *steps = key.split(".")
    entry: Any = tomllib.loads((_HELP / language() / f"{area}.toml").read_text("utf-8"))
    for step in steps:
        entry = entry[step]
    return entry


def say(key: str, /, **values: object) -> str:
    return str(Message(lookup(key), values))


def translate(root: Any) -> None:
    """Make each command write its help in the language in force."""
    root.help = cleandoc(lookup("help.help"))
    for command in (root, *root.commands.values()):
        command.help = cleandoc(own_texts(command).get("help", command.help))
        command.format_help = partial(_format_help, command)


def own_texts(command: Any) -> dict[str, Any]:
    """A command's own help file."""
    with suppress(FileNotFoundError):
        return dict(lookup(f"help_{command.name}".replace("-", "_")))
    return {}


def param_help(command: Any, param: Any) -> str | None:
    """What the command's file says of a parameter, or else the shared one."""
    return own_texts(command).get("params", {}).get(param.name) or lookup("help.params").get(param.name)


def misuse(error: Any, root: Any, arguments: list[str]) -> str:
    """All that is printed for a usage error."""
    context = error.ctx
    if not arguments:
        return str(context.get_help())
    command = context.command if context else next((root.commands[w] for w in arguments if w in root.commands), root)
    problem = str(message("Error: {text}", text=_problem(error, command, arguments)))
    if context is None:
        return problem
    usage = f"{say('help.frame.usage')}{context.command_path} {_pieces(command, context)}"
    return f"{usage}\n{say('help.frame.try', command=context.command_path)}\n\n{problem}"


def _problem(error: Any, command: Any, arguments: list[str]) -> str:
    options = {name: param for param in command.params if not param.hidden for name in param.opts if name[0] == "-"}
    if param := getattr(error, "param", None):
        name = param.opts[0] if param.opts[0] in options else _placeholders(param.metavar or param.name.upper())
        key = "help.misuse.missing" if type(error).__name__ == "MissingParameter" else "help.misuse.invalid"
        return say(key, name=name, help=param_help(command, param) or "")
    if name := getattr(error, "option_name", None):
        if name not in options:
            return say("help.misuse.unknown_option", name=quoted(name), suggestion=suggestion(name, options))
        if options[name].is_flag:
            return say("help.misuse.takes_no_value", name=name)
        return say("help.misuse.needs_value", name=name, help=param_help(command, options[name]) or "")
    if commands := getattr(command, "commands", None):
        words = _left_over(command, arguments)
        if not words:
            return say("help.misuse.no_command", suggestion=suggestion("", commands))
        return say("help.misuse.unknown_command", name=quoted(words[0]), suggestion=suggestion(words[0], commands))
    if extra := _left_over(command, arguments[arguments.index(command.name) + 1 :]):
        return say("help.misuse.extra", words=[quoted(word) for word in extra])
    return say("help.misuse.other", reason=error.format_message())


def _left_over(command: Any, arguments: list[str]) -> list[str]:
    """The words that the parser leaves over: for a group, from the command's name on."""
    context = command.context_class(command, resilient_parsing=True)
    return list(command.make_parser(context).parse_args(list(arguments))[1])


def _format_help(command: Any, context: Any, formatter: Any) -> None:
    formatter.write_usage(context.command_path, _pieces(command, context), prefix=say("help.frame.usage"))
    command.format_help_text(context, formatter)
    params = [param for param in command.get_params(context) if not param.hidden]
    commands = getattr(command, "commands", {})
    sections: dict[str, Iterable[tuple[str, str]]] = {
        say("help.frame.arguments"): (_row(p, context) for p in params if p.param_type_name == "argument"),
        say("help.frame.options"): (_row(p, context) for p in params if p.param_type_name == "option"),
        say("help.frame.commands"): ((name, each.help.partition("\n\n")[0]) for name, each in commands.items()),
    }
    for heading, rows in sections.items():
        if rows := list(rows):
            with formatter.section(heading):
                formatter.write_dl(rows)


def _row(param: Any, context: Any) -> tuple[str, str]:
    text = param_help(context.command, param) or param.help or ""
    if param.required:
        text = say("help.frame.required", help=text)
    elif param.show_default and param.default and isinstance(param.default, str | int | float):
        text = say("help.frame.default", help=text, value=param.default)
    is_argument = param.param_type_name == "argument"
    return _placeholders(_argument(param) if is_argument else param.get_help_record(context)[0]), text


def _argument(param: Any) -> str:
    return str(param.metavar or param.name.upper() + ("..." if param.nargs < 0 else ""))


def _pieces(command: Any, context: Any) -> str:
    arguments = [_argument(param) for param in command.params if param.param_type_name == "argument"]
    return _placeholders(" ".join(["[OPTIONS]", *arguments] if arguments else command.collect_usage_pieces(context)))


def _placeholders(text: str) -> str:
    words = lookup("help.placeholders")
    return re.sub(r"[A-Z]+", lambda word: words.get(word[0], word[0]), text)
