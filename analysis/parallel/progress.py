"""Progress: a bar in a terminal, or a callback for the page's jobs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from threading import Timer

from guinote.engine.messages import Text, say

OnProgress = Callable[[Text, int, int | None], None]  # the stage's label, how much is done, and of how much if known

_QUIET_SECONDS = 0.5

_watcher: ContextVar[OnProgress | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(on_progress: OnProgress) -> Iterator[None]:
    """Runs in this thread report to `on_progress`, and show no bar."""
    token = _watcher.set(on_progress)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def progress_bar(label: Text, total: int | None, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the amount done. Only a terminal shows the bar, and only once a run is slow."""
    if watcher := _watcher.get():
        watcher(label, 0, total)
        yield lambda amount: watcher(label, amount, total)
        return
    done = 0
    show: Callable[[int], None] | None = None

    def appear() -> None:
        nonlocal show
        show = stack.enter_context(_bar(label, total))
        show(done)

    def update(amount: int) -> None:
        nonlocal done
        done = amount
        if show:
            show(done)

    with ExitStack() as stack:
        shown = wanted and sys.stderr and sys.stderr.isatty()
        timer = Timer(_QUIET_SECONDS, copy_context().run, [appear if shown else lambda: None])
        timer.start()
        try:
            yield update
        finally:
            timer.cancel()
            timer.join()


@contextmanager
def _bar(label: Text, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        [progress.TaskProgressColumn(), progress.TimeRemainingColumn()]
        if total
        else [progress.TextColumn("{task.fields[count]}"), progress.TimeElapsedColumn()]
    )
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(str(label), total=total, count="")
        yield lambda done: bar.update(task, completed=done, count=say("{count:,} shuffles", count=done))
