"""The table of practice attempts, which each student numbers from 1."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text

from vectutor.db.schema import UtcTimestamp, metadata

practice = Table(
    "practice",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("at", UtcTimestamp, nullable=False),
    Column("subject", Text, nullable=False),  # A generated topic, or the hash of a pack question.
    Column("question", Text, nullable=False),
    Column("response", Text),
    Column("was_right", Boolean),
)
