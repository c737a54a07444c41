"""The command line. Private: the commands and flags are the interface."""

import gc
import os
import sys
import warnings
from contextlib import suppress
from itertools import takewhile
from typing import Any, NoReturn

from guinote.analysis.output.destinations import KeptElsewhere, system_reason
from guinote.analysis.output.signals import tidy, tidy_on_signals
from guinote.cli.output import (
    BAD_INPUT,
    FAILED,
    INTERRUPTED,
    prepare_streams,
    print_aside,
    print_error,
    print_warning,
    stdout,
)
from guinote.engine.errors import InputError, InputWarning, quoted, suggestion
from guinote.engine.inputs.files_read import noting_reads
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import LANGUAGES, language, message, say, speaking


def main() -> NoReturn:
    """Run the command on the command line."""
    gc.set_threshold(30_000)  # imports and policy compiling make many small objects that live on
    prepare_streams()
    shown: list[Warning | str] = []

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        shown.append(message)
        print_warning(str(message))

    warnings.showwarning = show
    warnings.simplefilter("once", InputWarning)
    asked = _language_asked(sys.argv[1:])
    with speaking(asked and folded(asked)), noting_reads(), tidy_on_signals():
        status = _status(asked)
    # A script must not go on to read the older file as if it were the new one.
    _leave(status or (FAILED if any(isinstance(each, KeptElsewhere) for each in shown) else 0))


def _language_asked(arguments: list[str]) -> str | None:
    asked, words = None, takewhile(lambda word: word != "--", arguments)
    for word in words:
        flag, joined, value = word.partition("=")
        if flag == "--lang":
            asked = value if joined else next(words, asked)
    return asked


def _check_language(asked: str | None) -> None:
    if asked is not None and folded(asked) not in LANGUAGES:
        raise InputError(
            message(
                "unknown language {given}. {suggestion}", given=quoted(asked), suggestion=suggestion(asked, LANGUAGES)
            )
        )
    usual = os.environ.get("GUINOTE_LANG", "").strip()
    if asked is None and usual and not usual.lower().startswith(language()):
        print_warning(
            say(
                "GUINOTE_LANG is {given}, which is not one of {languages:list}, so English is used.",
                given=quoted(usual),
                languages=LANGUAGES,
            )
        )


def _status(asked: str | None) -> int:
    """Run the command, and turn each way in which it can end into a message and a status."""
    try:
        _check_language(asked)
        return _run()
    except InputError as error:
        print_error(str(error))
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
        print_error(str(error))
    return FAILED


def _run() -> int:
    import typer

    from guinote.cli.app import build_app

    root, usage_error = build_app(), typer.BadParameter.__mro__[1]  # typer does not export its base
    try:
        status = root.main(prog_name="guinote", standalone_mode=False)
    except SystemExit as end:
        status = end.code
    except typer.Abort:
        status = FAILED
    except Exception as error:
        if not isinstance(error, usage_error):
            raise
        if language() == LANGUAGES[0]:
            error.show()  # type: ignore[attr-defined]
        else:
            from guinote.cli.translation import misuse

            print_aside(misuse(error, root, sys.argv[1:]))
        status = BAD_INPUT
    if status:
        return status if isinstance(status, int) else FAILED
    stdout().flush()  # so that a full disk is reported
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
    sys.exit(status)
