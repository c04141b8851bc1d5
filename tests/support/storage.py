"""Inspects what a home stores, to verify deletion."""

from sqlalchemy import func, select

from vectutor.db.schema import reflect_class_tables


def find_files_containing(directory, text):
    """Return the names of the regular files under `directory` whose bytes contain `text`."""
    paths = [path for path in directory.rglob("*") if path.is_file() and not path.is_symlink()]
    return [path.name for path in paths if text.encode() in path.read_bytes()]


def count_class_rows(app, server_id):
    """Return the row count of class `server_id` in each table where it is not zero."""
    row_counts = {}
    with app.database.read() as connection:
        for table in reflect_class_tables(connection):
            statement = select(func.count()).select_from(table).filter_by(server_id=server_id)
            if row_count := connection.scalar(statement):
                row_counts[table.name] = row_count
    return row_counts
