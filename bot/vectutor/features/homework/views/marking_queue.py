"""The answers that a marker has reserved, with the buttons that mark them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from vectutor.core.formatting import (
    format_count,
    format_local_time,
    format_student_name,
    format_truncated_list,
    truncate_text,
)
from vectutor.core.reply import Block, Button, Choice, Heading, Menu, OptionValue, Reply
from vectutor.features.homework.answer_similarity import Wording, get_free_text
from vectutor.features.homework.marking_queue import MarkingBatch, MarkingQueue, QueuePosition
from vectutor.features.homework.models import AssignmentItem
from vectutor.features.homework.repository.reservations import RESERVATION_MINUTES
from vectutor.features.homework.submissions import Submission
from vectutor.features.homework.views.common import format_item_title, render_challenge_result
from vectutor.features.questions.views import render_question

MAX_LISTED_NAMES = 5
MAX_MARK_BUTTONS = 5
MAX_MODEL_ANSWER_LENGTH = 500  # leaves room for every answer in one message
MAX_COMMENT_BUTTONS = 4
MAX_COMMENT_LABEL_LENGTH = 60


def render_marking_queue(
    queue: MarkingQueue, position: QueuePosition, names: Mapping[int, str]
) -> Reply:
    """Show every wording in the batch at `position`, with buttons that mark them all."""
    batch = position.batch
    if not batch:
        return _render_empty_queue(queue, position.waiting_count)
    assignment = queue.assignment
    first = batch.wordings[0][0]
    item = assignment.get_item(first.item_number)
    answer_count = sum(map(len, batch.wordings))

    body = _render_task(item, first)
    if len(batch.wordings) == 1:
        body += ["", *_render_single_answer(first)]
        body += _describe_duplicate_examples(batch, names)
    else:
        for number, wording in enumerate(batch.wordings, 1):
            body += ["", *_render_numbered_answer(number, wording)]
    if answer_count == 1:
        submission_time = format_local_time(queue.request, first.submitted_at)
        summary = f"{format_student_name(names, first.user_id)}, {submission_time}."
    else:
        summary = f"One press marks all {answer_count:,} answers."
    options = {"receipt": first.receipt, "batch": batch.id, **queue.filter_options}
    return Reply(
        f"{assignment.label}, question {item.number}"
        + (f": {format_item_title(item)}" if item.challenge else ""),
        body,
        [
            summary,
            f"{position.waiting_count:,} to mark{_describe_filters(queue)}. Reserved for you for "
            f"{RESERVATION_MINUTES} minutes. Any late penalty is taken off for you.",
        ],
        {"waiting": position.waiting_count, "receipt": first.receipt, "answers": answer_count},
        assignment.model if item.challenge else None,
        buttons=_build_buttons(batch, item, options),
        menus=_build_exclusion_menus(batch, options),
        edits_message=True,
    )


def _render_task(item: AssignmentItem, submission: Submission) -> list[Block]:
    if submission.challenge_result:
        return [Heading(submission.challenge_result.review_prompt)]
    if not item.question:
        return []
    explanation = truncate_text(item.question.explanation, MAX_MODEL_ANSWER_LENGTH)
    return [*render_question(item.question), *[f"Model answer: {explanation}"] * bool(explanation)]


def _render_single_answer(submission: Submission) -> list[Block]:
    result = submission.challenge_result
    if not result:
        return [Heading("Answer"), submission.response]
    body = [Heading(result.example), *render_challenge_result(result)]
    if submission.explanation:
        body.append(f"Explanation: {submission.explanation}")
    return body


def _render_numbered_answer(number: int, wording: Wording) -> list[Block]:
    heading = f"Answer {number}"
    if len(wording) > 1:
        heading += f", from {len(wording):,} students"
    if result := wording[0].challenge_result:
        return [Heading(f"{heading}: {result.example}"), result.verdict, get_free_text(wording[0])]
    return [Heading(heading), get_free_text(wording[0])]


def _describe_duplicate_examples(batch: MarkingBatch, names: Mapping[int, str]) -> list[str]:
    first = batch.wordings[0][0]
    if not first.challenge_result:
        return []
    example_key = first.challenge_result.deduplication_key
    duplicate_names = [
        format_student_name(names, other.user_id)
        for other in batch.item_submissions
        if other.user_id != first.user_id
        and other.challenge_result
        and other.challenge_result.deduplication_key == example_key
    ]
    if not duplicate_names:
        return []
    return [f"Same example as: {format_truncated_list(duplicate_names, MAX_LISTED_NAMES)}."]


def _describe_filters(queue: MarkingQueue) -> str:
    question = f" in question {queue.item_number}" if queue.item_number else ""
    return question + (f" for {queue.section.name}" if queue.section else "")


def _render_empty_queue(queue: MarkingQueue, waiting_count: int) -> Reply:
    options: dict[str, OptionValue] = {"assignment": queue.assignment.number}
    buttons = [Button("Results", "homework results", options)]
    scope = f"{queue.assignment.name}{_describe_filters(queue)}"
    if waiting_count:
        title = "Your colleagues have the rest"
        message = (
            f"{scope}: {format_count(waiting_count, 'answer')} reserved by other markers. "
            f"A reservation expires after {RESERVATION_MINUTES} minutes."
        )
        buttons.insert(0, Button("Check again", "homework mark", options | queue.filter_options))
    else:
        title = "All marked"
        message = f"Nothing in {scope} is waiting for a mark."
    data = {"waiting": waiting_count}
    return Reply(title, [message], data=data, buttons=buttons, edits_message=True)


def _build_exclusion_menus(batch: MarkingBatch, options: dict[str, OptionValue]) -> list[Menu]:
    if len(batch.wordings) == 1:
        return []
    choices = [
        Choice(f"Answer {number}", first.receipt, truncate_text(get_free_text(first), 90))
        for number, (first, *_) in enumerate(batch.wordings, 1)
    ]
    placeholder = "Leave out any that differ"
    return [Menu(placeholder, "homework skip", "excluded", choices, options, len(choices) - 1)]


def _build_buttons(
    batch: MarkingBatch, item: AssignmentItem, options: dict[str, OptionValue]
) -> list[Button]:
    buttons = [
        Button(
            f"{mark:g} of {item.points}", "homework give", options | {"mark": mark}, (), "primary"
        )
        for mark in _list_mark_choices(item.points)
    ]
    for index, (mark, comment) in enumerate(_list_frequent_comments(batch.item_submissions)):
        label = truncate_text(f"{mark:g}: {' '.join(comment.split())}", MAX_COMMENT_LABEL_LENGTH)
        comment_options = {**options, "mark": mark, "comment": comment}
        buttons.append(Button(label, "homework give", comment_options, new_row=index == 0))
    return [
        *buttons,
        Button("Mark and comment", "homework give", options, ["mark", "comment"], new_row=True),
        Button("Skip", "homework skip", options),
    ]


def _list_mark_choices(max_points: float) -> list[float]:
    """Return evenly spaced marks from `max_points` to 0: whole numbers, if they fit one row."""
    step_count = MAX_MARK_BUTTONS - 1
    if max_points in range(2, MAX_MARK_BUTTONS):
        step_count = int(max_points)
    elif max_points < 2:
        step_count = 2
    marks = (round(max_points * step / step_count, 2) for step in range(step_count, -1, -1))
    return list(dict.fromkeys(marks))


def _list_frequent_comments(submissions: Sequence[Submission]) -> list[tuple[float, str]]:
    """Return the most used pairs of a mark and a comment."""
    counts = Counter(
        (submission.mark, submission.comment)
        for submission in submissions
        if submission.comment and submission.mark is not None
    )
    return [pair for pair, _ in counts.most_common(MAX_COMMENT_BUTTONS)]
