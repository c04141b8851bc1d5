"""Storage of each student's practice attempts."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select

from vectutor.core.hooks import AnswerScope
from vectutor.db.schema import select_rows
from vectutor.features.practice.models import (
    GradedAnswer,
    PracticeAttempt,
    PracticeScore,
    StudentKey,
)
from vectutor.features.practice.tables import practice
from vectutor.features.questions.models import Question


def create_attempt(
    connection: Connection, student: StudentKey, subject: str, question: Question, now: datetime
) -> int:
    """Insert an unanswered attempt and return its number."""
    number = _get_last_number(connection, student) + 1
    row = {"number": number, "at": now, "subject": subject, "question": question.to_json()}
    connection.execute(practice.insert(), {**student.to_row(), **row})
    return number


def find_attempt(
    connection: Connection, student: StudentKey, number: int | None
) -> PracticeAttempt | None:
    """Return attempt `number`, which defaults to the latest, or None if it does not exist."""
    number = number or _get_last_number(connection, student)
    query = select(practice).filter_by(**student.to_row(), number=number)
    row = connection.execute(query).mappings().first()
    return None if row is None else PracticeAttempt.from_row(row)


def list_attempts(connection: Connection, student: StudentKey) -> list[PracticeAttempt]:
    """Return the student's attempts, oldest first."""
    query = select(practice).filter_by(**student.to_row()).order_by(practice.c.number)
    return [PracticeAttempt.from_row(row) for row in connection.execute(query).mappings()]


def list_class_attempts(
    connection: Connection, server_id: int
) -> list[tuple[int, PracticeAttempt]]:
    """Return every attempt in a class with its user id, ordered by user id and then by number."""
    rows = select_rows(connection, practice, server_id=server_id).mappings()
    return [(row["user_id"], PracticeAttempt.from_row(row)) for row in rows]


def list_graded_answers(
    connection: Connection, server_id: int, scope: AnswerScope
) -> list[GradedAnswer]:
    """Return the class's graded answers within `scope`, oldest first."""
    columns = practice.c
    query = (
        select(
            columns.user_id, columns.subject, columns.question, columns.response, columns.was_right
        )
        .where(columns.server_id == server_id, columns.was_right.is_not(None))
        .order_by(columns.at, columns.number)
    )
    if scope.start:
        query = query.where(columns.at >= scope.start)
    if scope.end:
        query = query.where(columns.at < scope.end)
    answers = map(GradedAnswer._make, connection.execute(query))
    return [
        answer for answer in answers if scope.user_ids is None or answer.user_id in scope.user_ids
    ]


def save_response(
    connection: Connection, student: StudentKey, attempt: PracticeAttempt, response: str
) -> None:
    """Store `response` to `attempt`, and whether it is correct if the question has a key."""
    statement = practice.update().filter_by(**student.to_row(), number=attempt.number)
    question = attempt.question
    is_correct = question.is_correct(response) if question.has_key else None
    connection.execute(statement.values(response=response, was_right=is_correct))


def get_history(connection: Connection, student: StudentKey) -> dict[str, bool]:
    """Return whether each subject was last answered correctly, the most recent subject last."""
    history: dict[str, bool] = {}
    for row in _fetch_answered_rows(connection, student):
        history.pop(row.subject, None)
        history[row.subject] = row.was_right
    return history


def get_score(connection: Connection, student: StudentKey) -> PracticeScore:
    """Count the student's correct answers and all their answers."""
    rows = _fetch_answered_rows(connection, student)
    return PracticeScore(correct_count=sum(row.was_right for row in rows), answer_count=len(rows))


def _fetch_answered_rows(connection: Connection, student: StudentKey) -> Sequence[Row[Any, Any]]:
    query = (
        select(practice.c.subject, practice.c.was_right)
        .filter_by(**student.to_row())
        .where(practice.c.was_right.is_not(None))
        .order_by(practice.c.number)
    )
    return connection.execute(query).all()


def _get_last_number(connection: Connection, student: StudentKey) -> int:
    query = select(func.max(practice.c.number)).filter_by(**student.to_row())
    return connection.scalar(query) or 0
