"""Commands for the marking queue."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count
from vectutor.core.options import Option
from vectutor.core.reply import VALUE_SEPARATOR, Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import NotFoundError
from vectutor.features.homework.answer_similarity import get_wording_key
from vectutor.features.homework.grading import Grader
from vectutor.features.homework.marking_queue import MarkingQueue
from vectutor.features.homework.options import (
    CommentOption,
    OptionalAssignmentOption,
    OptionalQuestionNumberOption,
    resolve_assignment,
)
from vectutor.features.homework.repository.assignments import load_assignment
from vectutor.features.homework.repository.reservations import (
    list_batch_submissions,
    list_waiting_submissions,
    record_skips,
    reserve_submissions,
)
from vectutor.features.homework.repository.submissions import IS_LAST_ATTEMPT, list_attempts
from vectutor.features.homework.submissions import Submission
from vectutor.features.homework.views.marking_queue import render_marking_queue
from vectutor.features.roster.options import SectionOption, resolve_section
from vectutor.features.roster.repository import get_display_names

ReceiptOption = Annotated[str, Option("The answer's receipt", max_length=20)]
BatchOption = Annotated[str | None, Option("The answers that were shown with it", max_length=20)]


@define_command("homework mark", "Mark the answers that need a person", access=Access.STAFF)
def show_marking_queue(
    request: Request,
    assignment: OptionalAssignmentOption = None,
    question: OptionalQuestionNumberOption = None,
    section: SectionOption = None,
) -> Reply:
    """Reserve the next answers, by default in the earliest assignment that has unmarked ones."""
    with request.database.read() as connection:
        scope = resolve_section(connection, request.server_id, section) if section else None
        if not assignment:
            assignment_numbers = (
                str(row.assignment_number)
                for row in list_waiting_submissions(connection, server_id=request.server_id)
                if question in (None, row.item_number)
                and (not scope or row.user_id in scope.user_ids)
            )
            assignment = next(assignment_numbers, None)
        homework = resolve_assignment(connection, request, assignment)
    item_number = homework.get_item(question).number if question else None
    return _show_next_batch(MarkingQueue(request, homework, item_number, scope))


@define_command("homework skip", "Leave this answer for later", access=Access.STAFF, hidden=True)
def skip_submissions(
    request: Request,
    receipt: ReceiptOption,
    batch: BatchOption = None,
    question: OptionalQuestionNumberOption = None,
    section: SectionOption = None,
    excluded: Annotated[str | None, Option("The receipts of the only wordings to skip")] = None,
) -> Reply:
    """Move `batch`, or only its `excluded` wordings, to the end of the caller's queue."""
    with request.database.write() as connection:
        submission, members = _load_batch(connection, request.server_id, receipt, batch)
        queue = _load_queue(connection, request, submission, question, section)
        excluded_receipts = (excluded or "").split(VALUE_SEPARATOR)
        excluded_keys = {
            get_wording_key(member) for member in members if member.receipt in excluded_receipts
        }
        skipped_receipts = {
            member.receipt
            for member in members
            if not excluded or get_wording_key(member) in excluded_keys
        }
        batch = batch or reserve_submissions(connection, request.user_id, members, request.now)
        record_skips(connection, request.server_id, batch, skipped_receipts)
    return _show_next_batch(queue, {member.receipt for member in members} - skipped_receipts)


@define_command("homework give", "Mark and comment", access=Access.STAFF, hidden=True)
def mark_submissions(
    request: Request,
    receipt: ReceiptOption,
    mark: Annotated[float, Option("Points, before any late penalty", minimum=0)],
    comment: CommentOption = None,
    batch: BatchOption = None,
    question: OptionalQuestionNumberOption = None,
    section: SectionOption = None,
    *,
    correcting: Annotated[bool, Option("Whether to replace another marker's mark")] = False,
    # Buttons in existing messages store this option's name.
    twins: Annotated[bool, Option("Whether identical answers that wait get it too")] = False,
) -> Reply:
    """Mark `batch`, or else the submission with `receipt`, and reserve the next answers."""
    with Grader.begin_transaction(request) as grader:
        connection = grader.connection
        submission, members = _load_batch(connection, request.server_id, receipt, batch)
        queue = _load_queue(connection, request, submission, question, section)
        if twins:
            members += _list_identical_submissions(connection, submission)
        targets = [
            member
            for member in members
            if correcting or member.marked_by in (None, request.user_id)
        ]
        if targets:
            grader.set_marks(queue.assignment, targets, mark, comment)
    reply = _show_next_batch(queue)

    options: dict[str, OptionValue] = {"receipt": receipt, "batch": batch, **queue.filter_options}
    notices = [_describe_marks(targets, mark, comment)] if targets else []
    buttons = [Button("Change the last mark", "homework give", options, ["mark", "comment"])]
    if conflict_count := len(members) - len(targets):
        notices.append(
            f"A colleague had already marked {format_count(conflict_count, 'answer')}, "
            "and that mark stands unless you use yours."
        )
        options = options | {"mark": mark, "comment": comment, "correcting": True}
        buttons.append(Button("Use my last mark", "homework give", options))
    return replace(
        reply, footnotes=[*notices, *reply.footnotes], buttons=[*reply.buttons, *buttons]
    )


def _describe_marks(targets: Sequence[Submission], mark: float, comment: str | None) -> str:
    subject = "answer" if len(targets) == 1 else f"{len(targets):,} answers"
    return f"The last {subject} got {mark:g}" + (" and your comment." if comment else ".")


def _show_next_batch(queue: MarkingQueue, preferred_receipts: Collection[str] = ()) -> Reply:
    position = queue.reserve_next_batch(preferred_receipts)
    with queue.request.database.read() as connection:
        names = get_display_names(connection, queue.request.server_id)
    return render_marking_queue(queue, position, names)


def _load_queue(
    connection: Connection,
    request: Request,
    submission: Submission,
    item_number: int | None,
    section_name: str | None,
) -> MarkingQueue:
    assignment = load_assignment(connection, request.server_id, submission.assignment_number)
    section = resolve_section(connection, request.server_id, section_name) if section_name else None
    return MarkingQueue(request, assignment, item_number, section)


def _load_batch(
    connection: Connection, server_id: int, receipt: str, batch: str | None
) -> tuple[Submission, list[Submission]]:
    """Return the submission with `receipt`, and all those of `batch`, which default to it alone."""
    submissions = list_attempts(connection, server_id=server_id, receipt=receipt)
    if not submissions:
        raise NotFoundError(
            f"The answer with receipt {receipt} has been deleted. Continue with /homework mark."
        )
    members = list_batch_submissions(connection, server_id, batch) if batch else []
    return submissions[0], members or submissions


def _list_identical_submissions(connection: Connection, submission: Submission) -> list[Submission]:
    unmarked = list_attempts(
        connection,
        IS_LAST_ATTEMPT,
        server_id=submission.server_id,
        assignment=submission.assignment_number,
        number=submission.item_number,
        mark=None,
    )
    return [other for other in unmarked if other != submission and other.has_same_text(submission)]
