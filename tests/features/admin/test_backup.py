import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from vectutor.errors import InvalidOptionError
from vectutor.features.privacy.maintenance import run_maintenance

pytestmark = [pytest.mark.storage, pytest.mark.sqlite]


@pytest.fixture
def backup_path(terminal):
    terminal("/similar dog")
    return Path(terminal("/backup").data["file"])


def test_backup_is_complete_private_and_never_overwritten(terminal, backup_path):
    with closing(sqlite3.connect(backup_path)) as connection:
        assert connection.execute("SELECT text FROM queries").fetchall() == [("dog",)]
    assert backup_path.stat().st_mode & 0o077 == 0
    assert isinstance(terminal(f"/backup {backup_path}").error, InvalidOptionError)


def test_only_automatic_backups_expire(app, backup_path):
    directory = app.settings.backups_directory
    automatic_path = directory / "before-upgrade-from-0001-abc.db"
    automatic_path.touch()
    run_maintenance(app, datetime.now(UTC) + timedelta(days=29))
    assert set(directory.iterdir()) == {backup_path, automatic_path}
    run_maintenance(app, datetime.now(UTC) + timedelta(days=31))
    assert set(directory.iterdir()) == {backup_path}
