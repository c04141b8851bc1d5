import pytest

from support.command_harness import STAFF_ID
from support.grading import import_roster

pytestmark = pytest.mark.storage


def test_transfer_moves_answers_with_their_questions_and_skips_conflicts(harness):
    import_roster(harness, "Name,ID\nAna Diaz,7\n")
    harness.run_staff_command("class link", student="7", account=1)
    harness.run_staff_command("homework set", due="friday", generated=1)
    harness.run_staff_command("homework set", due="friday", pack="week1")
    original_question = harness.run_command(1, "homework open", assignment=1, question=1).body[0]
    harness.run_command(2, "homework open", assignment=1, question=1)
    receipt = harness.submit_answer(1, 1, "A").data["receipt"]
    harness.submit_answer(1, 1, "dog", assignment=2)
    harness.submit_answer(2, 1, "cat", assignment=2)

    link_reply = harness.run_staff_command("class link", student="7", account=2)
    transfer_reply = harness.press_button(STAFF_ID, link_reply, "Move their work")

    assert "Homework 2" in str(transfer_reply)
    assert "Homework 1" not in str(transfer_reply)
    item_reply = harness.run_command(2, "homework open", assignment=1, question=1)
    assert item_reply.body[0] == original_question
    assert receipt in str(item_reply)
    assert harness.export_rows()[1][-1] == "1"


@pytest.mark.parametrize(("new", "expected"), [(3, ["1", "missing"]), (2, ["missing", "1"])])
def test_transfer_moves_roster_link_unless_new_account_has_one(harness, new, expected):
    import_roster(harness, "Name,ID\nAna Diaz,s1\nBo Marsh,s2\n")
    for user_id in (1, 2):
        harness.run_staff_command("class link", student=f"s{user_id}", account=user_id)
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(1, 1, "cat")
    harness.run_staff_command("class move", old=1, new=new)
    harness.advance_time(days=7)
    assert [row[-1] for row in harness.export_rows()[1:]] == expected


def test_transfer_moves_extension_and_excusal(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework set", due="friday", pack="week1", title="Resit")
    harness.run_staff_command("homework extend", assignment=1, student=1, until="20 March")
    harness.run_staff_command("homework excuse", student=1, work="2")
    harness.run_staff_command("class move", old=1, new=2)
    harness.advance_time(days=7)
    for user_id, expected in ((1, ["missing", "missing"]), (2, ["not yet due", "excused"])):
        results = harness.run_command(user_id, "grades").data["results"]
        assert [result["grade"] for result in results] == expected


def test_forget_after_transfer_leaves_neither_account_in_history(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework regrade", assignment=1, student=41, mark=2)
    harness.run_staff_command("class move", old=41, new=42)
    assert harness.export_rows()[1][1:] == ["42", "2"]
    assert "41" not in str(harness.run_staff_command("homework history"))
    harness.run_staff_command("class forget", student=42, confirm="DELETE")
    assert "42" not in str(harness.run_staff_command("homework history"))
