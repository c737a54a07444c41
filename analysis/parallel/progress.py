"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(label: str, total: int | None, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the amount done. Only a terminal shows the bar, and only once a run is slow."""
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
        timer = Timer(_QUIET_SECONDS, appear if wanted and sys.stderr and sys.stderr.isatty() else lambda: None)
        timer.start()
        try:
            yield update
        finally:
            timer.cancel()
            timer.join()


@contextmanager
def _bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        [progress.TaskProgressColumn(), progress.TimeRemainingColumn()]
        if total
        else [progress.TextColumn("{task.completed:,.0f} shuffles"), progress.TimeElapsedColumn()]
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
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
