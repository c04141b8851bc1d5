"""Commands that import the roster and show the result."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.options import Option, Upload
from vectutor.core.pending_uploads import get_stored_upload, store_upload
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.core.workers import run_in_worker
from vectutor.errors import FileFormatError, InvalidOptionError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.roster.import_views import (
    render_drop_confirmation,
    render_import,
    render_import_error,
    render_roster_page,
)
from vectutor.features.roster.models import ImportOptions
from vectutor.features.roster.options import list_enrolled_entries
from vectutor.features.roster.reader import read_roster
from vectutor.features.roster.repository import list_roster_entries, update_roster
from vectutor.formats.sheets import MAX_BYTES

ALWAYS_ALLOWED_DROP_COUNT = 2
MAX_UNCONFIRMED_DROP_COUNT = 9
MAX_UNCONFIRMED_DROP_SHARE = 0.25

AddOnlyOption = Annotated[bool, Option("Keep students who are not in this file")]
WorksheetOption = Annotated[str | None, Option("Read only this worksheet")]
ColumnsOption = Annotated[str | None, Option("Columns by letter or title: name=B, student id=A")]


@define_command("class roster", "Import the class list", access=Access.STAFF, queue=QueueName.FILES)
def import_roster(
    request: Request,
    file: Annotated[Upload, Option("A course system's export, or any CSV or xlsx with names")],
    *,
    add_only: AddOnlyOption = False,
    worksheet: WorksheetOption = None,
    columns: ColumnsOption = None,
    confirm: Annotated[bool, Option("Go ahead even if many students are dropped")] = False,
) -> Reply:
    """Merge the students in `file` into the roster."""
    token = store_upload(request.server_id, file.name, file.read_bytes(MAX_BYTES))
    options = ImportOptions(token, add_only, worksheet, columns)
    return _import_stored_file(request, options, confirmed_drop_count=None if confirm else 0)


@define_command(
    "class roster-import",
    "Import the class list again",
    access=Access.STAFF,
    queue=QueueName.FILES,
    hidden=True,
)
def repeat_import(
    request: Request,
    token: Annotated[str, Option("The stored file")],
    *,
    add_only: AddOnlyOption = False,
    worksheet: WorksheetOption = None,
    columns: ColumnsOption = None,
    drop_count: Annotated[int, Option("How many students may be dropped", minimum=0)] = 0,
) -> Reply:
    """Import the file stored under `token`, with the choice that a button adds."""
    options = ImportOptions(token, add_only, worksheet, columns)
    return replace(_import_stored_file(request, options, drop_count), edits_message=True)


@define_command("class roster-page", "Show the class list", access=Access.STAFF, hidden=True)
def show_roster_page(
    request: Request, page: Annotated[int | None, Option("The page", minimum=1)] = None
) -> Reply:
    """Show `page` in place of the previous page, or the first page in a new message."""
    reply = render_roster_page(list_enrolled_entries(request), page or 1)
    return replace(reply, edits_message=page is not None)


def _import_stored_file(
    request: Request, options: ImportOptions, confirmed_drop_count: int | None
) -> Reply:
    """Import the file, unless it drops many students and more than `confirmed_drop_count`."""
    upload = get_stored_upload(request.server_id, options.token)
    try:
        file = run_in_worker(
            partial(read_roster, upload.name, upload.fetch(), options.worksheet, options.columns)
        )
    except (FileFormatError, InvalidOptionError) as error:
        return render_import_error(error, options)

    with AuditLog.begin_transaction(request) as audit_log:
        connection = audit_log.connection
        enrolled_count = len(list_roster_entries(connection, request.server_id, enrolled=True))
        max_drop_count = None
        if confirmed_drop_count is not None:
            max_drop_count = max(confirmed_drop_count, _compute_drop_limit(enrolled_count))
        diff = update_roster(
            connection,
            request.server_id,
            file.people,
            drop_unlisted=not options.add_only,
            max_drop_count=max_drop_count,
        )
        if max_drop_count is not None and len(diff.dropped) > max_drop_count:
            return render_drop_confirmation(file, diff, enrolled_count, options)
        if enrolled_count and (diff.added or diff.dropped or diff.changed or diff.moved):
            audit_log.record_change(
                "Roster",
                f"imported: {len(diff.added):,} added, {len(diff.dropped):,} dropped, "
                f"{len(diff.changed) + len(diff.moved):,} changed",
            )
        enrolled = list_roster_entries(connection, request.server_id, enrolled=True)
    return render_import(file, diff, enrolled, options)


def _compute_drop_limit(enrolled_count: int) -> int:
    """Return how many of `enrolled_count` students an import may drop without confirmation."""
    limit = min(MAX_UNCONFIRMED_DROP_COUNT, int(enrolled_count * MAX_UNCONFIRMED_DROP_SHARE))
    return max(ALWAYS_ALLOWED_DROP_COUNT, limit)
