"""Rekeying a question, and accepting a typed answer."""

import pytest

from support.harness import get_message_text

pytestmark = pytest.mark.storage


def test_rekey_previews_then_regrades_every_run(runs, harness):
    runs.run_quiz({1: "dog", 2: "cat"}, seed=1)
    runs.run_quiz({3: "dog", 4: "fish"}, seed=2)
    preview = harness.run_staff_command("quiz rekey", answer="dog", quiz=1, question=1)
    assert "3 marks will change: 2 up, 1 down" in str(preview)
    assert runs.list_marks() == [(1, {1: 0, 2: 1, 3: 0, 4: 0})]
    harness.press_button(100, preview, "Change the key")
    assert runs.list_marks() == [(1, {1: 1, 2: 0, 3: 1, 4: 0})]
    assert "Quiz 2, question 1 rekeyed from “cat” to “dog”" in runs.get_history()


def test_rekey_preview_counts_only_first_run_of_each_student(runs, harness):
    runs.run_quiz({1: "dog"}, seed=1)
    runs.run_quiz({1: "cat", 2: "dog", 3: "fish"}, seed=2)
    preview = harness.run_staff_command("quiz rekey", answer="dog", quiz=1, question=1)
    assert "2 marks will change: 2 up, 0 down" in str(preview)
    harness.press_button(100, preview, "Change the key")
    assert runs.list_marks() == [(1, {1: 1, 2: 1, 3: 0})]


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("quiz rekey", {"answer": "B"}, "not the text of an option"),
        ("quiz rekey", {"answer": "dog", "question": 2}, "has not asked"),
        ("quiz accept", {"answer": "dog"}, "has options"),
    ],
)
def test_invalid_correction_changes_nothing(runs, harness, command, options, cause):
    runs.run_quiz({1: "cat"})
    assert cause in str(harness.run_command(100, command, confirm=True, **options))
    assert runs.list_marks() == [(1, {1: 1})]


def test_accepted_answer_counts_for_all_who_gave_it(runs, harness):
    runs.run_quiz({}, {1: "word2vec", 2: "Word2Vec.", 3: "bert", 4: "glove"})
    (menu,) = harness.run_staff_command("quiz question", quiz=1, question=2).menus
    assert [choice.label for choice in menu.choices] == ["word2vec (2)", "bert (1)"]
    preview = harness.run_staff_command(menu.command, answer=menu.choices[0].value, **menu.options)
    harness.press_button(100, preview, "Accept it")
    assert runs.list_marks() == [(2, {1: 1, 2: 1, 3: 0, 4: 1})]


def test_skip_and_early_stop_are_audited(runs, harness):
    runs.submit_answers(runs.start_quiz(), {1: "cat"})
    harness.run_staff_command("quiz skip")
    harness.run_staff_command("quiz stop")
    runs.run_quiz({1: "cat"})
    assert "Quiz 1, question 1 skipped with 1 answer" in runs.get_history()
    assert "Quiz 2, stopped at question 1 of 2" in runs.get_history()


async def test_rekey_through_menus_updates_channel(bot_harness, quiz):
    instructor = bot_harness.instructor
    await quiz.start_quiz()
    await quiz.press_button(bot_harness.student, "dog")
    await quiz.press_button(instructor, "Reveal")
    results = await quiz.run_subcommand("results")
    await instructor.select(results.response, ["1"])
    index = quiz.load_result().questions[0].question.options.index("dog")
    await instructor.select(results.response, [str(index)])
    assert "1 mark will change" in get_message_text(results)
    await instructor.click(results.response, label="Change the key")
    assert "1 of 1 got it right" in quiz.get_screen_text()
    assert "Why." not in quiz.get_screen_text()
