"""A command is one annotated function. Its checks, flags, help, forms and the line that repeats it follow from that.

The module of such a function imports nothing heavy at its top, so that help and a mistake in a file come at once.
"""

import inspect
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial, wraps
from types import SimpleNamespace
from typing import Annotated, Any, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from guinote.engine import limits
from guinote.engine.errors import InputError, about, collected_warnings, dissected, error_at, with_warnings
from guinote.engine.game.rules import RulesLike, as_rules, nearest_preset
from guinote.engine.inputs.files import noting_reads
from guinote.engine.inputs.options import written
from guinote.engine.inputs.spelling import is_plain, parse_games, parse_seed, parse_truth, parse_whole, readable
from guinote.engine.messages import Message, Text, message
from guinote.engine.policy.naming import Side, SideLike, side

P = ParamSpec("P")
R = TypeVar("R")

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Arg:
    """An argument of a command, declared in `Annotated`. One without an `Arg` is for Python alone.

    `read` checks a value, and gives what the function is passed; without it, pydantic checks the annotated type.
    An argument that Python takes by position is positional in a terminal too, unless it is given a `flag`.
    A flag that is `many` may be repeated, and gives a list; that of a starred argument takes the words after it too.
    One that is `required` is so in a terminal only.
    """

    help: Message
    metavar: Text = ""
    read: Callable[[Any], Any] | None = None
    choices: tuple[str, ...] = ()
    flag: str = ""
    many: bool = False
    required: bool = False
    # The rest is filled in from the signature.
    name: str = ""
    type: Any = Any
    default: Any = REQUIRED
    starred: bool = False

    @property
    def is_switch(self) -> bool:
        """Whether its flag takes no value."""
        return self.type is bool

    def checked(self, value: Any) -> Any:
        """What the function is passed for this value; of a starred argument, for one of its values."""
        if value is self.default:
            return value
        try:
            return (self.read or (_truth if self.is_switch else partial(_of_type, self.type)))(value)
        except InputError as error:
            named = error_at(self.name, error) if self.flag and not dissected(error)[0] else error
            raise about(named, error.field or self.name, error.value if error.field else value) from None


def whole(low: int, high: int) -> Callable[[object], int]:
    """A `read` for a whole number, however it is written."""
    return partial(parse_whole, low=low, high=high)


def as_given(value: R) -> R:
    """A `read` for what the function must see as it was given, and checks itself."""
    return value


def policy_arg(help: Message, *, flag: str = "") -> Arg:
    """A policy, or a partnership of two. Reading one may open files and run the user's Python."""
    return Arg(help, POLICY, read=side, flag=flag)


POLICY, FILE, EXPRESSION, CONDITION = message("POLICY"), message("FILE"), message("EXPR"), message("COND")
POLICY_HELP = message(
    "A bundled name, FILE.toml or FILE.py:FUNCTION, with any overrides (casual:memory=full); or two, as A+B."
)

FirstSide = Annotated[SideLike, Arg(POLICY_HELP, "A", read=side)]
SecondSide = Annotated[SideLike, Arg(message("Its rival, named in the same way."), "B", read=side)]
RulesArg = Annotated[
    RulesLike, Arg(message("basic (the default), aragon, fournier, or a rules file."), message("PRESET|FILE"), as_rules)
]
GamesArg = Annotated[
    int | str | None, Arg(message("How many games to play, such as 20000, 500k or 2M."), "N", read=parse_games)
]
SeedArg = Annotated[
    int | str | None, Arg(message("The same seed gives the same games. The default is fixed."), "N", read=parse_seed)
]
JobsArg = Annotated[int | None, Arg(message("How many cores to use; all by default."), "N", whole(1, limits.JOBS))]
ClusterArg = Annotated[Any, Arg(message("Play on the dask scheduler at this address."), message("ADDRESS"), as_given)]


@dataclass(frozen=True)
class Command:
    """What can be asked of a command. `given` is always a dict by name, with a list for a starred argument."""

    function: Callable[..., Any]
    summary: Message
    details: Message | None
    printed: Callable[..., None] | None
    plot: bool

    @property
    def name(self) -> str:
        """As it is typed."""
        return self.function.__name__.replace("_", "-")

    @cached_property
    def args(self) -> dict[str, Arg]:
        """The function's declared arguments, in order."""
        return _declared(self.function)

    @cached_property
    def terminal_args(self) -> dict[str, Arg]:
        """Those, and any that `printed` adds or declares anew."""
        return self.args | (_declared(self.printed) if self.printed else {})

    def run(self, given: Mapping[str, Any]) -> Any:
        """The function's result."""
        star = next((name for name, arg in self.args.items() if arg.starred), None)
        before = list(self.args)[: list(self.args).index(star)] if star else []
        with self.running(given, self.args) as checked:
            first = [checked.pop(name) for name in before]
            return with_warnings(self.function(*first, *checked.pop(star or "", ()), **checked))

    @contextmanager
    def running(self, given: Mapping[str, Any], args: Mapping[str, Arg]) -> Iterator[dict[str, Any]]:
        """The span of one run, which notes the files read and the warnings. Yields the checked arguments."""
        with noting_reads(), collected_warnings():
            checked = dict(given)
            for name, arg in args.items():
                if name in given:
                    checked[name] = list(map(arg.checked, given[name])) if arg.starred else arg.checked(given[name])
            try:
                yield checked
            except InputError as error:
                place = next(iter(dissected(error)[0]), None)
                is_a_file = any(isinstance(value, str) and value == place for value in given.values())
                if error.field is None and isinstance(place, str) and place in args and not is_a_file:
                    about(error, place, given.get(place))
                raise
            except KeyboardInterrupt as interruption:
                with_warnings(getattr(interruption, "result", None))
                raise

    def line(self, given: Mapping[str, Any]) -> str:
        """The command to paste into a shell. `given` may also have `lang`, and `options` for `--set`."""
        words, flags = [], []
        for name, value in given.items():
            if value is None:
                continue
            if name == "rules":  # a file is spelled out, so that the command works without it
                preset, changes = nearest_preset(as_rules(value))
                flags += ["--rules", preset, *_set_flags(changes)]
            elif name == "options":
                flags += _set_flags(value)
            elif name == "lang":
                flags += ["--lang", value]
            elif (arg := self.terminal_args[name]).is_switch:
                flags += [] if value == arg.default else [arg.flag if value else negated(arg.flag)]
            elif arg.flag:
                flags += [word for each in _typed(value) for word in (arg.flag, each)]
        for name, arg in self.terminal_args.items():
            if not arg.flag and given.get(name) is not None:
                words += _typed(given[name])
        like_a_flag = any(word.startswith("-") for word in words)
        return shell_line(["guinote", self.name, *([*flags, "--", *words] if like_a_flag else [*words, *flags])])


