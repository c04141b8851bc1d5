import io
import zipfile
from datetime import datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from support.workbooks import build_workbook, serialize_workbook
from vectutor.errors import FileFormatError, InvalidOptionError, LimitExceededError
from vectutor.formats.cell_formats import format_number
from vectutor.formats.sheets import AmbiguousWorksheetError, read_sheet, read_sheets

COLUMNS = {"name": "name", "value": "value"}
HEADER = ["Name", "Value"]


def read_workbook(workbook, **options):
    return read_sheets("a.xlsx", serialize_workbook(workbook), COLUMNS, **options)


def build_script_text(base, script, alignment="superscript"):
    return CellRichText(base, TextBlock(InlineFont(vertAlign=alignment), script))


def append_worksheet_xml(xml):
    content = serialize_workbook(build_workbook({"A": [HEADER, ["Ada", 1]]}))
    source = zipfile.ZipFile(io.BytesIO(content))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(
                name, source.read(name).replace(b"</sheetData>", xml + b"</sheetData>")
            )
    return output.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.7071067811865476, "0.00", "0.71"),
        (0.125, "0.00", "0.13"),
        (-0.001, "0.00", "0.00"),
        (-2.5, "0", "-3"),
        (0.5, "0.0##", "0.5"),
        (0.7549, "0.0%", "75.5%"),
        (400000, "#,##0", "400,000"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
        (100000, "0.00E+00", "1.00E+05"),
        (0.5, "# ?/?", "1/2"),
        (1.75, "#\\ ??/??", "1 3/4"),
        (0.5, "?/8", "4/8"),
        (60, '0"°"', "60°"),
        (5, "[$€-407] 0.00", "€ 5.00"),
        (1234567, "000\\-00\\-0000", "001-23-4567"),
        (789012345678, "General", "789012345678"),
        (datetime(2027, 1, 2), "m/d", "1/2"),
        (datetime(2027, 1, 2), "d-mmm", "2-Jan"),
        (datetime(2027, 1, 2), "mm-dd-yy", "2027-01-02"),
        (time(13, 5), "h:mm AM/PM", "1:05 PM"),
        (build_script_text("10", "-5"), "General", "10⁻⁵"),
        (build_script_text("W", "T"), "General", "W^T"),
        (build_script_text("v", "king", "subscript"), "General", "v_(king)"),
    ],
)
def test_cell_is_read_as_shown(value, number_format, expected):
    workbook = build_workbook({"A": [HEADER, ["Ada", value]]})
    workbook["A"]["B2"].number_format = number_format
    assert read_workbook(workbook).sheets[0].rows[0]["value"] == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(-1e9, 1e9), st.integers(1, 5))
def test_fixed_format_rounds_to_its_last_digit(value, digit_count):
    text = format_number(value, "0." + "0" * digit_count)
    assert len(text.partition(".")[2]) == digit_count
    assert float(text) == pytest.approx(value, abs=0.6 * 10**-digit_count)


def test_description_names_everything_read_and_left_out():
    rows = [["Class list"], [*HEADER, "Notes"], ["Ada", 1, "x"], ["Bo", 2]]
    workbook = build_workbook({"A": rows, "Help": [["Read me"]], "Old": rows, "Secret": rows})
    workbook["Secret"].sheet_state = "hidden"
    workbook["A"].row_dimensions[4].hidden = True
    assert read_workbook(workbook, excluded_worksheets="old").describe() == [
        "Worksheets read: “A” (1 row).",
        "Worksheets left out: “Help” (no header), “Old”, “Secret” (hidden).",
        "Columns read: Name (A), Value (B).",
        "Columns left out: Notes (C).",
        "Rows above the header, left out: 1.",
        "Hidden rows, left out: 4.",
    ]


def test_several_worksheets_are_all_read_or_selected_by_title():
    workbook = build_workbook({"A": [HEADER, ["Ada"]], "B": [HEADER, ["Bo"]]})
    assert [sheet.rows[0]["name"] for sheet in read_workbook(workbook).sheets] == ["Ada", "Bo"]
    assert [sheet.worksheet for sheet in read_workbook(workbook, worksheet="b").sheets] == ["B"]
    with pytest.raises(AmbiguousWorksheetError, match="A, B"):
        read_sheet("a.xlsx", serialize_workbook(workbook), COLUMNS)


def test_columns_are_chosen_by_letter_or_title():
    content = b"List\nWho;Name;How much\nAda;x;1\n"
    file = read_sheets("a.csv", content, COLUMNS, column_choices="name=A, value=how much")
    assert [(row["name"], row["value"]) for row in file.sheets[0].rows] == [("Ada", "1")]
    with pytest.raises(InvalidOptionError, match="The fields are name, value"):
        read_sheets("a.csv", content, COLUMNS, column_choices="age=A")


def test_merged_cell_applies_to_each_of_its_rows():
    workbook = build_workbook({"A": [HEADER, ["Ada", "Lab 1"], ["Bo"]]})
    workbook["A"].merge_cells("B2:B3")
    assert [row["value"] for row in read_workbook(workbook).sheets[0].rows] == ["Lab 1", "Lab 1"]


def test_formula_without_result_is_rejected():
    with pytest.raises(FileFormatError, match="cell B2: the formula"):
        read_workbook(build_workbook({"A": [HEADER, ["Ada", "=3*3"]]}))


def test_distant_empty_row_is_skipped():
    content = append_worksheet_xml(b'<row r="2000000000"/>')
    assert len(read_sheet("a.xlsx", content, COLUMNS).rows) == 1


@pytest.mark.parametrize(
    ("xml", "limit"),
    [
        (b'<row r="2000000000"><c><v>1</v></c></row>', "50,000 rows"),
        (b'<row r="3"><c r="XFD3"><v>1</v></c></row>', "1,000 columns"),
        (b"<row>" + b"<c/>" * 600_000 + b"</row>", "500,000 XML elements"),
    ],
    ids=["row-number", "column-number", "element-count"],
)
def test_oversized_worksheet_is_rejected_with_limit(xml, limit):
    with pytest.raises(LimitExceededError, match=limit):
        read_sheet("a.xlsx", append_worksheet_xml(xml), COLUMNS)
