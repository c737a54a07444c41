"""From the flags that were typed to a command's run, and to errors that name those flags."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from guinote.analysis.output.results import Interrupted
from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import Arg, Command
from guinote.engine.errors import InputError, relabelled, warn, with_warnings
from guinote.engine.game.rules import Rules, as_rules, parse_settings
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.files import noting_reads
from guinote.engine.inputs.options import Value, written
from guinote.engine.messages import Message, message


def run(command: Command, given: dict[str, Any], out: TextIO) -> int:
    """Print what the command gives for these arguments, and return its status."""
    args, terminal = command.terminal_args, Terminal(out, given.pop("json", False), given.pop("plot", None))
    given.pop("lang", None)
    with noting_reads(), _naming_flags(args):
        if "rules" in args:
            keys = [key for key, arg in args.items() if key in given and (key == "rules" or arg.read is as_rules)]
            named = {key: args[key].checked(given[key]) for key in keys}
            base = as_rules(next(iter(named.values()), None))
            terminal.changes = _changes(base, given.pop("set", []), given.pop("players", None))
            given |= {key: rules.replace(**terminal.changes) for key, rules in named.items()}
            terminal.rules = given.get("rules")
        if command.printed:
            defaults: dict[str, Any] = {name: [] if arg.starred else arg.default for name, arg in args.items()}
            with command.running(defaults | given, args) as checked:
                command.printed(terminal, **checked)
        else:
            _print_result(command, given | ({"rules": terminal.options} if terminal.changes else {}), terminal)
    return terminal.status


def _print_result(command: Command, given: Mapping[str, Any], terminal: Terminal) -> None:
    """A result that was cut short is printed, but not drawn."""
    try:
        with terminal.plotting() as plot:
            plot(result := command.run(given))
    except Interrupted as interruption:
        result = interruption.result
    terminal.print_result(with_warnings(result))


@contextmanager
def _naming_flags(args: Mapping[str, Arg]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.field and error.field in args and (flag := args[error.field].flag):
            raise relabelled(error, flag) from None
        raise


def _changes(base: Rules, settings: list[str], players: str | None) -> dict[str, Value]:
    """The options that --set and --players change. One that can have no effect draws a warning."""
    typed = [(setting, f"--set {setting.partition('=')[0].strip()}") for setting in settings]
    typed += [] if players is None else [(f"players={players}", "--players")]
    each = [(setting, *_setting(setting, flag)) for setting, flag in typed]
    changes = {name: value for _, name, value in each}
    chosen = base.replace(**changes)
    for setting, name, value in each:
        if value != changes[name]:
            later = f"{name}={written(changes[name])}"
            warn(message("{setting} is not used, as {later} is given too.", setting=setting, later=later))
        elif value != getattr(base, name) and (doubt := _idle(name, chosen)):
            warn(doubt)
    return changes


def _setting(setting: str, flag: str) -> tuple[str, Value]:
    try:
        return parse_settings([setting]).popitem()
    except InputError as error:
        raise relabelled(error, flag) from None


def _idle(name: str, rules: Rules) -> Message | None:
    """Why an option can have no effect under the others, if so."""
    if name in ("partner_exempt", "partner_sings") and rules.players == 2:
        return message("{name} changes nothing with two players, as there is no partner.", name=name)
    if name in ("must_beat", "partner_exempt", "undertrump") and not rules.arrastre:
        return message("{name} changes nothing under arrastre=false, as any card may be played.", name=name)
    if name == "swap_seven" and not settings_of(rules).draws:
        return message("{name} changes nothing when all the cards are dealt, as no pinta is left to take.", name=name)
    return None
