"""The table of imported question packs."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Table, Text

from vectutor.db.schema import metadata

packs = Table(
    "packs",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("released", Boolean, nullable=False),
    Column("questions", JSON, nullable=False),
)
