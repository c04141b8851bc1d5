"""Copies look-ups from the query log to quiz answers, where erasing a history does not reach."""

from sqlalchemy import Connection, or_, select

from vectutor.core.tables import queries
from vectutor.features.questions.models import Question
from vectutor.features.quiz.models import QuizKey
from vectutor.features.quiz.state import VOTING_PHASES
from vectutor.features.quiz.tables import quiz_answers, quiz_lookups, quiz_questions, quizzes


def record_lookups(connection: Connection, key: QuizKey, position: int) -> None:
    """Flag the students who queried a generated question's words while it was open."""
    question_key = {**key.to_row(), "position": position}
    row = connection.execute(select(quiz_questions).filter_by(**question_key)).one()
    words = Question.from_json(row.question).words
    if not words:
        return
    known_user_ids = select(quiz_lookups.c.user_id).filter_by(**question_key)
    query = select(queries.c.user_id).where(
        queries.c.server_id == key.server_id,
        queries.c.at >= row.opened_at,
        or_(*(queries.c.words.contains(f" {word} ") for word in words)),
        queries.c.user_id.not_in(known_user_ids),
    )
    if row.closed_at:
        query = query.where(queries.c.at <= row.closed_at)
    if user_ids := set(connection.scalars(query)):
        rows = [{**question_key, "user_id": user_id} for user_id in user_ids]
        connection.execute(quiz_lookups.insert(), rows)
    statement = quiz_answers.update().filter_by(**question_key, looked_up=False)
    statement = statement.where(quiz_answers.c.user_id.in_(known_user_ids))
    connection.execute(statement.values(looked_up=True))


def record_open_lookups(connection: Connection, server_id: int) -> None:
    """Record the look-ups of the class's open questions. Call it before deleting queries."""
    query = select(quizzes).filter_by(server_id=server_id).where(quizzes.c.phase.in_(VOTING_PHASES))
    for row in connection.execute(query).all():
        record_lookups(connection, QuizKey(server_id, row.quiz), row.position)


def delete_pending_lookups(connection: Connection, key: QuizKey) -> None:
    """Delete the look-ups of an ended quiz, except for the flags stored with its answers."""
    connection.execute(quiz_lookups.delete().filter_by(**key.to_row()))
