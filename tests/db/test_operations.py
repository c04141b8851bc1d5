"""A second bot, an interrupted backup, an unreadable database and a full disk."""

import errno
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import create_engine, select

from support.fake_discord import FakeDiscordServer
from support.harness import TerminalHarness, get_message_text
from vectutor.core.app import App
from vectutor.core.class_settings import SETTINGS_UNAVAILABLE_MESSAGE, ClassSettingsStore
from vectutor.core.erasure import purge_class
from vectutor.core.log_gaps import LogGap, list_log_gaps
from vectutor.core.query_log import LogEntry, Query
from vectutor.core.servers import Server, has_left, list_servers, mark_left, record_server
from vectutor.core.tables import queries
from vectutor.db.migration import migrate_database
from vectutor.errors import InvalidOptionError, InvalidStateError
from vectutor.features.catalog import REGISTRY
from vectutor.features.privacy.deletion import POSTGRES_NOTICE
from vectutor.features.startup import create_app

pytestmark = pytest.mark.storage

SERVER_ID = 77
TIMES = [datetime(2027, 1, 4, tzinfo=UTC) + timedelta(minutes=index) for index in range(5)]


def raise_disk_full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def simulate_full_disk(app):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app.database, "write", raise_disk_full)
        patch.setattr("vectutor.core.query_log.write_atomically", raise_disk_full)
        yield


def record_queries_on_full_disk(app):
    with simulate_full_disk(app):
        for at in TIMES:
            query = Query("search", "x" * 1000)
            app.query_log.record_entries([LogEntry(SERVER_ID, 1, 2, "Ada", at, query)])


def read_times_and_gaps(app):
    app.query_log.flush_spool()
    with app.database.read() as connection:
        times = list(connection.scalars(select(queries.c.at).order_by(queries.c.at)))
        return times, list_log_gaps(connection, SERVER_ID)


def test_full_disk_holds_queries_until_there_is_space(app):
    record_queries_on_full_disk(app)
    assert read_times_and_gaps(app) == (TIMES, [])


def test_queries_beyond_the_buffer_become_a_gap(app, monkeypatch):
    monkeypatch.setattr("vectutor.core.log_buffer.MAX_BUFFER_BYTES", 3000)
    record_queries_on_full_disk(app)
    assert read_times_and_gaps(app) == (TIMES[:2], [LogGap(TIMES[2], TIMES[4], 3)])


def test_queries_held_by_a_killed_process_become_a_gap(app):
    record_queries_on_full_disk(app)
    with closing(App(app.settings, REGISTRY)) as other_app:
        assert read_times_and_gaps(other_app) == ([], [LogGap(TIMES[0], TIMES[4], 5)])
    assert read_times_and_gaps(app) == (TIMES, [])  # it was still running after all


@pytest.mark.sqlite
def test_second_bot_is_refused_until_the_first_stops(settings):
    with closing(create_app(settings)), pytest.raises(InvalidStateError, match="already running"):
        create_app(settings)
    create_app(settings).close()


@pytest.mark.sqlite
async def test_second_bot_process_exits_with_the_reason(settings, tmp_path):
    with closing(create_app(settings)), (tmp_path / "log").open("w") as log:
        async with FakeDiscordServer() as discord:
            bot = await discord.start_bot(log=log)
    assert bot.returncode == 1
    assert (tmp_path / "log").read_text().startswith("A bot is already running")


@pytest.mark.sqlite
def test_move_is_refused_while_a_bot_runs(postgres, settings):
    with closing(App(replace(settings, database_url=postgres), REGISTRY)) as postgres_app:
        terminal = TerminalHarness(postgres_app)
        with closing(create_app(settings)):
            assert "already running" in terminal("/database move").data["error"]
        assert not terminal("/database move").failed


def test_postgres_erasure_does_not_claim_to_wipe_files(postgres, settings):
    with closing(App(replace(settings, database_url=postgres), REGISTRY)) as app:
        terminal = TerminalHarness(app)
        terminal("/similar dog")
        assert terminal("/privacy-erase").footnotes == [POSTGRES_NOTICE]


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_interrupted_backup_leaves_no_file(tmp_path, signal_number):
    script = """
import pathlib, signal, sys
from vectutor.db.backup import copy_database
pathlib.Path.replace = lambda *_: signal.raise_signal(int(sys.argv[1]))
copy_database(pathlib.Path("source.db"), pathlib.Path("backups/copy.db"))
"""
    with closing(sqlite3.connect(tmp_path / "source.db")) as connection:
        connection.execute("CREATE TABLE queries (text)")
    command = [sys.executable, "-c", script, str(signal_number.value)]
    # The cleanup process shares the pipes, so this also waits for it.
    assert subprocess.run(command, capture_output=True).returncode == -signal_number
    assert list((tmp_path / "backups").iterdir()) == []


@pytest.mark.sqlite
async def test_masked_word_stays_hidden_if_database_is_unreadable_at_start(
    bot_harness, monkeypatch, caplog
):
    bot_harness.app.class_settings.update_settings(
        bot_harness.guild.id, lambda settings: replace(settings, masked_words=("cat",))
    )
    with monkeypatch.context() as patch:
        patch.setattr("vectutor.db.database.Database.open", raise_disk_full)
        app = bot_harness.app
        app.class_settings = ClassSettingsStore(app.database)  # as empty as after such a start
        result = await bot_harness.run_command(bot_harness.student, "similar", words="dog")
        assert get_message_text(result) == SETTINGS_UNAVAILABLE_MESSAGE
    result = await bot_harness.run_command(bot_harness.student, "similar", words="dog")
    assert "[masked]" in get_message_text(result)
    caplog.clear()


@pytest.mark.sqlite
def test_migration_approves_existing_classes(app):
    with create_engine(f"sqlite:///{app.database.sqlite_path}").begin() as connection:
        migrate_database(connection, None, "0004")
        connection.exec_driver_sql("INSERT INTO students VALUES (0, 1, 'A'), (77, 1, 'B')")
    with app.database.read() as connection:
        assert list_servers(connection) == [Server(77, None, is_approved=True, left_at=None)]


def test_operator_approval_outlasts_leaving_and_purging(app, terminal):
    with app.database.write() as connection:
        assert not record_server(connection, SERVER_ID, "NLP", approve=False).is_approved
    assert terminal("/servers").data["servers"][0]["status"] == "waiting"
    assert terminal(f"/servers approve:{SERVER_ID}").data["servers"][0]["status"] == "approved"
    assert isinstance(terminal("/servers approve:NLP").error, InvalidOptionError)
    with app.database.write() as connection:
        mark_left(connection, SERVER_ID, TIMES[0])
        purge_class(connection, SERVER_ID, include_course_material=True)
        assert has_left(connection, SERVER_ID)
        assert record_server(connection, SERVER_ID, "NLP", approve=False).is_approved
        assert not has_left(connection, SERVER_ID)
