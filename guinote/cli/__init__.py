"""The command line. Private: the commands and flags are the interface."""

import gc
import os
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

from guinote.cli.output import BAD_INPUT, FAILED, INTERRUPTED, prepare_streams, print_error, print_warning
from guinote.engine.errors import InputError, InputWarning


def main() -> NoReturn:
    """Run the command on the command line, and turn each way in which it can end into a message and a status."""
    gc.set_threshold(30_000)  # imports and policy compiling make many small objects that live on
    prepare_streams()
    warnings.showwarning = lambda message, *_, **__: print_warning(str(message))
    warnings.simplefilter("once", InputWarning)
    try:
        status = _run()
    except InputError as error:
        print_error(str(error))
        status = BAD_INPUT
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = FAILED
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        status = FAILED
    except MemoryError:
        print_error("out of memory. Ask for fewer games or jobs.")
        status = FAILED
    _leave(status)


def _run() -> int:
    from guinote.cli.app import build_app

    try:
        build_app()(prog_name="guinote")
    except SystemExit as end:
        if end.code:
            return end.code if isinstance(end.code, int) else FAILED
    sys.stdout.flush()  # so that a full disk is reported
    return 0


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # drop what cannot be written, or Python tries again as it exits
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if status == INTERRUPTED:
        os._exit(status)  # a thread in compiled code cannot be stopped, and must not be waited for
    sys.exit(status)
