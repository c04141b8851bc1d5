"""Copies a SQLite database, leaving no partial copy even if the process is killed."""

import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from vectutor.db.engine import LOCK_TIMEOUT_SECONDS
from vectutor.formats.atomic import write_atomically

CLEANUP_SCRIPT = """
import pathlib, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read()
for suffix in ("", "-journal"):
    pathlib.Path(sys.argv[1] + suffix).unlink(missing_ok=True)
"""
"""Deletes the temporary file once stdin closes, which it does however the parent ends."""


def copy_database(source_path: Path, target_path: Path) -> None:
    """Write a consistent copy of `source_path` to `target_path`, even while it is in use."""
    target_path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with ExitStack() as cleanup, write_atomically(target_path) as temporary_path:
        command = [sys.executable, "-I", "-S", "-c", CLEANUP_SCRIPT, str(temporary_path)]
        cleanup.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        )
        with closing(sqlite3.connect(source_path, timeout=LOCK_TIMEOUT_SECONDS)) as source:
            source.execute("VACUUM INTO ?", [str(temporary_path)])
