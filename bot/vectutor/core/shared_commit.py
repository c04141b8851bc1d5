"""Runs a batch of commands in one transaction, with a savepoint for each."""

import logging
from collections.abc import Sequence

from vectutor.core.runner import CommandResult, Invocation, build_storage_error_reply, run_command
from vectutor.db import Connection
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.db.transactions import TransactionAbortedError

logger = logging.getLogger(__name__)


def run_with_shared_commit(invocations: Sequence[Invocation]) -> list[CommandResult | Exception]:
    """Return each invocation's result, or the exception that it raised, after one commit.

    A command that fails is rolled back alone. Commands must write through `request.database`.
    """
    database = invocations[0].request.app.database
    server_ids = [invocation.request.server_id for invocation in invocations]
    is_committing = False
    try:
        with database.write(server_ids=server_ids) as connection:
            results = [_run_in_savepoint(invocation, connection) for invocation in invocations]
            is_committing = True
    except (TransactionAbortedError, *DATABASE_ERRORS) as error:
        if isinstance(error, TransactionAbortedError) and len(invocations) > 1:
            # Nothing was committed, and one job may be the cause, so retry each by itself.
            return [run_with_shared_commit([invocation])[0] for invocation in invocations]
        logger.error("Answers could not be saved: %s", format_database_error(error))
        reply = build_storage_error_reply(may_have_committed=is_committing)
        return [CommandResult(reply, log_entry=None) for _ in invocations]
    return results


def _run_in_savepoint(invocation: Invocation, connection: Connection) -> CommandResult | Exception:
    scope = invocation.request.database
    try:
        with scope.join_transaction(connection):
            result = run_command(invocation)
            if result.reply.failed:
                scope.rollback_savepoint()
    except TransactionAbortedError:
        raise
    except Exception as error:
        return error
    return result
