"""Storage of quizzes. Each state change is one transaction, so a restart loses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Update, case, func, select

from vectutor.errors import NotFoundError
from vectutor.features.questions.models import Question
from vectutor.features.quiz.models import (
    Quiz,
    QuizConfig,
    QuizKey,
    QuizKind,
    QuizNotFoundError,
    QuizQuestion,
)
from vectutor.features.quiz.repository.lookups import delete_pending_lookups, record_lookups
from vectutor.features.quiz.repository.results import list_participants, load_quiz_results
from vectutor.features.quiz.series import SERIES_WINDOW, find_earlier_series
from vectutor.features.quiz.state import (
    UNREVEALED_PHASES,
    QuizPhase,
    QuizState,
    Transition,
    apply_deadline,
    recover_from_outage,
    reveal_answer,
    stop_quiz,
)
from vectutor.features.quiz.tables import quiz_answers, quiz_lookups, quiz_questions, quizzes

_IS_RUNNING = quizzes.c.phase != QuizPhase.ENDED
_SERIES = func.coalesce(quizzes.c.series, quizzes.c.quiz)


def create_quiz(
    connection: Connection,
    server_id: int,
    config: QuizConfig,
    state: QuizState,
    questions: Sequence[Question],
) -> Quiz:
    """Insert a quiz with the class's next number, and open its first question."""
    last_number = connection.scalar(select(func.max(quizzes.c.quiz)).filter_by(server_id=server_id))
    key = QuizKey(server_id, (last_number or 0) + 1)
    quiz_row = {
        **key.to_row(),
        **config.to_row(),
        **state.to_row(),
        "seen_at": config.started_at,
        "screen": 0,
    }
    question_rows = [
        {
            **key.to_row(),
            "position": position,
            "question": question.to_json(),
            "vote": 1,
            "revealed": False,
            "void": False,
        }
        for position, question in enumerate(questions)
    ]
    connection.execute(quizzes.insert(), quiz_row)
    connection.execute(quiz_questions.insert(), question_rows)
    _update_question(connection, key, position=0, opened_at=config.started_at)
    return load_quiz(connection, key)


def delete_quiz(connection: Connection, key: QuizKey) -> None:
    """Delete a quiz with its questions and answers."""
    for table in (quiz_lookups, quiz_answers, quiz_questions, quizzes):
        connection.execute(table.delete().filter_by(**key.to_row()))


def load_quiz(connection: Connection, key: QuizKey) -> Quiz:
    """Return the quiz with `key`, or raise `QuizNotFoundError`."""
    row = connection.execute(select(quizzes).filter_by(**key.to_row())).mappings().first()
    if row is None:
        raise QuizNotFoundError(f"There is no quiz {key.quiz} in this class's records.")
    return Quiz.from_row(row)


def list_quizzes(connection: Connection, server_id: int) -> list[Quiz]:
    """Return the class's quizzes, oldest first."""
    return _fetch_quizzes(connection, quizzes.c.server_id == server_id)


def list_series_runs(connection: Connection, quiz: Quiz) -> list[Quiz]:
    """Return the runs in the series of `quiz`, including itself, oldest first."""
    is_in_class = quizzes.c.server_id == quiz.key.server_id
    return _fetch_quizzes(connection, is_in_class, _SERIES.in_([quiz.series]))


def list_running_quizzes(connection: Connection, server_id: int, channel_id: int) -> list[Quiz]:
    """Return the quizzes in `channel_id` that have not ended, oldest first."""
    return _fetch_quizzes(
        connection,
        quizzes.c.server_id == server_id,
        quizzes.c.channel_id == channel_id,
        _IS_RUNNING,
    )


def list_unfinished_quizzes(connection: Connection) -> list[Quiz]:
    """Return the quizzes, in all classes, whose last screen is not final yet."""
    closing_screen_count = case((quizzes.c.kind == QuizKind.QUIZ, 1), else_=0)
    return _fetch_quizzes(connection, quizzes.c.screen <= quizzes.c.position + closing_screen_count)


def list_asked_questions(
    connection: Connection, key: QuizKey, position: int | None = None
) -> list[QuizQuestion]:
    """Return the questions that have been opened, or only the one at `position`."""
    query = (
        select(quiz_questions)
        .filter_by(**key.to_row())
        .where(quiz_questions.c.opened_at.is_not(None))
        .order_by(quiz_questions.c.position)
    )
    if position is not None:
        query = query.filter_by(position=position)
    return [QuizQuestion.from_row(row) for row in connection.execute(query).mappings()]


def count_answers(connection: Connection, key: QuizKey, position: int) -> int:
    """Return the number of students who answered the question at `position`."""
    query = select(func.count()).select_from(quiz_answers)
    return connection.scalar(query.filter_by(**key.to_row(), position=position)) or 0


def list_locked_quiz_questions(connection: Connection, server_id: int) -> list[Question]:
    """Return the unrevealed questions of the class's running quizzes."""
    running_numbers = select(quizzes.c.quiz).filter_by(server_id=server_id).where(_IS_RUNNING)
    query = (
        select(quiz_questions.c.question)
        .filter_by(server_id=server_id, revealed=False)
        .where(quiz_questions.c.quiz.in_(running_numbers))
    )
    return [Question.from_json(serialized) for serialized in connection.scalars(query)]


