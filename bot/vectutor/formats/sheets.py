"""Parsing of users' tables: CSV with any common delimiter, and Excel workbooks."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.formats.containers import MEGABYTE, OLE_SIGNATURE, ZIP_SIGNATURE
from vectutor.formats.grids import MAX_ROWS as MAX_ROWS
from vectutor.formats.grids import (
    CellPosition,
    Grid,
    GridRow,
    format_column_letter,
    validate_grid_size,
)
from vectutor.formats.grids import clean_cell_text as clean_cell_text
from vectutor.formats.headers import ColumnPatterns as ColumnPatterns
from vectutor.formats.headers import HeaderMatcher
from vectutor.formats.headers import normalize_column_title as normalize_column_title
from vectutor.formats.text import collapse_whitespace, decode_text, list_encoding_notices

MAX_BYTES = 10 * MEGABYTE
MAX_CELLS = 5_000_000
MAX_HEADER_ROW = 50
MAX_LISTED_ITEMS = 12
MAX_LISTED_ITEM_LENGTH = 60
DELIMITERS = ",;\t|"
DELIMITER_HINT_PATTERN = re.compile(r'"?sep=([^"\r\n])"?\W*?(\r\n?|\n)', re.IGNORECASE)
END_SENTINEL = "\uffff"
"""Appended as the last line of a CSV file. It ends up in a cell only after an unclosed quote."""
UNSUPPORTED_SIGNATURES = {
    re.escape(OLE_SIGNATURE): "an old or password-protected Office file",
    re.escape(ZIP_SIGNATURE): "damaged, or an archive or document other than an Excel workbook",
    rb"%PDF": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|meta|\?xml)\b": "a web page or XML",
}


class AmbiguousWorksheetError(FileFormatError):
    """Any of `worksheets` could be the table to read."""

    def __init__(self, message: str, worksheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.worksheets = worksheets


@dataclass(frozen=True)
class SheetRow:
    """A data row, whose cells can be looked up by column name."""

    number: int
    """The 1-based row number that a spreadsheet program shows."""
    cells: tuple[str, ...]
    """One cell for each cell of the header."""
    column_indices: Mapping[str, int]

    def __getitem__(self, column: str) -> str:
        """Return the cell in `column`, or an empty string if the file has no such column."""
        return self.cells[self.column_indices[column]] if column in self.column_indices else ""


@dataclass(frozen=True)
class Sheet:
    """A header and the non-blank rows below it."""

    header: tuple[str, ...]
    column_indices: Mapping[str, int]
    """The index of each named column that the file has."""
    rows: tuple[SheetRow, ...]
    worksheet: str = ""
    location: str = ""
    """The file's name, and the worksheet's if there are several, for error messages."""
    ambiguous_columns: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The indices of each column that several titles match. The first is in `column_indices`."""
    title_row_numbers: Sequence[int] = ()
    hidden_row_numbers: Sequence[int] = ()
    date_cells: Sequence[CellPosition] = ()
    uncalculated_cells: Sequence[CellPosition] = ()

    def format_column(self, index: int) -> str:
        """Return the title and letter of the column at `index`, such as `Email (C)`."""
        title = collapse_whitespace(self.header[index]) or "untitled"
        return f"{title} ({format_column_letter(index)})"

    def describe(self, extra_indices: Iterable[int] = ()) -> list[str]:
        """List what was read and left out. `extra_indices` are read besides `column_indices`."""
        read_indices = {*self.column_indices.values(), *extra_indices}
        unread_indices = [
            index
            for index in range(len(self.header))
            if index not in read_indices and any(row.cells[index] for row in self.rows)
        ]
        date_cells = [cell for cell in self.date_cells if cell.column_index in read_indices]
        items_by_label: dict[str, Iterable[object]] = {
            "Columns read": map(self.format_column, sorted(read_indices)),
            "Columns left out": map(self.format_column, unread_indices),
            "Rows above the header, left out": self.title_row_numbers,
            "Hidden rows, left out": self.hidden_row_numbers,
            "Cells that Excel stores as dates, read as shown": date_cells,
            "Formulas with no saved result, read as empty": self.uncalculated_cells,
        }
        lists = {label: format_items(items) for label, items in items_by_label.items()}
        return [f"{label}: {text}." for label, text in lists.items() if text]


@dataclass(frozen=True)
class SheetFile:
    """The tables of one file, with notices about its encoding and its unread worksheets."""

    sheets: Sequence[Sheet]
    notices: Sequence[str]

    def describe(self, extra_indices: Callable[[Sheet], Iterable[int]] | None = None) -> list[str]:
        """List the worksheets, columns and rows that were read and left out."""
        worksheets = format_items(
            f"“{sheet.worksheet}” ({len(sheet.rows):,} row{'s' * (len(sheet.rows) != 1)})"
            for sheet in self.sheets
            if sheet.worksheet
        )
        worksheets_by_line: dict[str, list[str]] = {}
        for sheet in self.sheets:
            for line in sheet.describe(extra_indices(sheet) if extra_indices else ()):
                worksheets_by_line.setdefault(line, []).append(sheet.worksheet)
        lines = [
            line if len(titles) == len(self.sheets) else f"{format_items(titles)}: {line}"
            for line, titles in worksheets_by_line.items()
        ]
        return [*([f"Worksheets read: {worksheets}."] if worksheets else []), *self.notices, *lines]


