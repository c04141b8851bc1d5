"""Reassigns rows of graded work from one Discord account to another."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, select

from vectutor.features.audit.tables import excusals, grade_changes, grade_overrides
from vectutor.features.homework.tables import (
    homework_extensions,
    homework_questions,
    homework_submissions,
    standing_extensions,
)
from vectutor.features.quiz.tables import quiz_answers


@dataclass(frozen=True)
class WorkRecords[Key]:
    """A table of per-student rows, whose `key_column` identifies a quiz or an assignment."""

    key_column: Column[Any]

    def get_keys(self, connection: Connection, server_id: int, user_id: int) -> set[Key]:
        """Return the keys for which `user_id` has rows."""
        query = select(self.key_column).filter_by(server_id=server_id, user_id=user_id)
        return set(connection.scalars(query))

    def delete_rows(
        self, connection: Connection, server_id: int, user_id: int, keys: Set[Key]
    ) -> None:
        """Delete the rows of `user_id` that have one of `keys`."""
        statement = self.key_column.table.delete().filter_by(server_id=server_id, user_id=user_id)
        connection.execute(statement.where(self.key_column.in_(keys)))

    def transfer_rows(
        self, connection: Connection, server_id: int, source_id: int, target_id: int, keys: Set[Key]
    ) -> None:
        """Reassign the rows that have one of `keys` from user `source_id` to user `target_id`."""
        statement = self.key_column.table.update().filter_by(server_id=server_id, user_id=source_id)
        connection.execute(statement.where(self.key_column.in_(keys)).values(user_id=target_id))


QUIZ_ANSWERS = WorkRecords[int](quiz_answers.c.quiz)
SUBMISSIONS = WorkRecords[int](homework_submissions.c.assignment)
GENERATED_QUESTIONS = WorkRecords[int](homework_questions.c.assignment)
EXTENSIONS = WorkRecords[int](homework_extensions.c.assignment)
EXCUSALS = WorkRecords[str](excusals.c.work)
STANDING_EXTENSIONS = WorkRecords[datetime](standing_extensions.c.starts_at)
GRADE_OVERRIDES = WorkRecords[str](grade_overrides.c.work)
GRADE_CHANGES = WorkRecords[str](grade_changes.c.work)
