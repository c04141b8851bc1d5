"""No output that a student can reach has a hidden key or mark, or another student's work."""

import re

import pytest

from support.command_harness import STAFF_ID
from support.grading import get_first_grade, import_roster
from vectutor.core.command import Access
from vectutor.core.registry import Registry
from vectutor.core.request import Caller, Request
from vectutor.core.runner import get_completions
from vectutor.db.schema import reflect_class_tables
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features import grades, homework, roster
from vectutor.features.homework.submissions import SubmissionRejectedError

KEY_PATTERN = re.compile("Zanzibar|0.4242|Felines|island|Answer:")
RECEIPT_PATTERN = re.compile(r"\b[A-Z2-9]{5}-[A-Z2-9]{5}\b")
CORRECT_NUMBER = "0.43"
INCORRECT_NUMBER = "0.91"
FEATURES = (homework.FEATURE, grades.FEATURE, roster.FEATURE)
MAX_PRACTICE_DRAWS = 100


def list_feature_commands():
    """Return the commands in the tables of `FEATURES`, failing if a feature has none."""
    commands = []
    for feature in FEATURES:
        feature_commands = Registry([feature]).commands
        assert feature_commands, f"{feature.package} declares no commands"
        commands += feature_commands.values()
    return commands


def collect_visible_output(harness, user_id):
    """Return every reply reachable by buttons, every download and every completion, as text."""
    pending = [("homework open", {}), ("grades", {}), ("privacy-download", {})]
    visited = []
    outputs = []
    while pending:
        invocation = pending.pop()
        if invocation in visited:
            continue
        visited.append(invocation)
        command_name, options = invocation
        reply = harness.run_command(user_id, command_name, **options)
        file_contents = [file.content.decode() for file in reply.files]
        outputs.append(repr((str(reply), reply.data, reply.buttons, file_contents)))
        pending += [
            (button.command, button.options)
            for button in reply.buttons
            if button.command == "homework open"
        ]
    request = Request(harness.app, Caller(harness.server_id, 5, user_id, "student"), harness.now)
    for command in list_feature_commands():
        for option_name in command.parameters:
            outputs += get_completions(command, option_name, request, "")
    return RECEIPT_PATTERN.sub("receipt", "\n".join(outputs))


@pytest.fixture
def quiz_publisher(harness):
    """Let quizzes start without a Discord channel."""
    harness.app.publish_quiz = lambda *_: True


def test_student_access_is_limited_to_student_commands():
    commands = list_feature_commands()
    names = {command.name for command in commands if command.access is Access.STUDENT}
    assert names == {"homework open", "homework answer", "homework find", "grades", "link"}


