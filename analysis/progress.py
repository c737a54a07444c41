"""The progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(label: str, total: int | None, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the amount done. Only a terminal shows the bar, and only once a run is slow."""
    start = time.monotonic()
    wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
    show: Callable[[int], None] | None = None

    def update(done: int) -> None:
        nonlocal show
        if wanted and time.monotonic() > start + _QUIET_SECONDS:
            show = show or stack.enter_context(_bar(label, total))
            show(done)

    with ExitStack() as stack:
        yield update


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