def command(
    summary: Message, details: Message | None = None, *, printed: Callable[..., None] | None = None, plot: bool = True
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function a command, with this help. A terminal prints its result, and with `plot` can draw it.

    To print otherwise, give `printed`. It is called in the function's place, with a `Terminal` and all the arguments
    by name. An `Arg` in its own signature is one that only a terminal has.
    """

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        declared, signature = Command(function, summary, details, printed, plot), inspect.signature(function)

        @wraps(function)
        def call(*positional: P.args, **named: P.kwargs) -> R:
            try:
                given = signature.bind(*positional, **named).arguments
            except TypeError:  # not a wrong value but a wrong call, which Python words best
                return function(*positional, **named)
            return declared.run({name: value for name, value in given.items() if name not in rest} | named)

        rest = [name for name, each in signature.parameters.items() if each.kind is each.VAR_KEYWORD]
        vars(call)["_command"] = declared
        return call

    return declare


def command_of(function: Callable[..., Any]) -> Command:
    """The declaration of a function such as `guinote.spot`."""
    return vars(function)["_command"]


def negated(flag: str) -> str:
    """The flag that turns off a switch that is on by default."""
    return f"--no-{flag.removeprefix('--')}"


def shell_line(words: Iterable[str]) -> str:
    """Words to paste into a shell: in double quotes where that is needed, which sh, cmd and PowerShell read alike."""
    return " ".join(_shell_word(readable(word)) for word in words)


def _shell_word(word: str) -> str:
    if re.fullmatch(r"[\w+=:./-]+", word.replace(os.sep, "/")):
        return word
    if not re.search(r'[$`"\\\n]|!(?!=)|%.*%', word):
        return f'"{word}"'
    # Shells differ on these, so it is written for this machine's. The space makes Python quote it.
    return '"' + subprocess.list2cmdline([f" {word}"])[2:] if os.name == "nt" else shlex.quote(word)


def _set_flags(options: Mapping[str, Any]) -> list[str]:
    return [word for name, value in options.items() for word in ("--set", f"{name}={written(value)}")]


def _typed(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [
        "+".join(policy.name for policy in each.policies) if isinstance(each, Side) else str(each) for each in values
    ]


def _declared(function: Callable[..., Any]) -> dict[str, Arg]:
    parameters = inspect.signature(function).parameters
    # Not the function itself, whose result may be of a class that only type checkers import.
    annotations = {name: each.annotation for name, each in parameters.items() if each.annotation is not each.empty}
    hints = get_type_hints(SimpleNamespace(__annotations__=annotations), function.__globals__, include_extras=True)
    args = {}
    for name, hint in hints.items():
        if get_origin(hint) is Annotated and isinstance(arg := get_args(hint)[-1], Arg):
            parameter = parameters[name]
            starred, by_name = parameter.kind is parameter.VAR_POSITIONAL, parameter.kind is parameter.KEYWORD_ONLY
            args[name] = replace(
                arg,
                name=name,
                type=get_args(hint)[0],
                default=parameter.default,
                starred=starred,
                many=arg.many or starred,
                required=arg.required or (parameter.default is REQUIRED and not starred),
                flag=arg.flag or (f"--{name.replace('_', '-')}" if by_name else ""),
                metavar=arg.metavar or "|".join(arg.choices) or name.upper(),
            )
    return args


def _truth(value: object) -> bool:
    """As Python has it; but a word is read, so that "no" is false."""
    as_in_python = value is None or isinstance(value, list | tuple | set | dict) or is_plain(value)
    return bool(value) if as_in_python and not (isinstance(value, str) and value) else parse_truth(value)


def _of_type(kind: Any, value: object) -> object:
    if isinstance(value, str) and str in (kind, *get_args(kind)):  # as all from a terminal is: pydantic need not load
        return value
    from guinote.engine.inputs.schema import of_type

    return of_type(kind, value)