def apply_transition(
    connection: Connection, quiz: Quiz, transition: Transition, now: datetime
) -> Quiz:
    """Apply and store `transition`. `quiz` must have been loaded in the current transaction."""
    key = quiz.key
    old_state = recover_from_outage(quiz.state, quiz.seen_at, now)
    new_state = transition(old_state, now)
    connection.execute(_build_quiz_update(key).values(**new_state.to_row(), seen_at=now))

    has_advanced = new_state.position != old_state.position
    if old_state.is_voting and (has_advanced or not new_state.is_voting):
        _update_question(connection, key, old_state.position, closed_at=now)
    if old_state.is_voting:
        record_lookups(connection, key, old_state.position)
    if has_advanced:
        _update_question(connection, key, new_state.position, opened_at=now)
    elif new_state.is_voting and new_state != old_state:
        _update_question(connection, key, new_state.position, vote=new_state.vote, closed_at=None)
    if new_state.phase is QuizPhase.REVEALED and old_state.phase is not QuizPhase.REVEALED:
        _update_question(connection, key, new_state.position, revealed=True, revealed_at=now)
    if new_state.phase is QuizPhase.ENDED and not quiz.has_ended:
        delete_pending_lookups(connection, key)
        _join_earlier_series(connection, quiz)
    return replace(quiz, state=new_state, seen_at=now)


def advance_timer(connection: Connection, key: QuizKey, now: datetime) -> Quiz:
    """Run one timer tick. A deadline is applied once, however many processes call this."""
    quiz = load_quiz(connection, key)
    if now >= quiz.state.due_at and quiz.state.phase in (QuizPhase.CLOSED, QuizPhase.PAUSED):
        return end_quiz(connection, quiz, now)
    return apply_transition(connection, quiz, apply_deadline, now)


def end_quiz(connection: Connection, quiz: Quiz, now: datetime) -> Quiz:
    """Stop `quiz`. A current question that has answers is revealed first, so that they count.

    A collection is not revealed, because staff may not have previewed its entries.
    """
    can_reveal = quiz.state.phase in UNREVEALED_PHASES and not quiz.config.is_anonymous
    if can_reveal and count_answers(connection, quiz.key, quiz.state.position):
        quiz = apply_transition(connection, quiz, reveal_answer, now)
    return apply_transition(connection, quiz, stop_quiz, now)


def end_running_quizzes(connection: Connection, server_id: int, now: datetime) -> int:
    """End a class's quizzes without posting, as after the bot has left. Return their number."""
    running_quizzes = _fetch_quizzes(connection, quizzes.c.server_id == server_id, _IS_RUNNING)
    for quiz in running_quizzes:
        ended_quiz = end_quiz(connection, quiz, now)
        set_screen(connection, quiz.key, ended_quiz.last_screen_index + 1, None)
    return len(running_quizzes)


def set_series(connection: Connection, key: QuizKey, series: int) -> None:
    """Move one run to the gradebook column `series`."""
    connection.execute(_build_quiz_update(key).values(series=series))


def set_question(connection: Connection, key: QuizKey, position: int, question: Question) -> None:
    """Replace the question at `position`, which regrades its answers."""
    _update_question(connection, key, position, question=question.to_json())


def set_void(connection: Connection, key: QuizKey, position: int, *, is_void: bool) -> None:
    """Exclude the question at `position` from marks, or include it again."""
    if not list_asked_questions(connection, key, position):
        raise NotFoundError(f"Quiz {key.quiz} has not asked a question {position + 1}.")
    _update_question(connection, key, position, void=is_void)


def set_screen(
    connection: Connection, key: QuizKey, screen_index: int, message_id: int | None
) -> None:
    """Store the first screen that may still change, and its message if it is posted."""
    connection.execute(_build_quiz_update(key).values(screen=screen_index, message_id=message_id))


def _join_earlier_series(connection: Connection, quiz: Quiz) -> None:
    """Put a quiz that has just ended in the column of the quiz that it repeats, if any."""
    if not quiz.config.is_graded:
        return
    is_in_class = quizzes.c.server_id == quiz.key.server_id
    is_recent = quizzes.c.started_at > quiz.config.started_at - SERIES_WINDOW
    recent_series = set(connection.scalars(select(_SERIES).where(is_in_class, is_recent)))
    runs = _fetch_quizzes(connection, is_in_class, _SERIES.in_(recent_series))
    results = load_quiz_results(connection, runs, includes_answers=False)
    participants = list_participants(connection, quiz.key.server_id)
    if series := find_earlier_series(quiz.key, results, participants):
        set_series(connection, quiz.key, series)


def _build_quiz_update(key: QuizKey) -> Update:
    return quizzes.update().filter_by(**key.to_row())


def _update_question(connection: Connection, key: QuizKey, position: int, **values: object) -> None:
    statement = quiz_questions.update().filter_by(**key.to_row(), position=position)
    connection.execute(statement.values(values))


def _fetch_quizzes(connection: Connection, *conditions: ColumnElement[bool]) -> list[Quiz]:
    query = select(quizzes).where(*conditions).order_by(quizzes.c.quiz)
    return [Quiz.from_row(row) for row in connection.execute(query).mappings()]
