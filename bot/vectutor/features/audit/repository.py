"""Storage of the audit log, excusals and grade overrides."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import Connection, select

from vectutor.core.request import Request
from vectutor.db.schema import select_rows, upsert_rows
from vectutor.features.audit.models import Excusal, GradeChange, GradeOverride
from vectutor.features.audit.tables import excusals, grade_changes, grade_overrides
from vectutor.formats.text import remove_control_characters


def list_excusals(connection: Connection, server_id: int) -> list[Excusal]:
    """Return every excusal in a class."""
    rows = connection.execute(select(excusals).filter_by(server_id=server_id))
    return [Excusal(row.work, row.user_id) for row in rows]


def set_excusal(
    connection: Connection, server_id: int, excusal: Excusal, *, is_excused: bool
) -> None:
    """Store `excusal`, or delete it if `is_excused` is false."""
    row = {"server_id": server_id, "work": excusal.label, "user_id": excusal.user_id}
    if is_excused:
        upsert_rows(connection, excusals, row)
    else:
        connection.execute(excusals.delete().filter_by(**row))


def list_grade_overrides(connection: Connection, **filters: object) -> list[GradeOverride]:
    """Return the overrides whose columns equal `filters`."""
    rows = select_rows(connection, grade_overrides, **filters)
    return [GradeOverride(row.work, row.user_id, row.points, row.comment) for row in rows]


def save_grade_override(connection: Connection, server_id: int, override: GradeOverride) -> None:
    """Insert or update `override`."""
    key = {"server_id": server_id, "work": override.label, "user_id": override.user_id}
    values = {"points": override.points, "comment": override.comment}
    upsert_rows(connection, grade_overrides, key | values)


def delete_grade_overrides(
    connection: Connection, server_id: int, labels: Sequence[str], user_id: int
) -> int:
    """Delete the overrides of `user_id` under any of `labels`, and return their count."""
    statement = grade_overrides.delete().filter_by(server_id=server_id, user_id=user_id)
    return connection.execute(statement.where(grade_overrides.c.work.in_(labels))).rowcount


def list_grade_changes(
    connection: Connection, server_id: int, **filters: object
) -> list[GradeChange]:
    """Return a class's audit log entries whose columns equal `filters`, oldest first."""
    return [
        GradeChange(row.at, row.staff_id, row.staff_name, row.work, row.user_id, row.change)
        for row in select_rows(connection, grade_changes, server_id=server_id, **filters)
    ]


@dataclass(frozen=True)
class AuditLog:
    """Records the changes of one member of staff, inside one transaction."""

    connection: Connection
    server_id: int
    staff_id: int
    staff_name: str
    now: datetime

    @classmethod
    @contextmanager
    def begin_transaction(cls, request: Request) -> Iterator[Self]:
        """Open a write transaction whose changes are attributed to the caller of `request`."""
        with request.database.write() as connection:
            yield cls.from_request(connection, request)

    @classmethod
    def from_request(cls, connection: Connection, request: Request) -> Self:
        """Attribute changes in the open write transaction of `connection` to the caller."""
        staff_name = remove_control_characters(request.caller.display_name)
        return cls(connection, request.server_id, request.user_id, staff_name, request.now)

    def record_change(self, label: str, change: str, user_id: int | None = None) -> None:
        """Log `change` to the work named `label`. Pass `user_id` if it affects one student.

        `change` must not identify a student, because erasure finds entries by `user_id` alone.
        """
        self.record_changes(label, [(change, user_id)])

    def record_changes(self, label: str, changes: Sequence[tuple[str, int | None]]) -> None:
        """Log each pair of a description and a user id in `changes`, with one statement."""
        shared_values = {
            "server_id": self.server_id,
            "at": self.now,
            "staff_id": self.staff_id,
            "staff_name": self.staff_name,
            "work": label,
        }
        rows = [shared_values | {"user_id": user_id, "change": text} for text, user_id in changes]
        self.connection.execute(grade_changes.insert(), rows)
