"""SQL for the class's and the operator's commands."""

from sqlalchemy import Connection, func, select, union

from vectutor.core.class_settings import ClassSettings
from vectutor.core.tables import buttons, classes, queries, students
from vectutor.db.schema import reflect_class_tables, upsert_rows
from vectutor.features.roster.tables import roster


def count_queries_by_class(connection: Connection) -> dict[int, int]:
    """Return the number of logged queries, keyed by server id."""
    statement = select(queries.c.server_id, func.count()).group_by(queries.c.server_id)
    return dict(connection.execute(statement).all())


def count_students(connection: Connection, server_id: int) -> int:
    """Count the accounts that have records in a class, and its unlinked roster entries."""
    user_ids = union(
        *(
            select(table.c.user_id).filter_by(server_id=server_id)
            for table in reflect_class_tables(connection)
            # These two also have rows for staff.
            if "user_id" in table.c and table.name not in (buttons.name, students.name)
        )
    ).subquery()
    account_count = connection.scalar(select(func.count(user_ids.c.user_id))) or 0
    unlinked = select(func.count()).select_from(roster).filter_by(server_id=server_id, user_id=None)
    return account_count + (connection.scalar(unlinked) or 0)


def save_class_settings(connection: Connection, settings: ClassSettings) -> None:
    """Insert or replace `settings`. The caller refreshes the settings cache after the commit."""
    upsert_rows(connection, classes, settings.to_row())


def find_integrity_error(connection: Connection) -> str | None:
    """Return the first error of SQLite's integrity check, or None if it passes."""
    result = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
    return None if result == "ok" else str(result)
