"""The tables of servers, class settings, student names, saved buttons and the query log."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, Table, Text

from vectutor.db.schema import RowId, UtcTimestamp, metadata

buttons = Table(
    "buttons",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("user_id", BigInteger, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
    Column("action", Text, nullable=False),
)

classes = Table(
    "classes",
    metadata,
    Column("server_id", BigInteger, primary_key=True, autoincrement=False),
    Column("model", Text),
    Column("encoder", Text),
    Column("search_handbook", Boolean, nullable=False),
    Column("time_zone", Text, nullable=False),
    Column("staff_roles", JSON, nullable=False),
    Column("public_channels", JSON, nullable=False),
    Column("masked_words", JSON, nullable=False),
    Column("allowed_words", JSON, nullable=False),
    Column("retention_days", Integer),
)

students = Table(
    "students",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("name", Text, nullable=False),
)

queries = Table(
    "queries",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("server_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("user_id", BigInteger, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
    Column("command", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("words", Text, nullable=False),
    Column("options", Text, nullable=False),
    Column("model", Text),
    Column("outcome", Text, nullable=False),
    Column("shown", Text, nullable=False),
    Column("corrections", JSON(none_as_null=True)),
    Index("queries_by_time", "server_id", "at"),
    Index("queries_by_student", "server_id", "user_id", "at"),
)

servers = Table(
    "servers",
    metadata,
    Column("server_id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text),
    Column("is_approved", Boolean, nullable=False),
    Column("left_at", UtcTimestamp),
)

log_gaps = Table(
    "log_gaps",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("first_at", UtcTimestamp, primary_key=True),
    Column("last_at", UtcTimestamp, nullable=False),
    Column("query_count", Integer, nullable=False),
)
