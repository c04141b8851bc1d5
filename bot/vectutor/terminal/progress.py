"""Progress reporting on standard error."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

INITIAL_DELAY_SECONDS = 0.5
LOG_INTERVAL_SECONDS = 5.0


class ProgressBar:
    """A `ProgressCallback` that draws a bar on a TTY, and otherwise prints periodic lines."""

    def __init__(self) -> None:
        self._display: Progress | None = None
        self._next_report_time = time.monotonic() + INITIAL_DELAY_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.stop()

    def __call__(self, description: str, completed: int, total: int) -> None:
        """Report that `completed` of `total` units are done. A `total` of 0 means unknown."""
        if time.monotonic() < self._next_report_time:
            return
        if not sys.stderr.isatty():
            self._next_report_time = time.monotonic() + LOG_INTERVAL_SECONDS
            suffix = f": {completed / total:.0%}" if total else "…"
            print(description + suffix, file=sys.stderr)
            return
        self._display = self._display or _start_display()
        (task_id,) = self._display.task_ids
        self._display.update(
            task_id, description=description, completed=completed, total=total or None
        )


def _start_display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    display = Progress(*columns, console=Console(stderr=True), transient=True)
    display.start()
    display.add_task("")
    return display
