"""Known servers, and gaps in the query log."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

LAST_LOCAL_SERVER_ID = 1  # the terminal's practice and sample classes are not Discord servers


def upgrade() -> None:
    """Create the tables, and approve every server that already has records."""
    metadata = sa.MetaData()
    metadata.reflect(op.get_bind())
    server_ids = sa.union(
        *(
            sa.select(table.c.server_id)
            for table in metadata.sorted_tables
            if "server_id" in table.c
        )
    ).subquery()
    servers = op.create_table(
        "servers",
        sa.Column("server_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text),
        sa.Column("is_approved", sa.Boolean, nullable=False),
        sa.Column("left_at", sa.BigInteger),
    )
    existing_servers = sa.select(server_ids.c.server_id, sa.true()).where(
        server_ids.c.server_id > LAST_LOCAL_SERVER_ID
    )
    op.execute(servers.insert().from_select(["server_id", "is_approved"], existing_servers))
    op.create_table(
        "log_gaps",
        sa.Column("server_id", sa.BigInteger, primary_key=True),
        sa.Column("first_at", sa.BigInteger, primary_key=True),
        sa.Column("last_at", sa.BigInteger, nullable=False),
        sa.Column("query_count", sa.Integer, nullable=False),
    )
