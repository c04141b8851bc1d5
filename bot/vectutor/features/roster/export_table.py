"""Tables of students, exported as CSV with their ids intact."""

from collections import UserString
from collections.abc import Sequence
from dataclasses import dataclass, field

from vectutor.core.csv_export import build_csv_file
from vectutor.core.reply import File
from vectutor.features.roster.models import ID_HEADERS, Person

ID_FIELD_ORDER = ("student_id", "canvas_id", "login", "email")


@dataclass(frozen=True)
class ExportTable:
    """The cells of a CSV export, with notices for the reply that carries it."""

    header: list[str]
    rows: list[list[str]]
    id_column_indices: Sequence[int] = ()
    """The columns that another system must read back unchanged."""
    notices: list[str] = field(default_factory=list)


def build_identity_table(people: Sequence[Person]) -> ExportTable:
    """Return a table of names, plus each id or section column that any of `people` has."""
    records = [person.to_row() for person in people]
    id_fields = [name for name in ID_FIELD_ORDER if any(record[name] for record in records)]
    titles = {"name": "Name"} | {name: ID_HEADERS[name] for name in id_fields}
    if any(person.section for person in people):
        titles["section"] = "Section"
    rows = [[record[name] for name in titles] for record in records]
    return ExportTable(list(titles.values()), rows, range(1, len(id_fields) + 1))


def build_export_file(file_name: str, table: ExportTable) -> File:
    """Serialize `table` as CSV, leaving alphanumeric ids of any length unescaped."""

    def wrap_id(index: int, cell: str) -> object:
        # `build_csv_file` prefixes a long number with an apostrophe only if it is a `str`.
        return UserString(cell) if index in table.id_column_indices and cell.isalnum() else cell

    rows = ([wrap_id(index, cell) for index, cell in enumerate(row)] for row in table.rows)
    return build_csv_file(file_name, table.header, rows)
