"""Ad-hoc questions, series of runs, timer holds and stored look-up flags."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    """Keep every existing run in its own gradebook column."""
    op.add_column("quizzes", sa.Column("hold", sa.Text))
    op.add_column("quizzes", sa.Column("kind", sa.Text, nullable=False, server_default="quiz"))
    op.add_column(
        "quizzes", sa.Column("graded", sa.Boolean, nullable=False, server_default=sa.true())
    )
    op.add_column("quizzes", sa.Column("series", sa.Integer))
    op.add_column("quiz_questions", sa.Column("revealed_at", sa.BigInteger))
    for name in ("looked_up", "hidden"):
        column = sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        op.add_column("quiz_answers", column)
    op.create_table(
        "quiz_lookups",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("quiz", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
    )
    _copy_lookup_flags()


def _copy_lookup_flags() -> None:
    """Flag each answer whose student queried one of the question's words while it was open."""
    connection = op.get_bind()
    questions = sa.text("SELECT * FROM quiz_questions WHERE opened_at IS NOT NULL")
    flag_answers = sa.text(
        """UPDATE quiz_answers SET looked_up = TRUE
        WHERE server_id = :server_id AND quiz = :quiz AND position = :position AND user_id IN (
            SELECT user_id FROM queries
            WHERE server_id = :server_id AND at BETWEEN :opened_at AND :closed_at
                AND words LIKE :pattern
        )"""
    )
    for row in connection.execute(questions).mappings().all():
        for word in json.loads(row["question"])["words"]:
            closed_at = row["closed_at"] or 2**62
            connection.execute(
                flag_answers, {**row, "closed_at": closed_at, "pattern": f"% {word} %"}
            )
