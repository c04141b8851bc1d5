"""Shared commits, savepoints, and what a reply claims after a storage error."""

from dataclasses import replace

import pytest
from sqlalchemy import event

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.outcome import Outcome
from vectutor.core.query_log import get_student_names
from vectutor.core.reply import Reply
from vectutor.core.request import Caller, Request
from vectutor.core.runner import (
    NOTHING_SAVED_MESSAGE,
    STORAGE_FAILED_MESSAGE,
    Invocation,
    run_command,
)
from vectutor.core.shared_commit import run_with_shared_commit
from vectutor.core.tables import students
from vectutor.errors import InvalidStateError

pytestmark = pytest.mark.storage

SERVER_ID = 7


def build_invocation(app, user_id, handler):
    command = define_command("test", "Test", queue=QueueName.ANSWERS)(handler)
    caller = Caller(SERVER_ID, 1, user_id, "student", Access.STAFF)
    return Invocation(command, Request(app, caller), {})


def build_batch(app, handler):
    """Return three jobs, for users 1 to 3, of which the second runs `handler`."""
    handlers = {1: insert_student, 2: handler, 3: insert_student}
    return [build_invocation(app, user_id, handler) for user_id, handler in handlers.items()]


def list_user_ids(app):
    with app.database.read() as connection:
        return sorted(get_student_names(connection, SERVER_ID))


def insert_student(request):
    row = {"server_id": SERVER_ID, "user_id": request.user_id, "name": "student"}
    with request.database.write() as connection:
        connection.execute(students.insert(), row)
    return Reply("Saved")


def raise_user_error(request):
    insert_student(request)
    raise InvalidStateError("closed")


def raise_internal_error(request):
    insert_student(request)
    raise RuntimeError("bug")


def insert_duplicate_student(request):
    insert_student(request)
    return insert_student(request)


def abort_transaction(request):
    """Discard the whole transaction, as SQLite may on a full disk."""
    with request.database.write() as connection:
        connection.exec_driver_sql("ROLLBACK")
    raise OSError("disk full")


def raise_disk_error(*_):
    raise OSError("disk I/O error")


def test_batch_commits_once(app):
    results = run_with_shared_commit(build_batch(app, insert_student))
    assert [result.reply.outcome for result in results] == [Outcome.ANSWERED] * 3
    assert list_user_ids(app) == [1, 2, 3]
    assert app.database.commit_count == 1


@pytest.mark.parametrize(
    ("handler", "expected_outcome"),
    [
        (raise_user_error, Outcome.MISTAKE),
        (raise_internal_error, Outcome.ERROR),
        (insert_duplicate_student, Outcome.ERROR),
    ],
)
def test_failed_job_is_rolled_back_alone(app, caplog, handler, expected_outcome):
    outcomes = [
        result.reply.outcome for result in run_with_shared_commit(build_batch(app, handler))
    ]
    assert outcomes == [Outcome.ANSWERED, expected_outcome, Outcome.ANSWERED]
    assert list_user_ids(app) == [1, 3]
    assert app.database.commit_count == 1
    caplog.clear()


def test_exception_outside_handler_fails_only_its_job(app):
    def return_invalid_reply(request):
        insert_student(request)
        return

    first, second, third = run_with_shared_commit(build_batch(app, return_invalid_reply))
    assert isinstance(second, AttributeError)
    assert first.reply.outcome is third.reply.outcome is Outcome.ANSWERED
    assert list_user_ids(app) == [1, 3]


def test_jobs_are_retried_after_transaction_abort(app):
    first, second, third = run_with_shared_commit(build_batch(app, abort_transaction))
    assert second.reply.data["error"] == NOTHING_SAVED_MESSAGE
    assert first.reply.outcome is third.reply.outcome is Outcome.ANSWERED
    assert list_user_ids(app) == [1, 3]


def test_job_reads_uncommitted_writes_that_other_connections_cannot(app):
    def read_user_ids(request):
        with request.database.read() as connection:
            shared_ids = list(get_student_names(connection, SERVER_ID))
        return Reply("", data={"shared": shared_ids, "committed": list_user_ids(app)})

    results = run_with_shared_commit(build_batch(app, read_user_ids))
    assert results[1].reply.data == {"shared": [1], "committed": []}


def test_failed_commit_fails_every_job_without_claiming_rollback(app):
    app.database.open()
    event.listen(app.database._engine, "commit", raise_disk_error)
    results = run_with_shared_commit(build_batch(app, insert_student))
    assert [result.reply.data["error"] for result in results] == [STORAGE_FAILED_MESSAGE] * 3


def test_failed_begin_reports_nothing_saved(app):
    app.database.open()
    event.listen(app.database._engine, "begin", raise_disk_error)
    results = run_with_shared_commit(build_batch(app, insert_student))
    assert [result.reply.data["error"] for result in results] == [NOTHING_SAVED_MESSAGE] * 3


def test_error_before_commit_reports_nothing_saved(app):
    run_command(build_invocation(app, 1, insert_student))
    reply = run_command(build_invocation(app, 1, insert_student)).reply
    assert reply.data["error"] == NOTHING_SAVED_MESSAGE


def test_error_after_commit_does_not_report_nothing_saved(app):
    reply = run_command(build_invocation(app, 1, insert_duplicate_student)).reply
    assert reply.data["error"] == STORAGE_FAILED_MESSAGE
    assert list_user_ids(app) == [1]


def test_error_after_settings_commit_does_not_report_nothing_saved(app):
    def update_time_zone(request):
        app.class_settings.update_settings(
            SERVER_ID, lambda old: replace(old, time_zone="Asia/Tokyo")
        )
        raise_disk_error()

    reply = run_command(build_invocation(app, 1, update_time_zone)).reply
    assert reply.data["error"] == STORAGE_FAILED_MESSAGE
    assert app.class_settings.load_settings(SERVER_ID).time_zone == "Asia/Tokyo"


def test_error_after_roster_commit_does_not_report_nothing_saved(app, harness):
    upload = harness.build_upload("Name,Student ID\nAda Lovelace,1\n")

    def import_roster_then_fail(request):
        app.registry.commands["class roster"].run(request, {"file": upload})
        raise_disk_error()

    request = Request(app, Caller(harness.server_id, 1, 1, "lecturer", Access.STAFF))
    invocation = Invocation(define_command("test", "Test")(import_roster_then_fail), request, {})
    assert run_command(invocation).reply.data["error"] == STORAGE_FAILED_MESSAGE
    _header, row = harness.export_rows("class codes")
    assert "Ada Lovelace" in row
