"""Regrading, voiding and totals that staff set."""

import pytest

from support.command_harness import STAFF_ID
from support.grading import get_first_grade
from vectutor.errors import InvalidOptionError

pytestmark = pytest.mark.storage


def list_grades(harness):
    return [get_first_grade(harness, user_id) for user_id in (1, 2, 3)]


@pytest.fixture
def regrade_reply(harness):
    """The reply to a new key that user 2's answer meets, after user 3 was marked manually."""
    harness.run_staff_command("homework set", due="friday", pack="week1")
    for user_id, answer in enumerate(["0.42", "0.6", "0.9"], 1):
        harness.submit_answer(user_id, 3, answer)
    harness.advance_time(days=7)
    options = {"assignment": 1, "question": 3}
    harness.run_staff_command("homework regrade", student=3, mark=0.5, **options)
    preview = harness.run_staff_command("homework regrade", answer="0.65 +- 0.05", **options)
    assert preview.data == {"changed": 2, "applied": False}
    assert list_grades(harness) == ["1 of 3", "0 of 3", "0.5 of 3"]
    return harness.press_button(STAFF_ID, preview, "Regrade")


def test_new_key_regrades_all_but_manual_marks(harness, regrade_reply):
    assert "2 marks: 1 up, 1 down" in str(regrade_reply)
    assert list_grades(harness) == ["0 of 3", "1 of 3", "0.5 of 3"]
    assert "0.6" in str(harness.run_staff_command("homework results", question=3, student=2))
    assert "1 × 0.9" in str(harness.run_staff_command("homework results", question=3))


def test_void_excludes_question_until_undone(harness, regrade_reply):
    harness.run_staff_command("homework void", assignment=1, question=3)
    assert get_first_grade(harness, 2) == "0 of 2"
    harness.run_staff_command("homework void", assignment=1, question=3, undo=True)
    assert get_first_grade(harness, 2) == "1 of 3"


def test_history_lists_changes_latest_first(harness, regrade_reply):
    harness.run_staff_command("homework void", assignment=1, question=3)
    prefix = "Mon 8 Mar 2027, 12:00 UTC, user100: Homework 1"
    assert harness.run_staff_command("homework history").body[:3] == [
        f"{prefix}, question 3 voided",
        f"{prefix}, question 3 key set to 0.65 ± 0.05 (was 0.4242 ± 0.01)",
        f"{prefix}, user3, question 3 marked 0.5 of 1 (was 0)",
    ]


def test_key_is_chosen_by_text_and_never_by_letter(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(1, 1, "dog")
    harness.advance_time(days=7)
    options = {"assignment": 1, "question": 1, "confirm": True}
    assert "fish" in str(harness.run_command(STAFF_ID, "homework regrade", answer="B", **options))
    assert get_first_grade(harness, 1) == "0 of 3"
    harness.run_staff_command("homework regrade", answer="Dog", **options)
    assert get_first_grade(harness, 1) == "1 of 3"


def test_results_accept_typed_answer_for_all_who_gave_it(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    for user_id, answer in enumerate(["Unguja", "unguja", "zanzibar"], 1):
        harness.submit_answer(user_id, 2, answer)
    harness.advance_time(days=7)
    results = harness.run_staff_command("homework results", question=2)
    assert "2 × Unguja" in str(results)
    preview = harness.press_button(STAFF_ID, results, "Accept “Unguja”")
    harness.press_button(STAFF_ID, preview, "Regrade")
    assert list_grades(harness) == ["1 of 3"] * 3


def test_points_and_select_all_are_graded(harness):
    content = (
        "question,A,B,C,answer,points\n"
        'Select all that are pets,cat,stone,dog,"A, C",2.5\n'
        "What is the cosine?,,,,0.75,1\n"
    )
    harness.run_staff_command("quiz import", file=harness.build_upload(content, "mixed.csv"))
    assert (
        harness.run_staff_command("homework set", due="friday", pack="mixed").data["possible"]
        == 3.5
    )
    for user_id, answers in enumerate([("cat, dog", "75%"), ("cat", "3/4"), ("dog, cat", "1")], 1):
        for number, answer in enumerate(answers, 1):
            assert not harness.submit_answer(user_id, number, answer).failed
    harness.advance_time(days=7)
    assert list_grades(harness) == ["3.5 of 3.5", "1 of 3.5", "2.5 of 3.5"]


def test_total_set_by_staff_needs_no_answer_and_can_be_undone(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    options = {"assignment": "week1", "student": 1}
    harness.run_staff_command("homework regrade", mark=2.5, comment="On paper.", **options)
    assert "2.5" not in get_first_grade(harness, 1)
    harness.advance_time(days=7)
    assert get_first_grade(harness, 1) == "2.5 of 3"
    overview = str(harness.run_command(1, "homework open"))
    assert "2.5 of 3 points, set by staff" in overview
    assert "On paper." in overview
    reply = harness.run_command(STAFF_ID, "homework regrade", mark=4, **options)
    assert isinstance(reply.error, InvalidOptionError)
    assert get_first_grade(harness, 1) == "2.5 of 3"
    harness.run_staff_command("homework regrade", undo=True, **options)
    assert get_first_grade(harness, 1) == "missing"
