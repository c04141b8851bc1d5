"""Records what a load sent and what the bot acknowledged, for comparison with the database."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.load import is_successful
from tests.support.fake_discord import PendingInteraction

RECORD_COLUMNS = {
    "queries": "server_id, user_id, command",
    "quiz_answers": "server_id, user_id, quiz, position, response",
    "homework_submissions": "server_id, user_id, number, response",
    "notes": "server_id, name",
    "packs": "server_id, name",
}

Record = tuple[str | int, ...]
"""A table's name, followed by the values of its `RECORD_COLUMNS`."""


@dataclass
class Ledger:
    """A correct database holds at least `acknowledged` and at most `sent`."""

    sent: Counter[Record] = field(default_factory=Counter)
    acknowledged: Counter[Record] = field(default_factory=Counter)

    def record_write(self, record: Record, reply: PendingInteraction) -> None:
        self.sent[record] += 1
        self.acknowledged[record] += is_successful(reply)

    def record_erasure(self, server_id: int, user_id: int, reply: PendingInteraction) -> None:
        """Allow the student's queries to be absent, and require it if `reply` confirms that."""
        for record in self.sent:
            if record[:3] == ("queries", server_id, user_id):
                self.acknowledged[record] = 0
                if is_successful(reply):
                    self.sent[record] = 0


def read_stored_records(database_path: Path, server_ids: list[int]) -> Counter[Record]:
    """Return the rows of `server_ids`, after checking the database's integrity."""
    with closing(sqlite3.connect(database_path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return Counter(
            (table, *row)
            for table, columns in RECORD_COLUMNS.items()
            for row in connection.execute(f"SELECT {columns} FROM {table}")
            if row[0] in server_ids
        )
