"""Reads the worksheets of an .xlsx file as Excel shows them, within fixed limits."""

import warnings
from datetime import datetime, time, timedelta
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from vectutor.errors import FileFormatError, LimitExceededError, Mistake
from vectutor.formats.cell_formats import format_date, format_number
from vectutor.formats.containers import MEGABYTE, get_unpacked_size
from vectutor.formats.grids import CellPosition, Grid, GridRow, clean_cell_text, validate_grid_size
from vectutor.formats.notation import format_script

MAX_UNPACKED_BYTES = 30 * MEGABYTE
MAX_XML_ELEMENTS = 500_000
"""openpyxl's time and memory are proportional to the element count, whatever the file's size."""
MAX_STYLE_ELEMENTS = 100_000
MAX_WORKSHEETS = 100
MAX_CHARACTERS = 10_000_000
"""Counts each use of a shared string, and one character for each empty cell before a full one."""


class _CellParser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public iterator pads every gap between rows, and drops rich text and formulas."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        has_result = cell["value"] is not None or cell["data_type"] == "str"
        if not has_result and element.find(FORMULA_TAG) is not None:
            cell["data_type"] = "f"
        return cell


def read_worksheets(file_name: str, content: bytes) -> list[Grid]:
    """Return each worksheet of the workbook `content`. A hidden one has no rows."""
    try:
        _validate_archive_size(file_name, content)
        with warnings.catch_warnings(action="ignore"):  # unsupported styles and extensions
            workbook = load_workbook(
                BytesIO(content), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            reader = _WorksheetReader(file_name)
            return [reader.read_grid(worksheet) for worksheet in workbook.worksheets]
    except Mistake, MemoryError:
        raise
    except Exception as error:  # openpyxl propagates any error of its ZIP and XML parsers
        raise FileFormatError(
            f"{file_name} is damaged or not a workbook. Save it again as .xlsx."
        ) from error


def _validate_archive_size(file_name: str, content: bytes) -> None:
    if get_unpacked_size(content) > MAX_UNPACKED_BYTES:
        raise _build_limit_error(file_name, f"{MAX_UNPACKED_BYTES // MEGABYTE} MB when unpacked")
    archive = ZipFile(BytesIO(content))
    element_count = 0
    for name in archive.namelist():
        if not name.endswith((".xml", ".rels")):
            continue
        xml = archive.read(name)
        member_count = xml.count(b"<") - xml.count(b"</")
        element_count += member_count
        if name.endswith("styles.xml") and member_count > MAX_STYLE_ELEMENTS:
            raise _build_limit_error(file_name, f"{MAX_STYLE_ELEMENTS:,} style elements")
        if name.endswith("workbook.xml") and xml.count(b"sheetId=") > MAX_WORKSHEETS:
            raise _build_limit_error(file_name, f"{MAX_WORKSHEETS} worksheets")
    if element_count > MAX_XML_ELEMENTS:
        raise _build_limit_error(file_name, f"{MAX_XML_ELEMENTS:,} XML elements")


def _build_limit_error(file_name: str, limit: str) -> LimitExceededError:
    return LimitExceededError(
        f"{file_name} is over the limit of {limit}. Save the worksheet that you need as CSV."
    )


class _WorksheetReader:
    """Reads worksheets against one budget of `MAX_CHARACTERS`."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._character_count = 0

    def read_grid(self, worksheet: Any) -> Grid:
        rows: list[GridRow] = []
        grid = Grid(rows, worksheet.title, is_hidden=worksheet.sheet_state != "visible")
        if grid.is_hidden:
            return grid
        workbook = worksheet.parent
        parser = _CellParser(
            worksheet._get_source(),
            worksheet._shared_strings,
            data_only=True,
            epoch=workbook.epoch,
            date_formats=workbook._date_formats,
            timedelta_formats=workbook._timedelta_formats,
            rich_text=True,
        )
        for number, parsed_cells in parser.parse():
            cells = [
                ReadOnlyCell(worksheet, **cell)
                for cell in parsed_cells
                if cell["value"] is not None or cell["data_type"] == "f"
            ]
            dimensions = parser.row_dimensions.pop(str(number), {})
            if cells and dimensions.get("hidden") in ("1", "true"):
                grid.hidden_row_numbers.append(number)
            elif cells and any(texts := self._read_row(grid, number, cells)):
                rows.append(GridRow(number, texts))
        if parser.merged_cells:
            self._fill_merged_cells(rows, parser.merged_cells.mergeCell)
        return grid

    def _read_row(self, grid: Grid, number: int, cells: list[Any]) -> list[str]:
        column_count = max(cell.column for cell in cells)
        validate_grid_size(self._file_name, number, column_count)
        self._count_characters(column_count)
        texts = [""] * column_count
        for cell in cells:
            text = _format_cell(cell)
            self._count_characters(len(text))
            texts[cell.column - 1] = clean_cell_text(text)
            if cell.data_type == "f":
                grid.uncalculated_cells.append(CellPosition(number, cell.column - 1))
            elif isinstance(cell.value, datetime):
                grid.date_cells.append(CellPosition(number, cell.column - 1))
        return texts

    def _fill_merged_cells(self, rows: list[GridRow], cell_ranges: list[Any]) -> None:
        """Repeat the text of a vertically merged cell in each row that it spans."""
        cells_by_number = dict(rows)
        for cell_range in cell_ranges:
            index = cell_range.min_col - 1
            text = "".join(cells_by_number.get(cell_range.min_row, [])[index : index + 1])
            if not text:
                continue
            for number in range(cell_range.min_row + 1, cell_range.max_row + 1):
                self._count_characters(len(text) + index)
                if cells := cells_by_number.get(number):
                    cells.extend([""] * (index + 1 - len(cells)))
                    cells[index] = text

    def _count_characters(self, count: int) -> None:
        self._character_count += count
        if self._character_count > MAX_CHARACTERS:
            raise _build_limit_error(self._file_name, f"{MAX_CHARACTERS:,} characters")


def _format_cell(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case CellRichText():
            return "".join(map(_format_text_run, cell.value))
        case bool():
            return str(cell.value)
        case int() | float():
            return format_number(cell.value, cell.number_format)
        case datetime() | time() | timedelta():
            return format_date(cell.value, cell.number_format)
    return str(cell.value)


def _format_text_run(run: Any) -> str:
    return format_script(str(run), None if isinstance(run, str) else run.font.vertAlign)
