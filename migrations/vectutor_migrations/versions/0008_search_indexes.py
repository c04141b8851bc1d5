"""The version of the document readers that parsed each note."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    """Mark every existing note as read by release 0.1.0."""
    op.add_column(
        "notes", sa.Column("reader_version", sa.Integer, nullable=False, server_default="1")
    )
