"""Transaction ownership: a request either commits its own writes or joins a shared transaction."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection

from vectutor.db.database import Database
from vectutor.db.engine import LOCK_TIMEOUT_SECONDS
from vectutor.db.errors import DATABASE_ERRORS, format_database_error


class TransactionAbortedError(Exception):
    """The database discarded a whole transaction, as on a full disk or a dropped connection."""


class TransactionScope:
    """One request's access to the database.

    Each `write` block commits by itself, except inside `join_transaction`.
    """

    def __init__(self, database: Database, server_id: int) -> None:
        self._database = database
        self._server_id = server_id
        self._shared_connection: Connection | None = None

    @property
    def sqlite_path(self) -> Path | None:
        """The SQLite file, or None on PostgreSQL."""
        return self._database.sqlite_path

    def copy_to(self, path: Path) -> Path:
        """Write a consistent copy of the SQLite database to `path`."""
        return self._database.copy_to(path)

    def read(self) -> AbstractContextManager[Connection]:
        """Return a connection that sees this scope's earlier writes."""
        if self._shared_connection:
            return nullcontext(self._shared_connection)
        return self._database.read()

    def write(
        self, timeout_seconds: float = LOCK_TIMEOUT_SECONDS
    ) -> AbstractContextManager[Connection]:
        """Return the joined transaction, or else a new one that locks this class."""
        if self._shared_connection:
            return nullcontext(self._shared_connection)
        return self._database.write(timeout_seconds, server_ids=[self._server_id])

    @contextmanager
    def join_transaction(self, connection: Connection) -> Iterator[None]:
        """Run the block under a savepoint in `connection`'s transaction, which the caller commits.

        The savepoint is rolled back if the block raises. `TransactionAbortedError` means that
        the rest of the transaction is unusable too.
        """
        _execute_savepoint_statement(connection, "SAVEPOINT job")
        self._shared_connection = connection
        try:
            yield
        except Exception:
            self.rollback_savepoint()
            raise
        finally:
            self._shared_connection = None
            _execute_savepoint_statement(connection, "RELEASE SAVEPOINT job")

    def rollback_savepoint(self) -> None:
        """Undo this scope's writes to the joined transaction, if there is one."""
        if self._shared_connection:
            _execute_savepoint_statement(self._shared_connection, "ROLLBACK TO SAVEPOINT job")


def _execute_savepoint_statement(connection: Connection, statement: str) -> None:
    # Plain SQL, because `Connection.begin_nested` compiles two new statements for every job.
    try:
        connection.exec_driver_sql(statement)
    except DATABASE_ERRORS as error:
        raise TransactionAbortedError(format_database_error(error)) from error
