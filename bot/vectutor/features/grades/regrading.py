"""The command that corrects a homework key, or one student's mark on any work."""

from collections.abc import Mapping
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, format_grade, format_student_name
from vectutor.core.options import Option, UserId
from vectutor.core.reply import Block, Button, Heading, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.audit.models import Excusal, GradeOverride
from vectutor.features.audit.repository import (
    delete_grade_overrides,
    save_grade_override,
    set_excusal,
)
from vectutor.features.grades.gradebook import load_gradebook
from vectutor.features.grades.options import complete_work, resolve_column
from vectutor.features.homework.grading import Grader, RegradeEffect, require_keyed_question
from vectutor.features.homework.models import MAX_ITEMS
from vectutor.features.homework.options import CommentOption, resolve_assignment
from vectutor.features.homework.student_assignment import load_work_for_staff
from vectutor.features.questions.models import Question
from vectutor.features.questions.views import render_text
from vectutor.features.roster.repository import get_display_names


@define_command(
    "homework regrade",
    "Correct a question's key, or one student's mark on any work",
    access=Access.STAFF,
)
def regrade_work(
    request: Request,
    assignment: Annotated[str, Option("Such as Homework 1, or Quiz 3 for a total", complete_work)],
    question: Annotated[
        int | None,
        Option("The question's number (the total)", minimum=1, maximum=MAX_ITEMS, positional=True),
    ] = None,
    answer: Annotated[
        str | None, Option("The new key's text, with | between several, or 0.5 +- 0.1")
    ] = None,
    student: Annotated[UserId | None, Option("Whose mark to change")] = None,
    mark: Annotated[
        float | None, Option("Their points; a question's can lose a late penalty")
    ] = None,
    comment: CommentOption = None,
    accept: Annotated[str | None, Option("A typed answer to accept as well, for everyone")] = None,
    *,
    undo: Annotated[bool, Option("Take back the total that staff set")] = False,
    confirm: Annotated[bool, Option("Apply a new key without a preview")] = False,
) -> Reply:
    """Change the key of `question`, or set the `mark` of `student` on it or on the whole work."""
    if sum([bool(answer), bool(accept), mark is not None, undo]) == 1:
        if question and student is None and (answer or accept):
            return _change_key(request, assignment, question, answer, accept, is_confirmed=confirm)
        if question and student is not None and mark is not None:
            return _mark_item(request, assignment, question, student, mark, comment)
        if not question and student is not None and (undo or mark is not None):
            return _override_total(request, assignment, student, mark, comment)
    raise InvalidOptionError(
        "For a new key, give the options question and answer (or accept). For one mark, give "
        "student and mark, with question or, for their total, without it."
    )


def _change_key(
    request: Request,
    assignment_text: str,
    item_number: int,
    key_text: str | None,
    accepted_text: str | None,
    *,
    is_confirmed: bool,
) -> Reply:
    with Grader.begin_transaction(request) as grader:
        assignment = resolve_assignment(grader.connection, request, assignment_text)
        item = assignment.get_item(item_number)
        original = require_keyed_question(item)
        if accepted_text and original.options:
            raise InvalidOptionError(
                f"Question {item_number} has options, so give its whole key as the option answer."
            )
        if accepted_text:
            updated = original.accept_response(original.parse_response(accepted_text))
        else:
            updated = original.replace_key(str(key_text))
        effect = RegradeEffect.compute(grader.connection, assignment, item_number, updated)
        if is_confirmed:
            grader.update_answer_key(assignment, item, updated)
    title = f"{assignment.label}, question {item_number}"
    body = _describe_new_key(original, updated, effect)
    data = {"changed": effect.raised_count + effect.lowered_count, "applied": is_confirmed}
    if is_confirmed:
        return Reply(f"{title} is regraded", body, data=data, edits_message=True)
    options: Mapping[str, OptionValue] = {
        "assignment": assignment.number,
        "question": item_number,
        "answer": key_text,
        "accept": accepted_text,
        "confirm": True,
    }
    return Reply(
        f"{title}: regrade?",
        body,
        ["Nothing has changed yet. Press Regrade, or repeat the command with the option confirm."],
        data,
        buttons=[Button("Regrade", "homework regrade", options, style="danger")],
    )


def _describe_new_key(original: Question, updated: Question, effect: RegradeEffect) -> list[Block]:
    changed_count = effect.raised_count + effect.lowered_count
    body = [
        *render_text(original.text),
        "",
        f"Old key: {original.answer_key}",
        Heading(f"New key: {updated.answer_key}"),
        f"It changes {format_count(changed_count, 'mark')}: {effect.raised_count:,} up, "
        f"{effect.lowered_count:,} down.",
        f"Right by the new key: {effect.correct_count:,} of {effect.answer_count:,}.",
    ]
    if effect.manual_count:
        body.append(f"Unchanged: {format_count(effect.manual_count, 'mark')} that staff gave.")
    return body


def _mark_item(
    request: Request,
    assignment_text: str,
    item_number: int,
    user_id: int,
    mark: float,
    comment: str | None,
) -> Reply:
    with Grader.begin_transaction(request) as grader:
        connection = grader.connection
        assignment = resolve_assignment(connection, request, assignment_text)
        item = assignment.get_item(item_number)
        name = format_student_name(get_display_names(connection, request.server_id), user_id)
        work = load_work_for_staff(connection, request, assignment, user_id)
        if item_number not in work.submissions.latest:
            raise NotFoundError(
                f"{name} has not answered question {item_number}. Leave out the option question "
                "to set their total, or give them more time with /homework extend."
            )
        grader.set_marks(assignment, [work.submissions.latest[item_number]], mark, comment)
        work = load_work_for_staff(connection, request, assignment, user_id)
    total = format_grade(work.total_points)
    body = [f"{name} has {mark:g} of {item.points} for it, and {total} in all."]
    if work.override:
        body.append("Staff set that total, so it stays. The option undo takes it back.")
    return Reply(f"{assignment.label}, question {item_number} is regraded", body)


def _override_total(
    request: Request, work_text: str, user_id: int, mark: float | None, comment: str | None
) -> Reply:
    """Set the total of `user_id` to `mark`, or for None restore the computed one."""
    server_id = request.server_id
    with Grader.begin_transaction(request) as grader:
        connection = grader.connection
        name = format_student_name(get_display_names(connection, server_id), user_id)
        column = resolve_column(
            load_gradebook(connection, server_id, request.now, user_id), work_text
        )
        previous = format_grade(column.get_grade(user_id))
        deleted_count = delete_grade_overrides(connection, server_id, column.source_labels, user_id)
        if mark is None:
            if not deleted_count:
                raise NotFoundError(f"Staff have set no total for {name} in {column.label}.")
            change = f"total computed from answers again (was {previous})"
        else:
            if not 0 <= mark <= column.max_points:
                raise InvalidOptionError(
                    f"The mark for {column.label} must be from 0 to {column.max_points}, "
                    f"not {mark:g}."
                )
            override = GradeOverride(column.label, user_id, mark, comment or "")
            save_grade_override(connection, server_id, override)
            for label in column.source_labels:
                set_excusal(connection, server_id, Excusal(label, user_id), is_excused=False)
            change = f"total set to {mark:g} of {column.max_points} (was {previous})"
        grader.record_change(column.label, change, user_id)
    return Reply(column.name, [f"{name}: {change}."])
