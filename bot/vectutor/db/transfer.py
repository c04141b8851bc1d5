"""Copies every row from a SQLite database into an empty PostgreSQL database."""

from sqlalchemy import JSON, Connection, Table, func, select

from vectutor.db.database import Database
from vectutor.db.schema import reflect_class_tables
from vectutor.errors import InvalidStateError
from vectutor.progress import ProgressCallback, ignore_progress

COPY_BATCH_SIZE = 1000


def transfer_database(
    source: Database,
    target: Database,
    progress: ProgressCallback = ignore_progress,
) -> dict[str, int]:
    """Copy atomically, holding both write locks, and return each table's row count."""
    with source.write() as source_connection, target.write() as target_connection:
        tables = reflect_class_tables(target_connection)
        # A bot that was started on the target too early has recorded its servers, but no more.
        target_connection.exec_driver_sql("DELETE FROM servers")
        nonempty_names = [table.name for table in tables if _count_rows(target_connection, table)]
        if nonempty_names:
            raise InvalidStateError(
                f"The PostgreSQL database already holds records ({', '.join(nonempty_names)}), so "
                "nothing was moved. Point VECTUTOR_DATABASE_URL at a new, empty database."
            )
        for table in tables:
            _copy_table(table, source_connection, target_connection, progress)
        return {table.name: _count_rows(target_connection, table) for table in tables}


def _copy_table(
    table: Table, source: Connection, target: Connection, progress: ProgressCallback
) -> None:
    for column in table.columns:
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=bool(column.nullable))
    row_count = _count_rows(source, table)
    copied_count = 0
    for batch in source.execute(select(table)).mappings().partitions(COPY_BATCH_SIZE):
        target.execute(table.insert(), [dict(row) for row in batch])
        copied_count += len(batch)
        progress(f"Moving {table.name}", copied_count, row_count)
    key_column = table.autoincrement_column
    if key_column is not None and row_count:
        sequence = func.pg_get_serial_sequence(table.name, key_column.name)
        target.execute(select(func.setval(sequence, func.max(key_column))))


def _count_rows(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0
