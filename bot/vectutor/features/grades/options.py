"""Completion and resolution of the option `work`, which names a gradebook column."""

import re
from collections.abc import Sequence

from vectutor.core.formatting import format_truncated_list, truncate_text
from vectutor.core.request import Request
from vectutor.errors import NotFoundError
from vectutor.features.grades.gradebook import load_gradebook
from vectutor.features.grades.models import GradebookColumn

WORK_LABEL_PATTERN = re.compile(
    r"(?:(?P<quiz>quiz)|homework|hw)? ?(?P<number>\d{1,9})(?::.*)?", re.IGNORECASE
)


def complete_work(request: Request, text: str) -> list[str]:
    """Return the column names that contain `text`, last column first."""
    with request.database.read() as connection:
        columns = load_gradebook(connection, request.server_id, request.now, request.user_id)
    names = [column.name for column in reversed(columns)]
    return [name for name in names if text.casefold() in name.casefold()]


def resolve_column(columns: Sequence[GradebookColumn], text: str) -> GradebookColumn:
    """Return the column that `text` names, such as `Quiz 2`, `hw1`, `1` or a unique title."""
    columns_by_label = {label: column for column in columns for label in column.source_labels}
    if match := WORK_LABEL_PATTERN.fullmatch(text):
        kind = "Quiz" if match["quiz"] else "Homework"
        label = f"{kind} {int(match['number'])}"
        if label in columns_by_label:
            return columns_by_label[label]
    title = text.casefold()
    matches = [column for column in columns if column.name.partition(": ")[2].casefold() == title]
    if len(matches) == 1:
        return matches[0]
    labels = format_truncated_list([column.label for column in columns]) or "nothing yet"
    raise NotFoundError(
        f"Work “{truncate_text(text, 60)}” is not in the gradebook, which has: {labels}."
    )
