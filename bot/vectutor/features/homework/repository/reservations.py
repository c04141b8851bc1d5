"""Storage for the marking queue: waiting submissions, and their reservations by markers."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, and_, or_, select

from vectutor.features.homework.repository.submissions import (
    IS_BY_STUDENT,
    IS_LAST_ATTEMPT,
    list_attempts,
)
from vectutor.features.homework.submissions import Submission
from vectutor.features.homework.tables import (
    homework,
    homework_items,
    homework_submissions,
    marking_reservations,
)
from vectutor.features.roster.codes import generate_code

RESERVATION_MINUTES = 10
EXPIRED_RESERVATION_RETENTION = timedelta(days=7)

_WAITING_QUERY = (
    select(
        homework_submissions.c.receipt,
        homework_submissions.c.assignment,
        homework_submissions.c.number,
        homework_submissions.c.user_id,
    )
    .join(
        homework_items,
        and_(
            *(
                column == homework_submissions.c[column.name]
                for column in homework_items.primary_key
            )
        ),
    )
    .join(
        homework,
        and_(*(column == homework_submissions.c[column.name] for column in homework.primary_key)),
    )
    .where(homework_submissions.c.mark.is_(None), ~homework_items.c.void, ~homework.c.removed)
    .where(IS_LAST_ATTEMPT, IS_BY_STUDENT)
    .order_by(*homework_submissions.c["assignment", "number", "at", "user_id"])
)


class WaitingSubmission(NamedTuple):
    """The identifiers of a counted submission that has no mark."""

    receipt: str
    assignment_number: int
    item_number: int
    user_id: int


class Reservations(NamedTuple):
    """The state of the queue for one marker."""

    reserved_receipts: set[str]
    """Those that other markers hold."""
    skip_counts: Counter[str]
    """By receipt, how often this marker has skipped it."""


def list_waiting_submissions(connection: Connection, **filters: int) -> list[WaitingSubmission]:
    """Return the unmarked submissions whose columns equal `filters`, by item and then by time."""
    conditions = (homework_submissions.c[name] == value for name, value in filters.items())
    return [
        WaitingSubmission(*row) for row in connection.execute(_WAITING_QUERY.where(*conditions))
    ]


def load_reservations(
    connection: Connection, server_id: int, staff_id: int, now: datetime
) -> Reservations:
    """Load the unexpired reservations of other markers, and the skips of `staff_id`."""
    columns = marking_reservations.c
    query = select(columns.receipt, columns.staff_id).where(
        columns.server_id == server_id,
        or_(
            and_(columns.staff_id != staff_id, columns.expires_at > now),
            and_(columns.staff_id == staff_id, columns.skipped),
        ),
    )
    rows = connection.execute(query).all()
    return Reservations(
        {row.receipt for row in rows if row.staff_id != staff_id},
        Counter(row.receipt for row in rows if row.staff_id == staff_id),
    )


def reserve_submissions(
    connection: Connection, staff_id: int, submissions: Sequence[Submission], now: datetime
) -> str:
    """Reserve `submissions` for `staff_id`, and return the id of their batch."""
    batch = generate_code()
    shared_values = {
        "server_id": submissions[0].server_id,
        "batch": batch,
        "staff_id": staff_id,
        "expires_at": now + timedelta(minutes=RESERVATION_MINUTES),
        "skipped": False,
    }
    rows = [shared_values | {"receipt": submission.receipt} for submission in submissions]
    connection.execute(marking_reservations.insert(), rows)
    return batch


def expire_reservations(
    connection: Connection, server_id: int, staff_id: int, now: datetime
) -> None:
    """End the reservations of `staff_id`, and delete the class's long-expired ones."""
    expires_at = marking_reservations.c.expires_at
    update = marking_reservations.update().filter_by(server_id=server_id, staff_id=staff_id)
    connection.execute(update.where(expires_at > now).values(expires_at=now))
    delete = marking_reservations.delete().filter_by(server_id=server_id)
    connection.execute(delete.where(expires_at < now - EXPIRED_RESERVATION_RETENTION))


def record_skips(
    connection: Connection, server_id: int, batch: str, receipts: Collection[str]
) -> None:
    """Move `receipts` of `batch` to the end of its marker's queue."""
    update = marking_reservations.update().filter_by(server_id=server_id, batch=batch)
    connection.execute(
        update.where(marking_reservations.c.receipt.in_(receipts)).values(skipped=True)
    )


def list_batch_submissions(connection: Connection, server_id: int, batch: str) -> list[Submission]:
    """Return the submissions that were reserved as `batch`, even if that has expired."""
    receipts = select(marking_reservations.c.receipt).filter_by(server_id=server_id, batch=batch)
    is_in_batch = homework_submissions.c.receipt.in_(receipts)
    return list_attempts(connection, is_in_batch, server_id=server_id)
