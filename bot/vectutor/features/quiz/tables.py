"""The quiz tables. Each class numbers its quizzes from 1; question positions start at 0."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    Table,
    Text,
    false,
    true,
)

from vectutor.db.schema import UtcTimestamp, metadata

quizzes = Table(
    "quizzes",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("quiz", Integer, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    Column("title", Text, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("for_taking_part", Boolean, nullable=False),
    Column("leaderboard", Boolean, nullable=False),
    Column("started_at", UtcTimestamp, nullable=False),
    Column("seen_at", UtcTimestamp, nullable=False),
    Column("screen", Integer, nullable=False),
    Column("message_id", BigInteger),
    Column("seconds", JSON, nullable=False),
    Column("unattended", Boolean, nullable=False),
    Column("position", Integer, nullable=False),
    Column("vote", Integer, nullable=False),
    Column("phase", Text, nullable=False),
    Column("due_at", UtcTimestamp, nullable=False),
    Column("seconds_left", Float, nullable=False),
    Column("hold", Text),
    Column("kind", Text, nullable=False, server_default="quiz"),
    Column("graded", Boolean, nullable=False, server_default=true()),
    Column("series", Integer),  # Null if it equals `quiz`.
)

quiz_questions = Table(
    "quiz_questions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("quiz", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("question", Text, nullable=False),
    Column("vote", Integer, nullable=False),
    Column("opened_at", UtcTimestamp),
    Column("closed_at", UtcTimestamp),
    Column("revealed", Boolean, nullable=False),
    Column("void", Boolean, nullable=False),
    Column("revealed_at", UtcTimestamp),
)

quiz_answers = Table(
    "quiz_answers",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("quiz", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("at", UtcTimestamp, nullable=False),
    Column("response", Text, nullable=False),  # The latest response, which is graded.
    Column("first_vote", Text),
    Column("looked_up", Boolean, nullable=False, server_default=false()),
    Column("hidden", Boolean, nullable=False, server_default=false()),
    Index("quiz_answers_by_student", "server_id", "user_id"),
)

# Look-ups during a running quiz, including those of students who have not answered yet.
quiz_lookups = Table(
    "quiz_lookups",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("quiz", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
)
