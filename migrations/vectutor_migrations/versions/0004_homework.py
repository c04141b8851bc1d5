"""Homework, the roster and grades."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _homework()
    _work()
    _roster()
    _grades()


def _homework() -> None:
    op.create_table(
        "homework",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("assignment", sa.Integer, primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("removed", sa.Boolean, nullable=False),
        sa.Column("opens_at", sa.BigInteger, nullable=False),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.Column("time_zone", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("late_days", sa.Integer, nullable=False),
        sa.Column("late_penalty", sa.Integer, nullable=False),
        sa.Column("instant_feedback", sa.Boolean, nullable=False),
    )
    op.create_table(
        "homework_items",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("assignment", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("question", sa.Text),
        sa.Column("topic", sa.Text),
        sa.Column("challenge", sa.Text),
        sa.Column("void", sa.Boolean, nullable=False),
    )
    op.create_table(
        "homework_extensions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("assignment", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("due_at", sa.BigInteger, nullable=False),
    )


def _work() -> None:
    op.create_table(
        "homework_questions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("assignment", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("question", sa.Text, nullable=False),
    )
    op.create_table(
        "homework_submissions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("assignment", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("attempt", sa.Integer, primary_key=True),
        sa.Column("receipt", sa.Text, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("response", sa.Text, nullable=False),
        sa.Column("explanation", sa.Text, nullable=False),
        sa.Column("find", sa.JSON),
        sa.Column("mark", sa.Float),
        sa.Column("marked_by", sa.BigInteger),
        sa.Column("comment", sa.Text, nullable=False),
    )
    op.create_index(
        "homework_submissions_by_receipt", "homework_submissions", ["server_id", "receipt"]
    )


def _roster() -> None:
    details = ("name", "student_id", "canvas_id", "login", "email", "section")
    op.create_table(
        "roster",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("entry", sa.Integer, primary_key=True),
        *(sa.Column(detail, sa.Text, nullable=False) for detail in details),
        sa.Column("enrolled", sa.Boolean, nullable=False),
        sa.Column("code", sa.Text),
        sa.Column("user_id", sa.BigInteger),
    )
    op.create_table(
        "wrong_codes",
        sa.Column("id", ROW_ID, primary_key=True),
        sa.Column("server_id", sa.BigInteger, nullable=False),
        sa.Column("user_id", sa.BigInteger, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
    )


def _grades() -> None:
    op.create_table(
        "excusals",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("work", sa.Text, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
    )
    op.create_table(
        "grade_changes",
        sa.Column("id", ROW_ID, primary_key=True),
        sa.Column("server_id", sa.BigInteger, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("staff_id", sa.BigInteger, nullable=False),
        sa.Column("staff_name", sa.Text, nullable=False),
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("user_id", sa.BigInteger),
        sa.Column("change", sa.Text, nullable=False),
    )
    op.create_index("grade_changes_by_class", "grade_changes", ["server_id"])
