import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.workbooks import serialize_workbook
from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.formats.sheets import DELIMITERS, read_sheet

COLUMNS = {"name": "(full )?name", "id": "(student )?id"}
STUDENTS = [("Müller, Zoë", "007"), ("Lee", "012")]


def read_students(content, name="class.csv"):
    sheet = read_sheet(name, content, COLUMNS, required_columns=["name", "id"])
    return [(row["name"], row["id"]) for row in sheet.rows]


@pytest.mark.parametrize(
    "text",
    [
        'name,id\n"Müller, Zoë",007\nLee,012',
        "Full_Name ; STUDENT ID:\r\nMüller, Zoë ; 007\r\n;\r\nLee;012\r\n",
        "name;id\nMüller,\xa0Zoë;007\nLee;012\n",
        "sep=|\nname|id\nMüller, Zoë|007\nLee|012\n",
        "Class list, spring\n\nid\tname\t\n007\tMüller, Zoë\t\n\n012\tLee\n",
        'name, id\r"Müller, Zoë", 007\rname,id\rLee, 012\r',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_accepts_common_csv_dialects(text, encoding):
    assert read_students(text.encode(encoding)) == STUDENTS


def test_rows_keep_numbers_and_missing_column_is_empty():
    sheet = read_sheet("a.csv", b"Title\n\nname\nAda\n\nBo\n", COLUMNS)
    assert [(row.number, row["name"], row["id"]) for row in sheet.rows] == [
        (4, "Ada", ""),
        (6, "Bo", ""),
    ]


def test_workbook_cells_follow_number_format():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in [["Class list"], [], [None, "Name", "ID"], [None, "Müller, Zoë", "007"]]:
        sheet.append(row)
    sheet.append([None, "Lee", 12])
    sheet["C5"].number_format = "000"
    assert read_students(serialize_workbook(workbook), "class.xlsx") == STUDENTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx or CSV"),
        ("a.xlsx", b"PK\x03\x04cut", "damaged"),
        ("a.csv", b"", "name and id"),
        ("a.csv", b"Ada,1\n", "no header"),
        ("a.csv", b"name,id\nLee, Ada,1\n", "row 2: 3 cells"),
        ("a.csv", b'name,id\nAda,1\nBo,"2\nCy,3\n', "row 3: a double quote"),
    ],
)
def test_malformed_file_is_rejected_with_cause(name, content, message):
    with pytest.raises(FileFormatError, match=message):
        read_students(content, name)


@pytest.mark.parametrize(
    "limit",
    [
        "sheets.MAX_BYTES",
        "sheets.MAX_CELLS",
        "grids.MAX_ROWS",
        "workbooks.MAX_UNPACKED_BYTES",
        "workbooks.MAX_XML_ELEMENTS",
        "workbooks.MAX_STYLE_ELEMENTS",
        "workbooks.MAX_CHARACTERS",
    ],
)
def test_read_rejects_file_over_limit(monkeypatch, limit):
    workbook = openpyxl.Workbook()
    for row in [("name", "id"), *STUDENTS]:
        workbook.active.append(row)
    monkeypatch.setattr(f"vectutor.formats.{limit}", 2)
    with pytest.raises(LimitExceededError):
        read_students(serialize_workbook(workbook), "class.xlsx")


CELLS = st.text('ab0 ,;|"\t\n', min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(DELIMITERS))
def test_csv_round_trips(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("name", "id"), *rows])
    assert read_students(file.getvalue().encode()) == rows
