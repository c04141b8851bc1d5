"""Question packs, live quizzes and practice."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "packs",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("released", sa.Boolean, nullable=False),
        sa.Column("questions", sa.JSON, nullable=False),
    )
    op.create_table(
        "quizzes",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("quiz", sa.Integer, primary_key=True),
        sa.Column("channel_id", sa.BigInteger, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("for_taking_part", sa.Boolean, nullable=False),
        sa.Column("leaderboard", sa.Boolean, nullable=False),
        sa.Column("started_at", sa.BigInteger, nullable=False),
        sa.Column("seen_at", sa.BigInteger, nullable=False),
        sa.Column("screen", sa.Integer, nullable=False),
        sa.Column("message_id", sa.BigInteger),
        sa.Column("seconds", sa.JSON, nullable=False),
        sa.Column("unattended", sa.Boolean, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("vote", sa.Integer, nullable=False),
        sa.Column("phase", sa.Text, nullable=False),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.Column("seconds_left", sa.Float, nullable=False),
    )
    op.create_table(
        "quiz_questions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("quiz", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("vote", sa.Integer, nullable=False),
        sa.Column("opened_at", sa.BigInteger),
        sa.Column("closed_at", sa.BigInteger),
        sa.Column("revealed", sa.Boolean, nullable=False),
        sa.Column("void", sa.Boolean, nullable=False),
    )
    op.create_table(
        "quiz_answers",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("quiz", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("response", sa.Text, nullable=False),
        sa.Column("first_vote", sa.Text),
    )
    op.create_index("quiz_answers_by_student", "quiz_answers", ["server_id", "user_id"])
    op.create_table(
        "practice",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("response", sa.Text),
        sa.Column("was_right", sa.Boolean),
    )
