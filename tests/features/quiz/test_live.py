"""Voting, results and access control, through the cogs."""

import csv
import json
import re

import pytest

from support.harness import TerminalHarness, get_button_labels, get_message_text
from vectutor.core.request import Caller, Request
from vectutor.errors import PermissionDeniedError
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import PackNotFoundError
from vectutor.features.quiz.commands.control import STALE_BUTTON_MESSAGE
from vectutor.features.quiz.exports import export_student_quiz_answers
from vectutor.features.quiz.models import QuizNotFoundError
from vectutor.features.quiz.state import QuizPhase
from vectutor.features.quiz.views.control_panel import MANUAL_REVEAL_MESSAGE

pytestmark = pytest.mark.storage


def read_columns(file, *columns):
    rows = csv.DictReader(file.content.decode("utf-8-sig").splitlines())
    return [tuple(row[column] for column in columns) for row in rows]


async def test_default_quiz_runs_from_start_to_results(bot_harness, quiz):
    student = bot_harness.student
    classmate = bot_harness.classmate
    assert (await quiz.run_subcommand("start")).ephemeral
    assert "Question 1 of 5" in quiz.get_screen_text()
    labels = get_button_labels(quiz.list_public_messages()[0])
    assert [label[0] for label in labels[:4]] == list("ABCD")
    question = quiz.load_result().questions[0].question
    wrong_option = next(option for option in question.options if option != question.answer_key)
    await bot_harness.run_command(student, "similar", words=question.words[0])
    await quiz.press_button(student, f") {question.answer_key}")
    await quiz.press_button(classmate, f") {wrong_option}")

    await bot_harness.env.advance_time(58)
    assert "2 answers · closes" in quiz.get_screen_text()
    await bot_harness.env.advance_time(3)
    assert "Voting has closed" in quiz.get_screen_text()
    await quiz.press_button(bot_harness.instructor, "Reveal")
    assert "1 of 2 got it right" in quiz.get_screen_text()
    assert f"{question.evidence[0][1]:.3f}" in quiz.get_screen_text()
    # A query after the question closed is not a look-up.
    await bot_harness.run_command(classmate, "similar", words=question.words[0])

    await quiz.press_control("Stop the quiz")
    assert "student1" not in quiz.get_screen_text()
    student_result = await quiz.press_button(classmate, "My result")
    assert student_result.ephemeral
    assert "0 of 1 right" in get_message_text(student_result)
    assert "taking part: 1 of 1" in get_message_text(student_result)
    results_text = get_message_text(await quiz.run_subcommand("results"))
    assert "1 of 2 right, 50% (95% interval 9% to 91%)" in results_text
    assert f"{wrong_option} (1)" in results_text
    assert "Looked it up while it was open: student1." in results_text
    records = TerminalHarness(bot_harness.app, bot_harness.guild.id)("/quiz results by:student")
    assert [
        (record["name"], record["marks"], record["right"], record["looked_up"])
        for record in records.data["results"]
    ] == [("student1", 1, 1, 1), ("student2", 1, 0, 0)]


async def test_replies_do_not_leak_answer_key_before_reveal(bot_harness, quiz):
    await quiz.start_quiz()
    outputs = []
    for member, option in [(bot_harness.student, "cat"), (bot_harness.classmate, "dog")]:
        receipt = await quiz.press_button(member, option)
        assert receipt.ephemeral
        student_result = await bot_harness.run_command(member, "quiz me")
        output = get_message_text(receipt) + get_message_text(student_result)
        outputs.append(output.replace(option, "OPTION"))
    assert outputs[0] == outputs[1]

    await quiz.press_control("Close voting")
    message = quiz.list_public_messages()[0]
    payload = json.dumps([part.to_dict() for part in (*message.embeds, *message.components)])
    assert payload.count("cat") == payload.count("dog")
    assert "Why." not in payload
    assert "✓" not in get_message_text(await quiz.run_subcommand("status"))
    seed = quiz.load_result().quiz.config.seed
    assert str(seed) not in get_message_text(await quiz.run_subcommand("results"))


