"""Serializes the query log as dictionary-encoded JSON columns for the HTML report."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from itertools import batched, count
from typing import Any

import orjson

from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.redaction import Redactor
from vectutor.features.review.repository import iter_report_batches
from vectutor.features.review.students import StudentDirectory, get_id

QUERY_COLUMN_TITLES = ("Command", "Asked", "Outcome", "Shown", "Model")
REDACTION_BATCH_SIZE = 200


class DictionaryEncodedColumn:
    """A column stored as its distinct values and one index per row, to keep a long log small."""

    def __init__(self) -> None:
        self._codes_by_value: dict[Any, int] = defaultdict(count().__next__)
        self._row_codes = array("I")

    def append_values(self, values: Iterable[Any]) -> None:
        """Append one row for each of `values`."""
        self._row_codes.extend(map(self._codes_by_value.__getitem__, values))

    def to_json(self, title: str, redact: Redactor) -> bytes:
        """Serialize for a script element, with `redact` applied to every value."""
        texts = (value or "" for value in self._codes_by_value)
        values = []
        # One call per batch is much faster than one call per value.
        for batch in batched(texts, REDACTION_BATCH_SIZE, strict=False):
            values += redact("\0".join(batch)).split("\0")
        content = orjson.dumps({"title": title, "values": values, "rows": self._row_codes.tolist()})
        return content.replace(b"<", rb"\u003c")  # so that no value can close the script element


def serialize_log_columns(
    request: Request, connection: Connection, query_filter: QueryFilter, students: StudentDirectory
) -> list[bytes]:
    """Return one JSON object per column. The roster's columns appear only if it has links."""
    settings = request.class_settings

    @cache
    def format_minute(epoch_minute: int) -> str:
        local_time = datetime.fromtimestamp(epoch_minute * 60, settings.zone).replace(tzinfo=None)
        return local_time.isoformat(" ", "minutes")

    student_getters = {"Student": cache(lambda user_id: students.get_person(user_id).display_name)}
    if students.linked_people:
        student_getters["ID"] = cache(lambda user_id: get_id(students.get_person(user_id)))
        student_getters["Section"] = cache(lambda user_id: students.get_person(user_id).section)
    titles = ["Time", *student_getters, *QUERY_COLUMN_TITLES]
    columns = {title: DictionaryEncodedColumn() for title in titles}
    for rows in iter_report_batches(connection, query_filter):
        request.progress("Reading the log", 0, 0)
        minutes, user_ids, *text_columns = zip(*rows, strict=True)
        student_columns = [map(getter, user_ids) for getter in student_getters.values()]
        batch_columns = [map(format_minute, minutes), *student_columns, *text_columns]
        for column, values in zip(columns.values(), batch_columns, strict=True):
            column.append_values(values)
    # Popping frees each column as soon as it is serialized.
    return [columns.pop(title).to_json(title, settings.word_filter) for title in titles]
