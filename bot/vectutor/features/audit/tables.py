"""The tables of excusals, grade overrides and staff changes."""

from sqlalchemy import BigInteger, Column, Float, Index, Table, Text

from vectutor.db.schema import RowId, UtcTimestamp, metadata

excusals = Table(
    "excusals",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("work", Text, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
)

grade_overrides = Table(
    "grade_overrides",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("work", Text, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("points", Float, nullable=False),
    Column("comment", Text, nullable=False),
)

grade_changes = Table(
    "grade_changes",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("server_id", BigInteger, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
    Column("staff_id", BigInteger, nullable=False),
    Column("staff_name", Text, nullable=False),
    Column("work", Text, nullable=False),
    Column("user_id", BigInteger),  # null if the change affects every student
    Column("change", Text, nullable=False),
    Index("grade_changes_by_class", "server_id"),
)
