"""Computes each student's grade in each quiz and assignment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from vectutor.core.formatting import format_student_name
from vectutor.db import Connection
from vectutor.features.audit.models import Excusal, GradeOverride
from vectutor.features.audit.repository import list_excusals, list_grade_overrides
from vectutor.features.grades.models import Grade, GradebookColumn, GradeStatus
from vectutor.features.homework.models import normalize_points
from vectutor.features.homework.repository.assignments import list_assignments
from vectutor.features.homework.repository.submissions import (
    list_class_submissions,
)
from vectutor.features.homework.submissions import StudentSubmissions
from vectutor.features.quiz.gradebook import list_quiz_columns
from vectutor.features.roster.models import RosterEntry
from vectutor.features.roster.repository import get_linked_people


def load_gradebook(
    connection: Connection, server_id: int, now: datetime, user_id: int | None = None
) -> list[GradebookColumn]:
    """Return a column for each ended quiz and each opened assignment that is worth points.

    With `user_id`, the columns hold only that student's grades.
    """
    excusals = list_excusals(connection, server_id)
    overrides = list_grade_overrides(connection, server_id=server_id)
    if user_id is not None:
        excusals = [excusal for excusal in excusals if excusal.user_id == user_id]
        overrides = [override for override in overrides if override.user_id == user_id]
    columns = [
        *_iter_quiz_columns(connection, server_id, now, user_id),
        *_iter_homework_columns(connection, server_id, now, user_id),
    ]
    return [
        _apply_staff_decisions(column, overrides, excusals)
        for column in columns
        if column.max_points
    ]


def find_unmatched_accounts(
    columns: Sequence[GradebookColumn], enrolled: Sequence[RosterEntry], names: Mapping[int, str]
) -> dict[int, str]:
    """Map each user id that has a grade but no entry in `enrolled` to its name, sorted by name."""
    user_ids = {user_id for column in columns for user_id in column.grades}
    user_ids.difference_update(entry.user_id for entry in enrolled)
    accounts = sorted((format_student_name(names, user_id), user_id) for user_id in user_ids)
    return {user_id: name for name, user_id in accounts}


def _apply_staff_decisions(
    column: GradebookColumn, overrides: Sequence[GradeOverride], excusals: Sequence[Excusal]
) -> GradebookColumn:
    """Replace computed grades with `overrides`, and those with `excusals`."""
    labels = column.source_labels
    own_overrides = {entry.user_id: entry for entry in overrides if entry.label in labels}
    grades = dict(column.grades)
    for user_id, override in own_overrides.items():
        grades[user_id] = override.get_capped_points(column.max_points)
    for excusal in excusals:
        if excusal.label in labels:
            grades[excusal.user_id] = GradeStatus.EXCUSED
    return replace(column, grades=grades, overrides=own_overrides)


def _iter_quiz_columns(
    connection: Connection, server_id: int, now: datetime, user_id: int | None
) -> Iterator[GradebookColumn]:
    people = get_linked_people(connection, server_id)
    for quiz in list_quiz_columns(connection, server_id, user_id):
        pending_user_ids = frozenset(
            member_id
            for member_id, person in people.items()
            if quiz.sections is not None and quiz.sections.isdisjoint(person.sections or [""])
        )
        yield GradebookColumn(
            label=quiz.label,
            name=quiz.name,
            max_points=normalize_points(quiz.max_points),
            grades=quiz.marks,
            now=now,
            source_labels=quiz.run_labels,
            pending_user_ids=pending_user_ids,
        )


def _iter_homework_columns(
    connection: Connection, server_id: int, now: datetime, user_id: int | None
) -> Iterator[GradebookColumn]:
    assignments = list_assignments(connection, server_id)
    students_by_assignment = list_class_submissions(connection, assignments, user_id)
    for assignment in assignments:
        if now < assignment.policy.opens_at:
            continue
        students = students_by_assignment[assignment.number]
        if user_id is None:
            is_visible = assignment.can_show_marks(assignments, None, now)
        else:
            is_visible = assignment.can_show_marks(assignments, user_id, now) or any(
                student.has_only_released_marks for student in students
            )
        yield GradebookColumn(
            label=assignment.label,
            name=assignment.name,
            max_points=assignment.max_points,
            grades={student.user_id: _get_grade(student) for student in students},
            now=now,
            source_labels=[assignment.label],
            policy=assignment.policy,
            is_visible=is_visible,
        )


def _get_grade(student: StudentSubmissions) -> Grade:
    return GradeStatus.NOT_MARKED if student.unmarked_submissions else student.total_points
