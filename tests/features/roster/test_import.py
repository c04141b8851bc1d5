import pytest

from support.command_harness import STAFF_ID
from support.grading import import_roster
from support.workbooks import build_workbook, serialize_workbook
from vectutor.core.request import Caller, Request
from vectutor.errors import FileFormatError, InvalidOptionError, InvalidStateError, NotFoundError
from vectutor.features.audit.repository import list_grade_changes
from vectutor.features.roster.models import Person
from vectutor.features.roster.options import complete_section, resolve_section, resolve_user_id
from vectutor.features.roster.reader import read_roster

HEADER = ["Name", "Student ID"]


def build_class_csv(student_count):
    return "Name,ID\n" + "".join(
        f"Student N{index},{index + 1}\n" for index in range(student_count)
    )


def upload_roster(harness, content, **options):
    file = harness.build_upload(content)
    return harness.run_command(STAFF_ID, "class roster", file=file, **options)


@pytest.mark.parametrize(
    "text",
    [
        "Student #,First Name,Last Name\n1001,Ada,Quill",
        "First Name,Last Name,SID,Role\nAda,Quill,1001,Student\nWren,Hale,7,TA",
        "Name,Surname,Student Number\nAda,Quill,1001",
        "Name,Surname,Student Number\nAda Quill,Quill,1001",
        "Name;Vorname;Matrikelnummer\nQuill;Ada;1001",
        "Prénom,Nom,Numéro d’identification\nAda,Quill,1001",
        "Nombre,Apellido(s),Número de ID\nAda,Quill,1001",
        "Имя,Фамилия,Индивидуальный номер\nAda,Quill,1001",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#1001,Quill,Ada,#",
        "Name,ID,Status\nAda Quill,1001,Enrolled\nBo Marsh,1002,Withdrawn\nTotal,2,",
        "ID,Name\n1001,Ada Quill\nTotal students:,1",
    ],
)
def test_export_yields_only_the_enrolled_student(text):
    assert read_roster("a.csv", text.encode()).people == [Person("Ada Quill", "1001")]


def test_utf16_text_named_xls_is_read_by_content():
    content = '"Last Name"\t"First Name"\t"Username"\r\n"Quill"\t"Ada"\t"aq"'.encode("utf-16")
    assert read_roster("a.xls", content).people == [Person("Ada Quill", login="aq")]


def test_canvas_export_without_sis_columns_keeps_canvas_id():
    content = b'Student,ID,Section\n    Points Possible,,\n"Quill, Ada",811,S1\n'
    assert read_roster("a.csv", content).people == [Person("Quill, Ada", "", "811", section="S1")]


def test_spreadsheet_error_is_not_an_id():
    with pytest.raises(FileFormatError, match="row 2: “#N/A”"):
        read_roster("a.csv", b"Name,ID\nAda,#N/A")


def test_reply_names_encoding_and_everything_left_out(harness):
    text = "Name,ID,Role,Fee\nZoë,1,Student,x\nWren,2,Instructor,y"
    reply = str(import_roster(harness, text.encode("cp1252")))
    assert "Windows-1252. Line 2" in reply
    assert "Columns left out: Fee (D)." in reply
    assert "Rows left out: 3 (Wren: Instructor)." in reply


def test_worksheets_are_merged_without_the_waiting_list(harness):
    names = {"Waiting list": "Cy", "Monday": "Ada", "Friday": "Bo"}
    workbook = build_workbook({title: [HEADER, [name, name]] for title, name in names.items()})
    reply = import_roster(harness, serialize_workbook(workbook))
    assert [row["name"] for row in reply.data["results"]] == ["Ada", "Bo"]
    assert "Worksheets left out: “Waiting list”." in reply.body
    assert harness.press_button(STAFF_ID, reply, "Only Friday").data["students"] == 1


