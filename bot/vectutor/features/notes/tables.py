"""The tables of course notes and their window vectors."""

from sqlalchemy import (
    BigInteger,
    Column,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from vectutor.db.schema import UtcTimestamp, metadata

notes = Table(
    "notes",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("added_at", UtcTimestamp, nullable=False),
    Column("passage_count", Integer, nullable=False),
    Column("passages", Text, nullable=False),
    Column("reader_version", Integer, nullable=False, server_default="1"),
    UniqueConstraint("server_id", "name", name="notes_by_name"),
)

note_vectors = Table(
    "note_vectors",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("recipe", Text, primary_key=True),
    Column("vectors", LargeBinary, nullable=False),
    ForeignKeyConstraint(
        ["server_id", "digest"], ["notes.server_id", "notes.digest"], ondelete="CASCADE"
    ),
)
