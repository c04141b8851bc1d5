import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from support.harness import get_message_text
from support.storage import count_class_rows, find_files_containing
from vectutor.core.query_log import LogEntry, Query
from vectutor.features.privacy.deletion import SCRUB_PENDING_NOTICE
from vectutor.features.privacy.maintenance import run_maintenance

pytestmark = pytest.mark.storage

NOW = datetime.now(UTC)


async def test_download_contains_only_callers_queries(bot_harness):
    await bot_harness.run_command(bot_harness.student, "similar", words="zebra")
    await bot_harness.run_command(bot_harness.classmate, "similar", words="walrus")
    notice = await bot_harness.run_command(bot_harness.student, "privacy")
    assert "holds 1 query of yours" in get_message_text(notice)
    download = await bot_harness.student.click(notice.response, label="Download my data")
    content = b"".join([await file.read() for file in download.response.attachments])
    assert download.ephemeral
    assert b"zebra" in content
    assert b"walrus" not in content


@pytest.mark.sqlite
async def test_erasure_removes_text_from_disk(bot_harness):
    member = bot_harness.add_member("quietperson")
    server_id = bot_harness.guild.id
    home = bot_harness.settings.home
    for index in range(300):  # interleaved, so that SQLite shares and rebalances pages
        padding = "x" * index
        if index % 3:
            query = Query("search", f"mysecret {padding}")
            entry = LogEntry(server_id, 1, member.id, "quietperson", NOW, query)
        else:
            entry = LogEntry(server_id, 1, 5, "other", NOW, Query("search", f"keepthis {padding}"))
        bot_harness.app.query_log.record_entries([entry])
    await bot_harness.run_command(member, "search", question="mysecret question " * 20)
    assert find_files_containing(home, "mysecret")
    notice = await bot_harness.run_command(member, "privacy")
    confirmation = await member.click(notice.response, label="Erase my history")
    assert "erases 201 queries" in get_message_text(confirmation)
    result = await member.click(confirmation.response, label="Yes, erase")
    assert "stay until your instructor removes them" in get_message_text(result)
    assert not find_files_containing(home, "mysecret")
    assert not find_files_containing(home, "quietperson")
    assert count_class_rows(bot_harness.app, server_id)["queries"] == 100


@pytest.mark.sqlite
async def test_erasure_removes_name_of_student_without_queries(bot_harness):
    member = bot_harness.add_member("zebedee")
    await bot_harness.run_command(member, "help")
    assert find_files_containing(bot_harness.settings.home, "zebedee")
    notice = await bot_harness.run_command(member, "privacy")
    confirmation = await member.click(notice.response, label="Erase my history")
    await member.click(confirmation.response, label="Yes, erase")
    assert not find_files_containing(bot_harness.settings.home, "zebedee")


@pytest.mark.sqlite
def test_blocked_scrub_is_reported_and_completed_by_maintenance(app, terminal, monkeypatch):
    monkeypatch.setattr("vectutor.features.privacy.deletion.SCRUB_TIMEOUT_SECONDS", 0.5)
    terminal("/similar mysecret")
    with closing(sqlite3.connect(app.database.sqlite_path)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM queries")
        assert SCRUB_PENDING_NOTICE in terminal("/privacy-erase").footnotes
    run_maintenance(app, NOW)
    assert not find_files_containing(app.settings.home, "mysecret")
