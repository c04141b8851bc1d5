"""`vectutor backup`."""

from pathlib import Path
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.errors import InvalidOptionError, UnavailableError


@define_command("backup", "Copy the database, even while the bot runs", access=Access.OPERATOR)
def create_backup(
    request: Request,
    to: Annotated[Path | None, Option("A new file, or a folder", positional=True)] = None,
) -> Reply:
    """Write a consistent copy of the SQLite database, without overwriting any file."""
    path = _resolve_backup_path(request, to)
    if path.exists():
        raise InvalidOptionError(f"{path} already exists. Give a path that does not.")
    request.app.query_log.try_flush_spool()
    try:
        request.database.copy_to(path)
    except DATABASE_ERRORS as error:
        cause = format_database_error(error)
        raise UnavailableError(f"The backup to {path} failed: {cause}.") from error
    return Reply(
        "Backup made",
        [str(path)],
        footnotes=[
            "It holds students' data, even what they erase later. Delete it when it is stale."
        ],
        data={"file": str(path)},
    )


def _resolve_backup_path(request: Request, destination: Path | None) -> Path:
    default_name = f"vectutor-{request.now:%Y%m%d-%H%M%S}.db"
    if destination is None:
        return request.app.settings.backups_directory / default_name
    if destination.is_dir():
        return destination / default_name
    return destination
