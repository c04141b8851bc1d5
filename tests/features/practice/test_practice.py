import csv
from collections import Counter
from random import Random

import pytest

from support.harness import TerminalHarness, get_button_labels, get_message_text
from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.hooks import AnswerScope, MissedItem, collect_hook_results
from vectutor.core.request import Caller, Request
from vectutor.errors import InvalidStateError, NotFoundError
from vectutor.features.practice.exports import list_missed_items
from vectutor.features.practice.models import choose_subject
from vectutor.features.questions.generation.word_pool import InsufficientVocabularyError

PACK_CSV = "question,a,b,answer,explanation\nWho purrs?,cat,dog,A,Why."


@pytest.fixture
def imported_pack(terminal, tmp_path):
    (tmp_path / "pets.csv").write_text(PACK_CSV)
    assert not terminal("/quiz import pets.csv").failed


@pytest.fixture
def released_pack(terminal, imported_pack):
    assert not terminal("/quiz release pets").failed


def test_unreleased_pack_is_hidden(terminal, imported_pack):
    reply = terminal("/practice pets")
    assert isinstance(reply.error, NotFoundError)
    assert str(reply).count("pets") == 1  # It is quoted, and not among the suggestions.
    assert not any("purrs" in str(terminal("/practice")) for _ in range(10))


def test_released_pack_is_hidden_from_other_classes(app, released_pack):
    other_terminal = TerminalHarness(app, server_id=7)
    assert isinstance(other_terminal("/practice pets").error, NotFoundError)


def test_first_response_is_final(terminal, released_pack):
    reply = terminal("/practice pets")
    assert reply.data["text"] == "Who purrs?"
    assert "Why." not in str(reply)
    assert terminal("/practice answer:dog").data == {"right": False, "answer": "cat"}
    assert terminal("/practice answer:cat").data == {"right": False, "answer": "cat"}


def test_question_in_live_quiz_is_locked_until_reveal(terminal, released_pack):
    terminal("/practice pets")
    assert "Who purrs?" in str(terminal("/quiz start pets"))
    assert isinstance(terminal("/practice answer:cat").error, InvalidStateError)
    assert isinstance(terminal("/practice pets").error, InvalidStateError)
    terminal("/quiz reveal")
    assert terminal("/practice answer:cat").data["right"]


def test_student_export_hides_grade_of_locked_question(app, harness):
    request = Request(app, Caller(PRACTICE_SERVER_ID, 5, 1, "user1"))
    harness.server_id = PRACTICE_SERVER_ID  # The only class that can start a quiz without Discord.

    def export_files():
        files = collect_hook_results(request, lambda hooks: hooks.export_student_data)
        return {file.name: file.content.decode("utf-8-sig").splitlines() for file in files}

    def export_grades():
        return [row["right"] for row in csv.DictReader(export_files()["practice.csv"])]

    assert export_files() == {}
    harness.run_staff_command("quiz import", file=harness.build_upload(PACK_CSV, "pets.csv"))
    harness.run_staff_command("quiz release", pack="pets")
    harness.run_command(1, "practice", topic="pets")
    harness.run_command(1, "practice", answer="cat")
    assert export_grades() == ["1"]
    harness.run_staff_command("quiz start", pack="pets")
    assert export_grades() == [""]
    harness.run_command(1, "quiz answer", quiz=1, question=1, answer="cat")
    assert list(export_files()) == ["quiz-answers.csv", "practice.csv"]


def test_choose_subject_prefers_missed_subject():
    groups = [list("abcde"), list("vwxyz")]
    history = {"a": False, "b": True, "z": False}
    counts = Counter(choose_subject(groups, history, Random(seed)) for seed in range(1000))
    assert 450 < counts["a"] < 550
    assert set(counts) == set("acdevwxy")  # z is the latest subject, so it is not repeated.


def test_small_vocabulary_falls_back_to_built_in_pack(app, terminal, tmp_path, monkeypatch):
    (tmp_path / "tiny.txt").write_text("cat 1 0\ndog 1 1\n")
    app.models.import_file("tiny", tmp_path / "tiny.txt")
    monkeypatch.setattr(app, "get_default_model", lambda *_: "tiny")
    assert not any(terminal("/practice").failed for _ in range(5))
    assert isinstance(terminal("/quiz start analogy").error, InsufficientVocabularyError)
    assert terminal("/quiz start").title == "Question 1 of 5"


async def test_discord_practice_is_ephemeral_and_keeps_topic(bot_harness):
    student = bot_harness.student
    question = await bot_harness.run_command(student, "practice", topic="analogy")
    assert question.ephemeral
    feedback = await student.click(question.response, label=get_button_labels(question)[0])
    assert "Cosine to" in get_message_text(feedback)
    next_text = get_message_text(await student.click(feedback.response, label="Another"))
    assert "Practice question 2" in next_text
    assert "is to" in next_text


def release_pack(terminal, tmp_path, text):
    (tmp_path / "pets.csv").write_text(text)
    assert not terminal("/quiz import pets.csv").failed
    assert not terminal("/quiz release pets").failed


def test_topic_is_found_by_synonym(terminal):
    reply = terminal("/practice bias")
    assert reply.buttons[0].options["topic"] == "lean"


def test_open_question_shows_model_answer_and_is_not_scored(terminal, tmp_path):
    release_pack(terminal, tmp_path, "question,kind,answer\nWhy?,open,Because.\nOK?,poll,")
    assert {terminal("/practice pets").data["text"] for _ in range(5)} == {"Why?"}
    reply = terminal("/practice answer:unsure")
    assert reply.data["right"] is None
    assert "Because." in str(reply)
    assert "0 of 0" in str(reply)


async def test_select_all_form_shows_question(bot_harness):
    upload = ("pets.csv", b'question,a,b,c,answer\nWhich are odd?,1,2,3,"A, C"')
    await bot_harness.run_command(bot_harness.instructor, "quiz import", file=upload)
    await bot_harness.run_command(bot_harness.instructor, "quiz release", pack="pets")
    student = bot_harness.student
    question = await bot_harness.run_command(student, "practice", topic="pets")
    form = await student.click(question.response, label="Select answers")
    assert "Which are odd?" in str(form.modal)
    feedback = await student.submit_modal(form, {"answer": ["A", "C"]})
    assert "Right" in get_message_text(feedback)


def test_missed_items_count_first_answers(app, harness):
    harness.run_staff_command("quiz import", file=harness.build_upload(PACK_CSV, "pets.csv"))
    harness.run_staff_command("quiz release", pack="pets")
    for user_id, answer in [(1, "dog"), (1, "cat"), (2, "dog"), (3, "cat")]:
        harness.run_command(user_id, "practice", topic="pets")
        harness.run_command(user_id, "practice", answer=answer)
    request = Request(app, Caller(harness.server_id, 5, 1, "user1"))
    expected = MissedItem("Practice", "Who purrs?", 3, 2, "dog")
    assert list_missed_items(request, AnswerScope()) == [expected]
    assert list_missed_items(request, AnswerScope(user_ids=frozenset({3}))) == []


def test_archive_has_practice_attempts(terminal, released_pack):
    terminal("/practice pets")
    terminal("/practice answer:cat")
    files = {file.name: file.content for file in terminal("/class archive").files}
    (row,) = csv.DictReader(files["practice.csv"].decode("utf-8-sig").splitlines())
    assert (row["text"], row["answer"], row["right"]) == ("Who purrs?", "cat", "1")
