"""Storage of answers to live questions: one row per student and question."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Connection, bindparam, select, text

from vectutor.db.schema import UtcTimestamp
from vectutor.errors import InvalidStateError
from vectutor.features.questions.models import Question
from vectutor.features.quiz.models import QuizKey, QuizKind
from vectutor.features.quiz.repository.lookups import record_lookups
from vectutor.features.quiz.tables import quiz_answers, quiz_questions, quizzes

# A whole class answers concurrently, so both statements are built once, at import.
_SELECT_QUESTION = select(quiz_questions).filter_by(
    server_id=bindparam("server_id"), quiz=bindparam("quiz"), position=bindparam("position")
)
_UPSERT_ANSWER = text(
    """INSERT INTO quiz_answers (server_id, quiz, position, user_id, at, response, first_vote)
    VALUES (:server_id, :quiz, :position, :user_id, :at, :response, :first_vote)
    ON CONFLICT (server_id, quiz, position, user_id) DO UPDATE
    SET at = excluded.at, response = excluded.response,
        first_vote = COALESCE(excluded.first_vote, quiz_answers.first_vote),
        hidden = quiz_answers.hidden AND quiz_answers.response = excluded.response
    WHERE quiz_answers.at <= excluded.at"""
).bindparams(bindparam("at", type_=UtcTimestamp))

_parse_question_cached = lru_cache(maxsize=64)(Question.from_json)


def load_open_question(connection: Connection, key: QuizKey, position: int) -> Question:
    """Return the question at `position`, which must be accepting answers."""
    row = connection.execute(_SELECT_QUESTION, {**key.to_row(), "position": position}).first()
    if not row or not row.opened_at or row.closed_at:
        raise InvalidStateError(f"Question {position + 1} has closed.")
    return _parse_question_cached(row.question)


def record_answer(
    connection: Connection,
    key: QuizKey,
    position: int,
    user_id: int,
    answer: str,
    *,
    sent_at: datetime,
    received_at: datetime,
) -> str:
    """Store `answer` and return the parsed response. The answer with the latest `sent_at` counts.

    An answer sent before the question closed is accepted even if it was delayed, unless the bot
    received it after the answer key was revealed. A revealed collection accepts none, because
    staff have not previewed it.
    """
    question_key = {**key.to_row(), "position": position}
    row = connection.execute(_SELECT_QUESTION, question_key).first()
    if not row or not row.opened_at or (row.closed_at and row.closed_at <= sent_at):
        raise InvalidStateError(
            f"Question {position + 1} has closed, so this answer was not recorded."
        )
    if row.revealed and (
        not row.revealed_at or row.revealed_at <= received_at or _is_collection(connection, key)
    ):
        raise InvalidStateError(
            f"This answer reached the bot after question {position + 1} was revealed, "
            "so it was not recorded."
        )
    response = _parse_question_cached(row.question).parse_response(answer)
    values = {
        **question_key,
        "user_id": user_id,
        "at": sent_at,
        "response": response,
        "first_vote": response if row.vote == 1 else None,
    }
    connection.execute(_UPSERT_ANSWER, values)
    if row.closed_at:
        record_lookups(connection, key, position)
    return response


def set_hidden(
    connection: Connection, key: QuizKey, user_ids: Collection[int], *, is_hidden: bool
) -> None:
    """Exclude the answers of `user_ids` from the summary of a collection, or include them."""
    statement = quiz_answers.update().filter_by(**key.to_row()).values(hidden=is_hidden)
    connection.execute(statement.where(quiz_answers.c.user_id.in_(user_ids)))


def _is_collection(connection: Connection, key: QuizKey) -> bool:
    kind: str | None = connection.scalar(select(quizzes.c.kind).filter_by(**key.to_row()))
    return kind == QuizKind.COLLECTION
