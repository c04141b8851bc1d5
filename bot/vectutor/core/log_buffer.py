"""Holds log entries in memory while the disk is full, and accounts for those that are lost."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vectutor.core.log_gaps import LogGap, delete_log_gap, save_log_gap
from vectutor.db import Connection
from vectutor.db.database import Database
from vectutor.db.schema import EPOCH, MICROSECOND

if TYPE_CHECKING:
    from vectutor.core.query_log import LogEntry

MAX_BUFFER_BYTES = 16 * 2**20
MARKER_PREFIX = "log-gap"


class LogBuffer:
    """Entries of up to `MAX_BUFFER_BYTES` as JSON. Those beyond it become a `LogGap`.

    An empty marker file, which needs no disk block, names each class's unsaved queries. If the
    process ends before they are saved, the next flush stores the marker as a gap.
    """

    def __init__(self, database: Database, marker_directory: Path) -> None:
        self._database = database
        self._marker_directory = marker_directory
        self._lock = threading.Lock()
        self._entries: list[LogEntry] = []
        self._byte_count = 0
        self._unsaved_queries: dict[int, LogGap] = {}
        self._dropped_queries: dict[int, LogGap] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add_entries(self, entries: Sequence[LogEntry]) -> None:
        """Hold `entries`, or count them as dropped if the buffer is full."""
        with self._lock:
            old_markers = self._list_own_markers()
            for entry in entries:
                byte_count = len(json.dumps(entry.to_json()))
                if self._byte_count + byte_count <= MAX_BUFFER_BYTES:
                    self._entries.append(entry)
                    self._byte_count += byte_count
                elif entry.query:
                    _count_query(self._dropped_queries, entry)
                if entry.query:
                    _count_query(self._unsaved_queries, entry)
            new_markers = self._list_own_markers()
            with suppress(OSError):
                for path in new_markers - old_markers:
                    path.touch(mode=0o600)
                for path in old_markers - new_markers:
                    path.unlink(missing_ok=True)

    def flush(
        self, save: Callable[[Connection, Sequence[LogEntry]], object], timeout_seconds: float
    ) -> None:
        """Store the held entries with `save`, and store every gap."""
        with self._lock:
            for path in list(self._marker_directory.glob(f"{MARKER_PREFIX}_*")):
                server_id, gap = _parse_marker(path)
                with self._database.write(timeout_seconds, server_ids=[server_id]) as connection:
                    if path.exists():  # its process has not saved the queries meanwhile
                        save_log_gap(connection, server_id, gap)
                path.unlink(missing_ok=True)
            if not self._entries and not self._unsaved_queries:
                return
            server_ids = [*self._unsaved_queries, *(entry.server_id for entry in self._entries)]
            with self._database.write(timeout_seconds, server_ids=server_ids) as connection:
                save(connection, self._entries)
                for server_id, gap in self._unsaved_queries.items():
                    delete_log_gap(connection, server_id, gap.first_at)  # stored from its marker
                for server_id, gap in self._dropped_queries.items():
                    save_log_gap(connection, server_id, gap)
            self._entries = []
            self._byte_count = 0
            self._unsaved_queries = {}
            self._dropped_queries = {}

    def _list_own_markers(self) -> set[Path]:
        return {
            self._marker_directory / _format_marker(server_id, gap)
            for server_id, gap in self._unsaved_queries.items()
        }


def _count_query(gaps: dict[int, LogGap], entry: LogEntry) -> None:
    gap = LogGap(entry.at, entry.at)
    previous_gap = gaps.get(entry.server_id)
    gaps[entry.server_id] = previous_gap.merge_with(gap) if previous_gap else gap


def _format_marker(server_id: int, gap: LogGap) -> str:
    first, last = ((at - EPOCH) // MICROSECOND for at in (gap.first_at, gap.last_at))
    return f"{MARKER_PREFIX}_{server_id}_{first}_{last}_{gap.query_count}"


def _parse_marker(path: Path) -> tuple[int, LogGap]:
    server_id, first, last, query_count = map(int, path.name.split("_")[1:])
    return server_id, LogGap(EPOCH + first * MICROSECOND, EPOCH + last * MICROSECOND, query_count)
