from datetime import UTC, datetime, timedelta

import pytest

from support.command_harness import CommandHarness
from support.harness import TerminalHarness, get_message_text
from support.storage import count_class_rows
from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.query_log import LogEntry, Query
from vectutor.core.servers import mark_left
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.privacy.maintenance import run_maintenance

pytestmark = pytest.mark.storage

NOW = datetime.now(UTC)


def test_queries_expire_only_after_retention_is_confirmed(app, terminal):
    for age_days in (400, 25, 1):
        timestamp = NOW - timedelta(days=age_days)
        query = Query("similar", "dog")
        entry = LogEntry(PRACTICE_SERVER_ID, 0, age_days, f"user{age_days}", timestamp, query)
        app.query_log.record_entries([entry])
    run_maintenance(app, NOW)
    assert "deletes 1 older query" in str(terminal("/class retention 30"))
    assert isinstance(terminal("/class retention 30 confirm:yes").error, InvalidOptionError)
    assert count_class_rows(app, PRACTICE_SERVER_ID)["queries"] == 3
    terminal("/class retention 30 confirm:delete")
    assert count_class_rows(app, PRACTICE_SERVER_ID)["queries"] == 2
    run_maintenance(app, NOW + timedelta(days=10))
    assert count_class_rows(app, PRACTICE_SERVER_ID) == {
        "classes": 1,
        "queries": 1,
        "students": 1,
        "grade_changes": 1,
    }
    assert "retention set to 30 days, deleting 1 query" in str(terminal("/homework history"))
    terminal("/class retention 0")
    run_maintenance(app, NOW + timedelta(days=100))
    assert count_class_rows(app, PRACTICE_SERVER_ID)["queries"] == 1


async def test_purge_requires_confirmation_and_keeps_other_classes(bot_harness):
    instructor = bot_harness.instructor
    other_guild = bot_harness.add_guild()
    await other_guild.run_command(other_guild.student, "similar", words="walrus")
    await bot_harness.run_command(bot_harness.student, "similar", words="zebra")
    confirmation = await bot_harness.run_command(instructor, "class purge")
    archive = await instructor.click(confirmation.response, label="Download the records")
    assert b"zebra" in await archive.response.attachments[0].read()
    for text, expected in [("no", {"queries", "students"}), ("DELETE", {"grade_changes"})]:
        modal = await instructor.click(confirmation.response, label="Delete")
        await instructor.submit_modal(modal, {"confirm": text})
        tables = set(count_class_rows(bot_harness.app, bot_harness.guild.id))
        assert tables == {"classes", "servers", *expected}
    assert count_class_rows(bot_harness.app, other_guild.guild.id)["queries"] == 1


async def test_purge_is_rejected_during_live_quiz_until_bot_leaves(bot_harness):
    instructor = bot_harness.instructor
    await bot_harness.run_command(instructor, "quiz start")
    rejection = await bot_harness.run_command(instructor, "class purge", confirm="DELETE")
    assert "/quiz status" in get_message_text(rejection)
    assert "quizzes" in count_class_rows(bot_harness.app, bot_harness.guild.id)
    with bot_harness.app.database.write() as connection:
        mark_left(connection, bot_harness.guild.id, NOW)
    terminal = TerminalHarness(bot_harness.app, bot_harness.guild.id)
    assert not terminal("/class purge confirm:DELETE").failed
    assert "quizzes" not in count_class_rows(bot_harness.app, bot_harness.guild.id)


async def test_forget_deletes_only_named_student(bot_harness):
    instructor = bot_harness.instructor
    student = bot_harness.student
    await bot_harness.run_command(student, "similar", words="zebra")
    await bot_harness.run_command(bot_harness.classmate, "similar", words="walrus")
    await bot_harness.run_command(instructor, "class forget", student=student, confirm="DELETE")
    history = get_message_text(await bot_harness.run_command(instructor, "review recent"))
    assert "zebra" not in history
    assert "walrus" in history


def test_forget_rejects_student_without_records(terminal):
    assert isinstance(terminal("/class forget 12345").error, NotFoundError)


async def test_staff_role_cannot_purge(bot_harness):
    role = bot_harness.guild.create_role("Assistant")
    await bot_harness.run_command(bot_harness.instructor, "class staff", role=role)
    await bot_harness.run_command(bot_harness.student, "similar", words="zebra")
    assistant = bot_harness.add_member("assistant", role)
    rejection = await bot_harness.run_command(assistant, "class purge", confirm="DELETE")
    assert "Manage Server" in get_message_text(rejection)
    assert count_class_rows(bot_harness.app, bot_harness.guild.id)["queries"] == 1


def test_purge_preview_and_history_count_students_with_any_record(app):
    harness = CommandHarness(app)
    roster = harness.build_upload("Name,Student ID\nAda Lovelace,9001\nAlan Turing,9002\n")
    harness.run_staff_command("class roster", file=roster)
    harness.run_staff_command("class link", student="9001", account=1)
    harness.run_staff_command("homework set", pack="week1", due="3 days")
    harness.run_command(1, "similar", words="dog")
    harness.submit_answer(2, 2, "Zanzibar")
    harness.run_command(3, "help")
    expected = "the records of 3 students: 1 query, 2 roster entries"
    assert expected in str(harness.run_staff_command("class purge"))
    harness.run_staff_command("class purge", confirm="DELETE")
    assert f"purged {expected}" in str(harness.run_staff_command("homework history"))


def test_forget_after_move_leaves_neither_id(app):
    old_id, new_id = 871, 872
    harness = CommandHarness(app)
    harness.run_staff_command("homework set", pack="week1", due="3 days")
    harness.submit_answer(old_id, 2, "Zanzibar")
    harness.run_staff_command("homework extend", assignment=1, student=old_id, until="5 days")
    harness.run_staff_command("class move", old=old_id, new=new_id)
    harness.run_staff_command("class forget", student=new_id, confirm="DELETE")
    archive = b"".join(file.content for file in harness.run_staff_command("class archive").files)
    assert b"one student forgotten" in archive
    assert b"871" not in archive
    assert b"872" not in archive