async def test_exports_grade_answers_only_after_reveal(bot_harness, quiz):
    terminal = TerminalHarness(bot_harness.app, bot_harness.guild.id)

    def export_class_answers():
        (file,) = terminal("/review export answers:yes").files
        return read_columns(file, "name", "answer", "status", "right", "mark")

    def export_student_answers():
        caller = Caller(bot_harness.guild.id, 0, bot_harness.student.id, "student1")
        (file,) = export_student_quiz_answers(Request(bot_harness.app, caller))
        return read_columns(file, "answer", "right")

    await quiz.start_quiz()
    await quiz.press_button(bot_harness.student, "cat")
    await quiz.press_button(bot_harness.classmate, "dog")
    assert export_class_answers() == [
        ("student1", "cat", "open", "", ""),
        ("student2", "dog", "open", "", ""),
    ]
    assert export_student_answers() == [("cat", "")]

    await quiz.press_control("Reveal")
    assert export_class_answers() == [
        ("student1", "cat", "revealed", "1", "1"),
        ("student2", "dog", "revealed", "0", "0"),
    ]
    assert export_student_answers() == [("cat", "1")]
    assert "Q1: 1 of 2 right" in str(terminal("/review summary"))
    (report,) = terminal("/review report").files
    assert b"95% interval 9% to 91%" in report.content
    assert b"dog (1)" in report.content


async def test_student_cannot_control_quiz_or_list_packs(bot_harness, quiz):
    student = bot_harness.student
    await quiz.start_quiz()
    assert "staff" in get_message_text(await quiz.press_button(student, "Reveal"))
    assert "staff" in get_message_text(await bot_harness.run_command(student, "quiz status"))
    assert quiz.load_result().quiz.state.phase is QuizPhase.OPEN
    assert await student.autocomplete(bot_harness.channel, "quiz preview", "pack", "") == []


@pytest.mark.parametrize(
    "subcommand",
    [
        "start",
        "stop",
        "results",
        "status",
        "packs",
        "ask",
        "collect",
        "entries",
        "rekey",
        "accept",
        "merge",
        "question",
        "show",
    ],
)
def test_staff_command_rejects_student(harness, subcommand):
    assert isinstance(harness.run_command(1, f"quiz {subcommand}").error, PermissionDeniedError)


async def test_other_class_cannot_read_quiz_or_pack(bot_harness, quiz):
    await quiz.start_quiz()
    other_terminal = TerminalHarness(bot_harness.app, bot_harness.add_guild().guild.id)
    assert isinstance(other_terminal("/quiz results quiz:1").error, QuizNotFoundError)
    assert isinstance(other_terminal("/quiz preview week1").error, PackNotFoundError)


async def test_each_channel_runs_at_most_one_quiz(bot_harness, quiz):
    await quiz.start_quiz()
    assert "/quiz status" in get_message_text(await quiz.start_quiz())
    assert quiz.load_result().quiz.label == "Quiz 1"
    other_channel = bot_harness.guild.create_text_channel("lab")
    await bot_harness.env.settle()
    await bot_harness.instructor.slash(other_channel, "quiz start", pack="concepts")
    assert quiz.load_result().quiz.label == "Quiz 2"


async def test_second_vote_shows_both_rounds_and_grades_latest_answer(bot_harness, quiz):
    await quiz.start_quiz()
    for option in ("fish", "dog", "dog"):
        await quiz.press_button(bot_harness.student, option)
    await quiz.press_button(bot_harness.classmate, "cat")
    await quiz.press_button(bot_harness.instructor, "Close voting")
    await quiz.press_button(bot_harness.instructor, "vote again")
    await quiz.press_button(bot_harness.student, "cat")
    await quiz.press_control("Reveal")
    assert "2 of 2 got it right: 50% before discussion, 100% after" in quiz.get_screen_text()
    assert re.search(r"dog +50% +0%", quiz.get_screen_text())