class _HeaderCandidate(NamedTuple):
    grid: Grid
    row: GridRow
    matches: dict[str, list[int]]
    preceding_rows: list[GridRow]
    following_rows: Iterable[GridRow]


def format_items(items: Iterable[object]) -> str:
    """Join the first `MAX_LISTED_ITEMS` items, followed by a count of the rest."""
    texts = [str(item) for item in items]
    parts = [
        text if len(text) <= MAX_LISTED_ITEM_LENGTH else f"{text[:MAX_LISTED_ITEM_LENGTH]}…"
        for text in texts[:MAX_LISTED_ITEMS]
    ]
    if len(texts) > len(parts):
        parts.append(f"and {len(texts) - len(parts):,} more")
    return ", ".join(parts)


def is_workbook(content: bytes) -> bool:
    """Return whether `content` is an .xlsx file, whatever its name."""
    return content.startswith(ZIP_SIGNATURE) and b"xl/workbook.xml" in content


def read_sheet(
    name: str, content: bytes, columns: ColumnPatterns, required_columns: Collection[str] = ()
) -> Sheet:
    """Like `read_sheets`, for a file that must have exactly one table."""
    sheets = read_sheets(name, content, columns, required_columns).sheets
    if len(sheets) > 1:
        titles = [sheet.worksheet for sheet in sheets]
        raise AmbiguousWorksheetError(
            f"{name} has several tables: {format_items(titles)}. Save one worksheet as CSV.", titles
        )
    return sheets[0]


def read_sheets(
    name: str,
    content: bytes,
    columns: ColumnPatterns,
    required_columns: Collection[str] = (),
    *,
    worksheet: str | None = None,
    column_choices: str | None = None,
    excluded_worksheets: str | None = None,
) -> SheetFile:
    """Parse each table in `content` as text. `name` is the file name that messages show.

    A header is the row, among the first `MAX_HEADER_ROW`, that matches the most `columns` and all
    `required_columns`. `worksheet` selects one worksheet by title, and `column_choices` overrides
    titles, as in `name=B`. A worksheet whose title contains the pattern `excluded_worksheets` is
    read only if there is no other table.
    """
    _validate_sheet_file(name, content)
    matcher = HeaderMatcher.from_choices_text(columns, required_columns, column_choices or "")
    if is_workbook(content):
        return _read_workbook(name, content, matcher, worksheet, excluded_worksheets)
    if worksheet:
        raise FileFormatError(f"{name} is a text file, which has no worksheets. Omit that option.")
    notices = list_encoding_notices(name, content)
    text = decode_text(content)
    header = _find_header(_parse_with_each_delimiter(name, text), matcher)
    if not header:
        first_line = text.lstrip().partition("\n")[0].partition("\r")[0]
        raise _build_header_error(name, matcher, re.split(f"[{DELIMITERS}]", first_line), notices)
    return SheetFile([_build_sheet(name, header)], notices)


def _validate_sheet_file(name: str, content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise LimitExceededError(
            f"{name} is over the limit of {MAX_BYTES // MEGABYTE} MB. Remove unneeded data."
        )
    for signature, description in UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, content) and not is_workbook(content):
            raise FileFormatError(
                f"{name} is {description}. Save it as .xlsx or CSV, with no password."
            )


def _read_workbook(
    name: str,
    content: bytes,
    matcher: HeaderMatcher,
    worksheet: str | None,
    excluded_worksheets: str | None,
) -> SheetFile:
    from vectutor.formats.workbooks import read_worksheets

    grids = read_worksheets(name, content)
    visible_grids = [grid for grid in grids if not grid.is_hidden]
    selected_grids = [
        grid
        for grid in visible_grids
        if not worksheet or grid.worksheet.strip().casefold() == worksheet.strip().casefold()
    ]
    if worksheet and not selected_grids:
        titles = [grid.worksheet for grid in visible_grids]
        raise AmbiguousWorksheetError(
            f"{name} has no worksheet “{worksheet}”. It has {format_items(titles)}.", titles
        )
    headers = [header for grid in selected_grids if (header := _find_header([grid], matcher))]
    if not headers:
        first_cells = next((row.cells for grid in selected_grids for row in grid.rows), [])
        raise _build_header_error(name, matcher, first_cells)
    sheets = [
        _build_sheet(f"{name}, worksheet “{header.grid.worksheet}”" if grids[1:] else name, header)
        for header in headers
    ]
    table_titles = {sheet.worksheet for sheet in sheets}
    sheets = [sheet for sheet in sheets if sheet.rows] or sheets[:1]
    if excluded_worksheets:
        pattern = re.compile(excluded_worksheets, re.IGNORECASE)
        sheets = [sheet for sheet in sheets if not pattern.search(sheet.worksheet)] or sheets

    unread_worksheets = []
    for grid in grids:
        if grid.is_hidden:
            unread_worksheets.append(f"“{grid.worksheet}” (hidden)")
        elif grid.rows and all(sheet.worksheet != grid.worksheet for sheet in sheets):
            reason = "" if worksheet or grid.worksheet in table_titles else " (no header)"
            unread_worksheets.append(f"“{grid.worksheet}”{reason}")
    notice = f"Worksheets left out: {format_items(unread_worksheets)}."
    return SheetFile(sheets, [notice] if unread_worksheets else [])


