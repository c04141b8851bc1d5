"""The file lock that a bot holds for as long as it runs on a SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vectutor.errors import InvalidStateError


@contextmanager
def hold_bot_lock(sqlite_path: Path, remedy: str) -> Iterator[None]:
    """Exclude bots from `sqlite_path`. If one is running, raise an error that ends in `remedy`."""
    sqlite_path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(sqlite_path.with_name(f"{sqlite_path.stem}-bot.lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InvalidStateError(f"A bot is already running on {sqlite_path}. {remedy}") from None
    try:
        yield
    finally:
        lock.release()