async def test_leaderboard_ranks_students_and_histogram_hides_unique_text(bot_harness, quiz):
    await quiz.start_quiz(leaderboard=True)
    await quiz.press_button(bot_harness.student, "cat")
    await quiz.press_button(bot_harness.classmate, "cat")
    await quiz.press_control("Reveal")
    await quiz.press_button(bot_harness.instructor, "Next question")
    await quiz.submit_text(bot_harness.student, "glove.")
    await quiz.submit_text(bot_harness.classmate, "secret")
    await quiz.press_control("Reveal")
    assert "secret" not in quiz.get_screen_text()
    await quiz.press_button(bot_harness.instructor, "Finish")
    closing_text = quiz.get_screen_text().replace("\u200b", "")
    assert "1. student1: 2 right\n2. student2: 1 right" in closing_text


async def test_void_excludes_questions_from_marks_and_is_audited(bot_harness, quiz):
    await quiz.start_quiz()
    await quiz.press_button(bot_harness.classmate, "cat")
    controls = await quiz.press_control("Reveal")
    await bot_harness.instructor.click(controls.response, label="Void")
    await quiz.press_control("Next question")
    await quiz.submit_text(bot_harness.student, "glove")
    await quiz.press_control("Stop the quiz")
    assert quiz.load_result().max_points == 1
    assert quiz.load_result().marks == {bot_harness.student.id: 1, bot_harness.classmate.id: 0}
    terminal = TerminalHarness(bot_harness.app, bot_harness.guild.id)
    terminal("/quiz void 1 undo:yes")
    assert quiz.load_result().max_points == 2
    terminal("/quiz void 2")
    assert quiz.load_result().marks == {bot_harness.student.id: 0, bot_harness.classmate.id: 1}
    results = await quiz.run_subcommand("results")
    await bot_harness.instructor.click(results.response, label="Void this run")
    assert quiz.load_result().max_points == 0
    history = await bot_harness.run_command(bot_harness.instructor, "homework history")
    assert "instructor: Quiz 1, question 1 voided" in get_message_text(history)


async def test_two_round_histogram_fits_phone_width(bot_harness, quiz):
    question = Question(QuestionKind.CHOICE, "Which?", ("portuguese",), ("portuguese", "spanish"))
    await quiz.start_quiz((question,))
    await quiz.press_button(bot_harness.student, "portuguese")
    await quiz.press_control("Discuss and vote again")
    await quiz.press_control("Reveal")
    question_text, histogram, _ = quiz.get_screen_text().split("```")
    assert ") spanish" in question_text
    assert "100%" in histogram
    assert max(map(len, histogram.splitlines())) <= 30


async def test_skipped_question_is_neither_revealed_nor_counted(bot_harness, quiz):
    await quiz.start_quiz()
    await quiz.press_button(bot_harness.student, "cat")
    await quiz.press_control("Skip")
    assert "skipped" in quiz.get_screen_text(0)
    assert "Answer" not in quiz.get_screen_text(0)
    await quiz.press_control("Stop the quiz")
    assert quiz.load_result().max_points == 0
    assert quiz.load_result().marks == {bot_harness.student.id: 0}


async def test_button_of_previous_question_has_no_effect(bot_harness, quiz):
    controls = await quiz.start_quiz()
    await quiz.press_control("Skip")
    await bot_harness.instructor.click(controls.response, label="Reveal")
    assert not any(result.quiz_question.is_revealed for result in quiz.load_result().questions)


async def test_button_of_previous_phase_has_no_effect(bot_harness, quiz):
    controls = await quiz.start_quiz(seconds=5)
    assert MANUAL_REVEAL_MESSAGE in get_message_text(controls)
    await bot_harness.env.advance_time(6)
    await bot_harness.instructor.click(controls.response, label="Pause")
    assert quiz.load_result().quiz.state.phase is QuizPhase.CLOSED
    assert STALE_BUTTON_MESSAGE in get_message_text(controls.response)
    assert "Reveal" in get_button_labels(controls.response)


async def test_grade_export_reports_running_quiz(bot_harness, quiz):
    await quiz.start_quiz()
    export = await bot_harness.run_command(bot_harness.instructor, "homework export")
    assert "Quiz 1: week1 is left out" in get_message_text(export)
