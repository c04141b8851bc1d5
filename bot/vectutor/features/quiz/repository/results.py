"""Queries for quiz results. The number of statements does not depend on the number of quizzes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, Table, select

from vectutor.features.quiz.models import Quiz, QuizQuestion
from vectutor.features.quiz.results import QuestionResult, QuizAnswer, QuizResult
from vectutor.features.quiz.tables import quiz_answers, quiz_questions, quizzes


def load_quiz_results(
    connection: Connection,
    runs: Sequence[Quiz],
    user_id: int | None = None,
    position: int | None = None,
    *,
    includes_answers: bool = True,
) -> list[QuizResult]:
    """Load the results of one class's `runs`, optionally for one `user_id` or one `position`."""
    if not runs:
        return []
    answer_query = _select_rows(quiz_answers, runs, position).order_by(quiz_answers.c.user_id)
    if user_id is not None:
        answer_query = answer_query.filter_by(user_id=user_id)
    answers: dict[tuple[int, int], dict[int, QuizAnswer]] = defaultdict(dict)
    for row in connection.execute(answer_query) if includes_answers else ():
        answer = QuizAnswer(row.at, row.response, row.first_vote, row.looked_up, row.hidden)
        answers[row.quiz, row.position][row.user_id] = answer

    question_query = (
        _select_rows(quiz_questions, runs, position)
        .where(quiz_questions.c.opened_at.is_not(None))
        .order_by(quiz_questions.c.position)
    )
    results: dict[int, list[QuestionResult]] = defaultdict(list)
    for row in connection.execute(question_query):
        quiz_question = QuizQuestion.from_row(row._mapping)
        results[row.quiz].append(QuestionResult(quiz_question, answers[row.quiz, row.position]))
    return [QuizResult(quiz, results[quiz.key.quiz]) for quiz in runs]


def load_quiz_result(connection: Connection, quiz: Quiz, user_id: int | None = None) -> QuizResult:
    """Load the results of `quiz`, optionally restricted to one `user_id`."""
    return load_quiz_results(connection, [quiz], user_id)[0]


def load_question_result(connection: Connection, quiz: Quiz, position: int) -> QuestionResult:
    """Load the result of the opened question at `position`."""
    (result,) = load_quiz_results(connection, [quiz], position=position)[0].questions
    return result


def list_quiz_results(
    connection: Connection, server_id: int, user_id: int | None = None
) -> list[QuizResult]:
    """Load the results of all the class's quizzes, optionally restricted to one `user_id`."""
    query = select(quizzes).filter_by(server_id=server_id).order_by(quizzes.c.quiz)
    runs = [Quiz.from_row(row) for row in connection.execute(query).mappings()]
    return load_quiz_results(connection, runs, user_id)


def list_participants(connection: Connection, server_id: int) -> dict[int, set[int]]:
    """Return, by quiz number, the students who answered any question."""
    query = select(quiz_answers.c.quiz, quiz_answers.c.user_id).filter_by(server_id=server_id)
    participants: dict[int, set[int]] = defaultdict(set)
    for number, user_id in connection.execute(query.distinct()):
        participants[number].add(user_id)
    return participants


def _select_rows(table: Table, runs: Sequence[Quiz], position: int | None) -> Select[Any]:
    query = select(table).filter_by(server_id=runs[0].key.server_id)
    query = query.where(table.c.quiz.in_([quiz.key.quiz for quiz in runs]))
    return query if position is None else query.filter_by(position=position)
