"""Classes, students and the query log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "classes",
        sa.Column("server_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("model", sa.Text),
        sa.Column("encoder", sa.Text),
        sa.Column("search_handbook", sa.Boolean, nullable=False),
        sa.Column("time_zone", sa.Text, nullable=False),
        sa.Column("staff_roles", sa.JSON, nullable=False),
        sa.Column("public_channels", sa.JSON, nullable=False),
        sa.Column("masked_words", sa.JSON, nullable=False),
        sa.Column("allowed_words", sa.JSON, nullable=False),
        sa.Column("retention_days", sa.Integer),
    )
    op.create_table(
        "students",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "queries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("server_id", sa.BigInteger, nullable=False),
        sa.Column("channel_id", sa.BigInteger, nullable=False),
        sa.Column("user_id", sa.BigInteger, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("command", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("shown", sa.Text, nullable=False),
        sa.Column("corrections", sa.JSON),
    )
    op.create_index("queries_by_time", "queries", ["server_id", "at"])
    op.create_index("queries_by_student", "queries", ["server_id", "user_id", "at"])
    op.create_table(
        "buttons",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("user_id", sa.BigInteger, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
    )
