"""Atomic replacement of a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

TEMPORARY_SUFFIX = ".part"


@contextmanager
def write_atomically(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Yield an empty temporary file with permissions `mode`, which replaces `path` on success.

    The temporary file is deleted if the block raises.
    """
    temporary_path = path.with_name(f"{path.name}.{uuid4().hex[:8]}{TEMPORARY_SUFFIX}")
    try:
        temporary_path.touch(mode=mode)
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
