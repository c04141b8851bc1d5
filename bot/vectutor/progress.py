"""Progress reporting for long operations."""

from collections.abc import Callable

ProgressCallback = Callable[[str, int, int], None]
"""Receives the task's description, the completed amount and the total (0 if unknown)."""


def ignore_progress(task: str, completed: int, total: int) -> None:
    """Discard a progress report. This is the default `ProgressCallback`."""
