"""Keeps marks visible once students could see them."""

from dataclasses import replace
from datetime import datetime

from vectutor.db import Connection
from vectutor.features.homework.repository.assignments import list_assignments, save_assignment
from vectutor.features.homework.repository.submissions import release_submission_marks


def preserve_visible_marks(connection: Connection, server_id: int, now: datetime) -> None:
    """Release the marks that are visible at `now`. Call it before a change that reopens work."""
    assignments = list_assignments(connection, server_id)
    for assignment in assignments:
        policy = assignment.policy
        if now <= policy.class_closes_at:
            continue
        if not assignment.marks_released:
            if not assignment.can_show_keys(assignments, now):
                continue
            save_assignment(connection, replace(assignment, marks_released=True))
        release_submission_marks(connection, assignment, policy.list_open_extensions(now))