def _find_header(grids: Iterable[Grid], matcher: HeaderMatcher) -> _HeaderCandidate | None:
    candidates = []
    for grid in grids:
        rows = iter(grid.rows)
        top_rows = list(islice(rows, MAX_HEADER_ROW))
        for index, row in enumerate(top_rows):
            if matches := matcher.match_row(row.cells):
                following_rows = chain(top_rows[index + 1 :], rows)
                candidates.append(
                    _HeaderCandidate(grid, row, matches, top_rows[:index], following_rows)
                )

    def score_candidate(candidate: _HeaderCandidate) -> tuple[int, bool]:
        # A column letter matches any row, so a row with several cells beats a title.
        has_several_cells = sum(map(bool, candidate.row.cells)) > 1
        return len(candidate.matches), bool(matcher.choices) and has_several_cells

    return max(candidates, key=score_candidate, default=None)


def _build_header_error(
    name: str, matcher: HeaderMatcher, first_cells: Sequence[str], notices: Sequence[str] = ()
) -> FileFormatError:
    expected_columns = " and ".join(matcher.required_columns or islice(matcher.patterns, 1))
    sentences = [
        f"{name} has no header with the chosen columns: {format_items(matcher.choices.values())}."
        if matcher.choices
        else f"{name} has no header that is recognized. "
        f"Add a row that names the columns in English, such as {expected_columns}."
    ]
    if titles := format_items(filter(None, first_cells)):
        sentences.append(f"Its first row has: {titles}.")
    return FileFormatError(" ".join([*sentences, *notices]))


def _build_sheet(location: str, header: _HeaderCandidate) -> Sheet:
    grid = header.grid
    column_indices = {column: indices[0] for column, indices in header.matches.items()}
    following_rows = list(header.following_rows)  # size limits are reported first
    column_count = len(header.row.cells)
    if grid.worksheet:
        column_count = max(len(row.cells) for row in [header.row, *following_rows])
    if column_count * len(following_rows) > MAX_CELLS:
        raise LimitExceededError(f"{location} has over {MAX_CELLS:,} cells. Remove some columns.")
    titles = _pad_cells(header.row.cells, column_count)

    rows = []
    for number, cells in following_rows:
        if cells[-1].endswith(END_SENTINEL):
            raise FileFormatError(
                f'{location}, row {number}: a double quote (") is never closed. Close it.'
            )
        if any(cells[column_count:]):
            raise FileFormatError(
                f"{location}, row {number}: {len(cells)} cells, but the header has {column_count}. "
                "Put double quotes around any cell that contains the separator."
            )
        if (padded_cells := _pad_cells(cells, column_count)) != titles:
            rows.append(SheetRow(number, padded_cells, column_indices))
    for cell in grid.uncalculated_cells:
        if cell.column_index in column_indices.values() and cell.row_number > header.row.number:
            raise FileFormatError(
                f"{location}, cell {cell}: the formula has no saved result. "
                "Open the file in a spreadsheet program and save it, or type the value."
            )
    return Sheet(
        titles,
        column_indices,
        tuple(rows),
        worksheet=grid.worksheet,
        location=location,
        ambiguous_columns={name: found for name, found in header.matches.items() if found[1:]},
        title_row_numbers=[row.number for row in header.preceding_rows],
        hidden_row_numbers=grid.hidden_row_numbers,
        date_cells=[cell for cell in grid.date_cells if cell.row_number > header.row.number],
        uncalculated_cells=grid.uncalculated_cells,
    )


def _pad_cells(cells: list[str], column_count: int) -> tuple[str, ...]:
    return tuple((cells + [""] * column_count)[:column_count])


def _parse_with_each_delimiter(name: str, text: str) -> list[Grid]:
    """Return a lazy parse of `text` for each delimiter. The best header selects one of them."""
    delimiters = DELIMITERS
    text = text.rstrip()
    if hint := DELIMITER_HINT_PATTERN.match(text):
        delimiters = hint[1]
        text = text[hint.end() :]
    return [Grid(_parse_csv(name, text, delimiter)) for delimiter in delimiters]


def _parse_csv(name: str, text: str, delimiter: str) -> Iterator[GridRow]:
    lines = io.StringIO(f"{text}\n{END_SENTINEL}", newline=None)
    try:
        for number, row in enumerate(
            csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
        ):
            validate_grid_size(name, 0, len(row))
            if any(row) and row != [END_SENTINEL] and any(cells := [*map(clean_cell_text, row)]):
                validate_grid_size(name, number, len(row))
                yield GridRow(number, cells)
    except csv.Error as error:
        raise FileFormatError(
            f"{name} is not a table ({error}). Save it as .xlsx or CSV."
        ) from error
