"""Released marks, staff trials, standing extensions, marking reservations and grade overrides."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    """Add the columns and tables, and remove old account ids from the audit log's text."""
    for table_name, column_name in (
        ("homework", "marks_released"),
        ("homework_submissions", "mark_released"),
        ("homework_submissions", "by_staff"),
    ):
        column = sa.Column(column_name, sa.Boolean, nullable=False, server_default=sa.false())
        op.add_column(table_name, column)
    op.add_column("homework_submissions", sa.Column("repeated_at", sa.BigInteger))
    op.create_table(
        "standing_extensions",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("starts_at", sa.BigInteger, primary_key=True),
        sa.Column("days", sa.Integer, nullable=False),
    )
    op.create_table(
        "marking_reservations",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("batch", sa.Text, primary_key=True),
        sa.Column("receipt", sa.Text, primary_key=True),
        sa.Column("staff_id", sa.BigInteger, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.Column("skipped", sa.Boolean, nullable=False),
    )
    op.create_table(
        "grade_overrides",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("work", sa.Text, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
        sa.Column("points", sa.Float, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
    )
    op.execute(
        "UPDATE grade_changes SET change = 'work moved here from another account' "
        "WHERE work = 'Roster' AND change LIKE 'work moved here from account %'"
    )
