"""The look-up flags of a home that release 0.1.0 wrote."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from vectutor.features.quiz.repository.results import list_quiz_results

RELEASED_DUMP = Path(__file__).parents[2] / "compatibility" / "home_0_1_0" / "vectutor.sql"


@pytest.mark.sqlite
@pytest.mark.parametrize(("offset", "is_flagged"), [(-1, False), (0, True)])
def test_lookup_during_question_is_copied_to_answer(app, offset, is_flagged):
    with closing(sqlite3.connect(app.database.sqlite_path)) as database:
        database.executescript(RELEASED_DUMP.read_text(encoding="utf-8"))
        server_id, number, position, user_id, opened_at, question = database.execute(
            """SELECT server_id, quiz, position, user_id, opened_at, question
            FROM quiz_answers JOIN quiz_questions USING (server_id, quiz, position)
            WHERE json_array_length(question, '$.words')"""
        ).fetchone()
        database.execute(
            "UPDATE queries SET server_id = ?, user_id = ?, at = ?, words = ?",
            (server_id, user_id, opened_at + offset, f" {json.loads(question)['words'][0]} "),
        )
        database.commit()
    with app.database.read() as connection:
        result = list_quiz_results(connection, server_id)[number - 1].questions[position]
    assert result.lookup_user_ids == ({user_id} if is_flagged else set())
