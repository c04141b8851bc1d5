"""Every table with a person's data takes part in each export, transfer and deletion.

A new table fails here until the commands handle it, or it is exempted with a reason.
"""

import re
from contextlib import contextmanager
from datetime import date

import pytest
from sqlalchemy import Date, Engine, Text, event, select

from support.storage import count_class_rows
from vectutor.core.erasure import COURSE_MATERIAL_TABLES
from vectutor.core.index_cache import get_index_directory
from vectutor.db.schema import reflect_class_tables

pytestmark = pytest.mark.storage

STUDENT_ID = 1
CLASSMATE_ID = 2
OTHER_ID_COLUMNS = {
    *("server_id", "channel_id", "message_id", "round_id"),
    *("staff_id", "marked_by"),  # staff, whose actions stay on record
    *("student_id", "canvas_id"),  # roster cells, in a row that has `user_id`
}
TRANSIENT_TABLES = {
    "buttons",  # repeats the options of a query
    "quiz_lookups",  # copied to `quiz_answers`, and deleted when the quiz ends
    "wrong_codes",  # the times of failed link attempts, for a rate limit
}
EXEMPT_TABLES = {
    "privacy-download": TRANSIENT_TABLES | {"guess_games"},  # follows from `guesses`
    "class archive": TRANSIENT_TABLES | {"guess_games"},
    # It moves graded work only.
    "class move": TRANSIENT_TABLES
    | {"students", "roster", "queries", "practice", "guess_games", "guesses", "tour_predictions"},
}


@pytest.fixture
def tables(app):
    with app.database.read() as connection:
        return reflect_class_tables(connection)


@contextmanager
def record_table_names():
    """Yield a set that collects the tables that SQL statements read or update."""
    names = set()

    def record_statement(_connection, _cursor, statement, *_):
        names.update(re.findall(r"\b(?:FROM|JOIN|UPDATE) (\w+)", statement))

    event.listen(Engine, "before_cursor_execute", record_statement)
    try:
        yield names
    finally:
        event.remove(Engine, "before_cursor_execute", record_statement)


def build_placeholder(column, number):
    if isinstance(column.type, Date):
        return date(2027, 1, number)
    return str(number) if isinstance(column.type, Text) else column.type.python_type(number)


def insert_placeholder_rows(app, tables, server_id):
    """Give the student and the classmate one row in each of `tables`."""
    with app.database.write() as connection:
        for table in tables:
            columns = [
                column
                for column in table.c
                if column.name == "user_id" or not (column.nullable or column.name == "id")
            ]
            for user_id in (STUDENT_ID, CLASSMATE_ID):
                row = {column.name: build_placeholder(column, user_id) for column in columns}
                connection.execute(table.insert(), {**row, "server_id": server_id})


def test_people_are_identified_only_by_user_id(tables):
    column_names = {column.name for table in tables for column in table.c}
    id_names = {name for name in column_names if name.endswith(("_id", "_ids", "_by"))}
    assert id_names - OTHER_ID_COLUMNS == {"user_id"}
    assert not [
        table for table in tables if "user_id" in table.c and table.name in COURSE_MATERIAL_TABLES
    ]


@pytest.mark.parametrize("command", EXEMPT_TABLES)
def test_command_accesses_every_personal_table(harness, tables, command):
    harness.app.publish_quiz = lambda *_: True
    harness.run_staff_command("quiz start", pack="week1")
    harness.run_command(STUDENT_ID, "quiz answer", quiz=1, question=1, answer="cat")
    harness.run_staff_command("quiz stop")
    harness.run_staff_command("homework set", due="2027-04-01", pack="week1")
    harness.submit_answer(STUDENT_ID, 1, "cat")
    with record_table_names() as accessed_names:
        if command == "privacy-download":
            harness.run_command(STUDENT_ID, command)
        elif command == "class move":
            harness.run_staff_command(command, old=STUDENT_ID, new=CLASSMATE_ID)
        else:
            harness.run_staff_command(command)
    personal_names = {table.name for table in tables if "user_id" in table.c}
    missed_names = personal_names - accessed_names - EXEMPT_TABLES[command]
    assert not missed_names


def test_forget_and_purge_clear_every_personal_table_of_one_class(harness, other_harness, tables):
    app = harness.app
    personal_tables = [table for table in tables if "user_id" in table.c]
    for server_id in (harness.server_id, other_harness.server_id):
        insert_placeholder_rows(app, personal_tables, server_id)
    other_counts = count_class_rows(app, other_harness.server_id)

    harness.run_staff_command("class forget", student=STUDENT_ID, confirm="DELETE")
    with app.database.read() as connection:
        for table in personal_tables:
            query = select(table.c.user_id).filter_by(server_id=harness.server_id)
            assert set(connection.scalars(query)) - {None} == {CLASSMATE_ID}, table.name
    harness.run_staff_command("class purge", confirm="DELETE")
    row_counts = count_class_rows(app, harness.server_id)
    assert row_counts.pop("grade_changes") == 1  # the audit entry of the purge
    assert row_counts.keys() <= COURSE_MATERIAL_TABLES
    assert count_class_rows(app, other_harness.server_id) == other_counts


def test_full_purge_deletes_index_files_of_one_class(harness, other_harness):
    directories = []
    for class_harness in (harness, other_harness):
        note = class_harness.build_upload("# Zebras\nZebras have stripes and eat grass.", "a.md")
        class_harness.run_staff_command("notes add", file=[note])
        class_harness.run_command(STUDENT_ID, "search", question="zebra stripes")
        directories.append(get_index_directory(harness.app.settings, class_harness.server_id))
    harness.run_staff_command("class purge", confirm="DELETE")
    assert [directory.exists() for directory in directories] == [True, True]
    harness.run_staff_command("class purge", everything=True, confirm="DELETE")
    assert [directory.exists() for directory in directories] == [False, True]
