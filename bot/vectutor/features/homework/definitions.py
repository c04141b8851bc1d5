"""Assignments without student data, for reuse in another term or class."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from vectutor.db import Connection
from vectutor.errors import FileFormatError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework.assignment_spec import SEED_BITS, assign_item_numbers
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.policy import SubmissionPolicy
from vectutor.features.homework.release import preserve_visible_marks
from vectutor.features.homework.repository.assignments import (
    get_next_assignment_number,
    list_assignments,
    save_assignment,
)
from vectutor.features.questions.generation.topics import TOPICS

TIME_FIELDS = ("opens_at", "due_at")
COUNT_FIELDS = ("attempts", "late_days", "late_penalty")


def export_definitions(connection: Connection, server_id: int) -> list[dict[str, Any]]:
    """Serialize the assignments of a class as JSON values, with local times and their keys."""
    return [_serialize_assignment(entry) for entry in list_assignments(connection, server_id)]


def create_from_definitions(
    audit_log: AuditLog,
    definitions: Sequence[Mapping[str, Any]],
    start: date | None,
    time_zone: str,
) -> list[Assignment]:
    """Create the assignments in `definitions`, except those whose title and due time exist.

    With `start`, all dates move by the same number of days, so that the earliest opens on that
    day. Times of day are preserved in `time_zone`.
    """
    connection, server_id = audit_log.connection, audit_log.server_id
    preserve_visible_marks(connection, server_id, audit_log.now)
    existing = list_assignments(connection, server_id)
    existing_keys = {(assignment.title, assignment.policy.due_at) for assignment in existing}
    first_number = get_next_assignment_number(connection, server_id)
    created: list[Assignment] = []
    try:
        opening_dates = [datetime.fromisoformat(entry["opens_at"]).date() for entry in definitions]
        offset = start - min(opening_dates) if start and opening_dates else timedelta()
        for definition in definitions:
            assignment = Assignment(
                server_id=server_id,
                number=first_number + len(created),
                title=str(definition["title"]),
                model=definition["model"] and str(definition["model"]),
                seed=secrets.randbits(SEED_BITS),
                policy=_deserialize_policy(definition, offset, time_zone),
                items=assign_item_numbers(list(map(_deserialize_item, definition["items"]))),
            )
            if (assignment.title, assignment.policy.due_at) not in existing_keys:
                created.append(assignment)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise FileFormatError(f"An assignment in the course file is invalid: {error}") from error
    for assignment in created:
        save_assignment(connection, assignment)
        audit_log.record_change(assignment.label, "set from a course file")
    return created


def _serialize_assignment(assignment: Assignment) -> dict[str, Any]:
    row = assignment.policy.to_row()
    zone = ZoneInfo(row.pop("time_zone"))
    for name in TIME_FIELDS:
        row[name] = row[name].astimezone(zone).replace(tzinfo=None).isoformat()
    items = [item.to_row() for item in assignment.items]
    return {"title": assignment.title, "model": assignment.model, **row, "items": items}


def _deserialize_policy(
    definition: Mapping[str, Any], offset: timedelta, time_zone: str
) -> SubmissionPolicy:
    row: dict[str, Any] = {name: int(definition[name]) for name in COUNT_FIELDS}
    for name in TIME_FIELDS:
        local_time = datetime.fromisoformat(definition[name]) + offset
        row[name] = local_time.replace(tzinfo=ZoneInfo(time_zone)).astimezone(UTC)
    row |= {"time_zone": time_zone, "instant_feedback": bool(definition["instant_feedback"])}
    return SubmissionPolicy.from_row(row, extensions={})


def _deserialize_item(row: Mapping[str, Any]) -> AssignmentItem:
    item = AssignmentItem.from_row({**row, "void": bool(row["void"])})
    if not (item.question or item.topic in TOPICS or item.challenge in CHALLENGES):
        raise ValueError(f"question {item.number} has no known topic or challenge")
    return item
