"""Deletes stored records. Tables are reflected from the database, so none can be omitted."""

from datetime import datetime

from sqlalchemy import Connection, Table, exists, func, select

from vectutor.core.tables import buttons, queries, servers, students
from vectutor.db.schema import reflect_class_tables

COURSE_MATERIAL_TABLES = {"classes", "notes", "note_vectors", "packs"}
"""Content that staff author and reuse in later terms."""


def erase_history(connection: Connection, server_id: int, user_id: int) -> int:
    """Delete a student's queries, and their name if no other row needs it. Return the row count."""
    row_count = 0
    for table in (queries, buttons):
        statement = table.delete().filter_by(server_id=server_id, user_id=user_id)
        row_count += connection.execute(statement).rowcount
    return row_count + _delete_unused_names(connection, server_id, user_id)


def expire_queries(connection: Connection, server_id: int, before: datetime) -> int:
    """Delete a class's queries and saved buttons older than `before`. Return the row count."""
    row_count = 0
    for table in (queries, buttons):
        statement = table.delete().where(table.c.server_id == server_id, table.c.at < before)
        row_count += connection.execute(statement).rowcount
    if row_count:
        _delete_unused_names(connection, server_id)
    return row_count


def remove_student(connection: Connection, server_id: int, user_id: int) -> None:
    """Delete a student's rows from every table."""
    for table in _list_student_tables(connection):
        connection.execute(table.delete().filter_by(server_id=server_id, user_id=user_id))


def purge_class(connection: Connection, server_id: int, *, include_course_material: bool) -> None:
    """Delete a class's rows, keeping `COURSE_MATERIAL_TABLES` unless `include_course_material`."""
    for table in reversed(reflect_class_tables(connection)):
        if table.name == servers.name:  # the operator's approval outlasts a purge
            continue
        if include_course_material or table.name not in COURSE_MATERIAL_TABLES:
            connection.execute(table.delete().filter_by(server_id=server_id))


def count_student_rows(connection: Connection, server_id: int, user_id: int) -> int:
    """Count a student's rows in all tables."""
    statements = (
        select(func.count()).select_from(table).filter_by(server_id=server_id, user_id=user_id)
        for table in _list_student_tables(connection)
    )
    return sum(connection.scalar(statement) or 0 for statement in statements)


def _list_student_tables(connection: Connection) -> list[Table]:
    """Return the tables that have a `user_id` column, dependent tables first."""
    return [table for table in reversed(reflect_class_tables(connection)) if "user_id" in table.c]


def _delete_unused_names(connection: Connection, server_id: int, user_id: int | None = None) -> int:
    statement = students.delete().where(students.c.server_id == server_id)
    if user_id is not None:
        statement = statement.where(students.c.user_id == user_id)
    for table in _list_student_tables(connection):
        if table.name != students.name:
            has_rows = exists().where(
                table.c.server_id == server_id, table.c.user_id == students.c.user_id
            )
            statement = statement.where(~has_rows)
    return connection.execute(statement).rowcount
