"""Each command's flags and help, from its declaration."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from inspect import Parameter, Signature
from typing import Annotated, Any

import guinote
from guinote.analysis.request import FILE, Arg, Command, command_of, negated
from guinote.engine.errors import InputError, quoted, suggestion
from guinote.engine.messages import LANGUAGES, Message, message, say

# Every other function that the package exports is a command.
_PYTHON_ONLY = {"batched", "card_array", "declares", "env", "estimate", "legal_cards", "trick_winner"}
COMMANDS = [name.replace("_", "-") for name in guinote.__all__ if name.islower() and name not in _PYTHON_ONLY]


def _flag(name: str, help: Message, metavar: Message | str = "", many: bool = False) -> Arg:
    kind, default = (str, None) if metavar else (bool, False)
    return Arg(help, metavar, flag=f"--{name}", many=many, name=name, type=kind, default=default)


_SET = _flag("set", message("Change one rule option; repeatable. See `guinote rules`."), message("KEY=VALUE"), True)
_PLAYERS = _flag("players", message("Short for --set players=N."), "2|4")
_PLOT = _flag("plot", message("Draw the result in a .png, .svg or .pdf file."), FILE)
_JSON = _flag("json", message("Print JSON."))
_LANG = _flag("lang", message("The language; by default GUINOTE_LANG's, or English."), "|".join(LANGUAGES))
_HELP = _flag("help", message("Show this message and exit."))
_AFTER_THE_OPTIONS = message(
    "If it is an argument that starts with a minus, put the options first, then --, and then it."
)
_OF_GUINOTE = [
    _flag("version", message("Show the version and exit.")),
    _LANG,
    _flag("install-completion", message("Install completion for the current shell.")),
    _flag("show-completion", message("Show completion for the current shell, to copy it or change it.")),
    _HELP,
]


def command_named(name: str) -> Command:
    """Only now is its module imported."""
    if name not in COMMANDS:
        nearest = suggestion(name, COMMANDS)
        raise InputError(message("there is no command {name}. {suggestion}", name=quoted(name), suggestion=nearest))
    return command_of(getattr(guinote, name.replace("-", "_")))


def args_of(command: Command) -> dict[str, Arg]:
    """Its own, and those that a terminal adds."""
    args = []
    for arg in command.terminal_args.values():
        args += [arg, _SET, _PLAYERS] if arg.name == "rules" else [arg]
    args += [_PLOT] * command.plot + [_JSON] * (command.name != "serve") + [_LANG, _HELP]
    return {arg.name: arg for arg in args}


def parse(command: Command, words: list[str]) -> dict[str, Any]:
    """The arguments that are given, by name, as text. A switch is a truth, and one that is `many` a list."""
    args = args_of(command)
    given: dict[str, Any] = {}
    left: list[Any] = []
    for arg, value in _split(words, _spellings(args.values())):
        if arg is _HELP:
            return {"help": True}
        (given.setdefault(arg.name, []) if arg else left).append(value)
    for name, values in given.items():
        if not args[name].many and len(set(values)) > 1:
            raise InputError(message("{flag} is given twice. Keep one.", flag=args[name].flag))
        given[name] = values if args[name].many else values[0]
    for arg in args.values():
        if left and (arg.starred or (arg.many and not arg.flag)):
            given[arg.name], left = [*given.get(arg.name, ()), *left], []
        elif left and not arg.flag:
            given[arg.name] = left.pop(0)
        if arg.required and arg.name not in given:
            raise InputError(message("{name} is missing. {help}", name=arg.flag or arg.metavar, help=arg.help))
    if left:
        text = message("there is no place for {words:list}. Put an argument that has spaces in quotes.")
        raise InputError(text(words=list(map(quoted, left))))
    return given


def usage(command: Command | None) -> str:
    if command is None:
        return say("Usage: guinote [OPTIONS] COMMAND [ARGS]...")
    words = [_placeholder(arg) for arg in command.terminal_args.values() if not arg.flag]
    return say("Usage: guinote {command} [OPTIONS] {words}", command=command.name, words=" ".join(words)).rstrip()


def help_of(command: Command | None) -> str:
    """That of `guinote` itself, for None."""
    if command is None:
        about = [
            message("Find out what works in Guiñote by playing millions of games."),
            message("Start with `guinote serve`, `guinote compare expert casual` or `guinote report --quick`."),
        ]
        args, commands = _OF_GUINOTE, {name: str(command_named(name).summary) for name in COMMANDS}
    else:
        about, args, commands = [command.summary, *filter(None, [command.details])], [*args_of(command).values()], {}
    width = min(max(shutil.get_terminal_size().columns - 2, 50), 110)
    parts = [textwrap.fill(str(text), width, initial_indent="  ", subsequent_indent="  ") for text in about]
    sections = {
        say("Arguments:"): [(_placeholder(arg), _explained(arg)) for arg in args if not arg.flag],
        say("Options:"): [(_as_listed(arg), _explained(arg)) for arg in args if arg.flag],
        say("Commands:"): list(commands.items()),
    }
    parts += (f"{heading}\n{_listed(rows, width)}" for heading, rows in sections.items() if rows)
    return "\n\n".join([usage(command), *parts])


def _listed(rows: list[tuple[str, str]], width: int) -> str:
    indent = " " * (max(len(name) for name, _ in rows) + 4)
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(wrapper.fill(f"  {name}".ljust(len(indent)) + text) for name, text in rows)


def _placeholder(arg: Arg) -> str:
    return f"{arg.metavar if arg.required else f'[{arg.metavar}]'}{'...' * arg.many}"


def _as_listed(arg: Arg) -> str:
    if arg.is_switch:
        return "-h, --help" if arg is _HELP else ", ".join(_spellings([arg]))
    return f"{arg.flag} {arg.metavar}{'...' * arg.starred}"


def _explained(arg: Arg) -> str:
    if arg.required and arg.flag:
        return say("{help}  [required]", help=arg.help)
    if isinstance(arg.default, str | int | float) and not arg.is_switch:
        return say("{help}  [default: {value}]", help=arg.help, value=arg.default)
    return str(arg.help)


def _split(typed: list[str], flags: Mapping[str, Arg]) -> Iterator[tuple[Arg | None, str | bool]]:
    """Each flag's argument and value; and with no argument, each other word."""
    words = iter(typed)
    for word in words:
        flag, joined, value = ("--help" if word == "-h" else word).partition("=")
        if word == "--":
            yield from ((None, rest) for rest in words)
        elif word == "-" or not word.startswith("-"):
            yield None, word
        elif not (arg := flags.get(flag)):
            remedy = suggestion(flag, flags) if flag.startswith("--") else _AFTER_THE_OPTIONS
            raise InputError(message("there is no option {name}. {suggestion}", name=quoted(flag), suggestion=remedy))
        elif arg.is_switch and joined:
            raise InputError(message("{flag} takes no value.", flag=flag))
        elif arg.is_switch:
            yield arg, flag == arg.flag
        elif not joined and ((value := next(words, "--")) == "--" or value in flags):
            raise InputError(message("{flag} needs a value. {help}", flag=flag, help=arg.help))
        else:
            yield arg, value


