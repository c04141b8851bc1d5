"""The tables of /guess and /tour."""

from sqlalchemy import BigInteger, Boolean, Column, Date, Double, Index, Integer, Table, Text

from vectutor.db.schema import UtcTimestamp, metadata

guess_rounds = Table(
    "guess_rounds",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("round_id", BigInteger, primary_key=True),
    Column("day", Date, nullable=False),
    Column("kind", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("model", Text, nullable=False),
    Column("secret", Text, nullable=False),
    # Only a class round has the last three.
    Column("channel_id", BigInteger),
    Column("message_id", BigInteger),
    Column("ended_at", UtcTimestamp),
    Index("guess_rounds_by_day", "server_id", "day"),
)

# One student's state in a daily or extra round.
guess_games = Table(
    "guess_games",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("round_id", BigInteger, primary_key=True),
    Column("ended_at", UtcTimestamp),
    Column("is_solved", Boolean, nullable=False),
)

guesses = Table(
    "guesses",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("round_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("word", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("at", UtcTimestamp, nullable=False),
    Column("score", Double, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("is_hint", Boolean, nullable=False),
)

tour_predictions = Table(
    "tour_predictions",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("at", UtcTimestamp, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", Text),  # Null for a skipped step.
    Column("is_correct", Boolean),
)
