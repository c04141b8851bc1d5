"""The exceptions that indicate a storage failure."""

import sqlite3

from sqlalchemy.exc import SQLAlchemyError

DATABASE_ERRORS = (SQLAlchemyError, sqlite3.Error, OSError)
"""What a locked, full, damaged or unreachable database raises."""


def format_database_error(error: BaseException) -> str:
    """Return the driver's message for `error` as one line, without the SQL statement."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
