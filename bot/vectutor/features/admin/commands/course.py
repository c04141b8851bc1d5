"""/class export and /class import."""

from functools import partial
from typing import Annotated
from zoneinfo import ZoneInfo

import orjson

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.formatting import format_truncated_list
from vectutor.core.options import Option, Upload
from vectutor.core.reply import File, Reply
from vectutor.core.request import Request
from vectutor.core.workers import run_in_worker
from vectutor.errors import InvalidStateError
from vectutor.features.admin.course_file import parse_course, serialize_course
from vectutor.features.admin.course_import import describe_contents, import_course, list_conflicts
from vectutor.formats.dates import START_OF_DAY, format_datetime, parse_datetime
from vectutor.formats.text import list_encoding_notices

KEEP_DATES = "unchanged"
MAX_LISTED_ASSIGNMENTS = 15


@define_command(
    "class export",
    "Download the packs, notes, homework and settings, for another term",
    access=Access.STAFF,
    queue=QueueName.FILES,
)
def export_course_file(request: Request) -> Reply:
    """Reply with the class's course file."""
    course = serialize_course(request)
    counts = {key: len(course[key]) for key in ("packs", "notes", "assignments")}
    return Reply(
        "Course file",
        [
            f"It holds {describe_contents(*counts.values())}, and no student data.",
            "It includes the answer keys, so keep it from students. Load it with /class import.",
        ],
        data=counts,
        files=[File("course.json", orjson.dumps(course), writes_to_stdout=True)],
    )


@define_command(
    "class import",
    "Load a course file, with its due dates moved to a new start",
    access=Access.MANAGER,
    queue=QueueName.FILES,
)
def import_course_file(
    request: Request,
    file: Annotated[Upload, Option("The file from /class export")],
    start: Annotated[
        str | None, Option("The day that the first homework opens, such as 6 Sep", max_length=60)
    ] = None,
    *,
    replace: Annotated[bool, Option("Overwrite packs and notes of the same name")] = False,
) -> Reply:
    """Import `file`, or change nothing. Without `start`, dates stay and must not have passed."""
    content = file.read_bytes()
    course = run_in_worker(partial(parse_course, file.name, content))
    zone = ZoneInfo(course.settings.time_zone)
    keeps_dates = (start or "").casefold() == KEEP_DATES
    start_date = None
    if start and not keeps_dates:
        start_date = parse_datetime(start, request.now, zone, START_OF_DAY).astimezone(zone).date()
    if not replace and (conflicts := list_conflicts(request, course)):
        raise InvalidStateError(
            f"Nothing was imported: this class has another version of "
            f"{format_truncated_list(conflicts)}. Set the option replace to overwrite."
        )
    assignments, notices = import_course(request, course, start_date, allows_past_due=keeps_dates)
    counts = {
        "packs": len(course.packs),
        "notes": len(course.notes),
        "assignments": len(assignments),
    }
    schedule = [
        f"• {assignment.name}: opens {format_datetime(assignment.policy.opens_at, zone)}, "
        f"due {format_datetime(assignment.policy.due_at, zone)}"
        for assignment in assignments[:MAX_LISTED_ASSIGNMENTS]
    ]
    if len(assignments) > len(schedule):
        schedule.append(f"…and {len(assignments) - len(schedule)} more.")
    return Reply(
        "Course imported",
        [
            f"Loaded {describe_contents(*counts.values())}. The time zone is {zone}.",
            *schedule,
            *notices,
            *list_encoding_notices(file.name, content),
        ],
        footnotes=["Staff roles, public channels and the roster are not part of a course file."],
        data=counts,
    )
