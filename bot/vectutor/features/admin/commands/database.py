"""`vectutor database move`."""

from contextlib import closing
from dataclasses import replace

from vectutor.core.command import Access, define_command
from vectutor.core.reply import Reply, Table
from vectutor.core.request import Request
from vectutor.db.bot_lock import hold_bot_lock
from vectutor.db.database import Database
from vectutor.db.transfer import transfer_database
from vectutor.errors import ConfigurationError, NotFoundError

STOP_BOT_REMEDY = "Nothing was moved. Stop it first, or what it saves later would be left behind."


@define_command(
    "database move", "Move the home's SQLite database to PostgreSQL", access=Access.OPERATOR
)
def move_database(request: Request) -> Reply:
    """Copy every record from the home's SQLite file to the configured PostgreSQL database."""
    if request.database.sqlite_path:
        raise ConfigurationError(
            "First set VECTUTOR_DATABASE_URL to the PostgreSQL database to move to."
        )
    with closing(Database(replace(request.app.settings, database_url=None))) as source:
        source_path = source.sqlite_path
        if source_path is None or not source_path.exists():
            raise NotFoundError(f"There is no {source_path} to move. Check VECTUTOR_HOME.")
        with hold_bot_lock(source_path, STOP_BOT_REMEDY):
            row_counts = transfer_database(source, request.app.database, request.progress)
    rows = [[table_name, f"{row_count:,}"] for table_name, row_count in row_counts.items()]
    return Reply(
        "Moved to PostgreSQL",
        [Table(["table", "rows"], rows, "<>")],
        footnotes=[f"{source_path} still holds students' data. Delete it once the bot runs well."],
        data={"tables": row_counts},
    )
