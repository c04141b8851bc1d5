"""Revision 0006 removes the old account ids that release 0.1.0 wrote into the audit log."""

import sqlite3
from contextlib import closing
from pathlib import Path

from vectutor.db.database import Database
from vectutor.features.audit.repository import list_grade_changes
from vectutor.settings import Settings

RELEASED_DUMP = Path(__file__).parents[2] / "compatibility" / "home_0_1_0" / "vectutor.sql"


def test_upgrade_removes_old_account_id_from_history(tmp_path):
    with closing(sqlite3.connect(tmp_path / "vectutor.db")) as connection:
        connection.executescript(RELEASED_DUMP.read_text(encoding="utf-8"))
        row = (99, 5, 0, 100, "staff", "Roster", 42, "work moved here from account 41")
        connection.execute("INSERT INTO grade_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        connection.commit()
    with closing(Database(Settings(tmp_path))) as database, database.read() as connection:
        (change,) = list_grade_changes(connection, 5)
    assert (change.user_id, change.description) == (42, "work moved here from another account")
