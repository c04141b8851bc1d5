"""Creating and removing assignments, and submitting answers."""

import json
from datetime import UTC, date, datetime, timedelta
from itertools import permutations, product

import pytest

from support.command_harness import STAFF_ID
from support.grading import get_first_grade, import_roster, submit_example
from vectutor.core.hooks import AnswerScope
from vectutor.core.request import Caller, Request
from vectutor.errors import FileFormatError, InvalidOptionError, InvalidStateError, NotFoundError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework import definitions
from vectutor.features.homework.date_options import AmbiguousDateOptionError
from vectutor.features.homework.exports import HOOKS
from vectutor.features.homework.repository.assignments import load_assignment
from vectutor.features.homework.repository.submissions import get_student_questions
from vectutor.features.homework.submissions import SubmissionRejectedError
from vectutor.vectors.store import ModelNotInstalledError

pytestmark = pytest.mark.storage


def get_assignment(harness, number=1):
    with harness.app.database.read() as connection:
        return load_assignment(connection, harness.server_id, number)


def list_student_questions(harness, user_id):
    assignment = get_assignment(harness)
    with harness.app.database.read() as connection:
        questions = get_student_questions(connection, assignment, user_id)
    return [questions[number] for number in sorted(questions)]


def test_due_date_alone_creates_default_assignment(harness):
    reply = harness.run_staff_command("homework set", due="Friday 5pm")
    assert reply.data == {"assignment": 1, "possible": 24, "due": "2027-03-05T17:00:00+00:00"}
    assert "10 generated questions, 7 challenges" in str(reply)
    replies = [harness.run_command(1, "homework open", question=number) for number in range(1, 18)]
    commands = [item_reply.buttons[0].command for item_reply in replies]
    assert commands == ["homework answer"] * 10 + ["homework find"] * 7
    assert "/search measuring bias" in replies[-1].footnotes[-1]


def test_second_sample_of_pack_needs_new_date_and_repeats_no_question(harness):
    options = {"pack": "concepts", "count": 5}
    harness.run_staff_command("homework set", due="Friday 5pm", **options)
    duplicate_reply = harness.run_command(STAFF_ID, "homework set", due="Friday 5pm", **options)
    assert isinstance(duplicate_reply.error, InvalidStateError)
    harness.run_staff_command("homework set", due="in 2 weeks", **options)
    assert not get_assignment(harness, 2).has_shared_questions(get_assignment(harness, 1))


def test_ambiguous_date_creates_nothing_until_resolved(harness):
    options = {"due": "4/5", "pack": "week1", "opens": "tomorrow at 9"}
    reply = harness.run_command(STAFF_ID, "homework set", **options)
    assert reply.failed
    assert isinstance(reply.error, AmbiguousDateOptionError)
    assert isinstance(harness.run_command(STAFF_ID, "homework open").error, NotFoundError)
    reply = harness.press_button(STAFF_ID, reply, "Tue 4 May 2027, 23:59 UTC")
    reply = harness.press_button(STAFF_ID, reply, "Tue 2 Mar 2027, 09:00 UTC")
    assert "Opens: Tue 2 Mar 2027, 09:00 UTC\nDue: Tue 4 May 2027, 23:59 UTC" in str(reply)


def test_generated_questions_differ_by_student_but_share_topics_and_model(harness):
    harness.run_staff_command("homework set", due="friday", generated=4, model="minilm")
    first_reply = harness.run_command(1, "homework open", question=1)
    for user_id, number in product((1, 2), (4, 3, 2, 1)):
        harness.run_command(user_id, "homework open", question=number)
    assert harness.run_command(1, "homework open", question=1) == first_reply
    questions = list_student_questions(harness, 1)
    pairs = list(zip(questions, list_student_questions(harness, 2), strict=True))
    assert all(first.topic == second.topic for first, second in pairs)
    assert any(first.words != second.words for first, second in pairs)
    assert {question.model for question in questions} == {"minilm"}
    harness.submit_answer(1, 1, questions[0].answers[0])
    harness.advance_time(days=7)
    assert get_first_grade(harness, 1) == "1 of 4"


def test_pack_imported_from_file_name_with_comma_can_be_assigned(harness):
    upload = harness.build_upload("question,answer\nIs it?,true\n", "Week 2, part 1.csv")
    pack_name = harness.run_staff_command("quiz import", file=upload).data["pack"]
    harness.run_staff_command("quiz release", pack=pack_name)
    reply = harness.run_staff_command("homework set", due="friday", pack=f"week1, {pack_name}")
    assert reply.data["possible"] == 4
    assert "week-2-part-1 is released" in str(reply)


def test_open_assignment_requires_its_model(harness):
    harness.run_staff_command("homework set", due="tomorrow", challenges="antonym", model="minilm")
    assert harness.run_command(STAFF_ID, "models remove", name="minilm").failed
    harness.advance_time(days=2)
    harness.run_staff_command("models remove", name="minilm")
    reply = harness.run_command(STAFF_ID, "homework extend", assignment=1, student=1, until="fri")
    assert isinstance(reply.error, ModelNotInstalledError)
    assert not get_assignment(harness).policy.extensions


