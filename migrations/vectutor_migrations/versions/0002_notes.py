"""Course notes and their vectors."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "notes",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("added_at", sa.BigInteger, nullable=False),
        sa.Column("passage_count", sa.Integer, nullable=False),
        sa.Column("passages", sa.Text, nullable=False),
        sa.UniqueConstraint("server_id", "name", name="notes_by_name"),
    )
    op.create_table(
        "note_vectors",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("recipe", sa.Text, primary_key=True),
        sa.Column("vectors", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["server_id", "digest"], ["notes.server_id", "notes.digest"], ondelete="CASCADE"
        ),
    )
