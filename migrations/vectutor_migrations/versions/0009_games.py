"""Rounds of /guess, and predictions in /tour."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "guess_rounds",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("round_id", sa.BigInteger, primary_key=True),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("secret", sa.Text, nullable=False),
        sa.Column("channel_id", sa.BigInteger),
        sa.Column("message_id", sa.BigInteger),
        sa.Column("ended_at", sa.BigInteger),
    )
    op.create_index("guess_rounds_by_day", "guess_rounds", ["server_id", "day"])
    op.create_table(
        "guess_games",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("round_id", sa.BigInteger, primary_key=True),
        sa.Column("ended_at", sa.BigInteger),
        sa.Column("is_solved", sa.Boolean, nullable=False),
    )
    op.create_table(
        "guesses",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("round_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("word", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("is_hint", sa.Boolean, nullable=False),
    )
    op.create_table(
        "tour_predictions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("step", sa.Text, primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("is_correct", sa.Boolean),
    )
