"""Runs revisions on the connection, and in the transaction, that vectutor hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
