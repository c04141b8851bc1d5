"""A student's grades, and the notices of a gradebook export."""

from collections.abc import Mapping, Sequence

from vectutor.core.formatting import (
    format_count,
    format_grade,
    format_student_name,
    format_truncated_list,
)
from vectutor.core.reply import Block, Button, Heading, Reply
from vectutor.features.grades.models import GradebookColumn, GradeStatus
from vectutor.features.roster.models import Person, RosterEntry

MARKS_HIDDEN_MESSAGE = (
    "handed in; marks appear once it has closed for everyone, or staff release them"
)
ALWAYS_VISIBLE_STATUSES = (GradeStatus.MISSING, GradeStatus.EXCUSED, GradeStatus.NOT_DUE)


def render_student_grades(
    columns: Sequence[GradebookColumn], user_id: int, person: Person | None, *, needs_link: bool
) -> Reply:
    """Show the grades of `user_id`, who is linked to `person` unless that is None."""
    body: list[Block] = []
    footnotes = []
    results = []
    for column in columns:
        grade = format_student_grade(column, user_id)
        body += [Heading(column.name), grade]
        override = column.overrides.get(user_id)
        if override and override.comment and column.is_visible:
            body.append(f"Comment: {override.comment}")
        results.append({"work": column.name, "grade": grade})
    if columns:
        footnotes.append("Your instructor decides how much each counts.")
    else:
        body.append("Nothing has been graded yet.")
    if needs_link:
        body += ["", "Your grades reach the gradebook once you /link with your instructor's code."]
    buttons = []
    if any(column.policy for column in columns):
        buttons.append(Button("Open homework", "homework open"))
    title = f"Grades of {person.display_name}" if person else "Your grades"
    return Reply(title, body, footnotes, {"results": results}, buttons=buttons)


def format_student_grade(column: GradebookColumn, user_id: int) -> str:
    """Format a grade for the student who earned it, withholding a mark that is still hidden."""
    grade = column.get_grade(user_id)
    if not column.is_visible and grade not in ALWAYS_VISIBLE_STATUSES:
        return MARKS_HIDDEN_MESSAGE
    if isinstance(grade, GradeStatus):
        return str(grade)
    points = f"{format_grade(grade)} of {column.max_points}"
    return f"{points} so far" if column.can_submit(user_id) else points


def describe_open_work(columns: Sequence[GradebookColumn], names: Mapping[int, str]) -> list[str]:
    """List the columns that have closed except for students with an extension."""
    lines = []
    for column in columns:
        if not column.policy or not column.has_closed:
            continue
        user_ids = filter(column.can_submit, column.policy.extended_due_times)
        if student_names := [format_student_name(names, user_id) for user_id in user_ids]:
            lines.append(
                f"{column.label} is not final for students whose extension is running: "
                f"{format_truncated_list(student_names)}."
            )
    return lines


def describe_missing_grades(
    columns: Sequence[GradebookColumn], enrolled: Sequence[RosterEntry]
) -> list[str]:
    """List the columns that await marking and the students who have not linked."""
    lines = [
        f"{column.label} is not yet marked for {format_count(column.unmarked_count, 'student')}: "
        "/homework mark."
        for column in columns
        if column.unmarked_count
    ]
    if unlinked := [str(entry.person) for entry in enrolled if entry.user_id is None]:
        lines.append(f"Not linked to Discord ({len(unlinked):,}): {'; '.join(unlinked)}.")
    return lines


def describe_unmatched_accounts(names: Mapping[int, str]) -> str:
    """List the accounts in `names`, which have grades but no roster entry."""
    accounts = "; ".join(f"{name} ({user_id})" for user_id, name in names.items())
    return (
        f"Unmatched, with work but no place on the roster ({len(names):,}): {accounts}. "
        "/class link matches them."
    )
