"""Storage of assignments, with their items and extensions."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection, func, select

from vectutor.db.schema import select_rows, upsert_rows
from vectutor.errors import NotFoundError
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.policy import StandingExtension, SubmissionPolicy
from vectutor.features.homework.tables import (
    homework,
    homework_extensions,
    homework_items,
    standing_extensions,
)
from vectutor.features.questions.models import Question


def list_assignments(connection: Connection, server_id: int) -> list[Assignment]:
    """Return the assignments of a class, ordered by number."""
    return _select_assignments(connection, server_id)


def load_assignment(connection: Connection, server_id: int, number: int) -> Assignment:
    """Return the assignment with this `number`, or raise `NotFoundError`."""
    assignments = _select_assignments(connection, server_id, assignment=number)
    if not assignments:
        raise NotFoundError(f"There is no homework {number}. /homework open lists the assignments.")
    return assignments[0]


def get_next_assignment_number(connection: Connection, server_id: int) -> int:
    """Return a number that no assignment of the class has had, including removed ones."""
    query = select(func.max(homework.c.assignment)).filter_by(server_id=server_id)
    return (connection.scalar(query) or 0) + 1


def save_assignment(connection: Connection, assignment: Assignment) -> None:
    """Store `assignment`, which must be new or have been loaded in this transaction."""
    key = assignment.key
    row = {
        **key,
        "title": assignment.title,
        "model": assignment.model,
        "seed": assignment.seed,
        "removed": False,
        "marks_released": assignment.marks_released,
        **assignment.policy.to_row(),
    }
    item_rows = [key | item.to_row() for item in assignment.items]
    extension_rows = [
        {**key, "user_id": user_id, "due_at": due_at}
        for user_id, due_at in assignment.policy.extensions.items()
    ]
    upsert_rows(connection, homework, row)
    upsert_rows(connection, homework_items, *item_rows)
    connection.execute(homework_extensions.delete().filter_by(**key))
    if extension_rows:
        connection.execute(homework_extensions.insert(), extension_rows)


def save_standing_extension(
    connection: Connection, server_id: int, extension: StandingExtension
) -> None:
    """Store `extension`, which supersedes the student's earlier ones from its `starts_at`."""
    row = {
        "server_id": server_id,
        "user_id": extension.user_id,
        "starts_at": extension.starts_at,
        "days": extension.days,
    }
    upsert_rows(connection, standing_extensions, row)


def list_standing_extensions(connection: Connection, server_id: int) -> list[StandingExtension]:
    """Return the standing extensions of a class, superseded ones too, by user and time."""
    rows = select_rows(connection, standing_extensions, server_id=server_id)
    return [StandingExtension(row.user_id, row.starts_at, row.days) for row in rows]


def remove_assignment(connection: Connection, assignment: Assignment) -> None:
    """Soft-delete `assignment`, so that its number is never reused."""
    connection.execute(homework.update().filter_by(**assignment.key).values(removed=True))


def list_locked_homework_questions(
    connection: Connection, server_id: int, now: datetime
) -> list[Question]:
    """Return the pack questions whose keys must stay hidden because an assignment is not closed."""
    return [
        question
        for assignment in list_assignments(connection, server_id)
        if not assignment.policy.has_closed(now)
        for question in assignment.pack_questions
    ]


def list_assignments_using_model(
    connection: Connection, model: str, now: datetime
) -> list[Assignment]:
    """Return the assignments of all classes that use `model` and have not closed."""
    query = select(homework.c.server_id).filter_by(model=model).distinct()
    return [
        assignment
        for server_id in sorted(connection.scalars(query))
        for assignment in list_assignments(connection, server_id)
        if assignment.model == model and not assignment.policy.has_closed(now)
    ]


def _select_assignments(connection: Connection, server_id: int, **filters: int) -> list[Assignment]:
    """Load assignments with one statement per table, whatever their number."""
    filters["server_id"] = server_id
    rows = select_rows(connection, homework, removed=False, **filters).mappings().all()
    if not rows:
        return []
    items = defaultdict(list)
    for item_row in select_rows(connection, homework_items, **filters).mappings():
        items[item_row["assignment"]].append(AssignmentItem.from_row(item_row))
    extensions: dict[int, dict[int, datetime]] = defaultdict(dict)
    for extension in select_rows(connection, homework_extensions, **filters):
        extensions[extension.assignment][extension.user_id] = extension.due_at
    standing = list_standing_extensions(connection, server_id)
    return [
        Assignment(
            server_id=server_id,
            number=row["assignment"],
            title=row["title"],
            model=row["model"],
            seed=row["seed"],
            policy=SubmissionPolicy.from_row(row, extensions[row["assignment"]], standing),
            items=tuple(items[row["assignment"]]),
            marks_released=row["marks_released"],
        )
        for row in rows
    ]
