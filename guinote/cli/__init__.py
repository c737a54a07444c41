"""The command line. Private: the commands and flags are the interface."""

import codecs
import gc
import io
import os
import sys
import warnings
from contextlib import redirect_stdout, suppress
from itertools import takewhile
from typing import Any, NoReturn

import guinote
from guinote.analysis.output.destinations import KeptElsewhere, system_reason, tidy, tidy_on_signals
from guinote.analysis.output.terminal import BAD_INPUT, FAILED, INTERRUPTED, print_aside, print_error, print_warning
from guinote.cli import flags
from guinote.cli.running import run
from guinote.engine.errors import InputError, InputWarning, collected_warnings, quoted, suggestion, warn
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import LANGUAGES, language, message, say, speaking


def main() -> NoReturn:
    """Run the command on the command line."""
    gc.set_threshold(30_000)  # imports and policy compiling make many small objects that live on
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would only spin beside our own
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it would search every installed package for one
    _prepare_streams()
    shown: dict[str, Warning | str] = {}

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            print_warning(shown.setdefault(str(message), message))

    warnings.showwarning = show
    warnings.simplefilter("always", InputWarning)
    asked = _languages_asked(sys.argv[1:])
    with speaking(folded(asked[-1]) if asked else None), collected_warnings(), tidy_on_signals():
        status = _status(asked, sys.argv[1:])
    # A script must not go on to read the older file as if it were the new one.
    _leave(status or (FAILED if any(isinstance(each, KeptElsewhere) for each in shown.values()) else 0))


def _prepare_streams() -> None:
    """Drop what is printed to a closed stream. Where the locale lacks a character, print the nearest that it has."""
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    codecs.register_error("guinote_nearest", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="guinote_nearest")


def _in_ascii(error: UnicodeError) -> tuple[str | bytes, int]:
    from anyascii import anyascii

    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    is_byte = "\udc80" <= character <= "\udcff"  # of a path that the locale could not decode
    return character.encode(errors="surrogateescape") if is_byte else anyascii(character), error.start + 1


def _languages_asked(arguments: list[str]) -> list[str]:
    """The language is needed before the words are parsed, for help and for errors."""
    asked, words = [], takewhile(lambda word: word != "--", arguments)
    for word in words:
        flag, joined, value = word.partition("=")
        if flag == "--lang":
            asked.append(value if joined else next(words, ""))
    return asked


def _check_languages(asked: list[str]) -> None:
    for given in asked:
        if folded(given) not in LANGUAGES:
            nearest = suggestion(given, LANGUAGES)
            raise InputError(message("unknown language {given}. {suggestion}", given=quoted(given), suggestion=nearest))
    if len(set(map(folded, asked))) > 1:
        raise InputError(message("{flag} is given twice. Keep one.", flag="--lang"))
    usual = os.environ.get("GUINOTE_LANG", "").strip()
    if not asked and usual and not usual.lower().startswith(language()):
        ignored = message("GUINOTE_LANG is {given}, which is not one of {languages:list}, so English is used.")
        warn(ignored(given=quoted(usual), languages=LANGUAGES))


def _status(asked: list[str], words: list[str]) -> int:
    """Run the command, and turn each way in which it can end into a message and a status."""
    try:
        _check_languages(asked)
        status = _dispatch(words)
        sys.stdout.flush()  # so that a full disk is reported
        return status
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else FAILED
    except InputError as error:
        print_error(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        pass
    except OSError as error:
        print_error(f"{error.filename}: {system_reason(error)}." if error.filename else f"{system_reason(error)}.")
    except MemoryError:
        print_error(say("out of memory. Ask for fewer games or jobs."))
    except RuntimeError as error:
        from guinote.engine.kernel.jit.cache import CompilationError

        if not isinstance(error, CompilationError):
            raise
        print_error(error)
    return FAILED


def _dispatch(words: list[str]) -> int:
    while words and words[0].partition("=")[0] == "--lang":
        words = words[1 if "=" in words[0] else 2 :]
    if "_GUINOTE_COMPLETE" in os.environ or words in (["--install-completion"], ["--show-completion"]):
        flags.complete(words)
    elif not words:
        print_aside(flags.help_of(None))
        return BAD_INPUT
    elif words[0] == "--version":
        print(f"guinote {guinote.__version__}")
    elif words[0] in ("-h", "--help"):
        print(flags.help_of(None))
    else:
        command = flags.command_named(folded(words[0]).replace("_", "-"))
        try:
            given = flags.parse(command, words[1:])
        except InputError:
            print_aside(f"{flags.usage(command)}\n{say('Try `guinote {name} -h` for help.', name=command.name)}\n")
            raise
        if "help" in given:
            print(flags.help_of(command))
        else:
            out = sys.stdout
            with redirect_stdout(sys.stderr):  # what a user's policy prints is no part of the result
                return run(command, given, out)
    return 0


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # drop what cannot be written, or Python tries again as it exits
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if status == INTERRUPTED:
        tidy()
        os._exit(status)  # a thread in compiled code cannot be stopped, and must not be waited for
    gc.freeze()  # or Python would go through every object again as it exits
    sys.exit(status)
