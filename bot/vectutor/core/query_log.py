"""The query log: who ran which command, and what it returned."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

from sqlalchemy import Connection, select

from vectutor.core.class_settings import pin_model
from vectutor.core.log_buffer import LogBuffer
from vectutor.core.outcome import Outcome
from vectutor.core.tables import queries, students
from vectutor.core.word_filter import WORD_PATTERN
from vectutor.db.database import Database
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.db.schema import upsert_rows
from vectutor.formats.atomic import write_atomically
from vectutor.formats.text import fold_text

logger = logging.getLogger(__name__)

LOCK_TIMEOUT_SECONDS = 0.5
NO_WAIT_SECONDS = 0.001  # PostgreSQL reads 0 as no timeout
WARNING_INTERVAL_SECONDS = 60


@dataclass(frozen=True)
class Query:
    """A logged command's input and a summary of its reply."""

    command: str
    text: str
    options: str = ""
    model: str | None = None
    outcome: str = Outcome.ANSWERED
    shown: str = ""
    corrections: dict[str, str] = field(default_factory=dict)
    """Maps each unknown word to its most likely spelling."""

    def to_json(self) -> dict[str, Any]:
        """Serialize for a spool file. Released keys must not change."""
        return {
            "command": self.command,
            "text": self.text,
            "options": self.options,
            "model": self.model,
            "outcome": self.outcome,
            "shown": self.shown,
            "corrections": self.corrections,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Deserialize the output of `to_json`."""
        return cls(
            command=stored["command"],
            text=stored["text"],
            options=stored["options"],
            model=stored["model"],
            outcome=stored["outcome"],
            shown=stored["shown"],
            corrections=stored["corrections"],
        )


@dataclass(frozen=True)
class LogEntry:
    """One command invocation. Without `query`, only the name and the model are stored."""

    server_id: int
    channel_id: int
    user_id: int
    display_name: str
    at: datetime
    query: Query | None = None
    model_to_pin: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Serialize for a spool file. Released keys must not change."""
        return {
            "server_id": self.server_id,
            "channel_id": self.channel_id,
            "user_id": self.user_id,
            "name": self.display_name,
            "at": self.at.isoformat(),
            "query": self.query.to_json() if self.query else None,
            "model_to_pin": self.model_to_pin,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Deserialize the output of `to_json`."""
        return cls(
            server_id=stored["server_id"],
            channel_id=stored["channel_id"],
            user_id=stored["user_id"],
            display_name=stored["name"],
            at=datetime.fromisoformat(stored["at"]),
            query=Query.from_json(stored["query"]) if stored["query"] else None,
            model_to_pin=stored["model_to_pin"],
        )


class QueryLog:
    """Writes log entries to the database, or else to spool files, or else to memory."""

    def __init__(self, database: Database, spool_directory: Path) -> None:
        self._database = database
        self._spool_directory = spool_directory
        self._buffer = LogBuffer(database, spool_directory.parent)
        self._next_warning_times: dict[str, float] = {}

    def record_entries(self, entries: Sequence[LogEntry]) -> list[bool]:
        """Commit `entries` together, and return whether each may be its student's first."""
        with suppress(*DATABASE_ERRORS):  # the spool may hold entries of a class that is locked
            self.flush_spool(NO_WAIT_SECONDS)
        server_ids = [entry.server_id for entry in entries]
        try:
            with self._database.write(LOCK_TIMEOUT_SECONDS, server_ids=server_ids) as connection:
                return save_entries(connection, entries)
        except DATABASE_ERRORS as error:
            self._spool_entries(entries, error)
            return [True for _ in entries]

    def flush_spool(self, timeout_seconds: float = LOCK_TIMEOUT_SECONDS) -> None:
        """Move spooled and buffered entries into the database, skipping queries that it has."""
        for path in sorted(self._spool_directory.glob("*.json")):
            entries = _read_spool_file(path)
            server_ids = [entry.server_id for entry in entries]
            with self._database.write(timeout_seconds, server_ids=server_ids) as connection:
                if path.exists():  # otherwise they were saved meanwhile, and possibly erased
                    _save_new_entries(connection, entries)
            path.unlink(missing_ok=True)
        self._buffer.flush(save_entries, timeout_seconds)

    def try_flush_buffer(self) -> None:
        """Save the entries that are held in memory, if the database accepts them."""
        with suppress(*DATABASE_ERRORS):
            if self._buffer:
                self._buffer.flush(save_entries, LOCK_TIMEOUT_SECONDS)

    def try_flush_spool(self) -> None:
        """Flush the spool, ignoring database errors, so that an unwritable log can be read."""
        with suppress(*DATABASE_ERRORS):
            self.flush_spool()

    def _spool_entries(self, entries: Sequence[LogEntry], database_error: BaseException) -> None:
        path = self._spool_directory / f"{time.time_ns()}-{uuid4().hex[:6]}.json"
        try:
            self._spool_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with write_atomically(path) as temporary_path:
                temporary_path.write_text(json.dumps([entry.to_json() for entry in entries]))
            status = f"Queries wait in {self._spool_directory} until it works again."
        except OSError as spool_error:
            self._buffer.add_entries(entries)
            status = f"Queries wait in memory, and are lost if it fills up: {spool_error.strerror}."
        if time.monotonic() >= self._next_warning_times.get(status, 0):
            self._next_warning_times[status] = time.monotonic() + WARNING_INTERVAL_SECONDS
            logger.error(
                "The database failed: %s. Students are still answered. %s Run `vectutor doctor`.",
                format_database_error(database_error),
                status,
            )


def save_entries(connection: Connection, entries: Sequence[LogEntry]) -> list[bool]:
    """Store the names, queries and models of `entries`. Return whether each student is new."""
    names = {(entry.server_id, entry.user_id): entry.display_name for entry in entries}
    statement = select(students).where(
        students.c.server_id.in_({server_id for server_id, _ in names}),
        students.c.user_id.in_({user_id for _, user_id in names}),
    )
    stored_names = {
        (server_id, user_id): name for server_id, user_id, name in connection.execute(statement)
    }
    student_rows = [
        {"server_id": server_id, "user_id": user_id, "name": name}
        for (server_id, user_id), name in names.items() - stored_names.items()
    ]
    if student_rows:
        upsert_rows(connection, students, *student_rows)
    query_rows = [_build_query_row(entry, entry.query) for entry in entries if entry.query]
    if query_rows:
        connection.execute(queries.insert(), query_rows)
    models = {entry.server_id: entry.model_to_pin for entry in entries if entry.model_to_pin}
    for server_id, model in models.items():
        pin_model(connection, server_id, model)
    return [(entry.server_id, entry.user_id) not in stored_names for entry in entries]


def get_student_names(connection: Connection, server_id: int) -> dict[int, str]:
    """Return a class's display names by user id."""
    statement = select(students.c.user_id, students.c.name).filter_by(server_id=server_id)
    return dict(connection.execute(statement).all())


class RecentQuery(NamedTuple):
    """The parts of a logged command line, in input order."""

    command: str
    text: str
    options: str


def list_recent_queries(
    connection: Connection, server_id: int, user_id: int, limit: int
) -> list[RecentQuery]:
    """Return a user's latest `limit` queries, newest first, excluding button presses."""
    statement = (
        select(queries.c.command, queries.c.text, queries.c.options)
        .filter_by(server_id=server_id, user_id=user_id)
        .where(~queries.c.options.contains("button:"))
        .order_by(queries.c.at.desc())
        .limit(limit)
    )
    return [RecentQuery(*row) for row in connection.execute(statement)]


def normalize_query_words(text: str) -> str:
    """Return the case-folded words of `text`, each between spaces, for counting and filtering."""
    return f" {' '.join(WORD_PATTERN.findall(fold_text(text)))} "


def _build_query_row(entry: LogEntry, query: Query) -> dict[str, Any]:
    return {
        "command": query.command,
        "text": query.text,
        "options": query.options,
        "model": query.model,
        "outcome": query.outcome,
        "shown": query.shown,
        "server_id": entry.server_id,
        "channel_id": entry.channel_id,
        "user_id": entry.user_id,
        "at": entry.at,
        "words": normalize_query_words(query.text),
        "corrections": query.corrections or None,
    }


def _read_spool_file(path: Path) -> list[LogEntry]:
    try:
        rows = json.loads(path.read_text())
    except FileNotFoundError:  # another process has just flushed it
        return []
    except ValueError:
        damaged_path = path.rename(path.with_suffix(".damaged"))
        logger.error("A spool file is not valid JSON, and was renamed to %s.", damaged_path)
        return []
    return [LogEntry.from_json(row) for row in rows]


def _save_new_entries(connection: Connection, entries: Sequence[LogEntry]) -> None:
    save_entries(connection, [entry for entry in entries if not _is_saved(connection, entry)])


def _is_saved(connection: Connection, entry: LogEntry) -> bool:
    statement = select(queries.c.id).filter_by(
        server_id=entry.server_id, user_id=entry.user_id, at=entry.at
    )
    return connection.scalar(statement) is not None
