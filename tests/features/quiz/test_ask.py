"""Ad-hoc questions and polls."""

import pytest

from support.harness import get_message_text
from vectutor.features.quiz.state import QuizPhase

pytestmark = pytest.mark.storage


@pytest.mark.parametrize(
    ("options", "answers", "marks"),
    [
        ({"options": "cat | dog", "answer": "B"}, {1: "dog", 2: "cat"}, {1: 1, 2: 0}),
        ({"options": "P(a|b)\nP(b|a)", "answer": "P(b|a)"}, {1: "B", 2: "A"}, {1: 1, 2: 0}),
        ({"answer": "0.75"}, {1: "3/4", 2: "1"}, {1: 1, 2: 0}),
        ({"options": "yes|no"}, {1: "A", 2: "B"}, {1: 1, 2: 1}),
    ],
)
def test_question_has_a_column_only_if_graded(runs, harness, options, answers, marks):
    for number, graded in [(1, False), (2, True)]:
        harness.run_staff_command("quiz ask", question="Which?", graded=graded, **options)
        runs.submit_answers(number, answers)
        harness.run_staff_command("quiz stop")
    assert runs.list_marks() == [(1, marks)]


@pytest.mark.parametrize("options", ["one", "a|a", "|".join("abcdefghi"), "x|y"])
def test_invalid_question_is_rejected(runs, harness, options):
    assert harness.run_command(100, "quiz ask", question="Q?", options=options, answer="one").failed
    assert "no quiz yet" in str(harness.run_command(100, "quiz results"))


def test_edit_opens_prefilled_form_and_posts_nothing(runs, harness):
    reply = harness.run_staff_command("quiz ask", question="Why?", options="a|b", edit=True)
    assert [field.value for field in reply.form.fields[:3]] == ["Why?", "a|b", ""]
    assert "no quiz yet" in str(harness.run_command(100, "quiz results"))


async def test_form_posts_question_with_code(bot_harness, quiz):
    modal = await quiz.run_subcommand("ask")
    values = {
        "question": "Shape?\n```python\nif x:\n    y = 1\n```",
        "options": "1\n2",
        "answer": "A",
        "graded": ["no"],
    }
    await bot_harness.instructor.submit_modal(modal, values)
    assert "```python\nif x:\n    y = 1\n```" in quiz.get_screen_text()
    assert "Poll 1. Not graded." in quiz.get_screen_text()


async def test_poll_holds_unattended_quiz_at_its_reveal(bot_harness, quiz):
    await quiz.start_quiz(seconds=5, unattended=True)
    await bot_harness.env.advance_time(7)
    await quiz.run_subcommand("ask", question="Lost?", options="yes|no")
    await bot_harness.env.advance_time(100)
    panel = await quiz.press_control("Go to Quiz 1")
    assert "Question 1 of 2 is revealed" in get_message_text(panel)
    assert "another question was put up" in get_message_text(panel)
    await bot_harness.instructor.click(panel.response, label="Next question")
    assert "Question 2 of 2" in quiz.get_screen_text()


async def test_next_poll_ends_revealed_poll_without_closing_screen(bot_harness, quiz):
    await quiz.run_subcommand("ask", question="Lost?", options="yes|no")
    await quiz.press_button(bot_harness.student, "yes")
    await quiz.press_button(bot_harness.instructor, "Reveal")
    await quiz.run_subcommand("ask", question="Now?", options="yes|no")
    await bot_harness.restart_bot()
    await bot_harness.env.advance_time(3)
    first, _ = quiz.list_public_messages()
    assert not first.components
    assert "1 answered" in get_message_text(first)
    assert "✓" not in get_message_text(first)
    assert quiz.load_result().quiz.state.phase is QuizPhase.OPEN
