from datetime import UTC, datetime, timedelta

import pytest

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.features.roster.models import Person
from vectutor.features.roster.tables import roster
from vectutor.terminal.arguments import parse_command_line


@pytest.fixture
def log_query(app):
    """A function that runs a command line as a student in the terminal's class, and logs it."""
    now = datetime.now(UTC)

    def run_and_log(user_id, line, *, seconds_ago=0, name=None, channel_id=1):
        command, options = parse_command_line(line)
        caller = Caller(PRACTICE_SERVER_ID, channel_id, user_id, name or f"student{user_id}")
        request = Request(app, caller, now - timedelta(seconds=seconds_ago))
        result = run_command(Invocation(command, request, options))
        app.query_log.record_entries([result.log_entry])

    return run_and_log


@pytest.fixture
def linked_roster(app):
    """A roster in the terminal's class, linked to users 1 and 2, with one unlinked entry."""
    people = {
        1: Person("Okonkwo, Zoë", student_id="0007001", section="Tuesday"),
        2: Person("Li Wu", student_id="0007002", email="lwu42@example.edu", section="Friday"),
        None: Person("Priya Raman", student_id="0007003"),
    }
    rows = [
        {"server_id": PRACTICE_SERVER_ID, "entry": number, "enrolled": True, "user_id": user_id}
        | person.to_row()
        for number, (user_id, person) in enumerate(people.items(), 1)
    ]
    with app.database.write() as connection:
        connection.execute(roster.insert(), rows)
