"""Exports the query log as CSV."""

from collections.abc import Iterator, Sequence
from functools import cache

from vectutor.core.csv_export import build_csv_file
from vectutor.core.reply import File
from vectutor.core.request import Request
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.repository import iter_query_rows
from vectutor.features.review.students import ROSTER_FIELDS, StudentDirectory

VERBATIM_COLUMNS = (
    "server_id",
    "channel_id",
    "command",
    "text",
    "options",
    "model",
    "outcome",
    "shown",
)
ROWS_PER_PROGRESS_UPDATE = 2000


def build_queries_csv(request: Request, query_filter: QueryFilter) -> File:
    """Return the matching queries, oldest first, with times in the class's time zone."""
    header = ["time", "user_id", "name", *VERBATIM_COLUMNS, *ROSTER_FIELDS]
    return build_csv_file("queries.csv", header, _iter_csv_rows(request, query_filter))


def _iter_csv_rows(request: Request, query_filter: QueryFilter) -> Iterator[Sequence[object]]:
    zone = request.class_settings.zone
    with request.database.read() as connection:
        students = StudentDirectory.from_database(connection, request.server_id)
        get_roster_fields = cache(students.serialize_roster_fields)
        rows = iter_query_rows(connection, query_filter, ["at", "user_id", *VERBATIM_COLUMNS])
        for index, (logged_at, user_id, *values) in enumerate(rows):
            if index % ROWS_PER_PROGRESS_UPDATE == 0:
                request.progress("Exporting", index, 0)
            local_time = logged_at.astimezone(zone).isoformat(" ", "seconds")
            name = students.discord_names.get(user_id)
            yield [local_time, user_id, name, *values, *get_roster_fields(user_id).values()]
