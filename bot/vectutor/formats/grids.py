"""The cells of a worksheet or a CSV file before a header is chosen, and their size limits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from vectutor.errors import LimitExceededError
from vectutor.formats.text import remove_invisible_characters

MAX_ROWS = 50_000
MAX_COLUMNS = 1_000


class GridRow(NamedTuple):
    """A 1-based row number and the text of the row's cells."""

    number: int
    cells: list[str]


class CellPosition(NamedTuple):
    """A 1-based row number and a 0-based column index."""

    row_number: int
    column_index: int

    def __str__(self) -> str:
        return f"{format_column_letter(self.column_index)}{self.row_number}"


@dataclass
class Grid:
    """Non-blank rows, with the cells whose text may not be what the author typed."""

    rows: Iterable[GridRow]
    worksheet: str = ""
    is_hidden: bool = False
    hidden_row_numbers: list[int] = field(default_factory=list)
    date_cells: list[CellPosition] = field(default_factory=list)
    uncalculated_cells: list[CellPosition] = field(default_factory=list)


def clean_cell_text(text: str) -> str:
    """Strip `text`, remove invisible characters and replace no-break spaces."""
    return remove_invisible_characters(text).replace("\xa0", " ").strip()


def format_column_letter(index: int) -> str:
    """Return the letters that a spreadsheet shows for the 0-based column `index`."""
    quotient, remainder = divmod(index, 26)
    return (format_column_letter(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def validate_grid_size(file_name: str, row_count: int, column_count: int) -> None:
    """Raise `LimitExceededError` above `MAX_ROWS` or `MAX_COLUMNS`."""
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS:
        raise LimitExceededError(
            f"{file_name} has over {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Remove some."
        )