def test_repeated_or_unparsable_answer_uses_no_attempt(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1", attempts=2)
    assert harness.submit_answer(1, 3, "lots").failed
    receipt = harness.submit_answer(1, 3, "0.9").data["receipt"]
    assert harness.submit_answer(1, 3, "0.9").data["receipt"] == receipt
    assert harness.submit_answer(1, 3, "0,42").data["receipt"] != receipt
    assert isinstance(harness.submit_answer(1, 3, "0.1").error, SubmissionRejectedError)
    harness.advance_time(days=7)
    assert isinstance(harness.submit_answer(1, 1, "cat").error, SubmissionRejectedError)
    assert get_first_grade(harness, 1) == "1 of 3"


def test_example_uses_attempt_only_when_submitted_with_explanation(harness):
    harness.run_staff_command("homework set", due="friday", challenges="antonym", attempts=1)
    invalid_reply = submit_example(harness, 1, word="happy", antonym="sad", synonym="glad")
    assert invalid_reply.data == {"holds": False}
    incomplete_reply = submit_example(harness, 1, word="buy", antonym="sell")
    assert isinstance(incomplete_reply.error, InvalidOptionError)
    assert "synonym" in str(incomplete_reply)
    valid_reply = submit_example(harness, 1, word="buy", antonym="sell", synonym="purchase")
    assert valid_reply.data == {"holds": True}
    assert "buy · sell 0.963 buy · purchase 0.884" in " ".join(str(valid_reply).split())
    assert get_first_grade(harness, 1) == "not yet due"
    receipt_reply = harness.press_button(1, valid_reply, "Explain", explanation="Same contexts.")
    assert "receipt" in receipt_reply.data
    harness.advance_time(days=7)
    assert get_first_grade(harness, 1) == "not yet marked"


def test_removed_assignment_number_is_not_reused(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework remove", assignment=1)
    reply = harness.run_staff_command("homework set", due="friday", pack="week1")
    assert reply.data["assignment"] == 2
    assert isinstance(harness.submit_answer(1, 1, "cat").error, NotFoundError)


def test_remove_rejects_assignment_with_submissions(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(1, 1, "cat")
    reply = harness.run_command(STAFF_ID, "homework remove", assignment="week1")
    assert isinstance(reply.error, InvalidStateError)
    assert get_assignment(harness).title == "week1"


def test_answer_sent_last_counts_in_any_order_of_arrival(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.advance_time(minutes=1)
    for user_id, arrivals in enumerate(permutations(enumerate(["cat", "dog", "cat"])), 1):
        for index, answer in arrivals:
            sent_at = harness.now - timedelta(seconds=3 - index)
            options = {"assignment": 1, "question": 1, "answer": answer, "sent_at": sent_at}
            assert not harness.run_command(user_id, "homework answer", **options).failed
    assert [row[-1] for row in harness.export_rows()[1:]] == ["1"] * 6


def test_answer_sent_before_deadline_is_accepted_after_it(harness):
    harness.run_staff_command("homework set", due="2 March 12:00", pack="week1")
    sent_at = harness.now + timedelta(hours=23, minutes=59)
    harness.advance_time(days=1, minutes=2)
    harness.run_command(
        1, "homework answer", assignment=1, question=1, answer="cat", sent_at=sent_at
    )
    assert get_first_grade(harness, 1) == "1 of 3"


def test_forms_show_their_question(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1", challenges="antonym")
    question_reply = harness.run_command(1, "homework open", question=2)
    form_reply = harness.press_button(1, question_reply, "Type your answer")
    assert [field.option for field in form_reply.form.fields] == ["answer"]
    assert "Name the secret model." in str(form_reply)
    challenge_reply = harness.run_command(1, "homework open", question=4)
    assert "whose antonym" in str(harness.press_button(1, challenge_reply, "Check my example"))
    check_reply = submit_example(harness, 1, 4, word="buy", antonym="sell", synonym="purchase")
    form_reply = harness.press_button(1, check_reply, "Explain")
    assert form_reply.form.options["word"] == "buy"
    assert "Why might the opposite" in str(form_reply)
    assert get_first_grade(harness, 1) == "not yet due"


def test_staff_trials_are_not_counted_and_do_not_block_removal(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1", challenges="profession")
    assert "not counted" in str(harness.submit_answer(STAFF_ID + 1, 1, "cat"))
    submit_example(harness, STAFF_ID + 1, 4, profession="midwife")
    assert harness.run_staff_command("homework results").data["students"] == 0
    assert harness.run_staff_command("homework mark").data == {"waiting": 0}
    assert harness.export_rows()[1:] == []
    harness.run_staff_command("homework remove", assignment=1)


def test_staff_member_on_roster_counts_as_student(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(STAFF_ID + 1, 1, "cat")
    import_roster(harness, "Name,ID\nAna Diaz,7\n")
    harness.run_staff_command("class link", student="7", account=STAFF_ID + 1)
    assert harness.export_rows()[1][-1] == "1"


def test_change_corrects_title_and_wording_without_changing_marks(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.submit_answer(1, 1, "cat")
    question_id = get_assignment(harness).items[0].question.id
    options = {"assignment": 1, "title": "Pets", "question": 1, "wording": "Which one meows?"}
    harness.run_staff_command("homework change", **options)
    assert "Which one meows?" in str(harness.run_command(1, "homework open", question=1))
    assert get_assignment(harness).items[0].question.id == question_id
    assert [row[-1] for row in harness.export_rows()] == ["Homework 1: Pets (out of 3)", "1"]


def test_change_corrects_options_and_the_responses_that_select_them(harness):
    content = 'question,A,B,C,answer\nPurrs?,cta,dog,fish,A\nMammals?,cta,dog,fish,"A, B"\n'
    harness.run_staff_command("quiz import", file=harness.build_upload(content, "pets.csv"))
    harness.run_staff_command("homework set", due="friday", pack="pets")
    for user_id, answers in {1: ("cta", "cta, dog"), 2: ("dog", "cta, fish")}.items():
        for number, answer in enumerate(answers, 1):
            harness.submit_answer(user_id, number, answer)
    for number in (1, 2):
        options = {"assignment": 1, "question": number, "choice": "cta", "wording": "kitten"}
        harness.run_staff_command("homework change", **options)
        reply = str(harness.run_command(1, "homework open", question=number))
        assert "kitten" in reply
        assert "cta" not in reply
    assert [row[-1] for row in harness.export_rows()[1:]] == ["2", "0"]
    options = {"assignment": 1, "question": 2, "answer": "kitten | fish", "confirm": True}
    harness.run_staff_command("homework regrade", **options)
    assert [row[-1] for row in harness.export_rows()[1:]] == ["1", "1"]


@pytest.mark.parametrize(
    ("question", "choice", "wording", "expected"),
    [
        (1, "B", "puppy", "not the text of an option"),
        (1, "dog", "cat", "appears twice"),
        (1, "dog", "x" * 201, "shorten it to 200"),
        (2, "dog", "puppy", "has no options"),
    ],
)
def test_change_rejects_invalid_option_wording(harness, question, choice, wording, expected):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    original = get_assignment(harness)
    options = {"assignment": 1, "question": question, "choice": choice, "wording": wording}
    assert expected in str(harness.run_command(STAFF_ID, "homework change", **options).error)
    assert get_assignment(harness) == original


@pytest.mark.parametrize(
    "options", [{"late_penalty": 10}, {"title": "Other"}, {"due": "1 March 9am"}, {"wording": "x"}]
)
def test_change_applies_checks_of_set(harness, options):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework set", due="friday", pack="week1", title="Other")
    original = get_assignment(harness)
    assert harness.run_command(STAFF_ID, "homework change", assignment=1, **options).failed
    assert get_assignment(harness) == original


def test_enabling_instant_feedback_defaults_to_one_attempt(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    harness.run_staff_command("homework change", assignment=1, instant_feedback=True)
    assert get_assignment(harness).policy.max_attempts == 1


def build_staff_request(harness):
    return Request(harness.app, Caller(harness.server_id, 5, STAFF_ID, "staff"), harness.now)


def test_missed_items_give_most_frequent_wrong_answer(harness):
    harness.run_staff_command("homework set", due="friday", pack="week1")
    for user_id, answer in enumerate(["glove", "the GloVe", "bert", "zanzibar"], 1):
        harness.submit_answer(user_id, 2, answer)
    request = build_staff_request(harness)
    (item,) = HOOKS.list_missed_items(request, AnswerScope())
    assert (item.student_count, item.wrong_count, item.top_wrong_answer) == (4, 3, "glove")
    assert not HOOKS.list_missed_items(request, AnswerScope(user_ids=frozenset({4})))
    assert not HOOKS.list_missed_items(request, AnswerScope(start=harness.now + timedelta(1)))


def test_definitions_are_recreated_with_moved_dates(harness, other_harness):
    harness.run_staff_command("homework set", due="Friday 5pm", pack="week1", challenges="antonym")
    harness.run_staff_command("homework extend", assignment=1, student=1, until="20 March")
    with harness.app.database.read() as connection:
        stored = json.loads(json.dumps(definitions.export_definitions(connection, 77)))
    arguments = (date(2027, 10, 4), "Europe/London")
    with AuditLog.begin_transaction(build_staff_request(other_harness)) as audit_log:
        definitions.create_from_definitions(audit_log, stored, *arguments)
        assert definitions.create_from_definitions(audit_log, stored, *arguments) == []
        with pytest.raises(FileFormatError):
            definitions.create_from_definitions(audit_log, [{"title": "x"}], *arguments)
    created = get_assignment(other_harness)
    assert created.items == get_assignment(harness).items
    assert created.policy.due_at == datetime(2027, 10, 8, 16, tzinfo=UTC)
    assert not created.policy.extensions