def test_dissimilar_worksheets_require_a_choice(harness):
    workbook = build_workbook({"A": [HEADER, ["Ada", 1]], "B": [["Name"], ["Ada"], ["Bo"]]})
    reply = upload_roster(harness, serialize_workbook(workbook))
    assert reply.failed
    assert harness.press_button(STAFF_ID, reply, "Only B").data["students"] == 2


def test_ambiguous_titles_require_a_choice(harness):
    reply = upload_roster(harness, "Student,Name\n1001,Ada Quill")
    assert "could be Student (A) or Name (B)" in str(reply)
    reply = harness.press_button(STAFF_ID, reply, "Choose columns", columns="name=B, student id=A")
    assert harness.press_button(STAFF_ID, reply, "See the roster").body == ["Ada Quill · 1001"]


def test_dropping_many_requires_confirmation_and_is_audited(harness, other_harness):
    import_roster(harness, build_class_csv(60))
    reply = upload_roster(harness, build_class_csv(50))
    assert reply.failed
    assert "60 students" in harness.run_staff_command("class roster-page").title
    assert isinstance(other_harness.press_button(STAFF_ID, reply, "Drop 10").error, NotFoundError)
    assert harness.press_button(STAFF_ID, reply, "Add without dropping").data["students"] == 60
    assert harness.press_button(STAFF_ID, reply, "Drop 10").data["students"] == 50
    assert import_roster(harness, build_class_csv(1), confirm=True).data["dropped"] == 49
    with harness.app.database.read() as connection:
        changes = list_grade_changes(connection, harness.server_id)
    assert [change.description for change in changes] == [
        "imported: 0 added, 10 dropped, 0 changed",
        "imported: 0 added, 49 dropped, 0 changed",
    ]


def test_stale_confirmation_does_not_drop_more_than_it_showed(harness):
    import_roster(harness, build_class_csv(20))
    reply = upload_roster(harness, build_class_csv(10))
    import_roster(harness, build_class_csv(30))
    assert "would drop 20" in str(harness.press_button(STAFF_ID, reply, "Drop 10"))


def test_students_and_sections_resolve_to_accounts(harness):
    rows = '"Quill, Ada",0000103,A\n"Quill, Ada",0000103,B\nBo Li,7,A and C\nBo Li,8,B\n'
    import_roster(harness, f"Name,Student ID,Section\n{rows}")
    harness.run_staff_command("class link", student="103", account=1)
    harness.run_staff_command("class link", student="7", account=2)
    request = Request(harness.app, Caller(harness.server_id, 5, STAFF_ID, "staff"))
    assert complete_section(request, "") == ["A", "B", "C"]
    with harness.app.database.read() as connection:
        for text in ("0000103", "103", "ada quill", "<@1>", "1"):
            assert resolve_user_id(connection, harness.server_id, text) == 1
        errors = {"Bo Li": InvalidOptionError, "8": InvalidStateError, "104": NotFoundError}
        for text, error_type in errors.items():
            with pytest.raises(error_type):
                resolve_user_id(connection, harness.server_id, text)
        assert resolve_section(connection, harness.server_id, "a") == ("A", {1, 2})
        assert resolve_section(connection, harness.server_id, "B") == ("B", {1})


def test_section_change_is_reported(harness):
    import_roster(harness, "Name,ID,Section\nAda,1,A")
    reply = import_roster(harness, "Name,ID,Section\nAda,1,B")
    assert "Changed section 1: Ada (1) is in B." in reply.body


async def test_discord_buttons_choose_columns_and_confirm_drop(bot_harness):
    instructor = bot_harness.instructor
    file = ("a.csv", build_class_csv(20).encode())
    await bot_harness.run_command(instructor, "class roster", file=file)
    error = await bot_harness.run_command(instructor, "class roster", file=("b.csv", b"X,Y\nA,99"))
    modal = await instructor.click(error.response, label="Choose columns")
    confirmation = await instructor.submit_modal(modal, {"columns": "name=X, id=B"})
    result = await instructor.click(confirmation.response, label="Drop 20")
    assert result.response.embeds[0].title == "The roster has 1 student"
