"""Homework as a student sees it. `StudentAssignment` decides whether marks and keys appear."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vectutor.core.formatting import format_count, format_grade, format_local_time
from vectutor.core.reply import Block, Button, Heading, Reply
from vectutor.core.request import Request
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.student_assignment import (
    SUBMITTED_STATUS,
    UNANSWERED_STATUS,
    StudentAssignment,
)
from vectutor.features.homework.submissions import Submission
from vectutor.features.homework.views.common import (
    describe_policy,
    format_item_title,
    format_points,
    render_challenge_result,
)
from vectutor.features.questions.views import (
    build_answer_buttons,
    format_further_reading,
    format_option,
    render_answer_form,
    render_question,
    render_solution,
)

MARKS_HIDDEN_MESSAGE = "Marks appear once it has closed for everyone, or staff release them."
STAFF_TRIAL_MESSAGE = "Answers by staff are not counted, unless they are linked to the roster."
SUPERSEDED_MESSAGE = "You sent this answer last, so it counts, and not the one that just arrived."
AUTOSAVE_MESSAGE = "Each answer is handed in as you give it, so you can stop and come back."
MAX_LISTED_ASSIGNMENTS = 25
MAX_QUESTION_BUTTONS = 20
MAX_TITLED_ITEMS = 30


def render_assignment_list(request: Request, assignments: Sequence[Assignment]) -> Reply:
    """List `assignments`, latest first, with a button to open each."""
    body: list[Block] = []
    buttons = []
    for assignment in reversed(assignments[-MAX_LISTED_ASSIGNMENTS:]):
        is_open = request.now <= assignment.policy.get_close_time(request.user_id)
        due_time = format_local_time(request, assignment.policy.get_due_time(request.user_id))
        body += [Heading(assignment.name), f"Due {due_time}" if is_open else "Closed"]
        button = Button(assignment.label, "homework open", {"assignment": assignment.number})
        buttons.append(replace(button, style="primary") if is_open else button)
    results = [
        {"assignment": assignment.number, "title": assignment.title} for assignment in assignments
    ]
    return Reply("Homework", body, data={"results": results}, buttons=buttons)


def render_overview(work: StudentAssignment) -> Reply:
    """Show an assignment's deadline and rules, and the status of each item."""
    items = work.assignment.items
    policy = work.assignment.policy
    user_id = work.submissions.user_id
    due_at = policy.get_due_time(user_id)
    due_line = f"Due {format_local_time(work.request, due_at)}"
    if due_at > policy.due_at:
        due_line += " (your extension)"
    rejection_reason = policy.get_rejection_reason(user_id, attempts_used=0, now=work.request.now)
    body: list[Block] = [
        due_line,
        rejection_reason or describe_policy(policy),
        "",
        Heading(format_progress(work)),
        *(_format_item_line(work, item) for item in items),
    ]

    # Discord limits the buttons in a message, so a long assignment gets one every `step` items.
    step = math.ceil(len(items) / MAX_QUESTION_BUTTONS)
    buttons = [_build_open_button(work, str(item.number), item.number) for item in items[::step]]
    unanswered_items = work.submissions.unanswered_items
    if unanswered_items and not rejection_reason:
        label = "Continue" if work.submissions.latest else "Start"
        start_button = _build_open_button(work, label, unanswered_items[0].number)
        buttons = [replace(start_button, style="primary"), *_start_new_row(buttons)]

    footnotes = []
    if not rejection_reason:
        footnotes.append(AUTOSAVE_MESSAGE)
    if not work.shows_total:
        footnotes.append(MARKS_HIDDEN_MESSAGE)
    elif work.override and work.override.comment:
        body += ["", f"Comment: {work.override.comment}"]
    results = [{"question": item.number, "status": work.get_item_status(item)} for item in items]
    return _build_reply(work, work.assignment.name, body, footnotes, buttons, results=results)


def format_progress(work: StudentAssignment) -> str:
    """Count the submitted items, and add the total points if marks are visible."""
    submissions = work.submissions
    item_count = len(work.assignment.counted_items)
    progress = f"{len(submissions.counted_submissions)} of {item_count} handed in"
    if not work.shows_total or not (submissions.latest or work.override):
        return progress
    progress += f": {format_grade(work.total_points)} of {work.assignment.max_points} points"
    if work.override:
        progress += ", set by staff"
    elif submissions.unmarked_submissions:
        progress += f", with {len(submissions.unmarked_submissions)} not yet marked"
    return progress


def render_item(work: StudentAssignment, item: AssignmentItem) -> Reply:
    """Show `item` with the student's last answer, and buttons to answer it if they still can."""
    assignment = work.assignment
    options = {"assignment": assignment.number, "question": item.number}
    question = work.questions.get(item.number)
    if question:
        body = render_question(question)
        article = question.article
        buttons = build_answer_buttons(question, "homework answer", options, returns_form=True)
    else:
        challenge = CHALLENGES[str(item.challenge)]
        body = [Heading(challenge.title), challenge.task]
        article = challenge.article
        buttons = [Button("Check my example", "homework find", options, style="primary")]
    if submission := work.submissions.latest.get(item.number):
        body += ["", *render_submission(work, submission)]
    if question and work.shows_keys:
        body += ["", *render_solution(question)]

    if rejection_reason := work.submissions.get_rejection_reason(item, work.request.now):
        footnotes = [rejection_reason]
        buttons = []
    else:
        footnotes = _describe_item_rules(work, item)
        body += render_late_warning(work, item)
    if item.challenge or work.shows_keys:
        footnotes += format_further_reading(article)
    buttons += _start_new_row(_build_navigation_buttons(work, item))
    title = f"{assignment.label}, question {item.number} of {len(assignment.items)}"
    return _build_reply(work, title, body, footnotes, buttons)


