"""Homework's part of the privacy download, the review summary, the report and the archive."""

from collections.abc import Mapping, Sequence

from vectutor.core.csv_export import build_csv_file
from vectutor.core.formatting import (
    format_count,
    format_iso_utc,
    format_local_time,
    format_student_name,
)
from vectutor.core.hooks import AnswerScope, Hooks, MissedItem, ReportSection
from vectutor.core.reply import Button, File
from vectutor.core.request import Request
from vectutor.features.audit.models import GradeChange
from vectutor.features.audit.repository import list_grade_changes
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.repository.assignments import (
    list_assignments,
    list_locked_homework_questions,
    list_standing_extensions,
)
from vectutor.features.homework.repository.submissions import (
    IS_BY_STUDENT,
    get_generated_question_texts,
    list_attempts,
    list_class_submissions,
    list_submissions,
)
from vectutor.features.homework.submission_groups import (
    count_responses,
    count_unmarked,
    group_duplicate_examples,
)
from vectutor.features.homework.submissions import Submission
from vectutor.features.homework.views.common import format_item_title
from vectutor.features.roster.repository import get_display_names

ATTEMPT_HEADER = (
    "homework",
    "question",
    "asked",
    "attempt",
    "receipt",
    "time",
    "answer",
    "explanation",
    "mark",
    "out_of",
    "late_penalty_percent",
    "comment",
)
GRADE_CHANGE_HEADER = ("time", "staff_id", "staff", "work", "user_id", "student", "change")
MAX_SUMMARIZED_ASSIGNMENTS = 2


def export_student_homework(request: Request) -> list[File]:
    """Export the caller's attempts, extensions and audit log entries, without hidden marks."""
    user_id = request.user_id
    filters = {"server_id": request.server_id, "user_id": user_id}
    with request.database.read() as connection:
        assignments = list_assignments(connection, request.server_id)
        attempts = list_attempts(connection, **filters)
        question_texts = get_generated_question_texts(connection, **filters)
        standing_extensions = list_standing_extensions(connection, request.server_id)
        changes = list_grade_changes(connection, request.server_id, user_id=user_id)
    attempt_rows = []
    for assignment in assignments:
        shows_marks = assignment.can_show_marks(assignments, user_id, request.now)
        attempt_rows += [
            _build_attempt_row(
                assignment,
                attempt,
                question_texts,
                shows_marks=shows_marks or attempt.is_mark_released,
            )
            for attempt in attempts
            if attempt.assignment_number == assignment.number
        ]
    extension_rows = [
        (assignment.name, format_iso_utc(assignment.policy.extensions[user_id]))
        for assignment in assignments
        if user_id in assignment.policy.extensions
    ]
    extension_rows += [
        (f"All, from {format_iso_utc(extension.starts_at)}", f"{extension.days} days later")
        for extension in standing_extensions
        if extension.user_id == user_id
    ]
    files = []
    if attempt_rows:
        files.append(build_csv_file("homework.csv", ATTEMPT_HEADER, attempt_rows))
    if extension_rows:
        files.append(build_csv_file("extensions.csv", ["homework", "due"], extension_rows))
    if changes:
        # An entry's description can contain a mark that is still hidden.
        rows = [
            (format_iso_utc(entry.changed_at), entry.staff_name, entry.label) for entry in changes
        ]
        files.append(build_csv_file("grade-changes.csv", ["time", "staff", "work"], rows))
    return files


def export_class_homework(request: Request) -> list[File]:
    """Export every student's attempts with their marks, and the audit log."""
    with request.database.read() as connection:
        assignments = list_assignments(connection, request.server_id)
        names = get_display_names(connection, request.server_id)
        changes = list_grade_changes(connection, request.server_id)
        attempts = list_attempts(connection, IS_BY_STUDENT, server_id=request.server_id)
        question_texts = get_generated_question_texts(connection, server_id=request.server_id)
    rows = [
        [
            attempt.user_id,
            format_student_name(names, attempt.user_id),
            *_build_attempt_row(assignment, attempt, question_texts, shows_marks=True),
        ]
        for assignment in assignments
        for attempt in attempts
        if attempt.assignment_number == assignment.number
    ]
    files = []
    if assignments:
        files.append(build_csv_file("homework.csv", ["user_id", "name", *ATTEMPT_HEADER], rows))
    if changes:
        files.append(build_grade_changes_file(changes, names))
    return files


