"""Release of marks, extensions and standing extensions."""

import pytest

from support.command_harness import STAFF_ID
from support.grading import get_first_grade
from vectutor.errors import InvalidOptionError
from vectutor.features.grades.views import MARKS_HIDDEN_MESSAGE

pytestmark = pytest.mark.storage


@pytest.fixture(autouse=True)
def answered_assignment(harness):
    """Users 1 and 2 have 1 of 3 in an assignment that is due on 5 March."""
    harness.run_staff_command("homework set", due="friday", pack="week1")
    for user_id in (1, 2):
        harness.submit_answer(user_id, 1, "cat")


def open_question(harness, user_id, number):
    return str(harness.run_command(user_id, "homework open", assignment=1, question=number))


def test_release_shows_marks_but_no_keys_and_nothing_to_extended_student(harness):
    reply = harness.run_staff_command("homework extend", assignment=1, student=2, until="20 March")
    harness.press_button(STAFF_ID, reply, "Release marks")
    assert get_first_grade(harness, 1) == MARKS_HIDDEN_MESSAGE
    harness.advance_time(days=7)
    assert get_first_grade(harness, 1) == "1 of 3"
    assert "Zanzibar" not in open_question(harness, 1, 2)
    harness.run_staff_command("homework extend", assignment=1, student=3, until="20 March")
    assert get_first_grade(harness, 2) == MARKS_HIDDEN_MESSAGE
    assert "1 of 1" not in open_question(harness, 2, 1)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("homework extend", {"assignment": 1, "student": 2, "until": "20 March"}),
        ("homework change", {"assignment": 1, "due": "20 March"}),
        ("homework set", {"due": "20 March", "pack": "week1"}),
    ],
)
def test_visible_marks_survive_reopening(harness, command, options):
    harness.advance_time(days=7)
    harness.run_staff_command(command, **options)
    for user_id in (1, 2):
        assert get_first_grade(harness, user_id).startswith("1 of 3")
        assert "1 of 1" in open_question(harness, user_id, 1)
    assert "Zanzibar" not in open_question(harness, 1, 2)


def test_new_answer_after_reopening_has_hidden_mark(harness):
    harness.advance_time(days=7)
    harness.run_staff_command("homework extend", assignment=1, student=2, until="20 March")
    receipt = str(harness.submit_answer(2, 2, "zanzibar"))
    assert "1 of 1" not in receipt
    assert "points" not in receipt
    assert get_first_grade(harness, 2) == MARKS_HIDDEN_MESSAGE


def test_standing_extension_covers_work_due_while_it_lasts(harness):
    harness.advance_time(days=5)
    harness.run_staff_command("homework extend", assignment="all", student=2, until="3 days")
    assert harness.submit_answer(2, 2, "zanzibar").failed
    harness.run_staff_command("homework set", due="10 March", pack="week1", title="Second")
    harness.advance_time(days=7)
    assert harness.submit_answer(1, 1, "cat", assignment=2).failed
    assert not harness.submit_answer(2, 1, "cat", assignment=2).failed
    harness.run_staff_command("homework extend", assignment="all", student=2, until="none")
    harness.run_staff_command("homework set", due="15 March", pack="week1", title="Third")
    assert "13 Mar" in str(harness.run_command(2, "homework open", assignment=2))
    assert "15 Mar" in str(harness.run_command(2, "homework open", assignment=3))


@pytest.mark.parametrize("until", ["Friday", "61 days", "-1"])
def test_standing_extension_needs_day_count(harness, until):
    reply = harness.run_command(
        STAFF_ID, "homework extend", assignment="all", student=2, until=until
    )
    assert isinstance(reply.error, InvalidOptionError)
