"""The command that shows a quiz's results to staff."""

from collections.abc import Sequence
from typing import Annotated, Literal

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.options import Option
from vectutor.core.reply import Button, Choice, Menu, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.features.quiz.models import Quiz, QuizKind
from vectutor.features.quiz.options import OptionalQuizOption, resolve_quiz
from vectutor.features.quiz.repository.quizzes import list_quizzes, list_series_runs
from vectutor.features.quiz.repository.results import load_quiz_result, load_quiz_results
from vectutor.features.quiz.results import QuizResult
from vectutor.features.quiz.views.results import (
    describe_series,
    render_results_by_question,
    render_results_by_student,
)
from vectutor.features.roster.options import SectionOption, resolve_section
from vectutor.features.roster.repository import get_display_names

MAX_CHOICES = 25
MAX_CHOICE_LENGTH = 90


@define_command("quiz results", "See how the class did, and correct marks", access=Access.STAFF)
def show_quiz_results(
    request: Request,
    quiz: OptionalQuizOption = None,
    by: Annotated[Literal["question", "student"], Option("How to list them")] = "question",
    section: SectionOption = None,
) -> Reply:
    """List the results of `quiz`. With `section`, use the run that most of that section took."""
    with request.database.read() as connection:
        selected_quiz = resolve_quiz(connection, request, quiz)
        quizzes = list_quizzes(connection, request.server_id)
        runs = list_series_runs(connection, selected_quiz)
        quiz_result = load_quiz_result(connection, selected_quiz)
        if selected_quiz.config.is_anonymous:
            return _render_collection_results(quiz_result, quizzes)
        names = get_display_names(connection, request.server_id)
        if section:
            section, user_ids = resolve_section(connection, request.server_id, section)
            quiz_result = quiz_result.filter_students(user_ids)
            if not quiz or not quiz_result.student_ids:
                results = [
                    run.filter_students(user_ids) for run in load_quiz_results(connection, runs)
                ]
                quiz_result = max([quiz_result, *results], key=lambda run: len(run.student_ids))
    shown_quiz = quiz_result.quiz
    render_results = render_results_by_question if by == "question" else render_results_by_student
    listing = render_results(quiz_result, names)
    number = shown_quiz.key.quiz
    started_at = shown_quiz.config.started_at.astimezone(request.class_settings.zone)
    students = format_count(len(quiz_result.student_ids), "student")
    if section:
        students += f" of section {section}"
    options: dict[str, OptionValue] = {"quiz": number, "by": by, "section": section}
    other_grouping = "student" if by == "question" else "question"
    buttons = [
        Button(f"By {other_grouping}", "quiz results", {**options, "by": other_grouping}),
        *_build_navigation_buttons(number, quizzes, by),
    ]
    if shown_quiz.config.is_graded:
        is_void = all(result.quiz_question.is_void for result in quiz_result.questions)
        void_options = {"quiz": number, "whole": True, "undo": is_void}
        label = "Count this run again" if is_void else "Void this run"
        buttons.append(Button(label, "quiz void", void_options, style="danger", new_row=True))
    if len(runs) > 1:
        buttons.append(Button("Separate this run", "quiz merge", {"quiz": number, "undo": True}))
    return Reply(
        shown_quiz.name,
        [
            f"{started_at:%d %b %H:%M}: {students} took part.",
            *describe_series(shown_quiz, runs),
            *listing.body,
        ],
        _build_footnotes(shown_quiz),
        {"quiz": number, "possible": quiz_result.max_points, "results": listing.records},
        buttons=buttons,
        menus=[*_build_question_menus(quiz_result), *_build_merge_menus(shown_quiz, quizzes)],
        edits_message=True,
    )


def _render_collection_results(quiz_result: QuizResult, quizzes: Sequence[Quiz]) -> Reply:
    """Give only the count, because a list or a section filter could identify an author."""
    number = quiz_result.quiz.key.quiz
    answer_count = len(quiz_result.student_ids)
    return Reply(
        quiz_result.quiz.name,
        [f"{format_count(answer_count, 'anonymous answer')}."],
        data={"quiz": number, "possible": 0, "answers": answer_count, "results": []},
        buttons=[
            Button("See the answers", "quiz entries", {"quiz": number}, style="primary"),
            *_build_navigation_buttons(number, quizzes, "question"),
        ],
        edits_message=True,
    )


def _build_footnotes(quiz: Quiz) -> list[str]:
    footnotes = [quiz.config.marking_notice]
    # Until the end, the seed would reveal the remaining questions.
    if quiz.has_ended and quiz.config.kind is QuizKind.QUIZ:
        footnotes.append(f"Seed: {quiz.config.seed}")
    return footnotes


def _build_navigation_buttons(number: int, quizzes: Sequence[Quiz], grouping: str) -> list[Button]:
    return [
        Button(other.label, "quiz results", {"quiz": other.key.quiz, "by": grouping})
        for other in quizzes
        if abs(other.key.quiz - number) == 1
    ]


def _build_question_menus(quiz_result: QuizResult) -> list[Menu]:
    """Offer the questions in order or, if they do not fit, those with the most wrong answers."""
    results = sorted(quiz_result.questions, key=lambda result: result.correct_fraction)
    choices = [
        Choice(
            truncate_text(
                f"Q{result.quiz_question.number} {result.question.text}", MAX_CHOICE_LENGTH
            ),
            str(result.quiz_question.number),
        )
        for result in sorted(results[:MAX_CHOICES], key=lambda result: result.quiz_question.number)
    ]
    options = {"quiz": quiz_result.quiz.key.quiz}
    return [Menu("Correct a question…", "quiz question", "question", choices, options)]


def _build_merge_menus(quiz: Quiz, quizzes: Sequence[Quiz]) -> list[Menu]:
    """Offer the runs that are nearest in number and belong to another column."""
    number = quiz.key.quiz
    candidates = [
        other
        for other in sorted(quizzes, key=lambda other: abs(other.key.quiz - number))
        if other.has_ended and other.config.is_graded and other.series != quiz.series
    ]
    if not (candidates and quiz.has_ended and quiz.config.is_graded):
        return []
    choices = [Choice(other.name, str(other.key.quiz)) for other in candidates[:MAX_CHOICES]]
    return [Menu("Merge into one column with…", "quiz merge", "into", choices, {"quiz": number})]
