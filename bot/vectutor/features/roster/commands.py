"""Commands that link roster entries to Discord accounts."""

from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.options import Option, UserId
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.roster.options import (
    complete_student,
    list_enrolled_entries,
    resolve_roster_entry,
)
from vectutor.features.roster.repository import (
    link_account,
    list_roster_entries,
    redeem_link_code,
)
from vectutor.features.roster.views import render_link_change, render_link_codes


@define_command("class codes", "Download the codes that students link with", access=Access.STAFF)
def export_link_codes(request: Request) -> Reply:
    """Export the link code of every enrolled student who has not linked."""
    enrolled = list_enrolled_entries(request)
    if not enrolled:
        raise NotFoundError("This class has no roster yet. Import one with /class roster.")
    return render_link_codes(enrolled)


@define_command(
    "class link", "Link a student on the roster to an account, or unlink", access=Access.STAFF
)
def link_student(
    request: Request,
    student: Annotated[str, Option("Their name or id on the roster", complete_student)],
    account: Annotated[
        UserId | None, Option("Their Discord account; without it they get a new code")
    ] = None,
) -> Reply:
    """Link the roster entry `student` to `account`, or unlink it if `account` is None."""
    with AuditLog.begin_transaction(request) as audit_log:
        entries = list_roster_entries(audit_log.connection, request.server_id, enrolled=True)
        previous = resolve_roster_entry(entries, student)
        updated = link_account(audit_log.connection, request.server_id, previous, account)
        # The log omits the student's name, so that erasing the roster entry erases the name.
        if previous.user_id not in (None, account):
            audit_log.record_change("Roster", "unlinked", previous.user_id)
        if account is not None:
            audit_log.record_change("Roster", "linked by staff", account)
    return render_link_change(previous, updated, entries)


@define_command("link", "Link your Discord account to the class list")
def link_caller(
    request: Request, code: Annotated[str, Option("The code from your instructor", max_length=40)]
) -> Reply:
    """Link the caller's account to the roster entry that has `code`."""
    with request.database.write() as connection:
        entry = redeem_link_code(connection, request.server_id, request.user_id, code, request.now)
    if not entry:
        raise InvalidOptionError(
            "That code is wrong or has been used. Check it against your instructor's message, "
            "or ask staff for a new one."
        )
    return Reply(
        f"You are linked as {entry.person.display_name}",
        ["Your quizzes and homework, past and future, now reach the gradebook."],
        ["If that is not your name, tell the staff."],
        buttons=[Button("My grades", "grades")],
    )
