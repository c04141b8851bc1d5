"""Transfers a student's graded work to their new Discord account, overwriting none."""

from vectutor.db import Connection
from vectutor.features.grades.repository import (
    EXCUSALS,
    EXTENSIONS,
    GENERATED_QUESTIONS,
    GRADE_CHANGES,
    GRADE_OVERRIDES,
    QUIZ_ANSWERS,
    STANDING_EXTENSIONS,
    SUBMISSIONS,
    WorkRecords,
)
from vectutor.features.roster.models import RosterEntry
from vectutor.features.roster.repository import link_account, list_roster_entries


def transfer_roster_link(
    connection: Connection, server_id: int, source_id: int, target_id: int
) -> RosterEntry | None:
    """Link the roster entry of user `source_id` to user `target_id`, unless that has its own."""
    entries = list_roster_entries(connection, server_id, user_id=source_id)
    if not entries or list_roster_entries(connection, server_id, user_id=target_id):
        return None
    return link_account(connection, server_id, entries[0], target_id)


def transfer_graded_work(
    connection: Connection, server_id: int, source_id: int, target_id: int
) -> list[str]:
    """Transfer the work of user `source_id` to user `target_id`.

    Return the labels of the quizzes and assignments that were skipped because both accounts
    have answers in them.
    """

    def transfer_unless_present[Key](records: WorkRecords[Key]) -> set[Key]:
        keys = records.get_keys(connection, server_id, source_id)
        keys -= records.get_keys(connection, server_id, target_id)
        records.transfer_rows(connection, server_id, source_id, target_id, keys)
        return keys

    assignment_numbers = transfer_unless_present(SUBMISSIONS)
    # Generated questions move with their answers, replacing any generated for the target account.
    GENERATED_QUESTIONS.delete_rows(connection, server_id, target_id, assignment_numbers)
    GENERATED_QUESTIONS.transfer_rows(
        connection, server_id, source_id, target_id, assignment_numbers
    )
    transfer_unless_present(QUIZ_ANSWERS)
    transfer_unless_present(EXTENSIONS)
    transfer_unless_present(STANDING_EXTENSIONS)
    transfer_unless_present(EXCUSALS)
    transfer_unless_present(GRADE_OVERRIDES)

    skipped_quizzes = QUIZ_ANSWERS.get_keys(connection, server_id, source_id)
    skipped_assignments = SUBMISSIONS.get_keys(connection, server_id, source_id)
    skipped_labels = [
        *sorted(f"Quiz {number}" for number in skipped_quizzes),
        *sorted(f"Homework {number}" for number in skipped_assignments),
    ]
    labels = GRADE_CHANGES.get_keys(connection, server_id, source_id) - set(skipped_labels)
    GRADE_CHANGES.transfer_rows(connection, server_id, source_id, target_id, labels)
    return skipped_labels
