"""The gradebook as a plain table."""

from collections.abc import Mapping, Sequence

from vectutor.core.formatting import format_grade
from vectutor.features.grades.models import GradebookColumn
from vectutor.features.roster.export_table import ExportTable, build_identity_table
from vectutor.features.roster.models import RosterEntry


def build_roster_grade_table(
    entries: Sequence[RosterEntry], columns: Sequence[GradebookColumn]
) -> ExportTable:
    """Return a table with one row for each roster entry."""
    identities = build_identity_table([entry.person for entry in entries])
    header = [*identities.header, *map(_format_column_header, columns)]
    rows = [
        [*identity_cells, *_format_grade_cells(columns, entry.user_id)]
        for identity_cells, entry in zip(identities.rows, entries, strict=True)
    ]
    return ExportTable(header, rows, identities.id_column_indices)


def build_account_grade_table(
    names: Mapping[int, str], columns: Sequence[GradebookColumn]
) -> ExportTable:
    """Return a table with one row for each user id in `names`."""
    rows = [
        [name, str(user_id), *_format_grade_cells(columns, user_id)]
        for user_id, name in names.items()
    ]
    return ExportTable(["Name", "user_id", *map(_format_column_header, columns)], rows)


def _format_grade_cells(columns: Sequence[GradebookColumn], user_id: int | None) -> list[str]:
    return [format_grade(column.get_grade(user_id)) for column in columns]


def _format_column_header(column: GradebookColumn) -> str:
    return f"{column.name} (out of {column.max_points})"