def render_item_form(work: StudentAssignment, item: AssignmentItem) -> Reply:
    """Return a form that shows `item`. An open question's has the last answer, for editing."""
    question = work.get_question(item)
    options = {"assignment": work.assignment.number, "question": item.number}
    title = f"{work.assignment.label}, question {item.number}"
    reply = render_answer_form(title, question, "homework answer", options)
    submission = work.submissions.latest.get(item.number)
    if not (reply.form and submission and question.is_open):
        return reply
    fields = [replace(field, value=submission.response) for field in reply.form.fields]
    return replace(reply, form=replace(reply.form, fields=fields))


def render_receipt(work: StudentAssignment, submission: Submission) -> Reply:
    """Confirm `submission`, which `work` must already include, and offer the next item."""
    item_number = submission.item_number
    progress = f"{format_progress(work)}."
    buttons = []
    if unanswered_numbers := [item.number for item in work.submissions.unanswered_items]:
        later_numbers = [number for number in unanswered_numbers if number > item_number]
        next_number = min(later_numbers or unanswered_numbers)
        next_button = _build_open_button(work, "Next question", next_number)
        buttons.append(replace(next_button, style="primary"))
    else:
        progress += " That is everything."
    buttons.append(_build_open_button(work, "Back to it", item_number))
    buttons.append(_build_open_button(work, "Overview"))
    footnotes = [_format_remaining_attempts(work, item_number)]
    if submission.last_sent_at > work.request.sent_at:
        footnotes.append(SUPERSEDED_MESSAGE)
    if not work.can_show_mark(submission):
        footnotes.append(MARKS_HIDDEN_MESSAGE)
    if submission.is_by_staff:
        footnotes.append(STAFF_TRIAL_MESSAGE)
    title = f"Handed in: {work.assignment.label}, question {item_number}"
    body = [*render_submission(work, submission), "", progress]
    return _build_reply(work, title, body, footnotes, buttons, receipt=submission.receipt)


def render_submission(work: StudentAssignment, submission: Submission) -> list[Block]:
    """Show an answer and its receipt, and its mark and comment if marks are visible."""
    question = work.questions.get(submission.item_number)
    response = format_option(question, submission.response) if question else submission.response
    body: list[Block]
    if submission.challenge_result:
        body = [Heading(response), *render_challenge_result(submission.challenge_result)]
    else:
        body = [f"Answered: {response}"]
    if submission.explanation:
        body.append(f"Explanation: {submission.explanation}")
    submission_time = format_local_time(work.request, submission.submitted_at)
    body.append(f"Receipt {submission.receipt}, {submission_time}")
    if work.can_show_mark(submission) or work.submissions.get_late_penalty(submission):
        status = work.get_item_status(work.assignment.get_item(submission.item_number))
        body.append(Heading(status.capitalize()))
    if work.can_show_mark(submission) and submission.comment:
        body.append(f"Comment: {submission.comment}")
    return body


def render_late_warning(work: StudentAssignment, item: AssignmentItem) -> list[Block]:
    """Warn if an answer to `item` would now incur a late penalty."""
    penalty = work.assignment.policy.get_late_penalty(work.submissions.user_id, work.request.now)
    if not penalty:
        return []
    warning = f"An answer now is late: it loses {penalty}%"
    if item.number in work.submissions.latest:
        warning += ", and replaces your earlier one"
    return ["", Heading(f"{warning}.")]


def _describe_item_rules(work: StudentAssignment, item: AssignmentItem) -> list[str]:
    points = format_points(item.points)
    lines = [f"{points}. {_format_remaining_attempts(work, item.number)}"]
    if not item.question:
        hint = "Open book: use the bot."
        if work.assignment.model != work.request.class_settings.model:
            hint += f" Give its commands model:{work.assignment.model}."
        lines.append(hint)
    return lines


def _format_item_line(work: StudentAssignment, item: AssignmentItem) -> str:
    # A neutral symbol, because a check mark would suggest that the answer is correct.
    symbol = "●" if item.number in work.submissions.latest else "○"
    line = f"{symbol} {item.number}"
    if len(work.assignment.items) <= MAX_TITLED_ITEMS:
        line += f" {format_item_title(item)}"
    status = work.get_item_status(item)
    if status not in (UNANSWERED_STATUS, SUBMITTED_STATUS):
        line += f" ({status})"
    return line


def _format_remaining_attempts(work: StudentAssignment, item_number: int) -> str:
    attempts_used = work.submissions.get_attempt_count(item_number)
    remaining_count = max(work.assignment.policy.max_attempts - attempts_used, 0)
    return f"{format_count(remaining_count, 'attempt')} left."


def _build_navigation_buttons(work: StudentAssignment, item: AssignmentItem) -> list[Button]:
    buttons = []
    if item.number > 1:
        buttons.append(_build_open_button(work, "Previous", item.number - 1))
    if item.number < len(work.assignment.items):
        buttons.append(_build_open_button(work, "Next", item.number + 1))
    return [*buttons, _build_open_button(work, "Overview")]


def _build_open_button(
    work: StudentAssignment, label: str, item_number: int | None = None
) -> Button:
    """Return a button that opens the item `item_number`, or the overview for None."""
    options = {"assignment": work.assignment.number, "question": item_number}
    return Button(label, "homework open", options)


def _start_new_row(buttons: Sequence[Button]) -> list[Button]:
    return [replace(buttons[0], new_row=True), *buttons[1:]]


def _build_reply(
    work: StudentAssignment,
    title: str,
    body: Sequence[Block],
    footnotes: Sequence[str],
    buttons: Sequence[Button],
    **data: object,
) -> Reply:
    model = work.assignment.model
    return Reply(title, body, footnotes, data, model, buttons=buttons, edits_message=True)
