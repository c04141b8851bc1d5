import json
import shutil

import pytest

from support.harness import run_cli
from vectutor.errors import Mistake


def test_one_shot_command_prints_one_json_object(settings):
    result = run_cli("analogy", "king", "-man", "+woman", "--count", 2, "--json")
    document = json.loads(result.stdout)
    assert document["model"] == "glove-50"
    assert [neighbour["word"] for neighbour in document["results"]] == ["queen", "throne"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("similar kign", "king"),
        ("similar dog --count 0", "100"),
        ("similar dog --cuont 3", "--cuont"),
        ("similar dog --model nope", "vectutor models add"),
        ("similar", "words"),
        ("review export --server 1e5", "--server"),
        ("run", "DISCORD_TOKEN"),
    ],
)
def test_user_error_names_cause_without_traceback(settings, arguments, cause):
    result = run_cli(*arguments.split())
    assert result.returncode
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not result.stdout


def test_export_prints_one_class_from_moved_home(settings, tmp_path, monkeypatch):
    run_cli("similar", "dog", "--server", 42)
    monkeypatch.setenv("VECTUTOR_HOME", str(shutil.move(settings.home, tmp_path / "100% ?new")))
    assert ",similar,dog," in run_cli("review", "export", "--server", 42).stdout
    assert ",similar,dog," not in run_cli("review", "export").stdout


def test_one_shot_command_imports_no_heavy_library(settings, monkeypatch):
    run_cli("similar", "dog")  # creates the database, which needs Alembic
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = run_cli("similar", "dog", "--json")
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "click" in modules
    assert not modules & {"aiohttp", "discord", "matplotlib", "prompt_toolkit", "rich", "sklearn"}


def test_doctor_compares_glove_with_published_values(app, terminal, tmp_path):
    assert "published" in str(terminal("/doctor"))
    words = ["dog", "cat", "king", "man", "woman", "queen"]
    lines = [f"{word} 1.0 {index}.5\n" for index, word in enumerate(words)]
    (tmp_path / "fake.txt").write_text("".join(lines))
    app.models.import_file("glove-100", tmp_path / "fake.txt")
    reply = terminal("/doctor")
    assert reply.failed
    assert "0.88" in str(reply)


@pytest.mark.sqlite
def test_backup_rejects_home_without_database(terminal, settings):
    error = terminal("/backup").error
    assert isinstance(error, Mistake)
    assert "VECTUTOR_HOME" in str(error)
    assert not (settings.home / "vectutor.db").exists()
