"""The homework tables. Assignments are numbered from 1 per class, and items per assignment."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, Index, Integer, Table, Text, false

from vectutor.db.schema import UtcTimestamp, metadata

homework = Table(
    "homework",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("assignment", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("model", Text),
    Column("seed", BigInteger, nullable=False),
    Column("removed", Boolean, nullable=False),  # soft delete: old buttons hold the number
    Column("opens_at", UtcTimestamp, nullable=False),
    Column("due_at", UtcTimestamp, nullable=False),
    Column("time_zone", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("late_days", Integer, nullable=False),
    Column("late_penalty", Integer, nullable=False),
    Column("instant_feedback", Boolean, nullable=False),
    Column("marks_released", Boolean, nullable=False, server_default=false()),
)

homework_items = Table(
    "homework_items",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("assignment", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("question", Text),
    Column("topic", Text),
    Column("challenge", Text),
    Column("void", Boolean, nullable=False),
)

homework_extensions = Table(
    "homework_extensions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("assignment", Integer, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("due_at", UtcTimestamp, nullable=False),
)

homework_questions = Table(
    "homework_questions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("assignment", Integer, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("question", Text, nullable=False),
)

homework_submissions = Table(
    "homework_submissions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("assignment", Integer, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("receipt", Text, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
    Column("response", Text, nullable=False),
    Column("explanation", Text, nullable=False),
    Column("find", JSON(none_as_null=True)),
    Column("mark", Float),  # before any late penalty; null until marked manually
    Column("marked_by", BigInteger),
    Column("comment", Text, nullable=False),
    Column("mark_released", Boolean, nullable=False, server_default=false()),
    Column("by_staff", Boolean, nullable=False, server_default=false()),
    Column("repeated_at", UtcTimestamp),
    Index("homework_submissions_by_receipt", "server_id", "receipt"),
)

# An assignment uses each student's last row that starts before it is due.
standing_extensions = Table(
    "standing_extensions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("starts_at", UtcTimestamp, primary_key=True),
    Column("days", Integer, nullable=False),
)

# A batch is the submissions on one marker's screen. Expired rows still resolve its buttons.
marking_reservations = Table(
    "marking_reservations",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("batch", Text, primary_key=True),
    Column("receipt", Text, primary_key=True),
    Column("staff_id", BigInteger, nullable=False),
    Column("expires_at", UtcTimestamp, nullable=False),
    Column("skipped", Boolean, nullable=False),
)
