"""Periods in which queries were answered but could not be logged."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import Connection, select

from vectutor.core.tables import log_gaps
from vectutor.db.schema import upsert_rows


@dataclass(frozen=True)
class LogGap:
    """The times of the first and last lost queries of a class, and how many were lost."""

    first_at: datetime
    last_at: datetime
    query_count: int = 1

    def merge_with(self, other: Self) -> Self:
        """Return one gap that covers this one and `other`."""
        return type(self)(
            min(self.first_at, other.first_at),
            max(self.last_at, other.last_at),
            self.query_count + other.query_count,
        )


def save_log_gap(connection: Connection, server_id: int, gap: LogGap) -> None:
    """Store `gap`, replacing one with the same `first_at`."""
    row = {
        "server_id": server_id,
        "first_at": gap.first_at,
        "last_at": gap.last_at,
        "query_count": gap.query_count,
    }
    upsert_rows(connection, log_gaps, row)


def delete_log_gap(connection: Connection, server_id: int, first_at: datetime) -> None:
    """Delete the gap that starts at `first_at`, if there is one."""
    connection.execute(log_gaps.delete().filter_by(server_id=server_id, first_at=first_at))


def list_log_gaps(
    connection: Connection,
    server_id: int,
    start: datetime | None = None,
    end: datetime | None = None,
) -> list[LogGap]:
    """Return a class's gaps that overlap the period from `start` to `end`, oldest first."""
    columns = log_gaps.c
    statement = select(columns.first_at, columns.last_at, columns.query_count)
    statement = statement.filter_by(server_id=server_id).order_by(columns.first_at)
    if start:
        statement = statement.where(columns.last_at >= start)
    if end:
        statement = statement.where(columns.first_at < end)
    return [LogGap(*row) for row in connection.execute(statement)]
