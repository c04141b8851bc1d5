"""Error replies and the query log."""

from dataclasses import replace

import pytest

from vectutor.core.query_log import list_recent_queries
from vectutor.errors import PermissionDeniedError
from vectutor.vectors.vocabulary import UnknownWordsError


def test_failed_reply_carries_its_error(harness):
    assert harness.run_command(1, "similar", words="dog").error is None
    assert isinstance(harness.run_command(1, "similar", words="kign").error, UnknownWordsError)
    assert isinstance(harness.run_command(1, "class codes").error, PermissionDeniedError)


def test_error_is_excluded_from_comparison_and_output(harness):
    reply = harness.run_command(1, "class codes")
    reply_without_error = replace(reply, error=None)
    assert reply == reply_without_error
    assert repr(reply) == repr(reply_without_error)
    assert reply.data == {"error": str(reply.error)}


@pytest.mark.storage
def test_recent_queries_exclude_buttons_and_other_callers(app, harness, other_harness):
    for word in ("cat", "dog", "fox"):
        harness.advance_time(seconds=1)
        reply = harness.run_command(1, "similar", words=word, count=3)
    harness.advance_time(seconds=1)
    harness.press_button(1, reply, "Python")
    harness.run_command(2, "similar", words="hen")
    other_harness.advance_time(days=1)
    other_harness.run_command(1, "similar", words="owl")
    with app.database.read() as connection:
        queries = list_recent_queries(connection, harness.server_id, 1, limit=2)
    assert queries == [("similar", "fox", "count:3"), ("similar", "dog", "count:3")]
