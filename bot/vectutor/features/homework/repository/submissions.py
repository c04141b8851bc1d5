"""Storage of submissions and generated questions. Every attempt is stored; the last one counts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, exists, or_, select

from vectutor.db.schema import select_rows, upsert_rows
from vectutor.features.homework.models import Assignment, AssignmentItem, deserialize_question
from vectutor.features.homework.submissions import (
    StudentSubmissions,
    Submission,
    SubmissionRejectedError,
    SubmittedAnswer,
)
from vectutor.features.homework.tables import homework_questions, homework_submissions
from vectutor.features.questions.models import Question
from vectutor.features.roster.codes import generate_code
from vectutor.features.roster.tables import roster

_later_attempts = homework_submissions.alias("later_attempts")

IS_LAST_ATTEMPT = ~exists().where(
    *(
        _later_attempts.c[name] == homework_submissions.c[name]
        for name in ("server_id", "assignment", "user_id", "number")
    ),
    _later_attempts.c.attempt > homework_submissions.c.attempt,
)
IS_BY_STUDENT = or_(
    ~homework_submissions.c.by_staff,
    exists().where(
        roster.c.server_id == homework_submissions.c.server_id,
        roster.c.user_id == homework_submissions.c.user_id,
    ),
)
"""Excludes trials by staff. A member of staff who is linked to the roster counts as a student."""


def list_attempts(
    connection: Connection, /, *conditions: ColumnElement[bool], **filters: object
) -> list[Submission]:
    """Return the submissions that match `conditions` and `filters`, earlier attempts first."""
    query = select(homework_submissions).filter_by(**filters).where(*conditions)
    rows = connection.execute(query.order_by(*homework_submissions.primary_key)).mappings()
    return [Submission.from_row(row) for row in rows]


def get_student_submissions(
    connection: Connection, assignment: Assignment, user_id: int
) -> StudentSubmissions:
    """Return the last attempts of `user_id` at `assignment`."""
    rows = select_rows(connection, homework_submissions, **assignment.key, user_id=user_id)
    latest = {row["number"]: Submission.from_row(row) for row in rows.mappings()}
    return StudentSubmissions(assignment, user_id, latest)


def list_submissions(connection: Connection, assignment: Assignment) -> list[StudentSubmissions]:
    """Return the last attempts of each student who has submitted to `assignment`."""
    attempts = list_attempts(connection, IS_BY_STUDENT, IS_LAST_ATTEMPT, **assignment.key)
    return _group_by_student([assignment], attempts)[assignment.number]


def list_class_submissions(
    connection: Connection, assignments: Sequence[Assignment], user_id: int | None = None
) -> dict[int, list[StudentSubmissions]]:
    """Return each student's last attempts, by the number of each of one class's `assignments`.

    With `user_id`, return only that user's, even if they are trials by staff.
    """
    if not assignments:
        return {}
    condition = IS_BY_STUDENT if user_id is None else homework_submissions.c.user_id == user_id
    server_id = assignments[0].server_id
    attempts = list_attempts(connection, condition, IS_LAST_ATTEMPT, server_id=server_id)
    return _group_by_student(assignments, attempts)


def _group_by_student(
    assignments: Sequence[Assignment], attempts: Iterable[Submission]
) -> dict[int, list[StudentSubmissions]]:
    latest: dict[int, dict[int, dict[int, Submission]]] = defaultdict(lambda: defaultdict(dict))
    for attempt in attempts:
        latest[attempt.assignment_number][attempt.user_id][attempt.item_number] = attempt
    return {
        assignment.number: [
            StudentSubmissions(assignment, user_id, submissions)
            for user_id, submissions in latest[assignment.number].items()
        ]
        for assignment in assignments
    }


def submit_answer(
    connection: Connection,
    student: StudentSubmissions,
    item: AssignmentItem,
    answer: SubmittedAnswer,
    sent_at: datetime,
) -> Submission:
    """Store `answer` among the attempts at `item` in order of `sent_at`, and return the last one.

    Repeating the last answer, as a double tap does, uses no attempt.
    """
    previous = student.latest.get(item.number)
    if previous and previous.has_same_text(answer):
        save_submissions(
            connection, replace(previous, repeated_at=max(sent_at, previous.last_sent_at))
        )
        return previous
    if reason := student.get_rejection_reason(item, sent_at):
        raise SubmissionRejectedError(f"That was not handed in. {reason}")
    later_attempts = []
    if previous and previous.last_sent_at > sent_at:
        attempts = list_attempts(
            connection, **student.assignment.key, user_id=student.user_id, number=item.number
        )
        later_attempts = [
            replace(attempt, attempt=attempt.attempt + 1)
            for attempt in attempts
            if attempt.last_sent_at > sent_at
        ]
    submission = Submission(
        server_id=student.assignment.server_id,
        assignment_number=student.assignment.number,
        user_id=student.user_id,
        item_number=item.number,
        attempt=student.get_attempt_count(item.number) + 1 - len(later_attempts),
        receipt=generate_code(),
        submitted_at=sent_at,
        response=answer.response,
        explanation=answer.explanation,
        challenge_result=answer.challenge_result,
        mark=answer.mark,
        is_by_staff=answer.is_by_staff,
    )
    attempts = [submission, *later_attempts]
    save_submissions(connection, *attempts)
    return attempts[-1]


def save_submissions(connection: Connection, *submissions: Submission) -> None:
    """Insert or update `submissions`, with one statement."""
    if submissions:
        rows = (submission.to_row() for submission in submissions)
        upsert_rows(connection, homework_submissions, *rows)


def release_submission_marks(
    connection: Connection, assignment: Assignment, excluded_user_ids: Sequence[int]
) -> None:
    """Set `is_mark_released` on the submissions of everyone but `excluded_user_ids`."""
    statement = (
        homework_submissions.update()
        .filter_by(**assignment.key, mark_released=False)
        .where(homework_submissions.c.user_id.not_in(excluded_user_ids))
    )
    connection.execute(statement.values(mark_released=True))


def get_generated_question_texts(
    connection: Connection, **filters: object
) -> dict[tuple[int, int, int], str]:
    """Map an assignment number, a user id and an item number to the generated question's text."""
    rows = select_rows(connection, homework_questions, **filters)
    return {
        (row.assignment, row.user_id, row.number): Question.from_json(row.question).text
        for row in rows
    }


def get_student_questions(
    connection: Connection, assignment: Assignment, user_id: int
) -> dict[int, Question]:
    """Return the pack questions and those already generated for `user_id`, by item number."""
    rows = select_rows(connection, homework_questions, **assignment.key, user_id=user_id)
    generated = {row.number: deserialize_question(row.question) for row in rows}
    return generated | {item.number: item.question for item in assignment.items if item.question}


def save_generated_questions(
    connection: Connection, assignment: Assignment, user_id: int, questions: Mapping[int, Question]
) -> None:
    """Store `questions` by item number. Any that a concurrent request stored take precedence."""
    rows = [
        {**assignment.key, "user_id": user_id, "number": number, "question": question.to_json()}
        for number, question in questions.items()
    ]
    upsert_rows(connection, homework_questions, *rows, keep_existing=True)