def list_missed_homework_items(request: Request, scope: AnswerScope) -> list[MissedItem]:
    """List the homework items for which some marked answers within `scope` lost points."""
    with request.database.read() as connection:
        assignments = list_assignments(connection, request.server_id)
        students_by_assignment = list_class_submissions(connection, assignments)
    missed_items = []
    for assignment in assignments:
        for item in assignment.counted_items:
            submissions = [
                submission
                for student in students_by_assignment[assignment.number]
                if (submission := student.latest.get(item.number))
                and submission.mark is not None
                and _is_in_scope(submission, scope)
            ]
            if missed := [entry for entry in submissions if (entry.mark or 0) < item.points]:
                missed_items.append(_build_missed_item(assignment, item, len(submissions), missed))
    return missed_items


def summarize_homework(request: Request) -> list[str]:
    """Describe the class's progress on the latest assignments."""
    lines = []
    with request.database.read() as connection:
        assignments = list_assignments(connection, request.server_id)
        for assignment in assignments[-MAX_SUMMARIZED_ASSIGNMENTS:]:
            students = list_submissions(connection, assignment)
            lines.append(
                f"{assignment.name}, due {format_local_time(request, assignment.policy.due_at)}: "
                f"{format_count(len(students), 'student')} started, "
                f"{format_count(count_unmarked(students), 'answer')} to mark."
            )
    return lines


def report_duplicate_examples(request: Request) -> list[ReportSection]:
    """List the challenge examples that several students submitted."""
    with request.database.read() as connection:
        names = get_display_names(connection, request.server_id)
        assignments = list_assignments(connection, request.server_id)
        students_by_assignment = list_class_submissions(connection, assignments)
        rows = [
            [
                f"{assignment.label}, question {group[0].item_number}",
                group[0].response,
                "; ".join(format_student_name(names, submission.user_id) for submission in group),
            ]
            for assignment in assignments
            for group in group_duplicate_examples(students_by_assignment[assignment.number])
        ]
    if not rows:
        return []
    header = ["Challenge", "Example", "Students"]
    return [ReportSection("Homework: the same example", header, rows, names_students=True)]


def build_grade_changes_file(changes: Sequence[GradeChange], names: Mapping[int, str]) -> File:
    """Serialize the audit log entries `changes` as CSV."""
    rows = (
        [
            format_iso_utc(change.changed_at),
            change.staff_id,
            change.staff_name,
            change.label,
            change.user_id,
            None if change.user_id is None else names.get(change.user_id),
            change.description,
        ]
        for change in changes
    )
    return build_csv_file("grade-changes.csv", GRADE_CHANGE_HEADER, rows)


def _is_in_scope(submission: Submission, scope: AnswerScope) -> bool:
    return (
        (scope.start is None or scope.start <= submission.submitted_at)
        and (scope.end is None or submission.submitted_at < scope.end)
        and (scope.user_ids is None or submission.user_id in scope.user_ids)
    )


def _build_missed_item(
    assignment: Assignment, item: AssignmentItem, student_count: int, missed: Sequence[Submission]
) -> MissedItem:
    question = item.question
    top_wrong_answer = None
    if question and question.has_key:
        ((top_wrong_answer, _),) = count_responses(question, missed).most_common(1)
    options = {"assignment": assignment.number, "question": item.number}
    return MissedItem(
        source=assignment.label,
        text=question.text if question else format_item_title(item),
        student_count=student_count,
        wrong_count=len(missed),
        top_wrong_answer=top_wrong_answer,
        button=Button(f"{assignment.label}, Q{item.number}", "homework results", options),
    )


def _build_attempt_row(
    assignment: Assignment,
    submission: Submission,
    question_texts: Mapping[tuple[int, int, int], str],
    *,
    shows_marks: bool,
) -> list[object]:
    """Return the cells under `ATTEMPT_HEADER`, none of which has a key."""
    item = assignment.get_item(submission.item_number)
    if item.challenge:
        prompt = CHALLENGES[item.challenge].title
    elif item.question:
        prompt = item.question.text
    else:
        prompt = question_texts[assignment.number, submission.user_id, item.number]
    return [
        assignment.name,
        item.number,
        prompt,
        submission.attempt,
        submission.receipt,
        format_iso_utc(submission.submitted_at),
        submission.response,
        submission.explanation,
        _format_mark(item, submission, shows_marks=shows_marks),
        item.points,
        assignment.policy.get_late_penalty(submission.user_id, submission.submitted_at),
        submission.comment if shows_marks else "",
    ]


def _format_mark(item: AssignmentItem, submission: Submission, *, shows_marks: bool) -> float | str:
    if item.is_void:
        return "void"
    if not shows_marks:
        return "hidden until it closes"
    return "not yet marked" if submission.mark is None else submission.mark


HOOKS = Hooks(
    export_student_data=export_student_homework,
    export_archive=export_class_homework,
    summarize_activity=summarize_homework,
    build_report_sections=report_duplicate_examples,
    list_locked_questions=list_locked_homework_questions,
    list_missed_items=list_missed_homework_items,
)
