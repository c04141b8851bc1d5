"""The tables of roster entries and of failed link attempts."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text

from vectutor.db.schema import RowId, UtcTimestamp, metadata

roster = Table(
    "roster",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("entry", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("student_id", Text, nullable=False),
    Column("canvas_id", Text, nullable=False),
    Column("login", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("section", Text, nullable=False),
    Column("enrolled", Boolean, nullable=False),
    Column("code", Text),  # null once redeemed
    Column("user_id", BigInteger),
)

wrong_codes = Table(
    "wrong_codes",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("server_id", BigInteger, nullable=False),
    Column("user_id", BigInteger, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
)
