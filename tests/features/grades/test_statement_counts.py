"""The number of SQL statements does not grow with assignments or students."""

import pytest
from sqlalchemy import Engine, event

from support.command_harness import STAFF_ID
from support.grading import set_open_assignment

pytestmark = pytest.mark.storage


def count_statements(action):
    statements = []

    def record_statement(_connection, _cursor, statement, *_):
        # Class settings are reloaded whenever their cache expires.
        if not statement.startswith("PRAGMA") and "FROM classes" not in statement:
            statements.append(statement)

    event.listen(Engine, "before_cursor_execute", record_statement)
    try:
        assert not action().failed
    finally:
        event.remove(Engine, "before_cursor_execute", record_statement)
    return len(statements)


def measure_term(harness, assignment_count, student_count):
    for number in range(1, assignment_count + 1):
        set_open_assignment(harness, title=f"Week {number}")
        for user_id in range(1, student_count + 1):
            harness.submit_answer(user_id, 1, f"It is {user_id}.", assignment=number)
    queue = harness.run_staff_command("homework mark")
    return {
        "answer": count_statements(lambda: harness.submit_answer(1, 2, "Two.")),
        "press": count_statements(lambda: harness.press_button(STAFF_ID, queue, "2 of 2")),
        "grades": count_statements(lambda: harness.run_command(1, "grades")),
        "archive": count_statements(lambda: harness.run_staff_command("class archive")),
    }


def test_statement_counts_are_constant(harness, other_harness):
    assert measure_term(other_harness, 12, 8) == measure_term(harness, 1, 2)
