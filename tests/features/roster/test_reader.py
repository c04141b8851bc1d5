import csv
import io

import openpyxl
import pytest

from support.grading import CANVAS_CSV, MOODLE_CSV, PLAIN_CSV, STUDENT_IDS
from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.features.roster.models import Person
from vectutor.features.roster.reader import MAX_CELL_LENGTH, read_roster


def parse_roster(content):
    return read_roster(
        "class.csv", content.encode() if isinstance(content, str) else content
    ).people


def test_canvas_moodle_and_plain_files_list_same_students():
    canvas_people = parse_roster(CANVAS_CSV)
    assert parse_roster(PLAIN_CSV) == parse_roster(MOODLE_CSV)
    assert canvas_people[0] == Person("Müller, Zoë", "00123", "9001", "zmuller", section="NLP A")
    assert [person.student_id for person in canvas_people] == STUDENT_IDS
    assert [person.student_id for person in parse_roster(PLAIN_CSV)] == STUDENT_IDS


@pytest.mark.parametrize(
    "content",
    [
        PLAIN_CSV.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        PLAIN_CSV.replace(",", "\t").encode("utf-16"),
        "NLP 101 class list,,\n\n" + PLAIN_CSV.replace("\n", "\n,,\n"),
        PLAIN_CSV.replace("Name,Student ID,Email", " FULL NAME ,student_no.,E-mail address"),
        PLAIN_CSV.replace("Student ID", "ID").replace(",00123", ",'00123"),
        PLAIN_CSV.replace(",00123", ',"=""00123"""') + PLAIN_CSV.splitlines()[-1],
    ],
    ids=["cp1252", "utf-16", "title-row", "header-variants", "apostrophe", "formula-and-repeat"],
)
def test_resaved_file_parses_like_original(content):
    assert parse_roster(content) == parse_roster(PLAIN_CSV)


def test_workbook_number_format_preserves_leading_zeros():
    workbook = openpyxl.Workbook()
    for row in csv.reader(PLAIN_CSV.splitlines()):
        workbook.active.append(row)
    workbook.active["B2"].value = 123
    workbook.active["B2"].number_format = "00000"
    buffer = io.BytesIO()
    workbook.save(buffer)
    assert parse_roster(buffer.getvalue()) == parse_roster(PLAIN_CSV)


@pytest.mark.parametrize(
    ("content", "expected_details"),
    [
        (PLAIN_CSV.replace("00456", "00123"), "rows 2 and 3: .* Student ID 00123"),
        (PLAIN_CSV.replace("000789012345678", "7.89012E+11"), r"row 4: .* 7\.89012E\+11"),
        (PLAIN_CSV + "Li Wei,,\n", "row 6: “Li Wei”"),
        ("Section\nNLP A\n", "header"),
        ("Name\nKen Ito\nKen Ito\n", "rows 2 and 3"),
        ("Name,ID\n", "0 students"),
    ],
    ids=["duplicate-id", "rounded-id", "missing-id", "section-only", "duplicate-name", "empty"],
)
def test_invalid_roster_error_locates_fault(content, expected_details):
    with pytest.raises(FileFormatError, match=expected_details):
        parse_roster(content)


def test_file_without_header_is_rejected():
    with pytest.raises(FileFormatError, match="header"):
        parse_roster(PLAIN_CSV.partition("\n")[2])


def test_overlong_name_is_rejected():
    with pytest.raises(LimitExceededError, match="row 2"):
        parse_roster(f"Name\n{'x' * (MAX_CELL_LENGTH + 1)}\n")


@pytest.mark.parametrize(
    "text",
    [
        "Name;Vorname;Matr.-Nr.\nQuill;Ada;1",
        "Given Name(s),Surname/Family name,PUID\nAda,Quill,1",
        "Student,First name,Last name\n1,Ada,Quill",
        "Name,ID\n\x1b[32mAda Quill\x1b[0m,1",
        "Name,ID\nAda Quill,1\nMean,1.5\nNumber of students,2",
        "Name,ID\nAda Quill,1\nBo (withdrawn),2",
        "Name,ID,User Type\nAda Quill,1,Student\nBo,2,Teacher",
        "Name,ID,Active\nAda Quill,1,TRUE\nBo,2,FALSE",
        "Name,ID,Withdrawn\nAda Quill,1,No\nBo,2,Yes",
        "Name,ID,Status\nAda Quill,1,Enrolled from waitlist\nBo,2,Deferred",
    ],
)
def test_only_the_enrolled_student_is_read(text):
    people = read_roster("a.csv", text.encode()).people
    assert [(person.name, person.student_id) for person in people] == [("Ada Quill", "1")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Name,ID,Status\nAda,1,Pending", "Statuses counted as enrolled: Pending."),
        (b"Known name,Last Name,ID\nAda,Quill,1", "If Known name (A) holds the rest"),
    ],
)
def test_uncertain_reading_is_reported(content, expected):
    assert expected in " ".join(read_roster("a.csv", content).notices)


def test_waiting_list_below_the_class_is_rejected():
    with pytest.raises(FileFormatError, match="row 4: “Waiting list” starts another list"):
        read_roster("a.csv", b"Name\nAda\n\nWaiting list\nBo")


def test_empty_file_logs_no_decoding_warning(caplog):
    with pytest.raises(FileFormatError):
        read_roster("a.csv", b"")
    assert not caplog.records