def _spellings(args: Iterable[Arg]) -> dict[str, Arg]:
    """The argument of each flag."""
    flags = {}
    for arg in filter(lambda each: each.flag, args):
        flags[arg.flag] = arg
        if arg.default is True:
            flags[negated(arg.flag)] = arg
    return flags


def complete(words: list[str]) -> None:
    """Have typer tell a shell what may come next, or install what makes the shell ask."""
    import typer

    app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(lambda: None)
    for command in map(command_named, COMMANDS):
        hints: dict[str, Any] = {"words": Annotated[list[str] | None, typer.Argument()]}
        for flag, arg in _spellings(args_of(command).values()).items():
            kind: Any = bool if arg.is_switch else list[str] | None
            option = typer.Option(flag, help=str(arg.help), autocompletion=_offering(arg.choices))
            hints[f"flag{flag.replace('-', '_')}"] = Annotated[kind, option]

        def stand_in() -> None: ...

        parameters = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=hints[name]) for name in hints]
        vars(stand_in)["__signature__"], stand_in.__annotations__ = Signature(parameters), hints
        app.command(command.name, help=str(command.summary), add_help_option=False)(stand_in)
    typer.main.get_command(app).main(words, prog_name="guinote")


def _offering(choices: tuple[str, ...]) -> Callable[[], list[str]]:
    return lambda: list(choices)
