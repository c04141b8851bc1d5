"""Series of runs, points, sections and missed items."""

import pytest
from sqlalchemy import event

from vectutor.core.hooks import AnswerScope
from vectutor.core.request import Caller, Request
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.quiz.exports import list_missed_quiz_items
from vectutor.features.quiz.gradebook import list_quiz_columns
from vectutor.features.quiz.repository.quizzes import end_running_quizzes, list_unfinished_quizzes

pytestmark = pytest.mark.storage

OTHER_QUESTIONS = (Question(QuestionKind.NUMBER, "What is 3 over 4?", ("0.75",)),)


def test_runs_in_four_sections_form_one_column(runs):
    runs.import_roster({1: "A", 2: "B", 3: "C", 4: "D"})
    runs.run_quiz({1: "cat"}, {1: "glove"})
    runs.run_quiz({2: "dog"}, {2: "glove"}, title="Tuesday")
    assert runs.list_columns(user_id=3)[0].sections == {"A", "B"}
    runs.run_quiz({3: "cat"}, {3: "bert"})
    runs.run_quiz({4: "dog"}, {})
    (column,) = runs.list_columns()
    assert (column.label, column.max_points) == ("Quiz 1", 2)
    assert column.marks == {1: 2, 2: 1, 3: 1, 4: 0}
    assert column.sections == set("ABCD")


def test_visitor_does_not_make_their_section_missing(runs):
    runs.import_roster({user_id: "A" if user_id <= 10 else "B" for user_id in range(1, 21)})
    runs.run_quiz(dict.fromkeys(range(1, 12), "cat"))
    assert runs.list_columns()[0].sections == {"A"}


def test_repeat_for_same_students_or_other_quiz_has_own_column(runs):
    runs.run_quiz({1: "dog", 2: "dog"})
    runs.run_quiz({1: "cat", 2: "cat"})
    runs.run_quiz({3: "75%"}, questions=OTHER_QUESTIONS, pack="week2")
    assert runs.list_marks() == [(1, {1: 0, 2: 0}), (1, {1: 1, 2: 1}), (1, {3: 1})]


def test_first_run_counts_and_shorter_run_is_scaled(runs, harness):
    runs.run_quiz({1: "dog"}, {1: "glove"})
    runs.run_quiz({1: "cat", 2: "cat", 3: "dog"}, {1: "glove"})
    harness.run_staff_command("quiz void", quiz=2, question=2)
    assert runs.list_marks() == [(2, {1: 1, 2: 2, 3: 0})]


def test_merge_and_undo_change_columns_and_are_audited(runs, harness):
    for user_id in (1, 2):
        runs.run_quiz({user_id: "cat"})
    runs.run_quiz({3: "3/4"}, questions=OTHER_QUESTIONS, pack="week2")
    harness.run_staff_command("quiz merge", quiz=3, into=2)
    assert runs.list_marks() == [(1, {1: 1, 2: 1, 3: 1})]
    harness.run_staff_command("quiz merge", quiz=1, undo=True)
    assert runs.list_marks() == [(1, {1: 1}), (1, {2: 1, 3: 1})]
    assert "Quiz 3, merged with Quiz 2" in runs.get_history()
    assert "Quiz 1, separated from Quiz 2" in runs.get_history()
    assert harness.run_command(100, "quiz merge", quiz=1, into=runs.start_quiz()).failed


def test_points_select_all_and_keyless_questions(runs, harness):
    options = ("cat", "car", "dog")
    questions = (
        Question(QuestionKind.SELECT_ALL, "Which are pets?", ("cat", "dog"), options, points=2.5),
        Question(QuestionKind.CHOICE, "Your favourite?", (), options),
    )
    runs.run_quiz({1: "cat, dog", 2: "cat"}, {1: "car", 2: "car"}, questions=questions)
    assert runs.list_marks() == [(2.5, {1: 2.5, 2: 0})]
    details = str(harness.run_staff_command("quiz question", quiz=1, question=1))
    assert "cat  100%" in details
    assert "dog   50%" in details
    student_result = str(harness.run_command(1, "quiz me"))
    assert "1 of 1 right" in student_result
    assert "2.5 of 2.5" in student_result


def test_results_filter_by_section(runs, harness):
    runs.import_roster({1: "A", 2: "A", 3: "B", 4: "B"})
    runs.run_quiz({1: "cat", 2: "dog"})
    runs.run_quiz({3: "cat", 4: "cat"})
    for section, number, marks in [("a", 1, [1, 0]), ("B", 2, [1, 1])]:
        data = harness.run_staff_command("quiz results", section=section, by="student").data
        assert (data["quiz"], [record["marks"] for record in data["results"]]) == (number, marks)


def test_missed_items_pool_runs_and_omit_unrevealed_questions(runs, harness):
    runs.run_quiz({1: "dog", 2: "cat"})
    runs.run_quiz({3: "dog", 4: "fish"})
    runs.submit_answers(runs.start_quiz(OTHER_QUESTIONS, "week2"), {1: "9"})
    request = Request(harness.app, Caller(harness.server_id, 5, 100, "staff"))
    (item,) = list_missed_quiz_items(request, AnswerScope())
    assert (item.student_count, item.wrong_count, item.top_wrong_answer) == (4, 3, "dog")
    (item,) = list_missed_quiz_items(request, AnswerScope(user_ids=frozenset({2, 4})))
    assert (item.student_count, item.wrong_count, item.top_wrong_answer) == (2, 1, "fish")
    assert list_missed_quiz_items(request, AnswerScope(start=harness.now)) == []


def test_end_running_quizzes_counts_answers_and_posts_nothing(runs, harness, other_harness):
    runs.submit_answers(runs.start_quiz(), {1: "cat"})
    other_harness.run_staff_command("quiz start", pack="week1")
    with harness.app.database.write() as connection:
        assert end_running_quizzes(connection, harness.server_id, harness.now) == 1
        (unfinished,) = list_unfinished_quizzes(connection)
    assert unfinished.key.server_id == other_harness.server_id
    assert runs.list_marks() == [(1, {1: 1})]


def test_statement_count_does_not_grow_with_quizzes(runs, harness):
    def count_statements():
        statements = []
        with harness.app.database.read() as connection:
            event.listen(connection, "before_execute", lambda *_: statements.append(1))
            list_quiz_columns(connection, harness.server_id)
        return len(statements)

    runs.run_quiz({1: "cat"})
    initial_count = count_statements()
    for _ in range(3):
        runs.run_quiz({1: "cat"})
    assert count_statements() == initial_count