def test_correct_and_incorrect_answers_look_identical_until_last_extension_ends(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1", late_days=1)
    harness.run_staff_command("homework extend", assignment=1, student=3, until="20 March")
    correct_receipt = RECEIPT_PATTERN.sub("", str(harness.submit_answer(1, 3, CORRECT_NUMBER)))
    incorrect_receipt = RECEIPT_PATTERN.sub("", str(harness.submit_answer(2, 3, INCORRECT_NUMBER)))
    assert correct_receipt.replace(CORRECT_NUMBER, INCORRECT_NUMBER) == incorrect_receipt
    for days in (0, 6, 14):  # open; closed for users 1 and 2; within the extension's late day
        harness.advance_time(days=days)
        correct_output = collect_visible_output(harness, 1)
        incorrect_output = collect_visible_output(harness, 2)
        assert correct_output.replace(CORRECT_NUMBER, INCORRECT_NUMBER) == incorrect_output
        assert not KEY_PATTERN.search(correct_output)
    harness.advance_time(days=1)
    output = collect_visible_output(harness, 1)
    assert "Answer: Zanzibar" in output
    assert "1 of 3 points" in output


def test_instant_feedback_shows_mark_but_not_key(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1", instant_feedback=True)
    assert "0 of 1" in str(harness.submit_answer(1, 2, "glove"))
    assert isinstance(harness.submit_answer(1, 2, "zanzibar").error, SubmissionRejectedError)
    assert get_first_grade(harness, 1) == "0 of 3 so far"
    assert not KEY_PATTERN.search(collect_visible_output(harness, 1))


def test_closed_assignment_hides_keys_shared_with_unopened_assignment(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    reply = harness.run_staff_command(
        "homework set", opens="20 March", due="25 March", pack="week1", title="Resit"
    )
    assert "Homework 1" in str(reply)
    harness.submit_answer(1, 3, CORRECT_NUMBER)
    harness.advance_time(days=7)
    output = collect_visible_output(harness, 1)
    assert not KEY_PATTERN.search(output)
    assert "Resit" not in output
    assert "points" not in output
    open_reply = harness.run_command(1, "homework open", assignment=2, question=1)
    assert isinstance(open_reply.error, NotFoundError)
    assert isinstance(harness.submit_answer(1, 1, "cat", assignment=2).error, NotFoundError)


def test_practice_withholds_released_pack_while_assignment_is_open(harness):
    harness.run_staff_command("quiz release", pack="week1")
    assert not harness.run_command(1, "practice", topic="week1").failed
    harness.run_staff_command("homework set", due="friday", pack="week1")
    answer_reply = harness.run_command(1, "practice", answer="1")
    assert answer_reply.failed
    assert "homework" in str(answer_reply)
    assert harness.run_command(1, "practice", topic="week1").failed
    assert not KEY_PATTERN.search(collect_visible_output(harness, 1))
    harness.advance_time(days=7)
    assert not harness.run_command(1, "practice", topic="week1").failed


def test_live_quiz_omits_questions_of_unclosed_assignments(harness, quiz_publisher):
    harness.run_staff_command("homework set", opens="tomorrow", due="friday", pack="week1", count=2)
    start_reply = harness.run_staff_command("quiz start", pack="week1")
    assert "Question 1 of 1" in str(start_reply)
    assert "2 questions" in str(start_reply)
    set_reply = harness.run_staff_command("homework set", due="friday", pack="week1", title="All")
    assert "1 question with a quiz" in str(set_reply)
    harness.run_staff_command("quiz stop")
    assert harness.run_command(STAFF_ID, "quiz start", pack="week1").failed
    harness.advance_time(days=7)
    assert "Question 1 of 3" in str(harness.run_staff_command("quiz start", pack="week1"))


def test_change_rejects_past_due_date_but_accepts_now(harness):
    harness.run_staff_command("homework set", due="20 March", pack="week1")
    harness.advance_time(days=7)
    reply = harness.run_command(STAFF_ID, "homework change", assignment=1, due="2 March")
    assert isinstance(reply.error, InvalidOptionError)
    assert not KEY_PATTERN.search(collect_visible_output(harness, 1))
    harness.run_staff_command("homework change", assignment=1, due="now")
    harness.advance_time(seconds=1)
    assert KEY_PATTERN.search(collect_visible_output(harness, 1))


def test_forget_during_quiz_erases_all_records_of_student(harness, quiz_publisher):
    old_account = 41
    new_account = 42
    mislinked_account = 43
    import_roster(harness, "Name,ID\nAna Diaz,s0777\nKen Ito,2\n")
    harness.run_staff_command("class link", student="s0777", account=mislinked_account)
    harness.run_staff_command("class link", student="s0777", account=old_account)
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(old_account, 2, "quokka")
    harness.run_staff_command(
        "homework regrade", assignment=1, question=2, student=old_account, mark=0.125
    )
    link_reply = harness.run_staff_command("class link", student="s0777", account=new_account)
    harness.press_button(STAFF_ID, link_reply, "Move their work")
    harness.run_staff_command("quiz start", pack="cosine")
    answer_reply = harness.run_command(new_account, "quiz answer", quiz=1, question=1, answer="A")
    assert not answer_reply.failed
    assert "Ana Diaz" in str(harness.run_staff_command("quiz results", by="student"))

    harness.run_staff_command("class forget", student=new_account, confirm="DELETE")

    with harness.app.database.read() as connection:
        stored_text = " ".join(
            str(cell)
            for table in reflect_class_tables(connection)
            for row in connection.execute(table.select())
            for cell in row
        )
    assert "Ken Ito" in stored_text
    assert not re.search("Diaz|s0777|quokka|marked|user42", stored_text)
    assert "0 answers" in str(harness.run_staff_command("quiz reveal"))


def test_practice_download_hides_correctness_of_assigned_question(harness):
    answers = {1: CORRECT_NUMBER, 2: INCORRECT_NUMBER}
    harness.run_staff_command("quiz release", pack="week1")
    for user_id, answer in answers.items():
        assert any(
            "cosine" in str(harness.run_command(user_id, "practice", topic="week1"))
            for _ in range(MAX_PRACTICE_DRAWS)
        )
        harness.run_command(user_id, "practice", answer=answer)
    harness.run_staff_command("homework set", due="friday", pack="week1")
    cells_after_answer = []
    for user_id, answer in answers.items():
        files = harness.run_command(user_id, "privacy-download").files
        lines = b"".join(file.content for file in files).decode().splitlines()
        cells_after_answer += [line.split(answer)[1] for line in lines if "secret cosine" in line]
    correct_cells, incorrect_cells = cells_after_answer
    assert correct_cells == incorrect_cells
    assert not KEY_PATTERN.search(correct_cells)


def test_work_is_hidden_from_classmates_and_other_classes(harness, other_harness):
    import_roster(harness, "Name,ID\nAna Diaz,1\nKen Ito,2\n")
    harness.run_staff_command("class link", student="Ana Diaz", account=1)
    harness.run_staff_command("homework set", due="friday", pack="week1", title="Ours")
    receipt = harness.submit_answer(1, 2, "quokka").data["receipt"]
    harness.advance_time(days=7)
    private_pattern = re.compile("quokka|Diaz|Ito")
    assert set(private_pattern.findall(collect_visible_output(harness, 1))) == {"quokka", "Diaz"}
    assert not private_pattern.search(collect_visible_output(harness, 2))
    assert not re.search("quokka|Diaz|Ours", collect_visible_output(other_harness, 1))
    reply = other_harness.run_command(STAFF_ID, "homework give", receipt=receipt, mark=1)
    assert isinstance(reply.error, NotFoundError)


def test_download_lists_own_grade_changes_without_marks(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework regrade", assignment="1", student=1, mark=2.75)
    harness.run_staff_command("homework excuse", student=2, work="1")
    files = {file.name: file.content for file in harness.run_command(1, "privacy-download").files}
    assert files["grade-changes.csv"].decode().splitlines()[1:] == [
        "2027-03-01T12:00:00+00:00,user100,Homework 1"
    ]
    assert not any(b"2.75" in content for content in files.values())
